"""What the simulation knows, as one array per quantity, with a row for each agent."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..take.records import IDLE

ABSENT, GHOST, SOLID = range(3)

PATIENCE = 2.0  # seconds without progress after which one insists that bystanders make way

MOST_WAYPOINTS = 24  # a longer route is planned again when these run out

AHEAD = 8  # a kernel asks for an agent's scattered data this many agents before it needs them

# What a fit body can do. The gait plans its steps for paths within these limits.
SPEEDING_UP = 1.6  # m/s²
SWERVING = 3.5  # m/s², for braking too
TURNING = 2.6  # rad/s
TURNING_CHANGE = 14.0  # rad/s²
SIDE_STEPPING = 0.4  # m/s
BACKING = 0.35  # m/s
SPEEDS_UP, BRAKES, TURNS = range(3)  # the columns of each body's own SPEEDING_UP, SWERVING and TURNING


class Traits(NamedTuple):
    """What each agent is like on this step."""

    speed: Floats
    radius: Floats
    margin: Floats  # how far its group fans out at a corner
    lane: Floats  # where in that fan it walks, 0 to 1
    goal: Ints  # or -1
    beat: Ints  # staggers work that is not done on every step
    variation: Floats  # in [0, 1)
    space: Floats  # room that it wants round its body
    patience: Floats
    group: Ints
    presence: Ints


class Motion(NamedTuple):
    """Where each agent is. It is kept twice: as committed, and as proposed for the next step."""

    position: Floats  # (agents, 3); z is the cell's height
    velocity: Floats  # (agents, 2)
    heading: Floats  # radians anticlockwise from +x, never wrapped
    turning: Floats  # rad/s
    cell: Ints


class Journeys(NamedTuple):
    """Each agent's route, and how it is getting on."""

    state: Ints
    waypoints: Floats  # (agents, MOST_WAYPOINTS, 2)
    regions: Ints  # (agents, MOST_WAYPOINTS)
    length: Ints  # waypoints in the whole route
    current: Ints
    lost: Flags  # needs a new route
    run_out: Floats  # how far it may walk on past the route's end
    nearest: Floats  # the least distance to its waypoint so far
    stalled: Floats  # seconds for which it has been held up
    pace: Floats  # the fraction of its speed that the slope allows
    wanted: Floats  # (agents, 2): the velocity that it would choose if alone
    spot: Ints  # where it will stand at its goal, or -1
    barred: Flags  # its only route leads through something shut
    waiting: Flags
    stranded: Flags  # it has no route at all


def at_rest(positions: Floats, cells: Ints) -> Motion:
    """Return the motion of agents who stand on `cells`, at (agents, 3) metres from the world's origin."""
    count = len(cells)
    still = np.zeros(count, np.float32)
    return Motion(
        positions.astype(np.float32), np.zeros((count, 2), np.float32), still, still.copy(), cells.astype(np.int32)
    )


def new_journeys(count: int) -> Journeys:
    return Journeys(
        state=np.full(count, IDLE, np.uint8),
        # Everyone's first waypoints lie together, and so on. The spare row gives a crowd of one the same kind of array.
        waypoints=np.zeros((MOST_WAYPOINTS, count + 1, 2)).transpose(1, 0, 2)[:count],
        regions=np.zeros((count, MOST_WAYPOINTS), np.int32),
        length=np.zeros(count, np.int32),
        current=np.zeros(count, np.int32),
        lost=np.zeros(count, np.bool_),
        run_out=np.zeros(count, np.float32),
        nearest=np.full(count, np.inf, np.float32),
        stalled=np.zeros(count, np.float32),
        pace=np.ones(count, np.float32),
        wanted=np.zeros((count, 2), np.float32),
        spot=np.full(count, -1),
        barred=np.zeros(count, np.bool_),
        waiting=np.zeros(count, np.bool_),
        stranded=np.zeros(count, np.bool_),
    )
