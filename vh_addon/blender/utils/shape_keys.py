"""Reading the facial shape keys of a user's mesh, and giving a mesh shape keys."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...base.arrays import Floats
from ...character.face.key_names import facial_keys
from .mesh_arrays import points_of
from .temp_scene import TempScene

Shapes = Mapping[str, Floats]  # by a key's name: how far it moves each vertex


def read_shapes(temp: TempScene, obj: bpy.types.Object) -> Shapes:
    """Return its facial keys as (vertices, 3) offsets in its own space, after the modifiers, which a bake applies."""
    double = temp.doubles[obj]
    if obj.type != "MESH" or not double.data.shape_keys:
        return {}
    blocks = double.data.shape_keys.key_blocks
    wanted = facial_keys(blocks.keys()[1:])

    def evaluated() -> Floats:
        return points_of(double.evaluated_get(temp.go_to(temp.scene.frame_current)).data)

    for name in wanted:
        blocks[name].driver_remove("value")
    rest, shapes = evaluated() if wanted else None, {}
    for block in (block for block in blocks if block.name in wanted):
        before, block.value = block.value, 1
        points, block.value = evaluated(), before
        if rest is not None and points.shape == rest.shape and (points != rest).any():
            shapes[block.name] = points - rest
    return shapes


def add_shapes(obj: bpy.types.Object, shapes: Shapes) -> None:
    """Give a mesh with no shape keys a basis, and a key at 0 for each of these (vertices, 3) object-space offsets."""
    rest = points_of(obj.data)
    obj.shape_key_add(name="Basis", from_mix=False)
    for name, offsets in shapes.items():
        block = obj.shape_key_add(name=name, from_mix=False)
        block.data.foreach_set("co", (rest + offsets).astype(np.float32).ravel())
        block.value = 0
