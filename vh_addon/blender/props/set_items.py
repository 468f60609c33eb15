"""The settings of ground labels, objects, contacts and replays, stored under `scene.vh`."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatVectorProperty, PointerProperty, StringProperty

from ...behaviour.registry import entries
from ...shot.model import LIMITS
from ...shot.places import GroundLabel
from ...shot.replays import Replay
from ...shot.things import Door, Thing
from ..scene.names import kind_names
from ..scene.place_objects import is_place
from ..stored.ownership import is_baked
from .arguments import VH_PG_body, place_picker
from .kinds import described, file_path, hidden_text, number, ranged, scene_object, stamp, suggested, switch
from .places import painted_on
from .renaming import renamed


def _vector(name: str, description: str, limit: str = "coordinate", subtype: str = "XYZ", **others: Any) -> Any:
    low, high = LIMITS[limit]
    return FloatVectorProperty(min=low, max=high, subtype=subtype, **described(name, description, **others))


def kind_name() -> Any:
    description = "A name that several groups or objects share, for targets and contacts"
    return suggested("Kind", description, lambda self: kind_names(self.id_data))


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
    material: PointerProperty(
        type=bpy.types.Material,
        poll=lambda _self, material: not is_baked(material),
        **described("Material", "The label covers the faces with this material"),
    )
    object: scene_object("Object", "The label covers this object and its children", _is_body)
    attribute: suggested("Attribute", "An attribute or vertex group", _painted)
    place: place_picker("Place", "The label covers this place's floor")


def _label_renamed(self: "VH_PG_label", _context: bpy.types.Context) -> None:
    renamed(self, self.id_data.vh.labels, "label")


class VH_PG_label(Costed, bpy.types.PropertyGroup):
    name: StringProperty(**described("Name", "What groups and behaviours call this ground", update=_label_renamed))
    known_as: hidden_text("The name that its users hold")
    covers: CollectionProperty(type=VH_PG_cover, name="Covers")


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
    use_fps: switch("Set Frame Rate", "Give the file's frame rate, in place of its header's")
    fps: ranged((0.01, 1000), 25, "Frame Rate", "The file's frames a second")
    use_first: switch("Set First Frame", "Choose where in the file the shot starts")
    # Text, as a time stamp has more digits than Blender's numbers hold.
    first: StringProperty(default="0", **described("First", "The file's frame, or time, that the shot starts on"))
    columns: StringProperty(**described("Columns", "A name for each column, with commas between: id, frame, x, y"))
    only: StringProperty(**described("Only", "The ids or groups to replay, with commas between. Empty: all"))
    offset: _vector("Offset", "Metres added after the turn. Z picks the storey")
    turn: number("turn", 0, "Turn", "Degrees anticlockwise about the file's origin")
    gap: ranged((0.05, 1e6), Replay.gap, "Gap", "Seconds without a sample after which one has left")
    smooth: ranged((0, 10), Replay.smooth, "Smooth", "Seconds over which noise is averaged out")


def _thing_renamed(self: "VH_PG_thing", _context: bpy.types.Context) -> None:
    renamed(self, self.id_data.vh.things, "target")


def _trigger_switched(self: "VH_PG_thing", _context: bpy.types.Context) -> None:
    stamp(self.id_data)
    self.show = not self.trigger
    if self.trigger and self.object and not self.event:
        self.event = self.object.name  # so that behaviours still hear it after the object is renamed


class VH_PG_thing(bpy.types.PropertyGroup):
    object: scene_object("Object", "An object of the scene. An empty, a camera or a light is a target only", _is_body)
    kind: kind_name()
    title: StringProperty(**described("Title", "What someone who describes it says first"))
    description: StringProperty(**described("Description", "What someone who describes it says"))
    active: switch("Active", "People sense it and touch it", default=True)
    show: switch("Renders", "It renders in the bake", default=True)
    fixed: switch("Fixed", "Keep it in the set, solid, though it is animated or looks like fog, grass or water")
    faces_travel: switch("Faces Its Travel", "A keyed box that is not turned points the way it moves", default=True)
    trigger: switch("Trigger", "People pass through it, and get an event", update=_trigger_switched)
    event: StringProperty(**described("Event", "What those who touch it get. Empty: its name"))

    door: switch("Door", "It opens by itself or by hand. A door that is keyed needs none of this")
    slide: _vector("Slide", "How far it slides, in metres along the world's axes")
    swing: number("turn", 90, "Swing", "Degrees anticlockwise about its origin, or about a Box's -X end")
    opens_for: scene_object("Opens For", "It opens for whoever touches this object, such as a trigger", _is_body)
    opens_on: StringProperty(**described("Opens On", "An event that opens it"))
    seconds: number("door seconds", Door.seconds, "Time", "The seconds that it takes to open")
    stay: number("seconds", Door.stay, "Stay", "The seconds that it stays open")
    knob: scene_object(
        "Knob", "The child that people open it by. Empty: one named like a knob, or its free edge", _is_body
    )
    use_knob_at: switch("Knob at a Point", "Say where the knob is, in place of an object")
    knob_at: _vector("Knob", "Where people take it, in metres in the world, as the door stands shut")

    replays: switch("Replayed", "Vehicles from a trajectory file, in place of an object")
    name: StringProperty(**described("Name", "What behaviours call these vehicles", update=_thing_renamed))
    known_as: hidden_text("The name that its users hold")
    replay: PointerProperty(type=VH_PG_replay, name="Replay")
    size: _vector("Size", "Each vehicle's length, width and height, in metres", "size", default=(4.4, 1.8, 1.5))
    round: switch("Round", "Each is a post, not a box")
    colour: _vector("Colour", "The vehicles' colour", "chance", "COLOR", default=Thing.colour)


def _response_chosen(self: "VH_PG_contact", _context: bpy.types.Context) -> None:
    stamp(self.id_data)
    self.avoid = self.response not in ("PASS", "EVENT")
    if self.response == "EVENT" and not self.event:
        self.event = self.second.choice


class VH_PG_contact(bpy.types.PropertyGroup):
    first: PointerProperty(type=VH_PG_body, name="First")
    second: PointerProperty(type=VH_PG_body, name="Second")
    response: EnumProperty(
        items=[
            ("SLIDE", "Slide", "They slide past each other"),
            ("BLOCK", "Block", "Whoever moves into the other stops dead"),
            ("PUSH", "Push", "The first keeps its line, and the second gives way"),
            ("PASS", "Pass", "They go through each other"),
            ("EVENT", "Event", "They go through each other, and get an event"),
        ],
        **described("Response", "What happens when they touch", update=_response_chosen),
    )
    avoid: switch("Avoid", "They steer clear of each other before they touch", default=True)
    event: StringProperty(**described("Event", "An event that both get as a touch begins"))
    call: suggested("Callback", "A registered callback to run as a touch begins", lambda _: entries("callback"))


class VH_PG_left_out(bpy.types.PropertyGroup):
    object: scene_object("Object", "People ignore this object and its children", _is_body)
    collection: PointerProperty(
        type=bpy.types.Collection,
        poll=lambda _self, collection: not is_baked(collection),
        **described("Collection", "People ignore all that is in this collection"),
    )

    @property
    def block(self) -> bpy.types.ID | None:
        return self.collection or self.object


CLASSES = (VH_PG_left_out, VH_PG_cover, VH_PG_label, VH_PG_replay, VH_PG_thing, VH_PG_contact)


def leave_out(scene: bpy.types.Scene, block: bpy.types.Object | bpy.types.Collection) -> None:
    if all(entry.block != block for entry in scene.vh.left_out):
        setattr(scene.vh.left_out.add(), block.id_type.lower(), block)
