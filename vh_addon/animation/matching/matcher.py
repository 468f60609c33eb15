"""One agent's stay, moved by a library: which spans the captures serve, and the poses of each."""

import math
from collections.abc import Iterator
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
from .database import Database, reference_body
from .fill import Fill, Model
from .hand_over import HAND_OVER
from .leeway import leeway_along, spoken_for, too_rough
from .playback import play
from .posing import Span, pose_span
from .search import search
from .tables import AHEAD, TICK, Query
from .tastes import abilities, taste_of

_LEAST_RATE = 40  # samples a second, whatever the frame rate
_SPARE = 1.0  # seconds before the first frame and after the last
_BEFORE_STAIRS = 0.2  # seconds
_BRISKEST = 1.8  # m/s, on the database's body
_MOST_SLIP, _MOST_DRAG, _MOST_STEER = (0.4, 0.14), 0.15, 2.6  # m/s, with more for each of the body's; rad/s
_MOST_ASKEW = 0.45  # radians, at rest
_ROLES = {"idle": (-1.0, 0.15), "walk": (0.15, 2.1), "jog": (2.1, 3.3), "run": (2.1, 99.0), "sprint": (5.0, 99.0)}


class Matched(NamedTuple):
    poses: Poses
    captured: Floats  # (frames,): the share of the captures, or of a stylised library's bearing, in each pose
    frames: Ints  # (frames,): of the database, or -1
    share: float  # of the frames that no skill or clip takes


class _Chosen(NamedTuple):
    first: int  # tick
    stop: int
    sequence: Floats


def match(context: PoseContext, database: Database, model: Model, shoulders: Floats) -> Matched:
    """Return the agent moving with a database's takes, and with the `model` where they cannot follow its path.

    `shoulders` holds their yaw from the heading on each frame, in radians.
    """
    return _Matcher(context, database, model, shoulders).pose()


