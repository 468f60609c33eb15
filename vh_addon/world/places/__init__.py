"""The shot's places and ground labels, set down on the floor."""
