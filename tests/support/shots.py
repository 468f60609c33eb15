"""Shot files, and what the `vh` command makes of them."""

import csv
import subprocess
import sys

import numpy as np
import yaml

from tests.support.paths import ROOT
from vh_addon import cli


def write_shot(folder, spawn, goal, count=1, group=(), **keys):
    """One group between two places, each (x, y, z, radius)."""
    ends = {role: place for role, place in (("spawn", spawn), ("goal", goal)) if place is not None}
    places = {role: {"at": [*map(float, place[:3])], "radius": float(place[3])} for role, place in ends.items()}
    people = {"name": "people", "count": count, **{role: role for role in ends}, **dict(group)}
    path = folder / "shot.yaml"
    path.write_text(yaml.safe_dump({"version": 1, **keys, "places": places, "groups": [people]}, sort_keys=False))
    return path


def vh(*arguments):
    return cli.main([str(argument) for argument in arguments])


def python(code, *arguments):
    """What the code prints in a process of its own, which must end well."""
    # The bpy module can crash while Python shuts down.
    code += "\nimport os, sys; sys.stdout.flush(); os._exit(0)"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_paths(path):
    """(frames, agents, 3)"""
    rows = read_rows(path)
    return np.array([[row[axis] for axis in "xyz"] for row in rows], float).reshape(-1, int(rows[-1]["id"]) + 1, 3)
