"""The order in which a batch's tasks are started and tried again, whoever runs them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from ..base.terminal import say
from .jobs import Job, Outcome, Task

TRIES = 3


class Pool(Protocol):
    def start(self, task: Task, rank: int) -> None:
        """As soon as a worker is free, and the lowest rank first."""

    def next_ended(self) -> tuple[Task, Outcome]: ...


def run_tasks(bakes: Sequence[Task], pool: Pool, ended: Callable[[Job, Outcome], None]) -> None:
    """A bake that is split waits for its shards. If one of them fails, the bake poses those agents itself."""
    tries, unposed = Counter[Task](), {bake.job: bake.shards for bake in bakes}
    unfinished = {bake.job: rank for rank, bake in enumerate(bakes)}

    def start(task: Task) -> None:
        tries[task] += 1
        pool.start(task, unfinished[task.job])

    for bake in bakes:
        for shard in range(bake.shards) if bake.shards > 1 else [None]:
            start(replace(bake, shard=shard))
    while unfinished:
        task, outcome = pool.next_ended()
        if outcome.kind == "lost" and tries[task] < TRIES:
            say(f"{task.job.name}: {outcome.message}. Trying again.")
            start(task)
        elif task.shard is None:
            del unfinished[task.job]
            given_up = Outcome("failed", f"{outcome.message}. It was tried {TRIES} times.")
            ended(task.job, given_up if outcome.kind == "lost" else outcome)
        else:
            unposed[task.job] -= 1
            if not unposed[task.job]:
                start(replace(task, shard=None))
