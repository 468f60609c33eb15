"""JuPedSim's collision-free speed model on our floor plan. It needs numpy 2, so it has an environment of its own."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import numpy as np

from vh_addon.base.arrays import Floats
from vh_addon.shot.clock import STEP

from .plans import RADIUS, SPEED, Hall

PATIENCE = 60  # seconds, for setting up and one step
_ENVIRONMENT = Path(__file__).parents[1] / "build" / "jupedsim"
# Without its declared dependencies, most of which are for its viewer and take a gigabyte.
_PACKAGES = ("jupedsim==1.4.2", "numpy", "shapely", "deprecated", "wrapt")


def _python() -> Path:
    python, done = _ENVIRONMENT / "bin" / "python", _ENVIRONMENT / "installed"
    if not done.exists():
        venv.create(_ENVIRONMENT, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", *_PACKAGES], check=True, stdout=sys.stderr)
        done.touch()
    return python


def seconds_per_agent_step(hall: Hall, starts: Floats) -> float | None:
    """`starts` is (agents, 2), with one group in each half. None if it is not done within `PATIENCE`."""
    shapes = {"outline": hall.outline, "pillars": hall.pillars, "ends": hall.ends, "starts": starts.reshape(2, -1, 2)}
    plan = {name: np.asarray(shape).tolist() for name, shape in shapes.items()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plan.json"
        path.write_text(json.dumps(plan | {"step": STEP, "speed": SPEED, "radius": RADIUS}))
        command = [str(_python()), "-I", str(Path(__file__).with_name("jupedsim_child.py")), str(path)]
        try:
            return float(subprocess.check_output(command, timeout=PATIENCE))
        except subprocess.TimeoutExpired:
            return None
