"""One agent doing as its notes ask, as far as walls, objects and other people let it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.avoidance.pinned_avoidance import Others
from ...shot.clock import STEP
from ...shot.notes import Note
from ...take.fields import BySpan
from ...take.holds import uses_hands
from ...take.model import Incident, Take
from ...take.records import IDLE, TRAVELLING, WALKING, Gesture, Play, Utterance
from ...world.places.projection import line_of
from .. import trace_splicing
from ..files.privacy import without_folders
from ..splicing import Timed, at_steps, whole_paths, with_paths
from . import noted_path
from .arrival_times import arrival_step, goals_of
from .doors import opened_for
from .hazards import Hazards
from .noted_path import NotedPath, noted_path_of
from .path_avoidance import dodge, is_stationary, stationary_at
from .redrawing import JOINS, joins, redrawn, rerouted
from .retiming import with_waits

_WORTH_TELLING = 0.25  # metres by which a move falls short
_SHORT_WAIT = 3.0  # seconds; rather than wait longer, it steps aside if that will do
_SPARE = 30  # steps past the last frame that poses look at, or that a stop takes


class NotedAgent:
    def __init__(self, take: Take, agent: int, one: Take) -> None:
        """`one` holds that agent of the take alone, and may have been simulated for longer."""
        self._take, self._agent, self._one, self._group = take, agent, one, one.shot.groups[one.groups[0]]
        self._early = early = one.shot.pre_roll_steps
        self._steps, self._seen = early + len(take.positions), early + take.step_of(take.shot.frame_range[-1]) + 1
        self._gestures, self._incidents = list(one.gestures.get(0, ())), list[Incident]()
        self._path, self._hazards = noted_path_of(whole_paths(one), 0), Hazards(take, agent)
        self._astray: Note | None = None  # its line may have been meant to join the path

    def steps_needed(self, notes: Sequence[Note]) -> int:
        """How many of the simulation's steps the notes use up, or 0 if it has enough."""
        longer = np.arange(4 * self._steps + 1200, dtype=float)
        self._path = self._path.at(longer)._replace(clock=longer)
        for note in () if uses_hands(self._gestures) else notes:
            self._shape(note)
        clock = self._path.at(np.array([self._seen + _SPARE, self._steps + _SPARE], float)).clock
        return int(clock[1]) + _SPARE if clock[0] >= self._steps else 0

    def follow(self, notes: Sequence[Note], others: Others) -> Take:
        if uses_hands(self._gestures):
            self._tell(notes[0], 0, "takes hold of something, which a note cannot move. Retake it instead")
            return replace(self._one, incidents=(*self._one.incidents, *self._incidents))
        trespassed = self._hazards.trespasses(self._path).any()
        for note in notes:
            self._shape(note)
        if not self._path.present.any():
            return self._on(self._heed())
        if not self._group.active:
            others = others._replace(present=np.zeros_like(others.present))
        path = self._kept_clear(notes[-1], others)
        if not trespassed and (forbidden := self._hazards.trespasses(path)[self._early : self._seen]).any():
            remedy = "Keep its note's path off that ground, or lower the ground's `cost`"
            self._tell(notes[-1], int(forbidden.argmax()), f"has no way round ground that is forbidden. {remedy}")
        return self._on(path)

    def _shape(self, note: Note) -> None:
        if note.move and self._path.present.any():
            offset = np.array(note.move, float)
            self._path, fractions = noted_path.moved(self._hazards, self._path, offset)
            seen = fractions[self._early : self._seen]
            if (1 - seen.min()) * np.hypot(*offset[:2]) > _WORTH_TELLING:
                what = f"has room to move only {seen.min() * np.hypot(*offset[:2]):.1f} m"
                self._tell(note, int(seen.argmin()), f"{what}. Move it less, or redraw its path")
        if note.path and self._path.present.any():
            drawn = line_of(self._hazards.world, note.path).points
            leaves, rejoins = ends = joins(self._path, drawn, JOINS)
            # A line that leads off its path to somewhere well apart is plainly meant to end there.
            is_plain = rejoins is not None or (leaves is not None and joins(self._path, drawn, 2 * JOINS)[1] is None)
            self._astray = self._astray if is_plain else note
            self._take_over(*redrawn(self._hazards, self._path, note.path, drawn, ends, self._usual_speed()))
        if note.delay or note.pace != 1:
            delay = note.delay / self._one.shot.frame_rate / STEP
            self._path, stopped = noted_path.retimed(self._path, delay, note.pace)
            if stopped is not None and stopped < self._seen:
                self._tell(note, stopped - self._early, "comes to the end of what was simulated. Lengthen the shot")

    def _usual_speed(self) -> float:
        speeds = np.hypot(*self._path.velocities.T)
        return float(np.quantile(speeds[speeds > 0.5], 0.7)) if (speeds > 0.5).any() else sum(self._group.speed) / 2

    def _take_over(self, path: NotedPath, walking: slice) -> None:
        """It no longer stops for what it did where it now walks a line."""
        first, last = (path.clock[walking][[0, -1]] - self._early) * STEP
        self._gestures = [
            one for one in self._gestures if not (is_stationary(one) and one.start < last and one.end > first)
        ]
        self._path = path

    def _stationary(self, path: NotedPath) -> Flags:
        return stationary_at((path.clock - self._early) * STEP, self._gestures, self._one.plays.get(0, ()))

    def _heed(self) -> NotedPath:
        """The path over the take's steps, with doors opening as it comes to them."""
        path = self._path.at(np.arange(self._steps, dtype=float))
        self._hazards = Hazards(replace(self._take, moved=opened_for(self._take, self._agent, path)), self._agent)
        return path

    def _kept_clear(self, note: Note, others: Others) -> NotedPath:
        """It goes round what stays, waits for what passes, and steps aside for the rest."""
        path, done = self._heed(), 0
        while detour := rerouted(self._hazards, self._path, done, self._usual_speed()):
            self._take_over(*detour)
            path, done = self._heed(), detour[1].stop
        hazards = self._hazards
        if ((met := hazards.met(path)) < 0).all():
            return dodge(hazards, path, others, self._stationary(path))
        patient, lags = with_waits(path, hazards, self._stationary(path))
        ways = [dodge(hazards, patient, others, self._stationary(patient))]
        if lags.max() * STEP > _SHORT_WAIT or (hazards.met(ways[0]) >= 0).any():
            ways.insert(0, dodge(hazards, path, others, self._stationary(path)))
        best = min(ways, key=lambda way: np.count_nonzero(hazards.met(way) >= 0))
        if best is ways[-1] and lags[self._seen - 1] * STEP > _SHORT_WAIT:
            self._tell_of_a_vain_wait(note, met[self._seen - 1 - int(lags[self._seen - 1]) : self._seen], lags)
        return best

    def _tell_of_a_vain_wait(self, note: Note, ahead: Ints, lags: Floats) -> None:
        """`ahead` is what it would have met since the point of its path that it has come to on the last frame."""
        for mover in ahead[ahead >= 0][:1].tolist():
            if np.isinf(self._hazards.stays(mover, self._seen - 1)):
                since = int(np.flatnonzero(np.diff(lags[: self._seen]) < 0.5).max(initial=0)) - self._early
                what = f"finds '{self._take.world.movers[mover].thing.name}' in its way, with no way round, and waits"
                self._tell(note, since, f"{what}. Change the note, or clear the way then")

    def _tell(self, note: Note, step: int, what: str) -> None:
        message = f"{without_folders(note.origin)}: {note.agent} {what}."
        self._incidents.append(Incident("note", 0, max(step, 0), message))

    def _on(self, path: NotedPath) -> Take:
        """The agent on its new path, with all that it does in step."""
        one, early, clock = self._one, self._early, path.clock - self._early
        steps = np.arange(len(clock)) - early

        def to_step(simulated: Any) -> Any:
            beyond = np.maximum(simulated - clock[-1], 0) + np.minimum(simulated - clock[0], 0)
            return np.interp(simulated, clock + 1e-9 * np.arange(len(clock)), steps).round(3) + beyond

        def to_time(simulated: float) -> float:
            return float(to_step(simulated / STEP)) * STEP

        new = at_steps(one, clock[early:].astype(int).clip(0, len(one.states) - 1))
        moving = np.hypot(*path.velocities[early:].T) > 0.3
        new.states[moving & (new.states[:, 0] == IDLE)] = WALKING
        new.states[np.append(np.diff(clock[early:]) < 1e-3, False) & ~moving] = IDLE
        spans = replace(one, gestures={0: self._gestures}).values(BySpan)
        for name, by_agent in spans.items():
            shifted = [_shifted(each, to_time) for each in by_agent.get(0, ())]
            spans[name] = {0: [each for each in shifted if each.start < (steps[-1] + 1) * STEP]}
        failures = [each._replace(step=int(to_step(each.step))) for each in one.incidents if each.kind == "failed"]
        arrival = arrival_step(one, path, float(to_step(one.arrival_steps[0])))
        if self._astray and np.isinf(arrival) and (goals := goals_of(one)):
            what = (
                f"stops at the end of its line, which does not meet its path, and so never reaches '{goals[0].name}'. "
                f"Bring the line's ends within {JOINS:g} m of the path, or to have it elsewhere, `move` it there"
            )
            self._tell(self._astray, 0, what)
        return replace(
            with_paths(new, path.paths),
            arrival_steps=np.array([arrival]),
            incidents=(*failures, *self._incidents),
            trace=trace_splicing.retimed(one.trace, to_step),
            **spans,
        )


def _shifted(record: Timed, to_time: Callable[[float], float]) -> Timed:
    """Retime a record. A wave or a line keeps its own length, and what is held lasts as long as it should."""
    start, end = to_time(record.start), to_time(record.end)
    own_end = start + record.end - record.start
    if isinstance(record, Utterance):
        return record._replace(began=record.began + start - record.start, start=start, end=own_end)
    if isinstance(record, Play) and record.use == TRAVELLING and end > start:  # its legs must keep up with the path
        return record._replace(start=start, end=end, pace=round(record.pace * (own_end - start) / (end - start), 6))
    is_counted = isinstance(record, Gesture) and "times" in record.numbers
    return record._replace(start=start, end=min(end, own_end) if is_counted else end)
