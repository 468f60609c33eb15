"""What each `vh` command does. It returns its exit status, or nothing for 0.

Blender and numba take seconds to import, so each is imported only when needed.
"""

import json
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import asdict, replace

from .app.loading import load_for_simulating, load_set, load_shot, store_of
from .app.running import Request, run_shot
from .base.compression import kind_of
from .base.errors import HAS_PROBLEMS, InputError, suggest
from .base.files import check_outputs, presets_folder, replacing
from .base.progress import finish
from .base.terminal import ProgressBars, muted_output, say
from .behaviour.reference import reference_page
from .formats.kinds import format_of
from .review.report_format import headline
from .shot.limits import CHARACTER_SUFFIXES, CLIP_SUFFIXES
from .shot.model import MANNEQUIN
from .shot.needs import reads_scene

_INSPECTED = sorted({*CHARACTER_SUFFIXES, *CLIP_SUFFIXES})


def demo(options: Namespace) -> None:
    demos = {path.stem: path for path in sorted((presets_folder() / "demos").glob("*.yaml"))}
    if options.list:
        print(*demos, sep="\n")
        return
    name = options.name.casefold()
    if name not in demos:
        raise InputError(f"There is no demo named '{options.name}'. {suggest(name, demos)}")
    blend, picture = options.output / f"{name}.blend", options.output / f"{name}.png"
    _run_shot(Request(demos[name], options.seed, blend=blend, threads=options.threads))
    render(Namespace(blend=blend, output=picture, frame=None, width=1280, engine="cycles", threads=options.threads))


def check(options: Namespace) -> None:
    with muted_output(), closing(ProgressBars()) as bars:
        shot = load_shot(options.shot, options.seed, options.set)
        if shot.take:
            store_of(options.shot).open(shot.take, shot.origin)
        has_files = any(character != MANNEQUIN for character in shot.characters)
        has_files |= any(group.gait.clip for group in shot.groups if group.gait)
        if options.floors or has_files or reads_scene(shot):
            shot, soup = load_set(shot, options.shot, into_blender=has_files)
        notices: list[str] = []
        if has_files:
            from .blender.characters.heights import with_statures
            from .blender.characters.libraries import index_libraries
            from .blender.characters.loader import check_characters

            finish(index_libraries(shot), bars)
            notices += check_characters(shot)
            shot = with_statures(shot) if options.floors else shot
        if options.floors:
            from .pipeline.stages import check_floors

            notices += finish(check_floors(shot, soup), bars)
    say(*notices, f"{options.shot}: no mistakes found.")


def simulate(options: Namespace) -> int:
    return _run_shot(_request(options), options.strict)


def bake(options: Namespace) -> int:
    request = replace(_request(options), blend=options.output, update=options.update, in_place=options.in_place)
    return _run_shot(request, options.strict)


def batch(options: Namespace) -> int:
    from .batch.command import run_batch

    return run_batch(options)


def takes(options: Namespace) -> None:
    with muted_output():
        shot, lines = load_shot(options.shot), []
        store = store_of(options.shot)
        if names := store.names():
            from .retakes.files.listing import summarise

            shot, soup = load_for_simulating(shot, options.shot, baking=False)
            for name in names:
                try:
                    lines.append(f"{name}: {summarise(store.open(name, shot.origin), shot, soup)}\n")
                except InputError as error:
                    lines.append(f"{name}: {error}\n")
    if not lines:
        say(f"{options.shot} has no takes. Keep one with `--save-take NAME`.")
    _print("".join(lines))


def explain(options: Namespace) -> None:
    with muted_output(), closing(ProgressBars()) as bars:
        shot = load_shot(options.shot, options.seed, options.set)
        shot, soup = load_for_simulating(shot, options.shot, baking=False)

        from .review import explanation
        from .world.cache import WorldCache

        explanation.check_question(shot, options.agent, options.frame)
        steps = WorldCache().run(
            soup, shot, lambda world: explanation.explain(shot, world, options.agent, options.frame, options.threads)
        )
        answer = finish(steps, bars)
    stored = {"version": explanation.FORMAT_VERSION, **asdict(answer)}
    print(json.dumps(stored, indent=2) if options.json else "\n".join(explanation.as_lines(answer)))


