"""A clip played by one who sits or lies: it has the body from the waist up, and the posture has the rest."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...base.arrays import Floats
from ...behaviour.skill_specs import HAND_OVER, skill_specs
from ...character.skeleton import JOINTS, Body, Poses, to_local, to_world
from ...maths.filters import smoothstep
from ...maths.rotations import nlerp
from ...take.records import ARMS, POSTURE, Gesture
from ...world.geometry.ground import Ground, drop_to_surface
from ..limbs import ARM_JOINTS
from .ground_poses import with_arms_clear


def in_posture(gestures: Sequence[Gesture], times: Floats) -> Floats:
    """Return, at `times` seconds into the shot, 1 from starting to sit or fall until standing, and 0 well clear."""
    held = [each for each in gestures if POSTURE in each.parts]
    return _during(((each.start, each.end + skill_specs()[each.skill].hand_over) for each in held), times)


def with_played_arms(
    ground: Ground, body: Body, posed: Poses, played: Floats, weight: Floats, gestures: Sequence[Gesture],
    times: Floats, fps: float,
) -> Poses:  # fmt: skip
    """Return the poses with arms that a posture laid in the lap or on the ground taken back to `played`.

    That holds (frames, joints, 4) local quaternions, and `weight` is by frame. `posed` is from the world's origin,
    `body` is at the agent's size, and `times` are seconds into the shot.
    """
    local, count = to_local(posed.rotations), len(JOINTS)
    wanted = local.copy()
    wanted[:, ARM_JOINTS] = played[:, ARM_JOINTS]
    if any(each.skill == "fall" for each in gestures):
        floor = posed.pelvis.copy()
        drop_to_surface(ground, float(body.height), floor)
        above = posed.pelvis - floor
        wanted[:, :count] = to_local(with_arms_clear(body, above, to_world(wanted[:, :count]), fps))
    for joints, part in zip(ARM_JOINTS, ARMS["both"]):
        busy = _during(((each.start, each.end) for each in gestures if part in each.parts), times - HAND_OVER / 2)
        local[:, joints] = nlerp(local[:, joints], wanted[:, joints], (weight * (1 - busy))[:, None])
    return Poses(posed.pelvis, to_world(local))


def _during(spans: Iterable[tuple[float, float]], times: Floats) -> Floats:
    weights = [smoothstep(np.minimum(times - start, end - times) / HAND_OVER + 1) for start, end in spans]
    return np.max([np.zeros(len(times)), *weights], axis=0)
