# Three kinds of pedestrian cross a street with a keyed signal and cars (Baiget and others).
version: 1
scene: street.blend
frames: [1, 960]
seed: 10

places:
  south: {box: [[-20, -8, 0], [-6, -5, 1]]}
  north: {box: [[6, 5, 0], [20, 7.5, 1]]}
  south kerb: {box: [[-4.6, -7, 0], [0.8, -3.9, 1]]}
  north kerb: {box: [[-0.8, 3.9, 0], [4.6, 7, 1]]}
  zebra: {box: [[-3, -3.5, -1], [3, 3.5, 1]]}
  north-west: {at: [-21, 6, 0], radius: 1.5}
  south-east: {at: [21, -6, 0], radius: 1.5}

ground:
  road: {material: Asphalt, cost: never}
  crosswalk: {object: Crosswalk}

groups:
  # Waiters stop at the line until the signal says walk and no car is coming.
  - name: waiters north
    count: 36
    rate: 4
    spawn: south
    behaviour: cross
    with: &green {kerb: south kerb, crossing: zebra, to: north-west, signal: {property: walk, of: Signal}}
    exit: north-west
  - {name: waiters south, count: 36, rate: 4, spawn: north, behaviour: cross, exit: south-east,
     with: {<<: *green, kerb: north kerb, to: south-east}}
  # The hasty use the crosswalk, but do not stop at the line. They only keep out of the way of cars.
  - {name: hasty north, count: 16, spawn: south, speed: [1.4, 1.7], exit: north-west}
  - {name: hasty south, count: 16, spawn: north, speed: [1.4, 1.7], exit: south-east}
  # To jaywalkers, the road is like any other ground.
  - {name: jaywalkers north, count: 12, rate: 0.4, spawn: south, costs: {road: 2}, exit: north-west}
  - {name: jaywalkers south, count: 12, rate: 0.4, spawn: north, costs: {road: 2}, exit: south-east}
