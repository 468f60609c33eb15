"""Threads for kernels. They live only inside a `with` block, as Blender allows none while it has control."""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

THREADS = (1, 1024)  # that may be asked for
Job = tuple[Callable[..., None], tuple[Any, ...]]


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A pool of threads. A step hands out a dozen short jobs, for which a ThreadPoolExecutor's futures are too slow."""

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
        """Call `work(first, last, *arguments)` on chunks of `range(count)`, none smaller than `least`.

        `work` writes only its own chunk's results, so they do not depend on the number of threads.
        """
        chunks = min(self._most, count // least)
        if chunks < 2:
            work(0, count, *arguments)
            return
        while len(self._threads) < chunks - 1:
            self._threads.append(Thread(target=self._serve, daemon=True))
            self._threads[-1].start()
        for chunk in range(1, chunks):
            self._jobs.put((work, (count * chunk // chunks, count * (chunk + 1) // chunks, *arguments)))
        try:
            work(0, count // chunks, *arguments)
        finally:
            faults = [self._faults.get() for _ in range(1, chunks)]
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
