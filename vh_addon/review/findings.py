"""Episodes of one kind of fault, as arrays: only those that the report lists are put into words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..shot.clock import STEP
from ..take.model import Take


class Findings(NamedTuple):
    """Arrays have a row for each episode."""

    kind: str
    agents: Ints
    frames: Ints  # (episodes, 3): the first, the worst and the last
    describe: Callable[[int], str]  # a row's message
    sizes: Floats | None = None
    unit: str | None = None
    glaring: float = 1.0  # the size that nobody could miss
    others: Ints | None = None


def episodes(keys: Ints, times: Ints, sizes: Floats, gap: int) -> Ints:
    """(episodes, 3): the first, the largest and the last row of each run of one key with no pause longer than `gap`."""
    if not len(keys):
        return np.empty((0, 3), np.int64)
    order = np.lexsort((times, keys))
    begins = np.append(True, (np.diff(keys[order]) != 0) | (np.diff(times[order]) > gap))
    starts = np.flatnonzero(begins)
    largest = np.lexsort((-sizes[order], np.cumsum(begins)))[starts]
    return order[np.column_stack([starts, largest, np.append(starts[1:], len(order)) - 1])]


def last_step(take: Take) -> int:
    return take.step_of(take.shot.frame_range[-1])


def frames_of(take: Take, steps: Ints) -> Ints:
    """The nearest in the shot."""
    frames = take.shot.frame_range
    return (frames.start + np.rint(steps * STEP * take.shot.frame_rate).astype(int)).clip(frames[0], frames[-1])


def who(take: Take, agent: int) -> str:
    return f"Agent {agent} of '{take.shot.groups[take.groups[agent]].name}'"


def name_of(take: Take, agent: int) -> str:
    """As its armature is called."""
    return take.member(agent).rig_name
