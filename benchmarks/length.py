"""The whole `vh simulate` command, with its trajectories and report, as takes get longer and crowds larger."""

import json
import os
import tempfile
from pathlib import Path

from .plans import Hall
from .tables import markdown, peak_megabytes, run_python

CASES = ((10_000, 240), (10_000, 2400), (100_000, 240))


def write_shot(hall: Hall, frames: int, folder: Path) -> Path:
    corners = hall.soup().corners
    lines = [f"v {x} {z} {-y}" for x, y, z in corners.reshape(-1, 3).tolist()]  # an OBJ file has Y up
    lines += [f"f {first} {first + 1} {first + 2}" for first in range(1, 3 * len(corners), 3)]
    (folder / "hall.obj").write_text("\n".join(lines))
    (folder / "hall.yaml").write_text(f"{hall.text(frames)}scene: hall.obj\n")
    return folder / "hall.yaml"


def measure(agents: int, frames: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        shot, report = write_shot(Hall(agents), frames, Path(folder)), Path(folder) / "report.json"
        outputs = "--trajectories", os.devnull, "--report", report
        whole, usage = run_python("-m", "vh_addon", "simulate", shot, *outputs)
        simulating = json.loads(report.read_text())["seconds"]["simulate"]
    return [f"{agents:,}", f"{frames:,}", f"{simulating:.1f}", f"{whole:.1f}", f"{peak_megabytes(usage):,.0f}"]


def table() -> str:
    header = "agents", "frames", "simulating, s", "the whole command, s", "peak, MB"
    return markdown(header, [measure(*case) for case in CASES])
