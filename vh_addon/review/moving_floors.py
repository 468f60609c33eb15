"""Parts of the set that move, which people know only as they are on the first frame."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.clock import STEP
from ..take.model import Take
from .body_sizes import feet_of, floor_reach
from .colliders import UP, Colliders, MovingPart
from .collisions import HAIR
from .findings import last_step, stretches
from .scene_faults import Cause, SceneFaults, faults_of

_SOLE = 0.05  # metres that a floor may stray from under a foot, any way
_CREEP = 0.02  # m/s
_MOST_AGENT_STEPS = 400_000  # beyond which fewer steps are looked at
_LONGEST_GAP = 10  # steps


def on_moving_floors(take: Take, colliders: Colliders, judged: Flags, heights: Floats) -> Iterator[SceneFaults]:
    every, last = min(1 + take.present.size // _MOST_AGENT_STEPS, _LONGEST_GAP), last_step(take)
    for some in stretches(take, every) if colliders.moving_parts else ():
        points, present = take.positions[some], take.present[some] & judged
        for number, part in colliders.moving_parts.items():
            # It matters where it is, and where it was when the floors were found.
            times = np.r_[0, some[0] : min(some[-1] + every, last) + 1]
            low = part.lows[times].min(axis=0) - np.array([1, 1, heights.max()])
            high = part.highs[times].max(axis=0) + np.array([1, 1, floor_reach(take)])
            rows, agents = np.nonzero(present & (points[..., 0] > low[0]) & (points[..., 0] < high[0]))
            near = ((points[rows, agents] > low) & (points[rows, agents] < high)).all(axis=1)
            if not near.any():
                continue
            steps, agents = some[rows[near]], agents[near]
            later = np.minimum(steps + every, last)
            later = np.where(take.present[later, agents], later, steps)
            feet = feet_of(take, steps, agents)
            adrift = _is_adrift(take, colliders, part, feet, steps)
            struck = _is_struck(take, part, feet, feet_of(take, later, agents), heights[agents], steps, later)
            found = adrift | struck
            causes = np.where(adrift, Cause.ADRIFT, Cause.BODY)[found]
            yield faults_of(causes, agents[found], steps[found], steps[found], number)


def _is_adrift(take: Take, colliders: Colliders, part: MovingPart, feet: Floats, steps: Ints) -> Flags:
    above, below, step = feet + _SOLE * UP, feet - _SOLE * UP, max(take.world.limits.step, 2 * _SOLE)
    then, now = (part.crossed(above, below, when) for when in (0 * steps, steps))
    has_left = np.isfinite(then) & np.isinf(colliders.in_set(above, below, steps).fractions)
    has_risen = np.isfinite(part.crossed(feet + step * UP, above, steps))
    speeds = np.hypot(*(part.carried(feet, steps, steps + 1) - feet)[:, :2].T) / STEP
    has_moved = np.hypot(*(part.carried(feet, steps, 0 * steps) - feet)[:, :2].T) > _SOLE
    is_under = np.isfinite(now) & (now <= colliders.in_still_set(above, below).fractions + 1e-3)
    return np.asarray(has_left | has_risen | (is_under & has_moved & (speeds > _CREEP)))


def _is_struck(
    take: Take, part: MovingPart, feet: Floats, next_feet: Floats, heights: Floats, steps: Ints, later: Ints
) -> Flags:
    """Whether it passes through the body's middle line, or sweeps across that before the next look."""
    low, high = np.minimum(take.world.limits.step + HAIR, heights / 2), heights - HAIR
    fractions = [part.crossed(feet + np.outer(low, UP), feet + np.outer(high, UP), steps)]
    for level in (low, (low + high) / 2, high):
        fractions.append(part.crossed(feet + np.outer(level, UP), next_feet + np.outer(level, UP), steps, later))
    return np.asarray(np.isfinite(fractions).any(axis=0))
