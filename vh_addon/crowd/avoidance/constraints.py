"""Checks that may change a proposed step before it is committed. They run in order, with the walls last."""

import math

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import double, in_place, inline, single
from ...shot.clock import STEP
from ...take.records import WALKING
from ...world.geometry.ground import TILE
from ...world.navmesh.floors import Floors
from ...world.navmesh.open_floor_cache import is_level
from ...world.navmesh.walls import SIDEWAYS, Walls, away_from, prefetch_stride, prefetch_walls, stride, walls_near
from ..agent_arrays import (
    ABSENT,
    AHEAD,
    BACKING,
    BRAKES,
    SIDE_STEPPING,
    SPEEDS_UP,
    TURNING_CHANGE,
    TURNS,
    Journeys,
    Motion,
    Traits,
)
from ..navigation.path_following import way_of
from .contact_table import BLOCK, PASS, PUSHED, PUSHES, ContactTable
from .orca import Neighbourhoods

TOUCH = 0.03  # metres between bodies that count as touching
_SQUEEZE = 0.85  # shoulders turn and give before people push each other
_FASTEST_SHOVE = 0.6  # m/s
_EASE = 0.45  # of the gap to the proposed velocity that one step closes
_CORNERING = 1.3  # rad/s; a sharper turn than this is taken more slowly
_SHUFFLING = 0.3  # m/s; slower than this, one can face any way
_QUEUEING = 0.6  # m/s; one who is held up, and wants to go no faster, keeps facing the way on
_AT_REST = 0.004


@inline
def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@in_place
def limit_body(
    first: int, last: int, traits: Traits, limits: Floats, journeys: Journeys, facing: Floats, motion: Motion,
    proposed: Motion,
) -> None:  # fmt: skip
    """Hold the velocity in `proposed` to each body's `limits`, and fill in its heading, turning and position.

    It works on agents `first` to `last`. `facing` is the yaw that each is ordered to face, in radians, or NaN.
    """
    wanted = journeys.wanted
    for agent in range(max(first, 0), last):
        vx, vy, heading = motion.velocity[agent, 0], motion.velocity[agent, 1], motion.heading[agent]
        to_x, to_y = proposed.velocity[agent, 0], proposed.velocity[agent, 1]
        wish_x, wish_y = wanted[agent, 0], wanted[agent, 1]
        cos, sin = math.cos(heading), math.sin(heading)

        # Face the way one goes at speed, but the way one wants to go when jostled.
        face_x, face_y = 0.5 * (vx + to_x) + 0.35 * wish_x, 0.5 * (vy + to_y) + 0.35 * wish_y
        urge = min(math.sqrt(wish_x * wish_x + wish_y * wish_y) / min(traits.speed[agent], 0.6), 1) ** 2
        if journeys.stalled[agent] > 0.5 and journeys.state[agent] == WALKING and wish_x**2 + wish_y**2 < _QUEUEING**2:
            (face_x, face_y), urge = way_of(motion, journeys, agent), 0.5
        off = math.atan2(face_y * cos - face_x * sin, face_x * cos + face_y * sin)
        if math.isfinite(facing[agent]) and wish_x * wish_x + wish_y * wish_y < _SHUFFLING**2:
            off, urge = (facing[agent] - heading + math.pi) % math.tau - math.pi, 0.7
            off *= abs(off) > 0.01
        turning = motion.turning[agent]
        turning += _within(_within(5 * off * urge, limits[agent, TURNS]) - turning, TURNING_CHANGE * STEP)
        proposed.turning[agent], proposed.heading[agent] = turning, heading + turning * STEP

        forward, sideways = to_x * cos + to_y * sin, to_y * cos - to_x * sin
        before = vx * cos + vy * sin
        sideways = _within(sideways, SIDE_STEPPING + 0.15 * max(before, 0))
        forward = min(max(forward, -BACKING), max(before, 0) + limits[agent, SPEEDS_UP] * STEP / _EASE)
        forward = min(forward, _CORNERING * traits.speed[agent] / (abs(turning) + 1e-6))
        change_x = _EASE * (forward * cos - sideways * sin - vx)
        change_y = _EASE * (forward * sin + sideways * cos - vy)
        scale = min(limits[agent, BRAKES] * STEP / (math.sqrt(change_x * change_x + change_y * change_y) + 1e-9), 1)
        vx, vy = vx + change_x * scale, vy + change_y * scale
        if to_x == 0 and to_y == 0 and abs(vx) + abs(vy) < _AT_REST:
            vx = vy = 0.0
        proposed.velocity[agent, 0], proposed.velocity[agent, 1] = vx, vy
        proposed.position[agent, 0] = motion.position[agent, 0] + vx * STEP
        proposed.position[agent, 1] = motion.position[agent, 1] + vy * STEP


