# The story of Petriu, Yang and Whalen, performed from its own words. `vh script nancy.yaml` shows how they are read.
version: 1
scene: garden.blend
frames: [1, 360]
seed: 15

places:
  lane: {at: [-6.5, -1.4, 0], radius: 0}
  fence: {points: [[-2.6, 3.9, 0]], facing: -100}

objects:
  Door: {door: {swing: 95, knob: Knob}}

groups:
  - {name: Nancy, count: 1, spawn: lane, speed: 1.05}
  - {name: neighbor, count: 1, spawn: fence, do: {look_at: Nancy, seconds: 15}}

script: >
  Nancy walks to the door. She looks around after 1 step, sees her neighbor, and waves her hand for 3 times while
  walking. She then opens the door.
