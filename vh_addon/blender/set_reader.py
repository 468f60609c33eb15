"""The evaluated meshes of a scene as a soup of triangles in metres, with the scenery that a shot needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..shot.model import Shot, size_mistakes
from ..shot.places import Place
from ..shot.things import Thing
from ..world.doubts import set_doubts
from ..world.scenery import Scenery
from ..world.soup import MOST_TRIANGLES, Soup, join
from .animation import find_restless
from .evaluation import (
    FARTHEST,
    SHAPES,
    blinks,
    frame_kept,
    go_to,
    is_sound,
    matrix_of,
    mesh_instances,
    rendering_objects,
    shown,
    switched,
    transform,
)
from .families import Families, armature_of
from .ground_labels import Labeller
from .heroes import heroes_of
from .knobs import read_knobs
from .left_out import LEAVE_OUT, find_left_out, find_set_collection
from .lookup import Lookup
from .mesh_arrays import points_of, triangles_of
from .missing_files import missing_libraries, missing_textures
from .ownership import baked_crowds, is_baked
from .place_shapes import find_guides, read_shapes
from .sampling import sample_scene
from .surroundings import Surroundings, is_vast
from .track_reader import TrackReader, camera_track
from .understudies import cast_sources, sources_shown
from .watching import Watched, find_watches


class _Part(NamedTuple):
    source: bpy.types.Object
    corners: Floats
    labels: Ints
    unsound: int  # triangles that were left out


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def set_unit(scene: bpy.types.Scene, metres: float | None) -> None:
    if metres and metres != metres_per_unit(scene):
        units = scene.unit_settings
        units.system, units.scale_length = "METRIC" if units.system == "NONE" else units.system, metres


def frame_rate(scene: bpy.types.Scene) -> float:
    return round(scene.render.fps / scene.render.fps_base, 5)


def read_set(
    scene: bpy.types.Scene,
    collection: bpy.types.Collection | None,
    frame: int,
    shot: Shot | None = None,
    watched: Iterable[Watched] = (),
    leave_out: Iterable[str] = (),
) -> Soup:
    """All that is in the collection or, without one, all that renders. Characters, props and bakes are left out.

    With a shot, so is what moves, and the soup has labels and scenery. Raises one error that lists every mistake.
    """
    if mistakes := shot and shot.groups and size_mistakes(shot):  # before the scene is played through its frames
        raise InputError(*mistakes)
    crowds = baked_crowds(scene)
    # The last bake would be posed on every frame that is read.
    resting = [crowd for crowd in crowds if all(map(is_baked, crowd.all_objects))]
    with frame_kept(scene), switched(resting, "hide_viewport", True):
        if shot:
            with sources_shown(crowds):
                return _read_for_shot(scene, collection, frame, shot, watched)
        left_out = find_left_out(leave_out, Lookup(scene))
        members = {obj for obj in _candidates(collection) - left_out if not is_baked(obj) and not armature_of(obj)}
        with shown(members):
            unit = metres_per_unit(scene)
            return _soup(_parts(go_to(scene, frame), members, left_out, unit), set(), Scenery(), unit, [])


def _candidates(collection: bpy.types.Collection | None) -> set[bpy.types.Object]:
    if collection:
        return set(collection.all_objects) & set(bpy.context.view_layer.objects)
    return rendering_objects()


def _read_for_shot(
    scene: bpy.types.Scene, collection: bpy.types.Collection | None, frame: int, shot: Shot, watched: Iterable[Watched]
) -> Soup:
    lookup, unit, rendering = Lookup(scene, shot.origin), metres_per_unit(scene), rendering_objects()
    guides, watches = find_guides([*shot.places, *shot.noted_places], lookup), find_watches(scene, watched, lookup)
    named = _find_things(shot, lookup)
    families = Families(lookup.objects.values())
    baked = {obj for obj in scene.objects if is_baked(obj) or ((rig := armature_of(obj)) and is_baked(rig))}
    baked = baked.union(*map(families.of, set(heroes_of(scene, shot).values()) - set(named.values())))
    aids = {obj for obj in guides.values() if obj.type == "CURVE" or obj not in rendering}
    if shot.set_collection and not collection:
        collection = find_set_collection(scene, shot.set_collection, lookup)
    candidates, left_out = _candidates(collection), find_left_out(shot.leave_out, lookup)
    visible = (rendering | candidates) - baked - aids - left_out - cast_sources(scene, shot)
    members = {obj for obj in candidates & visible if not armature_of(obj)}

    restless = find_restless(baked)
    cameras = {scene.camera, *(marker.camera for marker in scene.timeline_markers)} - {None}
    wanted = cameras.union(*(families.of(head) for head in named.values()))
    suspects = {obj for obj in visible & restless if obj.type in SHAPES or obj.instance_collection}
    heads = {obj for obj in lookup.objects.values() if obj in restless or obj.type == "ARMATURE"}
    heads = {obj for obj in heads if not suspects.isdisjoint(families.of(obj))}
    owners = {watch.owner for watch in watches if isinstance(watch.owner, bpy.types.Object)}
    with shown(members | wanted | heads | owners | set(guides.values())):
        graph = go_to(scene, frame)
        parts = _parts(graph, members, left_out, unit, Labeller(shot.ground, members, families, graph, lookup))
        scenery = replace(read_shapes(guides, unit, lookup), knobs=read_knobs(named, families, graph, unit, lookup))
        lookup.raise_mistakes()
        corners = defaultdict(list)
        for part in parts:
            corners[part.source].append(part.corners)
        # A sea or a meadow stays in the set whatever it does, and is costly to play.
        vast = {obj for obj in suspects - wanted if obj in corners and is_vast(np.concatenate(corners[obj]))}
        idle = {obj for obj in vast - owners if obj.parent not in heads and not families.children[obj]}
        with switched(idle, "hide_viewport", True):
            samples = sample_scene(scene, shot, frame, unit, (wanted | heads) - idle, restless, vast, watches)

    surroundings = Surroundings(shot, scenery, corners)
    reader = TrackReader(samples, families, named, visible, set(corners), left_out, surroundings)
    scenery = replace(
        scenery,
        tracks=reader.read(shot.loose_objects),
        markers={marker.name: marker.frame for marker in sorted(scene.timeline_markers, key=lambda m: -m.frame)},
        camera=camera_track(samples),
        view=samples.view,
        properties={key: (samples.times, values) for key, values in samples.values.items()},
    )
    return _soup(parts, reader.taken, scenery, unit, shot.places)


def _find_things(shot: Shot, lookup: Lookup) -> dict[Thing, bpy.types.Object]:
    found = {thing: lookup.object(thing.object, thing.origin) for thing in shot.things if thing.object}
    return {thing: obj for thing, obj in found.items() if obj}


def _soup(read: list[_Part], moving: set[bpy.types.Object], scenery: Scenery, unit: float, places: list[Place]) -> Soup:
    parts = [part for part in read if part.source not in moving]
    labels = np.concatenate([np.empty(0, np.int32), *(part.labels for part in parts)])
    soup = join((part.source.name, part.corners) for part in parts)
    textures = missing_textures(image for image in bpy.data.images if not is_baked(image))
    warnings = (*missing_libraries(), *set_doubts(soup, unit, places), *_unsound(read), *textures)
    return replace(soup, labels=labels, scenery=replace(scenery, warnings=warnings))


def _unsound(parts: list[_Part]) -> list[str]:
    names = list(dict.fromkeys(part.source.name for part in parts if part.unsound))
    if not names:
        return []
    others = f" and {len(names) - 1} more" if names[1:] else ""
    return [
        f"Object '{names[0]}'{others}: {sum(part.unsound for part in parts):,} of the triangles were left out, as a "
        f"corner is not a number or is over {FARTHEST / 1000:,.0f} km away. Delete those vertices, or correct "
        "the object's transform."
    ]


def _parts(
    graph: bpy.types.Depsgraph,
    members: set[bpy.types.Object],
    left_out: set[bpy.types.Object],
    unit: float,
    labeller: Labeller | None = None,
) -> list[_Part]:
    present = {obj for obj in members if not (blinks(obj) and obj.evaluated_get(graph).hide_render)}
    _refuse_heavy(graph, present, left_out)
    parts = []
    for source, instance in mesh_instances(graph, present, left_out):
        mesh = instance.object.data
        points, triangles = transform(matrix_of(instance, unit), points_of(mesh)), triangles_of(mesh)
        labels = labeller.label(source, instance.object) if labeller else np.full(len(triangles), -1, np.int32)
        is_near = is_sound(points)
        sound = slice(None) if is_near.all() else is_near.all(axis=1)[triangles].all(axis=1)
        corners = points[triangles[sound]]
        parts.append(_Part(source, corners, labels[sound], len(triangles) - len(corners)))
    return parts


def _refuse_heavy(graph: bpy.types.Depsgraph, members: set[bpy.types.Object], left_out: set[bpy.types.Object]) -> None:
    """Counts before anything is copied, as a few instances can stand for more triangles than memory holds."""
    counts, total = Counter[str](), 0
    for source, instance in mesh_instances(graph, members, left_out):
        mesh = instance.object.data
        triangles = len(mesh.loops) - 2 * len(mesh.polygons)
        counts[source.name] += triangles
        total += triangles
        if total > MOST_TRIANGLES:
            raise InputError(
                f"Object '{counts.most_common(1)[0][0]}' takes the set past the limit of {MOST_TRIANGLES:,} triangles. "
                f"Use a lighter stand-in for it, or {LEAVE_OUT}."
            )
