"""The report on a take, `vh explain` and `vh inspect`.

Poses are measured one agent at a time, once they are finished, so a fault anywhere in posing shows. Locks, notes and
replays bypass the simulation's guards, so the finished bodies are also tried against the real triangles.
"""
