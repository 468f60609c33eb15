# Runners with no leader and no goal: each minds only its neighbours. They part round whoever stands in their way.
version: 1
frames: [1, 432]
seed: 5

places:
  start: {at: [-8, 0, 0], radius: 6}
  field: {at: [0, 0, 0], radius: 13}
  middle: {at: [0, 0, 0], radius: 0}

groups:
  - name: flock
    count: 60
    spawn: start
    speed: [2.3, 2.6]
    do:
      blend:
        - {flock: 12, room: 1.4, cohesion: 1.5}
        - {wander: field, weight: 0.4}   # a will of its own, which also keeps it in the field
        - {sidestep: shepherd, within: 4}
  - {name: shepherd, count: 1, spawn: middle, do: {repeat: {face: flock}}}
