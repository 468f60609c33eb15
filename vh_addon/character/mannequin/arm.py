"""The left arm, from the shoulder opening to the fingertips."""

import numpy as np

from .builds import Build
from .mesh import LoftMesh, Ring, Weights, around, circle
from .palettes import SKIN, TOP
from .skeleton import ARM_AXES, FOREARM, UPPER_ARM, Floats, arm_points

_ANGLES = circle(10)  # from the outside of the arm round by the front
_WRIST = UPPER_ARM + FOREARM
_HAND = {"l_radiocarpal": 1.0}
THUMB_BASE, THUMB_TIP = np.array([-0.008, -0.026, 0.026]), np.array([-0.028, -0.055, 0.106])

# Rows: distance down the arm, radius across, radius front to back, part of the band that ends there.
_SHORT_SLEEVE = (
    (0.158, 0.047, 0.052, TOP),
    (0.168, 0.047, 0.051, TOP),
    (0.166, 0.039, 0.044, TOP),
    (0.180, 0.039, 0.044, SKIN),
    (0.245, 0.037, 0.040, SKIN),
    (0.285, 0.036, 0.039, SKIN),
    (0.330, 0.037, 0.040, SKIN),
    (0.410, 0.030, 0.035, SKIN),
    (0.510, 0.021, 0.027, SKIN),
)
_LONG_SLEEVE = (
    (0.170, 0.045, 0.050, TOP),
    (0.245, 0.041, 0.044, TOP),
    (0.285, 0.040, 0.042, TOP),
    (0.330, 0.041, 0.044, TOP),
    (0.420, 0.036, 0.040, TOP),
    (0.495, 0.028, 0.034, TOP),
    (0.506, 0.027, 0.033, TOP),
    (0.505, 0.020, 0.027, TOP),
)


def _weights(along: float) -> Weights:
    elbow = float(np.interp(along - UPPER_ARM, (-0.07, -0.04, 0.045, 0.08), (0, 0.06, 0.95, 1)))
    wrist = float(np.interp(along - _WRIST, (-0.05, 0.02), (0, 0.6)))
    return {"l_shoulder": 1 - elbow, "l_elbow": elbow - wrist, "l_radiocarpal": wrist}


def add_arm(mesh: LoftMesh, build: Build, ring: Ring) -> None:
    shoulder, _, wrist, _ = arm_points(build)
    girth = build.vary(1.0, -0.13, 0.20)
    cos, sin = np.cos(_ANGLES), np.sin(_ANGLES)

    # The rings fan out from the armpit, which rounds the shoulder over the joint.
    for top, bottom, outer, inner, depth, pull in (
        (-0.027, 0.095, 0.027, 0.044, 0.056, [0.6, 0.6, 0.62, 0.6, 0.5, 0.5]),
        (0.020, 0.106, 0.046, 0.044, 0.057, [0.92, 0.92, 0.9, 0.88, 0.82, 0.8]),
        (0.085, 0.126, 0.048, 0.045, 0.055, [1.0, 1.0, 1.0, 1.0, 0.97, 0.95]),
    ):
        t = (1 - cos) / 2
        out = (outer * girth) * (1 - t) - (inner * min(girth, 1.1)) * t
        local = np.column_stack([out, -depth * girth * sin, top + (bottom - top) * t])
        arm = around(pull)
        ring = mesh.extend(ring, shoulder + local @ ARM_AXES, {"l_shoulder": arm, "l_sternoclavicular": 1 - arm}, TOP)

    for along, across, depth, part in _LONG_SLEEVE if build.long_sleeves else _SHORT_SLEEVE:
        # Wrists vary less than upper arms.
        scale = float(np.interp(along, (UPPER_ARM, _WRIST), (girth, build.vary(1.0, -0.1, 0.1))))
        back = np.interp(along, (0, UPPER_ARM, _WRIST), (0, 0.006, -0.012))
        local = np.column_stack([across * scale * cos, back - depth * scale * sin, np.full(len(cos), along)])
        ring = mesh.extend(ring, shoulder + local @ ARM_AXES, _weights(along), part)

    _add_hand(mesh, ring, wrist, hand_axes(build))


def hand_axes(build: Build) -> Floats:
    return ARM_AXES * build.vary(1.0, -0.09, 0.05)


def _add_hand(mesh: LoftMesh, ring: Ring, wrist: Floats, axes: Floats) -> None:
    # Five vertices across the back and five across the palm: one quad between them for each finger.
    out = around([1, 0.92, 0.55, -0.55, -0.92, -1])
    back = around([0, -0.52, -1, -1, -0.52, 0], -1)
    palm = [ring]
    for along, thick, wide, follow in ((0.015, 0.020, 0.030, 0.85), (0.052, 0.019, 0.039, 1), (0.094, 0.015, 0.040, 1)):
        arch = along * back**2
        local = np.column_stack([thick * out - 0.05 * arch, wide * back, along - 0.08 * arch])
        palm.append(mesh.add(wrist + local @ axes, {"l_radiocarpal": follow, "l_elbow": 1 - follow}))
    mesh.bridge(palm[0], palm[1], SKIN)
    mesh.bridge(palm[1], palm[2], SKIN, skip=(2, 3))
    mesh.bridge(palm[2], palm[3], SKIN)

    knuckles = palm[3]
    for i, (_, rings) in enumerate(finger_rings()):
        finger = [knuckles[j] for j in (1 - i, 2 - i, 3 + i, 4 + i)]
        for corners in rings:
            finger = mesh.extend(finger, wrist + corners @ axes, _HAND, SKIN)
        mesh.face(finger, SKIN)

    thumb = [*palm[1][2:5], *palm[2][4:1:-1]]
    for local in thumb_rings():
        thumb = mesh.extend(thumb, wrist + local @ axes, _HAND, SKIN)
    mesh.cap(thumb, wrist + THUMB_TIP @ axes, _HAND, SKIN)


def finger_rings() -> list[tuple[Floats, list[Floats]]]:
    """From the index on, in the hand's axes: each finger's knuckle, and the ring at the end of each link."""
    fingers = []
    for y, length, curl in ((-0.030, 0.070, 19), (-0.010, 0.077, 21), (0.010, 0.073, 23), (0.029, 0.060, 25)):
        knuckle = at = np.array([-0.002, y, 0.091])
        rings = []
        for step, (fraction, radius) in enumerate(((0.42, 0.0088), (0.34, 0.0082), (0.24, 0.0066))):
            bend = np.radians(curl) * (step + 0.5)
            at = at + length * fraction * np.array([-np.sin(bend), -1.5 * y, np.cos(bend)])
            nail, side = np.array([np.cos(bend), 0, np.sin(bend)]), np.array([0, 1.08, 0])
            rings.append(at + radius * np.array([nail + side, nail - side, -nail - side, side - nail]))
        fingers.append((knuckle, rings))
    return fingers


def thumb_rings() -> list[Floats]:
    angles = np.radians([-120, -180, 120, 60, 0, -60])
    return [
        centre + radius * (np.outer(np.cos(angles), distal) - np.outer(np.sin(angles), (1, 0, 0)))
        for centre, radius, distal in (
            ((-0.018, -0.046, 0.048), 0.0145, (0.0, 0.75, 0.66)),
            ((-0.024, -0.054, 0.076), 0.0118, (0.0, 0.97, 0.25)),
            ((-0.027, -0.055, 0.099), 0.0090, (0.0, 1.0, 0.0)),
        )
    ]
