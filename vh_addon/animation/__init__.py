"""Private. Skeletons, footsteps and the poses that carry a body along its path."""
