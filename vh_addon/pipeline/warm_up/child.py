"""A child process: `python child.py PACKAGE CLAIMS START` compiles the kernels that no other child has claimed.

Machine code records its package's name, so the package is loaded under the one that Blender gave it.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType


def _load_package(name: str) -> None:
    parts = name.split(".")
    for parent in (".".join(parts[:length]) for length in range(1, len(parts))):
        sys.modules[parent] = ModuleType(parent)
        sys.modules[parent].__path__ = []
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def main(package: str, claims: Path, start: float) -> None:
    """`start` is how far down the list this child begins. Neighbours share callees, so each keeps to its own part."""
    _load_package(package)
    calls = list(enumerate(importlib.import_module(f"{package}.pipeline.warm_up.signatures").read_calls()))
    first = int(start * len(calls))
    for number, (kernel, signature) in calls[first:] + calls[:first][::-1]:
        try:
            (claims / f"{number} of {len(calls)}").touch(exist_ok=False)
        except FileExistsError:
            continue
        kernel.compile(signature)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]))
    os._exit(0)  # freeing what the compiler made takes seconds
