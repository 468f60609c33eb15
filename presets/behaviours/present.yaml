version: 1
help: Leads an audience to an exhibit, waits for stragglers, and then points at it and describes it.
parameters:
  exhibit: {type: target, help: An object with a `description`}
  spot: {type: place, help: Where the guide stands}
  audience: {type: target, help: Who follows}
  within: {type: number, unit: m, least: 1, default: 5.5, help: How near they must all be}
  patience: {type: number, unit: s, least: 0, default: 15, help: The longest to wait for them}
states:
  leading:
    do: {go_to: $spot}
    transitions: gathering
  gathering:
    do: {repeat: {face: $audience}}
    transitions:
      - {to: presenting, when: {for_all: $audience, when: {near: $spot, within: $within}}}
      - {to: presenting, when: {after: $patience}}
  presenting:
    do: {together: [{describe: $exhibit}, [{point: $exhibit, seconds: 2.5}, {talk: 2}]]}
    transitions: finished
  finished:
