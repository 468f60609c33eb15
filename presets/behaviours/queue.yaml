version: 1
help: Queues and is served. One who has waited too long gives up.
parameters:
  line: {type: place, help: A path whose last point is the counter}
  serve: {type: number, unit: s, least: 0, default: [3, 6], help: How long each is at the counter}
  patience: {type: number, unit: s, least: 0, default: [60, 180], help: How long each will wait}
states:
  queueing:
    do: {queue: $line, serve: $serve}
    transitions:
      - served
      - {to: gave_up, when: {after: $patience}}
  served:    # both are end states, after which the group's `exit` follows
  gave_up:
