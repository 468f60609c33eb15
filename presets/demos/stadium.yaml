# 20,000 spectators sit, clap, cheer and pass a wave round. Those nearest the camera are rigs, and the rest instances.
version: 1
scene: stadium.blend
frames: [1, 288]
fps: 24
floors: {cell: 0.15}
output: {mode: auto, rigs: 40, poses: 200}

places:
  seats: {vertices: Seats, facing: [0, 0, 0]}
  centre spot: {at: [0, 0, 0]}

groups:
  - name: spectators
    count: 20000
    spawn: seats
    radius: 0.15
    do:
      - start_seated
      - repeat:
          - repeat:
              - wait: [0, 5]
              - choose: [{clap: , times: [4, 10], weight: 5}, {cheer: , times: [1, 3]}, {wave: , times: [2, 4]}]
            until: {wave_passes: centre spot, way: clockwise, every: 24, start: 5}
          - together: [stand_up, [{wait: [0.3, 0.6]}, {cheer: , times: 2}]]
          - sit_down
