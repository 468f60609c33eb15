"""Notes that have an agent look at something. They change no path, so they are given anew for each bake."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...crowd.avoidance.contact_table import colliders_named
from ...crowd.navigation.sites import Sites
from ...shot.clock import STEP
from ...shot.notes import CAMERA, Member, Note
from ...shot.operations import Who
from ...shot.places import Place
from ...take.model import Take
from ...take.records import HEAD, Gesture

_EYES, _SIGN = 1.6, 1.3  # metres above the floor at which one looks at a person, and at a place
_BEFORE = 1.0  # seconds by which a look that is there on the first frame has begun


def with_looks(take: Take) -> Take:
    """Return the take with a gesture for each note that has an agent look at something."""
    shot, gestures = take.shot, dict(take.gestures)
    for note in shot.notes:
        if note.look_at is None or (agent := shot.id_of(note.agent)) is None:
            continue
        first, last = (np.array(note.frames or (-np.inf, np.inf)) - shot.frame_range[0]) / shot.frame_rate
        start, end = -_BEFORE if first <= 0 else float(first), min(float(last), shot.seconds + 1)
        steps = np.arange(round(start / STEP), round(end / STEP) + 1).clip(0, len(take.positions) - 1)
        if end > start and (target := _target(take, agent, note, steps)) is not None:
            look = Gesture("look_at", (HEAD,), start, end, {"angle": 0.0}, None, target)
            kept = [each for each in gestures.get(agent, ()) if each.parts != (HEAD,) or not start <= each.start < end]
            kept = [
                each._replace(end=start) if each.parts == (HEAD,) and each.start < start < each.end else each
                for each in kept
            ]
            gestures[agent] = sorted([*kept, look], key=lambda each: each.start)
    return replace(take, gestures=gestures)


def _target(take: Take, agent: int, note: Note, steps: Ints) -> Floats | None:
    """Return where it looks: (steps, 3), from the world's origin."""
    world, target, times = take.world, note.look_at, steps * STEP
    if isinstance(target, Member):
        other = take.shot.id_of(target)
        return None if other is None else take.positions[steps, other] + (0, 0, _EYES)
    if isinstance(target, Place):
        return np.tile(np.add(Sites(take.shot, world).centre(target), (0, 0, _SIGN)), (len(steps), 1))
    if not isinstance(target, Who):
        return np.tile(np.array(target) - world.origin, (len(steps), 1))
    if target.name == CAMERA and not colliders_named(take.shot, world.movers, CAMERA).any():
        if not (view := world.scenery.view):
            raise InputError(f"{note.origin}: {note.agent} looks at the camera, but the scene has none. Add one.")
        return view.eyes[view.rows(times)] - world.origin
    named = colliders_named(take.shot, world.movers, target.name)
    people = np.flatnonzero(named[take.groups] & take.present[steps].any(axis=0))
    people = people[people != agent]
    paths = [take.positions[steps[:, None], people] + (0, 0, _EYES)]
    for mover in np.flatnonzero(named[len(take.shot.groups) :]).tolist():
        track = take.moved.get(mover, world.movers[mover].track)
        middles = [np.interp(times, track.times, axis) for axis in (track.centres + track.sizes * (0, 0, 0.5)).T]
        paths.append(np.column_stack(middles)[:, None] - world.origin)
    every = np.concatenate(paths, axis=1)
    apart = np.linalg.norm(every - take.positions[steps, agent][:, None], axis=2).mean(axis=0)
    return every[:, apart.argmin()] if len(apart) else None
