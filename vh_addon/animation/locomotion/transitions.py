"""The anticipation and weight of starts, stops and turns, as fitted to recordings, and leaning into hills."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import HEAD, NECK, TRUNK
from ...maths.filters import clamp, derivative, sample, smooth, smoothstep
from ...maths.rotations import X, Z, from_axis_angle, rotate
from ...shot.clock import STEP
from ..model.parameters import parameters
from .foot_placement import YAW
from .footsteps import Footsteps

CURVE_RATE = 20  # samples a second of the fitted curves
# Their seconds standing and moving, from the first foot's lifting and from the last one's landing.
BEFORE_START, AFTER_STOP = (0.8, 0.45), (1.3, 0.3)
_LAGS = np.array([-0.35, 0, 0.35, 0.7])  # seconds
# Which signals change their sign in a mirror. They are gains in speed, pulls to the left, and turns.
LEFTWARD = np.repeat([False, True, True], [3, 3, 3])
_MOST = np.repeat([2.0, 2.5, 0.9], 3)  # m/s², m/s² and radians: a little past the recordings
# Performers who turn on cue have no way to look along. In studies, neck and head go round this much more.
_COMING_TURN, _LOOKING_AHEAD = 7, (0.15, 0.3)
_PAUSE = 0.6  # seconds between steps that make a stop and a start
_ON_HILLS = np.array([0.5, 0.8, 1, 1, 0.8, 0.4])  # each joint of the spine's part of a lean


def path_signals(path: Floats, yaw: Floats, rate: float) -> Floats:
    """Return (samples, 9) measures of what a smooth (samples, 3) path and its heading do a little before and after."""
    acceleration = rotate(from_axis_angle(Z, -yaw), derivative(derivative(path, 1 / rate), 1 / rate))
    acceleration[:, Z] = yaw
    shifted = sample(acceleration, np.arange(len(yaw))[:, None] + _LAGS * rate)
    turns = shifted[:, _LAGS != 0, Z] - yaw[:, None]
    return _MOST * np.tanh(np.column_stack([-shifted[:, :3, 1], shifted[:, :3, 0], turns]) / _MOST)


def transition_angles(trajectory: Floats, steps: Footsteps, times: Floats) -> Floats:
    """Return (samples, TRUNK + 1, 3) angles to add to a trunk, and the offset of a pelvis of the model's size."""
    model = parameters("transitions")
    steady = smooth(trajectory[:, : YAW + 1], 0.45 / STEP)
    signals = sample(path_signals(steady[:, :YAW], steady[:, YAW], 1 / STEP), times / STEP)
    angles = (signals @ model["response"].reshape(len(LEFTWARD), -1)).reshape(len(times), TRUNK + 1, 3)
    angles[:, NECK : HEAD + 1, Z] += np.outer(signals[:, _COMING_TURN], _LOOKING_AHEAD)
    if len(steps.feet) > 2:
        pauses = np.flatnonzero(steps.starts[3:] - steps.lands[2:-1] > _PAUSE) + 3
        for step in (2, *pauses.tolist()):
            _add_curve(angles, model["start"], BEFORE_START, times - steps.lifts[step], steps.feet[step])
        for step in (*(pauses - 1).tolist(), -1):
            _add_curve(angles, model["stop"], AFTER_STOP, steps.lands[step] - times, steps.feet[step])
    return angles


def _add_curve(angles: Floats, curve: Floats, seconds: tuple[float, float], since: Floats, foot: int) -> None:
    """It fades as the stride takes over."""
    standing, moving = seconds
    if len(rows := np.flatnonzero((since > -standing) & (since < moving))):
        since = since[rows]
        weights = (1 - 2 * foot) * smoothstep((since + standing) / 0.3) * smoothstep((moving - since) / (moving + 0.15))
        angles[rows] += weights[:, None, None] * sample(curve, (since + standing) * CURVE_RATE)


def lean_into_hills(angles: Floats, grade: Floats, stoop: float, stubbiness: float) -> None:
    """Add, in place, a lean up a (samples,) grade and a look down one. A low back would scrape the slope behind."""
    lean = clamp(0.3 * grade, -0.02, 0.25) + stoop + stubbiness * clamp(-0.7 * grade, 0, 0.6)
    angles[:, : HEAD + 1, X] += np.outer(lean, _ON_HILLS)
    angles[:, NECK : HEAD + 1, X] += np.outer(clamp(-0.35 * grade, 0, 0.25), (0.5, 1))
