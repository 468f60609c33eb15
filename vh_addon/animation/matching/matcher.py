"""One agent's stay, moved by a library: which spans the captures serve, and the poses of each."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.skeleton import ANKLE, JOINTS, Poses, joint_positions
from ...maths.filters import derivative, sample, smooth
from ...maths.rotations import Z, from_axis_angle, rotate
from ...shot.clock import STEP
from ..clips.root_motion import spans_of
from ..context import PoseContext
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.gait import LEAD_IN
from . import tables
from .bearing import in_style
from .database import Database, reference_body, rhythm_of
from .hand_over import HAND_OVER
from .leeway import leeway_along, spoken_for, too_rough
from .playback import play
from .posing import Span, pose_span
from .search import search
from .tables import TICK, Wish
from .tastes import abilities, taste_of

Model = Callable[[int, float], Poses]  # the built-in model's poses, for so many frames at such a rate

_LEAST_RATE = 40  # samples a second, whatever the frame rate
_SPARE = 1.0  # seconds before the first frame and after the last
_FALLING_IN = 2.6  # seconds before a hand-over, in which a body gets into step
_BEFORE_STAIRS = 0.2  # seconds
_BRISKEST = 1.8  # m/s, on the database's body
_ROUNDS = 4
_MOST_SLIP, _MOST_DRAG, _MOST_STEER = (0.4, 0.14), 0.15, 2.6  # m/s, with more for each of the body's; rad/s
_MOST_ASKEW = 0.45  # radians, at rest
_ROLES = {"idle": (-1.0, 0.15), "walk": (0.15, 2.1), "jog": (2.1, 3.3), "run": (2.1, 99.0), "sprint": (5.0, 99.0)}


class Matched(NamedTuple):
    poses: Poses
    captured: Floats  # (frames,): the captures' share in each pose
    frames: Ints  # (frames,): of the database, or -1
    share: float  # of the frames that no skill or clip takes


def match(context: PoseContext, database: Database, model: Model, shoulders: Floats) -> Matched:
    """Return the agent moving with a database's takes, and with the `model` where they cannot follow its path.

    `shoulders` holds their yaw from the heading on each frame, in radians.
    """
    return _Matcher(context, database, model).pose(shoulders)


class _Matcher:
    """Ticks count from the trajectory's start, on the database's clock, which runs faster for a smaller body."""

    def __init__(self, context: PoseContext, database: Database, model: Model) -> None:
        self.context, self.database, self._model = context, database, model
        self.size = context.body.leg_length / reference_body().leg_length
        self.tick, self.within = TICK * math.sqrt(self.size), math.ceil(_LEAST_RATE / context.fps)
        self.rate, self.spare = context.fps * self.within, self.within * math.ceil(_SPARE * context.fps)
        self.times = (
            LEAD_IN + np.arange(-self.spare, (len(context.times) - 1) * self.within + self.spare + 1) / self.rate
        )
        self.ticks = math.ceil(self.times[-1] / self.tick) + 2
        self.tick_times = np.arange(self.ticks + 10) * self.tick
        self.path = sample(context.trajectory, self.tick_times / STEP)

    @cached_property
    def model(self) -> Poses:
        """At `times`. It holds still before the first frame."""
        poses = self._model(len(self.times) - self.spare, self.rate)
        poses = Poses._make(np.concatenate([part[:1].repeat(self.spare, axis=0), part]) for part in poses)
        return in_style(self.database, poses, self._styled, self.rate) if self.database.is_stylised else poses

    @cached_property
    def _styled(self) -> Floats:
        """How far the model takes on the bearing of a stylised library, at `times`."""
        taken = spoken_for(self.context, self.times - LEAD_IN + self.context.times[0])
        return smooth(1.0 - taken, 0.5 * self.rate)

    def _excused(self) -> Flags:
        """The ticks that the shot gives to a skill or a clip."""
        context = self.context
        excused = spoken_for(context, self.tick_times - LEAD_IN + context.times[0])
        speeds = smooth(self.path[:, SPEED], 3) / math.sqrt(context.body.height / 1.75)
        for role in {clip.role for clip in context.casting.character.clips} & _ROLES.keys():
            excused |= (speeds > _ROLES[role][0]) & (speeds <= _ROLES[role][1])
        return excused[: self.ticks]

    def _beyond_it(self) -> Flags:
        """The ticks on rough ground, and those that ask for more speed or a longer wait than the library has."""
        rough = smooth(1.0 * too_rough(self.context, self.path[: self.ticks]), _BEFORE_STAIRS / self.tick) > 0
        speeds, (fastest, can_wait) = self.path[: self.ticks, SPEED] / math.sqrt(self.size), abilities(self.database)
        waits = smooth(1.0 * (speeds > 0.05), (HAND_OVER + 0.3) / TICK) == 0
        # A cartoon's short legs would break into a run at a walking pace.
        pace = self.path[: self.ticks, SPEED] / math.sqrt(self.context.body.height / 1.75)
        trots = (speeds > _BRISKEST) & (pace < _ROLES["walk"][1]) & (self.context.body.stubbiness > 0.2)
        return rough | trots | (speeds > 1.6 * fastest + 0.1) | (waits & (not can_wait))

    def _spans(self, barred: Flags) -> list[tuple[int, int]]:
        """Those that are long enough to be worth their hand-overs, none of which may come before the first frame."""
        hand_over, lead_in = round(HAND_OVER / TICK), math.ceil(LEAD_IN / self.tick)
        spans = [(first and max(first, lead_in), stop) for first, stop in spans_of(~barred).tolist()]
        return [
            (first, stop)
            for first, stop in spans
            if stop - max(first, lead_in)
            > hand_over * ((first > 0) + (stop < self.ticks)) + 4 * (stop - first < self.ticks)
        ]

    def _wish(self) -> Wish:
        path = np.column_stack([self.path[:, :2] / self.size, self.path[:, YAW]])
        leeway = leeway_along(self.context, self.path, 1 / self.tick) / self.size
        return Wish(path, leeway, np.zeros((len(path), 2)), np.zeros(len(path)), *taste_of(self.context, self.database))

    @cached_property
    def _rhythms(self) -> Floats:
        ankles = joint_positions(self.context.body.joints, self.model)[:, ANKLE] / self.size
        yaws = sample(self.context.trajectory[:, YAW], self.times / STEP)
        rhythms = rhythm_of(rotate(from_axis_angle(Z, -yaws)[:, None], ankles), self.rate * self.tick / TICK)
        return sample(rhythms, (self.tick_times - self.times[0]) * self.rate)

    def _search(self, wish: Wish, first: int, stop: int) -> Floats:
        if first or stop < self.ticks:
            seconds = np.arange(len(wish.path)) * TICK
            entering = (first > 0) * np.interp(seconds - first * TICK, [0.6 * HAND_OVER, HAND_OVER], [1, 0])
            leaving = np.interp(stop * TICK - seconds, [HAND_OVER, HAND_OVER + _FALLING_IN], [1, 0])
            wish = wish._replace(rhythms=self._rhythms, in_step=np.maximum(entering, (stop < self.ticks) * leaving))
        if first:
            wish = wish._replace(openings=0 * wish.openings)
        return search(self.database.tables, wish, first, stop)

    def _strained(self, wish: Wish, first: int, sequence: Floats) -> Flags:
        """Where a sequence keeps to its path only by warping that would show."""
        rows = slice(first, first + len(sequence))
        speeds = self.path[rows, SPEED] / math.sqrt(self.size)
        slips, stepping = sequence[:, tables.SLIP], self.database.tables.stepping[sequence[:, tables.FRAME].astype(int)]
        rests = speeds + 0.3 * np.abs(derivative(wish.path[rows, 2], TICK)) < 0.05
        askew = np.abs(sequence[:, tables.YAW] - wish.path[rows, 2])
        strains = [
            slips / (_MOST_SLIP[0] + _MOST_SLIP[1] * speeds),
            (slips + 0.15 * np.abs(sequence[:, tables.STEER])) * (1 - stepping) / _MOST_DRAG,
            np.abs(sequence[:, tables.STEER]) / _MOST_STEER,
            askew * rests * (1 - stepping) / _MOST_ASKEW,
        ]
        return np.asarray((smooth(np.column_stack(strains), 4) > 1).any(axis=1))

    def _sequences(self, barred: Flags) -> dict[tuple[int, int], Floats]:
        """Search, leave what is strained to the model, and search round that again."""
        wish, sequences = self._wish(), dict[tuple[int, int], Floats]()
        for remaining in reversed(range(_ROUNDS)):
            for first, stop in (span for span in self._spans(barred) if span not in sequences):
                sequence = self._search(wish, first, stop)
                if (strained := self._strained(wish, first, sequence)).any():
                    barred[first:stop] = strained | (not remaining)
                else:
                    sequence[:, : tables.YAW + 1] -= wish.path[first:stop]
                    sequences[first, stop] = sequence
        return sequences

    def pose(self, shoulders: Floats) -> Matched:
        context, count, excused = self.context, len(self.times), self._excused()
        sequences = self._sequences(excused | self._beyond_it()) if self.database.stretches else {}
        is_whole = (0, self.ticks) in sequences and not len(context.asset.extras)
        pelvis, rotations = (np.empty((count, 3)), np.empty((count, len(JOINTS), 4))) if is_whole else self.model
        poses, captured, frames = Poses(pelvis.copy(), rotations.copy()), np.zeros(count), np.full(count, -1)
        shoulders = np.interp((np.arange(count) - self.spare) / self.within, np.arange(len(shoulders)), shoulders)
        for (first, stop), sequence in sequences.items():
            rows = slice(*np.searchsorted(self.times, (first * self.tick, stop * self.tick)))
            ends = (first > 0, stop < self.ticks)
            if rows.stop - rows.start <= HAND_OVER * self.rate * self.tick / TICK * any(ends):
                continue
            played = play(self.database, sequence, self.times[rows] / self.tick - first)
            model = Poses(pelvis[rows], rotations[rows, : len(JOINTS)]) if any(ends) else None
            path = sample(context.trajectory, self.times[rows] / STEP)
            posed, captured[rows] = pose_span(context, Span(played, path, shoulders[rows], self.rate, model, ends))
            poses.pelvis[rows], poses.rotations[rows, : len(JOINTS)], frames[rows] = *posed, played.frames
        shown = slice(self.spare, count - self.spare, self.within)
        owed = np.interp(self.times[shown], self.tick_times[: self.ticks], 1.0 * _around(excused)) == 0
        share = float(captured[shown][owed].mean()) if owed.any() else 1.0
        captured = np.maximum(captured, self._styled) if self.database.is_stylised else captured
        return Matched(Poses(poses.pelvis[shown], poses.rotations[shown]), captured[shown], frames[shown], share)


def _around(ticks: Flags) -> Flags:
    """With their hand-overs."""
    return smooth(1.0 * ticks, HAND_OVER / TICK) > 0
