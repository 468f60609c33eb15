"""Keeping the animator's work when a crowd is baked again."""
