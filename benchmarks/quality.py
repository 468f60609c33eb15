"""Bakes of three real scenes, measured from their skinned vertices: python -m benchmarks.quality [SHARED]

With 50 agents, measuring takes about two minutes a scene. Exits with 1 if a figure is past its limit, marked "!".
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.real_scenes import JOURNEYS, MOST, measure, write_journey

LEAST_ARRIVING = 0.98
RUNNING, RUNNING_SECONDS, RUNNING_SPEEDS = "running", 40, [2.5, 4.5]  # over `undulating`
MOST_RUNNING = MOST | {"airborne_pct": 40, "jolt_max_m_s2": 150}


def bake_and_measure(data: Path, scene: str, agents: int, motion: Path | None) -> list[str]:
    """The cells of the scene's row."""
    with tempfile.TemporaryDirectory() as scratch:
        if scene == RUNNING:
            shot = write_journey(
                data, "undulating", Path(scratch), agents, RUNNING_SECONDS, motion, speed=RUNNING_SPEEDS
            )
        else:
            shot = write_journey(data, scene, Path(scratch), agents, motion=motion)
        blend, report = shot.with_suffix(".blend"), shot.with_suffix(".json")
        subprocess.run([sys.executable, "-m", "vh_addon", "bake", shot, "-o", blend, "--report", report], check=True)
        arrived, figures = json.loads(report.read_text())["arrived"], measure(data, blend)
    limits = MOST_RUNNING if scene == RUNNING else JOURNEYS[scene].most
    return [
        scene,
        f"{arrived} of {agents}{' !' * (arrived < LEAST_ARRIVING * agents)}",
        f"{figures['travel_m']:.0f}",
        *(f"{figures[name]:g}{' !' * (figures[name] > most)}" for name, most in limits.items()),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/ and tools/")
    parser.add_argument("--agents", type=int, default=50)
    parser.add_argument("--scenes", nargs="+", choices=[*JOURNEYS, RUNNING], default=[*JOURNEYS, RUNNING])
    parser.add_argument("--motion", type=Path, help="a folder of captures to move with")
    options = parser.parse_args()
    if not (options.shared / "data" / "scenes").is_dir():
        parser.error(f"{options.shared / 'data' / 'scenes'} was not found")
    rows = [
        bake_and_measure(options.shared / "data", scene, options.agents, options.motion) for scene in options.scenes
    ]
    header = ["scene", "arrived", "travel_m", *MOST]
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    return int(any(cell.endswith("!") for row in rows for cell in row))


if __name__ == "__main__":
    sys.exit(main())
