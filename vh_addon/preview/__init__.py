"""What the viewport draws of a Take, as plain arrays: in metres, from the world's origin."""
