"""A character's `joints`, and a shot's `skills`."""

from collections import defaultdict
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from ...base.errors import InputError
from ...base.names import fold
from ...shot.joints import ANY, ARM, HIPS, LEG, ROOT, USUAL_LIMITS, Angles, KeyPoses, Limit, joints_named
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields

SKILLS_VERSION = 1
ANGLE_KEYS = ("bend", "side", "twist")
LIMIT_KEYS = (*ANGLE_KEYS, "cone", "axis")
_LIMITED = {name: joints_named(name) for name in (*ARM, *LEG, *USUAL_LIMITS)}
_POSED = _LIMITED | {ROOT: (ROOT,), HIPS: (HIPS,)}
_LONGEST, _FURTHEST = 600.0, 1.0  # seconds, and metres that the hips may move


def read_limits(fields: Fields, node: Node | None) -> tuple[tuple[str, Limit], ...]:
    """Read `joints`, in degrees. What is left out stays as usual, but a range replaces a cone, and a cone ranges."""
    limits: dict[str, Limit] = {}
    for key, value in fields.pairs(node, "joints"):
        given = fields.record(value, f"joint '{key.value[:60]}'", LIMIT_KEYS)
        swings = given.keys() & {"bend", "side"}
        if swings and given.keys() & {"cone", "axis"}:
            fields.complain(value, "a joint has either a `cone`, or `bend` and `side`. Remove one of them.")
        for joint in fields.lookup(key, "joint", _LIMITED) or ():
            limit = limits.get(joint, USUAL_LIMITS[joint])
            bend, side, twist = (
                fields.span(given[name], name, ANY) if name in given else getattr(limit, name) for name in ANGLE_KEYS
            )
            cone = fields.number(given["cone"], "cone", (0, 180)) if "cone" in given else limit.cone
            ahead, aside = fields.numbers(given["axis"], "axis", ANY, "[bend, side]") if "axis" in given else limit.axis
            ranged = swings or cone is None
            limits[joint] = Limit(bend, side, twist) if ranged else Limit(twist=twist, cone=cone, axis=(ahead, aside))
    return tuple(sorted(limits.items()))


def read_skills(fields: Fields, node: Node | None) -> tuple[dict[str, KeyPoses], tuple[Path, ...]]:
    """Read the skills by name, and the files that they came from. A later one replaces an earlier."""
    skills, files = {}, []
    for item in fields.one_or_more(node):
        written: Node | None = item
        if isinstance(item, ScalarNode):
            file = fields.file(item, "the file of skills", (".yaml", ".yml"))
            files += [file] if file else []
            written = _skills_in(fields, item, file) if file else None
        for key, value in fields.pairs(written, "skills"):
            name = fields.text(key, "a skill's name")
            skills[name] = _skill(fields, name, value)
    return skills, tuple(files)


def _skills_in(fields: Fields, use: Node, file: Path) -> Node | None:
    try:
        root = load_document(file, needs=f"It needs `version: {SKILLS_VERSION}` and `skills`.")
    except InputError as error:
        fields.add_mistake(fields.source(use), use.start_mark.line, str(error))
        return None
    for key, node in root.value if isinstance(root, MappingNode) else ():  # alone, as all else would mislead
        if fold(str(key.value)) == "version" and str(node.value).strip() != str(SKILLS_VERSION):
            cause = f"this release reads skills of version {SKILLS_VERSION}"
            raise InputError(f"{fields.where(node)}: {cause}. Upgrade Virtual Humans, or correct `version`.")
    return fields.record(root, "a file of skills", ("version", "skills"), needs=("version", "skills")).get("skills")


def _skill(fields: Fields, name: str, node: Node) -> KeyPoses:
    curves: defaultdict[str, dict[float, Angles]] = defaultdict(dict)
    before, last = fields.complaints, 0.0
    for key, pose in fields.pairs(node, f"skill '{name}'"):
        last = max(last, time := fields.number(key, "a key pose's time in seconds", (0, _LONGEST)))
        for joint, value in fields.pairs(pose, "a key pose"):
            for each in fields.lookup(joint, "joint", _POSED) or ():
                curves[each][time] = _angles(fields, value, each)
    if fields.complaints == before and not (curves and last):
        fields.complain(node, f"skill '{name}' has no pose after 0 s. Add one, such as `1: {{r_elbow: 90}}`.")
    return KeyPoses(name, last, tuple((joint, tuple(sorted(keys.items()))) for joint, keys in curves.items()))


def _angles(fields: Fields, node: Node, joint: str) -> Angles:
    if joint == HIPS:
        one, two, three = fields.numbers(node, joint, (-_FURTHEST, _FURTHEST), "[forward, left, up]")
    elif isinstance(node, MappingNode | ScalarNode):
        given = fields.record(node, joint, ANGLE_KEYS) if isinstance(node, MappingNode) else {"bend": node}
        one, two, three = (fields.number(given[key], key, ANY) if key in given else 0.0 for key in ANGLE_KEYS)
    else:
        one, two, three = fields.numbers(node, joint, ANY, "[bend, side, twist]")
    return one, two, three
