"""Notes that remove an agent or change its path. They are given after the simulation, so nobody else is changed."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.hashing import content_hash
from ...base.progress import Steps
from ...shot.clock import STEP
from ...shot.model import Shot
from ...shot.notes import Note
from ...simulation.loop import simulate
from ...simulation.pins import Pinned
from ...take.fields import BySpan
from ...take.model import Incident, Take, declared
from ...take.records import ARRIVED
from ...world.geometry.soup import points_of
from ..files.privacy import without_folders
from ..splicing import ids_of, splice, subset, whole_paths, with_paths, without_lost_loads, without_notes
from .doors import with_doors_opened
from .drawings import carried_along
from .noted_agent import NotedAgent
from .path_avoidance import comes_too_near, others_of


def note_hashes(take: Take) -> dict[int, str]:
    """Hash the notes that remove each agent or change its path, by id."""
    noted = _by_agent(take.shot)
    return {agent: content_hash([_motion(note, take) for note in notes]) for agent, notes in noted.items()}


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


def give_notes(
    take: Take, fixed: Collection[int], last_path: Callable[[int], Floats | None], threads: int | None
) -> Steps[Take]:
    """Apply the notes of agents who have not had theirs yet, and are not `fixed`: removals, then the rest in order.

    `last_path` gives an agent's `walked_path` in the take that this one builds on.
    """
    shot, hashes, noted = take.shot, note_hashes(take), _by_agent(take.shot)
    due = {agent: notes for agent, notes in noted.items() if agent not in take.noted and agent not in fixed}
    kept = [_from_today(take, each) for each in take.incidents if each.kind != "note" or each.agent >= 0]
    drawn = {note.agent for note in shot.notes if note.path}
    drawings = {member: each for member, each in take.drawings.items() if member in drawn}
    take = replace(take, incidents=(*kept, *(Incident("note", -1, 0, each) for each in _idle_notes(shot))))
    if not due:
        return with_doors_opened(replace(take, drawings=drawings), take.noted)
    plain = without_notes(take)
    unnoted = subset(plain, np.array(sorted({*due, *take.noted})))
    removed = np.array([agent for agent in due if take.member(agent) in shot.removed], np.int64)
    take = with_doors_opened(_without(take, removed), take.noted)
    alone = {agent: subset(take, np.array([agent])) for agent in due if agent not in removed}
    for agent, one in alone.items():
        known = drawings.get(member := take.member(agent))
        due[agent], drawing = carried_along(one, due[agent], known, partial(last_path, agent))
        drawings |= {member: drawing} if drawing else {}
    alone |= yield from _simulated_further(plain, {agent: due[agent] for agent in alone}, threads)
    others, order = others_of(take, whole_paths(take)), list(noted)
    solid = others.present
    solid[:, list(alone)] = False
    for agent, simulated in alone.items():
        # The locked whose notes come later went round it, and it must come out as it did then if it can.
        later = order[order.index(agent) + 1 :]
        flags, solid[:, later] = solid[:, later], False
        one = NotedAgent(take, agent, simulated).follow(due[agent], others)
        solid[:, later] = flags
        if comes_too_near(one, others, later):
            one = NotedAgent(take, agent, simulated).follow(due[agent], others)
        take = with_doors_opened(splice(take, one, np.array([agent])), [agent])
        positions, _, present = whole_paths(one)
        others.positions[:, agent], solid[:, agent] = positions[:, 0], present[:, 0] & shot.groups[one.groups[0]].active
    given = {agent: take.noted[agent] if agent in take.noted else hashes[agent] for agent in ids_of(unnoted).tolist()}
    return replace(take, unnoted=unnoted, noted=given, drawings=drawings)


def _simulated_further(plain: Take, due: Mapping[int, list[Note]], threads: int | None) -> Steps[dict[int, Take]]:
    """Simulate each who would run out of path for longer, and return it alone, so that this changes nobody else."""
    shot, needs = plain.shot, {}
    for agent, notes in due.items():
        may_run_out = any(note.delay < 0 or note.pace > 1 or note.path for note in notes) and not _is_done(plain, agent)
        if may_run_out and (steps := NotedAgent(plain, agent, subset(plain, np.array([agent]))).steps_needed(notes)):
            needs[agent] = steps
    if not needs:
        return {}
    paths, everyone, agents = whole_paths(plain), np.arange(len(plain.groups)), np.array(list(needs))
    more = math.ceil((max(needs.values()) - len(paths.present)) * STEP * shot.frame_rate)
    longer = replace(shot, frames=(shot.frame_range[0], shot.frame_range[-1] + more))
    reseeded = plain.filled("seeds") != shot.seed
    pinned = Pinned(everyone, np.full(len(everyone), len(paths.present)), paths, paths, reseeded)
    further = subset((yield from simulate(longer, plain.world, threads, pinned)), agents)
    joined = splice(further, subset(plain, agents), np.arange(len(agents)), np.full(len(agents), len(plain.positions)))
    return {agent: subset(replace(joined, shot=shot), np.array([row])) for row, agent in enumerate(needs)}


def _is_done(take: Take, agent: int) -> bool:
    """Whether it stays as it ends: at its goal with nothing to do, or gone for good."""
    group = take.shot.groups[take.groups[agent]]
    if take.present[-1, agent]:
        return not group.do and not group.replay and (not group.goal or take.states[-1, agent] == ARRIVED)
    return bool(take.present[:, agent].any()) and not any(call.entry == "appear" for call in group.calls)


def _idle_notes(shot: Shot) -> Iterator[str]:
    first, last = shot.frame_range[0], shot.frame_range[-1]
    for note in shot.notes:
        origin = without_folders(note.origin)
        if shot.id_of(note.agent) is None:
            yield f"{origin}: this take has no {note.agent}. Give its group `seeded_as: OLD NAME`, or drop the note."
        elif note.frames and (note.frames[1] < first or note.frames[0] > last):
            yield f"{origin}: the look of {note.agent} is outside the shot. Give `frames` from {first} to {last}."


def _from_today(take: Take, incident: Incident) -> Incident:
    """What an earlier take says of a note points at the line that the note is on now."""
    if incident.kind != "note":
        return incident
    member = take.member(incident.agent)
    _, found, what = incident.detail.partition(f": {member} ")
    origin = next((note.origin for note in take.shot.notes if note.agent == member and note.moves), None)
    return incident._replace(detail=f"{without_folders(origin)}{found}{what}") if origin and found else incident


def _without(take: Take, agents: Ints) -> Take:
    if not len(agents):
        return take
    gone = subset(take, agents)
    paths = whole_paths(gone)
    emptied: dict[str, Any] = {name: {} for name in declared(BySpan)}
    gone = replace(gone, incidents=(), arrival_steps=np.full(len(agents), np.inf), **emptied)
    gone = with_paths(gone, paths._replace(present=np.zeros_like(paths.present)))
    return without_lost_loads(splice(take, gone, agents), take)
