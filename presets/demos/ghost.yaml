# `active` and `show` are independent. The sensor is felt but not seen; the ghost is seen but not felt.
version: 1
frames: [1, 300]
seed: 8

places:
  outside: {at: [-8, 0, 0], radius: 2}
  inside: {at: [7, 0, 0], radius: 2}
  crypt: {at: [2.5, 0, 0], radius: 0}
  night: {at: [-11, 0, 0], radius: 0}

objects:
  north wall: {size: [0.3, 30, 1.2], at: [0, 15.8, 0], colour: [0.5, 0.42, 0.33]}
  south wall: {size: [0.3, 30, 1.2], at: [0, -15.8, 0], colour: [0.5, 0.42, 0.33]}
  door: {size: [0.08, 1.6, 2.1], at: [0, 0, 0], door: {slide: [0, 1.6, 0], opens_for: sensor}}
  sensor: {size: [5, 3, 2], at: [0, 0, 0], trigger: true}

groups:
  - {name: guests, count: 10, spawn: outside, goal: inside}
  # It walks through the shut door and through the guests, and the sensor does not notice it.
  - {name: ghost, count: 1, spawn: crypt, goal: night, speed: 0.8, height: 2.3, active: false}
