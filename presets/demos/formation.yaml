# A column follows a bend, files through a gate, and forms up again.
version: 1
frames: [1, 960]
seed: 6

places:
  yard: {grid: [4, 6], at: [-12, -8, 0], spacing: [0.9, 1.2], facing: 90}
  route: {path: [[-12, -11, 0], [-12, -4, 0], [-11.2, -1.8, 0], [-9.5, -0.4, 0], [-7, 0, 0], [18, 0, 0]]}

objects:
  north wall: {size: [0.5, 7, 1.3], at: [3, 4.5, 0], colour: [0.5, 0.42, 0.33]}
  south wall: {size: [0.5, 7, 1.3], at: [3, -4.5, 0], colour: [0.5, 0.42, 0.33]}

groups:
  - {name: column, count: 24, spawn: yard, speed: 1.35, do: {formation: route, columns: 4}}
