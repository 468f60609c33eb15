version: 1
scene: settings.blend
frames: [3, 30]
fps: 25
seed: 9
pre_roll: 0.5
floors: {step: 0.3, slope: 40, headroom: 2.1, cell: 0.12}
characters:
  man:
    armature: Rig
    height: [1.7, 1.9]
    clips:
      - auto
      - idle: {action: Rest, weight: 1}
      - walk: {file: moves.glb, action: Stroll, weight: 0.3}
    bones: {l_hip: Bone, vl5: null}
    meshes:
      - [Cap, null]
    materials:
      - [Asphalt, Grass]
    joints:
      l_elbow:
        twist: [-90, 90]
        bend: [0, 100.5]
        side: [-15, 15]
      r_elbow:
        twist: [-90, 90]
        bend: [0, 100.5]
        side: [-15, 15]
      r_shoulder:
        twist: [-115, 115]
        cone: 50
        axis: [10, 10]
    props:
      - {object: Cap, bone: skullbase, chance: 0.3}
      - {file: moves.glb, bone: r_radiocarpal, chance: 1}
  woman:
    file: moves.glb
    meshes:
      - [Hat, null]
places:
  gate:
    at: [-3.3, 0.1, 0]
    radius: 1.7
  hall:
    box:
      - [2.1, -1.2, -0.4]
      - [4.7, 2.6, 1.8]
    turn: 200.5
  lawn: {faces: Strip, weight: grass}
  pins: {vertices: Strip, facing: -45}
  rail: {curve: Rail Curve, width: 2}
  ranks:
    grid: [3, 2]
    at: [1.5, -6, 0]
    spacing: [0.9, 1.2]
    turn: 30
    facing: 100
  ring:
    path:
      - [0.3, 1.1, 0]
      - [4.2, 1.7, 0]
      - [2.9, 6.3, 0]
    width: 0.7
    loop: true
  seats:
    points:
      - [1.1, 2.2, 0]
      - [3.3, 4.4, 0]
    facing: [0.5, 4, 0]
ground:
  road:
    material: [Asphalt]
    object: [Floor]
    cost: never
  green:
    attribute: [grass]
    place: [gate, hall]
    cost: 2.5
objects:
  hero: {object: hero, fixed: true, kind: stars, title: The hero, description: He stays put.}
  van:
    size: [5, 2, 2.2]
    keys:
      1: [-30, 0.1, 0]
      120: [30, 0.1, 0]
    colour: [0.1, 0.3, 0.45]
    active: false
  cart:
    size: [1, 1, 1]
    keys:
      1: [0, 9, 0, 10]
      20: [1, 9, 0]
      40: [2, 9, 0, 95.5]
    show: false
  post:
    size: [0.4, 0.4, 1]
    round: true
    at: [7, 7, 0]
    turn: 0
  ball:
    size: [0.2, 0.2, 0.2]
    ball: true
    at: [7, 6, 0]
  mat:
    size: [4, 3, 2]
    at: [0, 6, 0]
    trigger: true
  door:
    size: [1, 0.1, 2]
    at: [0, 6, 0]
    turn: 15
    door:
      slide: [0.1, 0, 0]
      opens_for: mat
      knob: [0.4, 6, 1]
      opens_on: met
      swing: 80
      seconds: 0.6
      stay: 3
  cars:
    replay: {file: tracks.txt, fps: 16}
    size: [4, 2, 1.4]
contacts:
  - between: [guards, visitors]
    response: push
    avoid: false
    event: met
    call: on_touch
  - between: [people, van]
    response: event
    event: van
user: hero
direction:
  keep_clear:
    - {hero: guards, width: 0.5}
    - hero: van
      width: 0.7
      frames: [5, 20]
  out_of_view: true
  density:
    hall: {most: 1.3, target: 0.7}
    gate: {most: 2}
groups:
  - name: visitors
    count: 4
    spawn: gate
    goal: {hall: 3, lawn: 0.5}
    do:
      behaviour:
        do:
          - {follow_path: ring}
          - {occupy: seats}
          - wait: 5
            until: {event: mat}
          - {face: van}
          - {face: guards}
    exit: {gate: 1, rail: 1}
    arrive_on: [10, 25]
    speed: [0.9, 1.3]
    rate: 0.7
    party: [1, 3]
    costs: {road: 2, green: never}
    senses: {sight: 12, view: 200, vertical: 100, hearing: 4, memory: 2.5}
    data:
      hunger: [0, 0.8]
    group_data: {alarm: 0}
    controllers:
      - personality: [0.8, 1.2]
        space: $hunger
      - collision
      - {keep_out: pins, verdict: stop}
      - refuse: null
        when: {near: guards, within: 2}
      - refuse: null
        when:
          or:
            - {near: van, within: 2}
            - not: {near: guards, within: 2}
        reason: shy
    strategy:
      - {need: hunger, met_at: hall}
      - {safety: guards, sensed: false}
    radius: 0.21
    start: 1.5
    character: {man: 0.7, woman: 1, mannequin: 1}
    height: [1.55, 1.8]
    kind: guests
    active: false
    show: false
  - name: guards
    count: 2
    spawn: ranks
    behaviour: round.yaml
    with:
      posts: {gate: 2, hall: 1}
      who: visitors
  - name: strollers
    count: 2
    spawn: gate
    behaviour: stroll
    with: {area: hall, pause: 3}
    output: instances
  - name: lone
    count: 1
    spawn: gate
    goal: {hall: 1}
    script:
      - {wait: 2}
      - {face: van}
  - name: inline
    count: 1
    spawn: gate
    behaviour:
      parameters:
        pause: {type: number, default: 2}
      variables:
        keen: [0, 1]
      start: rest
      states:
        rest:
          do: {wait: $pause}
          transitions:
            - to: on guard
              when: {'on': road}
        on guard:
          do:
            behaviour: round.yaml
            with: {posts: hall}
    with:
      pause: [1, 3.3]
  - name: tracked
    replay:
      file: tracks.txt
      unit: cm
      fps: 16
      first: '2'
      columns: [id, frame, x, y]
      only: ['1']
      offset: [1.1, 0, 0]
      turn: 90
      gap: 2
      smooth: 0.3
script: |
  Lone walks to the gate.
  Then lone faces the hero.
skills:
  - bow:
      '0': {vl5: 0}
      '0.8':
        vl5: 30
        r_elbow: [90, 0, 10]
take: approved
lock: {before: 12}
retake: [guards, visitors 1]
notes:
  - {agent: visitors 0, remove: true}
  - agent: visitors 1
    move: [0.5, -1.1, 0]
    delay: -4.5
    pace: 1.2
    path: ring
    look_at: van
    frames: [5, 20]
  - agent: guards 1
    character: woman
    clips:
      - walk: {file: moves.glb, action: Stroll, weight: 0.3}
    look_at: camera
  - {agent: lone 0, hero: true, look_at: guards 0}
  - agent: visitors 2
    character: mannequin
    look_at: [1, 2.1, 3]
  - {agent: visitors 3, look_at: guards}
  - {agent: strollers 0, look_at: hall}
output:
  mode: auto
  rigs: 7
  promote: [0, 2]
  poses: 90
  tolerance: 0.002
  detail: 0.2
