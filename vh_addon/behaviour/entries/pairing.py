"""Pairing off, as fighters and dancers do."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot.operations import Who
from ..parameters import Number, Target
from ..registry import action
from ..statuses import done_where
from .movement import angles_of, approach, lengths

_AT_ONCE = 150  # who choose on one step
_ROOM = 0.65  # metres between pairs, besides their own distance
_IN_PLACE, _FACED = 0.35, 0.1  # metres and radians
_PATIENCE, _WITHIN_REACH = 3.0, 1.35  # seconds after which two who are this many distances apart stay where they meet
_SKEW = 1.4  # radians over which pairs are turned, so that they do not stand in rows
_PLOTS = np.array(sorted((complex(x, y) for x in range(-24, 25) for y in range(-24, 25)), key=abs))


@action(
    target=Target("Among whom to find a partner. They must be pairing off too", or_place=False),
    distance=Number("How far apart the two stand", unit="m", least=0.5, most=10, default=1.2),
)
def pair_off(crowd: Crowd, agents: Ints, target: Who, distance: Floats, memo: Memo) -> Ints:
    """Take the nearest free partner, and go with it to ground that no other pair has. Done when the two stand face to
    face. One keeps a partner until either falls, sits or leaves, and waits while nobody is free."""
    partners, column = crowd.column("partner", -1, np.int64), crowd.column
    able = crowd.present & ~crowd.postures.is_down(np.arange(crowd.count))
    partners[~able | ~able[partners] | (partners[partners] != np.arange(crowd.count))] = -1
    seeking = column("pairing", -np.inf)
    seeking[agents] = crowd.step
    free = able & (partners < 0) & (seeking >= crowd.step - 1)
    others = np.flatnonzero(free & crowd.is_one_of(target.name)[: crowd.count])
    if len(others) and (choosing := free[agents]).any():
        _match(crowd, agents[choosing], distance[choosing], others, memo)

    rows = np.flatnonzero(partners[agents] >= 0)
    done, own, other = np.zeros(len(agents), np.bool_), agents[rows], partners[agents[rows]]
    if len(own):
        stands = [column(f"pair {axis}", np.nan) for axis in "xyz"]
        between = crowd.position[other] - crowd.position[own]
        met = (lengths(between) < _WITHIN_REACH * distance[rows]) & (memo.elapsed(own) > _PATIENCE)
        met &= lengths(crowd.velocity[own]) + lengths(crowd.velocity[other]) < 0.4
        for axis, stand in enumerate(stands):
            stand[own[met]], stand[other[met]] = crowd.position[own[met], axis], crowd.position[other[met], axis]
        points = np.column_stack(stands)
        velocities, left = approach(crowd, own, points[own], memo)
        there: Flags = left < _IN_PLACE
        crowd.orders.steer(own, velocities * ~there[:, None])
        crowd.orders.facing[own] = facing = np.where(left < 1, angles_of(between), np.nan)
        there &= lengths(points[other] - crowd.position[other]) < 2 * _IN_PLACE
        done[rows] = there & (np.cos(facing - crowd.heading[own]) > np.cos(_FACED))
        partners[own[np.isinf(left)]] = -1
    return done_where(done)


def _match(crowd: Crowd, agents: Ints, distances: Floats, others: Ints, memo: Memo) -> None:
    """The nearest go first, so that two fronts meet before their rear ranks do."""
    column, spots = crowd.column, crowd.position[:, :2] @ (1, 1j)
    partners, plots = column("partner", -1, np.int64), [column(f"pair plot {axis}", np.nan) for axis in "xy"]
    # The fallen keep their ground.
    holding = (partners >= 0) | (crowd.postures.is_down(np.arange(crowd.count)) & ~np.isnan(plots[0]))
    size = float(distances.max()) + _ROOM
    taken = set(np.round((plots[0] + 1j * plots[1])[holding] / size).tolist())
    nearest = np.array([np.abs(spots[others[others != agent]] - spots[agent]).min(initial=np.inf) for agent in agents])
    for row in np.argsort(nearest, kind="stable")[:_AT_ONCE].tolist():
        agent, others = agents[row], others[partners[others] < 0]
        if partners[agent] >= 0 or not len(options := others[others != agent]):
            continue
        other = options[np.linalg.norm(crowd.position[options] - crowd.position[agent], axis=1).argmin()]
        pair = np.array([agent, other])
        middle, (skew, x, y) = spots[pair].mean(), (memo.draw(pair[:1])[0] - 0.5 for _ in range(3))
        nearby = np.round(middle / size) + _PLOTS
        plot = next((each for each in nearby.tolist() if each not in taken), nearby[0])
        taken.add(plot)
        along = np.exp(1j * (np.angle(spots[other] - spots[agent]) + _SKEW * skew)) * distances[row] / 2
        offsets = plot * size + _ROOM * complex(x, y) + np.array([-along, along]) - spots[agent]
        # Both are reached from one point, so that no wall comes between them.
        stands = crowd.floor.clip(pair, crowd.position[[agent, agent]], np.column_stack([offsets.real, offsets.imag]))
        if lengths(stands[0] - stands[1]) < 0.7 * distances[row]:
            apart = 2 * along * np.array([-1, 0])
            stands = crowd.floor.clip(pair, stands[[1, 1]], np.column_stack([apart.real, apart.imag]))
        partners[pair], plots[0][pair], plots[1][pair] = pair[::-1], plot.real * size, plot.imag * size
        for axis, values in zip("xyz", stands.T):
            column(f"pair {axis}", np.nan)[pair] = values
