"""Queues, seats, huddles and formations."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ...shot.places import Line, Marks
from ..parameters import Number, Place, Word
from ..registry import action, steering
from ..statuses import done_where, every
from .movement import angles_of, approach, beside_line, capped, dots, frame_to_arrive, keep_station, left_of, lengths

if TYPE_CHECKING:
    from ...crowd.direction.timed_arrivals import Appointment

_JOINING = 2.0  # metres from a queue's tail at which one takes a place in it
_ON_THE_SPOT = 0.25
_EXACTLY, _EDGING, _STILL = 0.03, 0.28, 0.1  # metres, and m/s
_MAKING_DO = 1.5, 8.0  # seconds over which one who is kept off its mark settles for less
_HELD_UP, _MOST_SWAPS = 0.5, 10  # seconds, and tries on one step
_FAR = 1e6
_OUT_OF_PLACE = 0.5
_OFF_THE_WALL = 0.15
_FRONT_THERE, _GATHERING = 0.4, 1.2  # metres from the end, and m/s²
_LOOKS_AHEAD = (-0.6, 0.0, 0.6, 1.2, 1.8, 2.4, 3.0)  # metres; a formation narrows before a gap, not in it


def _roomy(crowd: Crowd, agents: Ints, spacing: Floats) -> Floats:
    """The spacing, or as much as broad bodies need."""
    return np.maximum(spacing, 2.4 * crowd.radius[agents])


def _stand_at(crowd: Crowd, agents: Ints, points: Floats, facings: Floats, memo: Memo, exactly: bool = False) -> Floats:
    """Walk to the points and face as given. Returns the metres left."""
    velocities, distances = approach(crowd, agents, points, memo)
    if (barred := np.isinf(distances)).any():  # a shut door is waited for
        distances[barred] = np.where(crowd.floor.may_open(agents[barred], points[barred]), _FAR, np.inf)
    # Once there, a nudge is not worth a step back.
    settled = (distances < _ON_THE_SPOT) & (lengths(crowd.velocity[agents]) < 0.02)
    velocities[settled] = 0
    if exactly and len(rows := np.flatnonzero(distances < _ON_THE_SPOT)):
        off = (points[rows] - crowd.position[agents[rows]])[:, :2]
        velocities[rows] = capped(3 * off, np.full(len(rows), _EDGING)) * (lengths(off) > _EXACTLY / 2)[:, None]
    crowd.orders.steer(agents, velocities)
    crowd.orders.facing[agents] = np.where(distances < 0.8, facings, np.nan)
    return distances


def _timed_stay(
    crowd: Crowd, agents: Ints, there: Flags, points: Floats, distances: Floats, seconds: Floats, memo: Memo
) -> Ints:
    """It is not over before one has come round to face as `_stand_at` says."""
    since = memo["since"]
    since[agents[there & np.isnan(since[agents])]] = crowd.time
    over = crowd.time - since[agents] >= seconds
    statuses = done_where(over & crowd.postures.have_turned(agents, crowd.orders.facing[agents]))
    lost = np.isinf(distances)
    statuses[lost] = crowd.fail(agents[lost], "no route", points[lost])
    return statuses


@action(
    line=Place("Where the queue stands. Its last point is the head", shape="path"),
    serve=Number("How long each spends at the head", unit="s", least=0, default=3),
    spacing=Number("The distance between people", unit="m", least=0.4, most=10, default=0.8),
)
def queue(crowd: Crowd, agents: Ints, line: Line, serve: Floats, spacing: Floats, memo: Memo) -> Ints:
    """Join the end of a queue, move up, and be served at its head. Done when served. All groups share one queue."""
    held, holding = crowd.lease(f"queue {line.name}")
    ticket, standing, moves_at = memo["ticket"], memo["rank"], memo["moves at"]
    tickets = np.maximum(held, holding)
    tickets, queued = np.sort(tickets[tickets >= 0]), ~np.isnan(ticket[agents])
    ranks = np.where(queued, np.searchsorted(tickets, ticket[agents]), len(tickets))
    # Each moves up a moment after the one in front, so a wave runs down the line.
    noticed = (ranks < standing[agents]) & np.isnan(moves_at[agents])
    soon = crowd.time + 0.3 + 0.2 * np.minimum(ranks, 8) + 0.3 * crowd.variation[agents]
    moves_at[agents[noticed]] = soon[noticed]
    moving = ~queued | (moves_at[agents] <= crowd.time)
    standing[agents[moving]], moves_at[agents[moving]] = ranks[moving], np.nan
    metres = crowd.places.course(line).lengths[-1] - standing[agents] * _roomy(crowd, agents, spacing).mean()
    sway = 0.16 * (crowd.variation[agents] - 0.5) * (standing[agents] > 0)
    points, ahead = beside_line(crowd, agents, line, metres, sway)
    distances = _stand_at(crowd, agents, points, np.where(queued, angles_of(ahead), np.nan), memo)
    if (joining := ~queued & (distances < _JOINING)).any():
        first = agents[np.where(joining, distances, np.inf).argmin()]
        ticket[first] = tickets[-1] + 1 if len(tickets) else 0
    at_head = queued & (standing[agents] == 0) & (distances < _ON_THE_SPOT)
    statuses = _timed_stay(crowd, agents, at_head, points, distances, serve, memo)
    crowd.routes.excuse(agents[standing[agents] > 0])
    holding[agents] = np.where(statuses == RUNNING, np.nan_to_num(ticket[agents], nan=-1), -1)
    return statuses


@action(
    marks=Place("The seats or other slots", shape="marks"),
    seconds=Number("How long to stay; for ever, if left out", unit="s", least=0, default=None),
    pick=Word("Which free one to take", choices=("nearest", "first", "any"), default="nearest"),
    if_full=Word("What to do while none is free", choices=("wait", "fail"), default="wait"),
)
def occupy(
    crowd: Crowd, agents: Ints, marks: Marks, seconds: Floats | None, pick: str, if_full: str, memo: Memo
) -> Ints:
    """Claim a slot that nobody holds, go to it and stay. Whoever has waited longest chooses first, then the nearest."""
    return take_slots(crowd, agents, marks, seconds, pick, if_full, memo)


def lease_of(among: Marks | Who) -> str:
    """Return the name of the lease on the slots of some marks, or on the seats of some objects."""
    return f"{'seats' if isinstance(among, Who) else 'marks'} {among.name}"


def _swap_slots(crowd: Crowd, agents: Ints, lease: str, points: Floats, slot: Floats) -> None:
    """One who is held up on the way to its slot swaps with a neighbour, of any group, if that shortens their ways."""
    held, holding = crowd.lease(lease)
    claimed = agents[~np.isnan(slot[agents]) & (held[agents] >= 0) & ~crowd.postures.are_pinned(agents)]
    slot[claimed] = held[claimed]  # another may have swapped
    for one in claimed[crowd.routes.held_up(claimed) > _HELD_UP][:_MOST_SWAPS].tolist():
        others = np.flatnonzero((held >= 0) & (lengths(crowd.position - crowd.position[one])[: crowd.count] < _JOINING))
        here, there = crowd.position[others], points[held[others]]
        own = lengths(here - there) ** 2
        gains = own + own[others == one] - lengths(there - crowd.position[one]) ** 2
        gains -= lengths(here - points[held[one]]) ** 2
        gains[crowd.postures.are_pinned(others) | (own < _ON_THE_SPOT**2)] = 0
        if gains.max() > _ON_THE_SPOT**2:
            pair = np.array([one, others[gains.argmax()]])
            held[pair] = held[pair[::-1]]
            holding[pair] = np.where(holding[pair] >= 0, held[pair], -1)
            slot[claimed] = held[claimed]


def take_slots(
    crowd: Crowd, agents: Ints, among: Marks | Who, seconds: Floats | None, pick: str, if_full: str, memo: Memo,
    exactly: bool = False,
) -> Ints:  # fmt: skip
    """Of marks, or of the seats on an object. One who is to sit must stand `exactly` on its slot."""
    spots = crowd.seats.spots(among, agents[0]) if exactly or isinstance(among, Who) else crowd.places.marks(among)
    if not len(spots.points):
        return crowd.fail(agents, "no seat", crowd.seats.why_none.get(among.name))
    (held, holding), slot = crowd.lease(lease_of(among)), memo["slot"]
    middle = spots.points.mean(axis=0) if isinstance(among, Who) else crowd.places.centre(among)
    if pick == "nearest":
        _swap_slots(crowd, agents, lease_of(among), spots.points, slot)
    seekers = agents[np.isnan(slot[agents])]
    if len(seekers):
        free = np.setdiff1d(np.arange(len(spots.points)), np.concatenate([held, holding]))  # not one just left, either
        order = np.lexsort((lengths(crowd.position[seekers] - middle), -memo.elapsed(seekers)))
        seekers = seekers[order[: len(free)]]
        for agent, variation in zip(seekers.tolist(), memo.draw(seekers).tolist()):
            usable = free if isinstance(among, Who) else free[crowd.floor.may_stand(agent, spots.cells[free])]
            if len(usable):
                nearest = np.linalg.norm(spots.points[usable] - crowd.position[agent], axis=1).argmin()
                slot[agent] = usable[{"nearest": nearest, "first": 0, "any": int(variation * len(usable))}[pick]]
                free = free[free != slot[agent]]
    statuses, rows = every(agents, RUNNING), np.flatnonzero(~np.isnan(slot[agents]))
    if if_full == "fail":
        statuses[np.isnan(slot[agents])] = crowd.fail(agents[np.isnan(slot[agents])], "full")
    if len(rows):
        agents, slots = agents[rows], slot[agents[rows]].astype(int)
        points = spots.points[slots]
        distances = _stand_at(crowd, agents, points, spots.facings[slots], memo, exactly)
        stay = np.full(len(rows), np.inf) if seconds is None else seconds[rows]
        statuses[rows] = _timed_stay(crowd, agents, distances < _ON_THE_SPOT, points, distances, stay, memo)
        if exactly:
            near_enough = np.interp(crowd.time - memo["since"][agents], _MAKING_DO, (_EXACTLY, _ON_THE_SPOT))
            on_it = (distances < near_enough) & (lengths(crowd.velocity[agents]) < _STILL)
            statuses[rows[(statuses[rows] == DONE) & ~on_it]] = RUNNING
        holding[agents] = np.where(statuses[rows] == RUNNING, slots, -1)
    return statuses


@action(spacing=Number("The distance between neighbours", unit="m", least=0.5, most=5, default=0.95))
def huddle(crowd: Crowd, agents: Ints, spacing: Floats, memo: Memo) -> Ints:
    """Stand in a ring with one's party, facing its middle, as people who chat do. It never ends by itself."""
    _, party, sizes = np.unique(crowd.leaders[agents], return_inverse=True, return_counts=True)
    spots, size = (crowd.position[agents, :2] @ (1, 1j)), sizes[party]
    middles = ((np.bincount(party, spots.real) + 1j * np.bincount(party, spots.imag)) / sizes)[party]
    # Each takes the part of the ring that it is nearest to, so that nobody crosses the middle.
    rank, angles = np.empty(len(agents)), np.angle(spots - middles)
    rank[np.lexsort((angles, party))] = np.arange(len(agents)) - np.searchsorted(party, party)
    offs = np.exp(1j * (angles - math.tau * rank / size))
    outward = math.tau * rank / size + np.arctan2(np.bincount(party, offs.imag), np.bincount(party, offs.real))[party]
    radius = np.where(size > 1, _roomy(crowd, agents, spacing) / (2 * np.sin(np.pi / np.maximum(size, 2))), 0)
    offsets = middles + radius * np.exp(1j * outward) - spots
    points = crowd.floor.clip(agents, crowd.position[agents], np.column_stack([offsets.real, offsets.imag]))
    _stand_at(crowd, agents, points, np.where(size > 1, angles + np.pi, np.nan), memo)
    crowd.routes.excuse(agents)
    return every(agents, RUNNING)


