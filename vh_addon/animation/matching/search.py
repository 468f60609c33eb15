"""Choosing the sequence of frames for a path: a beam of bodies, each playing a take and steering for the path.

On each tick every one plays on, and the best also cut to takes that suit what is coming. The cheapest survive. What
the best did _LAG ticks ago is then final, so the start of a shot does not depend on its length.
"""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inline, inner, kernel
from .shortlist import BIAS_SECONDS, SLOW, cut_costs, misfit, misfits, rank, shortlist
from .tables import AHEAD, BLOCK, COLUMNS, CUT, FRAME, PACE, SLIP, STEER, TICK, YAW, Query, SearchTables, X, Y
from .takes import RATE

_BEAM, _CUTTERS, _BLOCKS, _LAG = 48, 12, 24, 14
_CELL = 16  # frames, of which one at most is cut to on a tick
_SOONEST = 3  # ticks between cuts
_FRAMES_A_TICK = TICK * RATE
_SLOWEST, _FASTEST = 0.72, 1.36
_SHORTEST, _LONGEST = 0.6, 1.1  # strides
_SPARE = 0.05  # m/s more
_TOLERATED = 0.4  # of its stray, which a body does not try to win back
_NARROWEST = 0.08  # metres of leeway by which a stray is judged
_MOST_ASKEW = 0.9  # radians from the path's heading
_HOPELESS = 16.0  # the cost, above the best, past which a body does not cut
_WAITING = 0.03  # metres or radians that the path goes by the first of AHEAD
_FORGETTING = 0.998  # for each tick

# Costs: of a cut, and the others for a second.
_CUT = 5.0
_SLIPPING, _DRAGGING, _STEERING, _PACING = 220.0, 900.0, 22.0, 100.0
_STRAYING, _ASKEW, _OUT_OF_STEP, _REPEATING = 10.0, 40.0, 150.0, 14.0

# Further columns of a body in the beam: where it ends the tick, and its account.
_NEXT_X, _NEXT_Y, _NEXT_YAW, _NEXT_FRAME, _AGE, _PARENT, _COST, _STRAY = range(COLUMNS, COLUMNS + 8)
_WIDTH = COLUMNS + 8


@inline
def _way_ahead(path: Floats, tick: int, x: float, y: float, yaw: float, out: Floats) -> None:
    cos, sin = math.cos(yaw), math.sin(yaw)
    for ahead in range(3):
        later = min(tick + round(AHEAD[ahead] / TICK), len(path) - 1)
        far_x, far_y = path[later, X] - x, path[later, Y] - y
        out[3 * ahead], out[3 * ahead + 1] = far_x * cos + far_y * sin, far_y * cos - far_x * sin
        out[3 * ahead + 2] = path[later, YAW] - yaw


@inline
def _out_of_step(tables: SearchTables, query: Query, tick: int, frame: int) -> tuple[float, float]:
    """Its cost for a second, and the change of pace that would cure it."""
    if query.in_step[tick] == 0:
        return 0.0, 0.0
    x, y, to_x, to_y = (
        tables.rhythms[frame, 0],
        tables.rhythms[frame, 1],
        query.rhythms[tick, 0],
        query.rhythms[tick, 1],
    )
    behind = math.atan2(x * to_y - y * to_x, x * to_x + y * to_y + 0.01)
    cost = _OUT_OF_STEP * query.in_step[tick] ** 3 * ((x - to_x) ** 2 + (y - to_y) ** 2)
    return cost, min(3 * query.in_step[tick], 1.0) * min(max(0.35 * behind, -0.16), 0.25)


