"""Keeping to a path, but not to its times: waiting for a van or a door, or hurrying to be past first.

A search over time, and over how far behind its path the agent is.
"""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from .hazards import Hazards
from .noted_path import NotedPath, smoothed

_KNOT = 4  # steps between the times at which the lag is chosen
_MOST_AHEAD, _MOST_BEHIND = 20, 2400  # steps
_LOSSES = np.array([0, _KNOT, 3, 2, 1, -1])  # steps that one knot may lose: walking on, standing, slower, and faster
_EFFORTS = np.array([0, 0.3, 0.4, 0.4, 0.4, 2], np.float32)
_HIT, _CLOSE, _INTERRUPTING = 1e4, 4.0, 50.0  # costs of a knot
_BEHIND, _LATE = 1e-4, 0.2  # of each step of lag, on a knot and at the end; so it waits no sooner than it must
_NEAR, _SOON = 6, 3  # steps along the path, and knots, that count as close
_SMOOTHING = 12  # steps


def with_waits(path: NotedPath, hazards: Hazards, stationary: Flags) -> tuple[NotedPath, Floats]:
    """Retime a path past objects, and also return its lag in steps. It keeps its pace on `stationary` steps."""
    steps = np.arange(len(path.present))
    knots, lags = np.arange(0, len(steps) + _KNOT - 1, _KNOT), np.arange(-_MOST_AHEAD, min(len(steps), _MOST_BEHIND))
    places = (knots[:, None] - lags).clip(0, steps[-1])
    hits = path.present[places]
    for row, knot in enumerate(knots.tolist()):
        points = path.poses[places[row], :3]
        hits[row] &= np.maximum(*(hazards.depths(step, points)[0] for step in (knot - 1, knot + 1))) > 0
    costs = (_HIT * hits + _CLOSE * _close_to(hits) + _BEHIND * abs(lags)).astype(np.float32)
    costs[-1] += _LATE * lags.clip(0)
    chosen = lags[_cheapest(costs, stationary[places])]
    lag = smoothed(np.interp(steps, knots, chosen)[:, None], _SMOOTHING)[:, 0]
    return path.at(np.maximum.accumulate((steps - lag).round(6))), lag


def _close_to(hits: Flags) -> Flags:
    """A knot later, the same point of the path is _KNOT steps further behind."""
    soon, close = hits.copy(), np.zeros_like(hits)
    for knots in range(1, _SOON + 1):
        soon[knots:, knots * _KNOT :] |= hits[:-knots, : -knots * _KNOT]
        soon[:-knots, : -knots * _KNOT] |= hits[knots:, knots * _KNOT :]
    for steps in range(1, _NEAR + 1):
        close[:, steps:] |= soon[:, :-steps]
        close[:, :-steps] |= soon[:, steps:]
    return close


def _cheapest(costs: Floats, stationary: Flags) -> Ints:
    """The column at each knot, by dynamic programming, starting on time."""
    columns = np.arange(costs.shape[1])
    onward, best = costs[-1].astype(float), np.zeros(costs.shape, np.int8)
    for knot in range(len(costs) - 2, -1, -1):
        options = np.pad(onward, (1, _KNOT), constant_values=np.inf)[columns + 1 + _LOSSES[:, None]] + _EFFORTS[:, None]
        options[1:] += _INTERRUPTING * stationary[knot]
        onward, best[knot] = costs[knot] + options.min(axis=0), options.argmin(axis=0)
    chosen = [_MOST_AHEAD]
    for choices in best[:-1]:
        chosen.append(chosen[-1] + _LOSSES[choices[chosen[-1]]])
    return np.array(chosen)
