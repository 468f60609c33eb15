"""Importing a shot file into a scene, and exporting one."""
