"""Signing a bake of the first release, which noted nothing of what it made. Its take is baked again, to compare."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from ..crowd.take import Take
from ..errors import InputError
from ..progress import Steps
from ..shot.notes import Member
from ..takes.changes import SET, changed_prints, own_shot
from ..takes.loading import load_take
from .baked_actions import ACTION_MARKS, KEYS, MOTION, add_checksum, baked_action, curves_in, keys_in
from .homes import Home
from .journal import Journal
from .ownership import CONTENT, GIVEN_NAME, Made, is_baked, shared_content
from .part_marks import PART, part_of
from .rebaking import Baked
from .stored_takes import baked_take
from .successors import namesake, with_libraries

Remake = Callable[[Take, Made], Steps[tuple[Mapping[Member, Baked], list[bpy.types.Object]]]]

_FEW = 12  # curves: edits change few, and other ground under the feet changes all those of the legs
_CLOSE = 3e-3  # a third of a degree: a leg that is almost straight magnifies what another machine rounds otherwise


def sign_old_bake(scene: bpy.types.Scene, take: Take, home: Home, remake: Remake, journal: Journal) -> Steps[None]:
    """What cannot be compared counts as edited, so that it is kept."""
    objects = [*(obj for baked in home.agents.values() for obj in baked.objects), *with_libraries(home.others)]
    actions = {action for obj in objects for action in _actions(obj) if action and KEYS not in action}
    if not actions and all(part_of(obj) for obj in objects if obj.type != "ARMATURE"):
        return
    made = Made()
    try:
        with suppress(InputError):
            if archive := baked_take(scene):
                with archive.reading():
                    shot = own_shot(archive, take.shot) or replace(take.shot, frames=tuple(archive.header["frames"]))
                then = load_take(archive, replace(shot, clip_seconds=take.shot.clip_seconds), take.world)
                agents, others = yield from remake(then, made)
                is_same_set = not changed_prints(archive, {SET: take.world.digest})
                for member in home.agents.keys() & agents.keys():
                    (old, parts), (new, fresh) = home.agents[member], agents[member]
                    is_same_body = shared_content(old.data) == shared_content(new.data)
                    _sign_action(baked_action(old), baked_action(new), is_same_set and is_same_body, journal)
                    _sign_parts(parts, list(fresh), made, is_same_body, journal)
                _sign_parts(with_libraries(home.others), others, made, True, journal)
    finally:
        made.discard()
    for action in actions:
        if KEYS not in action:
            journal.set_mark(action, KEYS, "0")


def _actions(obj: bpy.types.Object) -> list[bpy.types.Action | None]:
    return [baked_action(obj), baked_action(getattr(obj.data, "shape_keys", None))]


def _sign_parts(
    olds: list[bpy.types.Object], news: list[bpy.types.Object], made: Made, is_same_body: bool, journal: Journal
) -> None:
    for old in olds:
        if not part_of(old) and (new := namesake(old, news, made)):
            news.remove(new)
            journal.set_mark(old, GIVEN_NAME, old.get(GIVEN_NAME, made.name_of(new)))
            for pair in zip(_actions(old), _actions(new)):
                _sign_action(*pair, True, journal)
            if is_same_body:
                journal.set_mark(old, PART, new[PART])
                for worn, fresh in zip(old.material_slots, new.material_slots):
                    _sign_material(worn.material, fresh.material, made, journal)


def _sign_material(
    old: bpy.types.Material | None, new: bpy.types.Material | None, made: Made, journal: Journal
) -> None:
    if not (old and new and is_baked(old) and CONTENT in new and CONTENT not in old):
        return
    if (shared_content(old) or old.name) == (shared_content(new) or made.name_of(new)):
        journal.set_mark(old, CONTENT, new[CONTENT])


def _sign_action(old: bpy.types.Action | None, new: bpy.types.Action | None, is_sure: bool, journal: Journal) -> None:
    """With `is_sure`, all that it was made from is as it was, so it has the same motion whatever its keys."""
    if not (old and new) or KEYS in old:
        return
    mine, baked = ({(each.data_path, each.array_index): keys_in(each) for each in curves_in(one)} for one in (old, new))
    unlike = [
        name
        for name in mine.keys() | baked.keys()
        if np.shape(mine.get(name, ())) != np.shape(baked.get(name, ()))
        or np.abs(mine[name] - baked[name]).max() > _CLOSE
    ]
    journal.remember_marks(old)
    for key in ACTION_MARKS:
        if key in new and key != KEYS and (key != MOTION or is_sure or len(unlike) <= _FEW):
            old[key] = new[key]
    add_checksum(old, () if unlike else mine.values())
