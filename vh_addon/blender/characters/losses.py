"""Naming what a bake cannot keep of a character or a prop, with the remedy."""

from collections.abc import Iterable, Iterator, Mapping

import bpy

from ...base.arrays import Ints
from ...base.plurals import first_few
from ...character.mapping import NotHumanoid, fit_character
from ..files.foreign_scripts import is_arithmetic
from ..stored.appearance import Appearance
from ..utils.animated import all_curves
from ..utils.attachments import active_constraints, bone_leaders, followers, hair_systems, skinning
from ..utils.node_reads import geometry_reads
from ..utils.references import blocks_of, driver_links, drivers_of
from .bone_roles import BoneRoles
from .deform_checks import is_textured_in_space, shader_nodes
from .deformers import is_control_rig
from .models import Model
from .rig_reader import SourceRig, is_extra
from .sources import Source

_LEFT_OUT = {
    "LIGHT": "is a light, which is left out. Give a mesh an emitting material, or parent lights to the baked agents.",
    "GREASEPENCIL": "is grease pencil, which is left out. Convert it to a mesh.",
    "META": "is a metaball, which is left out. Convert it to a mesh.",
    "VOLUME": "is a volume, which is left out. Parent copies of it to the baked agents.",
}
_SIMULATED = {"CLOTH": "cloth", "SOFT_BODY": "soft-body", "DYNAMIC_PAINT": "dynamic paint", "FLUID": "fluid"}
_ON_HEROES = "Add it again on the baked agents who need it."
_WITH_RIGS = "give its group `output: actions`."
_CHILD_OF_AXES = [f"use_{channel}_{axis}" for channel in ("location", "rotation") for axis in "xyz"]


def character_losses(puppet: SourceRig, mapped: Ints | None) -> list[str]:
    """`mapped` numbers the bones that a humanoid's gait turns. With None, all its bones play its own clips."""
    source, rig = puppet.source, puppet.rig
    found = [f"'{source.name(obj)}' {_LEFT_OUT[obj.type]}" for obj in puppet.extras if obj.type in _LEFT_OUT]
    for obj in (*puppet.worn, *puppet.hair):
        found += [f"'{source.name(obj)}' {loss}" for loss in (*_simulations(obj), *_workings(obj, rig, source))]
    if mapped is not None and not is_control_rig(rig):
        roles = BoneRoles(rig, puppet.bones.names)
        groups = {name for obj in puppet.worn for name in obj.vertex_groups.keys()}  # noqa: SIM118
        helpers = [name for bone, name in enumerate(puppet.bones.names) if name in groups and bone not in mapped]
        if worked := [f"'{name}'" for name in helpers if roles.is_worked(name)]:
            found.append(
                f"the constraints or drivers of the bones {first_few(worked)} are left out, so those move with the "
                "nearest joint. Use a corrective shape key, or add them again on the baked agents."
            )
    return found + list(_on_other_rigs(puppet)) + puppet.notices


def _on_other_rigs(puppet: SourceRig) -> Iterator[str]:
    """What follows the control rig that leads this armature, and not the armature itself."""
    source = puppet.source
    if leaders := {leader for leader, _ in bone_leaders(puppet.rig) if leader.pose}:
        strays = followers(leaders, source.objects) - followers([puppet.rig], source.objects)
        shown = [obj for obj in strays if obj.type == "MESH" and obj.data.polygons and not obj.hide_render]
        for name in sorted(map(source.name, shown)):
            yield f"'{name}' follows another armature, and is left out. Skin it to '{source.name(puppet.rig)}'."


def describe_losses(model: Model) -> list[str]:
    """A section for `vh inspect`, unless all is kept."""
    try:
        mapped = fit_character(model.bones, model.skin, {}, None, model.puppet.origin).mapped
    except NotHumanoid:
        mapped = None
    looks = {part.name: part.look for part in model.puppet.parts}
    losses = dict.fromkeys(
        [*character_losses(model.puppet, mapped), *instance_losses(model.puppet), *look_losses(looks)]
    )
    return ["", "Not kept in a bake", *(f"  {loss[0].upper()}{loss[1:]}" for loss in losses)] if losses else []


