"""The `vh` command's arguments and exit status."""

import argparse
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from . import __version__, commands
from .errors import InputError
from .shot.model import LIMITS
from .terminal import ProgressBars, say

WRONG_INPUT, FAULT = 2, 1


def _whole(low: float, high: float) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"write a whole number from {low} to {high}, not '{text}'")
        return int(text)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="vh", description="Virtual Humans: bake walking crowds for Blender.")
    parser.add_argument("--version", action="version", version=f"vh {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[..., int], summary: str) -> argparse.ArgumentParser:
        added = choices.add_parser(run.__name__, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    demo = command(commands.demo, "bake a bundled shot, and render a picture of it")
    demo.add_argument("name", nargs="?", metavar="NAME", default=commands.DEFAULT_DEMO)
    demo.add_argument("-o", "--output", type=Path, default=Path("vh-demo"), metavar="DIR", help="default: vh-demo")
    demo.add_argument("--list", action="store_true", help="print the demos' names")
    check = command(commands.check, "report every mistake in a shot, without simulating")
    check.add_argument("--floors", action="store_true", help="also read the set, and check spawns and routes on it")
    simulate = command(commands.simulate, "simulate a shot, without posing or baking")
    bake = command(commands.bake, "simulate, pose and bake a shot to a .blend")
    bake.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.blend")
    explain = command(commands.explain, "print an agent's active states, and the value of each condition, on a frame")
    explain.add_argument("--agent", type=_whole(*LIMITS["count"]), required=True, metavar="N", help="its id")
    explain.add_argument("--frame", type=_whole(*LIMITS["frame"]), required=True, metavar="F")
    explain.add_argument("--json", action="store_true", help="print it as JSON, with all transitions so far")
    schema = command(commands.schema, "print the JSON Schema of shot and behaviour files, with plug-ins' entries")
    schema.add_argument("-o", "--output", type=Path, metavar="OUT.json", help="write it to a file")
    for reader in (check, simulate, bake, explain):
        reader.add_argument("shot", type=Path, metavar="SHOT", help="a YAML file, or a .blend set up in the panel")
    for runner in (simulate, bake):
        runner.add_argument("--trajectories", type=Path, metavar="T.csv", help="write everyone's path")
        runner.add_argument("--report", type=Path, metavar="R.json", help="write the report")
        runner.add_argument("--strict", action="store_true", help="exit with 3 if the report holds problems")
    for seeded in (demo, check, simulate, bake, explain):
        seeded.add_argument("--seed", type=_whole(*LIMITS["seed"]), metavar="N", help="replaces the shot's seed")

    inspect = command(commands.inspect, "print a character's or a clip's mapping, height, clips, speeds and doubts")
    inspect.add_argument("file", type=Path, metavar="FILE", help="a .blend, glTF, VRM, FBX or BVH file")
    inspect.add_argument("--armature", metavar="NAME", help="which one, if the file has several")
    inspect.add_argument("--action", metavar="NAME", help="look at this clip alone")

    script = command(commands.script, "print how a shot's scripts are understood, step by step")
    script.add_argument("shot", type=Path, nargs="?", metavar="SHOT")
    script.add_argument("--words", action="store_true", help="print the words that English scripts may use")
    command(commands.vocabulary, "print every action, condition and controller, those of plug-ins too")

    render = command(commands.render, "render a quick look at a baked file")
    render.add_argument("blend", type=Path, metavar="BAKED.blend")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png|OUT.mp4")
    render.add_argument(
        "--frame", type=_whole(*LIMITS["frame"]), metavar="N", help="for a picture; default: the middle"
    )
    render.add_argument("--width", type=_whole(64, 8192), default=1280, metavar="PIXELS", help="default: 1280")
    render.add_argument("--engine", choices=("workbench", "cycles"), default="workbench", help="default: workbench")
    for threaded in (demo, simulate, bake, render, explain):
        threaded.add_argument("--threads", type=_whole(1, 1024), metavar="N", help="default: one for each core")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    bars = ProgressBars()
    try:
        return int(options.run(options, bars))
    except InputError as error:
        status, message = WRONG_INPUT, str(error)
    except KeyboardInterrupt:
        status, message = FAULT, "Stopped. Unfinished outputs were left as they were."
    except (OSError, MemoryError) as error:
        status, message = FAULT, f"vh: {str(error) or 'out of memory'}. Unfinished outputs were left as they were."
    except Exception:
        status, message = FAULT, f"{traceback.format_exc()}This is a fault in Virtual Humans; please report it."
    bars.close()
    say(message)
    return status


def run() -> None:
    """The installed command."""
    status = main()
    if "bpy" not in sys.modules:
        sys.exit(status)
    # The bpy module can hang or crash while Python shuts down, which would change the status.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
