"""Those who get no rig, as one object for each body: a vertex for each agent, and Geometry Nodes that play it."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...animation.cast.casting import AgentCasting, CharacterVariant, gathered, lucks_of
from ...base.arrays import Flags, Ints
from ...base.errors import InputError
from ...base.progress import Progress, Steps
from ...instances.costs import Cost, bake_mistakes, cost_of
from ...instances.instance_animation import make_instance_animation
from ...instances.travel import moves_at_all
from ...take.model import Take
from ..characters.loader import LoadedCharacters
from ..characters.mannequin_mesh import tints
from ..characters.shared_meshes import SharedMesh
from ..stored.ownership import INSTANCES, LIBRARY, Made
from ..utils.units import metres_per_unit
from .instance_nodes import (
    AGENT,
    PATH_ENTRY,
    POSE,
    POSE_ENTRY,
    SCALE,
    TURN,
    Tables,
    fill_library,
    fill_player,
    new_tree,
    wearing,
    wrap,
)
from .posed_meshes import posed_points

_KINDS = {
    ("b", 1): ("BOOLEAN", "value", np.bool_),
    ("i", 1): ("INT", "value", np.int32),
    ("f", 1): ("FLOAT", "value", np.float32),
    ("f", 3): ("FLOAT_VECTOR", "vector", np.float32),
    ("f", 4): ("FLOAT_COLOR", "color", np.float32),
}


class InstanceBaker:
    def __init__(
        self, take: Take, roles: Sequence[AgentCasting], rigged: Flags, troupe: LoadedCharacters, made: Made
    ) -> None:
        """Raises an error if the whole bake, with its rigs, cannot fit in memory."""
        self._take, self._roles, self._rigged, self._troupe, self._made = take, roles, rigged, troupe, made
        seen = take.present[np.unique(take.frame_steps.astype(int))].any(axis=0)
        agents = np.flatnonzero(~rigged & seen & take.shows)
        bodies = gathered(roles[agent].variant for agent in agents.tolist())
        self._agents = {player: agents[rows] for player, rows in bodies.items()}
        self._garments = {player: self._dress(player, own) for player, own in self._agents.items()}
        if mistakes := bake_mistakes(take.shot, self.cost()):
            raise InputError(*mistakes)

    def _dress(self, player: CharacterVariant, agents: Ints) -> dict[SharedMesh, Flags]:
        """Who wears each."""
        lucks = cache(partial(lucks_of, self._take, agents))
        worn: dict[SharedMesh, Flags] = {}
        for row in range(len(agents)):
            for garment in self._troupe.garments(player, lambda purpose: lucks(purpose)[row]):  # noqa: B023
                if garment not in worn:
                    worn[garment] = np.zeros(len(agents), bool)
                worn[garment][row] = True
        return {garment: who for garment, who in worn.items() if garment.mesh.vertices}

    def cost(self) -> Cost:
        take, rigs = self._take, np.flatnonzero(self._rigged).tolist()
        bones = sum(len(self._roles[agent].variant.asset.bones.names) for agent in rigs)
        moving = sum(int(moves_at_all(take, agents).sum()) for agents in self._agents.values())
        meshes = [mesh for worn in self._garments.values() for mesh in {garment.mesh for garment in worn}]
        vertices = take.shot.output.poses * sum(len(mesh.vertices) for mesh in meshes)
        return cost_of(len(take.shot.frame_range), len(rigs), bones, len(take.groups) - len(rigs), moving, vertices)

    def bake(self, scene: bpy.types.Scene, crowd: bpy.types.Collection) -> Steps[None]:
        for number, player in enumerate(self._agents):
            if self._garments[player]:
                yield from self._bake_body(
                    scene, crowd, player, Progress("Posing instances", number / len(self._agents))
                )

    def _bake_body(
        self, scene: bpy.types.Scene, crowd: bpy.types.Collection, player: CharacterVariant, progress: Progress
    ) -> Steps[None]:
        take, agents, worn = self._take, self._agents[player], self._garments[player]
        roles, unit = [self._roles[agent] for agent in agents.tolist()], metres_per_unit(scene)
        channels, scales, path, poses = yield from make_instance_animation(take, agents, roles, progress)
        points = posed_points(self._troupe.armature(player), player.asset.bones.names, worn, channels)
        yield progress
        name = f"Instances {player.build or roles[0].character.name[:30]}"
        posed = {mesh: self._table(f"{name} vertices", {"position": own}) for mesh, own in points.items()}
        libraries = [self._library(f"{name} {garment.name[:20]}", garment, posed[garment.mesh]) for garment in worn]

        places = path.rows[:, :3] / unit
        tables = Tables(
            self._table(f"{name} entries", {PATH_ENTRY: path.entries.ravel(), POSE_ENTRY: poses.entries.ravel()}),
            self._table(f"{name} path", {"position": places, TURN: path.rows[:, 3:]}),
            self._table(f"{name} poses", {POSE: poses.rows[:, 0]}),
        )
        for block in (*tables, *posed.values(), *libraries):
            block[LIBRARY] = True
        columns = {"position": places[path.entries[:, 0] // 2], AGENT: agents, SCALE: scales / unit}
        columns |= {wearing(piece): who for piece, who in enumerate(worn.values()) if not who.all()}
        if player.build:
            columns |= tints(partial(lucks_of, take, agents))
        obj = self._table(name, columns)
        obj[INSTANCES], obj.location = len(agents), take.world.origin / unit
        if hasattr(obj, "cycles"):  # agents share each pose's mesh, so none may blur it
            obj.cycles.use_deform_motion = False
        pieces = [(library, bool(who.all())) for library, who in zip(libraries, worn.values())]
        fill_player(self._nodes_on(obj, name), tables, pieces, take.shot.frame_range, scene.render.motion_blur_position)
        crowd.objects.link(obj)

    def _library(self, name: str, garment: SharedMesh, posed: bpy.types.Object) -> bpy.types.Object:
        """It has an instance for each pose. Blender makes them once, as nothing in it depends on the frame."""
        mesh = self._made.add(garment.mesh.copy(), name)
        obj = self._made.add(bpy.data.objects.new(name, mesh), name)
        obj.vertex_groups.clear()
        for slot, material in enumerate(garment.materials):
            mesh.materials[slot] = material
        fill_library(self._nodes_on(obj, name), posed, len(mesh.vertices))
        return obj

    def _nodes_on(self, obj: bpy.types.Object, name: str) -> bpy.types.NodeTree:
        titles = name, f"{name} inside"
        outer, inner = (self._made.add(new_tree(title), title) for title in titles)
        wrap(outer, inner)
        obj.modifiers.new("Instances", "NODES").node_group = outer
        return inner

    def _table(self, name: str, columns: Mapping[str, NDArray[Any]]) -> bpy.types.Object:
        mesh = self._made.add(bpy.data.meshes.new(name), name)
        mesh.vertices.add(len(next(iter(columns.values()))))
        for title, values in columns.items():
            kind, field, number = _KINDS[values.dtype.kind, values[0].size]
            attribute = mesh.attributes.get(title) or mesh.attributes.new(title, kind, "POINT")
            attribute.data.foreach_set(field, np.ascontiguousarray(values, number).ravel())
        return self._made.add(bpy.data.objects.new(name, mesh), name)
