"""Naming what a bake cannot keep of a character or a prop, with the remedy."""

from collections.abc import Iterable, Iterator, Mapping

import bpy

from ...base.arrays import Ints
from ...base.plurals import first_few
from ...character.mapping import NotHumanoid, fit_character
from ..files.foreign_scripts import is_arithmetic
from ..stored.appearance import Appearance
from ..utils.animated import all_curves
from ..utils.attachments import active_constraints, armature_modifiers, geometry_reads, hair_systems
from ..utils.references import driver_references, drivers_of
from .deform_checks import is_textured_in_space, shader_nodes
from .deformers import is_control_rig
from .models import Model
from .rig_reader import SourceRig, control_rig_meshes, is_extra
from .rig_relations import RigRelations, all_drivers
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


def character_losses(source_rig: SourceRig, mapped: Ints | None) -> list[str]:
    """Say what a bake loses. `mapped` numbers the bones that a humanoid's gait rotates; a creature has None."""
    source, rig = source_rig.source, source_rig.rig
    found = [f"'{source.name(obj)}' {_LEFT_OUT[obj.type]}" for obj in source_rig.extras if obj.type in _LEFT_OUT]
    for obj, name in source_rig.part_names.items():
        found += [f"'{name}' {loss}" for loss in (*_simulations(obj), *_workings(obj, rig, source))]
    if mapped is not None and not is_control_rig(rig):
        relations = RigRelations(rig, source_rig.bones.names)
        groups = {name for obj in source_rig.worn for name in obj.vertex_groups.keys()}  # noqa: SIM118
        helpers = [name for bone, name in enumerate(source_rig.bones.names) if name in groups and bone not in mapped]
        if controlled := [f"'{name}'" for name in helpers if relations.is_controlled(name)]:
            found.append(
                f"the constraints or drivers of the bones {first_few(controlled)} are left out, so those move with the "
                "nearest joint. Use a corrective shape key, or add them again on the baked agents."
            )
    for name in sorted(map(source.name, control_rig_meshes(source, rig))):
        found.append(f"'{name}' follows another armature, and is left out. Skin it to '{source.name(rig)}'.")
    return found + source_rig.notices


def describe_losses(model: Model) -> list[str]:
    """Return a section for `vh inspect`, unless all is kept."""
    source_rig = model.source_rig
    try:
        mapped = fit_character(model.bones, model.skin, {}, None, source_rig.origin).mapped
    except NotHumanoid:
        mapped = None
    appearances = {part.name: part.appearance for part in source_rig.parts}
    losses = character_losses(source_rig, mapped) + instance_losses(source_rig) + appearance_losses(appearances)
    lines = [f"  {loss[0].upper()}{loss[1:]}" for loss in dict.fromkeys(losses)]
    return ["", "Not kept in a bake", *lines] if lines else []


def prop_losses(source: Source, objects: Iterable[bpy.types.Object]) -> list[str]:
    """Say what a prop loses. `objects` are all of it that render, with a surface or without."""
    found = []
    for obj in objects:
        losses = [_LEFT_OUT[obj.type]] if obj.type in _LEFT_OUT else list(_simulations(obj))
        if (is_extra(obj) and obj.type not in _LEFT_OUT) or hair_systems(obj):
            losses.append("has hair or instances, which a prop loses. Convert them to a mesh, or parent it to a bone.")
        found += [f"'{source.name(obj)}' {loss}" for loss in losses]
    return found


def instance_losses(source_rig: SourceRig) -> list[str]:
    """Say what only agents with a rig can show."""
    name = source_rig.source.name
    found = [
        f"instances lack the hair or instanced parts of '{name(obj)}'. Convert those to a mesh, or {_WITH_RIGS}"
        for obj in (*source_rig.hair, *filter(hair_systems, source_rig.worn))
    ]
    return found + [
        f"on instances, the textures of '{name(obj)}' swim, as they use generated or object coordinates. Bake them to "
        f"a UV map, or {_WITH_RIGS}"
        for obj in filter(is_textured_in_space, source_rig.worn)
    ]


def appearance_losses(appearances: Mapping[str, Appearance]) -> list[str]:
    """Say what instances lose of the `appearances`, which are by part."""
    settings, found = bpy.types.Object.bl_rna.properties, []
    for name, appearance in appearances.items():
        if not appearance.is_seen:
            found.append(f"instances lack '{name}', which the camera does not see. For its shadow, {_WITH_RIGS}")
        elif lost := [settings[path].name for path in appearance.lost_on_instances]:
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
    if scripted := [curve.data_path for curve in all_drivers(obj) if not is_arithmetic(curve.driver)]:
        yield (
            f"has a driver that runs Python, on {first_few(scripted)}, which keeps its present value. "
            "Write it as plain arithmetic on the driver's variables."
        )
    for material in dict.fromkeys(slot.material for slot in obj.material_slots if slot.material):
        curves = [curve for block in (material, material.node_tree) for curve in drivers_of(block)]
        if any(link.target == rig and link.owner.bone_target for curve in curves for link in driver_references(curve)):
            yield (
                f"wears '{source.name(material)}', whose drivers cannot follow each agent's bones, as all share it. "
                "Drive a custom property of the object, and read that with an Attribute node."
            )
    for held in {read.source for read in geometry_reads(obj) if isinstance(read.source, bpy.types.Collection)}:
        if any(armature_modifiers(each, rig) for each in held.all_objects):
            yield "reads the body through a collection, which cannot follow each agent. Use an Object Info node."
    paths = {curve.data_path for curve in all_curves(obj) if not curve.driver and len(curve.keyframe_points) > 1}
    if keyed := sorted(path for path in paths if path.startswith(("color", "visible_", '["'))):
        yield f"has keys on {first_few(keyed)}, which keeps its present value. Key it again on the baked agents."
    if any(node.type == "TEX_COORD" and node.object for node in shader_nodes(obj)):
        yield "has a texture that is placed by another object, which cannot follow each agent. Bake it to a UV map."
    if any(each.use_bone_envelopes and not each.use_vertex_groups for each in armature_modifiers(obj, rig)):
        yield "is bent by bone envelopes, which are left out. Parent it again, With Envelope Weights."
    for each in active_constraints(obj):
        if each.type == "CHILD_OF" and (each.influence < 1 or not all(getattr(each, axis) for axis in _CHILD_OF_AXES)):
            yield f"follows only in part through '{each.name}', which is not kept. Use an Armature constraint."
