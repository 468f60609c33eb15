"""Running tasks on Dask distributed. Only this module imports it."""

import logging
import pickle
import secrets
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from distributed import Client, Future, KilledWorker, as_completed, get_worker

from ..base.errors import InputError
from ..base.terminal import say
from .jobs import Outcome, Task
from .launching import run_task

_LOGS = ("distributed", "distributed.client", "distributed.gc")  # Dask gives each a level of its own


class ClusterPool:
    def __init__(self, client: Client) -> None:
        self._client, self._results = client, as_completed(loop=client.loop)
        self._running: dict[Future, Task] = {}

    def start(self, task: Task, rank: int) -> None:
        key = f"vh_{'bake' if task.shard is None else 'pose'}-{secrets.token_hex(16)}"
        future = self._client.submit(pickle.loads, pickle.dumps(_Call(task)), key=key, priority=-rank)
        self._running[future] = task
        self._results.add(future)

    def next_ended(self) -> tuple[Task, Outcome]:
        future = next(self._results)
        task, outcome = self._running.pop(future), _outcome(future)
        future.release()
        return task, outcome


@dataclass
class _Call:
    """Runs as it is unpickled, inside Dask's task. A worker dies of a task that it cannot import on receipt."""

    task: Task

    def __reduce__(self) -> tuple[object, ...]:
        return _on_worker, (self.task,)


def _on_worker(task: Task) -> tuple[object, ...]:
    """Dask cannot stop a task that is running, but marks it when the batch that wanted it has gone."""
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return tuple(run_task(task, lambda: state.state != "cancelled" and worker.status.name not in ("closing", "closed")))


def _outcome(future: Future) -> Outcome:
    try:
        return Outcome(*future.result())
    except KilledWorker:
        return Outcome("failed", "every worker that took it was lost. It may need more memory than they have.")
    except (CancelledError, OSError) as error:
        raise OSError("the scheduler was lost, or cancelled the batch; run it again to go on") from error
    except Exception as error:
        cause = error.__cause__ or error
        remedy = "Install this release of Virtual Humans for every worker."
        return Outcome("failed", f"its worker could not run it ({type(cause).__name__}: {str(cause)[:300]}). {remedy}")


@contextmanager
def cluster_pool(scheduler: str) -> Iterator[ClusterPool]:
    with ExitStack() as stack:
        # Dask logs tracebacks of what is reported here in plain words.
        for log in map(logging.getLogger, _LOGS):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        try:
            client = stack.enter_context(Client(scheduler, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {scheduler}: no scheduler answers there ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://farm:8786."
            ) from error
        if not client.nthreads():
            say(f"Waiting for workers. Start some with `dask worker {scheduler}`.")
        yield ClusterPool(client)
