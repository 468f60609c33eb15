"""The parts of a character that stay as they were made: hair, bound clothes, corrective keys, and their helpers.

Each keeps its own space, modifiers and drivers. A set of templates hangs on an armature that stands for any agent,
and each agent gets copies of them.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Floats
from ...character.face.key_names import facial_keys
from ..stored.ownership import LIBRARY, NewBlocks
from ..utils.attachments import active_constraints, ancestry, armature_modifiers, holding_bone
from ..utils.evaluation import matrix_of, switched, transform
from ..utils.mesh_arrays import column
from ..utils.references import (
    Twins,
    blocks_of,
    copy_object,
    dependencies_of,
    driver_references,
    drivers_of,
    redirect,
    references_in,
    references_of,
    tied_blocks,
)
from ..utils.temp_scene import SIMULATIONS, TempScene, open_temp_scene
from .bone_scale import at_its_size
from .proxy_bones import ProxyBones
from .rewiring import Rewiring
from .rig_reader import SourceRig, nearest_bones
from .rig_relations import CHANNELS, RigRelations, all_drivers

# Particle hair is measured in the world, whatever its object's scale.
_HAIR_LENGTHS = ("normal_factor", "tangent_factor", "factor_random", "child_radius", "kink_amplitude")


class LiveParts:
    def __init__(
        self, source_rig: SourceRig, live: Sequence[bpy.types.Object], armature: bpy.types.Armature, placing: Floats,
        owner: str, made: NewBlocks,
    ) -> None:  # fmt: skip
        """`placing` leads from the source's world, in metres, to the space of the light `armature`."""
        placing = placing @ source_rig.temp.to_metres
        self._scale = abs(np.linalg.det(placing)) ** (1 / 3)
        with open_temp_scene(1.0) as temp:
            temp.add([source_rig.rig, *live])
            with at_its_size(temp, source_rig.rig, source_rig.frame) as is_sized:
                builder = _TemplateBuilder(source_rig, temp, armature, placing, is_sized, owner, made)
                templates = builder.build(live)
        self._agent, self._names = builder.agent, builder.names
        self.parts = {name: templates[obj] for obj, name in source_rig.part_names.items() if obj in templates}
        every = [block for block in self._names if isinstance(block, bpy.types.Object) and block != self._agent]
        self._needs = {obj: [each for each in dependencies_of(obj, every) if each != self._agent] for obj in every}
        read = {link.target for obj in every for link in references_of(obj) if link.target not in blocks_of(obj)}
        self._apart = {obj: tied_blocks(obj) for obj in every}
        for obj in every:
            if not read.isdisjoint(blocks_of(obj.data) if obj.data else ()) and obj.data not in self._apart[obj]:
                self._apart[obj].append(obj.data)
        source_rig.source.keep(self._names, made)

    def copy_onto(
        self, names: Collection[str], armature: bpy.types.Object, agent: str, crowd: bpy.types.Collection, scale: float,
        made: NewBlocks,
    ) -> dict[str, bpy.types.Object]:  # fmt: skip
        """Copy the named parts onto an armature that will have this `scale`, and return the copies by name.

        They are linked to `crowd` and added to `made`, with hidden copies of all that they need.
        """
        templates = [self.parts[name] for name in names]
        for template in templates:
            templates += [each for each in self._needs[template] if each not in templates]

        def copy(block: bpy.types.ID) -> Any:
            twin = made.add(block.copy(), f"{agent} {self._names.get(block, block.name)}")
            twin.pop(LIBRARY, None)
            return twin

        twins: Twins = {self._agent: armature}
        copies = [copy_object(template, self._apart[template], copy, twins) for template in templates]
        for number, obj in enumerate(copies):
            redirect(obj, twins)
            obj.hide_render = obj.hide_viewport = number >= len(names)
            for system in obj.particle_systems:
                system.settings = scale_hair(copy(system.settings), self._scale * scale)
            crowd.objects.link(obj)
        return dict(zip(names, copies))


def scale_hair(settings: bpy.types.ParticleSettings, scale: float) -> bpy.types.ParticleSettings:
    """Multiply the lengths in particle hair's settings, in place, and return them."""
    for name in _HAIR_LENGTHS:
        setattr(settings, name, getattr(settings, name) * scale)
    settings.object_align_factor *= scale
    return settings


