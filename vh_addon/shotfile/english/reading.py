"""The `script` keys of a shot file become a list of operations for each group that they name."""

from typing import Any

from yaml import MappingNode, Mark, Node, ScalarNode, SequenceNode

from ...base.errors import suggest
from ...base.names import fold
from ...behaviour.reader import FORM_KEYS, as_word
from ...behaviour.registry import entries
from ...shot.things import Door, Thing
from ...yaml_io.fields import Fields, is_blank
from .feedback import describe, excerpt
from .planner import Plan
from .steps import MOST_STEPS, Document, ScriptNames, Scripts, Step

STEP_KEYS = ("who", "name", "during", "after", "facing")
_TAG = "tag:yaml.org,2002:"
_PUSHED_OPEN = Door(swing=90)


def read_scripts(fields: Fields, written: list[tuple[str | None, Node]], names: ScriptNames) -> Scripts:
    """Read and plan the `written` scripts, each of which comes with its group, or with None if it is the shot's."""
    scripts = Scripts()
    for number, (owner, node) in enumerate(written, 1):
        known = set(names.from_scene)
        steps = _steps(fields, node, names, owner)
        plan = Plan(steps, names, f"script {number} ")
        for group, operations in plan.operations.items():
            scripts.operations[group] += [_as_node(operation, node) for operation in operations]
        scripts.understanding += [f"{fields.where(node)}:", *describe(steps, plan.added)]
        for name in [name for name in names.from_scene if name not in known]:
            opened = any(step.verb in ("open", "close") and step.action[step.verb] == name for step in steps)
            origin = f"{fields.where(node)} ({excerpt(node.value, names.from_scene[name])})"
            scripts.things.append(Thing(name, name, door=_PUSHED_OPEN if opened else None, origin=origin))
            scripts.understanding.append(f"  '{name}' is taken to be an object of the scene.")
            names.objects.append(name)
    return scripts


def _steps(fields: Fields, node: Node, names: ScriptNames, owner: str | None) -> list[Step]:
    if not isinstance(node, ScalarNode):
        return _listed(fields, node, names, owner)
    from .compiler import compile_english  # the parser takes a while to import

    steps, mistakes = compile_english(node.value, names, owner)
    for mistake in mistakes:
        fields.complain(_line_of(node, mistake.at), f"{excerpt(node.value, mistake.at)}: {mistake}")
    for step in steps:
        step.origin = _line_of(node, step.origin)
    return [] if mistakes else steps


def _line_of(node: ScalarNode, at: int) -> Node:
    """A stand-in on the file's line that holds this character. Only a `|` block keeps its lines."""
    mark = node.start_mark
    line = mark.line + (1 + node.value.count("\n", 0, at) if node.style == "|" else 0)
    moved = Mark(mark.name, mark.index, line, mark.column, None, 0)
    return ScalarNode(node.tag, "", moved, moved)


def _listed(fields: Fields, node: Node, names: ScriptNames, owner: str | None) -> list[Step]:
    steps: dict[str, Step] = {}
    who: tuple[str, ...] = (owner,) if owner else ()
    before, items = fields.complaints, fields.items(node, "a script")
    if len(items) > MOST_STEPS:
        fields.complain(node, f"the script is past the limit of {MOST_STEPS} steps. Split it.")
        return []
    for item in items:
        pairs = [(item, None)] if isinstance(item, ScalarNode) else fields.pairs(item, "a step")
        given = {as_word(key.value): None if not value or is_blank(value) else value for key, value in pairs}
        own: dict[str, Any] = {key: given.pop(key, None) for key in STEP_KEYS}
        if own["who"]:
            groups = {name: name for name in names.groups}
            who = tuple(filter(None, (fields.lookup(each, "group", groups) for each in fields.one_or_more(own["who"]))))
        elif not who:
            fields.complain(item, "the step has no `who`. Name a group, or put the script in one.")
        name = fold(fields.text(own["name"], "a step's name")) if own["name"] else f"step {len(steps) + 1}"
        if name in steps:
            fields.complain(item, f"two steps are named '{name}'. Rename one.")
        verb = next((key for key in given if key in entries("operation") or key in FORM_KEYS), next(iter(given), ""))
        if not verb:
            fields.complain(item, "the step does nothing. Add an action, such as `wait: 1`.")
        step = Step(who, {verb: given.get(verb), **given}, name, origin=item)
        _time(fields, step, own, steps)
        steps[name] = step
    return list(steps.values()) if fields.complaints == before else []


def _time(fields: Fields, step: Step, own: dict[str, Any], earlier: dict[str, Step]) -> None:
    def named(node: Node) -> str | None:
        name = fold(fields.text(node, "a step's name"))
        if name and name not in earlier:
            remedy = suggest(name, earlier) if earlier else "Give that step a `name`."
            fields.complain(node, f"no step above this one is named '{name[:60]}'. {remedy}")
        return name if name in earlier else None

    step.during = named(own["during"]) if own["during"] else None
    step.facing = fields.text(own["facing"], "facing") if own["facing"] else None
    for test in fields.one_or_more(own["after"]):
        if not isinstance(test, ScalarNode):
            step.after.append({as_word(key.value): value for key, value in fields.pairs(test, "after")})
        elif fold(test.value) not in earlier and test.value.replace(".", "", 1).isdigit():
            step.after.append({"after": test})
        else:
            step.after.append(named(test))
    for word in ("until", "while"):
        value = step.action.get(word)
        if isinstance(value, ScalarNode) and as_word(value.value) not in entries("condition"):
            step.until = named(step.action.pop(word))
            step.during = step.during or step.until


def _as_node(document: Document, origin: Node) -> Node:
    if isinstance(document, Node):
        return document
    if isinstance(document, dict):
        origin = document.get("") or origin
        pairs = [(_as_node(key, origin), _as_node(value, origin)) for key, value in document.items() if key]
        return MappingNode(f"{_TAG}map", pairs, origin.start_mark, origin.end_mark)
    if isinstance(document, list):
        items = [_as_node(item, origin) for item in document]
        return SequenceNode(f"{_TAG}seq", items, origin.start_mark, origin.end_mark)
    tag, text = ("null", "") if document is None else ("str", str(document))
    return ScalarNode(f"{_TAG}{tag}", text, origin.start_mark, origin.end_mark)
