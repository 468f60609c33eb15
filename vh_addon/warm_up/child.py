"""The child process: `python child.py PACKAGE` compiles every kernel, and prints the percentage done as it goes.

Machine code records its package's name, so the package is loaded under the one that Blender gave it.
"""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def _load_package(name: str) -> None:
    parts = name.split(".")
    for parent in (".".join(parts[:length]) for length in range(1, len(parts))):
        sys.modules[parent] = ModuleType(parent)
        sys.modules[parent].__path__ = []
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def main(package: str) -> None:
    from numba.core import event

    _load_package(package)
    rehearsal, waiting = (importlib.import_module(f"{package}.warm_up.{name}") for name in ("rehearsal", "waiting"))
    kernels = importlib.import_module(f"{package}.kernel").KERNELS

    class Reporter(event.Listener):
        def on_start(self, _event: Any) -> None:
            print(100 * sum(bool(kernel.signatures) for kernel in kernels) // len(kernels), flush=True)

        on_end = on_start

    with event.install_listener("numba:compile", Reporter()):
        rehearsal.rehearse()
    for mark in waiting.marks():
        mark.touch()


if __name__ == "__main__":
    main(sys.argv[1])
