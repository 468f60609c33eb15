"""What each face of a mesh is made of: something solid, air or water."""

from collections.abc import Iterable
from functools import cache, partial

import bpy
import numpy as np

from ....base.arrays import Flags, Floats, Ints
from ....world.classify.flat_surfaces import is_flat_topped
from ....world.geometry.vertical_rays import normals_of
from ...utils.evaluation import transform
from ...utils.mesh_arrays import column, points_of, triangles_of
from . import name_hints as hints
from .clues import Clue, clue_of, is_mist
from .shaders import ShaderTraits, traits_of

ObjectSet = set[bpy.types.Object]
_LEAST_WATER = 0.5  # m², seen from above; less is a drink or a drop
_LEAST_SKY = 40.0  # metres across
_LARGEST_MOTE = 0.35  # metres
_LARGE_SKIN = 5000  # faces
_RAYS = ("camera", "diffuse", "glossy", "transmission", "shadow")


class Substance:
    """Plain numbers, as numpy is slow to compare arrays with an enum."""

    SOLID = 0
    CLEAR = 1  # solid, but it hides nothing
    CARD = 2  # clear where its texture says so
    AIR = 3  # beyond doubt
    HAZE = 4
    CUTTER = 5  # of a Boolean modifier, which still renders
    SKY = 6
    INVISIBLE = 7
    PUDDLE = 8
    WATER = 9
    NAMED_WATER = 10  # by its name alone, or by clues that add up


SOLIDS = Substance.CARD  # and all before it
WATERS = Substance.WATER  # and all after it


