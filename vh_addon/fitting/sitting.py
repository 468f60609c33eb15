"""How people sit down and get up, by phase: 0 as the hips leave one height, and 1 as they reach the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..animation.clips.retarget import Capture, for_body
from ..animation.limbs import BACK, UP
from ..animation.skills.sitting import PHASES
from ..base.arrays import Floats
from ..character.skeleton import ANKLE, CHEST, HEAD, HIP, KNEE, PELVIS, WRIST, joint_positions
from ..maths.filters import sample, smooth, smoothstep
from ..maths.rotations import Z, from_axis_angle, rotate, yaw_of

_STANDING, _SEATED = 0.93, (0.4, 0.72)  # the hips' height over the ankles, in leg lengths
_BEHIND = 0.25  # leg lengths from the ankles to a sitter's hips, which tells a seat from a squat
_EDGE = 0.02  # of the hips' travel, at either end of a move
_LONGEST, _STAYS = 3.0, 0.4  # seconds
_FEWEST, _COMPONENTS = 3, 2


class _Move(NamedTuple):
    is_down: bool
    seconds: float
    hips: Floats  # (PHASES, 2): the fractions of the way back and down
    trunk: Floats  # (PHASES, 3): degrees forwards, past those at rest, of the pelvis, the spine and the head
    hands: Floats  # (PHASES,): how far along the thighs they are, past where they rest


def fit_sitting(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Return mean curves of sitting down and of getting up, and the chief ways in which the trunk's differ."""
    moves, fitted = [move for capture in captures for move in _moves(capture)], dict[str, Floats]()
    for name, is_down in (("sit", True), ("rise", False)):
        if len(own := [move for move in moves if move.is_down == is_down]) < _FEWEST:
            return None
        _, seconds, hips, trunks, hands = (np.array(column) for column in zip(*own))
        _, sizes, ways = np.linalg.svd((trunks - trunks.mean(axis=0)).reshape(len(own), -1), full_matrices=False)
        ways = (ways * (sizes * np.sign(ways.sum(axis=1)))[:, None])[:_COMPONENTS] / np.sqrt(len(own) - 1)
        fitted |= {
            f"{name}_seconds": np.percentile(seconds, (10, 90)),
            f"{name}_hips": hips.mean(axis=0),
            f"{name}_trunk": trunks.mean(axis=0),
            f"{name}_trunk_ways": ways.T.reshape(*trunks.shape[1:], -1),  # each is one standard deviation
            f"{name}_hands": hands.mean(axis=0),
        }
    return fitted


def _moves(capture: Capture) -> Iterator[_Move]:
    body, rate = capture.performer, capture.rate
    joints = joint_positions(body.joints, for_body(capture, body).poses) / body.leg_length
    hips, ankles = joints[:, HIP].mean(axis=1), joints[:, ANKLE]
    heights = hips[:, 2] - ankles[..., 2].min(axis=1)
    backs = rotate(from_axis_angle(Z, yaw_of(capture.rotations[:, PELVIS])), BACK)
    seated = (heights > _SEATED[0]) & (heights < _SEATED[1]) & (rotate(capture.rotations[:, CHEST], UP)[:, 2] > 0.9)
    seated &= ((hips - ankles.mean(axis=1)) * backs).sum(axis=1) > _BEHIND
    seated = smooth(seated.astype(float), _STAYS / 2 * rate) > 0.999
    known = np.flatnonzero(seated | (heights > _STANDING))
    for change in np.flatnonzero(np.diff(seated[known].astype(int))):
        first, last = known[change : change + 2]
        if (last - first) / rate < _LONGEST:
            rows = slice(max(first - round(0.7 * rate), 0), last + round(0.7 * rate))
            seat = first if seated[first] else last
            yield _move(capture.rotations[rows], joints[rows], backs[seat], bool(seated[last]), rate)


def _move(rotations: Floats, joints: Floats, back: Floats, is_down: bool, rate: float) -> _Move:
    """The rows begin and end at rest."""
    hips = joints[:, HIP].mean(axis=1)
    done = np.maximum.accumulate((hips[:, 2] - hips[0, 2]) / (hips[-1, 2] - hips[0, 2])).clip(0, 1)
    start, stop = np.searchsorted(done, (2 * _EDGE, 1 - _EDGE))
    start -= 0.15 * (stop - start)  # the knees unlock before the hips are much lower
    at, within = start + PHASES * (stop - start), start + PHASES.clip(0, 1) * (stop - start)
    way = sample(np.column_stack([(hips - joints[:, ANKLE].mean(axis=1)) @ back, hips[:, 2]]), within)
    way = ((way - way[0]) / (way[-1] - way[0])).clip(0, 1)

    ups = rotate(rotations[:, [PELVIS, CHEST, HEAD]], UP)
    ahead = -rotate(from_axis_angle(Z, yaw_of(rotations[:, PELVIS])), BACK)
    trunk = np.diff(np.degrees(np.arctan2((ups * ahead[:, None]).sum(axis=2), ups[..., 2])), prepend=0)
    thighs = joints[:, KNEE] - joints[:, HIP]
    hands = (((joints[:, WRIST] - joints[:, HIP]) * thighs).sum(axis=2) / (thighs**2).sum(axis=2)).mean(axis=1)
    curves = sample(np.column_stack([trunk, hands]), at)
    curves -= curves[0] + way[:, 1:] * (curves[-1] - curves[0])
    curves *= (smoothstep((PHASES - PHASES[0]) / 0.25) * smoothstep((PHASES[-1] - PHASES) / 0.25))[:, None]
    return _Move(is_down, (stop - start) / rate, way if is_down else 1 - way, curves[:, :3], curves[:, 3])
