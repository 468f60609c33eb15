"""The evaluated meshes of a scene as a soup of triangles in metres, with the scenery that a shot needs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import bpy
import numpy as np

from ...base.errors import InputError
from ...shot.model import Shot, size_mistakes
from ...world.classify.fords import cover_of, find_fords
from ...world.geometry.scenery import Scenery
from ...world.geometry.set_warnings import set_warnings
from ...world.geometry.soup import Soup, join
from ..files.missing_files import missing_libraries, missing_textures
from ..stored.heroes import heroes_of
from ..stored.lookup import Lookup
from ..stored.ownership import baked_crowds, is_baked
from ..stored.source_visibility import cast_sources, sources_shown
from ..utils.animated import find_animated
from ..utils.evaluation import FARTHEST, SHAPES, frame_kept, go_to, rendering_objects, shown, switched
from ..utils.hierarchy import Hierarchy, armature_of
from ..utils.units import metres_per_unit
from .ground_labels import Labeller
from .left_out import find_left_out, find_set_collection
from .materials.guesses import guess_notices, settle_guesses, waters_of
from .materials.solids import PlacedFaces, SolidReader, Solids
from .materials.substances import Substances
from .moving_set import find_drifts, may_travel
from .sampling import Outlines, sample_scene
from .scenery_reader import find_guides, furniture_bounds, read_knobs, read_place_shapes
from .surroundings import Surroundings, is_vast, spots_of
from .track_reader import TrackReader, camera_track
from .watched_properties import Watched, find_watches


def read_set(
    scene: bpy.types.Scene,
    collection: bpy.types.Collection | None,
    frame: int,
    shot: Shot | None = None,
    watched: Iterable[Watched] = (),
    leave_out: Iterable[str] = (),
    fixed: Iterable[bpy.types.Object] = (),
) -> Soup:
    """Read what is solid of the collection or, without one, of all that renders, as world triangles in metres.

    The cast, props and bakes are left out. With a shot, so is what moves, and the soup has labels and scenery. Without
    one, so is every rigged mesh, and `leave_out` and `fixed` stand for the shot's. One error lists every mistake.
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
            go_to(scene, frame)
            unit, fixed = metres_per_unit(scene), {obj for head in fixed for obj in (head, *head.children_recursive)}
            solids = SolidReader(Substances(scene, members, left_out, fixed), unit).read(members)
            settle_guesses(solids, np.empty((0, 3)))
            return _soup(solids, set(), Scenery(), unit, Shot(()))


def _candidates(collection: bpy.types.Collection | None) -> set[bpy.types.Object]:
    if collection:
        return set(collection.all_objects) & set(bpy.context.view_layer.objects)
    return rendering_objects()


