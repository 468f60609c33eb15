"""From a Take to each agent's poses and keys.

Posing runs after the simulation, one agent at a time, so it knows each path's future and its memory stays flat. It
takes turns with writing keys on one thread: Blender holds the GIL while it takes keys, so a second would mostly wait.
"""
