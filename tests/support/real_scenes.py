"""Journeys across three third-party scenes, and the figures that a bake of one must keep to."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import yaml

FPS = 24
MOST = {
    "slide_cm_s": 1,
    "slide_p99_cm_s": 10,
    "sink_p99_cm": 2,
    "airborne_pct": 3,
    "jolt_max_m_s2": 100,
    "overlap_pct": 0.5,
    "wall_crossings": 0,
}
MOST_FOR_CHARACTERS = {"slide_cm_s": 2, "sink_p99_cm": 3, "airborne_pct": 5, "jolt_max_m_s2": 120}


class Journey(NamedTuple):
    spawn: tuple[float, float, float]
    goal: tuple[float, float, float]
    seconds: int  # enough for the slowest of 50
    most: dict[str, float]


JOURNEYS = {
    "nav_test": Journey((-17.5, -9.75, -2.37), (-1.75, 8.5, -2.37), 50, MOST),
    "dungeon": Journey((0, 19.75, 10), (-10.5, -1.75, 0), 70, MOST),
    # Five kilometres from the origin, Blender's own rounding moves a foot.
    "undulating": Journey((5044, -5050, -3.99), (5044, -5088, 4), 70, MOST | {"slide_cm_s": 2}),
}


def write_journey(
    data: Path, scene: str, folder: Path, count: int, seconds: float | None = None, motion: Path | None = None,
    **group: object,
) -> Path:  # fmt: skip
    journey, path = JOURNEYS[scene], folder / f"{scene}.yaml"
    shot = {
        "version": 1,
        "scene": str((data / "scenes" / f"{scene}.obj").resolve()),
        "frames": [1, round((seconds or journey.seconds) * FPS)],
        "fps": FPS,
        "places": {"start": {"at": journey.spawn, "radius": 5}, "end": {"at": journey.goal, "radius": 4}},
        "groups": [{"name": "walkers", "count": count, "spawn": "start", "goal": "end", **group}],
    }
    if motion:
        shot["characters"] = {"extra": {"motion": str(motion.resolve())}}
        shot["groups"][0]["character"] = "extra"
    path.write_text(yaml.safe_dump(shot))
    return path


def measure(data: Path, blend: Path) -> dict[str, float]:
    """The figures of measure_bake.py, which looks only at skinned vertices."""
    command = [sys.executable, str(data.parent / "tools" / "measure_bake.py"), str(blend)]
    done = subprocess.run(command, capture_output=True, text=True)
    for line in done.stdout.splitlines():
        if line.startswith("{"):
            return json.loads(line)
    raise RuntimeError(f"measure_bake.py gave no figures: {done.stderr}")
