"""The trunk from groin to collar, with openings for the limbs and the neck."""

from typing import NamedTuple

import numpy as np

from .builds import Build
from .mesh import LoftMesh, Ring, around, oval
from .palettes import TOP, TROUSERS
from .skeleton import Floats

_ANGLES = around(np.radians([0, 19, 39, 62, 90, 118, 141, 161, 180]), -1)
_COLLAR_ANGLES = around(np.radians(np.linspace(0, 180, 9)), -1)

# Half width, front y and back y: each as (average, change if feminine, change if heavy).
_SECTIONS = {
    "groin": ((0.172, 0.005, 0.028), (-0.080, 0.006, -0.026), (0.110, 0.006, 0.022)),
    "seat": ((0.168, 0.005, 0.032), (-0.094, 0.008, -0.042), (0.118, 0.005, 0.024)),
    "belt": ((0.161, 0.000, 0.036), (-0.096, 0.009, -0.054), (0.107, 0.000, 0.026)),
    "flank": ((0.157, -0.013, 0.047), (-0.101, 0.012, -0.074), (0.097, -0.006, 0.028)),
    "waist": ((0.149, -0.024, 0.050), (-0.102, 0.017, -0.080), (0.086, -0.013, 0.030)),
    "ribs": ((0.151, -0.027, 0.042), (-0.107, 0.018, -0.070), (0.091, -0.017, 0.028)),
    "midriff": ((0.155, -0.022, 0.032), (-0.115, 0.010, -0.046), (0.102, -0.018, 0.026)),
    "armpit": ((0.156, -0.014, 0.026), (-0.120, -0.004, -0.032), (0.110, -0.019, 0.024)),
    "chest": ((0.166, -0.016, 0.026), (-0.113, 0.006, -0.026), (0.111, -0.019, 0.022)),
    "yoke": ((0.170, -0.016, 0.026), (-0.090, 0.016, -0.020), (0.102, -0.016, 0.020)),
    "shoulders": ((0.162, -0.014, 0.024), (-0.068, 0.011, -0.016), (0.088, -0.012, 0.016)),
    "slope": ((0.105, -0.009, 0.016), (-0.056, 0.006, -0.014), (0.077, -0.009, 0.013)),
    "collar": ((0.064, -0.004, 0.012), (-0.048, 0.004, -0.012), (0.069, -0.007, 0.010)),
}

# The height at which each spine joint has all the weight.
_SPINE_PEAKS = {"humanoid_root": 0.98, "vl5": 1.10, "vt10": 1.23, "vt4": 1.36}


class Openings(NamedTuple):
    """Where the neck and the left limbs join, each wound ready to be extended."""

    neck: Ring
    arm: Ring
    leg: Ring
    twins: dict[int, int]


def _section(build: Build, name: str, z: float | Floats, square: float = 2.4, ease: float = 0.0) -> Floats:
    width, front, back = (build.vary(*measure) for measure in _SECTIONS[name])
    angles = _COLLAR_ANGLES if name == "collar" else _ANGLES
    return oval(angles, width + ease, front - ease, back + ease, z, square)


def _add(mesh: LoftMesh, points: Floats, **limbs: list[float]) -> Ring:
    """Add a ring. `limbs` gives limb joints' weights round the left half; the spine takes the rest."""
    weights: dict[str, Floats] = {}
    left = np.array([0.5, *[1] * 7, 0.5, *[0] * 7], dtype=np.float64)
    for joint, half in limbs.items():
        weights["l_" + joint] = around(half) * left
        weights["r_" + joint] = around(half) * (1 - left)
    rest = np.ones(len(points)) - sum(weights.values())
    for joint, peak in zip(_SPINE_PEAKS, np.eye(len(_SPINE_PEAKS)), strict=True):
        weights[joint] = rest * np.interp(points[:, 2], list(_SPINE_PEAKS.values()), peak)
    return mesh.add(points, weights)


