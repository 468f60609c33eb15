"""Path following and arrival: the velocity that each agent would choose if it were alone."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import in_place, inline, inner
from ...shot.clock import STEP
from ...take.records import ARRIVED, ARRIVING, WALKING
from ...world.navmesh.floors import Floors
from ...world.navmesh.open_floor_cache import STRIDE, is_level, is_open
from ...world.navmesh.regions import Regions, clamp_into, region_near, sight
from ...world.navmesh.walls import Walls, away_from, prefetch_walls, stride, walls_near
from ..agent_arrays import ABSENT, AHEAD, MOST_WAYPOINTS, Journeys, Motion, Traits

_BEATS = 4  # steps between looks at the route
_FORESIGHT = 12.0  # metres of the way ahead that a look checks, so that it costs no more on a large set
_ROUNDING = 0.6  # seconds before a corner at which one starts to turn
_GENTLE_BRAKING = 0.9  # m/s²
_WALL_COMFORT = 0.25  # room that one likes beside a wall
_FASTEST_CLIMB = 0.7  # m/s upwards
_STAIR_CLIMB = 0.25  # of the speed on the level
_SLOWEST_START = 0.5  # seconds; people who set off together would be in step
_PROGRESS = 0.05
_CRAWL = 0.25  # of one's speed; any slower counts as being held up
_JAMMED, _LONGEST_STALL, _GIVING_UP = 10.0, 4.0, 8.0  # seconds held up
_ROUND, _OWN_TURN = 6.0, 0.3  # seconds for a round of turns, and each one's fraction of it
_SPRINT = 10.0  # m/s
_THERE = 0.04
SHUFFLE = 0.55  # m/s


@inline
def _sees_waypoint(
    regions: Regions, region: int, x: float, y: float, journeys: Journeys, agent: int, waypoint: int
) -> bool:
    to_x, to_y = journeys.waypoints[agent, waypoint, 0], journeys.waypoints[agent, waypoint, 1]
    return sight(regions, region, x, y, to_x, to_y) == journeys.regions[agent, waypoint]


@inline
def _check_route(
    regions: Regions, region: int, x: float, y: float, speed: float, journeys: Journeys, agent: int
) -> None:
    """Move on to the next waypoint when it is time, and ask for a new route when pushed out of sight of this one."""
    x, y = clamp_into(regions, region, x, y)
    current, waypoints = journeys.current[agent], journeys.waypoints
    ahead_x, ahead_y = waypoints[agent, current, 0] - x, waypoints[agent, current, 1] - y
    fraction = _FORESIGHT / math.sqrt(ahead_x * ahead_x + ahead_y * ahead_y)
    if fraction < 1:
        in_sight = sight(regions, region, x, y, x + fraction * ahead_x, y + fraction * ahead_y) >= 0
    else:
        in_sight = _sees_waypoint(regions, region, x, y, journeys, agent, current)
    for following in range(current + 1, min(journeys.length[agent], MOST_WAYPOINTS)):
        corner_x, corner_y = waypoints[agent, following - 1, 0], waypoints[agent, following - 1, 1]
        leg_x, leg_y = waypoints[agent, following, 0] - corner_x, waypoints[agent, following, 1] - corner_y
        passed = (x - corner_x) * leg_x + (y - corner_y) * leg_y > 0
        near = (x - corner_x) ** 2 + (y - corner_y) ** 2 < (0.2 + _ROUNDING * speed) ** 2
        if not ((passed or near or not in_sight) and _sees_waypoint(regions, region, x, y, journeys, agent, following)):
            break
        journeys.current[agent], journeys.nearest[agent], in_sight = following, math.inf, True
    journeys.lost[agent] = not in_sight or journeys.current[agent] == MOST_WAYPOINTS - 1


@inner
def _is_tread(floors: Floors, cell: int) -> bool:
    """Whether a cell is as high as a neighbour along each axis, as on a tread but not on a slope."""
    even = 0
    for side in range(4):
        beside = floors.links[cell, side]
        if beside >= 0 and abs(floors.heights[beside] - floors.heights[cell]) < 0.002:
            even |= 1 << side % 2
    return even == 3


@inner
def pace_on(
    floors: Floors, walls: Walls, cell: int, x: float, y: float, ahead_x: float, ahead_y: float, speed: float
) -> float:
    """The fraction of its speed that one keeps on the slope or stairs between just behind and a stride ahead."""
    before = stride(floors, walls, cell, x, y, x - 0.3 * ahead_x, y - 0.3 * ahead_y)
    after = stride(floors, walls, cell, x, y, x + STRIDE * ahead_x, y + STRIDE * ahead_y)
    run = (0.3 if before >= 0 else 0.1) + (STRIDE if after >= 0 else 0.2)
    rise = floors.heights[after if after >= 0 else cell] - floors.heights[before if before >= 0 else cell]
    grade = abs(rise) / run
    if grade > _STAIR_CLIMB and (_is_tread(floors, cell) or (before >= 0 and _is_tread(floors, before))):
        return max(_STAIR_CLIMB / grade, 0.35)
    return min(max(1 / (1 + 2.2 * grade * grade), 0.52), _FASTEST_CLIMB / (grade * speed + 1e-6))


@in_place
def follow_routes(
    first: int, last: int, agents: Ints, step: int, floors: Floors, walls: Walls, regions: Regions, traits: Traits,
    motion: Motion, journeys: Journeys,
) -> None:  # fmt: skip
    """Fill `journeys.wanted` with the m/s along the routes of `agents[first:last]`, whose radius is `regions`'."""
    for index in range(max(first, 0), last):
        agent = np.uint32(agents[index])
        later, sooner = agents[min(index + 2 * AHEAD, last - 1)], agents[min(index + AHEAD, last - 1)]
        prefetch_walls(walls, motion.cell[later], motion.cell[sooner])
        journeys.wanted[agent, 0] = journeys.wanted[agent, 1] = 0
        journeys.waiting[agent] &= journeys.barred[agent]
        if journeys.state[agent] != WALKING and journeys.state[agent] != ARRIVING:
            continue
        if step * STEP < _SLOWEST_START * traits.variation[agent]:
            continue
        x, y, cell = motion.position[agent, 0], motion.position[agent, 1], motion.cell[agent]
        speed = traits.speed[agent]
        on_beat = (step + traits.beat[agent]) % _BEATS == 0
        if journeys.length[agent] == 0:
            journeys.lost[agent] = (
                (step + traits.beat[agent]) % (5 * _BEATS) == 0 if journeys.stranded[agent] else on_beat
            )
            continue
        # Far from the next corner, or from any wall, there is time to look less often.
        ample = 1.5 + speed if regions.plain and is_open(walls.open_floor, cell) else _FORESIGHT
        far_off = ample < journeys.nearest[agent] < math.inf
        looks = (step + traits.beat[agent]) % (4 * _BEATS) == 0 if far_off else on_beat
        region = region_near(floors, walls, regions, cell) if looks else -1
        if region >= 0:
            _check_route(regions, region, x, y, speed * journeys.pace[agent], journeys, int(agent))
        current = journeys.current[agent]
        ahead_x, ahead_y = journeys.waypoints[agent, current, 0] - x, journeys.waypoints[agent, current, 1] - y
        distance = math.sqrt(ahead_x * ahead_x + ahead_y * ahead_y) + 1e-9
        ahead_x, ahead_y = ahead_x / distance, ahead_y / distance
        if on_beat:
            level = is_level(walls.open_floor, cell)
            pace = 1.0 if level else pace_on(floors, walls, cell, x, y, ahead_x, ahead_y, speed)
            journeys.pace[agent] += 0.5 * (pace - journeys.pace[agent])
        speed *= journeys.pace[agent]

        journeys.stalled[agent] += STEP
        if distance < journeys.nearest[agent] - _PROGRESS:
            # Impatience wears off gradually, or every inch gained would end the effort that gained it.
            relief = min(journeys.nearest[agent] - distance, 2 * _PROGRESS) / (_CRAWL * speed)
            journeys.stalled[agent] = max(min(journeys.stalled[agent], _LONGEST_STALL) - relief, 0)
            journeys.nearest[agent] = distance
        if current == journeys.length[agent] - 1:
            left = distance + journeys.run_out[agent]
            speed = min(speed, math.sqrt(2 * _GENTLE_BRAKING * max(left - 0.05, 0.005)))
        if journeys.state[agent] == ARRIVING:
            there = distance < _THERE and current == journeys.length[agent] - 1
            if there or journeys.stalled[agent] > min(0.5 + 2 * distance, _GIVING_UP):
                journeys.state[agent], journeys.lost[agent] = ARRIVED, False
                continue
        elif journeys.stalled[agent] > _JAMMED and (step * STEP / _ROUND + traits.variation[agent]) % 1 > _OWN_TURN:
            continue  # people who all press towards one spot lock like an arch, so they take turns

        nudge_x = nudge_y = 0.0
        near, far = walls_near(floors, walls, cell, traits.radius[agent] + _WALL_COMFORT)
        for member in range(near, far):
            room, away_x, away_y = away_from(walls, member, x, y, motion.position[agent, 2])
            squeeze = max(1 - max(room - traits.radius[agent], 0) / _WALL_COMFORT, 0)
            nudge_x, nudge_y = nudge_x + squeeze * away_x, nudge_y + squeeze * away_y
        # Only sideways, so that a doorway does not hold anyone back.
        aside = 0.4 * min(max(nudge_y * ahead_x - nudge_x * ahead_y, -1), 1) * min(distance, 1)
        scale = speed / math.sqrt(1 + aside * aside)
        journeys.wanted[agent, 0] = scale * (ahead_x - aside * ahead_y)
        journeys.wanted[agent, 1] = scale * (ahead_y + aside * ahead_x)