def prop_losses(source: Source, objects: Iterable[bpy.types.Object]) -> list[str]:
    """`objects` are all of it that render, with a surface or without."""
    found = []
    for obj in objects:
        losses = [_LEFT_OUT[obj.type]] if obj.type in _LEFT_OUT else list(_simulations(obj))
        if (is_extra(obj) and obj.type not in _LEFT_OUT) or hair_systems(obj):
            losses.append("has hair or instances, which a prop loses. Convert them to a mesh, or parent it to a bone.")
        found += [f"'{source.name(obj)}' {loss}" for loss in losses]
    return found


def instance_losses(puppet: SourceRig) -> list[str]:
    """What only those with a rig can show."""
    name, rigs = puppet.source.name, f"or {_WITH_RIGS}"
    hairy = [*puppet.hair, *filter(hair_systems, puppet.worn)]
    found = [
        f"instances lack the hair or instanced parts of '{name(obj)}'. Convert those to a mesh, {rigs}" for obj in hairy
    ]
    return found + [
        f"on instances, the textures of '{name(obj)}' swim, as they use generated or object coordinates. Bake them to "
        f"a UV map, {rigs}"
        for obj in filter(is_textured_in_space, puppet.worn)
    ]


def look_losses(looks: Mapping[str, Appearance]) -> list[str]:
    """On instances. `looks` are by part."""
    settings, found = bpy.types.Object.bl_rna.properties, []
    for name, look in looks.items():
        if not look.is_seen:
            found.append(f"instances lack '{name}', which the camera does not see. For its shadow, {_WITH_RIGS}")
        elif lost := [settings[path].name for path in look.lost_on_instances]:
            found.append(f"on instances, '{name}' loses its own {first_few(lost)} setting. To keep it, {_WITH_RIGS}")
    return found


def _simulations(obj: bpy.types.Object) -> Iterator[str]:
    for modifier in (each for each in obj.modifiers if each.show_render):
        if modifier.type in _SIMULATED:
            yield f"loses its {_SIMULATED[modifier.type]} simulation, and only follows the bones. {_ON_HEROES}"
        elif modifier.type == "PARTICLE_SYSTEM" and modifier.particle_system.settings.type != "HAIR":
            yield f"loses its particle emitter '{modifier.particle_system.name}'. {_ON_HEROES}"
    if any(system.use_hair_dynamics for system in hair_systems(obj)):
        yield f"loses its hair dynamics, so the hair keeps its groom. {_ON_HEROES}"


def _workings(obj: bpy.types.Object, rig: bpy.types.Object, source: Source) -> Iterator[str]:
    scripted = [curve for block in blocks_of(obj) for curve in drivers_of(block) if not is_arithmetic(curve.driver)]
    if scripted:
        yield (
            f"has a driver that runs Python, on {first_few([curve.data_path for curve in scripted])}, which keeps its "
            "present value. Write it as plain arithmetic on the driver's variables."
        )
    for material in dict.fromkeys(slot.material for slot in obj.material_slots if slot.material):
        curves = [curve for block in (material, material.node_tree) for curve in drivers_of(block)]
        if any(link.target == rig and link.owner.bone_target for curve in curves for link in driver_links(curve)):
            yield (
                f"wears '{source.name(material)}', whose drivers cannot follow each agent's bones, as all share it. "
                "Drive a custom property of the object, and read that with an Attribute node."
            )
    for held in {read.source for read in geometry_reads(obj) if isinstance(read.source, bpy.types.Collection)}:
        if any(skinning(each, rig) for each in held.all_objects):
            yield "reads the body through a collection, which cannot follow each agent. Use an Object Info node."
    paths = {curve.data_path for curve in all_curves(obj) if not curve.driver and len(curve.keyframe_points) > 1}
    if keyed := sorted(path for path in paths if path.startswith(("color", "visible_", '["'))):
        yield f"has keys on {first_few(keyed)}, which keeps its present value. Key it again on the baked agents."
    if any(node.type == "TEX_COORD" and node.object for node in shader_nodes(obj)):
        yield "has a texture that is placed by another object, which cannot follow each agent. Bake it to a UV map."
    if any(each.use_bone_envelopes and not each.use_vertex_groups for each in skinning(obj, rig)):
        yield "is bent by bone envelopes, which are left out. Parent it again, With Envelope Weights."
    for each in active_constraints(obj):
        if each.type == "CHILD_OF" and (each.influence < 1 or not all(getattr(each, axis) for axis in _CHILD_OF_AXES)):
            yield f"follows only in part through '{each.name}', which is not kept. Use an Armature constraint."
