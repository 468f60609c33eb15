"""The settings of ground labels, objects, contacts, replays and direction, stored under `scene.vh`."""

from collections.abc import Iterator

import bpy
from bpy.props import CollectionProperty, EnumProperty, PointerProperty, StringProperty

from ...behaviour.registry import entries
from ...shot.direction import Density, Sightline
from ...shot.places import GroundLabel
from ...shot.replays import Replay
from ...shot.things import Contact, Door, Thing
from ..scene.names import kind_names
from ..scene.place_objects import is_place
from ..stored.ownership import is_baked
from .arguments import VH_PG_body, place_picker
from .places import painted_on
from .property_types import described, file_path, number, scene_object, suggested, suggestions, switch, unbaked, vector
from .renaming import Renamable, renamed
from .settings import with_settings

KINDS = suggestions(lambda self: kind_names(self.id_data))


def _is_body(obj: bpy.types.Object) -> bool:
    return not is_place(obj)


def _painted(self: bpy.types.PropertyGroup) -> Iterator[str]:
    return (name for obj in self.id_data.objects if not is_baked(obj) for name in painted_on(obj))


class Costed:
    cost: number("cost", GroundLabel.cost, "Cost", "How many metres of plain floor a metre of it is worth", soft_max=10)
    never: switch("Never", "People are neither led nor pushed onto it")


class VH_PG_cover(bpy.types.PropertyGroup):
    by: EnumProperty(
        items=[
            ("MATERIAL", "Material", "The faces with a material", "MATERIAL", 0),
            ("OBJECT", "Object", "The faces of an object and its children", "OBJECT_DATA", 1),
            ("ATTRIBUTE", "Attribute", "Where an attribute or vertex group is above a half", "GROUP_VERTEX", 2),
            ("PLACE", "Place", "The floor of a place", "SPHERE", 3),
        ],
        **described("By", "How the floor is chosen"),
    )
    material: unbaked(bpy.types.Material, "Material", "The label covers the faces with this material")
    object: scene_object("Object", "The label covers this object and its children", _is_body)
    attribute: suggested("Attribute", "An attribute or vertex group", _painted)
    place: place_picker("Place", "The label covers this place's floor")


def _label_renamed(self: "VH_PG_label", _context: bpy.types.Context) -> None:
    renamed(self, self.id_data.vh.labels, "label")


@with_settings(GroundLabel)
class VH_PG_label(Costed, Renamable, bpy.types.PropertyGroup):
    name: StringProperty(**described("Name", "What groups and behaviours call this ground", update=_label_renamed))
    covers: CollectionProperty(type=VH_PG_cover, name="Covers")


@with_settings(Replay)
class VH_PG_replay(bpy.types.PropertyGroup):
    file: file_path("A .csv, .tsv, .txt or .dat file with an id, a frame or time, x and y on each row")
    unit: EnumProperty(
        items=[
            ("AUTO", "Automatic", "As the file's header says, or else metres"),
            ("M", "Metres", ""),
            ("CM", "Centimetres", ""),
            ("MM", "Millimetres", ""),
            ("FT", "Feet", ""),
        ],
        **described("Unit", "The file's unit of length"),
    )
    use_first: switch("Set First Frame", "Choose where in the file the shot starts")
    # Text, as a time stamp has more digits than Blender's numbers hold.
    first: StringProperty(default="0", **described("First", "The file's frame, or time, that the shot starts on"))
    columns: StringProperty(**described("Columns", "A name for each column, with commas between: id, frame, x, y"))
    only: StringProperty(**described("Only", "The ids or groups to replay, with commas between. Empty: all"))


def _thing_renamed(self: "VH_PG_thing", _context: bpy.types.Context) -> None:
    renamed(self, self.id_data.vh.things, "target")


def _trigger_switched(self: "VH_PG_thing", _context: bpy.types.Context) -> None:
    self.show = not self.trigger
    if self.trigger and self.object and not self.event:
        self.event = self.object.name  # so that behaviours still hear it after the object is renamed


@with_settings(Thing, Door, kind=KINDS, trigger={"update": _trigger_switched})
class VH_PG_thing(Renamable, bpy.types.PropertyGroup):
    object: scene_object("Object", "An object of the scene. An empty, a camera or a light is a target only", _is_body)
    faces_travel: switch("Faces Its Travel", "A keyed box that is not turned points the way it moves", default=True)
    event: StringProperty(**described("Event", "What those who touch it get. Empty: its name"))

    door: switch("Door", "It opens by itself or by hand. A door that is keyed needs none of this")
    opens_for: scene_object("Opens For", "It opens for whoever touches this object, such as a trigger", _is_body)
    knob: scene_object(
        "Knob", "The child that people open it by. Empty: one named like a knob, or its free edge", _is_body
    )
    use_knob_at: switch("Knob at a Point", "Say where the knob is, in place of an object")
    knob_at: vector("Knob", "Where people take it, in metres in the world, as the door stands shut")

    replays: switch("Replayed", "Vehicles from a trajectory file, in place of an object")
    name: StringProperty(**described("Name", "What behaviours call these vehicles", update=_thing_renamed))
    replay: PointerProperty(type=VH_PG_replay, name="Replay")


def _response_chosen(self: "VH_PG_contact", _context: bpy.types.Context) -> None:
    self.avoid = self.response not in ("PASS", "EVENT")
    if self.response == "EVENT" and not self.event:
        self.event = self.second.choice


@with_settings(Contact, response={"update": _response_chosen}, call=suggestions(lambda _: entries("callback")))
class VH_PG_contact(bpy.types.PropertyGroup):
    first: PointerProperty(type=VH_PG_body, name="First")
    second: PointerProperty(type=VH_PG_body, name="Second")


class VH_PG_left_out(bpy.types.PropertyGroup):
    object: scene_object("Object", "People ignore this object and its children", _is_body)
    collection: unbaked(bpy.types.Collection, "Collection", "People ignore all that is in this collection")

    @property
    def block(self) -> bpy.types.ID | None:
        return self.collection or self.object


@with_settings(Sightline)
class VH_PG_sightline(bpy.types.PropertyGroup):
    hero: PointerProperty(type=VH_PG_body, name="Hero")


@with_settings(Density)
class VH_PG_density(bpy.types.PropertyGroup):
    place: place_picker("Place", "Where the density is held")


def leave_out(scene: bpy.types.Scene, block: bpy.types.Object | bpy.types.Collection) -> None:
    """Add an object or a collection to what is left out of the set, once."""
    if all(entry.block != block for entry in scene.vh.left_out):
        setattr(scene.vh.left_out.add(), block.id_type.lower(), block)
