"""Threads for kernels. They live only inside a `with` block, as Blender allows none while it has control."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self


class Workers:
    def __init__(self, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._threads = threads or cores or 1
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def split(self, work: Callable[..., None], count: int, *arguments: Any, least: int = 400) -> None:
        """Call `work(first, last, *arguments)` on shares of `range(count)`, none smaller than `least`.

        `work` writes only its own share's results, so they do not depend on the number of threads.
        """
        shares = max(1, min(self._threads, count // least))
        ends = [count * share // shares for share in range(shares + 1)]
        others = []
        if shares > 1:
            self._pool = self._pool or ThreadPoolExecutor(self._threads - 1)
            others = [self._pool.submit(work, ends[n], ends[n + 1], *arguments) for n in range(1, shares)]
        work(0, ends[1], *arguments)
        for other in others:
            other.result()
