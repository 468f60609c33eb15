# Customers arrive, queue at a kiosk, are served, take a free table for a while, and leave.
version: 1
frames: [1, 1200]
seed: 7

places:
  street: {at: [-9, -5, 0], radius: 1.5}
  line: {path: [[-5, -2, 0], [-2.5, 0, 0], [3, 0, 0]]}   # its last point is the head
  counter: {points: [[4.9, 0, 0]], facing: 180}
  tables: {points: [[2, 3.1, 0], [2, 4.9, 0], [-1, 3.1, 0], [-1, 4.9, 0]], facing: [0.5, 4, 0]}
  way out: {at: [9, 6, 0], radius: 1.5}

objects:
  kiosk: {size: [0.9, 2.4, 1.05], at: [3.95, 0, 0], colour: [0.1, 0.3, 0.45]}
  table: {size: [4, 0.9, 1], at: [0.5, 4, 0], colour: [0.45, 0.27, 0.13]}

groups:
  - {name: server, count: 1, spawn: counter}
  - name: customers
    count: 24
    rate: 0.6   # people a second
    spawn: street
    do:
      - {queue: line, serve: [1.5, 3]}
      - try: {occupy: tables, seconds: [8, 14], if_full: fail}   # with no table free, they go on
    exit: way out
