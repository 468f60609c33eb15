"""Triangles in; walkable floors, walls and routes out.

Points are metres along Blender's axes from `World.origin`, which is near the places, as float32 steps are 0.5 mm at 5
km. Floors are a layered height field, which needs no clean topology and gives stairs, bridges and storeys with no
special cases. Costs and closed ways are views of the same regions, so a door that shuts renumbers nothing.
"""
