"""Fit the built-in motion model again, from a folder of motion capture."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..animation.model.parameters import FOLDER
from ..base.errors import InputError, status_and_message
from ..base.files import replacing
from ..base.terminal import say
from ..blender.characters.libraries import read_library
from .gait import fit_gait
from .idles import fit_idles
from .looks import fit_looks
from .skills import fit_skills
from .talk import fit_talk
from .transitions import fit_transitions

# How each part is fitted, and what it needs several takes of.
PARTS = {
    "gait": (fit_gait, "steady walking and running"),
    "transitions": (fit_transitions, "starting, stopping and turning at a walk"),
    "idles": (fit_idles, "waiting"),
    "looks": (fit_looks, "looking about"),
    "talk": (fit_talk, "talking with the hands, named so"),
    "skills": (fit_skills, "waving, clapping, cheering, sitting down and standing up"),
}


def fit_model(folders: Sequence[Path], output: Path) -> None:
    """Write each part that the captures are enough for. The others are left as they are."""
    library = read_library(folders)
    for notice in library.notices:
        say(notice)
    fitted = {part: fit(library.captures) for part, (fit, _) in PARTS.items()}
    for part, arrays in fitted.items():
        if arrays is None or not all(np.isfinite(each).all() for each in arrays.values()):
            say(f"{part}: not fitted. It needs several takes of {PARTS[part][1]}.")
            fitted[part] = None
            continue
        output.mkdir(parents=True, exist_ok=True)
        with replacing(path := output / f"{part}.npz") as partial, partial.open("wb") as file:
            np.savez_compressed(file, **{name: np.asarray(each, np.float32) for name, each in arrays.items()})
        say(f"{part}: wrote {path}, {path.stat().st_size / 1000:.0f} kB")
    if not any(fitted.values()):
        raise InputError(f"{folders[0]}: no part of the model can be fitted to these takes. Add some of those above.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m vh_addon.fitting", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="of BVH, FBX, glTF or ASF/AMC")
    parser.add_argument("-o", "--output", type=Path, default=FOLDER, metavar="DIR", help="default: the model itself")
    options = parser.parse_args(arguments)
    try:
        fit_model(options.folders, options.output)
    except (Exception, KeyboardInterrupt) as error:
        status, message = status_and_message(error)
        say(message)
        return status
    return 0


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    os._exit(status)  # the bpy module can hang while Python shuts down
