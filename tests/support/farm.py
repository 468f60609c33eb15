"""A real Dask cluster on this machine's loopback, and a plug-in that makes a job's process misbehave."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.paths import ROOT

VH = [sys.executable, "-m", "vh_addon"]
_HERE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_PLUG_IN = '''
import ctypes, os
from pathlib import Path
from vh_addon.vocabulary import DONE, action

@action()
def crash(crowd, agents):
    """Read memory that is not there."""
    ctypes.string_at(0)

@action()
def hang(crowd, agents):
    """The first time, hold the GIL for long, as Blender can."""
    if not (mark := Path(__file__).with_name("hung")).exists():
        mark.with_name("pid").write_text(str(os.getpid()))
        mark.with_name("pid").rename(mark)
        ctypes.PyDLL(None).sleep(600)
    return DONE
'''


def environment(folder):
    """In which `vh` finds the plug-in."""
    (info := folder / "trouble-1.dist-info").mkdir(exist_ok=True)
    (info / "METADATA").write_text("Name: trouble\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[virtual_humans.vocabulary]\ntrouble = trouble\n")
    (folder / "trouble.py").write_text(_PLUG_IN)
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (folder, ROOT))), "TMPDIR": str(folder)}


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def hung_process(folder):
    until((folder / "hung").exists)
    return psutil.Process(int((folder / "hung").read_text()))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def started(folder, *command, **more):
    with subprocess.Popen([*map(str, command)], env=environment(folder), cwd=folder, text=True, **more) as process:
        try:
            yield process
        finally:
            process.kill()


def batch(folder, *arguments):
    return started(folder, *VH, "batch", *arguments, stderr=subprocess.PIPE)


def ending(process):
    """Its exit status and its messages."""
    messages = process.communicate(timeout=900)[1]
    return process.returncode, messages


@contextmanager
def cluster(folder):
    """The scheduler's address, and two workers that each do one job at a time."""
    dask, file = [sys.executable, "-m", "dask"], folder / "scheduler.json"
    with started(folder, *dask, "scheduler", *_HERE, "--port", 0, "--scheduler-file", file):
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}") and _address(file))
        worker = [*dask, "worker", _address(file), *_HERE, "--nthreads", 1, "--no-nanny"]
        with started(folder, *worker) as first, started(folder, *worker) as second:
            yield _address(file), [psutil.Process(first.pid), psutil.Process(second.pid)]


def _address(file):
    with suppress(ValueError):
        return json.loads(file.read_text())["address"]


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*")}
