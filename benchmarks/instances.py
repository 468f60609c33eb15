"""Baking and playing instances: python -m benchmarks.instances

It bakes the stadium demo, and then steps through the file. The peer is the same file's rigs. Last, some of the crowd
are baked both ways, to see how far an instance's skin is from its rig's.
"""

import argparse
import json
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from tests.support.instanced import instances, players, rig_pieces
from vh_addon.base.arrays import Floats
from vh_addon.base.files import presets_folder
from vh_addon.base.progress import finish
from vh_addon.base.terminal import muted_output
from vh_addon.blender.bake.baking import bake_take
from vh_addon.blender.headless import open_shot_set
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot

from .tables import markdown, run_python

DEMO = presets_folder() / "demos" / "stadium.yaml"
FRAMES = range(100, 160)


def play(blend: Path, as_rigs: bool) -> tuple[int, float, float]:
    """With only that kind left in the file: how many agents, and a frame's milliseconds by the clock and of CPU."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    scene, playing = bpy.context.scene, players()
    bpy.data.batch_remove([obj for obj in bpy.data.collections["Crowd"].objects if (obj in playing) == as_rigs])
    scene.frame_set(FRAMES.start - 1)
    times = []
    for frame in FRAMES:
        start = time.perf_counter(), time.process_time()
        scene.frame_set(frame)
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    clock, cpu = 1000 * np.median(times, axis=0)
    return sum(obj.get("vh_instances", "vh_agent" in obj) for obj in scene.objects), clock, cpu


def likeness(count: int) -> Floats:
    """Metres between each vertex of an instance and of the same agent's rig, for a few agents of so many."""
    shot = read_shot(DEMO)
    shot, soup = open_shot_set(replace(shot, groups=(replace(shot.groups[0], count=count),)))
    take, scene, chosen = finish(make_take(shot, soup, {})), bpy.context.scene, tuple(range(0, count, count // 12))
    skins: list[list[Floats]] = []
    for promoted in (chosen, ()):
        output = replace(shot.output, mode="instances", promote=promoted)
        finish(bake_take(scene, replace(take, shot=replace(shot, output=output)), {}))
        rigs = {obj["vh_agent"]: obj for obj in scene.objects if "vh_agent" in obj}
        skins.append([])
        for frame in shot.frame_range[::12]:
            scene.frame_set(frame)
            played = {} if promoted else instances()
            skins[-1] += [played[agent][0]["points"] if played else next(rig_pieces(rigs[agent])) for agent in chosen]
    return np.asarray(np.linalg.norm(np.concatenate(skins[0]) - np.concatenate(skins[1]), axis=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blend", type=Path, help="a bake of the demo to play, in place of making one")
    blend, rows = parser.parse_args().blend, []
    with tempfile.TemporaryDirectory() as scratch, muted_output():
        if not blend:
            blend, report = Path(scratch) / "stadium.blend", Path(scratch) / "report.json"
            clock, usage = run_python("-m", "vh_addon", "bake", DEMO, "--threads", 1, "-o", blend, "--report", report)
            rows.append(("bake", f"{clock:.1f} s; {usage.ru_utime + usage.ru_stime:.1f} s of CPU"))
            rows += [(stage, f"{spent:.1f} s") for stage, spent in json.loads(report.read_text())["seconds"].items()]
        rows.append(("file", f"{blend.stat().st_size / 1e6:.0f} MB"))
        ours, peer = play(blend, as_rigs=False), play(blend, as_rigs=True)
        for name, (count, clock, cpu) in (("instances", ours), ("rigs", peer)):
            rows.append((f"a frame of {count:,} {name}", f"{clock:.1f} ms; {cpu:.1f} ms of CPU"))
        rows.append(("a rig's CPU over an instance's", f"{peer[2] / peer[0] / (ours[2] / ours[0]):,.0f}"))
        apart = 100 * likeness(600)
        rows.append(
            ("skin from the rig's", f"mean {apart.mean():.1f} cm; 99% within {np.percentile(apart, 99):.1f} cm")
        )
    print(markdown(("stadium", "measured"), rows), flush=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module can hang while Python shuts down
