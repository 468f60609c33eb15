"""Signing a bake of the first release, which noted nothing of what it made. Its take is baked again, to compare."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import bpy
import numpy as np

from ...base.errors import InputError
from ...base.names import without_number
from ...base.progress import Steps
from ...retakes.changes import SET, changed_inputs, own_shot
from ...retakes.files.loading import load_take
from ...shot.model import Shot
from ...shot.notes import Member
from ...take.model import Take
from ...world.model import World
from ..stored.action_marks import ACTION_MARKS, DETAILED, HIDING, KEYS, MOTION, UNJUDGED, add_checksum, baked_action
from ..stored.armature_marks import SKELETON, borrowed_mark
from ..stored.baked_agents import BAKE_HASH, BakedAgent
from ..stored.data_hashes import shape_hash, shape_keys_hash
from ..stored.ownership import CONTENT, GIVEN_NAME, NewBlocks, is_baked, shared_content
from ..stored.takes import baked_take
from ..utils.animated import curves_in, keys_in
from ..utils.journal import Journal
from ..utils.mesh_arrays import column
from .bake_collections import BakeCollections
from .handover import namesake, with_libraries
from .instance_edits import NODES, trees_of
from .part_marks import PART, baked_actions_of, is_unsigned, part_of
from .played_keys import shows_handwork
from .rig_edits import SCALE

_Objects = list[bpy.types.Object]
Remade = tuple[Mapping[Member, BakedAgent], _Objects]  # agents; and things and instances
_Remake = Callable[[Take, NewBlocks], Steps[Remade]]

_ROUNDING = 1e-4  # metres
_CLOSE = 3e-3  # a third of a degree: a leg that is almost straight magnifies what another machine rounds otherwise


def last_take(scene: bpy.types.Scene, now: Shot, world: World) -> tuple[Take, bool] | None:
    """Load the take of the scene's bake with the shot of its day, and say whether it was made on today's set."""
    if not (archive := baked_take(scene)):
        return None
    with archive.reading():
        shot = own_shot(archive, now) or replace(now, frames=tuple(archive.header["frames"]))
    then = load_take(archive, replace(shot, clip_seconds=now.clip_seconds), world)
    return then, not changed_inputs(archive, {SET: world.digest})


def sign_old_bake(
    now: Shot, world: World, previous: BakeCollections, remake: _Remake, journal: Journal, leaving: bool = False
) -> Steps[None]:
    """Sign what is unsigned in the last bake. What cannot be compared is kept when it leaves.

    If it is `leaving`, it is compared even with characters that may have changed: no difference can come to be played.
    """
    objects = [*(obj for baked in previous.agents.values() for obj in baked.objects), *with_libraries(previous.others)]
    if not (unsigned := list(filter(is_unsigned, objects))):
        return
    for baked in previous.agents.values():
        if (action := baked_action(baked.armature)) and DETAILED not in action:
            journal.set_mark(action, DETAILED, " far " not in str(baked.armature.get(BAKE_HASH)))
    made = NewBlocks()
    try:
        with suppress(InputError):
            if then := last_take(previous.scene, now, world):
                agents, others = yield from remake(then[0], made)
                shapes = cache(shape_hash)
                for member in previous.agents.keys() & agents.keys():
                    (old, parts), (new, fresh) = previous.agents[member], agents[member]
                    is_same_body = shared_content(old.data) == shared_content(new.data)
                    # A character's hash also changes with the release, where its meshes do not.
                    meshes = [{shapes(obj.data) for obj in own if obj.type == "MESH"} for own in (parts, fresh)]
                    is_same_body = is_same_body or bool(meshes[1] and meshes[1] <= meshes[0])
                    _sign_rig(old, new, is_same_body, journal)
                    _sign_action(baked_action(old), baked_action(new), journal)
                    _sign_parts(parts, list(fresh), made, is_same_body, leaving, journal)
                _sign_parts(with_libraries(previous.others), others, made, True, leaving, journal)
    finally:
        made.discard()
    for action in (action for obj in unsigned for action in baked_actions_of(obj) if action and not leaving):
        if KEYS not in action:
            journal.set_mark(action, KEYS, "0")


def _sign_rig(old: bpy.types.Object, new: bpy.types.Object, is_same_body: bool, journal: Journal) -> None:
    """Mark its bones and its scale. That tells the animator's only if the bones and the unit are as they were."""
    if SKELETON not in old.data and old.data.is_editable and (mark := borrowed_mark(old.data, new.data, is_same_body)):
        journal.set_mark(old.data, SKELETON, mark)
    starts = [_start(action) for rig in (old, new) if (action := baked_action(rig))]
    if SKELETON in old.data and SCALE not in old and len(starts) == 2 and np.allclose(starts[0], starts[1], 0.01, 0.01):
        journal.set_mark(old, SCALE, new[SCALE])


