# Every key that a shot file has. The test builds set.blend and the files beside it.
version: 1
scene: set.blend
leave_out: [Strip]
frames: [3, 30]
fps: 25
seed: 9
pre_roll: 0.5
floors: {step: 0.3, slope: 40, headroom: 2.1, cell: 0.12}
output: {mode: auto, rigs: 7, promote: [0, 2], poses: 90, tolerance: 0.002, detail: 0.2}
user: hero
direction:
  keep_clear: [guards, {hero: van, width: 0.7, frames: [5, 20]}]
  out_of_view: true
  density: {hall: {most: 1.3, target: 0.7}, gate: 2}
script: |
  Lone walks to the gate.
  Then lone faces the hero.
skills:
  bow: {0: {vl5: 0}, 0.8: {vl5: 30, r_elbow: [90, 0, 10]}}
characters:
  man:
    armature: Rig
    height: [1.7, 1.9]
    clips: [auto, {idle: Rest, walk: {file: moves.glb, action: Stroll, weight: 0.3}}]
    bones: {vl5: none, l_hip: Bone}
    joints: {elbow: {bend: [0, 100.5]}, r_shoulder: {cone: 50, axis: [10, 10]}}
    meshes: [Cap, none]
    materials: [Asphalt, Grass]
    props: [{object: Cap, bone: skullbase, chance: 0.3}, {file: moves.glb, bone: r_radiocarpal}]
  woman: {file: moves.glb, meshes: [Hat, none], motion: [., moves.glb], gait: {action: Stroll}}
places:
  gate: {at: [-3.3, 0.1, 0], radius: 1.7, seeded_as: porch}
  hall: {box: [[2.1, -1.2, -0.4], [4.7, 2.6, 1.8]], turn: 200.5}
  ring: {path: [[0.3, 1.1, 0], [4.2, 1.7, 0], [2.9, 6.3, 0]], width: 0.7, loop: true}
  rail: {curve: Rail Curve, width: 2}
  seats: {points: [[1.1, 2.2, 0], [3.3, 4.4, 0]], facing: [0.5, 4, 0]}
  pins: {vertices: Strip, facing: -45}
  ranks: {grid: [3, 2], at: [1.5, -6, 0], spacing: [0.9, 1.2], turn: 30, facing: 100}
  lawn: {faces: Strip, weight: grass}
ground:
  road: {material: Asphalt, object: Floor, cost: never}
  green: {attribute: grass, place: [gate, hall], cost: 2.5}
objects:
  hero: {object: hero, fixed: true, kind: stars, title: The hero, description: He stays put.}
  van: {size: [5, 2, 2.2], keys: {1: [-30, 0.1, 0], 120: [30, 0.1, 0]}, colour: [0.1, 0.3, 0.45], active: false}
  cart: {keys: {1: [0, 9, 0, 10], 20: [1, 9, 0], 40: [2, 9, 0, 95.5]}, show: false}
  post: {size: [0.4, 0.4, 1], round: true, at: [7, 7, 0], turn: 0}
  ball: {size: [0.2, 0.2, 0.2], ball: true, at: [7, 6, 0]}
  mat: {size: [4, 3, 2], at: [0, 6, 0], trigger: true}
  door:
    size: [1, 0.1, 2]
    at: [0, 6, 0]
    turn: 15
    door: {slide: [0.1, 0, 0], swing: 80, opens_for: mat, opens_on: met, seconds: 0.6, stay: 3, knob: [0.4, 6, 1]}
  cars: {replay: {file: tracks.txt, fps: 16}, size: [4, 2, 1.4]}
contacts:
  - {between: [guards, visitors], response: push, avoid: false, event: met, call: on_touch}
  - {between: [people, van], response: event}
groups:
  - name: visitors
    seeded_as: guests
    count: 4
    character: {man: 0.7, woman: 1, mannequin: 1}
    spawn: gate
    goal: {hall: 3, lawn: 0.5}
    do: [{follow_path: ring}, {occupy: seats}, {wait: 5, until: {event: mat}}, {face: van}, {face: guards}]
    exit: [gate, rail]
    arrive_on: [10, 25]
    speed: [0.9, 1.3]
    radius: 0.21
    gait: {old: 1, usual: 4.5}
    age: [8, 80]
    attention: 0.4
    idles: {folded: 2, pockets: 1}
    height: [1.55, 1.8]
    kind: guests
    active: false
    show: false
    rate: 0.7
    start: 1.5
    party: [1, 3]
    costs: {road: 2, green: never}
    senses: {sight: 12, view: 200, vertical: 100, hearing: 4, memory: 2.5}
    data: {hunger: [0, 0.8]}
    group_data: {alarm: 0}
    controllers:
      - {personality: [0.8, 1.2], space: $hunger}
      - collision
      - {keep_out: pins, verdict: stop}
      - {refuse: {near: guards, within: 2}}
      - {refuse: {or: [{near: van}, {not: {near: guards}}]}, reason: shy}
    strategy: [{need: hunger, met_at: hall}, {safety: guards, sensed: false}]
  - {name: guards, count: 2, spawn: ranks, behaviour: round.yaml, with: {posts: {gate: 2, hall: 1}, who: visitors}}
  - {name: strollers, count: 2, spawn: gate, output: instances, behaviour: stroll, with: {area: hall, pause: 3}}
  - {name: lone, count: 1, gait: "moves.glb#Stroll", speed: [1.1, 1.5], spawn: gate, goal: [hall], script: [{wait: 2}, {face: van}]}
  - name: inline
    count: 1
    spawn: gate
    behaviour:
      parameters: {pause: {type: number, default: 2}}
      variables: {keen: [0, 1]}
      states:
        rest: {do: {wait: $pause}, transitions: {to: on guard, when: {on: road}}}
        on guard: {behaviour: round.yaml, with: {posts: hall}}
    with: {pause: [1, 3.3]}
  - name: tracked
    gait: limping
    replay:
      {file: tracks.txt, unit: cm, fps: 16, columns: [id, frame, x, y], only: [1], first: 2, offset: [1.1, 0, 0],
       turn: 90, gap: 2, smooth: 0.3}
take: approved
lock: {before: 12}
retake: [guards, visitors 1]
notes:
  - {agent: visitors 0, remove: true}
  - {agent: visitors 1, move: [0.5, -1.1], delay: -4.5, pace: 1.2, path: ring, look_at: van, frames: [5, 20]}
  - {agent: guards 1, character: woman, clips: {walk: {file: moves.glb, action: Stroll, weight: 0.3}}, look_at: camera}
  - {agent: lone, hero: true, look_at: guards 0}
  - {agent: 2, look_at: [1, 2.1, 3], character: mannequin}
  - {agent: 3, look_at: guards}
  - {agent: strollers 0, look_at: hall}
