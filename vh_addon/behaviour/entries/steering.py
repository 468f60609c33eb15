"""Steering towards and away from a target, and wandering (Reynolds). Each goes round walls."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import operations, places
from ...shot.clock import STEP
from ...shot.things import PEOPLE
from ..parameters import Number, Place, Switch, Target
from ..registry import steering
from .movement import angles_of, dots, keep_station, lengths, no_steering, offset, pointing, round_walls, stopping_speed

if TYPE_CHECKING:
    from ...crowd.perception.perception import Sighting

_SECOND_THOUGHTS = 0.4  # seconds between choices of a way to run
_REBOUND = 1.5  # a wanderer keeps curving after an edge has turned it, or it would walk along the edge
_RUNNING_ON = 1.5  # seconds after the danger has passed, so that one does not stop and start at its edge
_HEADWAY, _HELD_UP = 0.25, 2.5  # metres, and the seconds in which to make them
_ELBOW = 0.1
_HUNG_UP = 1.8  # metres above its floor that an object may be, as a picture is
_SENSED = "Know the target only by sight, hearing and memory"
_GOAL = Target("What to go to; of a group, the nearest")
_THREAT = Target("What to get away from; of a group, the nearest")
_ALL_KNOWING, _WARY = Switch(_SENSED, default=False), Switch(_SENSED, default=True)
_PANIC = Number("The distance beyond which it is ignored", unit="m", least=0, default=10)
_FORESIGHT = Number("The furthest ahead that its motion is predicted", unit="s", least=0, most=60, default=5)


def _chase(crowd: Crowd, agents: Ints, known: Flags, points: Floats, memo: Memo) -> tuple[Floats, Floats]:
    """Unit directions, NaN where the target is unknown or out of reach, and the metres to go."""
    directions, distances = no_steering(agents), np.full(len(agents), np.inf)
    if known.any():
        directions[known], distances[known] = crowd.towards(agents[known], points[known], memo)
    directions[np.isinf(distances)] = np.nan
    return directions, distances


def _at_its_side(crowd: Crowd, agents: Ints, seen: "Sighting", gap: Floats | float) -> "Sighting":
    """Nobody can walk to an object's middle, so aim at the floor on one's own side of it, `gap` metres off."""
    rows = np.flatnonzero(seen.known & (seen.body >= crowd.count))
    if not len(rows):
        return seen
    own, position = crowd.position[agents[rows]], seen.position.copy()
    shift = (crowd.position[seen.body[rows]] - position[rows]) * (1, 1, 0)  # it may be remembered elsewhere
    sides = crowd.objects.sides(seen.body[rows] - crowd.count, own + shift)
    short = np.maximum(gap, crowd.radius[agents] + _ELBOW)[rows]
    position[rows, :2] = own[:, :2] - sides[:, 1:] * np.maximum(sides[:, 0] - short, 0)[:, None]
    position[rows, 2] -= np.clip(position[rows, 2] - own[:, 2], 0, _HUNG_UP)
    return seen._replace(position=position)


def _run_from(crowd: Crowd, agents: Ints, close: Flags, threats: Floats, memo: Memo) -> Floats:
    velocities, angle, due, calm = no_steering(agents), memo["angle"], memo["due"], memo["calm"]
    calm[agents[close]] = crowd.time + _RUNNING_ON
    alarmed = calm[agents] > crowd.time
    angle[agents[~alarmed]] = due[agents[~alarmed]] = np.nan
    agents, threats = agents[alarmed], threats[alarmed]
    stale = ~(due[agents] > crowd.time) & close[alarmed]
    if stale.any():
        angle[agents[stale]] = crowd.floor.escape(agents[stale], threats[stale], angle[agents[stale]])
        due[agents[stale]] = crowd.time + _SECOND_THOUGHTS
    if len(agents):
        velocities[alarmed] = round_walls(crowd, agents, pointing(angle[agents]) * crowd.speed(agents)[:, None], 0.4)
    return velocities


@steering(target=_GOAL, sensed=_ALL_KNOWING)
def seek(crowd: Crowd, agents: Ints, target: operations.Target, sensed: bool, memo: Memo) -> Floats:
    """Head at full speed for where the target is now. It never ends by itself."""
    seen = _at_its_side(crowd, agents, crowd.locate(agents, target, sensed), 0)
    return _chase(crowd, agents, seen.known, seen.position, memo)[0] * crowd.speed(agents)[:, None]


@steering(target=_GOAL, within=Number("How far short to stop", unit="m", least=0, default=0), sensed=_ALL_KNOWING)
def arrive(
    crowd: Crowd, agents: Ints, target: operations.Target, within: Floats, sensed: bool, memo: Memo
) -> tuple[Floats, Flags]:
    """Go to the target, slowing down so as to stop there. Done on stopping, there or behind others who have."""
    seen = _at_its_side(crowd, agents, crowd.locate(agents, target, sensed), within)
    directions, distances = _chase(crowd, agents, seen.known, seen.position, memo)
    elbow = 2 * crowd.radius[agents] + _ELBOW
    short = np.select([seen.body >= crowd.count, seen.body >= 0], [0 * within, np.maximum(within, elbow)], within)
    left = np.clip(distances - short, 0, 1e6)
    left[_can_get_no_nearer(crowd, agents, left, lengths(directions) < 0.5, memo)] = 0
    stopping = stopping_speed(left)
    speeds = np.minimum(crowd.speed(agents), stopping)
    return directions * speeds[:, None], (stopping == 0) & (lengths(crowd.velocity[agents]) < 0.15)


def _can_get_no_nearer(crowd: Crowd, agents: Ints, left: Floats, at_edge: Flags, memo: Memo) -> Flags:
    """Who has made no headway for a while, at the edge of closed ground or in a knot of people round the target."""
    mark, since = memo["mark"], memo["marked at"]
    moved = ~((left > mark[agents] - _HEADWAY) & (left < mark[agents] + 4 * _HEADWAY))
    mark[agents[moved]], since[agents[moved]] = left[moved], crowd.time
    held = (crowd.time - since[agents] > _HELD_UP) & (left < 1e6)
    if (rows := np.flatnonzero(held & ~at_edge)).size:
        others = crowd.count_near(agents[rows], PEOPLE, np.minimum(left[rows], 20) + 1)
        held[rows] = left[rows] < 3 * crowd.radius[agents[rows]] * np.sqrt(others)
    return held


@steering(target=_GOAL, foresight=_FORESIGHT, sensed=_ALL_KNOWING)
def pursue(
    crowd: Crowd, agents: Ints, target: operations.Target, foresight: Floats, sensed: bool, memo: Memo
) -> Floats:
    """Head for where the target will be when one can get there."""
    seen, speed = _at_its_side(crowd, agents, crowd.locate(agents, target, sensed), 0), crowd.speed(agents)
    off = seen.position - crowd.position[agents]
    apart, receding, edge = lengths(off), dots(off, seen.velocity), speed**2 - lengths(seen.velocity) ** 2
    # The first time at which a straight run meets it. If none does, the time to where it is now.
    root = np.sqrt(np.maximum(receding**2 + edge * apart**2, 0))
    meets = (receding**2 + edge * apart**2 >= 0) & (root - receding > 1e-6)
    seconds = np.where(meets, apart**2 / np.maximum(root - receding, 1e-6), apart / speed)
    points = crowd.floor.clip(agents, seen.position, seen.velocity * np.minimum(seconds, foresight)[:, None])
    return _chase(crowd, agents, seen.known, points, memo)[0] * speed[:, None]


@steering(
    target=Target("Whom to keep beside", or_place=False),
    ahead=Number("How far in front of it; negative for behind", unit="m", default=0),
    left=Number("How far to its left; negative for right", unit="m", default=1),
    sensed=_ALL_KNOWING,
)
def offset_pursuit(
    crowd: Crowd, agents: Ints, target: operations.Target, ahead: Floats, left: Floats, sensed: bool, memo: Memo
) -> Floats:
    """Keep a position relative to a moving target, as an escort does."""
    seen, velocities = crowd.locate(agents, target, sensed), no_steering(agents)
    rows = np.flatnonzero(seen.known)
    if len(rows):
        forward = bearing(seen.velocity[rows], seen.heading[rows], agents[rows], memo)
        offsets = offset(forward, ahead[rows], left[rows])
        points = crowd.floor.clip(agents[rows], seen.position[rows], offsets)
        velocities[rows], distances = keep_station(crowd, agents[rows], points, seen.velocity[rows], memo)
        velocities[rows[np.isinf(distances)]] = np.nan
    return velocities


def bearing(velocities: Floats, headings: Floats, agents: Ints, memo: Memo) -> Floats:
    """The way a leader is going, steadied so that its every swerve does not swing its followers about."""
    kept = memo["bearing"]
    moving = lengths(velocities) > 0.3
    now = np.where(moving, angles_of(velocities), np.where(np.isnan(kept[agents]), headings, kept[agents]))
    before = np.where(np.isnan(kept[agents]), now, kept[agents])
    kept[agents] = before + 0.12 * ((now - before + np.pi) % (2 * np.pi) - np.pi)
    return pointing(kept[agents])


@steering(target=_THREAT, within=_PANIC, sensed=_WARY)
def flee(crowd: Crowd, agents: Ints, target: operations.Target, within: Floats, sensed: bool, memo: Memo) -> Floats:
    """Run from where the target is, along walls and out of corners. No opinion while it is unknown or far."""
    seen = crowd.locate(agents, target, sensed)
    threats = np.tile(seen.position[:, :2], 2)
    return _run_from(crowd, agents, crowd.distance(agents, seen) < within, threats, memo)


@steering(target=_THREAT, within=_PANIC, foresight=_FORESIGHT, sensed=_WARY)
def evade(
    crowd: Crowd, agents: Ints, target: operations.Target, within: Floats, foresight: Floats, sensed: bool, memo: Memo
) -> Floats:
    """Run from where the target will be, and so out of its path. No opinion while it is unknown or far."""
    seen = crowd.locate(agents, target, sensed)
    own, its = crowd.speed(agents), lengths(seen.velocity)
    # One can outrun a slower threat, but must leave the whole path of a faster one.
    seconds = lengths(seen.position - crowd.position[agents]) / (own + its) + foresight * np.clip(its / own - 1, 0, 1)
    soon = seen.position[:, :2] + seen.velocity * np.minimum(seconds, foresight)[:, None]
    threats = np.column_stack([seen.position[:, :2], soon])
    return _run_from(crowd, agents, crowd.distance(agents, seen) < within, threats, memo)


@steering(
    inside=Place("Where to stay; anywhere, if left out", default=None),
    turning=Number("How sharply the way curves", unit="°/s", least=0, most=180, default=25),
)
def wander(crowd: Crowd, agents: Ints, inside: places.Place | None, turning: Floats, memo: Memo) -> Floats:
    """Stroll along a smooth random curve."""
    angle, curve, speed = memo["angle"], memo["curve"], crowd.speed(agents)
    new = agents[np.isnan(angle[agents]) | (crowd.orders.weight[agents] == 0)]  # overruled, it goes on from there
    angle[new], curve[new] = crowd.heading[crowd.leaders[new]], 0
    curve[agents] = 0.975 * curve[agents] + 0.77 * (memo.draw(agents) - 0.5)  # drifts about 0, by about 1
    angles = angle[agents] + np.radians(turning) * curve[agents] * STEP
    strayed = np.zeros(len(agents), np.bool_)
    if inside:
        soon = crowd.floor.clip(agents, crowd.position[agents], pointing(angles) * (0.5 + 1.2 * speed)[:, None])
        strayed, leaving = ~crowd.inside(agents, inside), ~crowd.places.covers(inside, soon)
        if (turned := strayed | leaving).any():
            way, metres = crowd.towards(agents[turned], crowd.places.centre(inside), memo)
            crowd.routes.record_straying(agents[turned][strayed[turned] & np.isinf(metres)])
            strayed[turned] &= way.any(axis=1)  # with no way there, one wanders where one is
            home = np.where(way.any(axis=1), angles_of(way), angles[turned])
            off = (home - angles[turned] + np.pi) % (2 * np.pi) - np.pi
            angles[turned] += np.where(strayed[turned], off, np.clip(off, -0.09, 0.09))
            curve[agents[turned]] = _REBOUND * np.sign(off) * ~strayed[turned]
    clear = crowd.floor.clear(agents, angles, np.where(strayed, 0.2, 0.5 + 1.5 * speed))
    curve[agents] = np.where(clear == angles, curve[agents], _REBOUND * np.sign(clear - angles))
    angle[agents] = angles + 0.3 * (clear - angles)
    return pointing(clear) * speed[:, None]
