"""Threads for kernels. They live only inside a `with` block, as Blender allows none while it has control."""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

THREADS = (1, 1024)  # that may be asked for
Job = tuple[Callable[..., None], tuple[Any, ...]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A step hands out a dozen short jobs, for which the futures of a ThreadPoolExecutor are too slow."""

    def __init__(self, threads: int | None = None) -> None:
        self._most = threads or cores()
        self._threads: list[Thread] = []
        self._jobs, self._faults = SimpleQueue[Job | None](), SimpleQueue[BaseException | None]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in self._threads:
            self._jobs.put(None)
        while self._threads:
            self._threads.pop().join()

    def split(self, work: Callable[..., None], count: int, *arguments: Any, least: int = 2000) -> None:
        """Call `work(first, last, *arguments)` on shares of `range(count)`, none smaller than `least`.

        `work` writes only its own share's results, so they do not depend on the number of threads.
        """
        shares = min(self._most, count // least)
        if shares < 2:
            work(0, count, *arguments)
            return
        while len(self._threads) < shares - 1:
            self._threads.append(Thread(target=self._serve, daemon=True))
            self._threads[-1].start()
        for share in range(1, shares):
            self._jobs.put((work, (count * share // shares, count * (share + 1) // shares, *arguments)))
        try:
            work(0, count // shares, *arguments)
        finally:
            faults = [self._faults.get() for _ in range(1, shares)]
        for fault in filter(None, faults):
            raise fault

    def _serve(self) -> None:
        while job := self._jobs.get():
            try:
                job[0](*job[1])
            except BaseException as fault:  # raised again by `split`
                self._faults.put(fault)
            else:
                self._faults.put(None)