class _TemplateBuilder:
    """Makes the templates from a temp scene's doubles, which stand at rest."""

    def __init__(
        self, source_rig: SourceRig, temp: TempScene, armature: bpy.types.Armature, placing: Floats, is_sized: bool,
        owner: str, made: NewBlocks,
    ) -> None:  # fmt: skip
        self._source_rig, self._temp, self._owner, self._made = source_rig, temp, owner, made
        self._rig = temp.doubles[source_rig.rig]
        self._originals = {double: obj for obj, double in temp.doubles.items()}
        self.names: dict[bpy.types.ID, str] = {}  # all that is made, and what an agent's copy is called after
        self.agent = self._add(bpy.data.objects.new("Agent", armature), "pattern")
        self._relations = RigRelations(self._rig, source_rig.bones.names)
        graph = temp.go_to(source_rig.frame)
        self._proxies = ProxyBones(self._rig, graph, self._relations, self.agent, placing, self._add)
        self._rewiring = Rewiring(self._proxies, is_sized)
        self._twins: Twins = {}

    def build(self, live: Iterable[bpy.types.Object]) -> dict[bpy.types.Object, bpy.types.Object]:
        """Return, by original, the templates of these and of all that they need."""
        doubles = self._temp.doubles
        self._add_templates([doubles[obj] for obj in live])
        if gauge := self._proxies.complete_gauge():
            redirect(gauge, {self._rig: gauge, self._rig.data: gauge.data})
            self._add_templates(dependencies_of(gauge, self._originals))
            for link in references_of(gauge):  # such as an empty that a bone tracks
                if link.target in self._originals and link.target in self._twins:
                    link.point_at(self._proxies.at_home(self._twins[link.target]))
        for block in list(self.names):
            if isinstance(block, bpy.types.Object):
                redirect(block, self._twins)
        return {obj: self._twins[double] for obj, double in doubles.items() if double in self._twins}

    def _add(self, block: Any, name: str) -> Any:
        if block.override_library:
            block = block.make_local(clear_liboverride=True)
        block.use_fake_user, self.names[block] = False, name
        if isinstance(block, bpy.types.Object):
            block[LIBRARY] = True
        return self._made.add(block, f"{self._owner} {name}")

    def _add_templates(self, waiting: list[bpy.types.Object]) -> None:
        for double in waiting:
            if double in self._originals and double != self._rig and double not in self._twins:
                template = self._template(double)
                waiting += dependencies_of(template, self._originals)
                self._rewiring.rewire(template)

    def _template(self, double: bpy.types.Object) -> bpy.types.Object:
        original = self._originals[double]
        name, trees = self._source_rig.source.name(original), tied_blocks(double)
        apart = dict.fromkeys([double.data, *trees] if double.data else trees)
        template = copy_object(double, apart, lambda block: self._add(block.copy(), name), self._twins)
        redirect(template, {block: self._twins[block] for block in blocks_of(double)[1:] if block in self._twins})
        if double.type == "ARMATURE":
            template.data.pose_position = original.data.pose_position
        self._settle_drivers(double, template)
        _settle_modifiers(template, original, self._rig)
        if keys := getattr(template.data, "shape_keys", None):
            _drop_idle_keys(template, keys, self._originals)
        self._place(double, template)
        return template

    def _settle_drivers(self, double: bpy.types.Object, template: bpy.types.Object) -> None:
        """A driver or a variable that never changes becomes its value."""
        graph = self._temp.go_to(self._source_rig.frame)
        for block in (block for block in blocks_of(double) if block in self._twins):
            twin, evaluated = self._twins[block], block.evaluated_get(graph)
            for curve, copy in zip(drivers_of(block), drivers_of(twin)):
                if curve.is_valid and curve.driver.is_valid:
                    _copy_value(evaluated, twin, curve.data_path)
                if not self._relations.driver_varies(curve) or curve.data_path in ("hide_render", "hide_viewport"):
                    twin.animation_data.drivers.remove(copy)
                    continue
                for variable, own in zip(curve.driver.variables, copy.driver.variables):
                    source = variable.targets[0]
                    if variable.type == "SINGLE_PROP" and source.id and not self._relations.variable_varies(variable):
                        _hold_value(own.targets[0], source.id.evaluated_get(graph), template)

    def _place(self, double: bpy.types.Object, template: bpy.types.Object) -> None:
        rig = self._rig
        for constraint in list(template.constraints):
            if constraint.type == "CHILD_OF" and (constraint.target == rig or not constraint.influence):
                template.constraints.remove(constraint)
        if template.parent_type == "ARMATURE" and template.parent == rig:  # an old way to skin
            template.modifiers.new("Armature", "ARMATURE").object = rig
            template.modifiers.move(len(template.modifiers) - 1, 0)
        elif template.parent and not _hangs_rigidly(double, rig):
            return
        own = [double.constraints[each.name] for each in template.constraints if each.type != "ARMATURE"]
        with switched(own, "enabled", False):
            place = matrix_of(double.evaluated_get(self._temp.go_to(self._source_rig.frame)), 1)
        held = holding_bone(double, rig)
        bone = self._relations.carrier(held) if held else self._bone_for_loose(double, template, place)
        self._proxies.hang(template, place, bone)
        if any(each.type == "CHILD_OF" for each in active_constraints(template)):
            # That constraint adds its target's whole matrix, so it must start from the source's world.
            self._proxies.bring_home(template, self._proxies.empty("marker", place))
            template.constraints.move(len(template.constraints) - 1, 0)

    def _bone_for_loose(self, double: bpy.types.Object, template: bpy.types.Object, place: Floats) -> str | None:
        """What no bone moves in the source goes with the pelvis, as a frozen mesh does. Hair takes the nearest bone."""
        bones = self._source_rig.bones
        trees = [block for block in blocks_of(template) if isinstance(block, bpy.types.NodeTree)]
        is_rooted = any(node.type == "DEFORM_CURVES_ON_SURFACE" for tree in trees for node in tree.nodes)
        links = [link for each in template.modifiers for link in references_in(each)]
        is_bent = is_rooted or any(isinstance(link.target, bpy.types.Object) for link in links)
        if is_bent or template.constraints or self._originals[double] not in self._source_rig.part_names:
            return None
        if template.type != "CURVES" or not len(template.data.points):
            return bones.names[0]
        points = column(template.data.points, "position", np.float32, 3)
        roots = points[column(template.data.curves, "first_point_index")]
        nearest = nearest_bones(bones, bones.names, transform(self._source_rig.temp.to_metres @ place, roots))
        return bones.names[np.bincount(nearest).argmax()]


