"""From a shot and earlier takes to a new take: simulate only who is not locked, and then give the notes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import __version__
from ..arrays import Flags, Ints
from ..behaviour.registry import uses_plug_ins
from ..crowd.pins import Pinned
from ..crowd.simulation import simulate, step_count
from ..crowd.take import Incident, Take
from ..errors import InputError
from ..fingerprints import gist
from ..plurals import first_few
from ..progress import Steps
from ..shot.model import Shot
from ..shot.notes import Lock, Member
from ..world.model import World
from .archive import Archive
from .changes import BASE, SET, changed_prints, own_shot, shot_changes
from .dodging import clear_of_locked
from .loading import load_take, timing_mistake
from .misfits import lock_doubts, refuse_idle_lock
from .noting import give_notes, note_prints
from .shelf import Shelf
from .splicing import ids_of, splice, subset, whole_paths, with_paths, without_notes

_EVERYONE = Lock(others=True)


class Earlier(NamedTuple):
    named: Archive | None = None  # the shot's `take`
    last: Archive | None = None  # that of the bake in the scene
    outdated: tuple[str, ...] = ()  # how the shot differs from that of a take that is baked as it is


def choose_take(shot: Shot, shelf: Shelf) -> tuple[Shot, Earlier]:
    """Call before reading the set. A take that is named with no lock brings its own shot, and today's notes."""
    if not shot.take:
        return shot, Earlier()
    named = shelf.open(shot.take, shot.origin)
    if shot.lock:
        return shot, Earlier(named)
    own = own_shot(named, shot)
    chosen = replace(own or shot, notes=shot.notes, output=shot.output, take=shot.take, lock=None, origin=shot.origin)
    return chosen, Earlier(named, None, tuple(shot_changes(own, shot)))


def retake(shot: Shot, world: World, prints: dict[str, str], earlier: Earlier, threads: int | None) -> Steps[Take]:
    named, last = earlier.named, earlier.last
    is_as_kept = bool(named and not shot.lock)
    lock, base = _EVERYONE if is_as_kept else shot.lock, named or last
    prints = prints | {BASE: gist(named.checksums if named else None, lock)}
    if lock and not base:
        raise InputError(
            f"{lock.origin}: there is no take to lock to. Name one with `take:`, or bake the shot without the lock "
            "first, and then over that bake (`--update`)."
        )
    if shot.lock:
        refuse_idle_lock(shot, shot.lock)
    if last and not is_as_kept and _is_current(last, shot, prints):
        take = yield from _locked_to(load_take(last, shot, world), _EVERYONE, bool(lock), threads)
    elif base and (lock or (shot.heroes and not timing_mistake(base, shot))):
        take = yield from _locked_to(load_take(base, shot, world), lock or Lock(), True, threads)
    else:
        take = yield from simulate(shot, world, threads)
    changes = changed_prints(base, {name: prints[name] for name in prints if name != BASE}) if base and lock else []
    changes = [*earlier.outdated, *changes] if is_as_kept else [each for each in changes if each == SET]
    # A take that is baked as it is goes on knowing what it was made from.
    take = give_notes(replace(take, prints=take.prints if is_as_kept and take.prints else prints))
    doubts = [_out_of_date(base, changes)] if base and changes else []
    doubts += lock_doubts(base, shot, shot.lock, world) if base and shot.lock else []
    return replace(take, incidents=(*take.incidents, *(Incident("stale", -1, 0, each) for each in doubts)))


def _out_of_date(archive: Archive, changes: list[str]) -> str:
    listed = first_few(changes)
    return f"{archive.label} is out of date: changed since are {listed}. It plays as it was; simulate again to follow."


def _is_current(last: Archive, shot: Shot, prints: dict[str, str]) -> bool:
    """Whether simulating again would give the same. A plug-in's code may have changed unseen."""
    if last.header.get("release") != __version__ or last.header.get("prints") != prints or uses_plug_ins(shot):
        return False
    timed = replace(shot, frames=(shot.frame_range[0], shot.frame_range[-1]), fps=shot.frame_rate)
    return not shot_changes(own_shot(last, shot), timed)


def _locked_to(old: Take, lock: Lock, keeps_notes: bool, threads: int | None) -> Steps[Take]:
    """With `keeps_notes`, those who are locked keep their noted paths, if their notes are the same."""
    shot, steps = old.shot, step_count(old.shot) - old.shot.pre_roll_steps
    old, ids = _cut(old, steps), ids_of(old)
    whole = _wholly_locked(lock, old)
    before = (
        max(old.step_of(lock.before) + 1, 0) if lock.before is not None and lock.before > shot.frame_range[0] else 0
    )
    until = np.where(whole, len(old.positions), min(before, len(old.positions)))
    wanted, kept = note_prints(shot), np.zeros(len(ids), np.bool_)
    for row, print_ in old.noted.items() if keeps_notes else ():
        kept[row] = until[row] == steps and wanted.get(int(ids[row])) == print_
    old = without_notes(old, ~kept)
    if len(ids) == shot.agent_count and (until == steps).all():
        return replace(old, seeds=None if old.seeds is None or (old.seeds == shot.seed).all() else old.seeds)
    rows = np.flatnonzero(until > 0)
    locked, early = subset(old, rows), shot.pre_roll_steps
    pinned = Pinned(ids[rows], early + until[rows], whole_paths(locked))
    new = yield from simulate(shot, old.world, threads, pinned if len(rows) else None)
    releases = np.zeros(len(new.groups), np.int64)
    releases[ids] = until
    return replace(clear_of_locked(splice(new, locked, ids[rows], until[rows]), releases), unnoted=old.unnoted)


def _wholly_locked(lock: Lock, take: Take) -> Flags:
    shot, ids = take.shot, ids_of(take)
    named = np.array([group.name in lock.groups for group in shot.groups])[take.groups]
    named |= np.isin(ids, _ids(shot, lock.agents))
    return (named != lock.others) | np.isin(ids, _ids(shot, shot.heroes))


def _ids(shot: Shot, members: Iterable[Member]) -> Ints:
    return np.array([agent for agent in map(shot.id_of, members) if agent is not None], np.int64)


def _cut(take: Take, steps: int) -> Take:
    """For a shot that has been shortened."""
    if len(take.positions) <= steps:
        return take
    paths = whole_paths(take).at(slice(take.shot.pre_roll_steps + steps))
    moods, unnoted = None if take.moods is None else take.moods[:steps], take.unnoted and _cut(take.unnoted, steps)
    return replace(with_paths(take, paths), states=take.states[:steps], moods=moods, unnoted=unnoted)
