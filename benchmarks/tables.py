"""What the benchmarks share: Markdown tables, and measuring processes."""

import importlib
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def peak_megabytes(usage: resource.struct_rusage | None = None) -> float:
    """Of this process, unless another's usage is given."""
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def table_of(section: str) -> str:
    return importlib.import_module(f"benchmarks.{section}").table()


def in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """So that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(function, *arguments).result()
        pool.submit(os._exit, 0)  # the bpy module can hang while Python shuts down
    return result


def run_python(*arguments: object, **environment: str) -> tuple[float, resource.struct_rusage]:
    """The seconds on the clock that a command takes, and what it used."""
    command, began = [sys.executable, *map(str, arguments)], time.perf_counter()
    streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, text=True, **streams) as child:
        said = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed:\n{said}")
    return time.perf_counter() - began, usage


def compile_kernels(**environment: str) -> float:
    """Seconds to compile those that are not in the cache."""
    return run_python(
        "-c", "from vh_addon.pipeline.warm_up import compiling; compiling.compile_kernels()", **environment
    )[0]
