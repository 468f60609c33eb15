"""A Take becomes armatures, skinned meshes and actions, built beside the last bake and swapped in whole."""

import time

import bpy

from ..body.cast import Actor, Role, cast
from ..body.mannequin import PALETTES, PARTS
from ..body.performance import pose_agent
from ..crowd.take import Take
from ..progress import Progress, Steps
from .armatures import fill_armature
from .keys import write_action
from .mannequin_mesh import fill_mesh, paint
from .ownership import Made, clear_bake
from .set_reader import metres_per_unit


def bake_take(scene: bpy.types.Scene, take: Take, seconds: dict[str, float]) -> Steps[None]:
    """If the steps fail or are closed early, the scene is left as it was."""
    made, shot, unit = Made(), take.shot, metres_per_unit(scene)
    seconds["pose"] = seconds["write"] = 0.0
    try:
        crowd = made.add(bpy.data.collections.new("Crowd"), "Crowd")
        wardrobe = _Wardrobe(made)
        start = time.perf_counter()
        roles = cast(shot)
        for agent, role in enumerate(roles):
            performance = pose_agent(take, agent, role, unit)
            posed = time.perf_counter()
            group = shot.groups[take.groups[agent]].name
            name = f"{group[:40]} {take.numbers[agent]:03}"
            armature = wardrobe.dress(role, name, crowd)
            armature["vh_agent"], armature["vh_group"] = agent, group
            armature.location, armature.rotation_euler.z = performance.locations[0], performance.yaws[0]
            armature.scale = (role.manner.scale / unit,) * 3
            action = made.add(bpy.data.actions.new(name), name)
            write_action(action, armature, role.actor.rig.bones.names, shot.frame_range, performance)
            seconds["pose"] += posed - start
            seconds["write"] += time.perf_counter() - posed
            yield Progress("Posing and keying", (agent + 1) / len(roles))
            start = time.perf_counter()
    except BaseException:
        made.discard()
        raise
    clear_bake(scene)
    made.take_names()
    scene.collection.children.link(crowd)
    seconds["write"] += time.perf_counter() - start


class _Wardrobe:
    """Makes each agent's objects. Armatures, meshes and materials are shared."""

    def __init__(self, made: Made) -> None:
        self._made = made
        self._bodies: dict[Actor, tuple[bpy.types.Armature, bpy.types.Mesh]] = {}
        self._materials: dict[tuple[str, int], bpy.types.Material] = {}

    def dress(self, role: Role, name: str, crowd: bpy.types.Collection) -> bpy.types.Object:
        bones, mesh = self._body(role.actor)
        armature = self._made.add(bpy.data.objects.new(name, bones), name)
        body = self._made.add(bpy.data.objects.new(f"{name} body", mesh), f"{name} body")
        body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
        for slot, part in zip(body.material_slots, PARTS):
            slot.link = "OBJECT"
            slot.material = self._material(part, role.colours[part])
        crowd.objects.link(armature)
        crowd.objects.link(body)
        return armature

    def _body(self, actor: Actor) -> tuple[bpy.types.Armature, bpy.types.Mesh]:
        if actor not in self._bodies:
            name = f"Mannequin {actor.name}"
            armature = self._made.add(bpy.data.armatures.new(name), name)
            mesh = self._made.add(bpy.data.meshes.new(name), name)
            fill_armature(armature, actor.rig.bones)
            fill_mesh(mesh, actor.figure)
            self._bodies[actor] = armature, mesh
        return self._bodies[actor]

    def _material(self, part: str, shade: int) -> bpy.types.Material:
        if (part, shade) not in self._materials:
            name = f"Mannequin {part} {shade + 1}"
            self._materials[part, shade] = self._made.add(bpy.data.materials.new(name), name)
            paint(self._materials[part, shade], PALETTES[part][shade])
        return self._materials[part, shade]