def _hangs_rigidly(obj: bpy.types.Object, rig: bpy.types.Object) -> bool:
    """Whether nothing but a bone of the rig moves its parent."""
    for link in takewhile(lambda each: each != rig, ancestry(obj)):
        is_controlled = any(each.type != "CHILD_OF" or each.target != rig for each in active_constraints(link))
        if link != obj and (is_controlled or any(curve.data_path in CHANNELS for curve in drivers_of(link))):
            return False
        if link.parent and link.parent != rig and link.parent_type != "OBJECT":
            return False
    return True


def _settle_modifiers(template: bpy.types.Object, original: bpy.types.Object, rig: bpy.types.Object) -> None:
    for modifier in list(template.modifiers):
        system = modifier.particle_system if modifier.type == "PARTICLE_SYSTEM" else None
        if modifier.type in SIMULATIONS and not (system and system.settings.type == "HAIR"):
            template.modifiers.remove(modifier)
            continue
        modifier.show_viewport = original.modifiers[modifier.name].show_viewport
        if system and system.use_hair_dynamics:
            system.use_hair_dynamics = False
    for skin in armature_modifiers(template, rig)[:1]:
        skin.show_viewport = skin.show_render
        for mirror in [each for each in template.modifiers if each.type == "MIRROR"]:  # or one side would ape the other
            if (place := template.modifiers.find(mirror.name)) > (first := template.modifiers.find(skin.name)):
                template.modifiers.move(place, first)
        named = {getattr(each, "vertex_group", "") for each in template.modifiers}
        for group in list(template.vertex_groups):  # all of a light armature's bones deform
            if group.name in rig.data.bones and not rig.data.bones[group.name].use_deform and group.name not in named:
                template.vertex_groups.remove(group)


def _drop_idle_keys(template: bpy.types.Object, keys: bpy.types.Key, others: Iterable[bpy.types.Object]) -> None:
    """Each agent may get a copy of the mesh, and a character can have hundreds that it never shows."""
    curves = [curve for obj in (template, *others) for curve in all_drivers(obj)]
    paths = {link.owner.data_path for curve in curves for link in driver_references(curve)}
    paths |= {curve.data_path for curve in drivers_of(keys)}
    faces, blocks = facial_keys(keys.key_blocks.keys()[1:]), keys.key_blocks[1:]
    used = [each for each in blocks if each.value or each.name in faces or each.path_from_id("value") in paths]
    kept = {name for each in used for name in (each.name, each.relative_key.name)}
    for block in reversed(blocks) if keys.use_relative else ():
        if block.name not in kept:
            template.shape_key_remove(block)
    template.show_only_shape_key = False


def _copy_value(source: bpy.types.ID, target: bpy.types.ID, path: str) -> None:
    value = source.path_resolve(path)
    if path.endswith('"]'):
        owner, _, name = path[:-2].rpartition('["')
        (target.path_resolve(owner) if owner else target)[bpy.utils.unescape_identifier(name)] = value
    else:
        owner, _, name = path.rpartition(".")
        setattr(target.path_resolve(owner) if owner else target, name, value)


def _hold_value(target: bpy.types.DriverTarget, source: bpy.types.ID, template: bpy.types.Object) -> None:
    """Make the variable read a custom property of the part, which the animator can still change."""
    try:
        value = float(source.path_resolve(target.data_path))
    except (ValueError, TypeError):  # the driver is broken in the source too
        target.id = None
        return
    name = target.data_path.rstrip('"]').rpartition('"')[2].strip("].")[-50:]
    while template.get(name, value) != value:
        name += "'"
    template[name] = value
    target.id_type = "OBJECT"
    target.id, target.data_path = template, f'["{bpy.utils.escape_identifier(name)}"]'