class _Matcher:
    """Ticks count from the trajectory's start, on the database's clock, which runs faster for a smaller body."""

    def __init__(self, context: PoseContext, database: Database, model: Model, shoulders: Floats) -> None:
        self.context, self.database = context, database
        self.size = context.body.leg_length / reference_body().leg_length
        self.tick: float = TICK * math.sqrt(self.size)
        within = math.ceil(_LEAST_RATE / context.fps)
        self.rate, spare = context.fps * within, within * math.ceil(_SPARE * context.fps)
        samples = np.arange(-spare, (len(context.times) - 1) * within + spare + 1)
        self.times: Floats = LEAD_IN + samples / self.rate
        self.shown = slice(spare, -spare, within)
        self.shoulders = np.interp(samples / within, np.arange(len(shoulders)), shoulders)
        self.fill = Fill(context, database, model, self.times, self.shoulders, self.rate)
        self.hand_over = round(HAND_OVER * self.rate * math.sqrt(self.size))  # samples
        self.ticks = math.ceil(self.times[-1] / self.tick) + 2
        self.tick_times = np.arange(self.ticks + round(AHEAD[-1] / TICK) + 1) * self.tick
        self.path = sample(context.trajectory, self.tick_times / STEP)

    def _excused(self) -> Flags:
        """The ticks that the shot gives to a skill or a clip."""
        context = self.context
        excused = spoken_for(context, self.tick_times - LEAD_IN + context.times[0])
        speeds = smooth(self.path[:, SPEED], 3) / math.sqrt(context.body.height / 1.75)
        roles = {clip.role for clip in context.casting.character.clips}
        if context.take.shot.groups[context.take.groups[context.agent]].idles is not None:
            roles.add("idle")  # the shot has said how they wait
        for role in roles & _ROLES.keys():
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

    def _rows(self, first: int, stop: int) -> slice:
        return slice(*np.searchsorted(self.times, (first * self.tick, stop * self.tick)).tolist())

    def _ticks_at(self, rows: slice, first: int) -> Floats:
        return np.asarray(self.times[rows] / self.tick - first, np.float64)

    def _spans(self, barred: Flags) -> Iterator[tuple[int, int]]:
        """Those that are long enough to be worth their hand-overs, none of which may come before the first frame."""
        for first, stop in spans_of(~barred).tolist():
            first = first and max(first, math.ceil(LEAD_IN / self.tick))
            rows, hand_overs = self._rows(first, stop), (first > 0) + (stop < self.ticks)
            if rows.stop - max(rows.start, self.fill.first_row) > 1.2 * self.hand_over * hand_overs:
                yield first, stop

    @cached_property
    def _query(self) -> Query:
        path = np.column_stack([self.path[:, :2] / self.size, self.path[:, YAW]])
        leeway = leeway_along(self.context, self.path, self.tick_times - LEAD_IN + self.context.times[0]) / self.size
        return Query(
            path, leeway, np.zeros((len(path), 2)), np.zeros(len(path)), *taste_of(self.context, self.database)
        )

    def _in_step(self, query: Query, first: int, model: Poses, rows: slice) -> Query:
        """For a span that takes over from the model, whose poses are those of the hand-over's rows."""
        rhythms = self.fill.rhythms(model, rows, self.size**-0.5)
        since = (np.arange(len(query.path)) - first) * TICK
        return query._replace(
            rhythms=sample(rhythms, (self.tick_times - self.times[rows.start]) * self.rate),
            in_step=np.interp(since, [0.75 * HAND_OVER, HAND_OVER], [1, 0]),
            openings=0 * query.openings,
        )

    def _strained(self, query: Query, first: int, sequence: Floats) -> Flags:
        """Where a sequence keeps to its path only by warping that would show."""
        rows = slice(first, first + len(sequence))
        speeds = self.path[rows, SPEED] / math.sqrt(self.size)
        slips, stepping = sequence[:, tables.SLIP], self.database.tables.stepping[sequence[:, tables.FRAME].astype(int)]
        rests = speeds + 0.3 * np.abs(derivative(query.path[rows, 2], TICK)) < 0.05
        askew = np.abs(sequence[:, tables.YAW] - query.path[rows, 2])
        strains = [
            slips / (_MOST_SLIP[0] + _MOST_SLIP[1] * speeds),
            (slips + 0.15 * np.abs(sequence[:, tables.STEER])) * (1 - stepping) / _MOST_DRAG,
            np.abs(sequence[:, tables.STEER]) / _MOST_STEER,
            askew * rests * (1 - stepping) / _MOST_ASKEW,
        ]
        return np.asarray((smooth(np.column_stack(strains), 4) > 1).any(axis=1))

    def _ankles(self, sequence: Floats, first: int, rows: slice) -> Floats:
        """Where the sequence has them on these rows, before they are locked."""
        frames = sequence[:, tables.FRAME].astype(int)
        poses = Poses(self.database.pelvis[frames], self.database.rotations[frames].astype(float))
        ankles = joint_positions(reference_body().joints, poses)[:, ANKLE]
        places = sequence[:, None, :3] * (1, 1, 0)
        ankles = rotate(from_axis_angle(Z, sequence[:, tables.YAW])[:, None], ankles) + places
        return sample(self.size * ankles, self._ticks_at(rows, first))

    def _choose(self, barred: Flags) -> tuple[list[_Chosen], list[tuple[slice, Poses]]]:
        """The spans of captures, and the rows and poses of the model between them.

        What turns out to be strained is left to the model, and the search begins again after it.
        """
        spans, gaps, origin, since = list[_Chosen](), list[tuple[slice, Poses]](), self.fill.first_row, 0
        while span := next(self._spans(barred), None):
            (first, stop), start, query, before = span, self._rows(*span).start, self._query, []
            if first:
                gap = slice(since, start + self.hand_over)
                before = [(gap, model := self.fill.poses(origin, gap))]
                entering = Poses(model.pelvis[-self.hand_over :], model.rotations[-self.hand_over :])
                query = self._in_step(query, first, entering, slice(start, gap.stop))
            sequence = search(self.database.tables, query, first, stop)
            barred[:first], barred[first:stop] = True, self._strained(query, first, sequence)
            if (span := next(self._spans(barred), None)) is None or span[0] != first:
                continue
            stop, gaps = span[1], gaps + before
            barred[:stop] = True
            spans.append(_Chosen(first, stop, sequence[: stop - first]))
            if stop == self.ticks:
                return spans, gaps
            since = self._rows(first, stop).stop - self.hand_over
            leaving = slice(since, since + self.hand_over)
            origin = self.fill.origin_for(leaving, self._ankles(sequence, first, leaving), self.size**-0.5)
        gap = slice(since, len(self.times))
        return spans, [*gaps, (gap, self.fill.poses(origin, gap))]

    def _span(self, chosen: _Chosen, model: Poses) -> Span:
        (first, stop, sequence), rows = chosen, self._rows(chosen.first, chosen.stop)
        strays, enters, leaves = sequence.copy(), first > 0, stop < self.ticks
        strays[:, : tables.YAW + 1] -= self._query.path[first:stop]
        played = play(self.database, strays, self._ticks_at(rows, first))
        # The model is known only during the hand-overs, and holds still between them.
        known = np.arange(rows.start, rows.stop)
        held = rows.start + self.hand_over - 1 if enters else rows.stop - self.hand_over
        known[self.hand_over * enters : len(known) - self.hand_over * leaves] = held
        path, model = sample(self.context.trajectory, self.times[rows] / STEP), Poses(*(part[known] for part in model))
        return Span(played, path, self.shoulders[rows], self.rate, model, (enters, leaves))

    def pose(self) -> Matched:
        count, excused, shown = len(self.times), self._excused(), self.shown
        spans, gaps = self._choose(excused | (self._beyond_it() if self.database.stretches else True))
        pelvis, rotations = np.zeros((count, 3)), np.zeros((count, len(JOINTS), 4))
        captured, frames = np.zeros(count), np.full(count, -1)
        for rows, model in gaps:
            pelvis[rows], rotations[rows] = model.pelvis, model.rotations[:, : len(JOINTS)]
        for chosen in spans:
            rows, span = self._rows(chosen.first, chosen.stop), self._span(chosen, Poses(pelvis, rotations))
            (pelvis[rows], rotations[rows]), captured[rows] = pose_span(self.context, span)
            frames[rows] = span.played.frames
        if len(self.context.asset.extras):  # fingers and tails go on as in the character's own clips
            extras = self.fill.poses(self.fill.first_row, slice(0, count)).rotations[:, len(JOINTS) :]
            rotations = np.concatenate([rotations, extras], axis=1)
        with_hand_overs = smooth(1.0 * excused, HAND_OVER / TICK)
        owed = np.interp(self.times[shown], self.tick_times[: self.ticks], with_hand_overs) == 0
        share = float(captured[shown][owed].mean()) if owed.any() else 1.0
        alive = np.maximum(captured, self.fill.styled)
        return Matched(Poses(pelvis[shown], rotations[shown]), alive[shown], frames[shown], share)
