"""Spots as one body holds them: where its wrist goes, which way its elbow points, and how it gets there."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.joint_limits import angles_of, clamped
from ...character.rig import Rig
from ...character.skeleton import COLLAR, ELBOW, HIP, JOINTS, KNEE, SHOULDER, SIDES, WRIST, Poses, joint_positions
from ...maths.rotations import IDENTITY, X, Y, Z, compose, from_axis_angle, from_up_and_left, inverse, normalise, rotate
from ...shot.joints import Limit, limits_with
from ..limbs import UP, arm_length
from .arm_kernels import ANCHORS, FREE, HAND, HOLD, PLACE, POLE, SHRUG, TWIST, find_detour, try_holds
from .repertoire import ON_A_SEAT, Support
from .spots import LAP, THIGH, Spot, Way

Limits = tuple[tuple[str, Limit], ...]  # a character's own

_SWIVELS = np.radians([0, 10, -10, 20, -20, 32, -32, 45, -45])
_PUSHES = np.array([0, 0.02, 0.04, 0.07, 0.11])  # away from the body, in lengths of the arm
_RISES = np.array([0, 0.05, 0.11])  # and up it
_TRIALS = np.reshape(np.meshgrid(_SWIVELS, _PUSHES, _RISES), (3, -1))
_TO_THE_HIPS = 0.88  # of a usual arm; on a body with shorter ones, what is at the hips is higher up
_CHEST = 0.33  # lengths of the arm from the spine to a hand before a usual chest
_DEEPEST = 0.75  # radii of the forearm: flesh gives, and the girth has no hollows
_LEAST_BEND, _MOST_BEND = 17, 149  # degrees, of the elbow
_MOST_TWIST, _MOST_WRIST = np.radians([115, 48])
_SPARE = 0.17  # radians of the shoulder's twist, kept for the trunk's sway
_WIDEST_DETOUR = 0.55  # radians; sooner than swing wider, a hand goes by way of its rest
_FOREARM_TWIST = 0.6  # its part of the hand's
_FREE = np.full(HOLD, float(FREE))


class Swing(NamedTuple):
    """One move on the way to a spot."""

    to: Spot | None
    detour: Floats
    metres: float


class ArmRange:
    """What one body can do with one arm, standing or else sitting with a lean. It works each thing out once."""

    def __init__(self, rig: Rig, limits: Limits, side: int, support: Support, lean: float) -> None:
        self._girth, self._joints, self._side, self._limits = rig.girth, rig.body.joints, side, limits_with(limits)
        self._length, self._rest, thighs = arm_length(rig.body, side), support.rest, support.thighs + lean
        self._has_wrist = bool((rig.joints == WRIST[side]).any())
        self._seat = from_axis_angle(X, math.radians(ON_A_SEAT.thighs - thighs))  # ways in the lap turn with it
        rotations = np.tile(IDENTITY, (1, len(JOINTS), 1))
        rotations[0, SHOULDER[side]] = from_axis_angle(Y, -SIDES[side] * (rig.body.arm_spread + 0.02))
        rotations[0, [ELBOW[side], WRIST[side]]] = compose(rotations[0, SHOULDER[side]], from_axis_angle(X, -0.25))
        rotations[0, HIP] = from_axis_angle(X, -math.radians(thighs))
        self._upright = rotations, joint_positions(self._joints, Poses(self._joints[:1], rotations))
        self._holds: dict[Spot | None, Floats | None] = {None: _FREE}
        self._wrists: dict[Spot | None, Floats] = {None: self._upright[1][0, WRIST[side]]}
        self._ways: dict[tuple[Spot | None, Spot | None], list[Swing] | None] = {}

    def hold(self, spot: Spot | None) -> Floats | None:
        """Return the row that `move_arm` takes, or None if the arm cannot be there."""
        if spot and spot not in self._holds:
            self._holds[spot] = self._solve(spot)
        return self._holds[spot]

    def reaches(self, spot: Spot | None) -> bool:
        """Whether the hand can get there from rest, and back."""
        return self.way(self._rest, spot) is not None

    def way(self, start: Spot | None, end: Spot | None) -> list[Swing] | None:
        """Return the moves that take the hand from one spot to another, round the body, or None if none do."""
        if (start, end) not in self._ways:
            self._ways[start, end] = self._find_way(start, end)
        return self._ways[start, end]

    def _find_way(self, start: Spot | None, end: Spot | None) -> list[Swing] | None:
        one, other = self.hold(start), self.hold(end)
        if one is None or other is None:
            return None
        if start is end:
            return []
        metres = float(np.linalg.norm(self._wrists[end] - self._wrists[start]))
        if self._rest and None in (start, end):  # the sitting pose has its hands on the thighs too
            if self._rest in (start, end):
                return [Swing(end, np.zeros(8), 0.1 * self._length)]
            legs = self.way(start or self._rest, end or self._rest)
            return legs and [*legs[:-1], legs[-1]._replace(to=end)]
        if (start and start.via is end is not None) or (end and end.via is start is not None):
            return [Swing(end, np.zeros(8), 0.3 * metres)]
        if not (through := (start and start.via) or (end and end.via)):
            detour = np.zeros(8)
            depth = find_detour(self._girth, self._joints, *self._upright, self._side, np.array([one, other]), detour)
            is_direct = self._rest in (start, end) or np.linalg.norm(detour) < _WIDEST_DETOUR
            if is_direct and depth < _DEEPEST * self._girth.forearm:
                return [Swing(end, detour, metres)]
            if (through := self._rest) in (start, end):
                return None
        first, second = self.way(start, through), self.way(through, end)
        return None if first is None or second is None else first + second

    def _direction(self, way: Way, spot: Spot) -> Floats:
        direction = normalise(np.array([SIDES[self._side] * way[0], -way[1], way[2]], float))
        return rotate(self._seat, direction) if spot.anchor < 0 else direction

    def _place(self, spot: Spot) -> tuple[list[int], Floats, Floats]:
        """The anchors, the spot in the upright body, and the way out of the skin there."""
        girth, joints, (rotations, points) = self._girth, self._joints, self._upright
        if spot.anchor in (THIGH, LAP):
            anchors = HIP.tolist() if spot.anchor == LAP else [int(HIP[self._side])] * 2
            along, out = rotate(rotations[0, HIP[0]], np.array([[0, 0, spot.level], [0, -1.0, 0]]))
            along = along * (joints[HIP[0], 2] - joints[KNEE[0], 2])
            return (
                anchors,
                points[0, anchors].mean(axis=0) + along + out * (girth.thigh + spot.gap * girth.forearm),
                out,
            )
        hips, shoulders = joints[HIP, 2].mean(), joints[SHOULDER, 2].mean()
        hips = np.clip(shoulders - _TO_THE_HIPS * self._length, hips, 0.65 * hips + 0.35 * shoulders)
        landmarks = girth.bottom, hips, shoulders, girth.chin, girth.top
        height = float(np.interp(spot.level, range(-1, 4), landmarks))
        bearing, gap = SIDES[self._side] * math.radians(spot.bearing), spot.gap * girth.forearm
        if spot.ahead or spot.bearing < 0:  # it is as far from the other hand or arm on a broad belly as on a flat one
            bearing *= min(_CHEST * self._length / (girth.radius(height, bearing) + gap), 1)
        # Under the chin the skin falls away to the neck.
        point = girth.point(height + 0.15 * (girth.top - girth.chin) * (spot.level == 2), bearing, gap)
        point[1:] = point[1] - spot.ahead * self._length, height
        return [spot.anchor] * 2, point, np.array([math.sin(bearing), -math.cos(bearing), 0])

    def _solve(self, spot: Spot) -> Floats | None:
        """Try the elbow either way and the wrist further out or up, and keep the nearest that clears the body."""
        side, girth, (rotations, points) = self._side, self._girth, self._upright
        anchors, point, out = self._place(spot)
        fingers, pole = self._direction(spot.fingers, spot), self._direction(spot.elbow, spot)
        wrist = point - spot.along * girth.hand * fingers
        across = np.cross(normalise(wrist - points[0, SHOULDER[side]]), pole)
        swivels, pushes, rises = _TRIALS
        wrists = wrist + self._length * (np.outer(pushes, out) + np.outer(rises, UP))
        holds = np.zeros((len(swivels), HOLD))
        holds[:, ANCHORS:PLACE], holds[:, HAND] = anchors, 1
        holds[:, PLACE:POLE] = rotate(inverse(rotations[0, anchors[0]]), wrists - points[0, anchors].mean(axis=0))
        holds[:, POLE:TWIST] = np.outer(np.cos(swivels), pole) + np.outer(np.sin(swivels), across)
        holds[:, SHRUG:] = shrug = -SIDES[side] * np.radians(spot.collar)
        tried = np.empty((len(holds), 10))
        try_holds(girth, self._joints, rotations, points, side, holds, tried)

        depths, uppers, elbows = tried[:, 0] / girth.forearm, tried[:, 2:6], tried[:, 6:]
        collar = normalise(np.array([2, 0, shrug[1], shrug[0]]))
        bends = angles_of(ELBOW[side], elbows)[:, 0]
        allowed = (depths < _DEEPEST) & (bends > _LEAST_BEND) & (bends < _MOST_BEND)
        allowed &= self._allows(ELBOW, elbows)
        for spare in from_axis_angle(Z, np.array([-_SPARE, _SPARE])):
            allowed &= self._allows(SHOULDER, compose(inverse(collar), uppers, spare))
        strays = 0.6 * swivels**2 + 60 * pushes**2 + (200 if spot.level > 1.5 else 40) * rises**2
        costs = np.where(allowed, np.maximum(depths - 0.15, 0) ** 2 + strays, np.inf)
        if not allowed[best := costs.argmin()]:
            return None
        hold, hand = holds[best], from_up_and_left(-fingers, -SIDES[side] * self._direction(spot.palm, spot))
        hold[TWIST], hold[HAND:SHRUG] = self._wrist(compose(inverse(compose(uppers[best], elbows[best])), hand))
        if not self._allows(COLLAR, collar[None])[0]:
            hold[SHRUG:] = 0
        self._wrists[spot] = wrists[best]
        return np.asarray(hold)

    def _allows(self, joints: Ints, rotations: Floats) -> Flags:
        joint = int(joints[self._side])
        held = clamped(joint, rotations, self._limits[JOINTS[joint]])
        return np.asarray(np.abs((held * rotations).sum(axis=1)) > 1 - 1e-6)

    def _wrist(self, wanted: Floats) -> tuple[float, Floats]:
        """Share the hand's rotation from the forearm between the two, as far as is comfortable."""
        twist = 2 * math.atan(wanted[3] / wanted[0])
        swing = compose(wanted, from_axis_angle(Z, -twist))
        swing *= math.copysign(1, swing[0])
        swing[0] = max(swing[0], math.hypot(*swing[1:]) / math.tan(_MOST_WRIST / 2))
        twist, elbow, wrist = min(max(twist, -_MOST_TWIST), _MOST_TWIST), ELBOW[self._side], WRIST[self._side]
        least, most = sorted(SIDES[self._side] * np.radians(self._limits[JOINTS[elbow]].twist))
        own = min(max(twist * (_FOREARM_TWIST if self._has_wrist else 0.75), least), most)
        hand = compose(from_axis_angle(Z, -own), normalise(swing), from_axis_angle(Z, twist))
        return own, clamped(wrist, hand[None], self._limits[JOINTS[wrist]])[0] if self._has_wrist else IDENTITY


@lru_cache(maxsize=512)
def reach_of(rig: Rig, limits: Limits, side: int, support: Support, lean: float) -> ArmRange:
    """Return what a rig can do with its left arm, side 0, or its right. `lean` is a sitter's, in degrees forwards."""
    return ArmRange(rig, limits, side, support, lean)
