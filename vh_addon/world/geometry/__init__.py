"""The set and its objects as plain triangles, boxes and curves."""
