"""Compiling every kernel once, in a child process, so that Blender does not freeze for it."""
