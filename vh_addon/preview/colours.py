"""Which colour each agent has, by state or by group, and the legend that says so."""

import colorsys
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..take.model import Take
from ..take.records import STATE_NAMES

# No orange: in Blender that means selected.
_DISTINCT = (0x4FA3F7, 0x5BD17A, 0xF06A8A, 0xF2DC55, 0xB08AF5, 0x45D9D0, 0xE8E8E8, 0xB5835A, 0xF79BE0, 0xA8C43C)
_GOLDEN = 0.618034


class LegendRow(NamedTuple):
    text: str
    colour: tuple[float, ...]


def palette(count: int) -> Floats:
    """Return (count, 4) colours that are easy to tell apart, as displayed, with an opacity of 1."""
    named = [[byte / 255 for byte in colour.to_bytes(3)] for colour in _DISTINCT[:count]]
    more = [list(colorsys.hsv_to_rgb(number * _GOLDEN % 1, 0.45, 0.9)) for number in range(len(named), count)]
    return np.array([[*colour, 1] for colour in named + more], np.float32).reshape(-1, 4)


class Colouring:
    def __init__(self, take: Take, by_state: bool) -> None:
        self._take, self._by_state = take, by_state
        if by_state:
            # The body's own states come last, so that a behaviour's get the clearest colours.
            entered = [take.trace.names[state] for state in np.unique(take.trace.changed_to).tolist() if state]
            bodily = sorted(STATE_NAMES, key=lambda name: name in ("idle", "steering"))
            self.names = list(dict.fromkeys([*entered, *bodily]))
            rows = {name: row for row, name in enumerate(self.names)}
            self._of_state = np.array([rows.get(name, -1) for name in take.trace.names])
            self._of_body = np.array([rows[name] for name in STATE_NAMES])
        else:
            self.names = [group.name for group in take.shot.groups]
        self.palette = palette(len(self.names))

    def keys(self, step: int, agents: Ints) -> Ints:
        """Return each agent's index into `names` and `palette` on a step."""
        if not self._by_state:
            return self._take.groups[agents]
        keys = self._of_state[self._take.trace.states_at(step, agents)]
        return np.where(keys >= 0, keys, self._of_body[self._take.states[step, agents]])

    def legend(self, keys: Ints) -> list[LegendRow]:
        """Return a row for each of these keys that is used, with how many have it."""
        counts = np.bincount(keys, minlength=len(self.names)).tolist()
        return [
            LegendRow(f"{name}  ({count:,})", tuple(colour))
            for name, colour, count in zip(self.names, self.palette.tolist(), counts)
            if count
        ]
