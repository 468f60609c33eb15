"""Faces: the muscle model, and what each face does on each frame."""
