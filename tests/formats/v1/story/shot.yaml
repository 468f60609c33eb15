version: 1
frames: [1, 72]
fps: 12
seed: 3
pre_roll: 0.5
output: {poses: 8, tolerance: 0.02}
skills: skills.yaml
places:
  west: {at: [-3, 0, 0], radius: 0}
  east: {at: [3, 0, 0], radius: 1.5}
  porch: {at: [0, 4, 0], radius: 0}
  corner: {at: [-3, -4, 0], radius: 0}
objects:
  cup: {size: [0.1, 0.1, 0.1], at: [-2.4, 0, 0.9]}
groups:
  - {name: porter, count: 1, spawn: west, do: [{pick_up: cup}, {go_to: east}]}
  - {name: host, count: 1, spawn: porch, behaviour: behaviour.yaml, with: {pause: 0.5}, controllers: [{mood: 0.5}]}
  - {name: "=1+1", count: 1, spawn: corner, output: instances, do: [{go_to: east}, {fail: tired}], speed: 2}
notes:
  - {agent: host 0, delay: 2}
