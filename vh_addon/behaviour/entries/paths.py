"""Steering along paths and flow fields."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import places
from ..parameters import Place, Places, Switch
from ..registry import steering
from .movement import beside_line, dots, frame_to_arrive, left_of, lengths, round_walls, stopping_speed, unit_vectors

NEAR_THE_END = 0.5
_CAUGHT_UP = 0.3  # an aim is this near only where the path has left the floor
_SKIP, _DETOUR = 0.5, 1.5  # metres


@steering(
    path=Place("The path to follow", shape="path"),
    reverse=Switch("Go against its direction", default=False),
    arrive_on=frame_to_arrive("to reach its end"),
)
def follow_path(
    crowd: Crowd, agents: Ints, path: places.Line, reverse: bool, arrive_on: Floats | None, memo: Memo
) -> tuple[Floats, Flags]:
    """Join a path at its nearest point, and walk along it within its width, going round what blocks it. Done at its
    end; a loop has none."""
    course, position, speed = crowd.places.course(path), crowd.position[agents], crowd.speed(agents)
    progress, lane, new = memo["progress"], memo["lane"], np.isnan(memo["progress"][agents])
    if new.any():
        progress[agents[new]] = crowd.places.project(path, position[new])
        on, ahead = crowd.places.along(path, progress[agents[new]])
        left = dots(position[new] - on, left_of(ahead))
        room = np.maximum(path.width / 2 - crowd.radius[agents[new]], 0)
        lane[agents[new]] = np.where(np.abs(left) <= room, left, room * (2 * memo.draw(agents[new]) - 1))
        if arrive_on is not None and len(left) > 1:  # those who are due together must come in abreast
            order = np.lexsort((left, arrive_on[new] // crowd.frame_rate))
            abreast = int(min(2 * room.min() // (3 * crowd.radius[agents].max()) + 1, len(left)))
            lane[agents[new][order]] = np.resize(np.linspace(-1, 1, abreast) * (abreast > 1), len(left)) * room[order]
    progress[agents] = metres = crowd.places.project(path, position, progress[agents])
    sign, rejoin = -1 if reverse else 1, memo["rejoin"]
    aims = metres + sign * (0.4 + 0.6 * (speed if arrive_on is None else np.fmax(speed, memo["speed"][agents])))
    # On a way round, the aim stays where the path is to be joined again.
    away = sign * rejoin[agents] > sign * aims
    aims[away] = rejoin[agents[away]]
    on_path = aims if course.loop else aims.clip(0, course.lengths[-1])
    points, _ = beside_line(crowd, agents, path, on_path, lane[agents])
    directions, distances = crowd.towards(agents, points, memo)
    ending = (aims <= 0 if reverse else aims >= course.lengths[-1]) & (not course.loop)
    blocked = crowd.floor.are_closed(agents, points) | (distances < _CAUGHT_UP)
    if (barred := np.isinf(distances) & ~blocked).any():
        blocked[barred] = ~crowd.floor.may_open(agents[barred], points[barred])
    roundabout = blocked | (distances > lengths(points - position) + _DETOUR)
    rejoin[agents[roundabout]] = (aims + sign * _SKIP * (blocked & ~ending))[roundabout]
    back = away & (distances < _DETOUR)
    progress[agents[back]] = aims[back]
    at_edge = np.isfinite(distances) & (lengths(directions) < 0.5)
    speed = np.where(ending, np.minimum(speed, stopping_speed(np.minimum(distances, 1e6) + 1)), speed)
    done = ending & ((distances < NEAR_THE_END) | at_edge)
    if arrive_on is not None and course.loop:
        crowd.timing.refuse(agents, crowd.timing.due(path, arrive_on, memo))
    elif arrive_on is not None:
        timing, due = crowd.timing, crowd.timing.due(path, arrive_on, memo)
        left = timing.effort(path, on_path, reverse)
        left += (np.minimum(distances, 1e3) - NEAR_THE_END) / crowd.routes.pace(agents)
        speed[~done] = timing.speeds(agents[~done], due.of(~done), np.maximum(left[~done], 0), 1 + NEAR_THE_END)
        crowd.orders.speed[agents] = np.where(speed > 0, speed / crowd.speed_factor(agents), crowd.orders.speed[agents])
        timing.arrive(agents[done], due.of(done))
    return directions * speed[:, None], done


@steering(field=Places("Paths give the flow their direction, the nearest most; any other place is where it drains to"))
def follow_flow(
    crowd: Crowd, agents: Ints, field: tuple[tuple[places.Place, float], ...], memo: Memo
) -> tuple[Floats, Flags]:
    """Go the way that the flow runs where one stands. Done on entering a place that it drains to."""
    position, speed = crowd.position[agents], crowd.speed(agents)
    flow, total, done = np.zeros((len(agents), 2)), np.zeros(len(agents)), np.zeros(len(agents), np.bool_)
    drains = [place for place, _ in field if not isinstance(place, places.Line)]
    for line, weight in field:
        if isinstance(line, places.Line):
            on, ahead = crowd.places.along(line, crowd.places.project(line, position))
            influence = weight / (1 + (lengths(position - on) / max(line.width, 0.5)) ** 4)
            flow, total = flow + influence[:, None] * ahead, total + influence
    flow = round_walls(crowd, agents, flow / (lengths(flow)[:, None] + 1e-300) * speed[:, None])
    if not drains:
        return flow, done
    flow = unit_vectors(flow) * np.minimum(total, 1)[:, None]
    middles = np.array([crowd.places.centre(place) for place in drains])
    nearest = middles[np.linalg.norm(position[:, None] - middles, axis=2).argmin(axis=1)]
    flow += crowd.towards(agents, nearest, memo)[0] * np.maximum(1 - total, 0.3)[:, None]
    return unit_vectors(flow) * speed[:, None], np.any([crowd.inside(agents, place) for place in drains], axis=0)
