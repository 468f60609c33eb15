"""People who are due at a goal together must enter it side by side, so their routes' ends are moved apart."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import Place
from ...world.model import World
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.areas import depths
from ..agent_arrays import MOST_WAYPOINTS
from ..agent_state import AgentState
from ..navigation.nav_query import NavQuery
from ..navigation.sites import Sites
from .sightlines import to_complex, to_xy

_TOGETHER = 0.9  # seconds between two arrivals
_ELBOW_ROOM = 0.3
_SHIFT = 0.25  # metres at a time
_DEEPER = np.array([0.0, 0.25, 0.5, 1.0])  # metres further on, where the goal's edge curves away
_MOST = 300  # the soonest due


def fan_out(
    world: World,
    state: AgentState,
    sites: Sites,
    nav: NavQuery,
    agents: Ints,
    place: Place,
    times: Floats,
    beyond: Floats,
) -> Ints:
    """Move apart the ends of routes that run `beyond` metres into the goal, and return those whose routes changed."""
    journeys = state.journeys
    rows = np.flatnonzero((journeys.length[agents] > 0) & (journeys.length[agents] <= MOST_WAYPOINTS))
    rows = rows[np.argsort(times[rows], kind="stable")[:_MOST]]
    agents, times, beyond = agents[rows], times[rows], beyond[rows]
    last, here = journeys.length[agents] - 1, to_complex(state.position[agents])
    ends, straight = to_complex(journeys.waypoints[agents, last]), journeys.current[agents] == last
    starts = np.where(straight, here, to_complex(journeys.waypoints[agents, last - 1]))
    ahead = np.exp(1j * np.angle(ends - starts))

    def across(points: Floats) -> Floats:
        return np.asarray(((points[:, None] - points) / ahead[:, None]).imag)

    entries, room = ends - ahead * beyond, 2 * state.traits.radius[agents, None] + _ELBOW_ROOM
    rivals = (np.abs(times[:, None] - times) < _TOGETHER) & (np.abs(entries[:, None] - entries) < 3)
    # Each keeps to the side of the other that it is on, so that nobody has to cross.
    sides = np.sign(across(starts) + 1e-6 * (agents[:, None] - agents))
    pushes = (sides * rivals * np.clip(room - sides * across(entries), 0, room)).sum(axis=1)
    rows = np.flatnonzero(np.abs(pushes) > 0.1)
    if not len(rows):
        return rows
    aims = ends[rows, None] + ahead[rows, None] * (_DEEPER + 1j * np.clip(pushes[rows, None] / 2, -_SHIFT, _SHIFT))
    each, corners = (np.repeat(part[rows], len(_DEEPER)) for part in (agents, starts))
    anchors = np.column_stack([to_xy(corners), state.position[each, 2]])
    points = nav.clip(each, anchors, to_xy(aims.ravel() - corners))
    cells = cells_near(world.floors, world.walls, points, 0.0)
    fit = sites.holds(place, cells, points) & (depths(sites.area(place).shape, points) > 0.3)
    fit &= np.abs(to_complex(points) - aims.ravel()) < 1e-3  # it is in sight of the corner before it
    kinds = nav.of_agent[each]
    regions = np.full(len(cells), -1)
    for kind in np.unique(kinds).tolist():
        now = nav.accesses[kind].now
        regions[kinds == kind] = found = now.of_cell[cells[kinds == kind]]
        fit[kinds == kind] &= (found >= 0) & np.isfinite(now.costs[found])
    fit = fit.reshape(aims.shape)
    picks = (np.arange(len(rows)) * len(_DEEPER) + fit.argmax(axis=1))[fit.any(axis=1)]
    moved, last = (each[rows[fit.any(axis=1)]] for each in (agents, last))
    journeys.waypoints[moved, last], journeys.regions[moved, last] = points[picks, :2], regions[picks]
    journeys.nearest[moved] = np.inf
    return moved
