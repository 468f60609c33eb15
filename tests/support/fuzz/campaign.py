"""Mutants go through `vh` in one watched process. `python -m tests.support.fuzz.campaign FOLDER FIRST END` runs some.

Mutant N is the same on every run, and the files of one that fails stay in FOLDER/N. With NUMBA_BOUNDSCHECK=1 and a
VH_CACHE_DIR of its own, a kernel that reads past an array fails too.
"""

import contextlib
import faulthandler
import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import warnings
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from numba.core import event

from tests.support.fuzz.mutants import KINDS, SHOT
from tests.support.paths import ROOT
from tests.support.shots import vh
from vh_addon import cli
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.soup import bounds_of

MOST_SECONDS, MOST_BYTES = 20, 2 << 30  # of processor time and of memory, for a mutant
_BAKED = 0.06  # of those that are simulated
_TURNS = [kind for kind, (share, _) in KINDS.items() for _ in range(share)]
_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


def run(folder, numbers):
    """Returns how far the mutants of each kind got, and what went wrong. A process that dies is started again."""
    reached, faults, first = Counter(), [], numbers.start
    while first < numbers.stop:
        command = [sys.executable, "-m", "tests.support.fuzz.campaign", str(folder), str(first), str(numbers.stop)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600 + len(numbers))
        for line in done.stdout.splitlines():
            if line.startswith('["'):
                kind, first, stage, fault = json.loads(line)
                reached[kind, stage] += 1
                faults += [f"{kind} {first}: {fault}"] if fault else []
                first += 1
        if done.returncode:
            faults.append(f"mutant {first} hung or crashed, with status {done.returncode}: {done.stderr[-3000:]}")
            first += 1
    return reached, faults


class _Compiling(event.Listener):
    """Stops the watchdog's clock."""

    def __init__(self):
        self._left = []

    def on_start(self, _event):
        self._left.append(signal.setitimer(signal.ITIMER_PROF, 0)[0])

    def on_end(self, _event):
        signal.setitimer(signal.ITIMER_PROF, self._left.pop())


def _is_large(path):
    """Whether it asks, within the limits, for so much that it may rightly take long."""
    shot = read_shot(path)
    agents, seconds = sum(group.count for group in shot.groups), shot.seconds + shot.pre_roll
    area = 0 if shot.scene else np.prod(np.ptp(bounds_of(shot.places, 20), axis=0))
    return agents > 100 or seconds > 20 or len(shot.frame_range) > 500 or 2e4 < area < 3e6


def _try(kind, random, folder):
    """How far it got, and the exit status there."""
    for name, content in kind(random).items():
        (folder / name).write_bytes(content)
    shot, goes_on, bakes = folder / SHOT, random.random() < KINDS[kind][1], random.random() < _BAKED
    if status := vh("check", shot):
        return "refused", status
    if not goes_on or _is_large(shot):
        return "accepted", 0
    outputs = "--threads", 1, "--report", folder / "report.json", "--trajectories", folder / "paths.csv"
    status = vh("bake", shot, "-o", folder / "out.blend", *outputs) if bakes else vh("simulate", shot, *outputs)
    return "refused" if status == 2 else "baked" if bakes else "simulated", status


def _work(root, numbers):
    cli._parser = cache(cli._parser)  # making it takes as long as reading a shot
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)  # prints where it hangs, and dies
    event.register("numba:compiler_lock", _Compiling())
    resource.setrlimit(resource.RLIMIT_DATA, (3 * MOST_BYTES,) * 2)
    warnings.filterwarnings("error", category=RuntimeWarning, module="vh_addon")  # arithmetic that has gone wrong
    for number in numbers:
        kind, folder = _TURNS[number % len(_TURNS)], root / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        with contextlib.redirect_stderr(io.StringIO()) as said:
            stage, status = _try(kind, Random(number), folder)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_A_UNIT
        fault = said.getvalue()[-1500:] if status not in (0, 2) or "Traceback" in said.getvalue() else ""
        fault += f"It took {peak:,} bytes." if peak > MOST_BYTES else ""
        print(json.dumps([kind.__name__, number, stage, fault]), flush=True)
        if not fault:
            shutil.rmtree(folder)
        if peak > MOST_BYTES:  # the peak never falls, so the rest need a new process
            break


if __name__ == "__main__":
    _work(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3])))
    os._exit(0)  # the bpy module can hang while Python shuts down
