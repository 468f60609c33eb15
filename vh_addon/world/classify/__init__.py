"""Telling plants and water from solid things by their shape."""
