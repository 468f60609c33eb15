"""The model's files, one for each part."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ...base.arrays import Floats

FOLDER = Path(__file__).with_name("data")

Parameters = Mapping[str, Floats]


@cache
def parameters(part: str, folder: Path = FOLDER) -> Parameters:
    """Return the arrays of one part of the model, by name."""
    with np.load(folder / f"{part}.npz") as stored:
        return {name: stored[name].astype(np.float64) for name in stored}
