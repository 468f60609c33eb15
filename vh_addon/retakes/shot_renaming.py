"""A shot with other names for its groups and places."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from ..base.names import fold
from ..shot.direction import Sightline
from ..shot.model import Group, Shot
from ..shot.notes import Lock, Member
from ..shot.operations import Who
from ..shot.places import Seeded
from ..shot.things import Contact

Part = TypeVar("Part")


def mapped(part: Part, change: Callable[[Any], Any]) -> Part:
    """Put each dataclass and named tuple in a value through `change`, the innermost first."""
    new: Any = part
    if is_dataclass(part) and not isinstance(part, type):
        own = {each.name: getattr(part, each.name) for each in fields(part) if each.compare}
        changed = {name: now for name, then in own.items() if (now := mapped(then, change)) is not then}
        new = change(replace(part, **changed) if changed else part)
    elif isinstance(part, tuple):
        items = [mapped(item, change) for item in part]
        if any(now is not then for now, then in zip(items, part)):
            new = getattr(part, "_make", tuple)(items)
        new = change(new) if hasattr(part, "_make") else new
    return new


def with_names(part: Part, names: Mapping[str, str]) -> Part:
    """Give these groups new names wherever a shot, or a part of one, names them. They keep their seeds."""
    new = {fold(old): name for old, name in names.items() if old != name}

    def named(name: str) -> str:
        return new.get(fold(name), name)

    def change(each: Any) -> Any:
        match each:
            case Group() if fold(each.name) in new:
                return replace(each, name=named(each.name), seeded_as=each.seed_name)
            case Who():
                return Who(fold(named(each.name)))
            case Member():
                return each._replace(group=named(each.group))
            case Lock():
                return replace(each, groups=tuple(map(named, each.groups)))
            case Contact():
                return replace(each, first=named(each.first), second=named(each.second))
            case Sightline():
                return replace(each, hero=fold(named(each.hero)))
            case Shot() if each.user:
                return replace(each, user=named(each.user))
        return each

    return mapped(part, change) if new else part


def as_seeded(shot: Shot) -> Shot:
    """Put all under the names that seed them, so that shots that differ only by a renaming are equal."""

    def change(each: Any) -> Any:
        if not isinstance(each, Seeded) or each.seeded_as is None:
            return each
        own: dict[str, Any] = {"object": each.seed_name} if getattr(each, "object", None) == each.name else {}
        return replace(each, name=each.seed_name, seeded_as=None, **own)

    return mapped(with_names(shot, {group.name: group.seed_name for group in shot.groups}), change)
