"""Notes that remove an agent or change its path. They are given after the simulation, so nobody else is changed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Ints
from ..crowd.gestures import Gesture
from ..crowd.giving_way import Others
from ..crowd.holds import uses_hands
from ..crowd.speaking import Utterance
from ..crowd.state import IDLE, STEP, WALKING
from ..crowd.take import Incident, Paths, Take
from ..fingerprints import gist
from ..shot.model import Shot
from ..shot.notes import Note
from ..world.soup import points_of
from . import courses, traces
from .courses import Course, course_of
from .dodging import brushes, dodge, others_of, rooted_at, roots
from .redrawing import redrawn
from .splicing import SPELLS, Spell, ids_of, splice, subset, whole_paths, with_paths, without_lost_loads, without_notes

_WORTH_TELLING = 0.25  # metres by which a move falls short


def note_prints(take: Take) -> dict[int, str]:
    return {agent: gist([_motion(note, take) for note in notes]) for agent, notes in _by_agent(take.shot).items()}


def _motion(note: Note, take: Take) -> tuple[object, ...]:
    """Takes store its hash, so its form must stay."""
    if line := note.path:
        points = points_of(line, take.world.scenery) if line.object else line.points
        path = "Line", line.seed_name, points, line.object, line.width, line.loop
    return note.remove, note.move, note.delay, note.pace, line and path


def _by_agent(shot: Shot) -> dict[int, list[Note]]:
    found = defaultdict(list)
    for note in shot.notes:
        if (agent := shot.id_of(note.agent)) is not None and (note.remove or note.moves):
            found[agent].append(note)
    return found


def give_notes(take: Take) -> Take:
    """To those who have not had theirs yet. Removals come first, and the rest in the order of the notes."""
    shot, prints = take.shot, note_prints(take)
    due = {agent: notes for agent, notes in _by_agent(shot).items() if agent not in take.noted}
    kept = [_from_today(take, each) for each in take.incidents if each.kind != "note" or each.agent >= 0]
    take = replace(take, incidents=(*kept, *(Incident("note", -1, 0, each) for each in _idle_notes(shot))))
    if not due:
        return take
    unnoted = subset(without_notes(take), np.array(sorted({*due, *take.noted})))
    removed = np.array([agent for agent in due if take.member(agent) in shot.removed], np.int64)
    take = _without(take, removed)
    paths, waiting = whole_paths(take), [agent for agent in due if agent not in removed]
    others = others_of(take, paths)
    solid = others.present
    solid[:, waiting] = False
    order = list(_by_agent(shot))
    for agent in waiting:
        alone, later = subset(take, np.array([agent])), order[order.index(agent) + 1 :]
        # The locked whose notes come later went round it, and it must come out as it did then if it can.
        flags, solid[:, later] = solid[:, later], False
        one = _Noted(alone).follow(due[agent], others)
        solid[:, later] = flags
        if brushes(one, others, later):
            one = _Noted(alone).follow(due[agent], others)
        take = splice(take, one, np.array([agent]))
        positions, _, present = whole_paths(one)
        others.positions[:, agent], solid[:, agent] = positions[:, 0], present[:, 0] & shot.groups[one.groups[0]].active
    return replace(take, unnoted=unnoted, noted={agent: prints[agent] for agent in ids_of(unnoted).tolist()})


def _idle_notes(shot: Shot) -> Iterator[str]:
    first, last = shot.frame_range[0], shot.frame_range[-1]
    for note in shot.notes:
        if shot.id_of(note.agent) is None:
            yield f"{note.origin}: this take has no {note.agent}. Give its group its old name back, or remove the note."
        elif note.frames and (note.frames[1] < first or note.frames[0] > last):
            yield f"{note.origin}: the look of {note.agent} is outside the shot. Give `frames` from {first} to {last}."


def _from_today(take: Take, incident: Incident) -> Incident:
    """What an earlier take says of a note points at the line that the note is on now."""
    if incident.kind != "note":
        return incident
    member = take.member(incident.agent)
    _, found, what = incident.detail.partition(f": {member} ")
    origin = next((note.origin for note in take.shot.notes if note.agent == member and note.moves), None)
    return incident._replace(detail=f"{origin}{found}{what}") if origin and found else incident


def _without(take: Take, agents: Ints) -> Take:
    if not len(agents):
        return take
    gone = subset(take, agents)
    paths = whole_paths(gone)
    emptied: dict[str, Any] = {name: {} for name in SPELLS}
    gone = replace(gone, incidents=(), arrival_steps=np.full(len(agents), np.inf), **emptied)
    gone = with_paths(gone, paths._replace(present=np.zeros_like(paths.present)))
    return without_lost_loads(splice(take, gone, agents), take)


class _Noted:
    def __init__(self, one: Take) -> None:
        """`one` holds the agent alone."""
        self._one, self._group, self._early = one, one.shot.groups[one.groups[0]], one.shot.pre_roll_steps
        self._gestures, self._incidents = list(one.gestures.get(0, ())), list[Incident]()
        self._course = course_of(whole_paths(one), 0)

    def follow(self, notes: Sequence[Note], others: Others) -> Take:
        one, steps = self._one, len(self._course.present)
        if not self._course.present.any():
            return one
        if uses_hands(self._gestures):
            self._tell(notes[0], 0, "takes hold of something, which a note cannot move. Retake it instead")
            return replace(one, incidents=(*one.incidents, *self._incidents))
        for note in notes:
            self._shape(note)
        self._course = self._course.at(np.arange(steps, dtype=float))
        rooted = rooted_at((self._course.clock - self._early) * STEP, self._gestures)
        if not self._group.active:
            others = others._replace(present=np.zeros_like(others.present))
        return self._on(dodge(one.world, self._course, float(self._group.radius), others, rooted))

    def _shape(self, note: Note) -> None:
        world, radius = self._one.world, float(self._group.radius)
        if note.move:
            offset = np.array(note.move, float)
            self._course, shares = courses.moved(world, self._course, radius, offset)
            seen = shares[self._early : self._early + self._one.step_of(self._one.shot.frame_range[-1]) + 1]
            if (1 - seen.min()) * np.hypot(*offset[:2]) > _WORTH_TELLING:
                fits = seen.min() * np.hypot(*offset[:2])
                self._tell(
                    note, int(seen.argmin()), f"has room to move only {fits:.1f} m. Move it less, or redraw its path"
                )
        if note.path:
            speeds = np.hypot(*self._course.velocities.T)
            usual = (
                float(np.quantile(speeds[speeds > 0.5], 0.7)) if (speeds > 0.5).any() else sum(self._group.speed) / 2
            )
            self._course, walking = redrawn(world, self._course, note.path, radius, usual)
            first, last = (self._course.clock[walking][[0, -1]] - self._early) * STEP
            self._gestures = [
                each for each in self._gestures if not (roots(each) and each.start < last and each.end > first)
            ]
        if note.delay or note.pace != 1:
            delay = note.delay / self._one.shot.frame_rate / STEP
            self._course, stopped = courses.retimed(self._course, delay, note.pace)
            if stopped is not None:
                self._tell(note, stopped - self._early, "comes to the end of what was simulated. Lengthen the shot")

    def _tell(self, note: Note, step: int, what: str) -> None:
        self._incidents.append(Incident("note", 0, max(step, 0), f"{note.origin}: {note.agent} {what}."))

    def _on(self, course: Course) -> Take:
        """The agent on its new course, with all that it does in step."""
        one, early, clock = self._one, self._early, course.clock - self._early
        steps = np.arange(len(clock)) - early

        def to_step(simulated: Any) -> Any:
            beyond = np.maximum(simulated - clock[-1], 0) + np.minimum(simulated - clock[0], 0)
            return np.interp(simulated, clock + 1e-9 * np.arange(len(clock)), steps).round(3) + beyond

        rows = clock[early:].astype(int).clip(0, len(one.states) - 1)
        states, moving = one.states[rows], np.hypot(*course.velocities[early:].T) > 0.3
        states[(moving & (states[:, 0] == IDLE))] = WALKING
        states[np.append(np.diff(clock[early:]) == 0, False) & ~moving] = IDLE
        poses = course.poses.astype(np.float32)[:, None]
        given = {name: getattr(one, name).get(0, ()) for name in SPELLS} | {"gestures": self._gestures}
        spells: dict[str, Any] = {
            name: {0: _shifted(each, lambda time: float(to_step(time / STEP)) * STEP)} for name, each in given.items()
        }
        failures = [each._replace(step=int(to_step(each.step))) for each in one.incidents if each.kind == "failed"]
        return replace(
            with_paths(one, Paths(poses[..., :3], poses[..., 3], course.present[:, None])),
            states=states,
            moods=None if one.moods is None else one.moods[rows],
            arrival_steps=to_step(one.arrival_steps),
            incidents=(*failures, *self._incidents),
            trace=traces.retimed(one.trace, to_step),
            **spells,
        )


def _shifted(spells: Sequence[Spell], to_time: Callable[[float], float]) -> list[Spell]:
    """A wave or a line keeps its own length, and what is held lasts as long as it should."""
    found = []
    for spell in spells:
        start, end = to_time(spell.start), to_time(spell.end)
        if isinstance(spell, Utterance):
            found.append(
                spell._replace(
                    began=spell.began + start - spell.start, start=start, end=start + spell.end - spell.start
                )
            )
        elif isinstance(spell, Gesture) and "times" in spell.numbers:
            found.append(spell._replace(start=start, end=min(end, start + spell.end - spell.start)))
        else:
            found.append(spell._replace(start=start, end=end))
    return found
