"""A shot file's `characters`, and the cast of each group.

Names of bones, joints, actions, meshes and materials are checked later, by whatever opens the character.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ...base.errors import InputError, suggest
from ...base.files import find_file
from ...base.names import fold
from ...shot.capture_files import require_captures
from ...shot.gaits import STYLES
from ...shot.limits import CHARACTER_SUFFIXES, CLIP_SUFFIXES, SCENE_SUFFIXES
from ...shot.model import MANNEQUIN, Character, Clip, Gait, Prop
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields, is_blank
from .joints import read_limits
from .settings import Readers, read_settings

Cast = tuple[tuple[Character, float], ...]

CHARACTER_KEYS = keys_of(
    Character,
    "file",
    "armature",
    "height",
    "clips",
    "bones",
    "meshes",
    "materials",
    "props",
    "joints",
    "motion",
    "gait",
)
GAIT_ROLE = "gait"
CLIP_KEYS = keys_of(Clip, "file", "action")
PROP_KEYS = keys_of(Prop, "file", "object")
_CLIP_SUFFIX = "|".join(map(re.escape, CLIP_SUFFIXES))
_FILE_AND_ACTION = re.compile(rf"(.+?(?:{_CLIP_SUFFIX}))\s*[#:]+(.*)", re.IGNORECASE | re.DOTALL)


def read_characters(fields: Fields, node: Node | None, has_scene: bool) -> dict[str, Character]:
    """Read the characters by name. The mannequin is among them, as the file defines it or else as it is built in."""
    characters = {MANNEQUIN.name: MANNEQUIN}
    for key, value in fields.pairs(node, "characters"):
        name = fields.text(key, "a character's name")
        character = _character(fields, name, fields.where(key), value, has_scene)
        characters[MANNEQUIN.name if fold(name) == MANNEQUIN.name else name] = character
    return characters


def read_cast(fields: Fields, node: Node, characters: Mapping[str, Character]) -> Cast:
    """Read a cast from one name, a list of names, or names with weights."""
    weighted = _weighted(fields, node, "the cast")
    if not any(weight for _, weight in weighted):
        fields.complain(node, "nobody plays this group. Name a character, with a weight above 0.")
    found = [(fields.lookup(name, "character", characters), weight) for name, weight in weighted]
    return merged_cast((character, weight) for character, weight in found if character)


def _weighted(fields: Fields, node: Node, what: str) -> list[tuple[Node, float]]:
    weighted: list[tuple[Node, float]] = []
    for item in fields.one_or_more(node):
        if isinstance(item, MappingNode):
            pairs = fields.pairs(item, what)
            weighted += [(key, 1.0 if is_blank(weight) else fields.number(weight, "weight")) for key, weight in pairs]
        else:
            weighted.append((item, 1.0))
    return weighted


def read_gait(fields: Fields, node: Node, has_actions: bool = False) -> Gait:
    """Read a style, a list of styles, styles with weights, or a clip."""
    keys = [key for key, _ in node.value] if isinstance(node, MappingNode) else []
    if any(fold(str(key.value)) in ("file", "action") or _is_clip_file(key) for key in keys) or _names_a_file(node):
        if not has_actions and [fold(str(key.value)) for key in keys] == ["action"]:
            fields.complain(node, "this gait names an action, but nothing holds it. Add its `file`.")
        clip = _clip(fields, GAIT_ROLE, node, has_actions=True)
        return Gait(clip=Clip(clip.role, clip.file, clip.action, origin=clip.origin))
    weighted = [(name, fields.text(name, "the gait"), weight) for name, weight in _weighted(fields, node, "the gait")]
    for name, word, _ in weighted:
        if word and fold(word) not in STYLES:
            remedy = f"{suggest(word, STYLES)} Or give one clip's file, such as walk.bvh."
            fields.complain(name, f"there is no style of gait named '{word[:60]}'. {remedy}")
    if not any(weight for *_, weight in weighted):
        fields.complain(node, "this gait has no style. Name one, with a weight above 0.")
    return mixed_gait((fold(word), weight) for _, word, weight in weighted)


def mixed_gait(weighted: Iterable[tuple[str, float]]) -> Gait:
    """Return the gait that has each of these styles once, without those of weight 0."""
    pairs = list(weighted)
    sums = {style: total for style in STYLES if (total := sum(weight for name, weight in pairs if name == style))}
    return Gait(tuple((style, total if len(sums) > 1 else 1.0) for style, total in sums.items()))


def _motion(fields: Fields, node: Node | None) -> tuple[Path, ...]:
    library = []
    for item in fields.one_or_more(node):
        if not (written := fields.text(item, "the motion's folder")):
            continue
        if found := find_file(fields.source(item).parent, written, or_folder=True):
            library.append(found.resolve())
        else:
            fields.complain(
                item, f"the motion '{written}' was not found. Correct the path; it is relative to this file."
            )
    try:
        require_captures(library)
    except InputError as error:
        assert node
        fields.complain(node, str(error))
    return tuple(dict.fromkeys(library))


def merged_cast(weighted: Iterable[tuple[Character, float]]) -> Cast:
    """Return each character once with the sum of its weights, without those of weight 0."""
    weights: dict[Character, float] = {}
    for character, weight in weighted:
        weights[character] = weights.get(character, 0.0) + weight
    return tuple((character, weight) for character, weight in weights.items() if weight)


def _character(fields: Fields, name: str, origin: str, node: Node, has_scene: bool) -> Character:
    what = f"character '{name}'"
    only_file = isinstance(node, ScalarNode) and not is_blank(node)
    given = {"file": node} if only_file else fields.record(node, what, CHARACTER_KEYS)
    rigged = "file" in given or "armature" in given or _has_unknown_key(node, CHARACTER_KEYS)
    if "armature" in given and "file" not in given and not has_scene and not _has_unknown_key(node, CHARACTER_KEYS):
        remedy = "Add its `file`, or a .blend `scene`."
        fields.complain(given["armature"], f"{what} names an armature, but nothing holds it. {remedy}")
    for key in ("bones", "meshes", "materials"):
        if key in given and not rigged:
            fields.complain(given[key], f"{what} is the mannequin, whose {key} are fixed. Add a `file` or `armature`.")
    clips, auto_clips = read_clips(fields, given.get("clips"), rigged)
    return Character(
        name=name,
        file=fields.file(given["file"], "the character", CHARACTER_SUFFIXES) if "file" in given else None,
        armature=fields.text(given["armature"], "the armature") if "armature" in given else None,
        **read_settings(fields, Character, given),
        clips=clips,
        auto_clips=auto_clips,
        bones=_bones(fields, given.get("bones")),
        meshes=_sets(fields, given.get("meshes"), "mesh"),
        materials=_sets(fields, given.get("materials"), "material"),
        props=tuple(_prop(fields, item) for item in fields.one_or_more(given.get("props"))),
        origin=origin,
        joints=read_limits(fields, given.get("joints")),
        motion=_motion(fields, given.get("motion")),
        gait=read_gait(fields, given["gait"], rigged) if "gait" in given else None,
    )


def _has_unknown_key(node: Node, keys: tuple[str, ...]) -> bool:
    """Whether a key is unknown. It may be a misspelt `file`, which is one mistake and should not look like several."""
    return isinstance(node, MappingNode) and any(fold(str(key.value)) not in (*keys, "<<") for key, _ in node.value)


def read_clips(fields: Fields, node: Node | None, has_actions: bool) -> tuple[tuple[Clip, ...], bool]:
    """Read the clips, and whether `auto` is among them."""
    clips, auto = [], False
    for part in fields.one_or_more(node):
        if isinstance(part, MappingNode):
            for key, value in fields.pairs(part, "clips"):
                role = fold(fields.text(key, "a role"))
                clips += [_clip(fields, role, item, has_actions) for item in fields.one_or_more(value)]
        elif isinstance(part, ScalarNode) and fold(part.value) in ("auto", "none"):
            auto |= fold(part.value) == "auto"
        else:
            fields.complain(part, "each clip needs a role. Write `clips: {walk: walk.bvh}`, or `clips: auto`.")
    return tuple(clip for clip in clips if clip.weight), auto


def _clip(fields: Fields, role: str, node: Node, has_actions: bool) -> Clip:
    if isinstance(node, MappingNode) and len(node.value) == 1 and _is_clip_file(node.value[0][0]):
        given = {key: value for key, value in zip(("file", "action"), node.value[0]) if not is_blank(value)}
    elif isinstance(node, MappingNode):
        given = fields.record(node, f"a clip for '{role}'", CLIP_KEYS)
        if "file" not in given and "action" not in given and not _has_unknown_key(node, CLIP_KEYS):
            fields.complain(node, f"a clip for '{role}' names nothing to play. Add a `file`, an `action`, or both.")
    else:
        given = _clip_in_short(node)
    action = fields.text(given["action"], "the action") if "action" in given else None
    if action and "file" not in given and not has_actions:
        cause = f"'{action[:60]}' is not a clip file, and the mannequin has no actions of its own"
        fields.complain(node, f"{cause}. Name a file that ends in {', '.join(CLIP_SUFFIXES)}.")
    file = fields.file(given["file"], "the clip", CLIP_SUFFIXES) if "file" in given else None
    return Clip(role, file, action, origin=fields.where(node), **read_settings(fields, Clip, given))


def _clip_in_short(node: Node) -> dict[str, Node]:
    """The keys that "walk.bvh", "moves.glb#Stroll" or "Stroll" stands for."""
    written = node.value.strip() if isinstance(node, ScalarNode) else ""
    if both := _FILE_AND_ACTION.fullmatch(written):
        parts = zip(("file", "action"), both.groups())
        return {key: ScalarNode(node.tag, text, node.start_mark, node.end_mark) for key, text in parts if text}
    return {"file" if _is_clip_file(node) else "action": node}


def _names_a_file(node: Node) -> bool:
    return isinstance(node, ScalarNode) and "file" in _clip_in_short(node)


def _is_clip_file(node: Node) -> bool:
    return isinstance(node, ScalarNode) and fold(node.value).endswith(CLIP_SUFFIXES)


def _name_or_none(fields: Fields, node: Node, what: str) -> str:
    """Read a name, or "" for none. Quotes make "none" a name."""
    if is_blank(node) or (isinstance(node, ScalarNode) and not node.style and fold(node.value) == "none"):
        return ""
    return fields.text(node, what)


def _bones(fields: Fields, node: Node | None) -> tuple[tuple[str, str], ...]:
    pairs = [(joint, bone) for joint, bone in fields.pairs(node, "bones") if bone.value != ""]
    bones = [(fold(fields.text(joint, "a joint")), _name_or_none(fields, bone, "a bone")) for joint, bone in pairs]
    return tuple(sorted(bones))


def _sets(fields: Fields, node: Node | None, kind: str) -> tuple[tuple[str, ...], ...]:
    if node is None:
        return ()
    nested = isinstance(node, SequenceNode) and any(isinstance(item, SequenceNode) for item in node.value)
    sets = []
    for choices in fields.one_or_more(node) if nested else [node]:
        if not isinstance(choices, SequenceNode) or len(choices.value) == 1:
            other = "none" if kind == "mesh" else "Other"
            fields.complain(choices, f"a {kind} set is a list of two or more names. Write [Name, {other}].")
            continue
        names = tuple(_name_or_none(fields, item, f"a {kind}") for item in choices.value)
        if kind == "material" and "" in names:
            fields.complain(choices, "a material set cannot offer none. Name a material for each choice.")
        sets.append(names)
    return tuple(names for names in sets if names)


def _prop(fields: Fields, node: Node) -> Prop:
    given = fields.record(node, "a prop", PROP_KEYS, needs=("bone",))
    if "bone" in given and "file" not in given and "object" not in given and not _has_unknown_key(node, PROP_KEYS):
        fields.complain(node, "a prop names nothing to carry. Add a `file`, an `object`, or both.")
    own: Readers = {
        "file": lambda file: fields.file(file, "the prop", SCENE_SUFFIXES),
        "object": lambda name: fields.text(name, "the object"),
    }
    values = read_settings(fields, Prop, given, ("bone", "file", "object"), own)
    return Prop(values.pop("bone", ""), origin=fields.where(node), **values)
