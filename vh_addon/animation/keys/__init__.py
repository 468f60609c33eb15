"""From poses on every frame to the keys that a bake writes."""
