version: 1
help: Walks to a destination and leaves the shot there. Some stop on the way, and then hurry.
parameters:
  to: {type: places, help: The ways out; each takes one}
  via: {type: places, default: $to, help: "Somewhere that some call at, such as a kiosk"}
  share: {type: number, least: 0, most: 1, default: 0, help: How many call there}
  stay: {type: number, unit: s, least: 0, default: [2, 5], help: How long they stay}
  hurry: {type: number, unit: m/s, least: 0.1, most: 8, default: [1.6, 1.9], help: Their speed afterwards}
states:
  setting_off:
    transitions:
      - {to: errand, when: {chance: $share}}
      - travelling
  errand:
    do: [{go_to: $via}, {wait: $stay}]
    exit: {set_speed: $hurry}   # to make up the time
    transitions: travelling
  travelling:
    do: [{go_to: $to, through: true}, leave]
