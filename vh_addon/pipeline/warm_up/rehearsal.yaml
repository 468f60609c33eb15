# A shot that needs every kernel of the world and the crowd. rehearsal.py gives it a set.
version: 1
frames: [1, 72]

places:
  west: {at: [-4, 0, 0], radius: 2}
  east: {at: [4, 0, 0], radius: 2}
  near: {at: [-4, 2.5, 0], radius: 1.5}
  point: {at: [-4, -3, 0], radius: 0}
  yard: {box: [[-9, -9, -1], [-5, -5, 1]]}
  lane: {path: [[-8, 8, 0], [-4, 7, 0], [-2, 8, 0]], width: 1.5}
  seats: {grid: [2, 2], at: [6, -6, 0]}

ground:
  lawn: {place: near, cost: 3}

objects:
  door: {size: [0.1, 2, 2], at: [0, 9, 0], door: {slide: [0, 2, 0], opens_for: mat}}
  mat: {size: [3, 2, 2], at: [0, 9, 0], trigger: true}
  cart: {size: [1, 1, 1], keys: {1: [-6, 0, 0], 72: [-2, 0, 0]}}

groups:
  - {name: many, count: 8, spawn: west, goal: near, party: 2, controllers: [collision]}
  - {name: lone, count: 1, spawn: point, goal: east, arrive_on: 60}
  - {name: late, count: 3, spawn: yard, goal: seats, rate: 2}
  - {name: file, count: 2, spawn: lane, do: {follow_path: lane}}
  - {name: sitters, count: 2, spawn: seats, do: {occupy: seats}}
  - {name: strays, count: 5, spawn: yard, do: {blend: [flock, wander]}}
  - {name: chasers, count: 5, spawn: east, do: {pursue: lone}}
  - {name: waiting, count: 1, spawn: yard, idles: folded}
  - {name: players, count: 1, spawn: east, do: {play: idle}}
  - name: watchers
    count: 2
    spawn: yard
    do:
      together:
        - {flee: many, within: 30, sensed: false}
        - {wait: , until: [{sees: many}, {crowded: 50}, {hears: many}]}
