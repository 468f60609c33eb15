"""A Take becomes armatures, meshes, actions and instances."""