def _pelvis(mesh: LoftMesh, build: Build) -> tuple[Ring, Ring, Ring]:
    """The trousers above the legs: returns the groin ring, the crotch seam from back to front, and the belt."""
    # The groin ring rises towards the hips like the crease that a lifted thigh makes.
    points = _section(build, "groin", around([0.855, 0.865, 0.88, 0.89, 0.89, 0.875, 0.86, 0.853, 0.855]))
    points[8, 1] -= 0.010
    groin = _add(mesh, points, hip=[0.3, 0.45, 0.55, 0.6, 0.6, 0.5, 0.42, 0.36, 0.3])
    front, back = points[0, 1], points[8, 1]
    seam = mesh.add(
        [(0, back * 0.6, 0.82), (0, 0.003, 0.808), (0, front * 0.66, 0.82)],
        {"humanoid_root": 0.5, "l_hip": 0.25, "r_hip": 0.25},
    )
    points = _section(build, "seat", around([0.925, 0.928, 0.935, 0.94, 0.94, 0.93, 0.92, 0.915, 0.915]))
    points[8, 1] -= 0.006
    seat = _add(mesh, points, hip=[0.08, 0.14, 0.22, 0.26, 0.26, 0.2, 0.15, 0.12, 0.08])
    # A ring just under the hem keeps its shading from bleeding down the trousers.
    under = _add(mesh, _section(build, "belt", _hem(build) - 0.008, ease=0.002))
    belt = _add(mesh, _section(build, "belt", _hem(build) + 0.001))
    mesh.loft([groin, seat, under, belt], TROUSERS)
    return groin, seam, belt


def _hem(build: Build) -> float:
    return build.vary(0.972, 0.018)


def add_torso(mesh: LoftMesh, build: Build) -> Openings:
    groin, seam, belt = _pelvis(mesh, build)
    hem = _hem(build)
    bust = build.feminine * around([0.1, 0.8, 1, 0.15, 0, 0, 0, 0, 0])
    midriff = _section(build, "midriff", 1.225)
    midriff[:, 1] -= 0.013 * bust
    armpit = _section(build, "armpit", around([1.275, 1.275, 1.277, 1.293, 1.285, 1.293, 1.285, 1.285, 1.285]), 2.5)
    armpit[:, 1] -= 0.014 * bust
    chest = _section(build, "chest", 1.335, 2.3)
    chest[:, 1] -= 0.006 * bust
    yoke = _section(build, "yoke", 1.385)
    shoulder_line = around([1.418, 1.421, 1.424, 1.422, 1.435, 1.425, 1.432, 1.436, 1.436])
    shoulders = _section(build, "shoulders", shoulder_line, 2.3)
    scoop = build.feminine * around([0.010, 0.009, 0.006, 0.004, 0.004, 0.004, 0.003, 0.002, 0.002])
    slope = _section(build, "slope", around([1.438, 1.441, 1.446, 1.452, 1.457, 1.459, 1.461, 1.463, 1.463]) - scoop, 2)
    neckline = around([1.452, 1.455, 1.462, 1.471, 1.478, 1.481, 1.483, 1.484, 1.484])
    collar = _section(build, "collar", neckline - scoop, 2)

    below = [
        belt,
        _add(mesh, _section(build, "belt", hem, ease=0.007)),
        _add(mesh, _section(build, "belt", hem + 0.012, ease=0.007)),
        _add(mesh, _section(build, "flank", 1.04)),
        _add(mesh, _section(build, "waist", 1.10, 2.3)),
        _add(mesh, _section(build, "ribs", 1.165, 2.3)),
        _add(mesh, midriff),
        _add(mesh, armpit, shoulder=[0, 0, 0, 0.12, 0.2, 0.12, 0, 0, 0]),
    ]
    mesh.loft(below, TOP)

    clavicle = [0, 0.05, 0.25, 0.5, 0.6, 0.5, 0.25, 0.05, 0]
    beside = [
        below[-1],
        _add(mesh, chest, shoulder=[0, 0, 0, 0.25, 0, 0.25, 0, 0, 0], sternoclavicular=[w / 2 for w in clavicle]),
        _add(mesh, yoke, shoulder=[0, 0, 0, 0.25, 0, 0.25, 0, 0, 0], sternoclavicular=clavicle),
        _add(mesh, shoulders, shoulder=[0, 0, 0, 0.2, 0.22, 0.2, 0, 0, 0], sternoclavicular=clavicle),
    ]
    mesh.loft(beside, TOP, skip=(3, 4, 11, 12))

    above = [beside[-1], _add(mesh, slope, sternoclavicular=[w / 2 for w in clavicle]), _add(mesh, collar)]
    mesh.loft(above, TOP)

    twins = {ring[i]: ring[-i] for ring in (groin, *beside) for i in range(9)} | {i: i for i in seam}
    arm = [beside[3][4], *(ring[3] for ring in beside[::-1]), beside[0][4], *(ring[5] for ring in beside)]
    return Openings(neck=above[-1], arm=arm, leg=[*groin[8::-1], *seam[::-1]], twins=twins)
