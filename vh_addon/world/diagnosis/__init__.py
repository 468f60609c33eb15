"""Why no route exists, and what to change."""
