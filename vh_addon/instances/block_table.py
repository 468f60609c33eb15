"""A value for each agent on each frame, stored so that holding still is cheap and any frame is found in one step.

Time is cut into blocks of BLOCK frames. An agent's entry for a block is twice the number of a row, plus 1 if the value
changes in it. Then the block has a row for each of its frames, and one for the next; otherwise it has just the one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Ints

BLOCK = 16


class BlockTable(NamedTuple):
    entries: Ints  # (agents, blocks)
    rows: NDArray[Any]  # (rows, width)


def block_count(frames: int) -> int:
    """Return how many blocks hold so many frames."""
    return (frames - 1) // BLOCK + 1


def pack(values: NDArray[Any], frames: int) -> BlockTable:
    """Pack (frames, agents, width) values, of which the last holds for any further frames. Like blocks share rows."""
    entries, rows, count = [], [], 0
    if len(values) == 1:
        return BlockTable(np.repeat(2 * np.arange(values.shape[1])[:, None], block_count(frames), axis=1), values[0])
    spans = np.minimum(BLOCK * np.arange(block_count(frames))[:, None] + np.arange(BLOCK + 1), len(values) - 1)
    blocks = np.moveaxis(values, 1, 0)[:, spans]
    changes = (blocks != blocks[:, :, :1]).any(axis=(2, 3))
    for chosen, length in ((~changes, 1), (changes, BLOCK + 1)):
        own = np.ascontiguousarray(blocks[chosen][:, :length]).reshape(-1, length * values.shape[2])
        whole = own.view(f"V{own.shape[1] * own.itemsize}").ravel()
        _, firsts, numbers = np.unique(whole, return_index=True, return_inverse=True)
        entries.append(2 * (count + length * numbers) + (length > 1))
        rows.append(own[firsts].reshape(-1, values.shape[2]))
        count += len(rows[-1])
    table = np.empty(changes.shape, np.int64)
    table[~changes], table[changes] = entries
    return BlockTable(table, np.concatenate(rows))


def join(parts: Sequence[tuple[Ints, BlockTable]]) -> BlockTable:
    """Join tables, each of which comes with the places of its agents among them all."""
    entries, count = np.empty((sum(len(places) for places, _ in parts), parts[0][1].entries.shape[1]), np.int64), 0
    for places, table in parts:
        entries[places] = table.entries + 2 * count
        count += len(table.rows)
    return BlockTable(entries, np.concatenate([table.rows for _, table in parts]))
