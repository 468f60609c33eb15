"""How quickly the viewport preview answers: python -m benchmarks.preview

It drives the preview's own timer through the bpy module. That has no window, so drawing is not counted.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bpy

import vh_addon
from vh_addon.base.files import presets_folder
from vh_addon.base.terminal import muted_output
from vh_addon.blender.viewport.live import LIVE
from vh_addon.preview.picture import DisplayOptions

_ENABLING = """
import os, time, bpy
wall, processor = time.perf_counter(), time.process_time()
import vh_addon
vh_addon.register()
print(time.perf_counter() - wall, time.process_time() - processor, flush=True)
os._exit(0)
"""

Cost = tuple[float, float]  # seconds on the clock, and on all processors


def cost_of(work: Callable[[], object]) -> Cost:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def enabling(times: int) -> list[Cost]:
    """Each in a new Python that has only bpy loaded. The first has no bytecode yet, as just after an install."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        package = Path(vh_addon.__file__).parent
        shutil.copytree(package, Path(folder) / package.name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(presets_folder(), Path(folder) / package.name / "presets", dirs_exist_ok=True)
        run = partial(subprocess.check_output, [sys.executable, "-c", _ENABLING], cwd=folder, env=environment)
        figures = [run().split()[-2:] for _ in range(times)]
    return [(float(wall), float(processor)) for wall, processor in figures]


def set_up(agents: int, frames: int) -> bpy.types.Object:
    """Two crowds that cross among pillars. Returns a goal."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = frames
    bpy.ops.mesh.primitive_plane_add(size=100)
    for x in (-6, 0, 6):
        for y in range(-18, 19, 6):
            bpy.ops.mesh.primitive_cube_add(location=(x, y, 1))
    places = []
    for x in (-17, 17):
        bpy.ops.vh.add_place()
        places.append(bpy.context.object)
        places[-1].location.x, places[-1].scale = x, (16 * (agents / 1000) ** 0.5,) * 3
    bpy.ops.vh.add_place(name="Goal")
    goal = bpy.context.object
    goal.location.x, goal.scale = 30, (12,) * 3
    for spawn, target in ((places[0], goal), (places[1], places[0])):
        bpy.ops.vh.add_group()
        group = scene.vh.groups[-1]
        group.count, group.spawn, group.goal = agents // 2, spawn, target
    return goal


def move(goal: bpy.types.Object, ticks: list[Cost]) -> None:
    """Until the new picture is ready, with the timer's pauses."""
    session = LIVE.open(bpy.context.scene)
    before, pauses = session.picture, [LIVE.tick()]
    goal.location.y += 1
    bpy.context.view_layer.update()
    while session.picture is before:
        time.sleep(pauses[-1])
        ticks.append(cost_of(lambda: pauses.append(LIVE.tick())))
    assert session.picture, session.mistakes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--frames", type=int, default=250)
    options = parser.parse_args()
    first, *later = enabling(6)
    costs, ticks = {"enabling, the first time": [first], "enabling": later}, list[Cost]()
    with muted_output():
        vh_addon.register()
        goal = set_up(options.agents, options.frames)
        bpy.ops.vh.preview()
        costs["ready after moving a goal"] = [cost_of(partial(move, goal, ticks)) for _ in range(7)]
    costs["one slice of that"] = ticks
    picture = LIVE.open(bpy.context.scene).picture
    assert picture
    for name, look in (
        ("preparing a frame", DisplayOptions()),
        ("with view cones", DisplayOptions(cones=True, chosen=0)),
    ):
        costs[name] = [cost_of(partial(picture.moving, frame, look)) for frame in picture.take.shot.frame_range]
    print(f"| {options.agents:,} agents × {options.frames} frames | median, ms | slowest, ms | median CPU, ms |")
    print("|---|---|---|---|")
    for name, pairs in costs.items():
        walls, processors = ([1000 * seconds for seconds in column] for column in zip(*pairs))
        print(f"| {name} | {statistics.median(walls):.1f} | {max(walls):.1f} | {statistics.median(processors):.1f} |")


if __name__ == "__main__":
    main()
