"""The process that does one task. It is given the task on standard input, and answers on standard output."""

import ctypes
import faulthandler
import json
import os
import pickle
import signal
import sys
from dataclasses import replace
from threading import Thread

from ..app.running import Request, open_shot, pose_shard, run_shot
from ..base.errors import WRONG_INPUT, status_and_message
from ..base.files import check_outputs
from ..base.progress import finish
from ..base.terminal import ProgressBars, say
from ..pipeline.file_dependencies import with_dependencies
from .jobs import Outcome, Task
from .records import claim, hashes, named_files, outputs_as_left, write_record

_SET_PARENT_DEATH_SIGNAL = 1


def _end_with_parent() -> None:
    """Standard input closes however the parent ends. Linux can also end a process whose Blender holds the GIL."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    Thread(target=watch, daemon=True).start()


def _do(task: Task) -> Outcome:
    from ..retakes.retaking import choose_take  # late, as it brings in numba

    job = task.job
    blend, csv, report = job.outputs
    posed = job.key_files(task.shards)
    request = Request(job.shot, job.seed, job.overrides, blend, csv, (report,), threads=task.threads, posed=posed)
    if task.shard is not None:
        finish(pose_shard(request, task.shard, say), ProgressBars())
        return Outcome("posed", "")
    from ..blender.props.tracked_paths import paths_in_blend

    # Hashed before they are read, so that a file that is edited meanwhile counts as changed.
    inputs = hashes([job.shot])
    shot, store = open_shot(request)
    files = with_dependencies([*named_files(shot, store), *choose_take(shot, store)[0].files], paths_in_blend)
    inputs = hashes(files) | inputs
    check_outputs(job.outputs, [job.shot, *files])
    claim(job)
    done = run_shot(replace(request, left=outputs_as_left(job)), lambda steps: finish(steps, ProgressBars()), say)
    say(*done.notices, *(problem["message"] for problem in done.report["problems"][:5]))
    return write_record(job, inputs, done.report, done.notices)


def main() -> None:
    task = pickle.load(sys.stdin.buffer)  # from our own parent
    _end_with_parent()
    faulthandler.enable()
    answer = os.dup(1)
    os.dup2(2, 1)
    try:
        outcome = _do(task)
    except KeyboardInterrupt:
        outcome = Outcome("lost", "it was interrupted")
    except Exception as error:
        status, message = status_and_message(error)
        outcome = Outcome("wrong" if status == WRONG_INPUT else "failed", message)
    with os.fdopen(answer, "w") as stream:
        json.dump(outcome, stream)
    say(outcome.message or outcome.kind)
    sys.stdout.flush()
    os._exit(0)  # the bpy module can hang while Python shuts down


if __name__ == "__main__":
    main()
