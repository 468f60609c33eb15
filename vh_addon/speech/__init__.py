"""Spoken lines: how long they last, how they sound, and how the lips move."""
