"""What an agent looks at and when it speaks, kept so that a locked one does the same whoever is beside it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.errors import require
from ..shot.clock import STEP

TICK_STEPS = 4
TICK = TICK_STEPS * STEP  # seconds between an agent's choices

# What a look is at: the way ahead, a spot, someone who passes, a companion or listener, whoever speaks, or an event.
WAY, SPOT, PASSER, COMPANION, SPEAKER, EVENT = range(6)
SILENT, LISTENS, CHATS, TALKS, SAYS = range(5)  # its part in a conversation: unbidden, told to `talk`, or with a line

# A row holds until the next. `point` is in centimetres from the agent's eyes on that tick, if it stood upright.
ROW = np.dtype([("tick", "<i4"), ("look", "u1"), ("is_new", "u1"), ("part", "u1"), ("point", "<i2", 3)])


class Attention(NamedTuple):
    """One agent's looks and turns to speak."""

    marks: bytes  # four for each second: a hash of the agent's own path and doings, which the rows hold for
    rows: bytes  # of ROW, in order

    @property
    def table(self) -> NDArray[Any]:
        """The rows, as an array of ROW."""
        return np.frombuffer(self.rows, ROW)

    def spans(self, *parts: int) -> list[tuple[float, float]]:
        """List the spans of seconds in which it has one of these parts in a conversation."""
        rows = self.table
        if not np.count_nonzero(rows["part"]):
            return []
        edges = np.flatnonzero(np.diff(np.isin(rows["part"], parts), prepend=False, append=False))
        times = np.append(rows["tick"] * TICK, len(self.marks) / 4 + 1)
        return [(start, end) for start, end in times[edges].reshape(-1, 2).tolist()]

    def up_to(self, seconds: int) -> "Attention":
        """Return its first whole seconds."""
        count = np.searchsorted(self.table["tick"], round(seconds / TICK))
        return Attention(self.marks[: 4 * seconds], self.rows[: count * ROW.itemsize])


class Noise(NamedTuple):
    """A shout."""

    carries: float  # metres
    start: float  # seconds from the first frame
    end: float


def check_attention(attention: Attention, _: str) -> None:
    """Refuse a record from a file that no release could have written."""
    require(len(attention.rows) % ROW.itemsize == 0 and len(attention.marks) % 4 == 0, "an agent's looks")
    rows = attention.table
    in_order = (np.diff(rows["tick"].astype(np.int64), prepend=-1) > 0).all()
    require(in_order and (rows["look"] <= EVENT).all() and (rows["part"] <= SAYS).all(), "an agent's looks")