def _read_for_shot(
    scene: bpy.types.Scene, collection: bpy.types.Collection | None, frame: int, shot: Shot, watched: Iterable[Watched]
) -> Soup:
    lookup, unit, rendering = Lookup(scene, shot.origin), metres_per_unit(scene), rendering_objects()
    guides, watches = find_guides([*shot.places, *shot.noted_places], lookup), find_watches(scene, watched, lookup)
    named = {each: obj for each in shot.things if each.object and (obj := lookup.object(each.object, each.origin))}
    hierarchy = Hierarchy(lookup.objects.values())
    baked = {obj for obj in scene.objects if is_baked(obj) or ((rig := armature_of(obj)) and is_baked(rig))}
    baked = baked.union(*map(hierarchy.of, set(heroes_of(scene, shot).values()) - set(named.values())))
    aids = {obj for obj in guides.values() if obj.type == "CURVE" or obj not in rendering}
    if shot.set_collection and not collection:
        collection = find_set_collection(scene, shot.set_collection, lookup)
    candidates, left_out = _candidates(collection), find_left_out(shot.leave_out, lookup)
    visible = (rendering | candidates) - baked - aids - left_out - cast_sources(scene, shot)
    # A rigged mesh that stands still is part of the set, unless the shot names it.
    of_things = {obj for head in named.values() for obj in hierarchy.of(head)}
    members = (candidates & visible) - set(filter(armature_of, of_things))
    fixed = {obj for thing, head in named.items() if thing.fixed for obj in hierarchy.of(head)}
    substances = Substances(scene, lookup.objects.values(), left_out, fixed)

    restless = find_animated(baked)
    cameras = {scene.camera, *(marker.camera for marker in scene.timeline_markers)} - {None}
    wanted = cameras | of_things
    suspects = {obj for obj in visible & restless if obj.type in SHAPES or obj.instance_collection}
    heads = {obj for obj in lookup.objects.values() if obj in restless or obj.type == "ARMATURE"}
    heads = {obj for obj in heads if not suspects.isdisjoint(hierarchy.of(obj))}
    owners = {watch.owner for watch in watches if isinstance(watch.owner, bpy.types.Object)}
    with shown(members | wanted | heads | owners | set(guides.values())):
        graph = go_to(scene, frame)
        labeller = Labeller(shot.ground, members, hierarchy, lookup)
        scenery = replace(
            read_place_shapes(guides, unit, lookup),
            knobs=dict(read_knobs(named, hierarchy, graph, unit, lookup)),
            dressing=furniture_bounds(rendering - members - baked - aids, graph, unit),
        )
        lookup.raise_mistakes()
        solids, spots = SolidReader(substances, unit, labeller).read(members), spots_of(shot, scenery)
        settle_guesses(solids, spots)
        corners = defaultdict(list)
        for part in solids.parts:
            corners[part.source].append(part.corners)
        passed = solids.sources - set(corners)
        # A sea or a meadow stays in the set whatever it does, and is costly to play.
        vast = {obj for obj in suspects - wanted if obj in corners and is_vast(np.concatenate(corners[obj]))}
        idle = {obj for obj in vast if not may_travel(obj) and obj.parent not in heads} | (passed & suspects - wanted)
        idle = {obj for obj in idle - owners if not hierarchy.children[obj]}
        stiff = vast | {obj for obj in solids.plants if not armature_of(obj)}  # plants may wave as far as they like
        with switched(idle, "hide_viewport", True):
            played, outlines = (wanted | heads) - idle, Outlines(substances, wanted, unit)
            samples = sample_scene(scene, shot, frame, unit, played, restless, stiff, watches, outlines)
        surroundings = Surroundings(shot.floors, spots, corners)
        reader = TrackReader(samples, hierarchy, named, visible - passed, set(corners), left_out, passed, surroundings)
        scenery = replace(
            scenery,
            tracks=reader.read(shot.loose_objects),
            drifts=tuple(find_drifts(members - passed - reader.taken, corners, samples, frame, unit)),
            markers={marker.name: marker.frame for marker in sorted(scene.timeline_markers, key=lambda m: -m.frame)},
            camera=camera_track(samples),
            view=samples.view,
            properties={key: (samples.times, values) for key, values in samples.values.items()},
        )
    return _soup(solids, reader.taken, scenery, unit, shot)


def _soup(solids: Solids, moving: set[bpy.types.Object], scenery: Scenery, unit: float, shot: Shot) -> Soup:
    parts, others = ([part for part in each if part.source not in moving] for each in (solids.parts, solids.others))
    named = [(part.source.name, part.corners) for part in parts]
    soup = join(named)
    waters = waters_of(others)
    plants = {obj.name: height for obj, height in solids.plants.items() if obj not in moving}
    notices = [*solids.notices, *guess_notices(others, plants, waters, soup.corners)]
    if fords := list(find_fords(waters, shot.ground, scenery, soup.corners)):
        soup = join([*named, *fords])
    added = sum(len(corners) for _, corners in fords)
    labels = np.concatenate([*(part.labels for part in parts), np.full(added, -1, np.int32)])
    is_clear = np.concatenate([*(part.is_clear for part in parts), np.ones(added, np.bool_)])
    textures = missing_textures(image for image in bpy.data.images if not is_baked(image))
    warnings = (*missing_libraries(), *set_warnings(soup, unit, shot.places), *_unsound(solids.parts), *textures)
    scenery = replace(scenery, warnings=(*warnings, *notices), see_through=is_clear if is_clear.any() else None)
    return replace(soup, labels=labels, scenery=scenery, waters=waters, cover=cover_of(solids.roots))


def _unsound(parts: list[PlacedFaces]) -> list[str]:
    names = list(dict.fromkeys(part.source.name for part in parts if part.unsound))
    if not names:
        return []
    others = f" and {len(names) - 1} more" if names[1:] else ""
    return [
        f"Object '{names[0]}'{others}: {sum(part.unsound for part in parts):,} of the triangles were left out, as a "
        f"corner is not a number or is over {FARTHEST / 1000:,.0f} km away. Delete those vertices, or correct "
        "the object's transform."
    ]
