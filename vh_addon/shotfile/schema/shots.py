"""The schema of a shot file, from the readers' keys."""

from ...behaviour.registry import entries
from ...shot.direction import Density, Direction, Sightline
from ...shot.gaits import STYLES
from ...shot.joints import ANY
from ...shot.limits import UNITS
from ...shot.model import FORMAT_VERSION, Character, Clip, FloorLimits, Group, Prop, Senses, Shot
from ...shot.notes import Lock, Note
from ...shot.output import Output
from ...shot.places import Box, GroundLabel
from ...shot.replays import Replay
from ...shot.settings import keys_of, settings_of
from ...shot.things import Contact, Door, Thing
from ..readers.characters import CHARACTER_KEYS, CLIP_KEYS, PROP_KEYS
from ..readers.direction import DENSITY_KEYS, DIRECTION_KEYS, SIGHTLINE_KEYS
from ..readers.groups import GROUP_KEYS
from ..readers.joints import ANGLE_KEYS, LIMIT_KEYS
from ..readers.notes import LOCK_KEYS, NOTE_KEYS
from ..readers.places import LABEL_KEYS, MODELS, SHAPES
from ..readers.replays import REPLAY_KEYS
from ..readers.shot import OUTPUT_KEYS, SHOT_KEYS
from ..readers.things import CONTACT_KEYS, DOOR_KEYS, THING_KEYS
from .behaviours import USE
from .fragments import Described, declared, either, list_of, named, number, one_or_more, record, span, words
from .references import AMOUNT, OPERATION, POINT, TEXT, Schema, ref

