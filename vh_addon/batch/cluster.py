"""Running tasks on Dask distributed. Only this module imports it."""

import logging
import pickle
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed, get_worker

from ..errors import InputError
from ..terminal import say
from .jobs import Job, Outcome, Task
from .launching import run_task

TRIES = 3
_LOOPBACK = "127.0.0.1"
_LOGS = ("distributed", "distributed.client", "distributed.gc")  # Dask gives each a level of its own


def run_tasks(
    bakes: Sequence[Task], scheduler: str | None, workers: int | None, ended: Callable[[Job, Outcome], None]
) -> None:
    """A bake that is split waits for its shares. If one of them fails, the bake poses those agents itself."""
    slots = min(workers or max(CPU_COUNT // bakes[0].threads, 1), sum(bake.shares for bake in bakes))
    with _client(scheduler, slots) as client:
        running, tries, unposed = dict[Future, Task](), Counter[Task](), Counter[Job]()
        results, order = as_completed(loop=client.loop), {bake.job: number for number, bake in enumerate(bakes)}

        def start(task: Task) -> None:
            key = f"vh_{'bake' if task.share is None else 'pose'}-{secrets.token_hex(16)}"
            future = client.submit(pickle.loads, pickle.dumps(_Call(task)), key=key, priority=-order[task.job])
            running[future] = task
            tries[task] += 1
            results.add(future)

        for bake in bakes:
            unposed[bake.job] = bake.shares
            for share in range(bake.shares) if bake.shares > 1 else [None]:
                start(replace(bake, share=share))
        for future in results:
            task, outcome = running.pop(future), _outcome(future)
            future.release()
            if outcome.kind == "lost" and tries[task] < TRIES:
                say(f"{task.job.name}: {outcome.message}. Trying again.")
                start(task)
            elif outcome.kind == "lost" and task.share is None:
                ended(task.job, Outcome("failed", f"{outcome.message}. It was tried {TRIES} times."))
            elif task.share is None:
                ended(task.job, outcome)
            else:
                unposed[task.job] -= 1
                if not unposed[task.job]:
                    start(replace(task, share=None))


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
    outcome = run_task(task, lambda: state.state != "cancelled" and worker.status.name not in ("closing", "closed"))
    return tuple(outcome)


def _outcome(future: Future) -> Outcome:
    try:
        return Outcome(*future.result())
    except KilledWorker:
        return Outcome("failed", "every worker that took it was lost. It may need more memory than they have.")
    except (CancelledError, OSError) as error:
        raise OSError("the scheduler was lost, or cancelled the batch; run it again to go on") from error
    except Exception as error:
        cause = error.__cause__ or error
        return Outcome(
            "failed",
            f"its worker could not run it ({type(cause).__name__}: {str(cause)[:300]}). "
            "Install this release of Virtual Humans for every worker.",
        )


@contextmanager
def _client(scheduler: str | None, slots: int) -> Iterator[Client]:
    with ExitStack() as stack:
        # Dask logs tracebacks of what is reported here in plain words.
        for log in map(logging.getLogger, _LOGS):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        if scheduler is None:
            # A worker's threads only wait for their children, so it needs no process of its own.
            cluster = LocalCluster(
                n_workers=1,
                threads_per_worker=slots,
                processes=False,
                protocol="tcp",
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                memory_limit=0,
                local_directory=stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)),
                silence_logs=logging.CRITICAL,
            )
            yield stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
            return
        try:
            client = stack.enter_context(Client(scheduler, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {scheduler}: no scheduler answers there ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://farm:8786."
            ) from error
        if not client.nthreads():
            say(f"Waiting for workers. Start some with `dask worker {scheduler}`.")
        yield client
