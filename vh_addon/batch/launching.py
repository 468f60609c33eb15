"""Doing a task in a child process, so that a crash or a leak in Blender ends with it."""

import json
import os
import pickle
import signal
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.version import __version__
from .jobs import Outcome, Task
from .records import up_to_date

_POLL = 0.25  # seconds between looks at the time and at whether the task is still wanted
_STOPS = {"SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"}  # these come from outside, and say nothing about the shot


def run_task(task: Task, is_wanted: Callable[[], bool] = lambda: True) -> Outcome:
    job = task.job
    if task.release != __version__:
        return Outcome("failed", f"its worker has Virtual Humans {__version__}. Install {task.release} there.")
    if not job.record.parent.is_dir():
        return Outcome("failed", f"its worker cannot see {job.folder}. Use a folder that all machines share.")
    try:
        # A worker may be lost after it has finished a job, and before it has said so.
        return (not task.force and up_to_date(job)) or _run_child(task, is_wanted)
    except InputError as error:
        return Outcome("wrong", str(error))
    except OSError as error:
        return Outcome("failed", f"it could not be started ({error}).")


def _run_child(task: Task, is_wanted: Callable[[], bool]) -> Outcome:
    log = task.job.log(task.shard)
    log.parent.mkdir(exist_ok=True)
    command = [sys.executable, "-P", "-m", f"{__package__}.child"]
    with log.open("wb") as messages, tempfile.TemporaryFile() as answer:
        child = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=answer, stderr=messages, env=_environment())
        assert child.stdin
        try:
            with suppress(BrokenPipeError):
                child.stdin.write(pickle.dumps(task))
            if stopped := _wait(child, task.timeout, is_wanted):
                return stopped
        finally:
            child.kill()
            child.wait()
            child.stdin.close()
        answer.seek(0)
        with suppress(ValueError, IndexError, TypeError):
            return Outcome(*json.loads(answer.read().splitlines()[-1]))
    if (ending := _ending(child.returncode)) in _STOPS:
        return Outcome("lost", f"its process was killed ({ending}), as happens when memory runs out")
    return Outcome("failed", f"its process crashed ({ending}). See {log}")


def _environment() -> dict[str, str]:
    """Return one in which the child imports this same package, even from a checkout that is not installed."""
    home = str(Path(__file__).parents[2])
    paths = ["" if home in site.getsitepackages() else home, os.environ.get("PYTHONPATH", "")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONIOENCODING": "utf-8:replace"}


def _wait(child: "subprocess.Popen[bytes]", timeout: int | None, is_wanted: Callable[[], bool]) -> Outcome | None:
    """Wait for the child. Return why it must be stopped, or None if it ends by itself."""
    start = time.monotonic()
    while is_wanted():
        if timeout and time.monotonic() - start > timeout:
            return Outcome("failed", f"it was stopped after {timeout} s. Raise --timeout, or make the shot smaller.")
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL)
            return None
    return Outcome("lost", "it was cancelled")


def _ending(status: int) -> str:
    try:
        return signal.Signals(-status).name
    except ValueError:
        return f"exit status {status}"