@steering(
    path=Place("The path that its middle follows", shape="path"),
    columns=Number("How many walk abreast", least=1, most=1000, default=4),
    spacing=Number("The distance between columns", unit="m", least=0.4, most=50, default=0.9),
    depth=Number("The distance between rows", unit="m", least=0.4, most=50, default=1.2),
    arrive_on=frame_to_arrive("its front rank reaches the end"),
)
def formation(
    crowd: Crowd,
    agents: Ints,
    path: Line,
    columns: Floats,
    spacing: Floats,
    depth: Floats,
    arrive_on: Floats | None,
    memo: Memo,
) -> tuple[Floats, Flags]:
    """March along a path in ranks, a group at a time, narrowing for a gap and re-forming after it. Done at the end."""
    velocities, done = np.empty((len(agents), 2)), np.empty(len(agents), np.bool_)
    spacing, depth = _roomy(crowd, agents, spacing), _roomy(crowd, agents, depth)
    for group in np.unique(crowd.groups[agents]).tolist():
        rows = crowd.groups[agents] == group
        shape = round(columns[rows].mean()), spacing[rows].mean(), depth[rows].mean()
        due = None
        if arrive_on is not None:
            due = crowd.timing.due(path, np.full(np.count_nonzero(rows), arrive_on[rows][0]), memo, as_one=True)
        velocities[rows], done[rows] = _march(crowd, agents[rows], path, shape, due, memo)
    return velocities, done


