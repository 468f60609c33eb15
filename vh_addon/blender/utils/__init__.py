"""Small tools over Blender's data that know nothing of crowds."""
