"""The schema of a shot file, from the readers' keys."""

from ...behaviour.registry import entries
from ...shot.joints import ANY
from ...shot.model import FORMAT_VERSION
from ...shot.output import DETAILS, MODES, TOLERANCES
from ...shot.things import RESPONSES
from ...shot.units import UNITS
from ..readers.characters import CHARACTER_KEYS, CLIP_KEYS, PROP_KEYS
from ..readers.direction import DENSITY_KEYS, DIRECTION_KEYS, SIGHTLINE_KEYS
from ..readers.groups import GROUP_KEYS, SENSES
from ..readers.joints import ANGLE_KEYS, LIMIT_KEYS
from ..readers.places import LABEL_KEYS, SHAPES
from ..readers.replays import REPLAY_KEYS
from ..readers.shot import SHOT_KEYS
from ..readers.things import DOOR_KEYS, THING_KEYS
from .behaviours import USE
from .fragments import (
    AMOUNT,
    FLAG,
    OPERATION,
    POINT,
    TEXT,
    Described,
    Schema,
    either,
    list_of,
    named,
    number,
    one_or_more,
    record,
    ref,
    span,
    words,
)
from .notes import TAKES, note_schema

_NAMES, _COST = one_or_more(TEXT), either(number("cost"), words(["never"]))
_SHARES = one_or_more(either(TEXT, named(number("weight"))))
_SCRIPT = either(TEXT, list_of(either(TEXT, {"type": "object"})))
_SETS = list_of(one_or_more(either(TEXT, {"type": "null"})))
_SEEDED_AS = (TEXT, "The name that it had before, which goes on seeding its random choices.")
_FLOORS: Described = {
    "step": (number("step"), "The highest step that one can take, in metres."),
    "slope": (number("slope"), "The steepest floor, in degrees."),
    "headroom": (number("headroom"), "The lowest ceiling that anyone walks under; by default, their own height."),
    "cell": (number("cell"), "The size of a floor cell, in metres; by default chosen from the set's area."),
}
_OUTPUT: Described = {
    "mode": (words(MODES), "Rigs with actions, instances, or rigs for only those who are largest on camera."),
    "rigs": (number("count", whole=True), "The most rigs that `auto` gives."),
    "promote": (one_or_more(number("count", whole=True)), "The ids of agents who get a rig in any mode."),
    "poses": (number("poses", whole=True), "The most posed meshes that instances have of each body."),
    "tolerance": (number(TOLERANCES), "Metres by which leaving out keys may move the skin. 0 keys every frame."),
    "detail": (number(DETAILS), "The share of the picture's height from which fingers and faces move. 0: always."),
}
_DEGREES = number(ANY)
_ANGLES: Described = {
    "bend": (span(ANY), "Degrees forwards, or the way that the joint folds."),
    "side": (span(ANY), "Degrees outwards; for the spine, to the left."),
    "twist": (span(ANY), "Degrees about the bone, outwards; for the spine, to the left."),
}
_LIMIT: Described = {
    **_ANGLES,
    "cone": (number((0, 180)), "The most degrees between the bone and the axis."),
    "axis": (list_of(_DEGREES, 2), "The cone's middle, as [bend, side]."),
}
_KEY_POSES = named(named(either(_DEGREES, list_of(_DEGREES, 3), record(ANGLE_KEYS, _ANGLES))))
_FRAMES = list_of(number("frame", whole=True), 2)
_SIGHTLINE: Described = {
    "hero": (TEXT, "An object, a group or a kind."),
    "width": (number("sightline"), "How wide the line is, in metres."),
    "frames": (_FRAMES, "The first and the last frame on which it is kept clear; all, if left out."),
}
_DENSITY: Described = {
    "most": (number("density"), "People per m² beyond which others wait outside; the target, if left out."),
    "target": (number("density"), "People per m² that the groups with a `rate` that go there keep up."),
}
_DIRECTION: Described = {
    "keep_clear": (
        one_or_more(either(TEXT, record(SIGHTLINE_KEYS, _SIGHTLINE, ["hero"]))),
        "Heroes whom nobody may hide from the camera.",
    ),
    "out_of_view": (FLAG, "Whether people appear and vanish only where the camera does not see them."),
    "density": (named(either(number("density"), record(DENSITY_KEYS, _DENSITY))), "People per m², by place."),
}
_SHOT: Described = {
    **TAKES,
    "version": ({"const": FORMAT_VERSION}, "The format's version."),
    "scene": (TEXT, "The set: a .blend, .obj, .glb, .gltf or .fbx file. Flat ground, if left out."),
    "scene_unit": (words(UNITS), "The unit that the set was modelled in; by default the .blend's own, else metres."),
    "set_collection": (TEXT, "The collection that holds the floors and walls; all that renders, if left out."),
    "leave_out": (_NAMES, "Objects and collections that are neither floor nor obstacle. They still render."),
    "frames": (_FRAMES, "The first and the last frame."),
    "fps": (number("fps"), "Frames a second; by default the .blend's own, else 24."),
    "seed": (number("seed", whole=True), "Another seed gives another crowd."),
    "pre_roll": (number("pre_roll"), "Seconds simulated before the first frame, so that it is already busy."),
    "direction": (record(DIRECTION_KEYS, _DIRECTION), "What is asked of the whole crowd, in the terms of the shot."),
    "floors": (record(_FLOORS, _FLOORS), "What counts as walkable."),
    "characters": (named(either(TEXT, ref("character"))), "Characters by name. `mannequin` is built in."),
    "places": (named(ref("place")), "Parts of the floor, by name."),
    "ground": (named(ref("label")), "Kinds of ground, by name."),
    "objects": (named(either(TEXT, ref("object"))), "Objects that people heed, by name."),
    "contacts": (list_of(ref("contact")), "What happens when two bodies meet."),
    "groups": (list_of(ref("group")), "The people."),
    "user": (TEXT, "The object or group that behaviours know as `user`; the camera, if left out."),
    "skills": (one_or_more(either(TEXT, named(_KEY_POSES))), "Skills for `perform` by name, or files of them."),
    "script": (_SCRIPT, "What happens, in English or as a list of steps, for any of the groups."),
    "output": (record(_OUTPUT, _OUTPUT), "How to bake."),
}
_CHARACTER: Described = {
    "file": (TEXT, "The file that holds it."),
    "armature": (TEXT, "Its armature, in the file or the scene."),
    "height": (span("height"), "In metres; as modelled, if left out."),
    "clips": (one_or_more(either(TEXT, named(one_or_more(ref("clip"))))), "Clips by role, or `auto`."),
    "bones": (named(TEXT), "Corrections to the mapping: a bone for each H-Anim joint."),
    "meshes": (_SETS, "Sets of meshes. Each copy shows one of each set."),
    "materials": (_SETS, "Sets of materials. The first of each is swapped for any of the set."),
    "joints": (named(record(LIMIT_KEYS, _LIMIT)), "Limits by H-Anim joint, in place of the usual ones."),
    "props": (one_or_more(ref("prop")), "Objects that some copies carry."),
}
_CLIP: Described = {
    "file": (TEXT, "The file that holds it; the character's own, if left out."),
    "action": (TEXT, "Which of the file's actions."),
    "weight": (number("weight"), "Its share among the clips of its role."),
}
_PROP: Described = {
    "file": (TEXT, "The file that holds it."),
    "object": (TEXT, "Which of the file's objects."),
    "bone": (TEXT, "The bone or H-Anim joint that carries it."),
    "chance": (number("chance"), "The share of copies that carry it."),
}
_PLACE: Described = {
    "seeded_as": _SEEDED_AS,
    "at": (POINT, "The middle of a disc or grid."),
    "radius": (number("place radius"), "The disc's radius, in metres."),
    "box": (list_of(POINT, 2), "The floor between two corners."),
    "turn": (number("turn"), "Degrees anticlockwise."),
    "path": (list_of(POINT), "A strip of floor through these points."),
    "curve": (TEXT, "A strip of floor along this curve object."),
    "width": (number("width"), "The strip's width, in metres."),
    "loop": (FLAG, "Whether the strip closes."),
    "points": (list_of(POINT), "Spots for one person each."),
    "vertices": (TEXT, "A spot at each vertex of this mesh."),
    "grid": (list_of(number("grid", whole=True), 2), "Spots in [columns, rows]."),
    "spacing": (span("spacing"), "Metres between the grid's spots."),
    "facing": (either(number("turn"), POINT), "Degrees anticlockwise from +X, or a point to look at."),
    "faces": (TEXT, "The floor at this mesh's faces."),
    "weight": (TEXT, "A vertex group or attribute that says how thickly people are placed."),
}
_LABEL: Described = {
    "material": (_NAMES, "Faces with these materials."),
    "attribute": (_NAMES, "Faces where these attributes or vertex groups are above a half."),
    "object": (_NAMES, "The faces of these objects."),
    "place": (_NAMES, "The floor of these places."),
    "cost": (_COST, "How many metres of plain floor a metre of it is worth, or `never`."),
}
_THING: Described = {
    "title": (TEXT, "What `describe` says first."),
    "description": (TEXT, "What `describe` says of it."),
    "object": (TEXT, "Its name in the scene."),
    "size": (list_of(number("size"), 3), "Length, width and height, in metres."),
    "round": (FLAG, "A cylinder, not a box."),
    "ball": (FLAG, "A ball, not a box."),
    "at": (POINT, "The middle of its underside."),
    "turn": (number("turn"), "Degrees anticlockwise; if left out, it faces the way it travels."),
    "keys": (named(list_of(number("coordinate"))), "By frame: [x, y, z] or [x, y, z, turn]."),
    "colour": (list_of(number("chance"), 3), "Red, green and blue, from 0 to 1."),
    "kind": (TEXT, "A name that it shares with others, for behaviours and contacts."),
    "trigger": (FLAG, "People pass through it, which raises an event of its name."),
    "active": (FLAG, "Whether people sense and touch it."),
    "show": (FLAG, "Whether it renders."),
    "fixed": (FLAG, "Whether it is a solid part of the set, though it moves or looks like fog, grass or water."),
    "door": (ref("door"), "How it opens, by itself or by hand."),
    "replay": (ref("replay"), "A trajectory file, with one vehicle for each id."),
}
_REPLAY: Described = {
    "file": (TEXT, "A .csv, .tsv, .txt or .dat file of trajectories."),
    "unit": (words(UNITS), "The unit of its positions; the header's, else metres."),
    "fps": (number((0.01, 1000)), "Its frame rate; the header's, if left out."),
    "columns": (list_of(TEXT), "A name for each column, in order."),
    "only": (_NAMES, "The ids or groups to replay; all, if left out."),
    "first": ({"type": "number"}, "The file's frame, or time, that the shot starts on."),
    "offset": (POINT, "Metres to add, after the turn."),
    "turn": (number("turn"), "Degrees anticlockwise about the file's origin."),
    "gap": (number((0.05, 1e6)), "Seconds without a sample after which one has left."),
    "smooth": (number((0, 10)), "Seconds over which to average out noise."),
}
_DOOR: Described = {
    "slide": (POINT, "How far it slides, in metres."),
    "swing": (number("turn"), "How far it swings, in degrees anticlockwise."),
    "opens_for": (TEXT, "It opens while someone touches this object."),
    "opens_on": (TEXT, "It opens on this event."),
    "seconds": (number("door seconds"), "How long it takes to open."),
    "stay": (number("seconds"), "Seconds that it stays open after the last call."),
    "knob": (either(TEXT, POINT), "Where a hand takes it: a child object, or a point as the door stands shut."),
}
_SENSES: Described = {
    "sight": (number("range"), "How far one sees, in metres."),
    "view": (number("view"), "The angle of view from side to side, in degrees."),
    "vertical": (number("vertical"), "The angle of view from top to bottom, in degrees."),
    "hearing": (number("range"), "How far one hears movement, in metres."),
    "memory": (number("seconds"), "Seconds for which one remembers what was sensed."),
}
_GROUP: Described = {
    **USE,
    "name": (TEXT, "The group's name."),
    "seeded_as": _SEEDED_AS,
    "count": (number("count", whole=True), "How many people."),
    "character": (_SHARES, "Who plays them: a name, a list, or names with weights."),
    "spawn": (TEXT, "The place where they start."),
    "goal": (_SHARES, "The place to walk to; of several, each draws one by weight."),
    "arrive_on": (span("frame", whole=True), "The frame on which they enter their goal, or else their exit."),
    "do": (OPERATION, "What they do, after reaching any goal."),
    "script": (_SCRIPT, "What they do next, in English or as a list of steps."),
    "exit": (_SHARES, "The place where they leave the shot, when they are done."),
    "speed": (span("speed"), "In m/s."),
    "radius": (number("radius"), "The body's radius, in metres."),
    "height": (span("height"), "In metres; the character's own, if left out."),
    "kind": (TEXT, "A name that it shares with other groups, for behaviours and contacts."),
    "active": (FLAG, "Whether others sense and touch them."),
    "show": (FLAG, "Whether they render."),
    "output": (words(MODES), "What a bake makes of them, in place of the shot's `mode`."),
    "rate": (number("rate"), "People who appear a second; all at once, if left out."),
    "start": (number("seconds"), "Seconds before the first appears."),
    "party": (span("party", whole=True), "How many walk together."),
    "costs": (named(_COST), "The costs of labelled ground, in place of the shot's."),
    "senses": (record(SENSES, _SENSES), "What they see, hear and remember."),
    "data": (named(AMOUNT), "Variables of each agent."),
    "group_data": (named(AMOUNT), "Variables that the group shares."),
    "controllers": (one_or_more(ref("controller")), "What may change, veto or stop each step, in order."),
    "replay": (ref("replay"), "A trajectory file that they follow, in place of `count` and `spawn`."),
    "strategy": (one_or_more(ref("strategy")), "What scores the goals of `decide`."),
}


