"""A copy of baked data inherits its marks, but is the animator's. Only its name tells it from the original."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from typing import Any

import bpy

from ...base.names import without_number
from ..utils.animated import action_holders, actions_of
from ..utils.journal import Journal
from ..utils.references import Twins, copy_object, redirect, tied_blocks
from .baked_agents import member_of
from .ownership import CROWD, GIVEN_NAME, HERO, MARK, MEMBER_MARKS, is_baked, own_objects, without_other_shots


def common_suffix_length(one: str, other: str) -> int:
    """Count the letters that two names end with alike, as their start changes with a group's name."""
    letters = zip(without_number(one)[::-1], without_number(other)[::-1])
    return sum(takewhile(bool, (first == second for first, second in letters)))


def is_renamed(block: bpy.types.ID) -> bool:
    """Whether the animator has changed the name that the bake gave it, other than by a number."""
    return without_number(block.name) != without_number(block.get(GIVEN_NAME, block.name))


def copies_among(blocks: Iterable[Any], identity: Callable[[Any], Hashable]) -> list[Any]:
    """Return, of those with one identity, all but the one whose name is most like the given. None is no identity."""
    namesakes = defaultdict(list)
    for block in blocks:
        namesakes[identity(block)].append(block)
    namesakes.pop(None, None)
    return [copy for found in namesakes.values() if len(found) > 1 for copy in sorted(found, key=_unlikeness)[1:]]


def _unlikeness(block: bpy.types.ID) -> tuple[int, str]:
    given = f"{block['vh_group']} {block['vh_number']:03}" if member_of(block) else block.get(GIVEN_NAME, "")
    return -common_suffix_length(block.name, given), block.name


def disown_copies(scene: bpy.types.Scene, journal: Journal) -> None:
    """Unmark copies of rigs, heroes and things; and of a rig's meshes and actions, where it has the original too."""
    objects = [*own_objects(scene), *without_other_shots(scene, (obj for obj in scene.objects if HERO in obj))]
    families = defaultdict(list)
    for obj in objects:
        families[obj.parent].append(obj)
    heads = [obj for obj in objects if not obj.parent or member_of(obj)]
    loose = copies_among(heads, lambda obj: member_of(obj) or obj.get(GIVEN_NAME))
    for obj in loose:
        loose += families.pop(obj, ())
        # It stays marked as baked, like another shot's agent, so that it does not become an obstacle.
        journal.drop_marks(obj, *MEMBER_MARKS, HERO)
        obj[CROWD] = ""
    families.pop(None, None)
    actions = [set(filter(is_baked, actions_of(obj))) for obj in objects if obj.type == "ARMATURE"]
    for blocks in (*families.values(), *actions):
        for copy in copies_among(blocks, lambda block: block.get(GIVEN_NAME) if is_baked(block) else None):
            journal.drop_marks(copy, MARK)


def _is_from_a_bake(block: bpy.types.ID) -> bool:
    """Whether a bake made it, even if it is a hero's now."""
    return is_baked(block) or GIVEN_NAME in block


def duplicate(objects: Iterable[bpy.types.Object], journal: Journal) -> dict[bpy.types.ID, bpy.types.ID]:
    """Return, by original, copies that point at each other, with copies of the actions and meshes from a bake."""
    copies: dict[bpy.types.ID, bpy.types.ID] = {}
    journal.on_failure(lambda: bpy.data.batch_remove(list(copies.values())))

    def copy_of(block: bpy.types.ID) -> Any:
        if block not in copies:
            copies[block] = block.copy()
        return copies[block]

    doubles: list[bpy.types.Object] = []
    twins: Twins = {}
    for obj in objects:
        is_baked_data = obj.type != "ARMATURE" and obj.data and obj.data.is_editable and _is_from_a_bake(obj.data)
        apart = dict.fromkeys([*tied_blocks(obj), *[obj.data] * bool(is_baked_data)])
        doubles.append(copy_object(obj, apart, copy_of, twins))
    owners = {each for obj in doubles for each in (obj, getattr(obj.data, "shape_keys", None)) if each}
    ours = set(copies.values())
    for player in [each for owner in owners if getattr(owner, "user", owner) in ours for each in action_holders(owner)]:
        if (action := player.action) and action.is_editable and _is_from_a_bake(action):
            slot = player.action_slot_handle
            player.action = copy_of(action)
            player.action_slot_handle = slot
    for obj in doubles:
        redirect(obj, twins)
    return copies
