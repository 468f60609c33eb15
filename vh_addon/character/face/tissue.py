"""The face as three layers of masses and springs: epidermis, fascia and skull (Lee, Terzopoulos and Waters 1995).

Only the left half is simulated, in the mannequin's space. Masses are 1, and so is the epidermis's stiffness.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...base.arrays import Floats, Ints

MOUTH_Z, MOUTH_X = 1.56, 0.025
_XS = np.linspace(0, 0.075, 13)
_LOWER_LIP = 6  # this row and the next lie on each other, and are one beyond the corner of the mouth
_ZS = np.concatenate([np.linspace(1.5, MOUTH_Z, _LOWER_LIP + 1), np.linspace(MOUTH_Z, 1.7, 15)])
_DEPTH = 0.005  # of a layer
_EPIDERMIS, _FAT, _FASCIA, _MUSCLE, _LIPS, _SKULL = 1.0, 0.6, 0.5, 0.3, 0.1, 2.0  # stiffnesses
_SLACK, _TAUT = 0.3, 0.5  # past this strain, tissue is this much stiffer
_DAMPING, _SETTLED, _LONGEST = 1.1, 2e-5, 200.0


@dataclass(frozen=True, eq=False)
class Tissue:
    grid: Ints  # (rows, columns) → a node of a layer
    points: Floats  # (nodes, 2): x and z
    jaw: Floats  # the fraction of the jaw's motion that the bone under each node has
    rest: Floats  # (3, 3 × nodes): epidermis, fascia, skull
    springs: Ints  # (2, springs)
    stiffness: Floats


@dataclass(frozen=True, eq=False)
class Warp:
    """How far the epidermis has moved."""

    translations: Floats  # (rows, columns, 3)

    def at(self, x: Floats, z: Floats) -> Floats:
        """Return the (points, 3) offsets of skin that rests at (points,) `x` and `z`, in the mannequin's metres."""
        above = np.interp(z, _ZS[_LOWER_LIP + 1 :], np.arange(_LOWER_LIP + 1, len(_ZS)))
        below = np.interp(z, _ZS[: _LOWER_LIP + 1], np.arange(_LOWER_LIP + 1))
        rows = np.where(z > MOUTH_Z, above, below)
        columns = np.interp(np.abs(x), _XS, np.arange(len(_XS)))
        by_row = np.maximum(1 - np.abs(rows[:, None] - np.arange(len(_ZS))), 0)
        by_column = np.maximum(1 - np.abs(columns[:, None] - np.arange(len(_XS))), 0)
        offsets: Floats = np.einsum("pr,pc,rca->pa", by_row, by_column, self.translations)
        offsets[:, 0] *= np.sign(x)
        return offsets


STILL = Warp(np.zeros((len(_ZS), len(_XS), 3)))


def _skull(x: Floats) -> Floats:
    return -0.087 + 4.5 * x * x


@cache
def tissue() -> Tissue:
    grid = np.arange(len(_ZS) * len(_XS)).reshape(len(_ZS), -1)
    joined = _XS > MOUTH_X - 1e-6
    grid[_LOWER_LIP + 1, joined] = grid[_LOWER_LIP, joined]
    kept, numbers = np.unique(grid, return_inverse=True)
    grid, count = numbers.reshape(grid.shape), len(kept)
    x, z = (each.ravel()[kept] for each in np.meshgrid(_XS, _ZS))
    jaw = (kept // len(_XS) <= _LOWER_LIP).astype(float)
    jaw[grid[_LOWER_LIP, joined]] = 0.5

    def pairs(*ends: tuple[Ints, Ints]) -> Ints:
        return np.unique(np.concatenate([np.stack([a.ravel(), b.ravel()]) for a, b in ends], axis=1), axis=1)

    low, high = (np.delete(rows, _LOWER_LIP, axis=0) for rows in (grid[:-1], grid[1:]))
    sides = pairs((grid[:, :-1], grid[:, 1:]), (low, high))
    sheet = np.hstack([sides, pairs((low[:, :-1], high[:, 1:]), (low[:, 1:], high[:, :-1]))])
    struts = np.hstack([np.tile(np.arange(count), (2, 1)), sides, sides[::-1]])
    # The lips slide over the teeth, where other skin is tied to the bone.
    loose = np.exp(-((x / 0.04) ** 2) - ((z - MOUTH_Z) / 0.015) ** 2)[struts[0]]
    layers = [
        (sheet, _EPIDERMIS),
        (struts + np.array([[0], [count]]), _FAT),
        (sheet + count, _FASCIA),
        (struts + np.array([[count], [2 * count]]), _MUSCLE + (_LIPS - _MUSCLE) * loose),
    ]
    rest = np.hstack([np.stack([x, _skull(x) - height * _DEPTH, z]) for height in (2, 1, 0)])
    springs = np.hstack([ends for ends, _ in layers])
    stiffness = np.concatenate([np.broadcast_to(each, ends.shape[1]) for ends, each in layers])
    return Tissue(grid, np.column_stack([x, z]), jaw, rest, springs, stiffness)


def settle(pulls: Floats, jaw_drop: float, integrator: str) -> Warp:
    """Let the skin come to rest. `pulls` is the muscles' force on each node of the fascia, in x and z."""
    skin, (advance, dt) = tissue(), INTEGRATORS[integrator]
    count, (first, second) = len(skin.points), skin.springs
    free = 2 * count
    lengths = np.linalg.norm(skin.rest[:, second] - skin.rest[:, first], axis=0)
    heights, off_middle = skin.rest[1, :free] - _skull(skin.rest[0, :free]), skin.rest[0, :free] > 0
    points = skin.rest.copy()
    points[2] -= jaw_drop * np.tile(skin.jaw, 3)

    def rate(state: Floats) -> Floats:
        points[:, :free] = state[0]
        along = points.take(second, axis=1) - points.take(first, axis=1)
        length = np.sqrt(np.einsum("as,as->s", along, along)) + 1e-12
        stretch = length - lengths
        along *= skin.stiffness * (stretch + _TAUT * np.maximum(stretch - _SLACK * lengths, 0)) / length
        force = np.array([np.bincount(first, a, free) - np.bincount(second, a, free)[:free] for a in along])
        # Tissue keeps its thickness, and so slides over the skull and never into it.
        force[1] -= _SKULL * (state[0, 1] - _skull(state[0, 0]) - heights)
        force[::2, count:] += pulls.T
        force[0] *= off_middle
        return np.stack([state[1], force - _DAMPING * state[1]])

    state = np.stack([points[:, :free], np.zeros((3, free))])
    for step in range(round(_LONGEST / dt)):
        state = advance(rate, state, dt)
        if step * dt > 5 and np.abs(state[1]).max() < _SETTLED:
            break
    return Warp((state[0] - skin.rest[:, :free]).T[skin.grid])


Rate = Callable[[Floats], Floats]  # a state → how fast it changes


def _euler(rate: Rate, state: Floats, dt: float) -> Floats:
    return state + dt * rate(state)


def _midpoint(rate: Rate, state: Floats, dt: float) -> Floats:
    return state + dt * rate(state + dt / 2 * rate(state))


def _runge_kutta(rate: Rate, state: Floats, dt: float) -> Floats:
    first = rate(state)
    second = rate(state + dt / 2 * first)
    third = rate(state + dt / 2 * second)
    return state + dt / 6 * (first + 2 * (second + third) + rate(state + dt * third))


# Each with a step at which the skin's stiffest springs are stable.
INTEGRATORS = {"euler": (_euler, 0.05), "midpoint": (_midpoint, 0.18), "runge-kutta": (_runge_kutta, 0.5)}
