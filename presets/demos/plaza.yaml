# A town square. Metres and seconds, with Z up. Bake it with: vh bake plaza.yaml -o crowd.blend
version: 1
scene: plaza.blend   # floors, stairs and obstacles are found from its meshes
frames: [1, 312]
fps: 24
seed: 3

places:
  west side: {box: [[-12, -10, -0.5], [-6, -2, 0.5]]}
  east side: {box: [[6, -7, -0.5], [16, 2, 0.5]]}
  south side: {box: [[0, -14, -0.5], [7, -6, 0.5]]}
  stair foot: {at: [-2, 1.5, 0], radius: 4}
  west terrace: {box: [[-12, 8, 1], [-5, 11.5, 2]]}
  east terrace: {box: [[0, 8, 1], [10, 11.5, 2]]}
  ramp foot: {at: [13, 6, 0], radius: 1.5}
  lane: {at: [-11, -11, 0], radius: 1.5}
  corner: {at: [17.3, -2.6, 0], radius: 1.5}
  bench: {at: [1.6, 4.6, 0], radius: 0.9}
  cafe: {at: [-9, 0.5, 0], radius: 0.9}

groups:
  # Two streams cross the square, and a third cuts through them.
  - {name: eastbound, count: 12, spawn: west side, goal: east side}
  - {name: westbound, count: 14, spawn: east side, goal: west side}
  - {name: northbound, count: 10, spawn: south side, goal: east terrace}
  # Nobody is told about the stairs or the ramp: they are the way to the goal.
  - {name: climbing, count: 8, spawn: stair foot, goal: west terrace, speed: [0.7, 1.0]}
  - {name: descending, count: 11, spawn: east terrace, goal: south side, speed: [0.9, 1.3]}
  - {name: on the ramp, count: 4, spawn: ramp foot, goal: west terrace}
  - {name: runners, count: 2, spawn: corner, goal: lane, speed: 3}
  - {name: strolling, count: 4, spawn: stair foot, goal: lane, speed: [0.7, 0.9]}
  # Without a goal, people stand.
  - {name: waiting, count: 3, spawn: bench}
  - {name: chatting, count: 3, spawn: cafe}
