"""A plain key that is only declared in the model works everywhere. A copy of the package gets some."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.paths import ROOT, copy_package

# By model: its file, the new key, its Setting's arguments, and where the shot below gives it.
KEYS = {
    "Group": ("model", "stamina", '"number", 60.0, (0, 600), "s"', "groups.0"),
    "Senses": ("model", "smell", '"range", None, (0, 9)', "groups.0.senses"),
    "Shot": ("model", "weather", '"choice", "dry", choices=(("dry", "Dry", ""), ("wet", "Wet", ""))', ""),
    "FloorLimits": ("model", "ledges", '"switch", False', "floors"),
    "Character": ("model", "age", '"whole", None, (1, 99)', "characters.man"),
    "Clip": ("model", "trim", '"frames", None, "frame"', "characters.man.clips.0.walk"),
    "Prop": ("model", "shift", '"vector", (0, 0, 0), "coordinate"', "characters.man.props.0"),
    "Output": ("output", "suffix", '"text", None', "output"),
    "Thing": ("things", "mass", '"number", None, (1, 99)', "objects.gate"),
    "Door": ("things", "creak", '"prose", ""', "objects.gate.door"),
    "Contact": ("things", "tag", '"name", "none"', "contacts.0"),
    "Disc": ("places", "seats", '"whole range", (1, 1), (1, 9)', "places.hall"),
    "GroundLabel": ("places", "grip", '"number", 1.0, (0, 1)', "ground.mud"),
    "Replay": ("replays", "repeat", '"switch", False', "groups.1.replay"),
    "Note": ("notes", "reason", '"text", None', "notes.0"),
    "Lock": ("notes", "loosely", '"switch", False', "lock"),
    "Direction": ("direction", "calm", '"switch", True', "direction"),
    "Sightline": ("direction", "margin", '"number", 0.0, (0, 9)', "direction.keep_clear.0"),
    "Density": ("direction", "least", '"number", None, (0, 9)', "direction.density.hall"),
}
SHOT = """
version: 1
scene: set.blend
weather: wet
floors: {ledges: true}
output: {suffix: final}
characters:
  man:
    age: 40
    clips: [{walk: {file: walk.bvh, trim: [3, 9]}}]
    props: [{file: set.blend, bone: vl5, shift: [0.1, 0, 2]}]
places: {hall: {at: [0, 0, 0], radius: 3, seats: [2, 4]}}
ground: {mud: {place: hall, grip: 0.3}}
objects: {gate: {at: [5, 0, 0], mass: 12.5, door: {swing: 90, creak: It creaks.}}}
contacts: [{between: [people, gate], tag: bump}]
direction: {calm: false, keep_clear: [{hero: gate, margin: 1.5}], density: {hall: {most: 2, least: 0.2}}}
groups:
  - {name: runners, count: 2, spawn: hall, character: man, stamina: 12.5, senses: {smell: [1, 2.5]}}
  - {name: tracked, replay: {file: tracks.txt, fps: 16, repeat: true}}
lock: {before: 3, loosely: true}
notes: [{agent: 0, reason: too slow}]
"""
SCRIPT = """
import json, os, traceback
from pathlib import Path
import bpy, vh_addon
from vh_addon.base.errors import InputError
from vh_addon.blender.shot.reading import read_scene_document
from vh_addon.blender.shot_files.shot_import import import_shot
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.shotfile.schema.files import schema_text
from vh_addon.shotfile.writing import with_scalars

try:
    path = Path("shot.yaml").resolve()
    found = {"package": vh_addon.__file__, "schema": json.loads(schema_text())}
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_name("set.blend")), copy=True)
    found["read"] = [group.stamina for group in read_shot(path).groups]
    try:
        read_shot(path, path.read_text().replace("stamina: 12.5", "stamina: 601"))
    except InputError as error:
        found["mistakes"] = error.mistakes
    vh_addon.register()
    found["warnings"] = import_shot(path, bpy.context.window_manager.windows[0])
    group = bpy.context.scene.vh.groups[0]
    made = group.bl_rna.properties["stamina"]
    found["property"] = group.stamina, made.default, made.hard_min, made.hard_max, made.name, made.description
    bpy.ops.wm.save_as_mainfile(filepath=str(path.with_name("saved.blend")))
    found["document"] = with_scalars(read_scene_document(bpy.context.scene), lambda value: value)
    bpy.ops.vh.export_shot(filepath=str(path.with_name("exported.yaml")))
    Path("found.json").write_text(json.dumps(found, default=str))
except BaseException:
    traceback.print_exc()
    os._exit(1)
os._exit(0)
"""


def add_field(path, model, line):
    text = path.read_text(encoding="utf-8")
    body = next(node.body for node in ast.parse(text).body if getattr(node, "name", "") == model)
    lines = text.splitlines()
    lines.insert(max(node.end_lineno for node in body if isinstance(node, ast.AnnAssign)), line)
    path.write_text("\n".join(lines), encoding="utf-8")


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new_key")
    copy_package(folder)
    shutil.copytree(ROOT / "presets", folder / "presets")
    for model, (file, key, setting, _) in KEYS.items():
        add_field(
            folder / "vh_addon/shot" / f"{file}.py",
            model,
            f"    {key}: object = declare(Setting({setting}), 'Its help.')",
        )
    (folder / "shot.yaml").write_text(SHOT)
    (folder / "walk.bvh").touch()
    (folder / "tracks.txt").write_text("1 0 0 0\n1 16 1 0\n")
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)}, check=True)
    results = json.loads((folder / "found.json").read_text())
    assert Path(results["package"]).resolve().is_relative_to(folder.resolve())
    return results | {"exported": yaml.safe_load((folder / "exported.yaml").read_text())}


def test_it_is_read_with_its_default_and_its_limits(found):
    assert found["read"] == [12.5, 60]
    (mistake,) = found["mistakes"]
    assert mistake.endswith("shot.yaml:18: stamina is '601'. Write a number from 0 to 600.")


def test_it_is_in_the_schema(found):
    schema = found["schema"]["definitions"]["group"]["properties"]["stamina"]
    assert schema["description"] == "Its help."
    assert schema["anyOf"][0] == {"type": "number", "minimum": 0, "maximum": 600}
    text = json.dumps(found["schema"])
    assert [key for _, key, _, _ in KEYS.values() if f'"{key}": {{"description"' not in text] == []


def test_it_is_a_property(found):
    assert found["property"] == [12.5, 60, 0, 600, "Stamina", "Its help"]


@pytest.mark.parametrize("model", KEYS)
def test_it_survives_import_and_export(found, model):
    def value(document):
        for step in filter(None, where.split(".")):
            document = document[int(step) if step.isdigit() else step]
        return document[key]

    _, key, _, where = KEYS[model]
    assert found["warnings"] == []
    # With no take to build on, an export leaves the lock out.
    assert value(found["document" if model == "Lock" else "exported"]) == value(yaml.safe_load(SHOT))
