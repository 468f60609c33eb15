"""Episodes of one kind of fault, as arrays: only those that the report lists are put into words."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..shot.clock import STEP
from ..take.mapped_arrays import release_mapped_pages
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
    """Return the step, counted from the first frame, on which the shot's last frame falls."""
    return take.step_of(take.shot.frame_range[-1])


def frames_of(take: Take, steps: Ints) -> Ints:
    """Return the shot's frame that is nearest to each step."""
    frames = take.shot.frame_range
    return (frames.start + np.rint(steps * STEP * take.shot.frame_rate).astype(int)).clip(frames[0], frames[-1])


def who(take: Take, agent: int) -> str:
    return f"Agent {agent} of '{take.shot.groups[take.groups[agent]].name}'"


def name_of(take: Take, agent: int) -> str:
    """Return the name of an agent's armature."""
    return take.member(agent).rig_name


def step_batches(take: Take, every: int = 1, agent_steps: int = 500_000) -> Iterator[Ints]:
    """Yield the shot's steps, a few at a time."""
    steps, at_once = np.arange(0, last_step(take) + 1, every), max(agent_steps // len(take.groups), 4)
    for first in range(0, len(steps), at_once):
        yield steps[first : first + at_once]
        release_mapped_pages()
