"""What each `vh` command does. Blender and numba take seconds to import, so each is imported only when needed."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .behaviour.reference import reference_page
from .errors import InputError, suggest
from .files import check_outputs, presets_folder, replacing
from .progress import finish
from .script.showing import word_list
from .shot.model import CHARACTER_SUFFIXES, CLIP_SUFFIXES, MANNEQUIN, Shot
from .shot.needs import plays_clips, reads_scene, scene_mistakes
from .shot.reader import read_shot
from .terminal import ProgressBars, muted_output, say

if TYPE_CHECKING:
    from .world.soup import Soup

DEFAULT_DEMO = "plaza"
HAS_PROBLEMS = 3
_INSPECTED = sorted({*CHARACTER_SUFFIXES, *CLIP_SUFFIXES})


def demo(options: Namespace, bars: ProgressBars) -> int:
    demos = {path.stem: path for path in sorted((presets_folder() / "demos").glob("*.yaml"))}
    if options.list:
        print(*demos, sep="\n")
        return 0
    name = options.name.casefold()
    if name not in demos:
        raise InputError(f"There is no demo named '{options.name}'. {suggest(name, demos)}")
    blend, picture = options.output / f"{name}.blend", options.output / f"{name}.png"
    unused = {"trajectories": None, "report": None, "strict": False}
    _run_shot(Namespace(**vars(options), **unused, shot=demos[name]), bars, blend)
    return render(
        Namespace(blend=blend, output=picture, frame=None, width=1280, engine="cycles", threads=options.threads), bars
    )


def check(options: Namespace, bars: ProgressBars) -> int:
    with muted_output():
        shot = _load(options)
        has_files = any(character != MANNEQUIN for character in shot.characters)
        if options.floors or has_files or reads_scene(shot):
            shot, soup = _load_set(shot, options.shot, into_blender=has_files)
            if mistakes := scene_mistakes(shot, soup.scenery.markers, bool(soup.scenery.camera)):
                raise InputError(*mistakes)
        if has_files:
            from .blender.troupe import check_characters

            check_characters(shot)
        if options.floors:
            from .crowd.sites import check_places
            from .world.build import build_world

            check_places(shot, finish(build_world(soup, shot), bars))
    bars.close()
    say(f"{options.shot}: no mistakes found.")
    return 0


def simulate(options: Namespace, bars: ProgressBars) -> int:
    return _run_shot(options, bars, None)


def bake(options: Namespace, bars: ProgressBars) -> int:
    if options.output.suffix.lower() != ".blend":
        raise InputError(f"{options.output}: a bake is a Blender file. End its name with .blend.")
    return _run_shot(options, bars, options.output)


def explain(options: Namespace, bars: ProgressBars) -> int:
    with muted_output():
        shot, soup = _load_for_simulating(_load(options), options.shot, baking=False)

        from .review import explanation
        from .world.build import build_world

        explanation.check_question(shot, options.agent, options.frame)
        world = finish(build_world(soup, shot), bars)
        answer = finish(explanation.explain(shot, world, options.agent, options.frame, options.threads), bars)
    bars.close()
    print(json.dumps(asdict(answer), indent=2) if options.json else "\n".join(explanation.as_lines(answer)))
    return 0


def schema(options: Namespace, _bars: ProgressBars) -> int:
    from .schema.files import schema_text

    if options.output is None:
        print(schema_text(), end="")
        return 0
    check_outputs([options.output], [])
    with replacing(options.output) as scratch:
        scratch.write_text(schema_text(), encoding="utf-8")
    say(f"Wrote {options.output}")
    return 0


def render(options: Namespace, bars: ProgressBars) -> int:
    if options.output.suffix.lower() not in (".png", ".mp4"):
        raise InputError(f"{options.output}: cannot render this kind of file. End its name with .png or .mp4.")
    check_outputs([options.output], [options.blend])
    with muted_output():
        from .blender.rendering import render_file

        render_file(options.blend, options.output, options.frame, options.width, options.engine, options.threads, bars)
    bars.close()
    say(f"Wrote {options.output}")
    return 0


def inspect(options: Namespace, _bars: ProgressBars) -> int:
    if not options.file.is_file():
        raise InputError(f"{options.file}: there is no such file. Check the path.")
    if options.file.suffix.lower() not in _INSPECTED:
        raise InputError(f"{options.file}: this is not a character or a clip. Give one of {', '.join(_INSPECTED)}.")
    with muted_output():
        from .blender.inspecting import inspect_file

        lines = inspect_file(options.file, options.armature, options.action)
    print(*lines, sep="\n")
    return 0


def script(options: Namespace, _bars: ProgressBars) -> int:
    if options.words:
        lines = list(word_list())
    elif options.shot:
        with muted_output():
            lines = list(_load(Namespace(shot=options.shot, seed=None)).understanding)
    else:
        raise InputError("vh script: nothing to show. Give a shot, or --words.")
    _print("\n".join(lines or [f"{options.shot} has no script."]) + "\n")
    return 0


def _print(text: str) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())  # the same bytes on every platform


def vocabulary(_options: Namespace, _bars: ProgressBars) -> int:
    _print(reference_page())
    return 0


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def _load(options: Namespace) -> Shot:
    if _is_blend(options.shot):
        from .blender.scene_shot import read_blend_shot

        shot = read_blend_shot(options.shot)
    else:
        shot = read_shot(options.shot)
    return shot if options.seed is None else replace(shot, seed=options.seed)


def _load_set(shot: Shot, source: Path, into_blender: bool) -> tuple[Shot, "Soup"]:
    """The set, and the shot with its timing filled in from that."""
    if _is_blend(source):
        from .blender.scene_shot import read_chosen_set

        return shot, read_chosen_set(shot)
    if shot.scene or into_blender:
        from .blender.scene_files import stage_shot

        return stage_shot(shot)
    from .world.soup import flat_ground

    return shot, flat_ground(shot.places)


def _load_for_simulating(shot: Shot, source: Path, baking: bool) -> tuple[Shot, "Soup"]:
    """As `_load_set`, with the lengths of the clips that it plays."""
    shot, soup = _load_set(shot, source, into_blender=baking or plays_clips(shot))
    if mistakes := scene_mistakes(shot, soup.scenery.markers, bool(soup.scenery.camera)):
        raise InputError(*mistakes)
    if plays_clips(shot):
        from .blender.troupe import time_clips

        shot = time_clips(shot)
    return shot, soup


def _run_shot(options: Namespace, bars: ProgressBars, blend: Path | None) -> int:
    with muted_output():
        shot = _load(options)
        outputs = [path for path in (blend, options.trajectories, options.report) if path]
        check_outputs(outputs, [options.shot, *shot.files])
        shot, soup = _load_for_simulating(shot, options.shot, baking=blend is not None)

        from .export.trajectories import write_trajectories
        from .kernel import is_first_run
        from .pipeline import make_take
        from .review.report import make_report, write_report

        if is_first_run():
            say("First run: compiling kernels on the way, which adds about a minute. Later runs reuse them.")
        seconds: dict[str, float] = {}
        take = finish(make_take(shot, soup, seconds, options.threads, baking=blend is not None), bars)
        notices: list[str] = []
        if blend:
            from .blender.scene_files import bake_to_file

            notices = finish(bake_to_file(take, blend, seconds), bars)
    if options.trajectories:
        finish(write_trajectories(take, options.trajectories), bars)
    report = make_report(take, seconds)
    if options.report:
        write_report(report, options.report)
    bars.close()
    for notice in notices:
        say(notice)
    for problem in report["problems"][:5]:
        say(problem["message"])
    say(f"{report['agents']} agents, {report['arrived']} arrived, {len(report['problems'])} problems.")
    for output in outputs:
        say(f"Wrote {output}")
    return HAS_PROBLEMS if options.strict and report["problems"] else 0