def _fall_in(crowd: Crowd, agents: Ints, path: Line, columns: int, depth: float, memo: Memo) -> None:
    """Give each the slot nearest to where it stands. Latecomers go to the back."""
    slot, front = memo["slot"], memo["front"]
    new, old = agents[np.isnan(slot[agents])], agents[~np.isnan(slot[agents])]
    if len(old):
        slot[new], front[new] = slot[old].max() + 1 + np.arange(len(new)), front[old[0]]
        return
    metres = crowd.places.project(path, crowd.position[new].mean(axis=0, keepdims=True))
    middle, ahead = crowd.places.along(path, metres)
    along, across = (dots(crowd.position[new] - middle, axis) for axis in (ahead, left_of(ahead)))
    row = np.argsort(np.argsort(-along, kind="stable")) // columns
    slot[new[np.lexsort((across, row))]] = np.arange(len(new))
    front[new] = metres + np.clip(along.mean(), -row.max() * depth / 2, 0) + row.max() * depth / 2


def _trade_slots(positions: Floats, points: Floats, agents: Ints, slots: Floats) -> None:
    """Two who come out of a gap in each other's places keep them, and need not push past each other."""
    own = lengths(positions - points) ** 2
    for one in np.flatnonzero(own > _OUT_OF_PLACE**2)[:200].tolist():
        gains = own[one] + own - lengths(positions[one] - points) ** 2 - lengths(positions - points[one]) ** 2
        if gains[other := gains.argmax()] > _OUT_OF_PLACE**2:
            slots[agents[[one, other]]] = slots[agents[[other, one]]]
            own[[one, other]] = -np.inf


