"""Reaching, grasping and carrying."""
