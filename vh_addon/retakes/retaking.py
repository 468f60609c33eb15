"""From a shot and earlier takes to a new take: simulate only who is not locked, and then give the notes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.errors import InputError
from ..base.hashing import content_hash
from ..base.plurals import first_few
from ..base.progress import Steps
from ..base.version import __version__
from ..behaviour.registry import uses_plug_ins
from ..shot.clock import STEP
from ..shot.model import Shot
from ..shot.notes import Lock, Member
from ..simulation.loop import simulate, step_count
from ..simulation.pins import Pinned, are_in_step
from ..take.model import Incident, Paths, Take, steps_at
from ..world.model import World
from .changes import BASE, changed_inputs, own_shot, posed_as, shot_changes
from .files.archive import Archive
from .files.loading import load_take, timing_mistake
from .files.privacy import without_folders
from .files.store import TakeStore
from .group_matching import new_names, with_old_seed_names
from .heroes import HeroRig, following_rigs, hero_warnings
from .lock_checks import lock_warnings, refuse_idle_lock, rename_warnings
from .notes.applying import give_notes, note_hashes
from .notes.drawings import drawings_in, walked_path
from .notes.path_avoidance import clear_of_locked
from .shot_renaming import with_names
from .splicing import at_steps, ids_of, splice, subset, whole_paths, without_notes

_EVERYONE = Lock(others=True)
_OUT_OF_DATE = "{} is out of date: changed since are {}. It plays as it was; simulate again to follow."


class EarlierTakes(NamedTuple):
    """What a new take builds on."""

    named: Archive | None = None  # the shot's `take`
    last: Archive | None = None  # that of the bake in the scene
    outdated: tuple[str, ...] = ()  # how the shot differs from that of a take that is baked as it is
    heroes: Mapping[Member, HeroRig] = {}  # those that have been handed over


def choose_take(shot: Shot, store: TakeStore) -> tuple[Shot, EarlierTakes]:
    """Open the shot's take, before the set is read, and return the shot to run and the earlier takes.

    With no lock, the shot to run is the take's own, with today's names, notes and output.
    """
    if not shot.take:
        return shot, EarlierTakes()
    named = store.open(shot.take, shot.origin)
    if shot.lock:
        return shot, EarlierTakes(named)
    own, today = own_shot(named, shot), with_old_seed_names(shot, named)
    chosen = with_names(posed_as(own, today), new_names(named, today)) if own else today
    chosen = replace(chosen, notes=shot.notes, output=shot.output, take=shot.take, lock=None, origin=shot.origin)
    return chosen, EarlierTakes(named, None, tuple(shot_changes(own, today)))


def retake(shot: Shot, world: World, hashes: dict[str, str], earlier: EarlierTakes, threads: int | None) -> Steps[Take]:
    """Make a take, reusing or locking to earlier ones, and give its notes. `hashes` are from `input_hashes`."""
    named, last = earlier.named, earlier.last
    is_as_kept = bool(named and not shot.lock)
    lock, base = _EVERYONE if is_as_kept else shot.lock, named or last
    if lock and not base:
        raise InputError(
            f"{lock.origin}: there is no take to lock to. Name one with `take:`, or bake the shot without the lock "
            "first, and then over that bake (`--update`)."
        )
    if shot.lock:
        refuse_idle_lock(shot, shot.lock)
    shot = with_old_seed_names(shot, base) if base else shot
    changes = [*earlier.outdated, *changed_inputs(named, hashes)] if named and is_as_kept else []
    hashes = hashes | {BASE: content_hash(named.checksums if named else None, lock)}
    fixed = _ids(shot, earlier.heroes).tolist()
    if not is_as_kept and (current := _current(earlier, shot, hashes)):
        take = yield from _locked_to(load_take(current, shot, world), _EVERYONE, bool(lock), fixed, threads)
    elif base and (lock or (shot.heroes and not timing_mistake(base, shot))):
        take = yield from _locked_to(load_take(base, shot, world), lock or Lock(), True, fixed, threads)
    else:
        take = yield from simulate(shot, world, threads)
    # A take that is baked as it is goes on knowing what it was made from.
    hashes = dict(take.input_hashes) if is_as_kept and take.input_hashes else hashes
    last_path, drawings = _last_paths(base, shot, world), drawings_in(base, shot) if base else {}
    take = yield from give_notes(replace(take, drawings=drawings), fixed, last_path, threads)
    if followed := following_rigs(take, earlier.heroes):
        again = yield from _locked_to(followed, lock or Lock(), True, fixed, threads)
        take = yield from give_notes(replace(again, drawings=take.drawings), fixed, last_path, threads)
    told = [Incident("note", -1, 0, each) for each in hero_warnings(take, earlier.heroes, note_hashes(take))]
    warnings = [_OUT_OF_DATE.format(without_folders(base.label), first_few(changes))] if base and changes else []
    warnings += rename_warnings(base, shot) if base and not is_as_kept else []
    warnings += lock_warnings(base, shot, shot.lock, world) if base and shot.lock else []
    told += [Incident("stale", -1, 0, each) for each in warnings]
    return replace(take, input_hashes=hashes, incidents=(*take.incidents, *told))


def _last_paths(base: Archive | None, shot: Shot, world: World) -> Callable[[int], Floats | None]:
    """Return what gives an agent's simulated path in that take, which is opened only if one is asked for."""

    @cache
    def opened() -> Take | None:
        return without_notes(load_take(base, shot, world)) if base and not timing_mistake(base, shot) else None

    def path_of(agent: int) -> Floats | None:
        rows = np.flatnonzero(ids_of(take) == agent).tolist() if (take := opened()) else []
        return walked_path(take, rows[0]) if take and rows else None

    return path_of


