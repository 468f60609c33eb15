"""Running tasks on this machine. It opens no port, as any account of a shared machine could send code to one."""

import heapq
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event

from ..jit.workers import cores
from .jobs import Outcome, Task
from .launching import run_task

_POLL = 1.0  # seconds; on Windows, Ctrl-C does not end a wait that has no limit


class LocalPool:
    """Its threads only wait for their child processes."""

    def __init__(self, workers: int | None, threads_each: int) -> None:
        self._slots = workers or max(_allowed_cores() // threads_each, 1)
        self._threads = ThreadPoolExecutor(self._slots)
        self._stopped = Event()
        self._waiting: list[tuple[int, int, Task]] = []
        self._running: dict[Future[Outcome], Task] = {}
        self._order = count()

    def start(self, task: Task, rank: int) -> None:
        heapq.heappush(self._waiting, (rank, next(self._order), task))

    def next_ended(self) -> tuple[Task, Outcome]:
        while self._waiting and len(self._running) < self._slots:
            task = heapq.heappop(self._waiting)[2]
            self._running[self._threads.submit(run_task, task, lambda: not self._stopped.is_set())] = task
        while not (done := wait(self._running, _POLL, FIRST_COMPLETED).done):
            pass
        future = done.pop()
        return self._running.pop(future), future.result()

    def close(self) -> None:
        self._stopped.set()
        self._threads.shutdown()


def _allowed_cores() -> int:
    """A container sees all of its host's cores, and a job for each would not fit its memory."""
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores(), -(-quota // period))
    return cores()