class Substances:
    """Judges what the faces of a scene's meshes are made of, by their materials, names and modifiers."""

    def __init__(
        self, scene: bpy.types.Scene, members: Iterable[bpy.types.Object], left_out: ObjectSet, fixed: ObjectSet
    ) -> None:
        """`fixed` objects are solid whatever they look like."""
        self.left_out, self._fixed = left_out, fixed
        self._cutters = {cutter for obj in members for cutter in _cutters_of(obj)}
        self._traits = cache(partial(traits_of, engine=scene.render.engine))

    def of_triangles(
        self, source: bpy.types.Object, evaluated: bpy.types.Object, matrix: Floats, points: Floats, triangles: Ints
    ) -> tuple[Ints, Ints]:
        """Return each triangle's substance, and its hint of being a plant, for a mesh that `source` shows."""
        own, materials = evaluated.original, _materials(evaluated)
        named = hints.plant_hint(own.name) or min(hints.plant_hint(source.name), 0)
        plants = [(material and hints.plant_hint(material.name)) or named for material in materials]
        kinds = self._of_slots(source, evaluated)
        mesh = evaluated.data
        slots = column(mesh.loop_triangles, "material_index") if materials[1:] else np.zeros(len(triangles), int)
        found, plant = (np.array(each, np.int8).take(slots, mode="clip") for each in (kinds, plants))
        if self._is_fixed(source, own):
            return found, np.full_like(plant, -1)
        if _is_one_skin(mesh):
            plant[:] = -1
        is_whole = len(slots) and (len(materials) == 1 or slots.min() == slots.max())
        material = materials[min(slots[0], len(materials) - 1)] if is_whole else None
        is_named_water = hints.says_water(own.name) and not (material and hints.says_dry(material.name))
        if is_whole and found[0] <= Substance.AIR and is_named_water:
            found[:] = Substance.NAMED_WATER
        if is_whole and self._is_sky(own, material, matrix, points):
            found[:] = Substance.SKY
        for kind in (Substance.WATER, Substance.NAMED_WATER) if found.max(initial=0) >= WATERS else ():
            is_wet = found == kind
            corners = np.nan_to_num(transform(matrix, points)[triangles[is_wet]], posinf=0, neginf=0)
            if not _could_be_water(corners, kind == Substance.WATER or kind in kinds):
                found[is_wet] = Substance.CLEAR if kind == Substance.WATER else Substance.SOLID
        return found, plant

    def suspects(
        self, source: bpy.types.Object, evaluated: bpy.types.Object, is_solid: Flags
    ) -> list[tuple[Clue, Flags]]:
        """Find those of a mesh's solid triangles that may yet be water, mist or grass, by how they lie in the set."""
        own, materials = evaluated.original, _materials(evaluated)
        is_whole = len(materials) == 1
        clues = [clue_of(own.name, each.name if each else "", self._traits(each), is_whole) for each in materials]
        if not any(clues) or self._is_fixed(source, own) or own.hide_render:
            return []
        slots = column(evaluated.data.loop_triangles, "material_index").clip(0, len(clues) - 1)
        distinct = dict.fromkeys(filter(None, clues))
        return [(clue, is_solid & np.array([each == clue for each in clues])[slots]) for clue in distinct]

    def solid_points(self, source: bpy.types.Object, evaluated: bpy.types.Object) -> Floats:
        """Return the (n, 3) points of a moving mesh that people must keep clear of, in its own space and units."""
        mesh, kinds = evaluated.data, np.array(self._of_slots(source, evaluated))
        is_solid = kinds <= SOLIDS
        if is_solid.all():
            return points_of(mesh)
        kept = is_solid.take(column(mesh.loop_triangles, "material_index"), mode="clip")
        return points_of(mesh)[np.unique(triangles_of(mesh)[kept])]

    def is_mote(self, source: bpy.types.Object, instance: bpy.types.DepsgraphObjectInstance, unit: float) -> bool:
        """Whether an instance is a small particle in flight, such as a raindrop. `unit` is metres per scene unit."""
        if not (system := instance.particle_system) or system.settings.type == "HAIR" or source in self._fixed:
            return False
        sizes = np.ptp(np.array(instance.object.bound_box), axis=0) * instance.matrix_world.to_scale()
        return bool(np.abs(sizes).max() * unit <= _LARGEST_MOTE)

    def _is_fixed(self, source: bpy.types.Object, own: bpy.types.Object) -> bool:
        return (source in self._fixed or own in self._fixed) and not (own in self._cutters and own.hide_render)

    def _of_slots(self, source: bpy.types.Object, evaluated: bpy.types.Object) -> list[int]:
        own, materials = evaluated.original, _materials(evaluated)
        if self._is_fixed(source, own):
            looks = map(self._traits, materials)
            return [Substance.CLEAR if traits.is_clear or traits.is_volume else Substance.SOLID for traits in looks]
        whole = self._of_object(source, evaluated)
        return [whole or self._of_material(own, material) for material in materials]

    def _of_object(self, source: bpy.types.Object, evaluated: bpy.types.Object) -> int | None:
        own = evaluated.original
        if own in self._cutters and (own.hide_render or not own.visible_camera):
            return Substance.AIR
        if own in self._cutters and own.display_type in ("WIRE", "BOUNDS"):
            return Substance.CUTTER
        for modifier in own.modifiers:
            if modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN":
                # Until a liquid is simulated, its domain is the bare box round it.
                is_liquid = modifier.domain_settings.domain_type == "LIQUID" and len(evaluated.data.vertices) > 8
                return Substance.WATER if is_liquid else Substance.AIR
        if not all(any(getattr(obj, f"visible_{ray}") for ray in _RAYS) for obj in (source, own)):
            return Substance.INVISIBLE
        return None

    def _of_material(self, own: bpy.types.Object, material: bpy.types.Material | None) -> int:
        traits, name = self._traits(material), material.name if material else ""
        names = own.name, name
        if water := _kind_of_water(own, name, traits):
            return water
        is_glass = any(map(hints.says_glass, names))
        if traits.is_volume or (traits.only_glows and not own.visible_camera):
            return Substance.AIR
        if traits.is_invisible and not (is_glass or own.hide_render):  # which is in the set only as a proxy
            return Substance.INVISIBLE
        if is_mist(own.name, name, traits):
            return Substance.HAZE
        if traits.is_cut:
            return Substance.CARD
        is_clear = traits.is_clear or hints.says_glass(name) or not own.visible_camera
        return Substance.CLEAR if is_clear else Substance.SOLID

    def _is_sky(
        self, own: bpy.types.Object, material: bpy.types.Material | None, matrix: Floats, points: Floats
    ) -> bool:
        is_named = hints.says_sky(own.name) or bool(material and hints.says_sky(material.name))
        if not (is_named or self._traits(material).only_glows) or not np.isfinite(points).all():
            return False
        size = np.ptp(transform(matrix, points), axis=0)
        return bool(size[:2].min() >= _LEAST_SKY and size[2] >= _LEAST_SKY / 4) and (is_named or _is_round(points))


