"""Private. Triangles in; walkable floors, walls and routes out."""
