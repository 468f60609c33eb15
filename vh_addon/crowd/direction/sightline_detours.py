"""What someone does about a sightline in the way: each plan is tried against the lines' future, and the cheapest wins.

A plan is to go to a point, to wait there, and then to take up one's way again. Points are complex numbers.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ...take.records import ARRIVING, WALKING
from ..agent_arrays import MOST_WAYPOINTS
from ..agent_state import AgentState
from ..navigation.nav_query import NavQuery
from .sightlines import LineSamples, Sightlines, to_complex, to_xy

Lines = list[LineSamples]

MOMENTS = np.arange(0, 145, 4)  # steps ahead
BERTH = 0.25  # metres that a plan keeps from a line
_TIMES = MOMENTS * STEP
_LAG = 0.35  # seconds before a body takes up a new velocity
_LEGS = 4  # of a route that are looked along
_ASIDE = np.outer((1.0, 2.5, 6.0), np.exp(2j * np.pi * np.arange(12) / 12)).ravel()
_ON = np.repeat((0.0, 0.7, 1.5, 3.0), 3)  # seconds to go on for
_PAUSES = np.tile((1.0, 3.0, np.inf), 4)  # and then to wait
_HURRIES = ((1.0, 0.0), (1.5, 2.5), (2.6, 9.0))  # fractions of one's speed, and their cost in seconds
_RUNNING = 4.0  # m/s
_SECOND_BEST = 2.0  # seconds more, which a plan must lose for a hurried one to be tried
_ROUND_THE_END = 0.55  # metres more than the line and the body take
_FAN = 1.4  # and up to so many more, so that a crowd does not meet at one point
_LONG_WAIT = 7.0  # seconds that a wait with no end in sight is taken to last


def intentions(state: AgentState, agents: Ints) -> tuple[Floats, Floats]:
    """The corners of the way that each means to go, (agents, legs), and its speed."""
    journeys, here, wish = state.journeys, to_complex(state.position[agents]), to_complex(state.journeys.wanted[agents])
    last = np.minimum(journeys.length[agents], MOST_WAYPOINTS) - 1
    on_route = np.isin(journeys.state[agents], (WALKING, ARRIVING)) & (last >= 0) & (wish != 0)
    legs = np.minimum(journeys.current[agents, None] + np.arange(_LEGS), last[:, None])
    ends = here + wish * np.where(np.abs(wish) > 0.5, _TIMES[-1], 1)
    corners = np.where(on_route[:, None], to_complex(journeys.waypoints[agents[:, None], legs]), ends[:, None])
    return corners, np.abs(wish)


def walked(starts: Floats, corners: Floats, metres: Floats) -> Floats:
    """The points so far along the ways from `starts` through `corners`, whose last axis is the legs."""
    points = starts = starts[..., None]
    for leg in range(corners.shape[-1]):
        move = corners[..., leg, None] - starts
        length = np.abs(move) + 1e-9
        points = points + move / length * metres.clip(0, length)
        starts, metres = starts + move, metres - length
    return points


def plain_paths(state: AgentState, agents: Ints) -> Floats:
    """(agents, moments): where each would be, with no line to heed."""
    corners, speeds = intentions(state, agents)
    return walked(to_complex(state.position[agents]), corners, np.outer(speeds, _TIMES))


def choose(
    state: AgentState, nav: NavQuery, sight: Sightlines, lines: Lines, agents: Ints, before: Floats, waited: Floats
) -> tuple[Floats, Floats]:
    """Return the point and m/s of each one's plan. `before` holds its last point or NaN; `waited`, seconds stood."""
    here, (corners, wish) = to_complex(state.position[agents])[:, None], intentions(state, agents)
    # A corner by a line, as of the way round a hero who stands, is no place to make for.
    by_a_line = sight.gaps(lines, agents, corners[..., None], state.position[agents, 2, None, None])[..., 0] < 2 * BERTH
    for leg in reversed(range(_LEGS - 1)):
        corners[:, leg] = np.where(by_a_line[:, leg], corners[:, leg + 1], corners[:, leg])
    usual, count = np.maximum(state.speed(agents), wish)[:, None], len(agents)
    last, ends = np.where(np.isnan(before[:, None]), here, before[:, None]), _ends(state, sight, lines, agents)
    aims = np.hstack([ends.reshape(count, -1), here + _ASIDE, last, walked(here[:, 0], corners, np.outer(wish, _ON))])
    each = np.repeat(agents, aims.shape[1])
    reached = nav.clip(each, state.position[each], to_xy(aims - here).reshape(-1, 2)).reshape(count, -1, 3)
    points, pauses = to_complex(reached), np.append(np.zeros(aims.shape[1] - len(_ON)), _PAUSES)
    # From beside a line's end, one crosses behind it before going on.
    across, rounding = points.copy(), slice(ends[0].size)
    across[:, rounding] += (ends[:, :, ::-1] - ends).reshape(count, -1) * (abs(points - aims)[:, rounding] < 0.3)
    legs = np.dstack([across, np.repeat(corners[:, None], aims.shape[1], axis=1)])

    # The seconds lost, for one who is going somewhere; for one who stands, those spent in moving.
    further: Floats = abs(across - points) + abs(corners[:, :1] - across) - abs(corners[:, :1] - here)
    lost = (abs(points - here) + 1.2 * further * (wish[:, None] > 0)) / usual - 0.6 * (abs(points - last) < 0.01)
    # A wait grows dearer as it lasts, or one would keep putting the line off until beyond what one foresees.
    lost += np.minimum(pauses, _LONG_WAIT) + 2 * waited[:, None] * (pauses > 0)

    best_points, best_speeds, least = here[:, 0].copy(), usual[:, 0].copy(), np.full(count, np.inf)
    times = _TIMES - _LAG
    for hurry, cost in _HURRIES:
        if not len(rows := np.flatnonzero(least > lost.min(axis=1) + cost + _SECOND_BEST * (cost > 0))):
            break
        speeds = np.clip(usual[rows] * hurry, 0, np.maximum(usual[rows], _RUNNING))
        seconds = (abs(points - here)[rows] / speeds)[..., None]
        fraction = (times / (seconds + 1e-9)).clip(0, 1)
        onward = np.maximum(times - seconds - pauses[:, None], 0) * wish[rows, None, None]
        coasting = to_complex(state.velocity[agents[rows]])[:, None, None] * np.minimum(_TIMES, _LAG)
        paths = walked(points[rows], legs[rows], onward) + (here - points)[rows, :, None] * (1 - fraction)
        paths += coasting * (1 - fraction * (seconds > 1))
        floors = state.position[agents[rows], 2, None, None]
        if np.abs(rises := reached[rows, :, 2, None] - floors).max() > 0.1:
            floors = floors + rises * fraction
        gaps = sight.gaps(lines, agents[rows], paths, floors, swept=True)
        totals = (np.clip(BERTH - gaps, 0, 1) * np.where(gaps < 0, 60, 15)) @ np.exp(-_TIMES / 4) + lost[rows] + cost
        better = totals.min(axis=1) < least[rows]
        rows, best = rows[better], totals[better].argmin(axis=1)
        best_points[rows], best_speeds[rows] = points[rows, best], speeds[better, 0]
        least[rows] = totals[better].min(axis=1)
    return best_points, best_speeds


def _ends(state: AgentState, sight: Sightlines, lines: Lines, agents: Ints) -> Floats:
    """(agents, ends, sides, moments): just past each end of the nearest line, as it is now and a little later."""
    here, floors = to_complex(state.position[agents])[:, None], state.position[agents, 2, None]
    found, least = np.repeat(here, 12, axis=1), np.full(len(agents), np.inf)
    for line, heeding in zip(lines, sight.heeding):
        start, end, _ = (part[:, [0, 15]] for part in line.ends(floors, sight.heights[agents, None]))
        out = np.exp(1j * np.angle(line.hero - line.eye))[[0, 15]]
        room = line.half_width + state.traits.radius[agents, None] + _ROUND_THE_END
        out = out * (room + _FAN * state.traits.variation[agents, None])
        points = [tip + way * out * (1 + side) for tip, way in ((start, -1), (end, 1)) for side in (-1j, 0, 1j)]
        gaps = np.where(heeding[agents], line.gaps(here, floors, sight.heights[agents, None])[0].min(axis=1), np.inf)
        found[gaps < least], least = np.hstack(points)[gaps < least], np.minimum(gaps, least)
    return found.reshape(-1, 2, 3, 2)
