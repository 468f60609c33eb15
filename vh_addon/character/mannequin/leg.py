"""The left trouser leg and shoe."""

import numpy as np

from .builds import Build
from .mesh import LoftMesh, Ring, Weights, circle, oval
from .palettes import SHOES, TROUSERS
from .skeleton import BALL_Y, HIP_X, TOE_Y, Floats

# Starts on the inside back, where the opening in the torso does, and runs round by the outside.
_ANGLES = np.radians(210) - circle(12)

# Rows: z, half width, front y, back y, change of girth if feminine and if heavy, weight on the shin and on the foot.
_TROUSER_LEG = (
    (0.785, 0.083, -0.084, 0.090, 0.02, 0.20, 0.0, 0.0),
    (0.690, 0.076, -0.082, 0.077, -0.02, 0.21, 0.0, 0.0),
    (0.565, 0.062, -0.068, 0.060, -0.08, 0.20, 0.04, 0.0),
    (0.520, 0.059, -0.070, 0.056, -0.10, 0.18, 0.28, 0.0),
    (0.480, 0.058, -0.066, 0.057, -0.11, 0.18, 0.74, 0.0),
    (0.430, 0.057, -0.056, 0.064, -0.11, 0.18, 0.97, 0.0),
    (0.350, 0.058, -0.049, 0.073, -0.11, 0.18, 1.0, 0.0),
    (0.210, 0.047, -0.045, 0.056, -0.15, 0.15, 1.0, 0.0),
    (0.120, 0.043, -0.046, 0.050, -0.15, 0.08, 0.85, 0.15),
    (0.088, 0.045, -0.053, 0.054, -0.10, 0.05, 0.3, 0.7),
)

# Rows from heel to toe: y, half width, height of the upper, lift of the sole.
_SHOE = (
    (0.060, 0.019, 0.062, 0.0),
    (0.044, 0.034, 0.094, 0.0),
    (0.010, 0.041, 0.112, 0.0),
    (-0.040, 0.043, 0.096, 0.0),
    (-0.082, 0.048, 0.075, 0.0),
    (BALL_Y, 0.051, 0.057, 0.0),
    (-0.172, 0.043, 0.048, 0.0),
    (-0.194, 0.026, 0.037, 0.003),
)


def add_leg(mesh: LoftMesh, build: Build, ring: Ring) -> None:
    for row, (z, width, front, back, feminine, heavy, shin, foot) in enumerate(_TROUSER_LEG):
        girth = build.vary(1.0, feminine, heavy)
        points = oval(_ANGLES, width * girth, front * girth, back * girth, z)
        # Thick thighs grow outwards, so they never cross the middle.
        points[:, 0] += max(HIP_X, width * girth + 0.004)
        pelvis = 0.0
        if row == 0:
            points[:, 2] += 0.014 * np.sin(_ANGLES)
            pelvis = 0.12
        weights = {"humanoid_root": pelvis, "l_hip": max(0, 1 - pelvis - shin - foot), "l_knee": shin}
        ring = mesh.extend(ring, points, {**weights, "l_talocrural": foot}, TROUSERS)
    mesh.cap(ring, (HIP_X, 0, 0.084), {"l_talocrural": 1.0}, TROUSERS)


def _foot(y: float, z: Floats | float = 0.0) -> Weights:
    if y == BALL_Y:
        # The sole stays rigid for foot locking; only the upper shares the bend, so it does not fold into the instep.
        ankle = 0.5 * (np.asarray(z) > 0.02)
        return {"l_talocrural": ankle, "l_metatarsophalangeal": 1 - ankle}
    return {"l_talocrural" if y > BALL_Y else "l_metatarsophalangeal": 1.0}


def add_shoe(mesh: LoftMesh, build: Build) -> None:
    girth = build.vary(1.0, -0.1, 0.06)
    ring: Ring = []
    for y, width, height, lift in _SHOE:
        half = np.array([(0.95, lift), (1.0, 0.015), (0.88, 0.6 * height), (0.52, 0.92 * height)])
        x, z = np.vstack([half, (0, height), half[::-1] * (-1, 1)]).T
        # The heel leans forward towards the ankle.
        lean = 0.1 * z if y > 0.05 else np.zeros_like(z)
        points = np.column_stack([HIP_X + x * width * girth, y - lean, z])
        if ring:
            ring = mesh.extend(ring, points, _foot(y, z), SHOES)
        else:
            ring = mesh.add(points, _foot(y))
            mesh.cap(ring[::-1], (HIP_X, y + 0.003, 0.03), _foot(y), SHOES)
    mesh.cap(ring, (HIP_X, TOE_Y - 0.001, 0.018), _foot(TOE_Y), SHOES)
