"""The viewport preview, and the debugger.

Blender allows no background threads, so a timer (live.py) drives the simulation in slices. The session finds changes by
reading the Shot and comparing hashes, reads the set again only after an update that could touch it, and keeps the World
while the triangles come out the same.
"""
