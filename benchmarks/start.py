"""How long the command takes to start, and every kernel to compile."""

import statistics
import tempfile
from pathlib import Path

from .plans import Hall
from .tables import compile_kernels, markdown, run_python


def table() -> str:
    with tempfile.TemporaryDirectory() as folder:
        shot = Path(folder) / "hall.yaml"
        shot.write_text(Hall(1000).text(240))
        commands = {"`vh --help`": ["--help"], "`vh check`": ["check", str(shot)]}
        # With bytecode, as an install has. The first of the runs writes it.
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        seconds = {
            name: statistics.median(run_python("-m", "vh_addon", *command, **compiled)[0] for _ in range(5))
            for name, command in commands.items()
        }
        seconds["compiling every kernel"] = compile_kernels(VH_CACHE_DIR=folder)
    return markdown(("", "seconds"), [(name, f"{spent:.2f}") for name, spent in seconds.items()])
