version: 1
help: Waits at the kerb until it is safe, and crosses the street. Give the road a cost of `never`.
parameters:
  kerb: {type: place, help: Where to wait}
  crossing: {type: place, help: The crosswalk}
  to: {type: places, help: Where to go on the other side}
  signal: {type: condition, default: {after: 0}, help: When the light says walk}
  gap: {type: number, unit: s, least: 0, most: 60, default: 7, help: How long the crossing must stay clear}
  pause: {type: number, unit: s, least: 0, default: [1, 3], help: The least time to stop and look}
situations:
  approaching:
    start: true
    when: {not: {inside: $kerb}}
    do: {go_to: $kerb}
    next: [waiting]
  waiting:
    start: true
    when:
      not: [$signal, {clear: $crossing, seconds: $gap}, {recently: {held: {speed: zero}, seconds: $pause}, seconds: 60}]
    do: [{go_to: $kerb, for: 4}, {face: $crossing}, wait]
    always: {stay_in: $kerb}   # or those who hurry past would carry it into the road
    next: [crossing]
  crossing:
    do: {go_to: $to, through: true}
    end: true
