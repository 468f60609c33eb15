"""One arm, posed in the chest's space: that of the neutral pose, as if the chest had not moved from it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.girth import Girth
from ...character.joint_limits import rotation_of
from ...character.skeleton import CHEST, COLLAR, SIDES, WRIST
from ...maths.filters import sample_between, smoothstep
from ...maths.forward_kinematics import local_to_model
from ...maths.rotations import (
    X,
    Y,
    Z,
    compose,
    from_axis_angle,
    from_up_and_left,
    inverse,
    normalise,
    rotate,
    shortest_arc,
)
from ...maths.two_bone_ik import ELBOW_BEND, solve_two_bone
from ...shot.joints import Angles
from ..limbs import UP
from .manner import fitted
from .pose_editor import Amount, PoseEditor, vectors

_CHAIN = np.arange(4) - 1  # the parents of collar, shoulder, elbow and wrist
_FOLD, _EASY, _STRETCH = 0.28, 0.94, 0.995  # of the arm's length
_FOREARM_TWIST = 0.55  # its fraction of the hand's
_LEANS = np.radians(np.arange(0, 80, 4))  # of an arm from straight up
# Degrees of shoulder and elbow. No pose within the limits is half a turn from the first, so blends go the right way.
_MIDDLE, _BY_THE_SIDE = ((40, 50, 0), (0, 0, 0)), ((-35, 55, -60), (15, 0, 0))
_SOFT = 0.06  # arm lengths over which a hand that nears the skin is turned aside


@cache
def _both_arms(shoulder: Angles, elbow: Angles) -> Floats:
    """(2, 4, 4) rotations of the four joints of each."""
    degrees = np.array([(0, 0, 0), shoulder, elbow, (0, 0, 0)], float)
    return np.array([[rotation_of(collar + joint, own) for joint, own in enumerate(degrees)] for collar in COLLAR])


class ArmPose(NamedTuple):
    rotations: Floats  # (frames, 4, 4): of collar, upper arm, forearm and hand
    joints: Floats  # (frames, 4, 3)


def depth_in(girth: Girth, points: Floats) -> Floats:
    """Return the metres by which (…, 3) points of the chest's space are inside the trunk or the head."""
    x, y, z = np.moveaxis(points - (0, girth.axis, 0), -1, 0)
    levels, bearings = girth.radii.shape
    table = np.concatenate([girth.radii.T, girth.radii.T[:1]])
    level = (z - girth.bottom) / (girth.top - girth.bottom) * (levels - 1)
    radii = sample_between(table, (np.arctan2(x, -y) / (2 * np.pi) % 1 * bearings).ravel(), level)
    return np.asarray(radii - np.hypot(x, y) - 2 * np.maximum(z - girth.top, 0))


