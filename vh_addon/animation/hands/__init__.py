"""Reaching, grasping and carrying. Grips are chosen here, as the simulation knows no body's size or prop's mesh."""