_NAMES, _COST = one_or_more(TEXT), either(number("cost"), words(["never"]))
_SHARES = one_or_more(either(TEXT, named(number("weight"))))
_SCRIPT = either(TEXT, list_of(either(TEXT, {"type": "object"})))
_SETS = list_of(one_or_more(either(TEXT, {"type": "null"})))
_ID = number("count", whole=True)
_AGENT = either(TEXT, _ID)
_CLIPS = one_or_more(either(TEXT, named(one_or_more(ref("clip")))))
_GAIT = either(words(STYLES), list_of(words(STYLES)), named(number("weight")), ref("clip"))
_OUTPUT = declared(Output) | {"promote": (one_or_more(_ID), "The ids of agents who get a rig in any mode.")}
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
_SIGHTLINE = record(SIGHTLINE_KEYS, declared(Sightline) | {"hero": (TEXT, "An object, a group or a kind.")}, ["hero"])
_DENSITY = either(number(settings_of(Density)["most"].limits), record(DENSITY_KEYS, declared(Density)))
_DIRECTION = declared(Direction) | {
    "keep_clear": (one_or_more(either(TEXT, _SIGHTLINE)), "Heroes whom nobody may hide from the camera."),
    "density": (named(_DENSITY), "People per m², by place."),
}
_LOCK = declared(Lock) | {
    "groups": (one_or_more(TEXT), "Groups that replay the take."),
    "agents": (one_or_more(_AGENT), "Single agents that replay the take."),
}
_NOTE = declared(Note) | {
    "agent": (_AGENT, "Its id, or its group's name and its number there, as in `visitors 3`."),
    "move": (either(list_of(number("coordinate"), 2), POINT), "Metres by which to shift its whole path."),
    "path": (either(TEXT, list_of(POINT)), "A line that it walks instead: a place, or points."),
    "character": (TEXT, "Who plays it."),
    "clips": (_CLIPS, "Clips in place of its character's, for the roles that are named."),
    "look_at": (either(_AGENT, POINT), "A place, object, group, agent or point, or `camera`."),
}
_SHOT = declared(Shot) | {
    "take": (TEXT, "A kept take's name, or a .vhtake file. With no `lock` or `retake`, it is baked as it is."),
    "lock": (either(one_or_more(_AGENT), record(LOCK_KEYS, _LOCK)), "Who replays the take: groups, agents, or `all`."),
    "retake": (one_or_more(_AGENT), "The groups and agents to simulate again. All others are locked."),
    "notes": (list_of(ref("note")), "Changes to single agents, which leave everyone else as they are."),
    "version": ({"const": FORMAT_VERSION}, "The format's version."),
    "scene": (TEXT, "The set: a .blend, .obj, .glb, .gltf or .fbx file. Flat ground, if left out."),
    "scene_unit": (words(UNITS), "The unit that the set was modelled in; by default the .blend's own, else metres."),
    "set_collection": (TEXT, "The collection that holds the floors and walls; all that renders, if left out."),
    "leave_out": (_NAMES, "Objects and collections that are neither floor nor obstacle. They still render."),
    "direction": (record(DIRECTION_KEYS, _DIRECTION), "What is asked of the whole crowd, in the terms of the shot."),
    "floors": (record(keys_of(FloorLimits), declared(FloorLimits)), "What counts as walkable."),
    "characters": (named(either(TEXT, ref("character"))), "Characters by name. `mannequin` is built in."),
    "places": (named(ref("place")), "Parts of the floor, by name."),
    "ground": (named(ref("label")), "Kinds of ground, by name."),
    "objects": (named(either(TEXT, ref("object"))), "Objects that people heed, by name."),
    "contacts": (list_of(ref("contact")), "What happens when two bodies meet."),
    "groups": (list_of(ref("group")), "The people."),
    "user": (TEXT, "The object or group that behaviours know as `user`; the camera, if left out."),
    "skills": (one_or_more(either(TEXT, named(_KEY_POSES))), "Skills for `perform` by name, or files of them."),
    "script": (_SCRIPT, "What happens, in English or as a list of steps, for any of the groups."),
    "output": (record(OUTPUT_KEYS, _OUTPUT), "How to bake."),
}
_CHARACTER = declared(Character) | {
    "file": (TEXT, "The file that holds it."),
    "armature": (TEXT, "Its armature, in the file or the scene."),
    "clips": (_CLIPS, "Clips by role, or `auto`."),
    "bones": (named(TEXT), "Corrections to the mapping: a bone for each H-Anim joint."),
    "meshes": (_SETS, "Sets of meshes. Each copy shows one of each set."),
    "materials": (_SETS, "Sets of materials. The first of each is swapped for any of the set."),
    "joints": (named(record(LIMIT_KEYS, _LIMIT)), "Limits by H-Anim joint, in place of the usual ones."),
    "props": (one_or_more(ref("prop")), "Objects that some copies carry."),
    "motion": (_NAMES, "Folders and files of motion capture, which it moves with, and can play by name."),
    "gait": (_GAIT, "How it walks: a style, styles with weights, or a clip to fit gaits to."),
}
_CLIP = declared(Clip) | {
    "file": (TEXT, "The file that holds it; the character's own, if left out."),
    "action": (TEXT, "Which of the file's actions."),
}
_PROP = declared(Prop) | {"file": (TEXT, "The file that holds it."), "object": (TEXT, "Which of the file's objects.")}
_PLACE = {
    "turn": declared(Box)["turn"],  # a grid's too
    "at": (POINT, "The middle of a disc or grid."),
    "box": (list_of(POINT, 2), "The floor between two corners."),
    "path": (list_of(POINT), "A strip of floor through these points."),
    "curve": (TEXT, "A strip of floor along this curve object."),
    "points": (list_of(POINT), "Spots for one person each."),
    "vertices": (TEXT, "A spot at each vertex of this mesh."),
    "grid": (list_of(number("grid", whole=True), 2), "Spots in [columns, rows]."),
    "spacing": (span("spacing"), "Metres between the grid's spots."),
    "facing": (either(number("turn"), POINT), "Degrees anticlockwise from +X, or a point to look at."),
    "faces": (TEXT, "The floor at this mesh's faces."),
}
_LABEL = declared(GroundLabel) | {
    "material": (_NAMES, "Faces with these materials."),
    "attribute": (_NAMES, "Faces where these attributes or vertex groups are above a half."),
    "object": (_NAMES, "The faces of these objects."),
    "place": (_NAMES, "The floor of these places."),
    "cost": (_COST, "How many metres of plain floor a metre of it is worth, or `never`."),
}
_THING = declared(Thing) | {
    "object": (TEXT, "Its name in the scene."),
    "at": (POINT, "The middle of its underside."),
    "turn": (number("turn"), "Degrees anticlockwise; if left out, it faces the way it travels."),
    "keys": (named(list_of(number("coordinate"))), "By frame: [x, y, z] or [x, y, z, turn]."),
    "door": (ref("door"), "How it opens, by itself or by hand."),
    "replay": (ref("replay"), "A trajectory file, with one vehicle for each id."),
}
_REPLAY = declared(Replay) | {
    "file": (TEXT, "A .csv, .tsv, .txt or .dat file of trajectories."),
    "unit": (words(UNITS), "The unit of its positions; the header's, else metres."),
    "columns": (list_of(TEXT), "A name for each column, in order."),
    "only": (_NAMES, "The ids or groups to replay; all, if left out."),
    "first": ({"type": "number"}, "The file's frame, or time, that the shot starts on."),
}
_DOOR = declared(Door) | {
    "opens_for": (TEXT, "It opens while someone touches this object."),
    "knob": (either(TEXT, POINT), "Where a hand takes it: a child object, or a point as the door stands shut."),
}
_GROUP = declared(Group) | {
    **USE,
    "name": (TEXT, "The group's name."),
    "character": (_SHARES, "Who plays them: a name, a list, or names with weights."),
    "gait": (_GAIT, "How they walk, in place of their character's: a style, styles with weights, or a clip."),
    "idles": (_SHARES, settings_of(Group)["idles"].help),
    "spawn": (TEXT, "The place where they start."),
    "goal": (_SHARES, "The place to walk to; of several, each draws one by weight."),
    "do": (OPERATION, "What they do, after reaching any goal."),
    "script": (_SCRIPT, "What they do next, in English or as a list of steps."),
    "exit": (_SHARES, "The place where they leave the shot, when they are done."),
    "costs": (named(_COST), "The costs of labelled ground, in place of the shot's."),
    "senses": (record(keys_of(Senses), declared(Senses)), "What they see, hear and remember."),
    "data": (named(AMOUNT), "Variables of each agent."),
    "group_data": (named(AMOUNT), "Variables that the group shares."),
    "controllers": (one_or_more(ref("controller")), "What may change, veto or stop each step, in order."),
    "replay": (ref("replay"), "A trajectory file that they follow, in place of `count` and `spawn`."),
    "strategy": (one_or_more(ref("strategy")), "What scores the goals of `decide`."),
}


