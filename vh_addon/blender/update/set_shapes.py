"""Changes that no setting shows, such as a Multires sculpt or a new binding, told by the mesh that comes out."""

from collections.abc import Iterable

import bpy

from ..utils.animated import find_animated
from ..utils.evaluation import working_in
from ..utils.mesh_arrays import crc, points_of
from ..utils.references import uses_map
from .set_hashes import ByKey

SHAPE = "shape"  # among an object's aspects: the conditions that it was evaluated in, and a hash of the result
_SURROUNDINGS = ("OBJECT", "COLLECTION", "NODETREE", "TEXTURE", "IMAGE")


def evaluated_shapes(scene: bpy.types.Scene, blocks: Iterable[bpy.types.ID]) -> dict[bpy.types.ID, list[object]]:
    """Hash the meshes that have modifiers, are shown and do not change with the frame."""
    objects = {obj for obj in blocks if obj.id_type == "OBJECT" and obj.type == "MESH" and obj.modifiers}
    if not (objects := objects and objects - find_animated(set())):
        return {}
    conditions = f"{bpy.app.version_string} {scene.render.use_simplify and scene.render.simplify_subdivision}"
    with working_in(scene):
        graph = bpy.context.evaluated_depsgraph_get()
        shown = [obj.evaluated_get(graph) for obj in objects if obj.visible_get()]
        return {obj.original: [conditions, crc(points_of(obj.data))] for obj in shown if obj.is_evaluated}


def reshaped_unseen(blocks: ByKey, was: dict[str, dict[str, object]], now: dict[str, dict[str, object]]) -> set[str]:
    """Return the keys of objects that come out otherwise than they did, though nothing that they use has changed."""

    def differs(key: str, *names: str) -> bool:
        return any(was.get(key, {}).get(name) != now[key].get(name) for name in names)

    def is_reshaped(key: str) -> bool:
        before, after = was.get(key, {}).get(SHAPE), now[key].get(SHAPE)
        return isinstance(before, list) and isinstance(after, list) and before[0] == after[0] and before != after

    def may_explain(key: str | None) -> bool:
        """Nothing is known of what the user has added, or of what a collection held."""
        return key is None or key.startswith("COLLECTION") or differs(key, "placement", "data", "rest")

    suspects = [key for key in now if is_reshaped(key) and not differs(key, "data", "rest")]
    if not suspects:
        return set()
    uses = uses_map()
    keys, found = {block: key for key, block in blocks.items()}, set()
    for key in suspects:
        used = [blocks[key]]
        for block in used:
            used += {each for each in uses[block] if each.id_type not in ("SCENE", "MATERIAL")}.difference(used)
        others = [keys.get(block) for block in used if block.id_type in _SURROUNDINGS]
        is_alone = len(others) == 1  # then it does not matter where it is
        if is_alone or not any(map(may_explain, others)):
            found.add(key)
    return found
