"""Walking and running along a root trajectory, with planted feet."""
