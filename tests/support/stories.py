"""Shots written as text, and the paths that come of them."""

from textwrap import dedent

import numpy as np

from tests.support.shots import read_rows, vh

COLUMNS = FRAME, X, Y, HEADING, SPEED = range(5)


def write(folder, text):
    path = folder / "shot.yaml"
    path.write_text("version: 1\n" + dedent(text))
    return path


def simulate(folder, text):
    """For each agent, rows of COLUMNS."""
    assert vh("simulate", write(folder, text), "--trajectories", folder / "out.csv") == 0
    paths = {}
    for row in read_rows(folder / "out.csv"):
        paths.setdefault(int(row["id"]), []).append([row[key] for key in ("frame", "x", "y", "heading", "speed")])
    return {agent: np.array(rows, float) for agent, rows in paths.items()}


def alone(do, seconds=10, more="", places=""):
    """One person at the origin, facing +X, at 20 frames a second."""
    return (
        f"fps: 20\nframes: [0, {20 * seconds}]\n{more}\n"
        f"places: {{mark: {{points: [[0, 0, 0]], facing: 0}}, far: {{at: [30, 0, 0]}}, {places}}}\n"
        f"groups:\n  - {{name: one, count: 1, spawn: mark, speed: 1.3, do: {do}}}\n"
    )


def moment(folder, condition, doing="wait", **keys):
    """The second on which a condition first holds for someone alone, or None."""
    rows = simulate(folder, alone(f"[{{do: {doing}, until: {condition}}}, leave]", **keys)).get(0, [])
    return None if len(rows) > 20 * keys.get("seconds", 10) else len(rows) / 20


def refusal(folder, capsys, text):
    assert vh("check", write(folder, text)) == 2
    return capsys.readouterr().err
