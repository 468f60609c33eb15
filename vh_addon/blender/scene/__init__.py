"""Reading the set, its objects and its camera from a scene."""