def plan_area(corners: Floats) -> float:
    """Return the area of (triangles, 3, 3), seen from above."""
    return float(np.abs(normals_of(corners)[:, 2]).sum())


def _materials(evaluated: bpy.types.Object) -> list[bpy.types.Material | None]:
    return [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]


def _is_one_skin(mesh: bpy.types.Mesh) -> bool:
    """Whether its counts show a large connected surface, such as a terrain, which need not be searched for plants."""
    faces, edges = len(mesh.polygons), len(mesh.edges)
    pieces, open_edges = len(mesh.vertices) - edges + faces, 2 * edges - len(mesh.loops)  # the first is Euler's
    return faces > _LARGE_SKIN and pieces <= 2 and open_edges < 8 * faces**0.5


def _cutters_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    cuts = [each for each in obj.modifiers if each.type == "BOOLEAN" and each.operation != "UNION"]
    single = [each.object for each in cuts if each.operand_type == "OBJECT" and each.object]
    collections = [each.collection for each in cuts if each.operand_type == "COLLECTION" and each.collection]
    return single + [cutter for collection in collections for cutter in collection.all_objects if cutter != obj]


def _kind_of_water(own: bpy.types.Object, material: str, traits: ShaderTraits) -> int | None:
    names = own.name, material
    if any(map(hints.says_frozen, names)):
        return None
    is_named = hints.says_water(material, is_material=True)
    if is_named and len(own.material_slots) == 1 and not (traits.is_clear or hints.water_hint(own.name)):
        # A rug in the colour 'Ocean'. Where it lies may still show that it is water.
        is_named = not (hints.says_dry(own.name) or (hints.says_anything(own.name) and hints.may_be_a_colour(material)))
    is_ocean = any(each.type == "OCEAN" and each.show_render for each in own.modifiers) and not hints.says_dry(material)
    is_built = any(map(hints.says_glass, names)) or (len(own.material_slots) == 1 and hints.says_dry(own.name))
    is_clear_water = traits.is_water and (hints.says_water(own.name) or not is_built)
    if not (is_named or is_ocean or is_clear_water or any(map(hints.is_puddle, names))):
        return None
    if any(map(hints.says_puddle, names)):
        return Substance.PUDDLE
    return Substance.WATER if is_ocean or traits.is_water or traits.is_clear else Substance.NAMED_WATER


def _could_be_water(corners: Floats, is_sure: bool) -> bool:
    """A name alone may be that of a basin, or of a whole landscape, so then it must be a sheet or have a lid."""
    return plan_area(corners) >= _LEAST_WATER and (is_sure or is_flat_topped(corners))


def _is_round(points: Floats) -> bool:
    """Whether they lie on a sphere, or on a part of one."""
    points = points[:: len(points) // 2000 + 1].astype(np.float64)
    fit = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(axis=1), rcond=None)[0]
    radii = np.linalg.norm(points - fit[:3], axis=1)
    return len(np.unique(points[:, 2].round(3))) > 3 and bool(np.quantile(np.abs(radii / radii.mean() - 1), 0.9) < 0.02)