@inner
def _confine(query: Query, tick: int, body: Floats) -> float:
    """Keep where the body ends the tick within its leeway, and return the cost of its stray for a second."""
    x, y, yaw = query.path[tick, X], query.path[tick, Y], query.path[tick, YAW]
    cos, sin, off_x, off_y = math.cos(yaw), math.sin(yaw), body[_NEXT_X] - x, body[_NEXT_Y] - y
    left = min(max(off_x * cos + off_y * sin, -query.leeway[tick, 1]), query.leeway[tick, 0])
    back = min(max(off_y * cos - off_x * sin, -query.leeway[tick, 3]), query.leeway[tick, 2])
    askew = min(max(body[_NEXT_YAW] - yaw, -_MOST_ASKEW), _MOST_ASKEW)
    body[_NEXT_X], body[_NEXT_Y], body[_NEXT_YAW] = (
        x + left * cos - back * sin,
        y + left * sin + back * cos,
        yaw + askew,
    )
    across = max(query.leeway[tick, 0], query.leeway[tick, 1], _NARROWEST)
    along = max(query.leeway[tick, 2], query.leeway[tick, 3], _NARROWEST)
    return _STRAYING * ((left / across) ** 2 + (back / along) ** 2) + _ASKEW * askew * askew


@inner
def _advance(tables: SearchTables, query: Query, biases: Floats, tick: int, wanted: Floats, body: Floats) -> float:
    """Play a body on for a tick, warped towards the path. Return its cost with a guess at what is to come."""
    x, y, yaw, frame = body[X], body[Y], body[YAW], int(body[FRAME] + 0.5)
    from_x, from_y = x + _TOLERATED * (query.path[tick, X] - x), y + _TOLERATED * (query.path[tick, Y] - y)
    _way_ahead(query.path, tick, from_x, from_y, yaw, wanted)
    coming, scale, angle, size = misfit(tables.futures, frame, wanted)
    lateness, hurry = _out_of_step(tables, query, tick, frame)
    stepping, going = tables.stepping[frame], size / (size + 2 * SLOW)
    # On the spot, it is a turn that is hurried.
    turn, to_turn = tables.futures[frame, 5], wanted[5]
    urge = scale * (1 + (1 - going) * min(max(turn * (to_turn - turn) / (turn * turn + 0.5), -0.4), 0.5))
    tempo = 1 + (query.tempo - 1) * (1 - 0.6 * going)
    pace = min(max(tempo * urge**0.62 * (1 + hurry), _SLOWEST), _FASTEST)
    pace = body[PACE] = body[PACE] + 0.55 * (pace - body[PACE])
    stride = 1 + stepping * (min(max(scale / pace, _SHORTEST), _LONGEST) - 1)
    steer = stepping * (going * angle / 0.36 + (1 - going) * (to_turn - turn * pace) / 0.7)

    played = pace * _FRAMES_A_TICK
    onward, middle = body[FRAME] + played, min(int(body[FRAME] + 0.5 * played), tables.lasts[frame])
    body[_NEXT_FRAME] = onward - tables.periods[frame] * (onward >= tables.lasts[frame])
    left, back = played * tables.moves[middle, 0], played * tables.moves[middle, 1]
    turn = played * tables.moves[middle, 2]
    near_x, near_y = scale * tables.futures[frame, 0], scale * tables.futures[frame, 1]
    to_left = stride * left + 1.3 * TICK * stepping * (wanted[0] - near_x + 0.5 * angle * near_y)
    to_back = stride * back + 1.3 * TICK * stepping * (wanted[1] - near_y - 0.5 * angle * near_x)
    # A longer stride would be a lunge, so the body falls behind and quickens instead.
    own = math.sqrt(left * left + back * back) + 1e-9
    over = max((to_left * left + to_back * back) / own - _LONGEST * own - _SPARE * TICK, 0.0) / own
    to_left, to_back = to_left - over * left, to_back - over * back
    facing = yaw + (turn + steer * TICK) / 2
    cos, sin = math.cos(facing), math.sin(facing)
    body[_NEXT_X], body[_NEXT_Y] = x + to_left * cos - to_back * sin, y + to_left * sin + to_back * cos
    body[_NEXT_YAW] = yaw + turn + steer * TICK
    stray = body[_STRAY] = _confine(query, min(tick + 1, len(query.path) - 1), body)

    slip_x, slip_y = body[_NEXT_X] - x - left * cos + back * sin, body[_NEXT_Y] - y - left * sin - back * cos
    slip = body[SLIP] = math.sqrt(slip_x * slip_x + slip_y * slip_y) / TICK
    steer = body[STEER] = (body[_NEXT_YAW] - yaw - turn) / TICK
    bias = biases[tables.blocks[frame]]
    brevity = 1 / (1 + size / (60 * SLOW))  # a runner's foot is down too briefly to be left far behind
    warping = (_SLIPPING * brevity + _DRAGGING * (1 - stepping)) * slip * slip + _STEERING * steer * steer
    body[_COST] += TICK * (warping + _PACING * math.log(pace / tempo) ** 2 + stray + bias + lateness)
    return body[_COST] + coming + BIAS_SECONDS * bias