def _start(action: bpy.types.Action) -> list[float]:
    curves = {curve.array_index: curve for curve in curves_in(action) if curve.data_path == "location"}
    return [curves[axis].evaluate(action.frame_range[0]) if axis in curves else 0 for axis in (0, 1)]


def _sign_parts(
    olds: _Objects, news: _Objects, made: NewBlocks, is_same_body: bool, leaving: bool, journal: Journal
) -> None:
    for old in olds:
        if not part_of(old) and (new := namesake(old, news, made)):
            news.remove(new)
            journal.set_mark(old, GIVEN_NAME, old.get(GIVEN_NAME, made.name_of(new)))
            for pair in zip(baked_actions_of(old), baked_actions_of(new)):
                _sign_action(*pair, journal)
            for mine, baked in zip(trees_of(old), trees_of(new)):
                journal.set_mark(mine, NODES, baked[NODES])
            if is_same_body or leaving:
                journal.set_mark(old, PART, _mark_for(old, new))
                for of_agents, fresh in zip(old.material_slots, new.material_slots):
                    _sign_material(of_agents.material, fresh.material, made, leaving, journal)


def _mark_for(old: bpy.types.Object, new: bpy.types.Object) -> str:
    """Return the old part's mark. A face's shapes are simulated, so another machine rounds them otherwise."""
    keys = [getattr(getattr(obj.data, "shape_keys", None), "key_blocks", ()) for obj in (old, new)]
    mine, baked = ({each.name: column(each.data, "co", np.float32, 3) for each in own} for own in keys)
    alike = (mine[key].shape == each.shape and abs(mine[key] - each).max() < _ROUNDING for key, each in baked.items())
    if (part := part_of(new)) and part.mesh and mine and mine.keys() == baked.keys() and all(alike):
        return json.dumps(part._replace(mesh=[part.mesh[0], shape_keys_hash(old.data)]))
    return str(new[PART])


def _sign_material(
    old: bpy.types.Material | None, new: bpy.types.Material | None, made: NewBlocks, leaving: bool, journal: Journal
) -> None:
    if not (old and new and is_baked(old) and CONTENT in new and CONTENT not in old):
        return
    is_namesake = leaving and without_number(old.name) == without_number(made.name_of(new))
    if is_namesake or (shared_content(old) or old.name) == (shared_content(new) or made.name_of(new)):
        journal.set_mark(old, CONTENT, new[CONTENT])


def _sign_action(old: bpy.types.Action | None, new: bpy.types.Action | None, journal: Journal) -> None:
    """Give it the new one's marks. Where poses differ, either the animator or the release has changed them."""
    if not (old and new) or KEYS in old:
        return
    mine, baked = ({(each.data_path, each.array_index): keys_in(each) for each in curves_in(one)} for one in (old, new))
    pairs = [(mine.get(name, ()), baked.get(name, ())) for name in mine.keys() | baked.keys()]
    unlike = any(np.shape(was) != np.shape(now) or abs(np.subtract(was, now)).max() > _CLOSE for was, now in pairs)
    # Visibility, doors and the like follow from the take alone. What is carried has a quaternion, as bones do.
    is_posed = any(path not in (*HIDING, "location", "rotation_euler") for path, _ in baked)
    journal.remember_marks(old)
    for key in ACTION_MARKS:
        if key in new and key not in (KEYS, DETAILED) and not (key == MOTION and unlike and is_posed):
            old[key] = new[key]
    if unlike and is_posed and not shows_handwork(old):
        old[UNJUDGED], unlike = True, False
    add_checksum(old, () if unlike else mine.values())
