version: 1
frames: [1, 48]
places: {a: {at: [0, 0, 0], radius: 2}}
groups:
  - {name: g, count: 1, spawn: a, behaviour: {states: {calm: {do: {wait: 0.5}, transitions: [{to: glad, once: done}]}, glad: {do: wait}}}}
  - {name: h, count: 1, spawn: a, behaviour: {states: {calm: {do: {wait: 1}, transitions: [{to: glad, once: done}]}, glad: {do: wait}}}}
notes: [{agent: g 0, delay: 5}]
