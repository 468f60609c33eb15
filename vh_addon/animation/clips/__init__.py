"""Private. Recorded motion: retargeted, analysed, and turned into cycles that the gait can play."""
