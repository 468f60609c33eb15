"""Weight that goes from leg to leg, and a free foot that is set out, back or in, and brought home again."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, HIP, SIDES, Body, Poses, joint_positions
from ...maths.rotations import Z, compose, from_axis_angle, rotate
from ...shot.idles import FEET as STEPS
from ...shot.idles import WEIGHT
from ...world.geometry.ground import Ground, drop_to_surface
from ..limbs import UP
from ..model.parameters import parameters
from .carriage import ASIDE, COLUMNS, FEET, FOOT, HIPS, SHRUG, SOFT, TIP, TORSO, TURN, Carriage, Goal
from .cues import EARLIEST
from .freedom import Span
from .temperament import Dice, Temperament

_STEP_SECONDS = 0.9
_LIFT, _HEEL = 0.026, 0.09  # leg lengths, and radians
_ON_THE_WAY = np.array([[0], [0.5], [1]])
_SOFT = 0.005
_LEVEL = 0.004  # metres by which new ground may differ from what the foot was on
# Outwards and forwards in leg lengths, radians that the toes turn out, and the metres of room that it takes.
_STANDING = (
    (0.1, 0.09, 0.3, 0.45),
    (0.03, 0.15, 0.2, 0.48),
    (0.13, 0, 0.15, 0.42),
    (0, -0.12, 0.25, 0),
    (-0.05, 0.05, 0.3, 0),
)
_SITTING = ((0.02, 0.24, 0.15, 0.55), (0.01, 0.14, 0.1, 0.45), (0, -0.12, 0.1, 0), (0.08, 0.04, 0.2, 0.42))


def on_one_leg(body: Body, share: float, drop: float) -> Floats:
    """Return the carriage with a `share` of the weight on the left leg, from -1 to 1, and the free hip's `drop`."""
    carriage = np.zeros(COLUMNS)
    carriage[:SHRUG] = share * parameters("idles")["weight"]
    # Never past the foot, however narrow the hips.
    carriage[ASIDE] *= min(
        0.62 * abs(body.joints[HIP[0], 0]) / body.leg_length / abs(parameters("idles")["weight"][0]), 1
    )
    carriage[HIPS + 1], carriage[SOFT] = drop * carriage[HIPS + 1], _SOFT
    carriage[TORSO + 1] *= 0.5 + 0.25 * drop
    return carriage


class Footwork:
    """Steps on the spot, added to a carriage. A foot leaves the ground heel first, and moves only in the air."""

    def __init__(
        self,
        carriage: Carriage,
        ground: Ground,
        body: Body,
        poses: Poses,
        times: Floats,
        room_at: Callable[[float], float],
    ) -> None:
        self._carriage, self._ground, self._body, self._room_at = carriage, ground, body, room_at
        self._poses, self._times = poses, times
        self._away: tuple[int, Floats] | None = None
        self._ready = -math.inf

    @property
    def away(self) -> int | None:
        """The side whose foot is not in its place."""
        return self._away[0] if self._away else None

    def set_out(self, side: int, time: float, place: Sequence[float], size: float, most: float) -> None:
        """Step to a place if there is room and level ground, and it is within `most` of the leg's length."""
        body, row = self._body, min(int(np.searchsorted(self._times, time)), len(self._times) - 1)
        if self._away or time < self._ready or self._room_at(time) < place[3]:
            return
        pose = Poses(self._poses.pelvis[row : row + 1], self._poses.rotations[row : row + 1])
        joints, foot = joint_positions(body.joints, pose)[0], pose.rotations[0, ANKLE[side]]
        size *= body.leg_length * (1 - 0.5 * body.stubbiness)
        way, turn = rotate(foot, size * np.array([SIDES[side] * place[0], -place[1], 0])), SIDES[side] * place[2]
        sole = np.column_stack([body.soles[side].outline.reshape(-1, 2), np.full(8, -body.soles[side].ankle)])
        turns = compose(foot, from_axis_angle(Z, turn * _ON_THE_WAY))
        points = joints[ANKLE[side]] + rotate(turns, sole) + _ON_THE_WAY[..., None] * way
        under = points.reshape(-1, 3) + 0.1 * UP
        drop_to_surface(self._ground, 0.4, under)
        gaps = points[..., 2] - under[:, 2].reshape(3, -1)
        is_level = np.abs(gaps - gaps[0]).max() < _LEVEL and np.abs(gaps[0]).max() < 0.02
        others = joints[ANKLE[1 - side]] + rotate(pose.rotations[0, ANKLE[1 - side]], sole * (-1, 1, 1))
        left = rotate(foot, np.array([SIDES[side], 0, 0]))
        is_clear = (points[2] @ left).min() > (others @ left).max() or place[0] >= 0
        if (
            is_level
            and is_clear
            and np.linalg.norm(joints[ANKLE[side]] + way - joints[HIP[side]]) < most * body.leg_length
        ):
            self._away = side, np.append(way, turn)
            self._step(side, time, self._away[1])

    def bring_home(self, time: float) -> float:
        """Step back, if a foot is away. Return when the foot is down."""
        if self._away:
            self._step(self._away[0], max(time, self._ready), -self._away[1])
        self._away = None
        return self._ready

    def _step(self, side: int, time: float, way: Floats) -> None:
        travel, lift, heel = np.zeros((3, COLUMNS))
        at = FEET + FOOT * side
        travel[at : at + TURN + 1], lift[at + 2], heel[at + TIP] = way, _LIFT * self._body.leg_length, _HEEL
        for start, seconds, change in (
            (0, 0.45, heel), (0.1, 0.27, lift), (0.27, 0.47, travel), (0.6, 0.3, -lift), (0.55, 0.45, -heel)
        ):  # fmt: skip
            self._carriage.add(time + start * _STEP_SECONDS, seconds * _STEP_SECONDS, change)
        self._ready = time + _STEP_SECONDS


