# A small shot that uses nearly every key, and needs no scene.
version: 1
frames: [1, 36]
fps: 24
seed: 9
pre_roll: 0.3
floors: {step: 0.3, slope: 40, headroom: 2.1, cell: 0.2}
output: {mode: auto, rigs: 2, promote: [0], poses: 20, tolerance: 0.002, detail: 0.2}
user: van
skills:
  bow: {0: {vl5: 0, hips: [0, 0, 0]}, 0.8: {vl5: 30, r_elbow: [90, 0, 10], l_elbow: {bend: 20}}}
places:
  gate: {at: [-3.3, 0.1, 0], radius: 1.7}
  hall: {box: [[2.1, -1.2, -0.4], [4.7, 2.6, 1.8]], turn: 200.5}
  trail: {path: [[0.3, 1.1, 0], [4.2, 1.7, 0], [2.9, 4.3, 0]], width: 0.7, loop: true}
  bench: {points: [[-1.1, 2.2, 0], [-2.3, 3.4, 0]], facing: [0.5, 4, 0]}
  ranks: {grid: [3, 2], at: [0.5, -3, 0], spacing: [0.9, 1.2], turn: 30, facing: 100}
  spot: {at: [0, 0, 0], radius: 0}
ground:
  green: {place: [gate, hall], cost: 2.5}
objects:
  van: {size: [2, 1, 2.2], keys: {1: [-7, -5, 0], 120: [7, -5, 0, 10]}, colour: [0.1, 0.3, 0.45], description: A van.}
  ball: {size: [0.2, 0.2, 0.2], ball: true, at: [0.5, 0, 0]}
  mat: {size: [3, 3, 2], at: [0, 6, 0], trigger: true}
  door: {size: [1, 0.1, 2], at: [0, 6, 0], door: {swing: 80, opens_for: mat, seconds: 0.6, stay: 3, knob: [0.4, 6, 1]}}
contacts:
  - {between: [Bob, visitors], response: push, avoid: false, event: met}
direction:
  density: {hall: {most: 1.3, target: 0.7}, gate: 2}
groups:
  - name: visitors
    count: 3
    spawn: gate
    goal: {hall: 3, trail: 0.5}
    exit: gate
    arrive_on: [20, 30]
    speed: [0.9, 1.3]
    radius: 0.21
    height: [1.55, 1.8]
    rate: 5
    start: 0.1
    party: [1, 2]
    costs: {green: 2}
    senses: {sight: 12, view: 200, vertical: 100, hearing: 4, memory: 2.5}
    data: {hunger: [0, 0.8]}
    group_data: {alarm: 0}
    controllers: [{personality: [0.8, 1.2], space: $hunger}, collision]
    strategy: [{need: hunger, met_at: hall}]
  - {name: Nancy, count: 1, spawn: spot, do: {pick_up: ball}}
  - name: Bob
    count: 1
    spawn: ranks
    behaviour:
      states:
        calm: {do: {together: [{perform: bow}, {say: Hello.}]}, transitions: {to: glad, when: {after: 0.6}}}
        glad: {do: {together: [wave, {express: joy}, {look_at: Nancy}]}}
notes:
  - {agent: visitors 0, move: [0.5, -0.4], delay: -4.5, pace: 1.2, look_at: van, frames: [5, 20]}
  - {agent: visitors 1, path: [[-3, 0, 0], [0, 3, 0]]}
  - {agent: visitors 2, remove: true}
