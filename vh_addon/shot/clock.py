"""The simulation's time step, which is the same whatever the frame rate."""

STEPS_A_SECOND = 20
STEP = 1 / STEPS_A_SECOND  # seconds