def shot_definitions() -> dict[str, Schema]:
    contact: Described = {
        "between": (list_of(TEXT, 2), "Two groups, objects or kinds."),
        "response": (words(RESPONSES), "What happens when they touch."),
        "avoid": (FLAG, "Whether people try not to touch."),
        "event": (TEXT, "An event to raise when they first touch."),
        "call": (words(entries("callback")) if entries("callback") else TEXT, "A registered callback to call then."),
    }
    return {
        "shot": record(SHOT_KEYS, _SHOT, ("version", "groups")),
        "character": record(CHARACTER_KEYS, _CHARACTER),
        "clip": either(TEXT, record(CLIP_KEYS, _CLIP), named(TEXT) | {"propertyNames": {"pattern": r"\."}}),
        "note": note_schema(_CHARACTER["clips"][0]),
        "prop": record(PROP_KEYS, _PROP, ["bone"]),
        "place": either(*(record((shape, *others, "seeded_as"), _PLACE, [shape]) for shape, others in SHAPES.items())),
        "label": record(LABEL_KEYS, _LABEL),
        "object": record(THING_KEYS, _THING),
        "door": record(DOOR_KEYS, _DOOR),
        "contact": record(contact, contact, ["between"]),
        "replay": either(TEXT, record(REPLAY_KEYS, _REPLAY, ["file"])),
        "group": record(GROUP_KEYS, _GROUP, ["name"])
        | {"if": {"required": ["replay"]}, "else": {"required": ["count", "spawn"]}},
    }
