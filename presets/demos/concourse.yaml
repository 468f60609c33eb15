# A station that is busy from the first frame, with a keyed hero. docs/notes.md gives notes on this shot.
version: 1
scene: concourse.blend
frames: [1, 300]
seed: 8
pre_roll: 12

places:
  street: {box: [[-24, -17, 0], [24, -9, 1]]}
  west: {box: [[-25, -12, 0], [-13, 0, 1]]}
  east: {box: [[13, -12, 0], [25, 0, 1]]}
  gallery: {box: [[-13, 10, 3], [13, 16, 5]]}
  west platform: {box: [[-25, 12, 3], [-21, 16, 5]]}
  east platform: {box: [[21, 12, 3], [25, 16, 5]]}
  west door: {box: [[-25.5, -17, 0], [-22, -8, 1]]}
  east door: {box: [[22, -17, 0], [25.5, -8, 1]]}
  railing: {path: [[-12, 9.7, 3.4], [12, 9.7, 3.4]], width: 0.5}
  under the board: {box: [[-7, -5, 0], [11, 0, 1]]}
  booking hall: {box: [[-12, -1, 0], [11, 7, 1]]}
  board: {at: [0, 16.5, 3.4]}
  window 1: {path: [[-9, 0, 0], [-9, 8.6, 0]]}
  window 2: {path: [[-5, 0, 0], [-5, 8.6, 0]]}
  window 3: {path: [[-1, 0, 0], [-1, 8.6, 0]]}
  window 4: {path: [[3, 0, 0], [3, 8.6, 0]]}
  window 5: {path: [[7, 0, 0], [7, 8.6, 0]]}

objects:
  Hero: {}

groups:
  - {name: departing, count: 70, spawn: street, speed: [1.1, 1.4], goal: [west platform, east platform]}
  - {name: arriving, count: 60, spawn: gallery, speed: [1.0, 1.3], goal: [west door, east door]}
  - {name: eastbound, count: 35, rate: 3.5, spawn: west, party: [1, 2], goal: east door}
  - {name: westbound, count: 35, rate: 3.5, spawn: east, party: [1, 2], goal: west door}
  - name: buyers
    count: 45
    spawn: booking hall
    do:
      - choose: [{queue: window 1, serve: [5, 9]}, {queue: window 2, serve: [5, 9]}, {queue: window 3, serve: [5, 9]},
                 {queue: window 4, serve: [5, 9]}, {queue: window 5, serve: [5, 9]}]
      - go_to: east platform
  - name: waiting
    count: 40
    spawn: under the board
    do: [{face: board}, {repeat: [{wait: [2, 9]}, look_around]}]
  - {name: watchers, count: 15, spawn: railing, do: {face: under the board}}
