"""YAML goes to nodes and back with the same meaning, and the nodes are laid out apart."""

import itertools
import random
import re
from dataclasses import replace
from pathlib import Path

import bpy
import pytest
import yaml
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

import vh_addon
from tests.support.paths import ROOT
from vh_addon.base.errors import InputError
from vh_addon.base.files import presets_folder
from vh_addon.behaviour import parameters as kinds
from vh_addon.behaviour.library import presets
from vh_addon.behaviour.registry import COMPOUNDS, entries
from vh_addon.behaviour.speech_parameters import Voice
from vh_addon.blender.nodes import edits, sources
from vh_addon.blender.nodes.documents import as_file, document_to_tree, tree_to_document
from vh_addon.blender.nodes.wiring import levels, own_nodes
from vh_addon.blender.nodes.writer import Writer
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.shotfile.writing import plain
from vh_addon.yaml_io.document import load_document

PLACES = {
    "gate": {"at": [0, 0, 0]},
    "place": {"at": [5, 0, 0]},
    "lane": {"path": [[0, 0, 0], [5, 5, 0]]},
    "seats": {"points": [[1, 1, 0], [2, 2, 0]]},
}
OBJECTS = {"relic": {"at": [3, 3, 0], "description": "It is old."}, "hatch": {"at": [6, 6, 0], "door": {"swing": 90}}}
FIT_FOR = {"open": "hatch", "close": "hatch", "describe": "relic", "pick_up": "relic"}
FIT_FOR |= {"put_down": "relic", "meet": "sender", "shake_hands": "sender"}
ARGUMENTS = {"number": 1, "target": "relic", "label": "lawn", "switch": True, "text": "word", "any": 1}
ARGUMENTS |= {"places": {"gate": 2, "lane": 1}, "condition": {"after": 2}, "operation": [{"wait": 1}, {"wait": 2}]}


@pytest.fixture(scope="module", autouse=True)
def editor():
    vh_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    for name in PLACES:
        bpy.ops.vh.add_place(name=name)
    yield
    vh_addon.unregister()


def through_nodes(document, folder=None):
    tree = document_to_tree(document, "Test", bpy.data.objects.get, folder)
    for level in levels(tree):
        assert all(link.is_valid for link in level.links)
        boxes = [(*node.location, node.width, node.needed_height([])) for node in own_nodes(level)]
        for (x, y, wide, high), (u, v, other_wide, other_high) in itertools.combinations(boxes, 2):
            assert x + wide <= u or u + other_wide <= x or y - high >= v or v - other_high >= y
        assert all(node.width >= node.needed_width() - 0.01 for node in own_nodes(level))
    written = tree_to_document(tree)
    bpy.data.batch_remove(edits.behaviour_trees())
    return written


def shot_with(behaviour, arguments=None):
    group = {"name": "all", "count": 1, "spawn": "gate", "data": {"v": 1}, "behaviour": behaviour, "with": arguments}
    sender = {"name": "sender", "count": 1, "spawn": "gate", "do": [{"send": "ping"}, {"send": "alarm"}]}
    shot = {"version": 1, "places": PLACES, "ground": {"lawn": {"place": "gate"}}, "groups": [group, sender]}
    shot["objects"] = OBJECTS
    return read_shot(Path("shot.yaml"), as_file(shot)).groups


@pytest.mark.parametrize("optional_too", [False, True])
@pytest.mark.parametrize("name", presets())
def test_a_preset_keeps_its_meaning(name, optional_too):
    document = sources.read_file(presets()[name])
    written = through_nodes(document)
    needed = {
        key: each
        for key, each in sources.declarations(document.get("parameters")).items()
        if "default" not in each and (optional_too or not each.get("optional"))
    }
    for places in itertools.product(("lane", "seats"), repeat=sum(each["type"] == "place" for each in needed.values())):
        chosen = iter(places)
        arguments = {
            key: next(chosen) if each["type"] == "place" else ARGUMENTS[each["type"]] for key, each in needed.items()
        }
        try:
            expected = shot_with(name, arguments)
        except InputError as error:
            refusal = error
            continue
        assert shot_with(written, arguments) == expected
        assert through_nodes(written) == written
        return
    pytest.fail(f"no places suit the preset: {refusal}")


def shots_in_demos_and_docs():
    for path in sorted((presets_folder() / "demos").glob("*.yaml")):
        yield pytest.param(path, {}, id=path.name)
    for page in sorted((ROOT / "docs").glob("*.md")):
        texts = re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
        files = {found[1]: text for text in texts if (found := re.match(r"# (\S+\.yaml)\n", text))}
        for number, text in enumerate(texts):
            whole = "version:" in text and "groups:" in text and re.search(r"\b(do|behaviour):", text)
            if whole and "scene:" not in text and "file:" not in text and page.stem != "extending":
                yield pytest.param(None, files | {"shot.yaml": text}, id=f"{page.stem}-{number}")


