# Runners with no leader and no goal: each minds only its neighbours. They part round whoever stands in their way.
version: 1
frames: [1, 432]
seed: 5

places:
  field: {at: [0, 0, 0], radius: 12}
  middle: {at: [0, 0, 0], radius: 0}

groups:
  - name: flock
    count: 60
    spawn: field
    speed: [2.3, 2.6]
    do:
      blend:
        - {flock: 8, room: 1.4}
        - {wander: field, weight: 0.5}   # a will of its own, which also keeps it in the field
        - {sidestep: shepherd, within: 4}
  - {name: shepherd, count: 1, spawn: middle, do: {repeat: {face: flock}}}
