"""Waiting before a shut door, at a distance, and behind those who are there already."""

import math

from ...base.arrays import Flags, Ints
from ...jit.kernel import in_place, inner
from ...take.records import WALKING
from ...world.navmesh.floors import Floors
from ...world.navmesh.regions import Regions, clamp_into, cross, region_near
from ...world.navmesh.walls import Walls
from ..agent_arrays import MOST_WAYPOINTS, Journeys, Motion, Traits
from ..avoidance.orca import Neighbourhoods

_AT_THE_DOOR, _HANGING_BACK = 0.7, 1.6  # metres
_BRAKING = 0.35  # seconds
_BEHIND = 0.7  # metres between bodies


@inner
def _meets_gate(
    regions: Regions, gates: Flags, region: int, x: float, y: float, reach: float, journeys: Journeys, agent: int
) -> bool:
    for waypoint in range(journeys.current[agent], min(journeys.length[agent], MOST_WAYPOINTS)):
        to_x, to_y = journeys.waypoints[agent, waypoint, 0], journeys.waypoints[agent, waypoint, 1]
        leg = math.hypot(to_x - x, to_y - y) + 1e-9
        to_x, to_y = x + (to_x - x) * min(reach / leg, 1), y + (to_y - y) * min(reach / leg, 1)
        following = cross(regions, region, x, y, to_x, to_y)
        while following >= 0 and following != region:
            if gates[following] and not gates[region]:
                return True
            region, following = following, cross(regions, following, x, y, to_x, to_y)
        if following < 0 or leg >= reach:
            break
        x, y, reach = to_x, to_y, reach - leg
    return False


@in_place
def wait_at_doors(
    agents: Ints, floors: Floors, walls: Walls, regions: Regions, gates: Flags, traits: Traits, near: Neighbourhoods,
    motion: Motion, journeys: Journeys,
) -> None:  # fmt: skip
    """Stop, in `journeys`, those at a shut door. `regions` has every door open, and `gates` flags the shut ones'."""
    for agent in agents:
        if journeys.state[agent] != WALKING:
            continue
        barred, wish_x, wish_y = journeys.barred[agent], journeys.wanted[agent, 0], journeys.wanted[agent, 1]
        waits = barred and journeys.waiting[agent]
        x, y = motion.position[agent, 0], motion.position[agent, 1]
        braking = _BRAKING * math.hypot(motion.velocity[agent, 0], motion.velocity[agent, 1])
        for neighbour in range(near.counts[agent] if barred and not waits else 0):
            other = near.agents[agent, neighbour]
            off_x, off_y = motion.position[other, 0] - x, motion.position[other, 1] - y
            apart = math.hypot(off_x, off_y)
            close = apart < traits.radius[agent] + traits.radius[other] + _BEHIND + braking
            ahead = off_x * wish_x + off_y * wish_y > 0.7 * apart * math.hypot(wish_x, wish_y)
            waits = waits or (close and ahead and journeys.waiting[other])
        region = region_near(floors, walls, regions, motion.cell[agent])
        if not waits and region >= 0:
            x, y = clamp_into(regions, region, x, y)
            reach = _AT_THE_DOOR + braking + barred * (0.3 + _HANGING_BACK * traits.variation[agent])
            waits = _meets_gate(regions, gates, region, x, y, reach, journeys, agent)
        journeys.waiting[agent] = waits
        if waits:
            journeys.wanted[agent, 0] = journeys.wanted[agent, 1] = journeys.stalled[agent] = 0
