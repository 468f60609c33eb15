version: 1
help: Wanders about, and now and then stops for a while.
parameters:
  area: {type: place, optional: true, help: Where to stay; anywhere if left out}
  walk: {type: number, unit: s, least: 1, default: [6, 20], help: How long between stops}
  pause: {type: number, unit: s, least: 0, default: [2, 6], help: How long a stop lasts}
  pace: {type: number, unit: m/s, least: 0.1, most: 8, default: [0.7, 1.1], help: The speed}
states:
  walking:
    do: {wander: {inside: $area}, speed: $pace}
    transitions: {to: pausing, when: {after: $walk}}
  pausing:
    do: {wait: $pause}
    transitions: walking   # with no `when`: once the wait is done
