version: 1
help: Finds a spot with a view, keeps facing the spectacle, and backs off when it comes too close.
parameters:
  spectacle: {type: target, help: What to watch}
  stand: {type: places, help: Where to watch from}
  room: {type: number, unit: m, least: 0, default: 1.5, help: How near it may come}
states:
  arriving:
    do: {go_to: $stand}
    transitions: watching
  watching:
    situations:   # the first that holds
      crowded_out:
        when: {near: $spectacle, within: $room}
        do: {flee: $spectacle, sensed: false, speed: 0.8}
      looking_on:
        do: {face: $spectacle}
