"""Making a shot file's places, objects, ground labels and contacts in a scene."""

import math
from typing import Any

import bpy
import numpy as np

from ...base.files import presets_folder
from ...base.names import fold
from ...shot.places import Box, Disc, Line, Marks, Place, Surface
from ...shot.replays import Replay
from ...shot.things import TRIGGERS, Thing
from ...shotfile.writing import Document
from ...yaml_io.document import read_yaml_text
from ..props.box_objects import add_box
from ..props.set_items import VH_PG_replay, VH_PG_thing
from ..props.settings import fill_settings
from ..props.transforms import world_matrix, yaw_of
from ..scene.place_objects import MARK, add_drawn_place, add_place, add_place_from
from ..shot.things import VEHICLE_KEYS
from ..utils.blend_paths import blend_path
from ..utils.units import metres_per_unit
from .import_source import ShotSource, record

FOCUS_MARK = "vh_focus"  # on an empty that an import made, and that the next may replace


def import_places(source: ShotSource) -> None:
    for name, place in source.places.items():
        obj = source.place_objects[fold(name)] = _add_place(source, place)
        source.claim(obj, name)
        obj.vh.seeded_as = place.seed_name
        fill_settings(obj.vh, place)
        if isinstance(place, Marks):
            _face(source.scene, obj, place)


def _add_place(source: ShotSource, place: Place) -> bpy.types.Object:
    scene, unit, written = source.scene, metres_per_unit(source.scene), source.part("places", place.name)
    if isinstance(place, Disc):
        return _posed(add_place(scene, place.name), np.divide(place.at, unit), (place.radius,) * 3, 0)
    if isinstance(place, Box):
        middle, halves = np.add(place.high, place.low) / 2, np.subtract(place.high, place.low) / 2
        return _posed(add_place(scene, place.name, "BOX"), middle / unit, halves, place.turn)
    if "grid" in written:
        grid = add_place(scene, place.name, "GRID")
        grid.vh.columns, grid.vh.rows = (int(_number(count)) for count in written["grid"])
        spacing = np.broadcast_to(np.vectorize(_number)(written.get("spacing", 1)), 2)
        at = [_number(value) / unit for value in written["at"]]
        return _posed(grid, at, (*spacing, 1), _number(written.get("turn", 0)))
    shape = {Line: "PATH", Marks: "MARKS", Surface: "FACES"}[type(place)]
    if not (place.object or isinstance(place, Surface)):
        # Whole metres, so that the points lose no digit.
        middle = np.round(np.mean(place.points, axis=0))
        drawn = add_drawn_place(scene, place.name, shape, [tuple(point) for point in place.points - middle])
        return _posed(drawn, middle / unit, (1, 1, 1), 0)
    guide = source.set_object(place.object)
    if guide and place.object == place.name and guide.is_editable and (MARK in guide or guide.type == "CURVE"):
        guide[MARK], guide.vh.shape, guide.vh.source = True, shape, guide
        return guide
    return add_place_from(scene, place.name, shape, guide)


def _number(value: Any) -> float:
    return float(str(value).replace("_", "").replace("−", "-"))


def _posed(obj: bpy.types.Object, location: Any, scale: Any, yaw: float) -> bpy.types.Object:
    obj.location, obj.scale, obj.rotation_euler.z = location, scale, math.radians(yaw)
    return obj


def _face(scene: bpy.types.Scene, obj: bpy.types.Object, marks: Marks) -> None:
    obj.vh.facing = "NONE" if marks.facing is None else "OBJECT" if isinstance(marks.facing, tuple) else "ANGLE"
    if isinstance(marks.facing, tuple):
        obj.vh.focus = focus = bpy.data.objects.new(f"{obj.name} focus", None)
        focus.location, focus.empty_display_size = np.divide(marks.facing, metres_per_unit(scene)), 0.3
        focus[FOCUS_MARK] = True
        scene.collection.objects.link(focus)
    elif marks.facing is not None:
        angle = marks.facing - yaw_of(obj, world_matrix(obj))
        obj.vh.angle = angle if abs(angle) <= 360 else angle % 360


def import_things(source: ShotSource) -> None:
    listed = record(source.document.get("objects"))
    # A replay is a thing for each vehicle, and `user` may add one that is not listed.
    things = {thing.name: thing for thing in source.shot.things if fold(thing.name) in listed}
    for thing in things.values():
        if not thing.replay and (obj := _object_for(source, thing)):
            source.thing_objects[fold(thing.name)] = obj
    for thing in things.values():
        settings = source.scene.vh.things.add()
        settings.object = source.thing_objects.get(fold(thing.name))
        _fill_thing(source, thing, settings)


