version: 1
help: Goes from display to display, and stands at each for a while.
parameters:
  displays: {type: place, help: Marks to stand on; give them a `facing`}
  look: {type: number, unit: s, least: 0, default: [3, 8], help: How long to stand at one}
  visits: {type: number, least: 1, default: [3, 6], help: How many to see}
  pace: {type: number, unit: m/s, least: 0.1, most: 8, default: [0.7, 1.0], help: The speed}
variables: {left: 0}
states:
  entering:
    do: {set: left, to: $visits}
    transitions: looking
  looking:
    do: {occupy: $displays, seconds: $look, pick: any, if_full: fail, speed: $pace}
    transitions:
      - {to: finished, once: done, when: {variable: left, below: 1.5}}
      - {to: looking, do: {increase: left, by: -1}}
      - {to: drifting, once: failed}   # every display is taken
  drifting:
    do: {wander: , for: [2, 4], speed: $pace}
    transitions: looking
  finished:
