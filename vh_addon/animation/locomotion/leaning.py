"""Tipping a low or wide body with the ground, so that both legs have room and nothing drags in a slope."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, CHEST, HEAD, NECK, PELVIS, WAIST, Body
from ...character.skin_extremes import SkinExtremes, angle_needed
from ...maths.filters import running_max, smooth
from ...maths.rotations import Z, compose, from_axes_angles, from_axis_angle, rotate
from ...world.geometry.ground import Ground
from .feet import between_feet
from .foot_placement import RISE_X, RISE_Y
from .footsteps import Footsteps

_LEVEL_HIPS = 0.2  # of the leg's length: the difference in height between the feet that bending one knee takes up
_HEM_CLEARANCE = 0.015
_MOST_BOW, _MORE_IF_STUBBY = 0.12, 0.75  # radians


def slope_under(steps: Footsteps, times: Floats, yaw: Floats, rate: float) -> Floats:
    """Return the (samples, 3) rise of the footprints to the body's left and to its back. Stairs have none."""
    rises = np.column_stack([between_feet(steps, times, RISE_X), between_feet(steps, times, RISE_Y), 0 * times])
    return rotate(from_axis_angle(Z, -yaw), smooth(rises, 0.3 * rate))


def tip_hips(body: Body, slope: Floats, yaw: Floats, trunk: Floats) -> None:
    """Across a hill, raise the uphill hip by what its knee cannot take up. The spine follows part of the way."""
    taken_up = _LEVEL_HIPS * body.leg_length / max(np.ptp(body.joints[ANKLE, 0]), 1e-3)
    roll = np.arctan(slope[:, 0] - np.clip(slope[:, 0], -taken_up, taken_up))
    if roll.any():
        ahead = rotate(from_axis_angle(Z, yaw), np.array([0.0, -1, 0]))
        for joints, weight in ((slice(PELVIS, WAIST), 1), (slice(WAIST, None), 0.6)):
            trunk[:, joints] = compose(from_axes_angles(ahead, weight * roll)[:, None], trunk[:, joints])


def lift_hem(
    ground: Ground,
    body: Body,
    extremes: SkinExtremes,
    joints: Floats,
    slope: Floats,
    yaw: Floats,
    trunk: Floats,
    rate: float,
) -> None:
    """Bow forward and away from the hill until a cape or a low back clears it. Only a toy can bow far."""
    waists = joints[:, WAIST]
    hem = joints[:, extremes.hem_joints] + rotate(trunk[:, extremes.hem_joints], extremes.hem) - waists[:, None]
    most = _MOST_BOW + _MORE_IF_STUBBY * body.stubbiness
    # Sideways, it goes no further than square to the slope: any more would look like falling.
    up = rotate(compose(from_axis_angle(Z, -yaw), trunk[:, CHEST]), np.array([0.0, 0, 1]))
    aside = np.clip((-np.arctan(slope[:, 0]) - smooth(np.arcsin(up[:, 0]), 0.5 * rate)) / most, -0.8, 0.8)
    axes = rotate(from_axis_angle(Z, yaw), np.column_stack([np.sqrt(1 - aside**2), aside, 0 * yaw]))
    bow = running_max(angle_needed(ground, waists, axes, hem, most, _HEM_CLEARANCE), 0.4 * rate)
    head = trunk[:, [NECK, HEAD]]
    trunk[:, WAIST:] = compose(from_axes_angles(axes, bow)[:, None], trunk[:, WAIST:])
    trunk[:, [NECK, HEAD]] = compose(from_axes_angles(axes, 0.3 * bow)[:, None], head)
