"""Where a lock cannot do what it is taken to, as the shot has changed since the take."""

from collections.abc import Iterator

from ..body.performance import RUN_UP
from ..crowd.state import STEP
from ..errors import InputError
from ..shot.model import Group, Shot
from ..shot.notes import Lock
from ..world.model import World
from .archive import Archive, whole
from .changes import own_shot
from .loading import pre_roll_of


def refuse_idle_lock(shot: Shot, lock: Lock) -> None:
    first, last = shot.frame_range[0], shot.frame_range[-1]
    if lock.before is not None and lock.before < first:
        raise InputError(
            f"{lock.origin}: `before: {lock.before}` locks nobody, as the shot starts later. "
            f"Give a frame from {first} to {last}."
        )


def lock_doubts(archive: Archive, shot: Shot, lock: Lock, world: World) -> Iterator[str]:
    with archive.reading():
        then = [str(group["name"]) for group in archive.header["groups"]]
        objects, gestures = archive.header["objects"], archive.document("agents.json")["gestures"]
        handled = {str(objects[whole(numbers["mover"])]) for *_, numbers, _, _ in gestures if "mover" in numbers}
    groups, start = {group.name: group for group in shot.groups}, archive.label
    gone, new = [name for name in then if name not in groups], [name for name in groups if name not in then]
    if gone and (free := [name for name in new if lock.before or _locks(lock, groups[name])]):
        yield (
            f"{start} has the group '{gone[0]}', but no '{free[0]}', which is therefore simulated afresh. "
            "If that is its new name, change it back: a lock goes by name."
        )
    for name in sorted(handled - {mover.thing.name for mover in world.movers}):
        yield f"{start} has people handle '{name}', which is gone. Bring it back under that name, or retake them."
    if pre_roll_of(archive) < min(shot.pre_roll_steps, RUN_UP / STEP):  # poses read no more of it than that
        yield (
            f"{start} has a shorter pre-roll, so locked agents keep their paths but step differently. "
            "Change `pre_roll` back to keep their keys."
        )
    timed = {group.name: group for group in shot.groups if group.timed_calls and _locks(lock, group)}
    for group in own.groups if timed and (own := own_shot(archive, shot)) else ():
        if group.name in timed and _times(group) != _times(timed[group.name]):
            yield f"{start} was made with another `arrive_on` for '{group.name}', which is locked. Retake that group."


def _locks(lock: Lock, group: Group) -> bool:
    """Whether it holds any of the group throughout."""
    named = len({each for each in lock.agents if each.group == group.name})
    if lock.others:
        return group.name not in lock.groups and named < group.count
    return group.name in lock.groups or named > 0


def _times(group: Group) -> list[object]:
    return [dict(call.arguments)["arrive_on"] for call in group.timed_calls]