def _shifts(person: Temperament, dice: Dice, until: float) -> Iterator[tuple[float, float, float]]:
    """When the weight moves, in how many seconds, and to where between -1 and 1."""
    fitted, favoured = parameters("idles"), dice.between(0.25, 0.75)
    interval = float(fitted["intervals"][0]) / person.restlessness / min(person.share(WEIGHT) or 1, 2.5)
    time, share = EARLIEST - dice.between(0, interval), 0.0
    while time < until:
        side = math.copysign(1, -share if dice.fraction() < 0.7 and abs(share) > 0.5 else favoured - dice.fraction())
        share = side * (dice.between(0, 0.3) if dice.fraction() < 0.18 else dice.between(0.65, 1.15))
        yield time, 1.3 * person.slowness * dice.between(*fitted["weight_seconds"].tolist()), share
        time += 3.5 + max(interval - 3.5, 0.5) * min(-math.log(1 - dice.fraction()), 2.5)


def stand(
    carriage: Carriage, feet: Footwork, body: Body, person: Temperament, spans: Sequence[Span], until: float,
    room_at: Callable[[float], float],
) -> None:  # fmt: skip
    """Add shifts of weight, and steps of the foot that they free, within the spans."""
    dice, goals = person.dice("legs"), list[Goal]()
    drop, frail = dice.between(1.1, 2.1), 1 - 0.4 * min(max(person.years - 60, 0) / 20, 1)
    intervals = parameters("idles")["intervals"]
    chance = 1.5 * float(intervals[0] / intervals[1]) * person.share(STEPS) * frail
    shifts = list(_shifts(person, person.dice("weight"), until + 1))
    for number, (time, seconds, share) in enumerate(shifts):
        cramped = min(max((room_at(time) - 0.15) / 0.2, 0.35), 1)
        goals.append((time, seconds, on_one_leg(body, share * frail * cramped, drop)))
        steps, place, size = (
            dice.fraction() < chance,
            _STANDING[int(dice.fraction() * len(_STANDING))],
            dice.between(0.7, 1.1),
        )
        following = shifts[number + 1][0] if number + 1 < len(shifts) else math.inf
        for begins, ends in spans if steps and abs(share) > 0.5 else ():
            start = max(time, begins) + 0.75 * seconds
            if start < min(ends - 1.1, until) and start + 2 * _STEP_SECONDS < following:
                feet.set_out(int(share > 0), start, place, size, 1.03)
                feet.bring_home(min(following - 0.65, ends - 0.75))
    carriage.follow(goals, spans, 0.9)


def sit(feet: Footwork, person: Temperament, spans: Sequence[Span], until: float) -> None:
    """Add the steps of a sitter, who stretches a leg out or draws it in."""
    dice = person.dice("seated legs")
    time = EARLIEST - dice.between(0, 12)
    while time < until and person.share(STEPS):
        side, place, size = (
            int(dice.fraction() < 0.5),
            _SITTING[int(dice.fraction() * len(_SITTING))],
            dice.between(0.7, 1.1),
        )
        back = time + dice.between(8, 30) / person.restlessness
        for begins, ends in spans:
            if (start := max(time, begins + size)) < min(ends - 0.8, back - 3, until):
                feet.set_out(side, start, place, size, 0.97)
                feet.bring_home(min(back, ends - 0.2))
        time = back + dice.between(3, 16) / person.restlessness
