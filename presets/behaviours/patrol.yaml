version: 1
help: Walks a path there and back, looks round at each end, and runs after an intruder that it notices.
parameters:
  route: {type: place, help: A path}
  pause: {type: number, unit: s, least: 0, default: [2, 4], help: How long to stand at each end}
  intruder: {type: target, default: nobody, help: Whom to look out for}
  run: {type: number, unit: m/s, least: 0.1, most: 8, default: 3, help: The speed of a chase}
states:
  round:
    history: true   # after a chase, it goes on with the leg that it was on
    states:
      out: {do: [{follow_path: $route}, {wait: $pause}], transitions: back}
      back: {do: [{follow_path: $route, reverse: true}, {wait: $pause}], transitions: out}
    transitions: {to: chase, when: {sees: $intruder}, interrupt: true}
  chase:
    do: {arrive: $intruder, within: 1, sensed: true, speed: $run}
    transitions: {to: round, when: {not: {remembers: $intruder}}}
