"""Compiling every kernel once, in child processes, so that every core helps and Blender does not freeze."""