def schema(options: Namespace) -> None:
    from .shotfile.schema.files import schema_text

    if options.output is None:
        print(schema_text(), end="")
        return
    check_outputs([options.output], [])
    with replacing(options.output) as scratch:
        scratch.write_text(schema_text(), encoding="utf-8")
    say(f"Wrote {options.output}")


def render(options: Namespace) -> None:
    if options.output.suffix.lower() not in (".png", ".mp4"):
        raise InputError(f"{options.output}: cannot render this kind of file. End its name with .png or .mp4.")
    check_outputs([options.output], [options.blend])
    with muted_output(), closing(ProgressBars()) as bars:
        from .blender.render.rendering import render_file

        render_file(options.blend, options.output, options.frame, options.width, options.engine, options.threads, bars)
    say(f"Wrote {options.output}")


def export(options: Namespace) -> None:
    format_of(options.output)
    with muted_output(), closing(ProgressBars()) as bars:
        from .blender.exchange.exporting import export_file

        steps = export_file(options.blend, options.output, agents=options.agent or (), with_set=not options.no_set)
        files, notices = finish(steps, bars)
    say(*notices, f"Wrote {files[-1]}" + f" and {len(files) - 1} more beside it" * (len(files) > 1))


def inspect(options: Namespace) -> None:
    if options.file.is_dir():
        print(*_inspect_library(options), sep="\n")
        return
    if not options.file.is_file():
        raise InputError(f"{options.file}: there is no such file or folder. Check the path.")
    if kind_of(options.file) == ".asf":
        raise InputError(f"{options.file}: this is only a skeleton. Give one of its .amc files, or their folder.")
    if options.file.suffix.lower() not in _INSPECTED:
        raise InputError(f"{options.file}: this is not a character or a clip. Give one of {', '.join(_INSPECTED)}.")
    with muted_output():
        from .blender.characters.inspecting import inspect_file

        lines = inspect_file(options.file, options.armature, options.action)
    print(*lines, sep="\n")


def _inspect_library(options: Namespace) -> list[str]:
    if options.armature or options.action:
        raise InputError(f"{options.file}: --armature and --action are for one file. Name it, or leave them out.")
    with muted_output(), closing(ProgressBars()) as bars:
        from .blender.characters.libraries import library_steps
        from .review.library_inspection import describe_library

        return describe_library(options.file, finish(library_steps([options.file]), bars))


def script(options: Namespace) -> None:
    if options.words:
        from .shotfile.english.feedback import word_list

        lines = list(word_list())
    elif options.shot:
        with muted_output():
            lines = list(load_shot(options.shot).understanding)
    else:
        raise InputError("vh script: nothing to show. Give a shot, or --words.")
    _print("\n".join(lines or [f"{options.shot} has no script."]) + "\n")


def _print(text: str) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())  # the same bytes on every platform


def vocabulary(_options: Namespace) -> None:
    _print(reference_page())


def _request(options: Namespace) -> Request:
    return Request(
        options.shot,
        options.seed,
        tuple(options.set),
        trajectories=options.trajectories,
        reports=tuple(options.report),
        take=options.take,
        save_take=options.save_take,
        threads=options.threads,
    )


def _run_shot(request: Request, strict: bool = False) -> int:
    with muted_output(), closing(ProgressBars()) as bars:
        _, report, outputs, notices = run_shot(request, lambda steps: finish(steps, bars), say)
    say(*notices, *(problem["message"] for problem in report["problems"][:5]))
    say(f"{headline(report)}.", *(f"Wrote {output}" for output in outputs))
    return HAS_PROBLEMS if strict and report["problems"] else 0
