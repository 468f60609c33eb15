"""Private. The description of a shot, and its YAML form."""
