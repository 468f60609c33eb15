"""Keeping clear of people, objects and walls at close range."""
