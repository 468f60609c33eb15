"""Talking."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import TALK
from ...character.skeleton import ELBOW, HEAD, SHOULDER, WRIST, Poses
from ...maths.filters import monotone_curve, smooth, smoothstep
from .context import LayerOrder, SkillContext, pose_of
from .pose_editor import PoseEditor

_BEAT, _PHRASE = 0.42, 1.5  # seconds between a speaker's stresses, and between changes of the hands


def _noise(context: SkillContext, seconds: float, series: int) -> Floats:
    """Smooth noise from 0 to 1, with a new value about so often. Each gesture has its own."""
    draws = np.random.default_rng([series, int(context.personal("talk") * 1e6), int(context.gesture.start * 100)])
    gaps, values = draws.random((int((context.lasts + 2) / seconds / 0.6) + 2, 2)).T
    times = np.cumsum(np.append(0, seconds * (0.6 + 0.8 * gaps[1:])))
    return monotone_curve(dict(zip(times.tolist(), values.tolist())), np.minimum(context.since, times[-1]))


@pose_of(TALK, order=LayerOrder.TALK)
def talk(context: SkillContext) -> Poses:
    editor, beat = PoseEditor(context), smooth(_noise(context, _BEAT, 0) - 0.5, 0.05 * context.fps)
    leading, spread = _noise(context, _PHRASE, 1), np.degrees(context.body.arm_spread)
    for arm, lead in enumerate((1 - leading, leading)):
        busy, wide = 0.35 + 0.65 * smoothstep(1.6 * lead), _noise(context, 0.9, 2 + arm)
        editor.set(SHOULDER[arm], 14.0 * busy - 6.0 * beat * busy, spread + 3 + 8 * wide * busy, 45 * wide * busy - 24)
        editor.set(ELBOW[arm], 42.0 + busy * (46.0 - 38.0 * beat))
        editor.set(WRIST[arm], -18.0 * beat * busy, 12.0 * busy, 65.0 * busy * (0.3 + 0.7 * wide))
    editor.curve_spine(1 + 2.5 * beat, 0, 10 * (leading - 0.5))
    editor.add(HEAD, 9 * beat, 9 * (_noise(context, 1.2, 4) - 0.5))
    return editor.poses
