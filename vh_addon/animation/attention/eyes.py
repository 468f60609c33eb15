"""Eye bones, which take what the head leaves of a look, and get there before it."""

import re
from functools import lru_cache

import numpy as np

from ...base.arrays import Floats, Ints
from ...behaviour.skill_specs import skill_specs
from ...character.rig import Channels, Rig
from ...character.skeleton import CHEST, HEAD, Poses, joint_positions
from ...maths.filters import clamp, sample, smoothstep
from ...maths.rotations import compose, from_euler, inverse, rotate
from ...shot.clock import STEP
from ..context import PoseContext
from ..skills.gaze import eyes_of, yaw_and_pitch
from .following import EYE_RANGE
from .posing import eye_angles

_EYE = re.compile(r"eye(?!.*(lid|brow|lash|target|track|ik))", re.IGNORECASE)
_GLANCING = 0.15  # seconds


@lru_cache(maxsize=64)
def _eye_bones(rig: Rig) -> tuple[Ints, Floats]:
    """They, and the (4, eyes × 4) matrix that takes a quaternion from the head's axes to their own."""
    named = [bone for bone in np.flatnonzero(rig.joints == HEAD) if _EYE.search(rig.bones.names[bone])]
    eyes = np.array([bone for bone in named if rig.bones.parents[bone] not in named], int)
    own = rig.neutral_rotations[eyes]
    return eyes, compose(inverse(own), np.eye(4)[:, None], own).reshape(4, -1) if len(eyes) else own


def aim_eyes(context: PoseContext, poses: Poses, channels: Channels) -> None:
    """Turn any eye bones in `channels`, in place. `poses` are from `with_attention`."""
    eyes, to_own = _eye_bones(context.asset.rig)
    if not len(eyes):
        return
    angles = _with_skills(context, poses, eye_angles(context)) if context.gestures else eye_angles(context)
    if np.count_nonzero(angles := clamp(angles, -EYE_RANGE, EYE_RANGE)):
        turns = (from_euler(angles[:, 1], 0, angles[:, 0]) @ to_own).reshape(len(angles), -1, 4)
        channels.rotations[:, eyes] = compose(turns, channels.rotations[:, eyes])


def _with_skills(context: PoseContext, poses: Poses, angles: Floats) -> Floats:
    """A skill that aims the head takes the eyes too."""
    specs, times, head = skill_specs(), context.times, poses.rotations[:, HEAD]
    gestures = [each for each in context.gestures if each.skill in specs]
    if not (looks := [each for kind in ("follows", "looks") for each in gestures if specs[each.skill].head == kind]):
        return angles
    places = eyes_of(context.body, joint_positions(context.body.joints, poses)[:, HEAD], head)
    angles = clamp(angles, -EYE_RANGE, EYE_RANGE)
    for gesture in looks:
        rows = slice(*np.searchsorted(times, (gesture.start, gesture.end + _GLANCING)))
        since = times[rows] - gesture.start
        if gesture.target is None:
            ahead = rotate(compose(inverse(poses.rotations[rows, CHEST]), head[rows]), np.array([0.0, -1, 0]))
            wanted = 0.3 * np.column_stack(yaw_and_pitch(ahead))
        else:
            points = sample(np.concatenate([gesture.target, gesture.target[-1:]]), since / STEP)
            wanted = np.column_stack(yaw_and_pitch(rotate(inverse(head[rows]), points - places[rows])))
        weight = smoothstep(since / _GLANCING) * smoothstep(1 + (gesture.end - times[rows]) / _GLANCING)
        angles[rows] += weight[:, None] * (wanted.clip(-EYE_RANGE, EYE_RANGE) - angles[rows])
    return angles
