version: 1
scene: set.obj
frames: [1, 48]
fps: 24
output: {tolerance: 0.02}
characters: {giant: {height: 2.4}}
places: {a: {at: [-3, 0, 0], radius: 1}, b: {at: [3, 0, 0], radius: 1}, c: {at: [0, 4, 0], radius: 0}}
groups:
  - {name: out, count: 2, spawn: a, goal: b, do: wave}
  - {name: back, count: 1, spawn: b, goal: a}
  - {name: idle, count: 1, spawn: c}
notes:
  - {agent: idle 0, look_at: [3, 0, 1]}
