"""One shot, from its file to its outputs. The command, the Python API and batches all come through here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..base.errors import InputError
from ..base.files import check_outputs, file_hash, guard, is_blend, is_same_file, writing_together
from ..base.progress import Steps, finish
from ..base.seals import is_sealed
from ..review.report_format import Report
from ..shot.model import Shot
from ..shotfile.overrides import Override
from .loading import load_for_simulating, load_shot, store_of

if TYPE_CHECKING:
    from ..retakes.files.store import TakeStore
    from ..take.model import Take


@dataclass(frozen=True)
class Request:
    """What to run, and which outputs to write."""

    shot: Path
    seed: int | None = None
    overrides: tuple[Override, ...] = ()
    blend: Path | None = None  # None: simulate only
    trajectories: Path | None = None
    reports: tuple[Path, ...] = ()
    take: str | None = None
    save_take: str | None = None
    update: bool = False
    in_place: bool = False  # `blend` may be the shot, or its set
    threads: int | None = None
    posed: tuple[Path, ...] = ()  # files of agents that `pose_shard` has posed already
    left: Mapping[Path, str | None] = field(default_factory=dict)  # hashes of outputs, as the last run left them


class Finished(NamedTuple):
    take: "Take"
    report: Report
    outputs: list[Path]
    notices: list[str]


def run_shot(
    request: Request, drive: Callable[[Steps[Finished]], Finished] = finish, tell: Callable[[str], None] | None = None
) -> Finished:
    """Run a shot, and replace all its outputs or none. `drive` runs the steps; `tell` gets what cannot wait."""
    with writing_together() as kept:
        done = drive(_steps(request, tell))
    return done._replace(notices=done.notices + kept)


def _steps(request: Request, tell: Callable[[str], None] | None) -> Steps[Finished]:
    blend = request.blend
    if blend and not is_blend(blend):
        raise InputError(f"{blend}: a bake is a Blender file. End its name with .blend.")
    base = blend if blend and (request.update or request.in_place) and blend.is_file() else None
    left = {**request.left, base: file_hash(base)} if base else request.left  # before it is opened
    holds_no_work = not request.in_place and (base is None or is_sealed(base))
    shot, store = open_shot(request)
    saved = store.new_file(request.save_take) if request.save_take else None
    outputs = [path for path in (blend, request.trajectories, *request.reports, saved) if path]
    inputs = [request.shot, *files_of(shot, store)]
    if blend and request.in_place:
        if not is_same_file(blend, shot.scene or request.shot):
            raise InputError(f"{blend}: this is neither the shot nor its set. Write to that, or leave out --in-place.")
        inputs = [each for each in inputs if not is_same_file(each, blend)]
    check_outputs(outputs, inputs)
    for path in filter(None, {blend, *left}):
        guard(path, partial(_may_go, left.get(path)))
    if saved and request.save_take:
        guard(saved, partial(_may_take_go, store, request.save_take, file_hash(saved)))

    seconds: dict[str, float] = {}
    take, notices = yield from _simulate(request, shot, store, seconds, tell)

    from ..formats.trajectories import write_trajectories
    from ..review.report import make_report
    from ..review.writing import write_report

    if saved:
        from ..blender.characters.loader import with_casting
        from ..retakes.files.saving import save_take

        save_take(take := with_casting(take), saved)
    if blend:
        from ..blender.characters.libraries import index_libraries
        from ..blender.headless import bake_to_file
        from ..blender.stored.report import report_of_bake

        yield from index_libraries(take.shot)
        notices += yield from bake_to_file(take, blend, seconds, request.posed, holds_no_work)
    report = report_of_bake(take, seconds) if blend else make_report(take, seconds)
    if request.trajectories:
        yield from write_trajectories(take, request.trajectories)
    for path in request.reports:
        write_report(report, take, request.shot.stem, path)
    return Finished(take, report, outputs, notices)


def _may_go(known: str | None, output: Path) -> bool:
    """Whether it holds nobody's work, or is the very file that this run builds on or that the last one left."""
    return is_sealed(output) or not output.stat().st_size or (known is not None and file_hash(output) == known)


def _may_take_go(store: "TakeStore", name: str, known: str | None, take: Path) -> bool:
    store.new_file(name)  # refuses a name that another run has taken meanwhile
    return _may_go(known, take)


def pose_shard(request: Request, shard: int, tell: Callable[[str], None] | None = None) -> Steps[None]:
    """Pose one shard of the agents into `request.posed[shard]`, and write none of the outputs."""
    take, _ = yield from _simulate(request, *open_shot(request), {}, tell)

    from ..blender.bake.baking import pose_to_file

    yield from pose_to_file(take, slice(shard, None, len(request.posed)), request.posed[shard])


def open_shot(request: Request) -> tuple[Shot, "TakeStore"]:
    """Read the request's shot, and return it with the store of its takes."""
    shot = load_shot(request.shot, request.seed, request.overrides)
    return replace(shot, take=request.take or shot.take), store_of(request.shot)


def files_of(shot: Shot, store: "TakeStore") -> list[Path]:
    """List the files that a shot names, with its take."""
    taken = store.place_of(shot.take, shot.origin) if shot.take else None
    return [*shot.files, *([taken] if isinstance(taken, Path) else [])]


def _simulate(
    request: Request, shot: Shot, store: "TakeStore", seconds: dict[str, float], tell: Callable[[str], None] | None
) -> Steps[tuple["Take", list[str]]]:
    """Make the take, and return it with the warnings about the set."""
    from ..retakes.retaking import choose_take

    baking = request.blend is not None
    shot, earlier = choose_take(shot, store)
    if request.update and is_blend(request.shot):
        raise InputError(f"{request.shot}: a .blend always builds on the bake that it holds. Leave out --update.")
    over = request.blend if request.update and request.blend and request.blend.is_file() else None
    shot, soup = load_for_simulating(shot, request.shot, baking, over)
    if baking or is_blend(request.shot) or shot.scene:
        from ..blender.bake.hero_paths import hero_rigs
        from ..blender.headless import last_take

        earlier = earlier._replace(last=last_take(), heroes=hero_rigs(shot))

    from ..crowd.avoidance import orca
    from ..jit.kernel import is_cached
    from ..jit.workers import cores
    from ..pipeline.stages import make_take
    from ..pipeline.warm_up.compiling import kernels_awaited

    if not is_cached(orca):  # which every simulation needs
        if tell:
            tell("First run: compiling kernels, which takes about a minute. Later runs reuse them.")
        if min(request.threads or 2, cores()) > 1:  # alone, it is quicker to compile only what the shot needs
            yield from kernels_awaited(request.threads)
    take = yield from make_take(shot, soup, seconds, request.threads, baking, earlier)
    return take, list(take.world.scenery.warnings)
