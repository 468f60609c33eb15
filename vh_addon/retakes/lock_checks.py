"""Where a lock cannot do what it is taken to, as the shot has changed since the take."""

from collections.abc import Iterator

from ..base.errors import InputError
from ..base.plurals import first_few
from ..shot.clock import STEP
from ..shot.model import Group, Shot
from ..shot.notes import Lock
from ..take.records import RUN_UP
from ..world.model import World
from .changes import groups_in, own_shot
from .files.archive import Archive, read_int
from .files.loading import pre_roll_of
from .files.privacy import without_folders
from .group_matching import match_groups


def refuse_idle_lock(shot: Shot, lock: Lock) -> None:
    first, last = shot.frame_range[0], shot.frame_range[-1]
    if lock.before is not None and lock.before < first:
        raise InputError(
            f"{lock.origin}: `before: {lock.before}` locks nobody, as the shot starts later. "
            f"Give a frame from {first} to {last}."
        )


def rename_warnings(archive: Archive, shot: Shot) -> Iterator[str]:
    """Warn of each group that the take lacks, though a lock or a hero counts on it, while another has gone."""
    found, lock = match_groups(archive, shot), shot.lock or Lock()
    gone = [group for old, group in enumerate(groups_in(archive)) if old not in found]
    for number, group in enumerate(shot.groups if gone else ()):
        is_needed = lock.before or _locks(lock, group) or any(each.group == group.name for each in shot.heroes)
        if is_needed and number not in found.values():
            names = first_few([f"'{each.name}'" for each in gone])
            yield (
                f"{without_folders(archive.label)} has {names}, but no '{group.name}', which is therefore simulated "
                f"afresh. If that is only a new name, give the group `seeded_as: {gone[0].seed_name}`, or its old name."
            )


def lock_warnings(archive: Archive, shot: Shot, lock: Lock, world: World) -> Iterator[str]:
    with archive.reading():
        objects, gestures = archive.header["objects"], archive.document("agents.json")["gestures"]
        handled = {str(objects[read_int(numbers["mover"])]) for *_, numbers, _, _ in gestures if "mover" in numbers}
    start = without_folders(archive.label)
    for name in sorted(handled - {mover.thing.name for mover in world.movers}):
        yield f"{start} has people handle '{name}', which is gone. Bring it back under that name, or retake them."
    if pre_roll_of(archive) < min(shot.pre_roll_steps, RUN_UP / STEP):  # poses read no more of it than that
        yield (
            f"{start} has a shorter pre-roll, so locked agents keep their paths but step differently. "
            "Change `pre_roll` back to keep their keys."
        )
    timed = {group.seed_name: group for group in shot.groups if group.timed_calls and _locks(lock, group)}
    for group in own.groups if timed and (own := own_shot(archive, shot)) else ():
        if (now := timed.get(group.seed_name)) and _times(group) != _times(now):
            yield f"{start} was made with another `arrive_on` for '{now.name}', which is locked. Retake that group."


def _locks(lock: Lock, group: Group) -> bool:
    """Whether it holds any of the group throughout."""
    named = len({each for each in lock.agents if each.group == group.name})
    if lock.others:
        return group.name not in lock.groups and named < group.count
    return group.name in lock.groups or named > 0


def _times(group: Group) -> list[object]:
    return [dict(call.arguments)["arrive_on"] for call in group.timed_calls]
