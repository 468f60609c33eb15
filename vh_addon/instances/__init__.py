"""A Take as a library of poses and tracks that pick from it; who gets a rig instead; and what a bake will cost."""
