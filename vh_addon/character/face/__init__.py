"""The muscle model, which is simulated once for each shape and not for each frame, and characters' own shape keys."""
