"""The public Python API, which `vh_addon` hands out. See docs/api.md."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .app.loading import load_shot
from .app.running import Request, run_shot
from .base.errors import InputError
from .base.progress import Steps, finish
from .base.terminal import muted_output
from .formats.kinds import format_of
from .jit.workers import THREADS
from .review.report_format import Report
from .shot.limits import LIMITS, Span

if TYPE_CHECKING:
    from .take.model import Take

__all__ = ["Exported", "InputError", "Report", "Result", "Shot", "bake", "export", "load", "simulate"]

AnyPath = str | os.PathLike[str]
OnProgress = Callable[[str, float], object]
_Done = TypeVar("_Done")


@dataclass(frozen=True, kw_only=True)
class Shot:
    """A shot that has been checked. Only `load` makes one."""

    path: Path
    groups: Mapping[str, int]  # each one's count, in the order of the agents' ids
    files: tuple[Path, ...]  # that it names
    _request: Request = field(repr=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """What `simulate` and `bake` return."""

    report: Report = field(repr=False)
    frames: range
    fps: float
    seed: int
    files: tuple[Path, ...]  # that were written
    notices: tuple[str, ...]
    _take: "Take" = field(repr=False)

    def positions(self, frame: int) -> NDArray[np.float64]:
        """(agents, 3) by id: the floor under each, in metres along Blender's axes. NaN for one who is absent."""
        now = self._take.at(_whole("frame", frame, (self.frames[0], self.frames[-1])))
        return np.where(now.present[:, None], now.position, np.nan)


@dataclass(frozen=True, kw_only=True)
class Exported:
    """What `export` returns."""

    files: tuple[Path, ...]  # that were written
    notices: tuple[str, ...]  # of what the format could not hold


def load(path: AnyPath, *, seed: int | None = None, values: Mapping[str, object] | None = None) -> Shot:
    """Read and check a shot file or a .blend. `values` replaces keys of it, such as "groups.visitors.count"."""
    overrides = tuple((key, _as_yaml(key, value)) for key, value in (values or {}).items())
    request = Request(Path(path).absolute(), None if seed is None else _whole("seed", seed, LIMITS["seed"]), overrides)
    with _headless():
        shot = load_shot(request.shot, request.seed, overrides)
    groups = {group.name: group.count for group in shot.groups}
    return Shot(path=request.shot, groups=groups, files=tuple(dict.fromkeys(shot.files)), _request=request)


def simulate(
    shot: Shot | AnyPath,
    *,
    trajectories: AnyPath | None = None,
    report: AnyPath | None = None,
    threads: int | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """As `vh simulate`: without posing or baking."""
    return _run(shot, None, trajectories, report, threads, progress)


def bake(
    shot: Shot | AnyPath,
    output: AnyPath,
    *,
    trajectories: AnyPath | None = None,
    report: AnyPath | None = None,
    threads: int | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """As `vh bake`: simulate, pose and save a .blend. It replaces the file that `bpy` has open."""
    return _run(shot, Path(output), trajectories, report, threads, progress)


def export(
    baked: AnyPath,
    output: AnyPath,
    *,
    agents: Iterable[int] | None = None,
    with_set: bool = True,
    progress: OnProgress | None = None,
) -> Exported:
    """As `vh export`, in the format that `output` ends in. It replaces the file that `bpy` has open."""
    format_of(Path(output))
    chosen = [_whole("an agent's id", agent, LIMITS["count"]) for agent in (() if agents is None else agents)]
    if agents is not None and not chosen:
        raise InputError("`agents` is empty. Give some ids, or leave it out to export everyone.")
    with _headless():
        from .blender.exchange.exporting import export_file

    files, notices = _finish(export_file(Path(baked), Path(output), agents=chosen, with_set=with_set), progress)
    return Exported(files=tuple(files), notices=tuple(notices))


def _run(
    shot: Shot | AnyPath,
    blend: Path | None,
    trajectories: AnyPath | None,
    report: AnyPath | None,
    threads: int | None,
    progress: OnProgress | None,
) -> Result:
    request = replace(
        shot._request if isinstance(shot, Shot) else Request(Path(shot)),
        blend=blend,
        trajectories=None if trajectories is None else Path(trajectories),
        reports=() if report is None else (Path(report),),
        threads=None if threads is None else _whole("threads", threads, THREADS),
    )
    take, found, files, notices = run_shot(request, lambda steps: _finish(steps, progress))
    return Result(
        report=found,
        frames=take.shot.frame_range,
        fps=take.shot.frame_rate,
        seed=take.shot.seed,
        files=tuple(files),
        notices=tuple(notices),
        _take=take,
    )


def _finish(steps: Steps[_Done], progress: OnProgress | None) -> _Done:
    if progress is None:
        with _headless():
            return finish(steps)
    with closing(steps):
        while True:
            try:
                with _headless():  # one step at a time, so that what `progress` prints is seen
                    stage, done, _ = next(steps)
            except StopIteration as end:
                return end.value
            progress(stage, done)


@contextmanager
def _headless() -> Iterator[None]:
    if "bpy" in sys.modules:
        from .blender.files.importing import has_interface

        if has_interface():
            raise InputError(
                "The Python API opens other files in place of yours, so it does not run in Blender's window. "
                "Use the bpy.ops.vh operators here, or run the script with `blender -b`."
            )
    with muted_output():
        yield


def _whole(what: str, value: object, limits: Span) -> int:
    low, high = limits
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{what} is {value!r}. Give a whole number from {low} to {high}.")
    return int(value)


def _as_yaml(key: str, value: object) -> str:
    def plain(odd: Any) -> object:
        return odd.tolist() if isinstance(odd, np.ndarray | np.generic) else os.fspath(odd)

    try:
        return json.dumps(value, default=plain, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: a shot cannot hold this value. Give numbers, text, paths, lists or dicts.") from error