@inline
def _follow(parent: Floats, number: int, body: Floats) -> None:
    body[X], body[Y], body[YAW], body[FRAME] = parent[_NEXT_X], parent[_NEXT_Y], parent[_NEXT_YAW], parent[_NEXT_FRAME]
    body[PACE], body[CUT], body[_AGE], body[_PARENT], body[_COST] = (
        parent[PACE],
        0,
        parent[_AGE] + 1,
        number,
        parent[_COST],
    )


@inline
def _can_go_on(tables: SearchTables, body: Floats) -> bool:
    frame = int(body[_NEXT_FRAME])
    return bool(tables.periods[frame] or body[_NEXT_FRAME] + _FASTEST * _FRAMES_A_TICK <= tables.lasts[frame])


@inner
def _entries(
    tables: SearchTables, query: Query, tick: int, wanted: Floats, block: int, beam: Floats, cutters: Ints,
    lanes: Floats, out: Floats,
) -> None:  # fmt: skip
    """Fill the rows of `out` with the best body that enters each cell of a block. `lanes` is (5, BLOCK) scratch."""
    own, cuts, least, paid, parents = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]
    first = tables.firsts[block]
    misfits(tables.block_futures[block], wanted, own)
    for lane in range(BLOCK):
        frame = min(first + lane, tables.lasts[first])
        own[lane] += tables.closing[block, lane] + 0.5 * _out_of_step(tables, query, tick, frame)[0]
        least[lane], paid[lane], parents[lane] = math.inf if len(cutters) else 0, query.openings[block, lane], 0
    for cutter in cutters:
        frame = int(beam[cutter, _NEXT_FRAME] + 0.5)
        cut_costs(tables, frame, block, cuts)
        start = beam[cutter, _COST] + 0.5 * beam[cutter, _STRAY] - beam[0, _COST]
        # A small skip within a take would only stutter.
        near = 8 if tables.lasts[frame] == tables.lasts[first] else 0
        for lane in range(BLOCK):
            cost = cuts[lane] + (1e3 if abs(first + lane - frame) < near else _CUT)
            if start + cost < least[lane]:
                least[lane], paid[lane], parents[lane] = start + cost, cost, cutter
    for lane in range(BLOCK):
        own[lane] += least[lane] if len(cutters) else paid[lane]
    for cell in range(len(out)):
        best = cell * _CELL
        for lane in range(best + 1, best + _CELL):
            best = lane if own[lane] < own[best] else best
        body = out[cell]
        _follow(beam[int(parents[best])], int(parents[best]), body)
        body[FRAME], body[CUT], body[_AGE] = first + best, 1, 0
        body[_COST] += paid[best] if tables.closing[block, best] < 1e6 else math.inf


@inner
def _ancestor(history: Floats, tick: int, body: int, ticks: int) -> int:
    for earlier in range(ticks):
        body = int(history[(tick - earlier) % len(history), body, _PARENT])
    return body


