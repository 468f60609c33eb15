"""`vh batch`: choosing the jobs that must run, running them, and the summary."""

import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from textwrap import indent
from typing import Protocol

from ..base.errors import FAULT, HAS_PROBLEMS, WRONG_INPUT, InputError, suggest
from ..base.files import check_outputs
from ..base.plurals import counted
from ..base.terminal import say
from .jobs import Job, Outcome, Task, plan
from .launching import run_task
from .local import LocalPool
from .records import input_hash, read_record, up_to_date
from .template import write_template

_TRIES = 3
Ended = Callable[[Job, Outcome], None]


class Pool(Protocol):
    def start(self, task: Task, rank: int) -> None:
        """As soon as a worker is free, and the lowest rank first."""

    def next_ended(self) -> tuple[Task, Outcome]: ...


def run_batch(options: Namespace) -> int:
    """Run the jobs that are not up to date, or list them or write a template, and return the exit status."""
    jobs = plan(options.shots, options.seeds, options.vary, options.output)
    if options.split > 1 and (options.template or options.only is not None):
        raise InputError("--split needs several workers. Leave it out with --template and --only.")
    if options.only is not None:
        known = {job.name: job for job in jobs}
        if options.only not in known:
            raise InputError(f"--only: this batch has no job named '{options.only}'. {suggest(options.only, known)}")
        jobs = [known[options.only]]
    if options.list:
        settled = _settled(jobs, options.force)
        print("".join(f"{job.name}\n" for job in jobs if not (job in settled and settled[job].is_good)), end="")
        return 0
    if options.template:
        write_template(options.template, jobs, _flags(options))
        say(f"Wrote {options.template}, with {counted(len(jobs), 'job')}.")
        return 0

    start, outcomes, told = time.monotonic(), _settled(jobs, options.force), set[str]()

    def ended(job: Job, outcome: Outcome) -> None:
        outcomes[job] = outcome
        for file in job.key_files(options.split):
            file.unlink(missing_ok=True)
        detail = f": {outcome.message}" if outcome.is_good else ""
        say(f"[{len(outcomes)}/{len(jobs)}] {job.name} {outcome.kind if outcome.is_good else 'failed'}{detail}")
        for notice in outcome.notices.splitlines():
            if notice not in told:  # many jobs share a set, and its warnings
                told.add(notice)
                say(f"  {notice}")

    left = [job for job in jobs if job not in outcomes]
    tasks = [Task(job, options.threads, options.timeout, options.force, options.split) for job in left]
    if tasks:
        _prepare(tasks[0].job, needs_dask=options.scheduler is not None)
    try:
        _run(tasks, options, ended)
    finally:
        _summarise(jobs, outcomes, time.monotonic() - start)
    kinds = {outcome.kind for outcome in outcomes.values() if not outcome.is_good}
    if kinds:
        return WRONG_INPUT if kinds == {"wrong"} else FAULT
    return HAS_PROBLEMS if options.strict and any(outcome.problems for outcome in outcomes.values()) else 0


def _flags(options: Namespace) -> list[str]:
    """Return the flags that each task of a template is given."""
    flags = [f"--seeds={span[0]}-{span[-1]}" for span in options.seeds]
    flags += [f"--vary={key}={values}" for key, values in options.vary]
    flags += [f"--{name}={value}" for name in ("threads", "timeout") if (value := getattr(options, name))]
    return flags + [f"--{name}" for name in ("force", "strict") if getattr(options, name)]


def _settled(jobs: Sequence[Job], force: bool) -> dict[Job, Outcome]:
    """Find the outcomes of the jobs that need no worker."""
    settled, hashed = dict[Job, Outcome](), cache(input_hash)
    shots = {shot.resolve() for shot in {job.shot for job in jobs}}
    for job in jobs:
        try:
            read_record(job.record)
            if not job.shot.is_file():
                raise InputError(f"{job.shot}: there is no such file. Check the path.")
            if (blend := job.outputs[0]).resolve() in shots:
                raise InputError(f"{blend}: this file is an input, and would be lost. Choose another folder.")
            if outcome := not force and up_to_date(job, hashed):
                settled[job] = outcome
        except InputError as error:
            settled[job] = Outcome("wrong", str(error))
    return settled


def _prepare(job: Job, needs_dask: bool) -> None:
    if __package__ != "vh_addon.batch":
        raise InputError(
            "vh batch starts processes of its own, which the extension cannot. "
            "Run it from the package: pip install . in a checkout."
        )
    if needs_dask and not find_spec("distributed"):
        raise InputError(
            '--scheduler needs Dask, which is optional. Run pip install "virtual-humans[batch]", or ".[batch]" in a '
            "checkout."
        )
    check_outputs([job.record, job.log()], [])


def _run(tasks: Sequence[Task], options: Namespace, ended: Ended) -> None:
    if tasks and options.only is not None:
        ended(tasks[0].job, run_task(tasks[0]))
    elif tasks:
        say(f"Baking {counted(len(tasks), 'job')} into {options.output}")
        with _pool(options) as pool:
            _schedule(tasks, pool, ended)


def _pool(options: Namespace) -> AbstractContextManager[Pool]:
    if options.scheduler is None:
        return closing(LocalPool(options.workers, options.threads))
    from .cluster import cluster_pool

    return cluster_pool(options.scheduler)


def _schedule(bakes: Sequence[Task], pool: Pool, ended: Ended) -> None:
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
        if outcome.kind == "lost" and tries[task] < _TRIES:
            say(f"{task.job.name}: {outcome.message}. Trying again.")
            start(task)
        elif task.shard is None:
            del unfinished[task.job]
            given_up = Outcome("failed", f"{outcome.message}. It was tried {_TRIES} times.")
            ended(task.job, given_up if outcome.kind == "lost" else outcome)
        else:
            unposed[task.job] -= 1
            if not unposed[task.job]:
                start(replace(task, shard=None))


def _summarise(jobs: Sequence[Job], outcomes: dict[Job, Outcome], seconds: float) -> None:
    counts, failures = Counter[str](), dict[str, list[str]]()
    for job in jobs:
        outcome = outcomes.get(job)
        counts["unfinished" if not outcome else outcome.kind if outcome.is_good else "failed"] += 1
        if outcome and not outcome.is_good:
            failures.setdefault(outcome.message, []).append(job.name)
    for message, names in failures.items():
        more = f" and {len(names) - 5} more" * (len(names) > 5)
        say(f"Failed: {', '.join(names[:5])}{more}\n{indent(message, '  ')}")
    kinds = ["baked", "up to date", "failed"] + ["unfinished"] * bool(counts["unfinished"])
    troubled = sum(bool(outcome.problems) for outcome in outcomes.values())
    say(
        f"{counted(len(jobs), 'job')} in {seconds:.0f} s: {', '.join(f'{counts[k]} {k}' for k in kinds)}."
        + f" The reports of {troubled} hold problems." * bool(troubled)
    )
