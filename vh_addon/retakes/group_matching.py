"""Which of today's groups each of a take's groups is, whatever it is called now."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from itertools import count
from typing import Any

from ..base.names import fold
from ..shot.model import Group, Shot
from ..shot.places import Place, Seeded
from .changes import differ_in, groups_in, own_shot, written_shot
from .files.archive import HEADER, Archive
from .files.saving import group_entry
from .shot_renaming import mapped, with_names

_TELLING = {"spawn", "goal", "do", "cast", "kind", "replay"}  # with another of these, it may be another group
_MOST_TWEAKS = 2  # among the rest, such as its count and its speed
_TESTS: tuple[Callable[[Seeded, Seeded], bool], ...] = (
    lambda then, now: (then.name, then.seed_name) == (now.name, now.seed_name),
    lambda then, now: then.seed_name == now.seeded_as,
    lambda then, now: fold(then.name) == fold(now.name),
    lambda then, now: then.seed_name == now.seed_name,
)


def match_groups(archive: Archive, shot: Shot) -> dict[int, int]:
    """Map the number of each of the take's groups to its number in the shot, if that still has it."""
    gone, new, found = dict(enumerate(groups_in(archive))), dict(enumerate(shot.groups)), dict[int, int]()
    for is_same in _TESTS:
        for old, then in list(gone.items()):
            if (number := next((number for number, now in new.items() if is_same(then, now)), None)) is not None:
                found[old] = number
                del gone[old], new[number]
    new = {number: group for number, group in new.items() if not group.seeded_as}
    if not (gone and new and (own := own_shot(archive, shot))):
        return found
    own = with_names(own, {own.groups[old].name: shot.groups[number].name for old, number in found.items()})
    tweaks = {(old, number): _tweaks(own.groups[old], now) for old in gone for number, now in new.items()}
    near = {pair: each for pair, each in tweaks.items() if each <= _MOST_TWEAKS}
    for (old, number), each in near.items():
        if sum(other <= each for pair, other in near.items() if old == pair[0] or number == pair[1]) == 1:
            found[old] = number
    return found


def _tweaks(then: Group, now: Group) -> float:
    """Count the settings in which they differ. A place is the same if it has the same name, or lies where it did."""
    then = with_names(then, {then.name: now.name})
    views = [(mapped(then, view), mapped(now, view)) for view in (_by_name, _by_shape)]
    settings = {each.name for each in fields(Group) if each.compare} - {"name", "seeded_as"}
    unlike = {name for name in settings if all(differ_in(name, *pair) for pair in views)}
    return float("inf") if unlike & _TELLING else len(unlike)


def _by_name(part: Any) -> Any:
    return part.seed_name if isinstance(part, Place) else part


def _by_shape(part: Any) -> Any:
    return replace(part, name="", seeded_as=None) if isinstance(part, Place) else part


def with_old_seed_names(shot: Shot, archive: Archive) -> Shot:
    """Let groups that have been renamed, with no `seeded_as` written, go on drawing what they drew in the take."""
    then, seeds = groups_in(archive), dict[int, str]()
    for old, number in match_groups(archive, shot).items():
        if not (now := shot.groups[number]).seeded_as and then[old].seed_name != now.name:
            written = written_shot(archive, shot)
            # Whoever takes `seeded_as` off a group wants other people.
            if not (written and written.groups[old].seeded_as and written.groups[old].name == now.name):
                seeds[number] = then[old].seed_name
    inherited = set(seeds.values())
    for number, group in enumerate(shot.groups):
        if number not in seeds and group.seed_name in inherited:  # a newcomer under an old name
            seeds[number] = _unused(group.name, inherited | {each.seed_name for each in shot.groups})
    groups = [replace(each, seeded_as=seeds[at]) if at in seeds else each for at, each in enumerate(shot.groups)]
    return replace(shot, groups=tuple(groups)) if seeds else shot


def new_names(archive: Archive, shot: Shot) -> dict[str, str]:
    """Map the name of each of the take's groups that has been renamed to its new one."""
    then = groups_in(archive)
    names = {then[old].name: shot.groups[number].name for old, number in match_groups(archive, shot).items()}
    return without_clashes(archive, {old: new for old, new in names.items() if old != new})


def without_clashes(archive: Archive, names: Mapping[str, str]) -> dict[str, str]:
    """Keep the renamings that the take has groups for. One that has gone makes way for one that takes its name."""
    own = [group.name for group in groups_in(archive)]
    names = {old: new for old, new in names.items() if old in own}
    wanted = set(map(fold, names.values()))
    taken = {*own, *names.values()}
    return {**{name: _unused(name, taken) for name in own if fold(name) in wanted}, **names}


def _unused(name: str, taken: set[str]) -> str:
    return next(each for each in (f"{name} ({number})" for number in count(2)) if fold(each) not in map(fold, taken))


def renamed_take(archive: Archive, names: Mapping[str, str]) -> bytes:
    """Return the bytes of a take with new names for these groups, which keep their seeds."""
    with archive.reading():
        groups = [
            entry | group_entry(Seeded(names.get(each.name, each.name), seeded_as=each.seed_name))
            for entry, each in zip(archive.header["groups"], groups_in(archive))
        ]
        header, file = json.dumps(archive.header | {"groups": groups}), io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(archive.content)) as source, zipfile.ZipFile(file, "w") as copy:
            for entry in source.infolist():
                copy.writestr(entry, header if entry.filename == HEADER else source.read(entry), compresslevel=1)
        return file.getvalue()
