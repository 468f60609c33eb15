"""Those who get no rig, as one object for each body: a vertex for each agent, and Geometry Nodes that play it.

An object for each pose would cost the dependency graph time on every frame, and would repeat the topology.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, partial
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...animation.cast.casting import AgentCasting, CharacterVariant, indices_by_key, variations_of
from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...base.progress import Progress, Steps
from ...character.rig import Channels
from ...instances.costs import Cost, bake_mistakes, estimate_cost
from ...instances.instance_animation import make_instance_animation
from ...instances.travel import moves_at_all
from ...take.model import Take
from ..characters.loader import LoadedCharacters
from ..characters.mannequin_mesh import tints
from ..characters.shared_meshes import SharedMesh
from ..stored.ownership import INSTANCES, LIBRARY, NewBlocks
from ..utils.evaluation import matrix_of, transform
from ..utils.mesh_arrays import ATTRIBUTE_FIELDS, column
from ..utils.temp_scene import TempScene, open_temp_scene, show_as_rendered
from ..utils.units import metres_per_unit
from . import instance_nodes as nodes

_FINEST = np.float32(2.0**-14)  # metres; rounding to it lets the file compress
_NOT_MATCHED = (
    "Character '{}': its instances walk and stand by the built-in model, or by its clips, as matching against a "
    "library needs a rig. Promote those who are seen closely."
)
# An attribute's data type, by an array's kind of number and its width.
_KINDS = {("b", 1): "BOOLEAN", ("i", 1): "INT", ("f", 1): "FLOAT", ("f", 3): "FLOAT_VECTOR", ("f", 4): "FLOAT_COLOR"}


class InstanceBaker:
    def __init__(
        self, take: Take, castings: Sequence[AgentCasting], rigged: Flags, characters: LoadedCharacters, made: NewBlocks
    ) -> None:
        """Raise an InputError if the whole bake, with its rigs, cannot fit in memory."""
        self._take = take
        self._castings = castings
        self._characters = characters
        self._made = made
        seen = take.present[np.unique(take.frame_steps.astype(int))].any(axis=0)
        agents = np.flatnonzero(~rigged & seen & take.shows)
        bodies = indices_by_key(castings[agent].variant for agent in agents.tolist())
        self._agents = {variant: agents[rows] for variant, rows in bodies.items()}
        self._meshes = {variant: self._meshes_of(variant, own) for variant, own in self._agents.items()}
        matched = (castings[own[0]].character for own in self._agents.values())
        characters.notices += [
            _NOT_MATCHED.format(name) for name in sorted({each.name for each in matched if each.motion})
        ]
        if mistakes := bake_mistakes(take.shot, self._cost(np.flatnonzero(rigged).tolist())):
            raise InputError(*mistakes)

    def _meshes_of(self, variant: CharacterVariant, agents: Ints) -> dict[SharedMesh, Flags]:
        """Return the meshes that these agents have, each with a flag for each agent."""
        variations = cache(partial(variations_of, self._take, agents))
        users = defaultdict[SharedMesh, Flags](lambda: np.zeros(len(agents), bool))
        for row in range(len(agents)):
            for shared in self._characters.instance_meshes(variant, lambda purpose: variations(purpose)[row]):  # noqa: B023
                users[shared][row] = True
        return {shared: who for shared, who in users.items() if shared.mesh.vertices}

    def _cost(self, rigs: list[int]) -> Cost:
        take = self._take
        bones = sum(len(self._castings[agent].variant.asset.bones.names) for agent in rigs)
        moving = sum(int(moves_at_all(take, agents).sum()) for agents in self._agents.values())
        frozen = [mesh for users in self._meshes.values() for mesh in {shared.mesh for shared in users}]
        vertices = take.shot.output.poses * sum(len(mesh.vertices) for mesh in frozen)
        instances = len(take.groups) - len(rigs)
        return estimate_cost(len(take.shot.frame_range), len(rigs), bones, instances, moving, vertices)

    def bake(self, scene: bpy.types.Scene, crowd: bpy.types.Collection) -> Steps[None]:
        for number, variant in enumerate(self._agents):
            if self._meshes[variant]:
                progress = Progress("Posing instances", number / len(self._agents))
                yield from self._bake_body(scene, crowd, variant, progress)

    def _bake_body(
        self, scene: bpy.types.Scene, crowd: bpy.types.Collection, variant: CharacterVariant, progress: Progress
    ) -> Steps[None]:
        take, agents, users = self._take, self._agents[variant], self._meshes[variant]
        castings, unit = [self._castings[agent] for agent in agents.tolist()], metres_per_unit(scene)
        channels, scales, path, poses = yield from make_instance_animation(take, agents, castings, progress)
        points = _posed_points(self._characters.instance_armature(variant), variant.asset.bones.names, users, channels)
        yield progress
        name = f"Instances {variant.build or castings[0].character.name[:30]}"
        posed = {mesh: self._table(f"{name} vertices", {"position": own}) for mesh, own in points.items()}
        libraries = [self._library(f"{name} {shared.name[:20]}", shared, posed[shared.mesh]) for shared in users]

        places = path.rows[:, :3] / unit
        entries = {nodes.PATH_ENTRY: path.entries.ravel(), nodes.POSE_ENTRY: poses.entries.ravel()}
        tables = nodes.Tables(
            self._table(f"{name} entries", entries),
            self._table(f"{name} path", {"position": places, nodes.EULER: path.rows[:, 3:]}),
            self._table(f"{name} poses", {nodes.POSE: poses.rows[:, 0]}),
        )
        for block in (*tables, *posed.values(), *libraries):
            block[LIBRARY] = True
        columns = {"position": places[path.entries[:, 0] // 2], nodes.AGENT: agents, nodes.SCALE: scales / unit}
        columns |= {nodes.piece_mask(piece): who for piece, who in enumerate(users.values()) if not who.all()}
        if variant.build:
            columns |= tints(partial(variations_of, take, agents))
        obj = self._table(name, columns)
        obj[INSTANCES], obj.location = len(agents), take.world.origin / unit
        if hasattr(obj, "cycles"):  # agents share each pose's mesh, so none may blur it
            obj.cycles.use_deform_motion = False
        pieces = [(library, bool(who.all())) for library, who in zip(libraries, users.values())]
        tree = nodes.add_modifier(obj, name, self._made)
        nodes.fill_playback(tree, tables, pieces, take.shot.frame_range, scene.render.motion_blur_position)
        crowd.objects.link(obj)

    def _library(self, name: str, shared: SharedMesh, posed: bpy.types.Object) -> bpy.types.Object:
        """Make an object with an instance for each pose. Blender evaluates it once, as it ignores the frame."""
        mesh = self._made.add(shared.mesh.copy(), name)
        obj = self._made.add(bpy.data.objects.new(name, mesh), name)
        obj.vertex_groups.clear()
        for slot, material in enumerate(shared.materials):
            mesh.materials[slot] = material
        nodes.fill_library(nodes.add_modifier(obj, name, self._made), posed, len(mesh.vertices))
        return obj

    def _table(self, name: str, columns: Mapping[str, NDArray[Any]]) -> bpy.types.Object:
        mesh = self._made.add(bpy.data.meshes.new(name), name)
        mesh.vertices.add(len(next(iter(columns.values()))))
        for title, values in columns.items():
            kind = _KINDS[values.dtype.kind, values[0].size]
            field, number, _ = ATTRIBUTE_FIELDS[kind]
            attribute = mesh.attributes.get(title) or mesh.attributes.new(title, kind, "POINT")
            attribute.data.foreach_set(field, np.ascontiguousarray(values, number).ravel())
        return self._made.add(bpy.data.objects.new(name, mesh), name)


def _posed_points(
    armature: bpy.types.Armature, bones: Sequence[str], meshes: Collection[SharedMesh], channels: Channels
) -> dict[bpy.types.Mesh, Floats]:
    """Return each mesh's (poses × vertices, 3) points in the rig's space, skinned by Blender as a rig's would be."""
    with open_temp_scene(1.0) as temp:
        rig, skins = bpy.data.objects.new("Poser", armature), {}
        for mesh, keeps_volume in {shared.mesh: shared.keeps_volume for shared in meshes}.items():
            skins[mesh] = bpy.data.objects.new("Skin", mesh)
            modifier = skins[mesh].modifiers.new("Armature", "ARMATURE")
            modifier.object, modifier.use_deform_preserve_volume = rig, keeps_volume
        for obj in (rig, *skins.values()):
            temp.to_remove.append(obj)
            temp.scene.collection.objects.link(obj)
        parts = _live_parts(temp, rig, meshes)
        graph = temp.go_to(1)
        order = [bones.index(bone.name) for bone in rig.pose.bones]
        points: dict[bpy.types.Mesh, list[Floats]] = {mesh: [] for mesh in skins}
        for rotations, translations in zip(*(part[:, order].astype(np.float32) for part in channels)):
            rig.pose.bones.foreach_set("rotation_quaternion", rotations.ravel())
            rig.pose.bones.foreach_set("location", translations.ravel())
            rig.update_tag(refresh={"DATA"})
            graph.update()
            for mesh, skin in skins.items():
                posed = _points(parts.get(mesh, skin).evaluated_get(graph))
                # A part whose modifiers change its number of points with the pose has only its frozen likeness.
                points[mesh].append(posed if len(posed) == len(mesh.vertices) else _points(skin.evaluated_get(graph)))
    return {mesh: np.round(np.concatenate(poses) / _FINEST) * _FINEST for mesh, poses in points.items()}


def _live_parts(
    temp: TempScene, rig: bpy.types.Object, meshes: Collection[SharedMesh]
) -> dict[bpy.types.Mesh, bpy.types.Object]:
    """Make the live parts in the temp scene, and return them by their frozen meshes."""
    made, frozen = NewBlocks(), {shared.name: shared.mesh for shared in meshes if shared.live_parts}
    if not (live_parts := next((shared.live_parts for shared in meshes if shared.live_parts), None)):
        return {}
    parts = live_parts.copy_onto(frozen, rig, "Poser", temp.scene.collection, 1, made)
    temp.to_remove += made.since(0)
    for part in parts.values():
        show_as_rendered(part)
    return {frozen[name]: part for name, part in parts.items()}


def _points(evaluated: bpy.types.Object) -> Floats:
    mesh = evaluated.data if evaluated.type == "MESH" else evaluated.to_mesh()
    points = column(mesh.attributes["position"].data, "vector", np.float32, 3)
    return transform(matrix_of(evaluated, 1).astype(np.float32), points) if evaluated.parent else points
