# Two armies of 500 charge along curves, meet on frame 140, and pair off. Some fall, and lie on the slope.
version: 1
scene: battlefield.blend
frames: [1, 340]
pre_roll: 7
seed: 8
floors: {cell: 0.2}

places:
  red camp: {grid: [10, 50], at: [-42.0, -6.3, -2.1], spacing: [1.5, 1.3], turn: 17, facing: 17}
  blue camp: {grid: [10, 50], at: [42.0, 6.3, 2.1], spacing: [1.5, 1.3], turn: 17, facing: 197}
  red march: {curve: Red march}
  blue march: {curve: Blue march}

characters:
  red:
    props:
      - {object: Red helmet, bone: skullbase}
      - {object: Red coat, bone: vt10}
      - {object: Red shield, bone: l_radiocarpal}
      - {object: Sword, bone: r_radiocarpal}
  blue:
    props:
      - {object: Blue helmet, bone: skullbase}
      - {object: Blue coat, bone: vt10}
      - {object: Blue shield, bone: l_radiocarpal}
      - {object: Sword, bone: r_radiocarpal}

skills:
  cut:
    0: &guard {r_shoulder: [35, 15, 0], r_elbow: 70, l_shoulder: [40, 10, -55], l_elbow: 90, vl5: [5, 0, 0], hips: [0, 0, -0.05]}
    0.4: {r_shoulder: [140, 25, 0], r_elbow: 75, vl5: [-8, 0, -20], hips: [-0.05, 0, -0.04]}
    0.65: {r_shoulder: [55, 0, -15], r_elbow: 10, vl5: [22, 0, 20], hips: [0.12, 0, -0.12]}
    1.1: *guard
  thrust:
    0: *guard
    0.35: {r_shoulder: [-25, 20, 0], r_elbow: 55, vl5: [0, 0, -22], hips: [-0.07, 0, -0.06]}
    0.6: {r_shoulder: [45, 5, 0], r_elbow: 5, vl5: [18, 0, 22], hips: [0.14, 0, -0.13]}
    1: *guard
  block:
    0: *guard
    0.3: &shielded {l_shoulder: [90, 10, -70], l_elbow: 85, vl5: [-8, 0, -10], hips: [-0.1, 0, -0.14]}
    0.6: *shielded
    0.9: *guard

groups:
  - name: red
    count: 500
    character: red
    spawn: red camp
    speed: [2, 2.6]
    do:
      - {formation: red march, columns: 50, spacing: 1.3, depth: 1.5, arrive_on: 140, until: {frame: 143}}
      - repeat:
          - pair_off: blue
          - &blows
            choose:
              - {perform: cut, weight: 5}
              - {perform: thrust, weight: 3}
              - {perform: block, weight: 4}
              - do: [fall, wait]
  - name: blue
    count: 500
    character: blue
    spawn: blue camp
    speed: [2, 2.6]
    do:
      - {formation: blue march, columns: 50, spacing: 1.3, depth: 1.5, arrive_on: 140, until: {frame: 143}}
      - repeat:
          - pair_off: red
          - *blows
