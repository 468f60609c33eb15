"""Which of a file's axes is up. The body cannot tell: it may lie, crawl or swim throughout."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.skeleton import ANKLE, HIP, JOINTS, KNEE, PARENTS, SHOULDER, TRUNK, WAIST
from ...maths.rotations import normalise

AXES = np.concatenate([np.eye(3), -np.eye(3)])
_Z = 2
# What each point against an axis costs.
_NOT_THE_FORMATS, _NOT_THE_RESTS, _OFF_THE_FLOOR, _NO_LEVEL_FLOOR, _WALKS_ON_A_WALL = 1.1, 0.9, 2.5, 2.0, 12.0
_TRUSTED = 3  # times as much, where the animator has seen the clip play in these axes
_WITHOUT_A_REST = 1.5
_FLESH = np.where(np.arange(len(JOINTS)) <= WAIST + 2, 0.11, 0.03)  # round each joint, in legs' lengths
_STRIDE = 0.2  # of the leg's length, by which each foot in turn leads the other


def canonical_points(heads: Floats, mapped: Ints) -> Floats:
    """Return (samples, JOINTS, 3) points from bones' heads. A joint with no bone is put on its parent."""
    points = heads[:, mapped]
    points[:, 0] = points[:, HIP].mean(axis=1)  # the bone that carries all may lie on the floor
    for joint in np.flatnonzero(mapped < 0):
        points[:, joint] = points[:, PARENTS[joint]]
    return points


def up_axis(points: Floats, rest: Floats | None, trusted: bool = False) -> int:
    """Find the row of AXES for a motion's canonical points. `rest` holds those of the rest pose, if it stands."""
    leg = np.linalg.norm(np.diff(points[0, [HIP[0], KNEE[0], ANKLE[0]]], axis=0), axis=1).sum()
    points = points / leg
    lowest = (points @ AXES.T - _FLESH[:, None]).min(axis=1)
    floors = [np.zeros(len(AXES))]
    habits = _NOT_THE_FORMATS * (np.arange(len(AXES)) != _Z)
    if rest is None:  # then the format's habit is all that there is to set against the body's own
        habits *= _WITHOUT_A_REST
    else:
        stands = AXES @ normalise(rest[SHOULDER].mean(axis=0) - rest[ANKLE].mean(axis=0)) > 0.9
        if stands.any():
            habits = np.maximum(habits + _NOT_THE_RESTS, _NOT_THE_FORMATS) * ~stands
        floors.append(np.where(stands, (rest[TRUNK:] @ AXES.T).min(axis=0) / leg, np.inf))
    low, usual = np.percentile(lowest, [10, 60], axis=0)
    # A jump may be in the air throughout, so that counts for less than being under the floor.
    off_floor = np.min([np.maximum(floor - low, np.minimum((low - floor) / 2, 0.09)) for floor in floors], axis=0)
    along = normalise(points[:, HIP].mean(axis=1) - points[:, ANKLE].mean(axis=1))
    costs = habits * (_TRUSTED if trusted else 1) + _OFF_THE_FLOOR * np.clip(off_floor / 0.12 - 0.25, 0, 1)
    costs += _NO_LEVEL_FLOOR * np.minimum((usual - low) / 0.3, 1)
    costs += (1 - along.mean(axis=0) @ AXES.T) * (_WALKS_ON_A_WALL if _walks(points, along) else 1)
    return int(costs.argmin())


def _walks(points: Floats, along: Floats) -> bool:
    """Whether the feet pass each other under a straight body, which does not go head first as a swimmer's does."""
    hips = points[:, HIP].mean(axis=1)
    trunk, left = normalise(points[:, SHOULDER].mean(axis=1) - hips), normalise(points[:, HIP[0]] - points[:, HIP[1]])
    steady = normalise(np.median(along, axis=0))
    lead = np.einsum("fi,fi->f", points[:, ANKLE[0]] - points[:, ANKLE[1]], np.cross(left, along))
    travel = hips[-1] - hips[0]
    upright = np.percentile(trunk @ steady, 10) > 0.7 and np.percentile(along @ steady, 10) > 0.7
    onward = np.linalg.norm(travel) > 0.5
    head_first = onward and abs(normalise(travel) @ steady) > 0.75
    return bool(upright and not head_first and min(lead.max(), -lead.min()) > _STRIDE * (1 if onward else 2))
