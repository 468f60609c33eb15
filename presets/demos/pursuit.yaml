# Hunters head for where their quarry will be. The quarry strolls until it sees or hears them, and then runs.
version: 1
scene: hills.blend
frames: [1, 360]
seed: 4

places:
  den: {at: [-18, -2, 0], radius: 2}
  meadow: {at: [-1, -3, 0], radius: 6}

groups:
  - name: hunters
    count: 3
    spawn: den
    speed: [2.6, 2.9]
    do:
      - {pursue: quarry, until: {near: quarry, within: 1}}
      - {face: quarry}

  - name: quarry
    count: 9
    spawn: meadow
    speed: [0.8, 1.1]
    senses: {sight: 14, hearing: 5, memory: 5}
    do:
      priority:   # the first with an opinion steers, and `evade` has none until a hunter is perceived
        - {evade: hunters, within: 12, speed: [2.6, 3.2]}
        - wander