@in_place
def keep_apart(
    first: int,
    last: int,
    agents: Ints,
    table: ContactTable,
    traits: Traits,
    near: Neighbourhoods,
    start: Floats,
    before: Floats,
    after: Floats,
    touching: Floats,
) -> None:
    """Part those of `agents[first:last]` that avoidance could not, within its limits, keep from touching.

    It reads the proposed positions in `before`, writes them to `after`, and sets `touching` to 1 for all who touch.
    `start` is where they were. Positions are everyone's, (agents, 3) metres from the world's origin.
    """
    radius = traits.radius
    for index in range(first, last):
        agent, push_x, push_y, blocked = agents[index], 0.0, 0.0, False
        for neighbour in range(min(near.close[agent], 6)):
            other = near.agents[agent, neighbour]
            away_x, away_y = before[agent, 0] - before[other, 0], before[agent, 1] - before[other, 1]
            apart, least = away_x * away_x + away_y * away_y, _SQUEEZE * (radius[agent] + radius[other])
            if apart >= (radius[agent] + radius[other] + TOUCH) ** 2:
                continue
            response = table.responses[traits.group[agent], traits.group[other]]
            if response == PASS:
                continue
            touching[agent] = 1
            if response == BLOCK:
                move_x, move_y = before[agent, 0] - start[agent, 0], before[agent, 1] - start[agent, 1]
                blocked = blocked or move_x * away_x + move_y * away_y < 0
            elif apart < (least - 0.002) ** 2:
                fraction = (
                    1.0 if response == PUSHED else 0.5 if response != PUSHES or apart < (0.85 * least) ** 2 else 0.0
                )
                fraction *= least / math.sqrt(apart + 1e-12) - 1
                push_x, push_y = push_x + fraction * away_x, push_y + fraction * away_y
        scale = min(_FASTEST_SHOVE * STEP / (math.sqrt(push_x * push_x + push_y * push_y) + 1e-9), 1)
        x, y = (start[agent, 0], start[agent, 1]) if blocked else (before[agent, 0], before[agent, 1])
        after[agent, 0], after[agent, 1] = x + scale * push_x, y + scale * push_y


@in_place
def keep_out_of_walls(
    first: int,
    last: int,
    chosen: Flags,
    floors: Floors,
    walls: Walls,
    labels: Ints,
    forbidden: Flags,
    traits: Traits,
    motion: Motion,
    proposed: Motion,
) -> None:
    """Change `proposed` for agents `first` to `last`: push them clear of walls, and keep each move on linked floor.

    `chosen` says whose floors and walls these are; it is empty if they are everyone's.
    `forbidden` is (groups, labels + 1): ground that one may leave but not enter.
    """
    radius = traits.radius
    for agent in range(max(first, 0), last):
        if len(chosen) and not chosen[agent]:
            continue
        later, sooner = min(agent + 2 * AHEAD, last - 1), min(agent + AHEAD, last - 1)
        prefetch_walls(walls, motion.cell[later], motion.cell[sooner])
        prefetch_stride(floors, walls, motion.cell[sooner], motion.position[sooner, 0], motion.position[sooner, 1])
        x, y, z = motion.position[agent, 0], motion.position[agent, 1], motion.position[agent, 2]
        cell = motion.cell[agent]
        to_x, to_y = double(proposed.position[agent, 0]), double(proposed.position[agent, 1])
        if traits.presence[agent] == ABSENT:
            to_x, to_y = x, y
        group, has_labels = traits.group[agent], forbidden.shape[1] > 1
        near, far = walls_near(floors, walls, cell, radius[agent] + abs(to_x - x) + abs(to_y - y))
        pushed = to_x != x or to_y != y
        for _ in range(2):
            members, pushed = far if pushed else near, False
            for member in range(near, members):
                distance, away_x, away_y = away_from(walls, member, to_x, to_y, z)
                depth = min(SIDEWAYS * radius[agent] - distance, 2 * _FASTEST_SHOVE * STEP)
                if depth > 0:
                    to_x, to_y, pushed = to_x + depth * away_x, to_y + depth * away_y, True
        new_x, new_y, reached = x, y, cell
        for attempt in range(3):  # the whole move, else a slide along either axis
            try_x, try_y = single(x if attempt == 2 else to_x), single(y if attempt == 1 else to_y)
            end = stride(floors, walls, cell, x, y, try_x, try_y)
            if end >= 0 and not (has_labels and forbidden[group, labels[end]] and not forbidden[group, labels[cell]]):
                new_x, new_y, reached = try_x, try_y, end
                break
        free_x, free_y = x + proposed.velocity[agent, 0] * STEP, y + proposed.velocity[agent, 1] * STEP
        if abs(new_x - free_x) + abs(new_y - free_y) > 1e-3:  # what was pushed is partly kept as momentum
            proposed.velocity[agent, 0] += 0.5 * (new_x - free_x) / STEP
            proposed.velocity[agent, 1] += 0.5 * (new_y - free_y) / STEP
        proposed.position[agent, 0], proposed.position[agent, 1] = new_x, new_y
        level = is_level(walls.open_floor, cell) and reached // TILE**2 == cell // TILE**2
        proposed.position[agent, 2], proposed.cell[agent] = z if level else floors.heights[reached], reached
