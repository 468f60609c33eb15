"""The table in docs/limits.md says what the code does, and a shot of a real size fits within it."""

import re

from tests.support.paths import ROOT
from vh_addon.behaviour import library
from vh_addon.blender.characters import recordings
from vh_addon.blender.nodes import builder
from vh_addon.blender.utils import evaluation
from vh_addon.formats import joint_trees
from vh_addon.retakes.files import archive
from vh_addon.shot import direction
from vh_addon.shot import limits as shot_limits
from vh_addon.shotfile import trajectory_file
from vh_addon.shotfile.english import compiler, steps
from vh_addon.shotfile.readers import replays
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry import grid, soup
from vh_addon.yaml_io import document, fields

LIMITS = {
    "a shot": {
        "agents": shot_limits.MOST_AGENTS,
        "last frame": shot_limits.LIMITS["frame"][1],
        "seconds": shot_limits.LONGEST_SECONDS,
        "agents × seconds": shot_limits.MOST_AGENT_SECONDS,
        "agents × seconds, in the preview": shot_limits.MOST_PREVIEWED_AGENT_SECONDS,
        "metres from the origin, of a place": shot_limits.LIMITS["coordinate"][1],
        "labels of ground": shot_limits.MOST_LABELS,
        "bodies in one `keep_clear`": direction.MOST_HEROES,
        "mistakes that are listed": fields.MOST_MISTAKES,
    },
    "a set": {
        "triangles, with instances": soup.MOST_TRIANGLES,
        "cells of floor": grid.MOST_CELLS,
        "metres from the origin, of a vertex": evaluation.FARTHEST,
    },
    "a YAML file": {
        "bytes": document.MOST_BYTES,
        "values, as written": document.MOST_VALUES,
        "levels, as written": document.MOST_DEPTH,
        "values that aliases add": document.MOST_COPIED_VALUES,
        "characters that aliases add": document.MOST_COPIED_CHARACTERS,
        "levels, with aliases": document.MOST_COPIED_DEPTH,
    },
    "behaviours": {
        "files in a shot": library.MOST_FILES,
        "imports inside each other": library.MOST_IMPORT_DEPTH,
        "levels of YAML, with imports": library.MOST_LEVELS,
        "values in a group, with imports and arguments": library.MOST_GROUP_VALUES,
        "values in a shot, with imports and arguments": library.MOST_SHOT_VALUES,
        "nodes that a file may open as": builder._MOST_NODES,
    },
    "a script": {
        "characters": compiler.MOST_CHARACTERS,
        "steps": steps.MOST_STEPS,
        "words in a sentence": compiler._MOST_WORDS,
    },
    "a trajectory file": {
        "bytes": trajectory_file.MOST_BYTES,
        "lines before the first sample": trajectory_file._LONGEST_PREAMBLE,
        "vehicles": replays.MOST_VEHICLES,
    },
    "a clip": {
        "seconds of an action": recordings.LONGEST_SECONDS,
        "bytes of BVH, ASF or AMC, unpacked": joint_trees.MOST_BYTES,
        "joints of BVH or ASF": joint_trees.MOST_JOINTS,
        "joints × frames of BVH or AMC": joint_trees.MOST_JOINT_FRAMES,
        "bytes that a compressed FBX or glTF file unpacks to": shot_limits.MOST_UNPACKED_BYTES,
    },
    "a motion library": {
        "files of captures": shot_limits.MOST_LIBRARY_FILES,
        "files and folders of any kind, in one of its folders": shot_limits.MOST_LIBRARY_ENTRIES,
        "bytes, as stored": shot_limits.MOST_LIBRARY_BYTES,
        "minutes": shot_limits.MOST_LIBRARY_MINUTES,
    },
    "a take": {
        "bytes of one document, unpacked": archive._MOST_JSON_BYTES,
        "bytes of one array, unpacked": archive._MOST_ARRAY_BYTES,
    },
}


def test_the_table_holds_the_codes_limits():
    page, table, owner = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8"), {}, ""
    for of, what, most in re.findall(r"^\|(.*?)\| (.+?) \| ([\d,]+) \|$", page, re.MULTILINE):
        owner = of.strip() or owner
        table.setdefault(owner, {})[what] = int(most.replace(",", ""))
    assert table == LIMITS


def test_a_generated_shot_with_a_group_for_each_person_is_read(tmp_path):
    people = range(2000)
    places = "".join(f"  seat {n}: {{at: [{n % 50}, {n // 50}, 0], radius: 0}}\n" for n in people)
    groups = "".join(f"  - {{name: person {n}, count: 1, spawn: seat {n}, goal: seat {1999 - n}}}\n" for n in people)
    (tmp_path / "shot.yaml").write_text(f"version: 1\nplaces:\n{places}groups:\n{groups}")
    assert read_shot(tmp_path / "shot.yaml").groups[-1].goal.name == "seat 0"
