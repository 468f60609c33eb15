"""Long work is a generator that yields its progress, as Blender allows no background threads.

So a command and a modal operator drive the same small steps, which gives both progress bars and cancelling.
"""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Progress(NamedTuple):
    stage: str
    done: float  # 0 to 1, within the stage
    waiting: bool = False  # on a child process or the user; the work holds nothing, and need not be hurried


Steps = Generator[Progress, None, Result]


def finish(steps: Steps[Result], show: Callable[[Progress], None] | None = None) -> Result:
    """Run the steps to their end, and return their result."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as end:
            return end.value
        if show:
            show(progress)


def timed(steps: Steps[Result], seconds: dict[str, float], stage: str) -> Steps[Result]:
    """Add the time spent in the steps, but not between them, to `seconds[stage]`."""
    while True:
        start = time.perf_counter()
        try:
            progress = next(steps)
        except StopIteration as end:
            return end.value
        finally:
            seconds[stage] = seconds.get(stage, 0.0) + time.perf_counter() - start
        yield progress
