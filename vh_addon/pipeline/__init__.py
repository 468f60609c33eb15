"""The stages that need no Blender, in order, and the files that pass between their processes."""