@in_place
def add_steering(
    first: int, last: int, agents: Ints, step: int, floors: Floors, walls: Walls, route_weight: Floats, pull: Floats,
    fastest: Floats, traits: Traits, motion: Motion, journeys: Journeys,
) -> None:  # fmt: skip
    """Add the steering of `Orders` to the weighted route in `journeys.wanted`, no faster than the fastest part."""
    wanted = journeys.wanted
    for agent in agents[first:last]:
        if route_weight[agent] == 1 and fastest[agent] == 0:
            continue
        limit = math.hypot(wanted[agent, 0], wanted[agent, 1]) * (route_weight[agent] > 0)
        x, y = route_weight[agent] * wanted[agent, 0], route_weight[agent] * wanted[agent, 1]
        if (
            fastest[agent] > 0
            and traits.presence[agent] != ABSENT
            and step * STEP >= _SLOWEST_START * traits.variation[agent]
        ):
            length = math.hypot(pull[agent, 0], pull[agent, 1]) + 1e-9
            if limit == 0 and (step + traits.beat[agent]) % _BEATS == 0:
                at_x, at_y, cell = motion.position[agent, 0], motion.position[agent, 1], motion.cell[agent]
                ahead_x, ahead_y = pull[agent, 0] / length, pull[agent, 1] / length
                pace = pace_on(floors, walls, cell, at_x, at_y, ahead_x, ahead_y, fastest[agent])
                journeys.pace[agent] += 0.5 * (pace - journeys.pace[agent])
            x, y = x + pull[agent, 0] * journeys.pace[agent], y + pull[agent, 1] * journeys.pace[agent]
            limit = min(max(limit, fastest[agent] * journeys.pace[agent]), _SPRINT)
            traits.speed[agent] = max(traits.speed[agent], limit)
        scale = min(limit / (math.hypot(x, y) + 1e-9), 1)
        wanted[agent, 0], wanted[agent, 1] = scale * x, scale * y
        if route_weight[agent] == 0:
            wish = wanted[agent, 0] ** 2 + wanted[agent, 1] ** 2
            made = motion.velocity[agent, 0] * wanted[agent, 0] + motion.velocity[agent, 1] * wanted[agent, 1]
            held_up = wish > SHUFFLE**2 and made < _CRAWL * wish
            journeys.stalled[agent] = min(
                max(journeys.stalled[agent] + (STEP if held_up else -STEP), 0), _LONGEST_STALL
            )


@inline
def way_of(motion: Motion, journeys: Journeys, agent: int) -> tuple[float, float]:
    """Return the unit (x, y) direction from an agent to its waypoint."""
    current = journeys.current[agent]
    x = journeys.waypoints[agent, current, 0] - motion.position[agent, 0]
    y = journeys.waypoints[agent, current, 1] - motion.position[agent, 1]
    length = math.sqrt(x * x + y * y) + 1e-9
    return x / length, y / length
