"""Reading a crowd of instances from what its Geometry Nodes put out."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...formats.scene_data import InstanceFrame, Instancer, SkinPart
from ..bake.instance_nodes import AGENT, PIECE, POSE
from ..characters.mannequin_mesh import TINT
from ..utils.evaluation import matrix_of
from ..utils.mesh_arrays import column
from .surfaces import SurfaceReader, read_surface


class InstancerSampler:
    """Samples one object's instances frame by frame. Only the poses that show become models."""

    def __init__(self, obj: bpy.types.Object, unit: float, agents: Collection[int], reader: SurfaceReader) -> None:
        self._obj, self._unit, self._agents, self._reader = obj, unit, list(agents), reader
        self.instancer = Instancer(obj.name, np.eye(4), [], [])
        self._models: dict[int, int] = {}
        self._tints = [each.name for each in obj.data.attributes if each.name.startswith(TINT)]

    def sample(self, graph: bpy.types.Depsgraph) -> None:
        evaluated = self._obj.evaluated_get(graph)
        matrix, geometry = matrix_of(evaluated, self._unit), evaluated.evaluated_geometry()
        if not self.instancer.frames:
            self.instancer.transform[:3, 3] = matrix[:3, 3]
        cloud = geometry.instances_pointcloud()
        if evaluated.hide_render or not cloud or not len(cloud.points):
            nobody = np.empty(0, int)
            tints = dict.fromkeys(self._tints, np.empty((0, 3)))
            self.instancer.frames.append(InstanceFrame(nobody, nobody, nobody, np.empty((0, 4, 4)), tints))
            return
        agents = column(cloud.attributes[AGENT].data, "value")
        chosen = np.isin(agents, self._agents) if self._agents else slice(None)

        def read(name: str, field: str = "value", kind: Any = np.int32, width: int = 1) -> Any:
            return column(cloud.attributes[name].data, field, kind, width)[chosen]

        looks = read(PIECE).astype(np.int64) << 32 | read(POSE)
        kinds, firsts, which = np.unique(looks, return_index=True, return_inverse=True)
        if new := [pair for pair in zip(kinds.tolist(), firsts) if pair[0] not in self._models]:
            references, indices = geometry.instance_references(), read(".reference_index")
            for look, first in new:
                self._add_model(look, references[indices[first]].mesh)
        models = np.array([self._models[look] for look in kinds.tolist()], np.int32)[which]
        places = read("instance_transform", "value", np.float32, 16).reshape(-1, 4, 4).swapaxes(1, 2)
        places = (np.linalg.inv(self.instancer.transform) @ matrix @ places).astype(np.float32)
        tints = {name: read(name, "color", np.float32, 4)[:, :3] for name in self._tints}
        copies = InstanceFrame(read("id"), agents[chosen], models, places, tints)
        self.instancer.frames.append(_sharing(copies, self.instancer.frames[-1]) if self.instancer.frames else copies)

    def _add_model(self, look: int, mesh: bpy.types.Mesh) -> None:
        materials, self._models[look] = self._reader.read_materials(mesh.materials), len(self.instancer.models)
        name = f"piece {look >> 32} pose {look & 0xFFFFFFFF}"
        self.instancer.models.append(SkinPart(name, read_surface(mesh, len(materials)), materials))


def _sharing(now: InstanceFrame, before: InstanceFrame) -> InstanceFrame:
    """What has not changed since the last frame takes no more memory."""
    if not np.array_equal(now.ids, before.ids):
        return now
    places = before.transforms if np.array_equal(now.transforms, before.transforms) else now.transforms
    return before._replace(models=now.models, transforms=places)