def _object_for(source: ShotSource, thing: Thing) -> bpy.types.Object | None:
    obj = source.set_object(thing.object) if thing.object else add_box(source.scene, thing)
    # A script or a behaviour's file holds no pointer, so the object takes the name by which they know it.
    if obj and (not thing.object or (fold(thing.object) != fold(thing.name) and _is_mentioned(source, thing.name))):
        source.claim(obj, thing.name)
    return obj


def _is_mentioned(source: ShotSource, name: str) -> bool:
    files = [file for file in source.shot.behaviour_files if file.parent != presets_folder() / "behaviours"]
    scripts = [record(owner).get("script", "") for owner in (source.document, *source.document["groups"])]
    texts = [*map(read_yaml_text, files), *map(str, scripts)]
    return any(fold(name).replace("_", " ") in fold(text).replace("_", " ") for text in texts)


def _fill_thing(source: ShotSource, thing: Thing, settings: VH_PG_thing) -> None:
    settings.event = thing.name if thing.trigger else ""
    fill_settings(settings, thing, but=() if thing.replay else VEHICLE_KEYS)
    settings.show = thing.show  # again, as setting `trigger` resets it
    if thing.trigger:
        settings.kind = "" if thing.kind == TRIGGERS else thing.kind
    settings.faces_travel = all(key.turn is None for key in thing.keys)
    if door := thing.door:
        settings.door = True
        fill_settings(settings, door)
        settings.opens_for = source.thing_objects.get(fold(door.opens_for or ""))
        if isinstance(door.knob, tuple):
            settings.use_knob_at, settings.knob_at = True, door.knob
        elif door.knob and settings.object:
            children = settings.object.children_recursive
            settings.knob = next((child for child in children if fold(child.name) == fold(door.knob)), None)
    if thing.replay:
        settings.replays, settings.name = True, thing.name
        fill_replay(settings.replay, thing.replay, record(source.part("objects", thing.name)["replay"]))


def fill_replay(settings: VH_PG_replay, replay: Replay, written: Document) -> None:
    fill_settings(settings, replay, but=() if "fps" in written else ["fps"])  # else that is the header's
    settings.file = blend_path(replay.file)
    settings.unit = written.get("unit", "auto").strip().upper()
    settings.use_first, settings.first = "first" in written, str(written.get("first", 0))
    for key in written.keys() & {"columns", "only"}:
        setattr(settings, key, ", ".join(map(str, written[key] if isinstance(written[key], list) else [written[key]])))


def fill_cost(settings: Any, cost: float) -> None:
    settings.never, settings.cost = math.isinf(cost), 1 if math.isinf(cost) else cost


def import_ground(source: ShotSource) -> None:
    for label in source.shot.ground:
        settings = source.scene.vh.labels.add()
        settings.name = label.name
        fill_cost(settings, label.cost)
        fill_settings(settings, label)
        covers = {
            "material": [source.block("materials", name) for name in label.materials],
            "attribute": label.attributes,
            "object": [source.set_object(name) for name in label.objects],
            "place": [source.place_objects[fold(place.name)] for place in label.places],
        }
        for by, chosen in ((by, chosen) for by, several in covers.items() for chosen in several):
            cover = settings.covers.add()
            cover.by = by.upper()
            setattr(cover, by, chosen)


def import_contacts(source: ShotSource) -> None:
    """Set up the shot's contacts, and its user."""
    shot, settings = source.shot, source.scene.vh
    for contact in shot.contacts:
        added = settings.contacts.add()
        _choose(source, added.first, contact.first)
        _choose(source, added.second, contact.second)
        fill_settings(added, contact)
    if shot.user and "user" in source.document:
        _choose(source, settings.user, shot.user)
        for thing in shot.things if not settings.user.object else ():
            if thing.name == shot.user and thing.object:
                settings.user.object, settings.user.word = source.set_object(thing.object), ""


def import_direction(source: ShotSource) -> None:
    direction, settings = source.shot.direction, source.scene.vh
    fill_settings(settings, direction)
    settings.sightlines.clear()
    settings.densities.clear()
    for line in direction.keep_clear:
        added = settings.sightlines.add()
        _choose(source, added.hero, line.hero)
        fill_settings(added, line)
    for density in direction.density:
        added = settings.densities.add()
        added.place = source.place_objects[fold(density.place.name)]
        fill_settings(added, density)


def _choose(source: ShotSource, body: Any, name: str) -> None:
    body.object = source.thing_objects.get(fold(name))
    body.word = "" if body.object else name
