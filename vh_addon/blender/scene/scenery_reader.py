"""The scenery that is read on one frame: the shapes of places that name an object, doors' knobs, and furniture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import bpy
import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import Line, Marks, Place, Surface
from ...shot.things import Thing
from ...world.geometry.scenery import Curve, Patch, Scenery
from ..stored.lookup import Lookup
from ..utils.evaluation import SHAPES, matrix_of, transform
from ..utils.hierarchy import Hierarchy
from ..utils.mesh_arrays import column, corner_values, painted_names, points_of, triangles_of
from ..utils.temp_scene import temporary

Guides = dict[Line | Marks | Surface, bpy.types.Object]

_LEAST_RESOLUTION = 12
_BENDING = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "WARP"}
_KNOB_WORDS = ("knob", "handle")
_TALLEST_FURNITURE = 2.0  # metres


def find_guides(places: Iterable[Place], lookup: Lookup) -> Guides:
    guides: Guides = {}
    for place in places:
        if isinstance(place, Line | Marks | Surface) and place.object:
            types = ("CURVE", "MESH") if isinstance(place, Line) else ("MESH",)
            if obj := lookup.object(place.object, place.origin, types):
                guides[place] = obj
    return guides


def read_place_shapes(guides: Guides, unit: float, lookup: Lookup) -> Scenery:
    """Read the places' shapes as they are on the current frame, in the world and in metres."""
    curves, vertices, patches = {}, {}, {}
    for place, obj in guides.items():
        evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        matrix = matrix_of(evaluated, unit)
        local, edges = _centre_line(obj) if obj.type == "CURVE" else _wire(evaluated.data)
        points = transform(matrix, local)
        if not (len(points) and np.isfinite(points).all()):
            lookup.add_mistake(
                place.origin, f"'{obj.name}' has no points, or one that is not a number. Model it again."
            )
        elif isinstance(place, Marks):
            vertices[place.name] = points
        elif isinstance(place, Surface):
            if patch := _patch(place, evaluated, points, lookup):
                patches[place.name] = patch
        elif curve := _chain(points, edges):
            curves[place.name] = curve
        else:
            lookup.add_mistake(
                place.origin,
                f"'{obj.name}' is not one unbroken line, as the place '{place.name}' needs. "
                "Give it a single spline, or a single chain of edges with no branches.",
            )
    return Scenery(curves, vertices, patches)


def _wire(mesh: bpy.types.Mesh) -> tuple[Floats, Ints]:
    return points_of(mesh), column(mesh.edges, "vertices", width=2)


def _centre_line(obj: bpy.types.Object) -> tuple[Floats, Ints]:
    """Evaluate a double that has no thickness."""
    with temporary(obj.data.copy()) as curve, temporary(obj.copy()) as double:
        double.data = curve
        curve.animation_data_clear()
        curve.dimensions, curve.bevel_object = "3D", None
        curve.bevel_depth = curve.extrude = curve.offset = 0
        for spline in curve.splines:
            spline.resolution_u = max(spline.resolution_u, _LEAST_RESOLUTION)
        for modifier in [modifier for modifier in double.modifiers if modifier.type not in _BENDING]:
            double.modifiers.remove(modifier)
        bpy.context.scene.collection.objects.link(double)
        mesh = double.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
        return _wire(mesh) if mesh else (np.empty((0, 3)), np.empty((0, 2), int))


def _chain(points: Floats, edges: Ints) -> Curve | None:
    """Order the points from the end with the lower number, if the edges make one line."""
    neighbours = defaultdict(list)
    for first, second in edges.tolist():
        neighbours[first].append(second)
        neighbours[second].append(first)
    if not neighbours or max(map(len, neighbours.values())) > 2:
        return None
    ends = [vertex for vertex, others in neighbours.items() if len(others) == 1]
    order = [min(ends or neighbours)]
    seen = set(order)
    while onward := [vertex for vertex in neighbours[order[-1]] if vertex not in seen]:
        order.append(min(onward))
        seen.add(order[-1])
    line = points[order]
    line = line[np.append(True, np.linalg.norm(np.diff(line, axis=0), axis=1) > 1e-6)]
    return Curve(line, not ends) if len(order) == len(neighbours) and len(line) > 1 else None


def _patch(place: Surface, evaluated: bpy.types.Object, points: Floats, lookup: Lookup) -> Patch | None:
    mesh = evaluated.data
    corners = points[triangles_of(mesh)]
    if not len(corners):
        lookup.add_mistake(place.origin, f"'{evaluated.name}' has no faces for the place '{place.name}'. Fill it.")
        return None
    if not place.weight:
        return Patch(corners, np.ones((len(corners), 3)))
    known, owner = painted_names(evaluated), f"'{evaluated.name}'"
    if (name := lookup.name(place.weight, known, "attribute or vertex group", place.origin, owner)) is None:
        return None
    weights = corner_values(evaluated, name)[column(mesh.loop_triangles, "loops", width=3)].clip(0, 1)
    if not weights.any():
        lookup.add_mistake(place.origin, f"'{name}' is 0 all over {owner}, so nobody can be placed. Paint some weight.")
    return Patch(corners, weights)


def read_knobs(
    named: dict[Thing, bpy.types.Object], hierarchy: Hierarchy, graph: bpy.types.Depsgraph, unit: float, lookup: Lookup
) -> Iterator[tuple[str, Floats]]:
    """Yield each door's name, and the middle of the child that it names, or else of one that is named like a knob."""
    for thing, head in named.items():
        if not thing.door or isinstance(thing.door.knob, tuple):
            continue
        children = {obj.name: obj for obj in hierarchy.of(head)[1:]}
        if thing.door.knob:
            name = lookup.name(thing.door.knob, children, "child", thing.origin, f"the door '{head.name}'")
        else:
            name = next((name for name in children if any(word in name.casefold() for word in _KNOB_WORDS)), None)
        if name:
            yield thing.name, _box_corners(children[name], graph, unit).mean(axis=0)


def furniture_bounds(objects: Iterable[bpy.types.Object], graph: bpy.types.Depsgraph, unit: float) -> Floats | None:
    """Return the (n, 2, 3) low and high corners, in metres, of those that are low enough to be furniture."""
    boxes = [_box_corners(obj, graph, unit) for obj in sorted(objects, key=lambda obj: obj.name) if obj.type in SHAPES]
    bounds = [(box.min(axis=0), box.max(axis=0)) for box in boxes if np.ptp(box[:, 2]) <= _TALLEST_FURNITURE]
    return np.array(bounds) if bounds else None


def _box_corners(obj: bpy.types.Object, graph: bpy.types.Depsgraph, unit: float) -> Floats:
    evaluated = obj.evaluated_get(graph)
    return transform(matrix_of(evaluated, unit), np.array(evaluated.bound_box))
