"""Finding the person in the model who walks and runs as a user's clip does."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ..cast.assets import mannequin_rig
from ..clips.retarget import Capture
from .gait_cycles import mean_stride, usual_posture
from .gait_examples import GaitExample, examples_in
from .gait_space import GaitSpace, at_usual_vigour, gait_spaces
from .gait_vector import SIZE
from .personal_gait import FittedGait


@lru_cache(maxsize=64)
def fit_to_capture(capture: Capture, origin: str) -> FittedGait:
    """Fit a person to a capture's steady strides. A kind of gait that it lacks is the mean person's."""
    if not (examples := examples_in(capture, mannequin_rig("average")[1].body)):
        raise InputError(
            f"{origin}: '{capture.name}' holds no steady stride, so no gait can be fitted to it. "
            "Give a clip in which someone walks or runs straight ahead, on the level, for at least two steps."
        )
    return fit_to_examples(examples)


def fit_to_examples(examples: Sequence[GaitExample]) -> FittedGait:
    """Fit a person to the mean of their walks, and to that of their runs."""
    kinds = [[each for each in examples if each.runs == runs] for runs in (False, True)]
    numbers, postures = zip(*map(_fitted, gait_spaces(), kinds))
    return FittedGait(numbers, np.array(postures))


def _fitted(space: GaitSpace, examples: list[GaitExample]) -> tuple[Floats, Floats]:
    if not examples:
        return np.zeros(len(space.components)), np.zeros(SIZE)
    runs = examples[0].runs
    differences = [each.motion - mean_stride(each.speed, runs) for each in examples]
    if not runs:
        differences = [at_usual_vigour(own, each.speed, space.speeds[1]) for own, each in zip(differences, examples)]
    posture = np.mean([each.posture for each in examples], axis=0) - usual_posture(runs)
    return space.numbers_of(np.mean(differences, axis=0)), posture
