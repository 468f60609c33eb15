"""A copy of baked data inherits its marks, but is the animator's. Only its name tells it from the original."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

import bpy

from .animation import actions_of
from .ownership import GIVEN_NAME, MARK, is_baked, own_objects


def without_number(name: str) -> str:
    return re.sub(r"\.\d{3,}$", "", name)


def likeness(one: str, other: str) -> int:
    """How many letters two names end with alike, as their start changes with a group's name."""
    letters = zip(without_number(one)[::-1], without_number(other)[::-1])
    return sum(takewhile(bool, (first == second for first, second in letters)))


def is_renamed(block: bpy.types.ID) -> bool:
    return without_number(block.name) != without_number(block.get(GIVEN_NAME, block.name))


def disown_copies(scene: bpy.types.Scene) -> None:
    """Of a rig's meshes and actions, where the rig has the original too."""
    families = defaultdict(list)
    for obj in own_objects(scene):
        if obj.type == "ARMATURE":
            _keep_originals(set(filter(is_baked, actions_of(obj))))
        elif obj.parent:
            families[obj.parent].append(obj)
    for parts in families.values():
        _keep_originals(parts)


def _keep_originals(blocks: Iterable[bpy.types.ID]) -> None:
    namesakes = defaultdict(list)
    for block in blocks:
        namesakes[block.get(GIVEN_NAME)].append(block)
    for given, found in namesakes.items():
        if given and len(found) > 1:
            for copy in sorted(found, key=lambda block: (-likeness(block.name, given), block.name))[1:]:
                del copy[MARK]