class Arm:
    """Changes an editor's arm. Side 0 is the left."""

    def __init__(self, editor: PoseEditor, side: int, thigh: tuple[Floats, Floats] | None = None) -> None:
        """`thigh` is the hip and the knee, if they are raised into the hand's way."""
        self._thigh = thigh
        self._editor, self._girth, self.side, self.sign = editor, editor.context.girth, side, SIDES[side]
        self._own = slice(COLLAR[side], WRIST[side] + 1)
        rest = editor.context.body.joints[self._own]
        self._offsets, self.lengths = np.diff(rest, axis=0, prepend=0), -np.diff(rest[1:, 2])
        self.length, self.shoulder = float(self.lengths.sum()), rest[1]

    def way(self, out: Amount = 0, ahead: Amount = 0, up: Amount = 0) -> Floats:
        return vectors(ahead, self.sign * out, up)

    def at(self, out: Amount = 0, ahead: Amount = 0, up: Amount = 0) -> Floats:
        """The point so many arm lengths from where the shoulder rests."""
        return np.asarray(self.shoulder + self.length * self.way(out, ahead, up))

    def hand(self, fingers: Floats, palm: Floats) -> Floats:
        """The rotation with which the fingers point one way, and the palm faces as near as it can to another."""
        return from_up_and_left(*np.broadcast_arrays(-fingers, -self.sign * palm))

    def _posed(self, local: Floats) -> ArmPose:
        return ArmPose(*local_to_model(_CHAIN, np.ascontiguousarray(local), self._offsets))

    def place(self, wrist: Floats, elbow_way: Floats, hand: Floats, from_shoulder: bool = False) -> None:
        """Put the wrist at a point, or as near as it goes. The shoulder rises with it, and follows it across."""
        out, back, up = ((wrist if from_shoulder else wrist - self.shoulder) / self.length * (self.sign, 1, 1)).T
        across = smoothstep(-back) * smoothstep(0.5 - out)
        shrug = smoothstep(0.7 * up + 0.3)
        collar = rotation_of(COLLAR[self.side], np.column_stack([0 * up, 22 * shrug, -14 * across]))
        shoulder = self._offsets[0] + rotate(collar, self._offsets[1])
        line = self._within_reach(wrist if from_shoulder else wrist - shoulder)
        hinge = normalise(np.cross(line, elbow_way))
        upper, lower = solve_two_bone(self.lengths, line, hinge, ELBOW_BEND, _FOLD, _STRETCH).swapaxes(0, 1)
        wrung = compose(inverse(lower), hand)
        wrung *= np.where(wrung[:, :1] < 0, -1, 1)
        lower = compose(lower, from_axis_angle(Z, _FOREARM_TWIST * 2 * np.arctan2(wrung[:, 3], wrung[:, 0])))
        local = compose(inverse(collar), upper), compose(inverse(upper), lower), compose(inverse(lower), hand)
        self._editor.local[:, self._own] = np.stack([collar, *local], axis=1)

    def hold_up(self, wrist: Floats, elbow_way: Floats, fingers: Floats, palm: Floats) -> None:
        """Place a raised hand, well clear of the head. Beside a cartoon's, the whole arm leans outwards."""
        rays = self.at(*np.multiply.outer([np.sin(_LEANS), 0.25 + 0 * _LEANS, np.cos(_LEANS)], (0.4, 0.7, 1, 1.2)))
        needed = _LEANS[(depth_in(self._girth, rays) > -self._girth.forearm).any(axis=1)].max(initial=0)
        out, _, up = ((wrist - self.shoulder) * (self.sign, 1, 1)).T
        turn = from_axis_angle(
            Y, self.sign * needed * smoothstep(1.25 - np.arctan2(out.clip(0.3 * self.length), up) / 2)
        )
        line, elbow_way, fingers, palm = (
            rotate(turn, each) for each in (wrist - self.shoulder, elbow_way, fingers, palm)
        )
        self.place(self.clear(self.shoulder + line, fingers, 0.12), elbow_way, self.hand(fingers, palm))

    def _within_reach(self, line: Floats) -> Floats:
        """Near full stretch a millimetre moves the elbow by centimetres, so the last of the reach is given slowly."""
        far, spare = np.linalg.norm(line, axis=1, keepdims=True) / self.length, _STRETCH - _EASY
        return np.asarray(line * np.minimum(1, (_EASY + spare * np.tanh((far - _EASY).clip(0) / spare)) / (far + 1e-9)))

    def clear(self, wrist: Floats, fingers: Floats, gap: float = 0.06) -> Floats:
        """Return the wrist, moved straight out until the hand is `gap` arm lengths clear of the trunk and the head."""
        points = self._along_hand(wrist, fingers)
        outwards = (points[1] - (0, self._girth.axis, 0)) * (1, 1, 0) + self.way(0.2 * self.length)
        return wrist + self._push(depth_in(self._girth, points) + gap * self.length, outwards)

    def _off_the_thigh(self, wrist: Floats, fingers: Floats, rows: Ints) -> Floats:
        if self._thigh is None:
            return wrist
        hip, knee = (each[rows] for each in self._thigh)
        points, bone = self._along_hand(wrist, fingers) - hip, knee - hip
        points -= bone * ((points * bone).sum(axis=2) / (bone**2).sum(axis=1)).clip(0, 1)[..., None]
        depths = 1.25 * self._girth.thigh + self._girth.forearm - np.linalg.norm(points, axis=2)
        return wrist + self._push(depths, points[1] + self.way(1.2 * self._girth.thigh))

    def _along_hand(self, wrist: Floats, fingers: Floats) -> Floats:
        return np.asarray(wrist + np.multiply.outer((0, 0.5, 1), self._girth.hand * fingers))

    def _push(self, depths: Floats, outwards: Floats) -> Floats:
        soft = _SOFT * self.length
        deep = depths.max(axis=0) + soft / 2
        far = np.where(deep < soft, deep.clip(0) ** 2 / (2 * soft), deep - soft / 2)
        return np.asarray(far[:, None] * normalise(outwards))

    def take_over(self, weight: Floats, bow: float = 1) -> None:
        """Bring the arm from where the context has it, at 0, to where it is now, at 1.

        The hand bows out and ahead on its way, as recorded ones do, and goes round the body from wherever it was.
        """
        ends = [each[:, self._own] for each in (self._editor.before, self._editor.local)]
        middle = _both_arms(*_MIDDLE)[self.side]
        before, after = (each * np.copysign(1, (each * middle).sum(axis=2, keepdims=True)) for each in ends)
        local = normalise(before + weight[:, None, None] * (after - before))
        if len(rows := np.flatnonzero((weight > 0) & (weight < 1))):
            local[rows] = self._on_its_way(before[rows], after[rows], weight[rows, None], bow, rows)
        self._editor.local[:, self._own] = local

    def _on_its_way(self, before: Floats, after: Floats, weight: Floats, bow: float, rows: Ints) -> Floats:
        start, end = (self._posed(each).joints[:, 3] for each in (before, after))
        far, middle = np.linalg.norm(end - start, axis=1, keepdims=True), 4 * weight * (1 - weight)
        moves = smoothstep(far / (0.2 * self.length))
        # From behind the back, the arm swings out by the side. The straight way is through the body.
        behind = smoothstep((start[:, 1:2] - self._girth.axis) / (0.3 * self.length) - 0.2)
        behind *= smoothstep(1.5 - self.sign * start[:, :1] / abs(self.shoulder[0])) * moves
        aside = _both_arms(*_BY_THE_SIDE)[self.side]
        local = before + weight[..., None] * (after - before)
        local = normalise(
            local + (0.75 * behind * middle * (1 - weight))[..., None] * (aside - (2 * before + after) / 3)
        )
        local[:, 1] = compose(from_axis_angle(Y, -0.25 * self.sign * (behind * middle)[:, 0]), local[:, 1])
        mixed = self._posed(local)
        shoulder, wrist = mixed.joints[:, 1], mixed.joints[:, 3]
        wanted = start + weight * (end - start) + bow * far * middle * self.way(*fitted("raising")[:, 1:].max(axis=0))
        wanted = wrist + moves * middle * (1 - behind) * (wanted - wrist)
        fingers = rotate(mixed.rotations[:, 3], -UP)
        cleared = self._within_reach(self.clear(self._off_the_thigh(wanted, fingers, rows), fingers, 0.04) - shoulder)
        line = wanted - shoulder
        line += moves * (1 - behind) * smoothstep(middle / 0.7) * (cleared - line)
        return self._spanning(local, mixed, line)

    def stay_put(self) -> None:
        """Keep a low hand where the context has it on the hips, in a pocket or on the lap, however the trunk leans."""
        editor, context, local = self._editor, self._editor.context, self._editor.local[:, self._own].copy()
        wrist = context.joints[:, WRIST[self.side]] + editor.pelvis - context.poses.pelvis - editor.joints[:, CHEST]
        wrist = context.body.joints[CHEST] + rotate(inverse(editor.rotation(CHEST)), wrist)
        now = self._posed(local)
        line, wanted = now.joints[:, 3] - now.joints[:, 1], wrist - now.joints[:, 1]
        far = np.linalg.norm(line, axis=1, keepdims=True)
        # An arm that is nearly straight only hangs that way, as its elbow would snap.
        bent = smoothstep((0.98 - far / self.length) / 0.08)
        wanted = normalise(wanted) * (far + bent * (np.linalg.norm(wanted, axis=1, keepdims=True) - far))
        low = smoothstep((-line[:, 2:] / self.length - 0.4) / 0.2)
        editor.local[:, self._own] = self._spanning(local, now, line + low * (wanted - line))

    def _spanning(self, local: Floats, mixed: ArmPose, line: Floats) -> Floats:
        """The elbow gives the length and the shoulder the direction, so that no move means no change."""
        shoulder, wrist = mixed.joints[:, 1], mixed.joints[:, 3]
        upper, lower = self.lengths
        spans = np.linalg.norm([wrist - shoulder, line], axis=2)
        spans[1] = np.maximum(spans[1], np.minimum(spans[0], _FOLD * self.length))
        was, now = np.arccos(np.clip((spans**2 - upper**2 - lower**2) / (2 * upper * lower), -1, 1))
        local[:, 2] = compose(from_axis_angle(X, was - now), local[:, 2])
        turn = shortest_arc(self._posed(local).joints[:, 3] - shoulder, line)
        local[:, 1] = compose(inverse(mixed.rotations[:, 0]), turn, mixed.rotations[:, 1])
        return local
