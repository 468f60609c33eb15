"""The simulation's time step, which is the same whatever the frame rate, and how far it runs and looks ahead."""

STEPS_A_SECOND = 20
STEP = 1 / STEPS_A_SECOND  # seconds
LOOK_AHEAD = 2.0  # seconds simulated past the last frame, so that poses know what comes next
FORESIGHT = 100  # steps for which people see objects coming