@pytest.mark.parametrize(("path", "files"), list(shots_in_demos_and_docs()))
def test_a_shot_keeps_its_meaning(path, files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    path = path or tmp_path / "shot.yaml"
    expected, shot = read_shot(path), plain(load_document(path), strict=True)
    for name, text in files.items():
        if "groups:" not in text:
            (tmp_path / name).write_text(as_file({"version": 1} | through_nodes(load_document(tmp_path / name))))
    for group in shot["groups"]:
        if body := {key: group.pop(key) for key in ("do", "behaviour", "with") if key in group}:
            written = through_nodes(body, path.parent)
            group |= {"do": written["do"]} if "do" in body else {"behaviour": written}
    assert replace(read_shot(path, as_file(shot)), behaviour_files=expected.behaviour_files) == expected


def number(rng, kind):
    low, high = max(kind.least, -50), min(kind.most, 50)
    draws = [round(rng.uniform(low + 0.1, high - 0.1), rng.choice([1, 2, 12])) for _ in range(2)]
    return rng.choice([draws[0], draws, "$v", *["$n"] * (low <= 1 <= high), *getattr(kind, "terms", ())])


def argument(rng, kind, depth):
    match kind:
        case kinds.Number():
            return number(rng, kind)
        case kinds.Switch():
            return rng.choice([True, False, "yes", "$flag"])
        case Voice():
            return rng.choice(["no", "male", "en-gb+f3"])
        case kinds.Word():
            return rng.choice(kind.choices or ("no", "010", "gave up"))
        case kinds.Place():
            return {"path": "lane", "marks": "seats"}.get(kind.shape) or rng.choice(["gate", "Gate", "$spot"])
        case kinds.Places():
            return rng.choice(["gate", ["gate", "$spot"], {"gate": 0.3, "lane": 2}, {"gate": "$n"}, {"place": 1}])
        case kinds.Target():
            return rng.choice(["people", "sender", *["gate"] * kind.or_place])
        case kinds.When():
            return condition(rng, depth + 1)
    return {kinds.Variable: "v", kinds.Event: "ping", kinds.Label: "lawn"}.get(type(kind), "idle")


def call(rng, role, depth):
    entry = entries(role)[rng.choice(sorted(entries(role).keys() - {"marker", "property", "looked_at"}))]
    given = {
        key: argument(rng, kind, depth)
        for key, kind in entry.parameters.items()
        if kind.default is kinds.REQUIRED or rng.random() < 0.4
    }
    given |= {"target": FIT_FOR[entry.name]} if entry.name in FIT_FOR else {}
    first = next(iter(entry.parameters), None)
    if first in given and rng.random() < 0.3:
        return {entry.name: given}
    lead = given.pop(first) if first in given and given[first] != {"place": 1} else None
    return {entry.name: lead} | given


def condition(rng, depth):
    parts = [condition(rng, depth + 1) for _ in range(rng.randrange(3))] if depth < 3 else []
    if parts:
        return rng.choice([parts, {"and": parts}, {"or": parts}, {"not": parts[0]}, {"or": "$test"}])
    return "$test" if rng.random() < 0.1 else call(rng, "condition", depth)


def some(rng, **keys):
    return {key: make() for key, make in keys.items() if rng.random() < 0.25}


def machine(rng, depth):
    def way(to):
        given = some(rng, priority=lambda: 2, weight=lambda: "$v", do=lambda: operation(rng, depth + 2))
        return {"to": to, "when": condition(rng, depth + 1)} | given | some(rng, interrupt=lambda: "$flag")

    def state(to):
        nested = depth < 2 and rng.random() < 0.3
        body = rng.choice([machine, graph])(rng, depth + 1) if nested else {"do": operation(rng, depth + 1)}
        ends = some(rng, enter=lambda: operation(rng, depth + 2), exit=lambda: "$job", help=lambda: "A note")
        return body | ends | {"transitions": [way(to) for _ in range(rng.randrange(1, 3))]}

    states = {"no": state("010"), "010": state("End"), "end": None}
    return {"states": states} | some(rng, history=lambda: True, from_any=lambda: way("no"), start=lambda: "no")


def graph(rng, depth):
    def situation():
        given = some(rng, next=lambda: rng.choice([[], "b", ["b", "a"]]), at_least=lambda: 0.7, end=lambda: True)
        given |= some(rng, do=lambda: operation(rng, depth + 1), always=lambda: operation(rng, depth + 2))
        inner = graph(rng, depth + 1) if depth < 2 and rng.random() < 0.2 else {}
        return {"when": condition(rng, depth + 1) if rng.random() < 0.9 else None} | given | inner

    return {"situations": {"b": situation(), "a": situation()}} | some(rng, prefer=lambda: "strongest")


def operation(rng, depth=0):
    def part():
        return operation(rng, depth + 1)

    match rng.randrange(9) if depth < 3 else 8:
        case 0:
            return [part() for _ in range(rng.randrange(4))]
        case 1:
            made = {rng.choice(COMPOUNDS): rng.choice(["$job", [part(), part()], [call(rng, "operation", 3)]])}
        case 2:
            made = {"repeat": part()} | some(rng, times=lambda: [1, 3])
        case 3:
            made = rng.choice([{"if": condition(rng, depth), "then": part()}, {"try": part(), "else": part()}])
        case 4:
            made = rng.choice([machine, graph])(rng, depth + 1)
        case 5:
            inline = {"parameters": {"n": 0.5, "speed": 1}, "variables": {"w": [0, 1]}, "do": part()}
            made = {"behaviour": inline, "with": {"speed": 3}}
            made = rng.choice([made, {"behaviour": "commute", "with": {"to": "$spot", "stay": "$n"}}])
        case _:
            made = call(rng, "operation", depth)
    timed = {"for": lambda: [1, 2], "until": lambda: condition(rng, 2), "while": lambda: condition(rng, 3)}
    return made | some(rng, speed=lambda: 1.1, weight=lambda: "$v", **timed)


PARAMETERS = yaml.safe_load("""
n: {least: 0, default: 1, unit: s}
flag: {type: switch, default: true}
spot: {type: place, default: gate}
test: {type: condition, default: [{inside: $spot}, {after: 1}]}
job: {type: operation, default: [{go_to: gate}, {wait: $n}]}
mood: {choices: ["no", "a, b"], optional: true}
""")


def outcome(document):
    try:
        return shot_with(document)
    except InputError as error:
        return {mistake.partition(": ")[2] for mistake in error.mistakes}


@settings(max_examples=60, phases=[Phase.generate])
@given(st.integers(0, 2**32))
def test_random_operations_keep_their_meaning(seed):
    document = {"parameters": PARAMETERS, "do": operation(random.Random(seed))}
    assume(not isinstance(meaning := outcome(document), set))
    assert shot_with(through_nodes(document)) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "{do: {juggle: 3, with_what: {balls: [1, 2]}, until: {giggles: gate}}}",
        "{do: {wait: soon, colour: red}}",
        "{do: [{go_to: nowhere}, {leave: 3}, {repeat: }, {if: {after: 1}}]}",
        "{states: {a: {transitions: {to: b, wen: 3}, colour: red}}, histroy: true}",
        "{states: {a: 3}}",
        "{parameters: {all: {default: {a: }}}, states: $all}",
        "{parameters: {ways: [b]}, states: {a: {do: {wait: 1}, transitions: $ways}, b: }}",
        "{states: {a: {transitions: {to: a, when: }}}}",
        "{do: {behaviour: commute, with: {to: gate, nonsense: [1, 2, 3]}}}",
    ],
)
def test_what_nodes_cannot_show_is_kept(text):
    document = yaml.safe_load(text)
    assert outcome(through_nodes(document)) == outcome(document)


def test_a_renamed_object_is_followed_wherever_it_is_named():
    document = yaml.safe_load("""
    parameters: {job: {type: operation, default: {go_to: gate}}, n: 1}
    do: [{go_to: gate}, {go_to: {gate: 2, lane: 1}}, {go_to: {gate: $n}}, {face: gate}, {send: gate}]
    """)
    tree, gate = document_to_tree(document, "Test", bpy.data.objects.get), bpy.data.objects["gate"]
    gate.name = "door"
    try:
        written = as_file(tree_to_document(tree))
    finally:
        gate.name = "gate"
    assert (written.count("door"), written.count("gate")) == (5, 1)
    writer = Writer()
    writer.behaviour(tree)
    assert writer.objects == {gate, bpy.data.objects["lane"]}


def test_a_failed_import_leaves_nothing():
    before = set(bpy.data.node_groups)
    with pytest.raises(InputError, match="version 1, not '2'"):
        document_to_tree({"do": ["leave", {"behaviour": {"version": 2, "do": "wait"}}]}, "Test")
    assert set(bpy.data.node_groups) == before