@kernel
def search(tables: SearchTables, query: Query, first: int, stop: int) -> Floats:
    """Return the sequence for these ticks of a query."""
    sequence, history = np.zeros((stop - first, COLUMNS)), np.zeros((_LAG + 2, _BEAM, _WIDTH))
    cells, blocks = BLOCK // _CELL, len(tables.firsts)
    bodies, scores = np.zeros((_BEAM + _BLOCKS * cells, _WIDTH)), np.zeros(_BEAM + _BLOCKS * cells)
    probed, block_costs = np.zeros(len(tables.probe_closing), np.float32), np.zeros(blocks)
    lanes, wanted, biases, worn = np.zeros((5, BLOCK), np.float32), np.zeros(9), np.zeros(blocks), np.zeros(blocks)
    chosen, cutters, order = np.zeros(_BLOCKS, np.int64), np.zeros(_CUTTERS, np.int64), np.zeros(2 * _BEAM, np.int64)
    taken, alive = np.zeros(len(tables.lasts), np.int64), 0
    start = history[(first - 1) % len(history), 0]
    start[_NEXT_X], start[_NEXT_Y], start[_NEXT_YAW] = (
        query.path[first, X],
        query.path[first, Y],
        query.path[first, YAW],
    )
    start[PACE] = query.tempo
    for tick in range(first, stop):
        beam, count = history[(tick - 1) % len(history)], 0
        for block in range(blocks):
            worn[block] *= _FORGETTING
            biases[block] = query.dislikes[block] + worn[block] + (tick == first) * query.openings[block, 0]
        for number in range(alive):
            goes_on = _can_go_on(tables, beam[number])
            waits = 1e6 * (goes_on and beam[number, _AGE] + 1 < _SOONEST)
            scores[number] = beam[number, _COST] + 0.5 * beam[number, _STRAY] + waits - 4 * (not goes_on)
            if goes_on:
                _follow(beam[number], number, bodies[count])
                count += 1
        cutting = rank(scores, alive, cutters)
        while cutting > 1 and scores[cutters[cutting - 1]] > scores[cutters[0]] + _HOPELESS:
            cutting -= 1
        _way_ahead(query.path, tick, query.path[tick, X], query.path[tick, Y], query.path[tick, YAW], wanted)
        is_waiting = abs(wanted[0]) + abs(wanted[1]) + abs(wanted[2]) < _WAITING
        for block in chosen[: shortlist(tables, wanted, biases, probed, block_costs, chosen)]:
            _entries(tables, query, tick, wanted, block, beam, cutters[:cutting], lanes, bodies[count : count + cells])
            count += cells
        for number in range(count):
            is_open = bodies[number, _COST] < math.inf
            scores[number] = _advance(tables, query, biases, tick, wanted, bodies[number]) if is_open else math.inf

        beam, alive, settled = history[tick % len(history)], 0, 0
        for number in order[: rank(scores, count, order)]:
            place = int(bodies[number, FRAME]) // 2
            if alive == _BEAM or scores[number] == math.inf or taken[place] == tick + 1:
                continue
            for column in range(_WIDTH):
                beam[alive, column] = bodies[number, column]
            root = _ancestor(history, tick, alive, _LAG) if tick - first >= _LAG else 0
            settled = settled if alive else root
            if root == settled:
                taken[place], alive = tick + 1, alive + 1
        if tick - first >= _LAG:
            final = history[(tick - _LAG) % len(history), settled]
            for column in range(COLUMNS):
                sequence[tick - first - _LAG, column] = final[column]
            block = tables.blocks[int(final[FRAME])]
            if is_waiting:
                worn[block] += _REPEATING * _FRAMES_A_TICK / BLOCK
                worn[tables.twins[block]] += _REPEATING * _FRAMES_A_TICK / BLOCK / 2
    for ticks in range(min(_LAG, stop - first)):
        final = history[(stop - 1 - ticks) % len(history), _ancestor(history, stop - 1, 0, ticks)]
        for column in range(COLUMNS):
            sequence[stop - 1 - ticks - first, column] = final[column]
    return sequence
