"""The `vh` command's arguments and exit status."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .base.version import __version__
from .formats.kinds import FORMATS
from .jit.workers import THREADS
from .shot.limits import LIMITS


def _whole(low: float, high: float) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"write a whole number from {low} to {high}, not '{text}'")
        return int(text)

    return parse


def _seeds(text: str) -> list[range]:
    ends = [[*map(_whole(*LIMITS["seed"]), map(str.strip, part.split("-", 1)))] for part in text.split(",")]
    return [range(min(each), max(each) + 1) for each in ends]


def _add_batch_arguments(batch: argparse.ArgumentParser) -> None:
    add = batch.add_argument
    add("shots", type=Path, nargs="+", metavar="SHOT")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add("--seeds", "--seed", type=_seeds, action="extend", default=[], metavar="1-4,9", help="default: the shot's own")
    add("--vary", type=_assignment, action="append", default=[], metavar="KEY=A,B", help="values of a key of the shot")
    where = batch.add_mutually_exclusive_group().add_argument
    where("--workers", type=_whole(*THREADS), metavar="N", help="jobs at once on this machine; default: one a core")
    where("--scheduler", metavar="ADDRESS", help="run on a cluster that was started with `dask scheduler`")
    where("--template", type=Path, metavar="JOB.yaml", help="write an Open Job Description template, and run nothing")
    where("--only", metavar="NAME", help="run only this job, here")
    add("--split", type=_whole(1, 256), default=1, metavar="N", help="share each job's posing among N workers")
    add("--threads", type=_whole(*THREADS), default=1, metavar="N", help="for each job; default: 1")
    add("--timeout", type=_whole(1, 10**7), metavar="SECONDS", help="fail a job that takes longer")
    add("--force", action="store_true", help="also bake the jobs that are up to date")
    add("--strict", action="store_true", help="exit with 3 if a report holds problems")
    add("--list", action="store_true", help="name the jobs that are not up to date, and run nothing")


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write a key, = and a value, as in groups.visitors.count=20, not '{text}'")
    return key.strip(), value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="vh", description="Virtual Humans: bake walking crowds for Blender.")
    parser.add_argument("--version", action="version", version=f"vh {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    agent, frame = (_whole(*LIMITS[name]) for name in ("count", "frame"))

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = choices.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=name)
        return added

    demo = command("demo", "bake a bundled shot, and render a picture of it")
    demo.add_argument("name", nargs="?", metavar="NAME", default="plaza")
    demo.add_argument("-o", "--output", type=Path, default=Path("vh-demo"), metavar="DIR", help="default: vh-demo")
    demo.add_argument("--list", action="store_true", help="print the demos' names")
    check = command("check", "report every mistake in a shot, without simulating")
    check.add_argument("--floors", action="store_true", help="also read the set, and check spawns and routes on it")
    simulate = command("simulate", "simulate a shot, without posing or baking")
    bake = command("bake", "simulate, pose and bake a shot to a .blend")
    bake.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.blend")
    explain = command("explain", "print an agent's active states, and the value of each condition, on a frame")
    explain.add_argument("--agent", type=agent, required=True, metavar="N", help="its id")
    explain.add_argument("--frame", type=frame, required=True, metavar="F")
    explain.add_argument("--json", action="store_true", help="print it as JSON, with all transitions so far")
    schema = command("schema", "print the JSON Schema of shot and behaviour files, with plug-ins' entries")
    schema.add_argument("-o", "--output", type=Path, metavar="OUT.json", help="write it to a file")
    for reader in (check, simulate, bake, explain):
        add = reader.add_argument
        add("shot", type=Path, metavar="SHOT", help="a YAML file, or a .blend set up in the panel")
        add("--set", type=_assignment, action="append", default=[], metavar="KEY=VALUE", help="replaces a value in it")
    for runner in (simulate, bake):
        add = runner.add_argument
        add("--trajectories", type=Path, metavar="T.csv", help="write everyone's path")
        add("--report", type=Path, action="append", default=[], metavar="R.json|R.html", help="may be repeated")
        add("--strict", action="store_true", help="exit with 3 if the report holds problems")
        add("--take", metavar="NAME", help="use this take, in place of the shot's `take`")
        add("--save-take", metavar="NAME", help="keep the take, under a new name or as a .vhtake file")
    bake.add_argument("--update", action="store_true", help="build on OUT.blend: bake only agents that have changed")
    bake.add_argument("--in-place", action="store_true", help="let OUT.blend be the shot itself, or its set")
    _add_batch_arguments(command("batch", "bake many shots, seeds and values, on this machine or a cluster"))
    takes = command("takes", "list a shot's takes, and what has changed under each")
    takes.add_argument("shot", type=Path, metavar="SHOT")
    for seeded in (demo, check, simulate, bake, explain):
        seeded.add_argument("--seed", type=_whole(*LIMITS["seed"]), metavar="N", help="replaces the shot's seed")

    inspect = command("inspect", "describe a character or a clip, or what a folder of motion capture covers and lacks")
    inspect.add_argument(
        "file", type=Path, metavar="FILE", help="a folder, or a .blend, glTF, VRM, FBX, X3D, VRML, BVH or AMC file"
    )
    inspect.add_argument("--armature", metavar="NAME", help="which one, if the file has several")
    inspect.add_argument("--action", metavar="NAME", help="look at this clip alone")

    script = command("script", "print how a shot's scripts are understood, step by step")
    script.add_argument("shot", type=Path, nargs="?", metavar="SHOT")
    script.add_argument("--words", action="store_true", help="print the words that English scripts may use")
    command("vocabulary", "print every action, condition and controller, those of plug-ins too")

    export = command("export", "write a baked crowd for another program")
    export.add_argument("blend", type=Path, metavar="BAKED.blend")
    export.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=" ".join(FORMATS))
    export.add_argument("--agent", type=agent, action="append", metavar="N", help="only this id; may be repeated")
    export.add_argument("--no-set", action="store_true", help="leave the set out")

    render = command("render", "render a quick look at a baked file")
    render.add_argument("blend", type=Path, metavar="BAKED.blend")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png|OUT.mp4")
    render.add_argument("--frame", type=frame, metavar="N", help="for a picture; default: the middle")
    render.add_argument("--width", type=_whole(64, 8192), default=1280, metavar="PIXELS", help="default: 1280")
    render.add_argument("--engine", choices=("workbench", "cycles"), default="workbench", help="default: workbench")
    for threaded in (demo, simulate, bake, render, explain):
        threaded.add_argument("--threads", type=_whole(*THREADS), metavar="N", help="default: one for each core")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, and return its exit status."""
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    # Late, so that help comes at once.
    from .base.errors import status_and_message
    from .base.terminal import say

    try:
        from . import commands

        return getattr(commands, options.run)(options) or 0
    except (Exception, KeyboardInterrupt) as error:
        status, message = status_and_message(error)
    say(message)
    return status


def run() -> None:
    """Run the installed command, and exit."""
    status = main()
    if "bpy" not in sys.modules:
        gc.freeze()  # else shutting down looks for garbage in all that was imported, which is a tenth of a check
        sys.exit(status)
    # The bpy module can hang or crash while Python shuts down, which would change the status.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
