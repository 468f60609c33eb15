"""Telling solid faces from air, water and plants by their materials and names."""