def _fraction_of_width(crowd: Crowd, agents: Ints, path: Line, metres: Floats, flank: Floats) -> Floats:
    """How much of the way out to its row's flank each has room for."""
    middle, ahead = crowd.places.along(path, metres)
    # Judged from where each really is, as its slot may be through the gap already.
    own = metres + np.clip(dots(crowd.position[agents] - middle, ahead), -4, 0)
    offsets, sides = np.array(_LOOKS_AHEAD)[:, None], np.stack([flank + np.sign(flank) * _OFF_THE_WALL, 0 * flank])
    who, along, left = (each.ravel() for each in np.broadcast_arrays(agents, own + offsets, sides[:, None]))
    edge, middle = beside_line(crowd, who, path, along, left)[0].reshape(2, len(offsets), len(agents), 3)
    rooms = np.maximum(lengths(edge - middle) - _OFF_THE_WALL, 0) + 0.3 * np.maximum(offsets - 1.2, 0)
    room = np.minimum(np.abs(flank), rooms.min(axis=0))
    return np.where(flank == 0, 1, room / (np.abs(flank) + 1e-9))


def _keep_time(crowd: Crowd, agents: Ints, due: "Appointment", to_go: float, behind: float, memo: Memo) -> float:
    """The speed of a formation's slots, which have `to_go` metres left. Its front rank is so far `behind` its own."""
    timing, left = crowd.timing, max(to_go, 0) + behind - _FRONT_THERE
    if left <= 0 or not np.isnan(memo["arrived"][agents[0]]):
        timing.arrive(agents, due)
        return float(np.fmin(memo["marching"][agents[0]], 1.0))
    speed = timing.speeds(agents, due, np.full(len(agents), left), _FRONT_THERE).max()
    # Slots that ran away from their ranks would bring nobody there sooner.
    speed = min(speed, np.nan_to_num(memo["marching"][agents[0]]) + _GATHERING * STEP) * np.clip(3 - behind, 0.25, 1)
    memo["marching"][agents] = speed
    own = crowd.orders.speed[agents]
    crowd.orders.speed[agents] = np.maximum(own, 1.1 * speed / (crowd.routes.pace(agents) * crowd.speed_factor(agents)))
    return float(speed)


