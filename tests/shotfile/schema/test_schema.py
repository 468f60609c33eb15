"""The JSON Schema, and the examples in docs/behaviours.md."""

import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from tests.support.paths import ROOT
from tests.support.shots import vh
from vh_addon import vocabulary
from vh_addon.base.files import presets_folder
from vh_addon.yaml_io.fields import Fields

DOCS = ROOT / "docs"
SCHEMA = json.loads((DOCS / "schema.json").read_text())
EXAMPLES = re.findall(r"```yaml\n(# (\S+\.yaml)\n.*?)```", (DOCS / "behaviours.md").read_text(), re.DOTALL)
EVERY_RECORD = """
version: 1
floors: {step: 0.3}
output: {mode: actions}
characters: {a: {clips: {walk: {file: w.bvh}}, props: {bone: b, object: o}}}
places: {a: {at: 1}, b: {box: 1}, c: {path: 1}, d: {curve: 1}, e: {points: 1}, f: {vertices: 1}, g: {grid: 1},
  h: {faces: 1}}
ground: {a: {place: a}}
objects: {a: {door: {swing: 9}}}
contacts: [{between: [a, a]}]
groups:
  - senses: {sight: 1}
    behaviour: {parameters: {a: {default: 1}}, states: {a: {transitions: {to: a}, situations: {a: {end: true}}}}}
"""


def is_valid(text):
    """As an editor reads it, in YAML 1.2, where `on` is a word and keys are text."""

    class Loader(yaml.SafeLoader):
        bool_values = {"true": True, "false": False} | {word: word for word in ("yes", "no", "on", "off")}

    return Draft7Validator(SCHEMA).is_valid(json.loads(json.dumps(yaml.load(text, Loader))))


def records(schema):
    if isinstance(schema, dict):
        if schema.get("additionalProperties") is False:
            yield schema["properties"]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from records(part)


def test_the_committed_schema_is_current(capsys):
    assert vh("schema") == 0
    is_current = json.loads(capsys.readouterr().out) == SCHEMA
    assert is_current, "Run: python -m vh_addon schema -o docs/schema.json"
    Draft7Validator.check_schema(SCHEMA)


def test_every_key_has_help():
    bare = {key for keys in records(SCHEMA) for key, value in keys.items() if not value.get("description")}
    assert not bare, "Describe these in vh_addon/shotfile/schema/"


def test_the_readers_accept_no_key_that_the_schema_lacks(tmp_path, monkeypatch):
    accepted, record = [], Fields.record

    def spy(fields, node, what, keys, needs=()):
        accepted.append(set(keys))
        return record(fields, node, what, keys, needs)

    monkeypatch.setattr(Fields, "record", spy)
    (tmp_path / "shot.yaml").write_text(EVERY_RECORD)
    vh("check", tmp_path / "shot.yaml")
    known = [set(keys) for keys in records(SCHEMA)]
    assert len(accepted) >= 25
    assert [keys for keys in accepted if keys not in known] == []


@pytest.mark.parametrize("path", sorted(presets_folder().rglob("*.yaml")), ids=lambda path: path.name)
def test_bundled_files_are_valid(path):
    assert is_valid(path.read_text())


@pytest.mark.parametrize(
    "state", ["{transitons: b}", "{do: {wiat: 1}}", "{do: {wait: soon}}", "{transitions: {when: x}}"]
)
def test_mistakes_are_not_valid(state):
    assert not is_valid(f"version: 1\nstates: {{a: {state}}}")


def test_a_plug_in_s_entries_are_included(capsys):
    @vocabulary.condition(level=vocabulary.Number("How much"))
    def thirsty(crowd, agents, level):
        """One needs a drink."""

    try:
        assert vh("schema") == 0
    finally:
        vocabulary.unregister(thirsty)
    assert "One needs a drink." in capsys.readouterr().out


def test_the_examples_in_the_docs_are_right(tmp_path, capsys):
    page = (DOCS / "behaviours.md").read_text()
    assert len(EXAMPLES) == page.count("```yaml")
    for text, name in EXAMPLES:
        assert is_valid(text), name
        (tmp_path / name).write_text(text)
    shots = [(text, name) for text, name in EXAMPLES if "groups:" in text]
    for _, name in shots:
        assert vh("simulate", tmp_path / name, "--strict") == 0
    for text, name in EXAMPLES:
        assert (text, name) in shots or f"behaviour: {name}" in page
    capsys.readouterr()
    arguments, printed = re.search(r"\$ vh explain (.*?)\n(.*?)```", page, re.DOTALL).groups()
    shot, *flags = arguments.split()
    assert vh("explain", tmp_path / shot, *flags) == 0
    assert capsys.readouterr().out.replace(f"{tmp_path}/", "") == printed
