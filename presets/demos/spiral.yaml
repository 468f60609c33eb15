# The spiral of Baiget and others: one situation turns right and speeds up, so each turn is wider than the last.
version: 1
frames: [1, 720]
seed: 9

places:
  starts: {grid: [3, 1], at: [0, 0, 0], spacing: 11, facing: 90}

groups:
  - name: walkers
    count: 3
    spawn: starts
    speed: 3
    behaviour:
      situations:
        setting_off:
          start: true
          when: {speed: zero}
          do: {accelerate: normal, to: 0.45}
          next: [looping]
        looping:
          when: {not: {speed: very_high}}
          do: {together: [{turn: right, rate: 40}, {accelerate: 0.09}]}
          next: [running_off]
        running_off:
          do: go_on_performing