def _march(
    crowd: Crowd, agents: Ints, path: Line, shape: tuple[int, float, float], due: "Appointment | None", memo: Memo
) -> tuple[Floats, bool]:
    columns, spacing, depth = shape
    if np.isnan(memo["slot"][agents]).any():
        _fall_in(crowd, agents, path, columns, depth, memo)
    course, front, slots = crowd.places.course(path), memo["front"][agents].max(), memo["slot"][agents]
    row, column = np.divmod(slots, columns)
    abreast = np.minimum(slots.max() + 1 - row * columns, columns)
    metres, left = front - row * depth, (column - (abreast - 1) / 2) * spacing
    fraction = _fraction_of_width(crowd, agents, path, metres, np.sign(left) * (abreast - 1) / 2 * spacing)
    left *= fraction
    narrowed = np.bincount(row.astype(int), fraction * spacing < 2.4 * crowd.radius[agents])[row.astype(int)] > 0
    metres = metres - narrowed * depth * (column % 2) / 2  # too close to walk abreast, a row staggers
    points, ahead = beside_line(crowd, agents, path, metres, left)
    ended = not course.loop and front >= course.lengths[-1]
    lag = np.nan_to_num(memo["lag"][agents].max(), nan=9)
    pace = np.clip(1.25 - lag, 0 if np.isnan(memo["under way"][agents]).all() else 0.25, 1) * (not ended)
    speed = pace * float(np.median(crowd.speed(agents) * crowd.routes.pace(agents)))
    if due and course.loop:
        crowd.timing.refuse(agents, due)
    elif due:
        leading = row == row.min()
        behind = float(np.median(dots(points - crowd.position[agents], ahead)[leading]))
        speed = _keep_time(crowd, agents, due, course.lengths[-1] - front, behind, memo) * (not ended)
    carried = (beside_line(crowd, agents, path, metres + 0.5, left)[0] - points)[:, :2] * 2 * speed
    velocities, distances = keep_station(crowd, agents, points, carried / crowd.routes.pace(agents)[:, None], memo)
    if crowd.step % 10 == 0:
        _trade_slots(crowd.position[agents], points, agents, memo["slot"])
    memo["lag"][agents] = lag = max(np.percentile(np.minimum(distances, 9), 85), 0.3 * min(distances.max(), 2.5))
    memo["front"][agents] = front + speed * STEP
    memo["under way"][agents] = 1 if pace > 0 or memo.elapsed(agents).max() > 60 else memo["under way"][agents]
    crowd.orders.facing[agents] = np.where(distances < 0.8, angles_of(ahead), np.nan)
    still = lengths(crowd.velocity[agents]).max() < 0.05 and np.abs(crowd.turning[agents]).max() < 0.05
    return velocities, bool(ended and lag < 0.3 and still)
