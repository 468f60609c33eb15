"""Leading keys that must stay as they are into another motion."""

import numpy as np

from ...base.arrays import Floats
from ...character.rig import Channels
from ...maths.filters import smoothstep
from ...maths.rotations import normalise
from ..performance import Performance

_POSE_SECONDS, _PACE_SECONDS = 0.6, 0.25  # in which the gap in pose is closed, and that in speed
_MOVED = 0.05  # scene units or radians: a rig that is further off its path was put there by hand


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
