"""Telling solid faces from air, water and plants, as only what is solid reaches the World.

Each face is judged by its material and its name, and each loose piece by its shape, since OBJ and FBX files keep little
else. Flat surfaces that stay in doubt are settled by how they are found to lie (suspects.py).
"""