def _current(earlier: EarlierTakes, shot: Shot, hashes: dict[str, str]) -> Archive | None:
    """A take that simulating again would only give back: of this shot, with this lock or with fewer people locked."""
    if uses_plug_ins(shot):  # their code may have changed unseen
        return None
    timed = replace(shot, frames=(shot.frame_range[0], shot.frame_range[-1]), fps=shot.frame_rate)
    for archive in filter(None, (earlier.last, earlier.named)):
        changed = set(changed_inputs(archive, hashes))
        if archive.header.get("release") != __version__ or not archive.header["prints"] or changed - {BASE}:
            continue
        if not (own := own_shot(archive, shot)) or shot_changes(own, timed):
            continue
        then, now = (locked_until(each, lock, step_count(shot)) for each, lock in ((own, own.lock), (shot, shot.lock)))
        if not changed or (archive is (earlier.named or earlier.last) and (then <= now).all()):
            return archive
    return None


def _locked_to(old: Take, lock: Lock, keeps_notes: bool, fixed: list[int], threads: int | None) -> Steps[Take]:
    """Simulate round the locked. They keep their noted paths if `fixed`, or with `keeps_notes` and the same notes."""
    shot, steps = old.shot, step_count(old.shot) - old.shot.pre_roll_steps
    old, ids = _cut(old, steps), ids_of(old)
    until = locked_until(shot, lock, len(old.positions), shot.heroes)[ids]
    wanted, kept = note_hashes(old), np.zeros(len(ids), np.bool_)
    for row, note_hash in old.noted.items():
        kept[row] = until[row] == steps and (
            ids[row] in fixed or (keeps_notes and wanted.get(int(ids[row])) == note_hash)
        )
    approved, old = old, without_notes(old, ~kept)
    if len(ids) == shot.agent_count and (until == steps).all():
        return replace(old, seeds=None if old.seeds is None or (old.seeds == shot.seed).all() else old.seeds)
    rows = np.flatnonzero(until > 0)
    locked, early, before = subset(old, rows), shot.pre_roll_steps, whole_paths(without_notes(approved))
    # Those who are let go may stay where they were, while those whom they looked at do not.
    let_go = {row: int(step * STEP) for row, step in enumerate(until[rows].tolist()) if step < steps}
    looks = {row: each.up_to(let_go[row]) if row in let_go else each for row, each in locked.attentions.items()}
    locked = replace(locked, attentions=looks)
    simulated = before.at((slice(None), rows))
    reseeded = locked.filled("seeds") != shot.seed
    pinned = Pinned(ids[rows], early + until[rows], whole_paths(locked), simulated, reseeded)
    new = yield from simulate(shot, old.world, threads, pinned if len(rows) else None)
    releases, changed = np.zeros(len(new.groups), np.int64), np.ones(len(new.groups), np.bool_)
    releases[ids], take = until, splice(new, locked, ids[rows], until[rows])
    free = np.flatnonzero(until < len(old.positions))
    changed[ids[free]] = _differ(whole_paths(subset(take, ids[free])), before.at((slice(None), free)))
    take = clear_of_locked(take, releases, changed)
    return replace(take, unnoted=old.unnoted and replace(old.unnoted, moved=take.moved))


def have_new_paths(take: Take, base: Archive) -> bool:
    """Whether anyone was simulated to go otherwise than in that take."""
    old = without_notes(load_take(base, take.shot, take.world))
    return bool(_differ(whole_paths(subset(without_notes(take), ids_of(old))), whole_paths(old)).any())


def _differ(one: Paths, other: Paths) -> Flags:
    """Return whether each agent's paths differ, over as long as both run."""
    steps = slice(min(len(one.present), len(other.present)))
    return np.asarray(~are_in_step(one.at(steps), other.at(steps)).all(axis=0))


def locked_until(shot: Shot, lock: Lock | None, steps: int, heroes: Iterable[Member] = ()) -> Ints:
    """The step on which each of the shot's agents is let go, of a take that has so many."""
    lock, counts = lock or Lock(), [group.count for group in shot.groups]
    whole = np.repeat([group.name in lock.groups for group in shot.groups], counts)
    whole[_ids(shot, lock.agents)] = True
    whole ^= lock.others
    whole[_ids(shot, heroes)] = True
    has_start = lock.before is not None and lock.before > shot.frame_range[0]
    return np.where(whole, steps, min(int(steps_at(shot, np.array(lock.before))) + 1, steps) if has_start else 0)


def _ids(shot: Shot, members: Iterable[Member]) -> Ints:
    return np.array([agent for agent in map(shot.id_of, members) if agent is not None], np.int64)


def _cut(take: Take, steps: int) -> Take:
    """Drop the steps that a shortened shot no longer has."""
    return replace(at_steps(take, slice(steps)), unnoted=take.unnoted and _cut(take.unnoted, steps))
