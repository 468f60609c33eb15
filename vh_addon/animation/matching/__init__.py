"""Motion matching: moving a body along its path with a library of unlabelled captures.

`database` makes the captures searchable, once. For each agent, `matcher` has `search` choose the whole sequence of
frames, `playback` join them, `planting` lock the feet on the ground, and `hand_over` bring in the built-in model.
"""