def shot_definitions() -> dict[str, Schema]:
    contact = declared(Contact) | {"between": (list_of(TEXT, 2), "Two groups, objects or kinds.")}
    if callbacks := entries("callback"):
        contact["call"] = words(callbacks), contact["call"][1]
    places = [record((key, *SHAPES[key], "seeded_as"), _PLACE | declared(MODELS[key]), [key]) for key in SHAPES]
    return {
        "shot": record(SHOT_KEYS, _SHOT, ("version", "groups")),
        "character": record(CHARACTER_KEYS, _CHARACTER),
        "clip": either(TEXT, record(CLIP_KEYS, _CLIP), named(TEXT) | {"propertyNames": {"pattern": r"\."}}),
        "note": record(NOTE_KEYS, _NOTE, ["agent"]),
        "prop": record(PROP_KEYS, _PROP, ["bone"]),
        "place": either(*places),
        "label": record(LABEL_KEYS, _LABEL),
        "object": record(THING_KEYS, _THING),
        "door": record(DOOR_KEYS, _DOOR),
        "contact": record(CONTACT_KEYS, contact, ["between"]),
        "replay": either(TEXT, record(REPLAY_KEYS, _REPLAY, ["file"])),
        "group": record(GROUP_KEYS, _GROUP, ["name"])
        | {"if": {"required": ["replay"]}, "else": {"required": ["count", "spawn"]}},
    }
