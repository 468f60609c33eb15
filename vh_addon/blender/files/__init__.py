"""Bringing other files into Blender, safely and with errors that name the file."""
