"""A Take as a library of poses and tables that pick from it; who gets a rig instead; and what a bake will cost.

Nobody is posed alone. For each body, every agent-frame starts as the number of a pose of standing or stepping. Each
clip and skill then maps (pose so far, moment of the skill) to a new pose, calling the rig's own pose function once for
each distinct pair. The library keeps the poses that differ most, and Blender's Armature modifier skins those.
"""
