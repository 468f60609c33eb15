# Two carts and a boulder are keyed in the scene, and so are obstacles: people wait, or hurry across in time.
version: 1
scene: hills-traffic.blend
frames: [1, 560]
seed: 2

places:
  west: {box: [[-19, -6, -3], [-12, 6, 3]]}
  east: {box: [[12, -6, -3], [19, 6, 3]]}

groups:
  - {name: eastbound, count: 28, spawn: west, goal: east}
  - {name: westbound, count: 22, spawn: east, goal: west}
