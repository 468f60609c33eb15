# People cross uneven ground, round trees and rocks. Nobody is told where those are.
version: 1
scene: hills.blend
frames: [1, 720]
seed: 1

places:
  west: {box: [[-19, -9, -3], [-14, 9, 3]]}
  east: {box: [[14, -9, -3], [19, 9, 3]]}
  trail: {curve: Trail Path, width: 2}

ground:
  trail: {material: Trail, cost: 0.7}   # a metre of it is worth 0.7 m of grass

groups:
  - {name: ramblers, count: 24, spawn: west, goal: east, costs: {trail: 1}}   # straight across
  - {name: couples, count: 12, party: 2, spawn: east, goal: west}             # they prefer the trail
  - {name: joggers, count: 3, spawn: west, speed: [2.4, 2.8], do: {follow_path: trail}}
