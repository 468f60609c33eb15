version: 1
help: Carries on until an alarm, takes a moment to react, and hurries to the nearest exit that is not crowded.
parameters:
  exits: {type: places, help: The ways out. Give the group a `strategy` to change how it chooses}
  alarm: {type: condition, default: {after: 3}, help: When to go}
  before: {type: operation, default: {behaviour: stroll}, help: What to do until then}
  reaction: {type: number, unit: s, least: 0, default: [0.3, 2.5], help: How long each takes to react}
  hurry: {type: number, unit: m/s, least: 0.1, most: 8, default: [1.7, 2.8], help: The speed}
states:
  unaware:
    do: $before
    transitions:
      - {to: startled, when: $alarm, interrupt: true}
      - {to: startled, when: {event: evacuating}, interrupt: true}   # the alarm spreads to those who missed it
  startled:
    do: [{wait: $reaction}, {send: evacuating, within: 3}]
    transitions: leaving
  leaving:
    do: [{decide: $exits, through: true, speed: $hurry}, leave]
