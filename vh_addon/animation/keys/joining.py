"""Leading keys that must stay as they are into another motion."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...character.rig import Channels
from ...character.skeleton import TRUNK
from ...maths.filters import smoothstep
from ...maths.rotations import normalise
from ..cast.assets import Humanoid
from ..cast.casting import AgentCasting
from ..performance import Performance

_POSE_SECONDS, _PACE_SECONDS = 0.6, 0.25  # in which the gap in pose is closed, and that in speed
_MOVED = 0.05  # scene units or radians: a rig that is further off its path was put there by hand
_STILL = 0.002  # metres a frame
_HALF_A_STRIDE = 0.6  # seconds
_MOST_TEMPO, _TEMPOS = 0.1, 15


def in_step(
    old: Performance, new: Performance, count: int, casting: AgentCasting, pose: Callable[[AgentCasting], Performance],
    fps: float, metres_per_unit: float,
) -> Performance:  # fmt: skip
    """Return `new`, or else it with another first foot and tempo: whichever is most like `old` on its last frames."""
    moves = np.linalg.norm(np.diff(new.locations[:count], axis=0), axis=1) * metres_per_unit > _STILL
    if not moves[-1:].any():
        return new
    # The tempos span a whole stride over the walk so far. A short walk needs the other foot too.
    seconds, style, asset = (
        (len(moves) - np.flatnonzero(~moves).max(initial=0)) / fps,
        casting.style,
        casting.variant.asset,
    )
    spread = _HALF_A_STRIDE / seconds
    tempos = style.tempo * (1 + np.linspace(-1, 1, _TEMPOS) * min(spread, _MOST_TEMPO))
    starts = [style.variation, *[(style.variation + 0.5) % 1] * bool(spread > _MOST_TEMPO)]
    legs = (
        np.flatnonzero(asset.rig.joints >= TRUNK) if isinstance(asset, Humanoid) else np.arange(len(asset.bones.names))
    )
    cells = np.ix_(np.array([max(count - 1 - round(0.1 * fps), 0), count - 1]), legs)

    def likeness(other: Performance) -> float:
        return float(np.abs((old.channels.rotations[cells] * other.channels.rotations[cells]).sum(axis=-1)).sum())

    styles = [replace(style, tempo=tempo, variation=start) for start in starts for tempo in tempos.tolist()]
    return max((pose(replace(casting, style=each)) for each in styles), key=likeness)


def joined(old: Performance, new: Performance, count: int, fps: float) -> Performance:
    """Return the first `count` frames of `old`, and then the rest of `new`, less a gap between them that dies away."""
    seam = count - 1
    signs = np.where((old.channels.rotations[seam] * new.channels.rotations[seam]).sum(axis=-1) < 0, -1.0, 1.0)
    rotations = _led_into(old.channels.rotations, new.channels.rotations * signs[:, None], seam, fps)
    translations = _led_into(old.channels.translations, new.channels.translations, seam, fps)
    roots = []
    for was, now in ((old.locations, new.locations), (old.eulers, new.eulers)):
        gap = was[seam] - now[seam]
        roots.append(_led_into(was, now + np.where(np.abs(gap) > _MOVED, gap, 0), seam, fps).astype(now.dtype))
    misses = tuple(miss for miss in new.misses if miss[1] * fps > seam)
    return Performance(roots[0], roots[1], Channels(normalise(rotations), translations), misses)


def _led_into(old: Floats, new: Floats, seam: int, fps: float) -> Floats:
    gap, before = old[seam] - new[seam], old[max(seam - 1, 0)] - new[max(seam - 1, 0)]
    frames = np.arange(1, len(new) - seam)
    of_pose = 1 - smoothstep(frames / (_POSE_SECONDS * fps))
    of_pace = frames * np.maximum(1 - frames / (_PACE_SECONDS * fps), 0) ** 2
    rest = new[seam + 1 :] + np.multiply.outer(of_pose, gap) + np.multiply.outer(of_pace, gap - before)
    return np.concatenate([old[: seam + 1], rest])
