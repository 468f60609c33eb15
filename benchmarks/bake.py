"""A whole bake of full rigs, beside three other ways to key them: python -m benchmarks.bake

Two crowds of mannequins cross, with no camera, so nobody loses detail. Each bake runs in a process of its own, after a
small one that loads the kernels. The peers work on a few of the same agents, baked with a key on every frame, and
their times are for each agent. Times are CPU time, of all threads.

- `foreach_set` has every value ready as float32. For each agent it makes an action and its curves, adds the keys, sets
  their interpolation and their places with `foreach_set`, and works out their handles. It simulates and poses nothing,
  and makes no objects. Its curves have Blender's default smoothing of handles, which ours turn off. It writes as many
  actions as the bake does, since fresh memory gets dearer as a process grows.
- `nla.bake` bakes the location and rotation of the skinned rigs and their bones, in one call, with no others there.
- `keyframe_insert` writes the same keys one by one, without changing the frame.
"""

import argparse
import json
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .tables import in_new_process, peak_megabytes

STAGES = ("world", "simulate", "pose", "write")
PEER_RIGS = 8
_ROOM = 4.0  # square metres for each agent as it starts


def _bake(folder: Path, agents: int, frames: int, **output: float) -> dict[str, float]:
    """Seconds by stage. The bake is left in the open scene."""
    from vh_addon.base.progress import finish
    from vh_addon.blender.headless import bake_to_file, open_shot_set
    from vh_addon.pipeline.stages import make_take
    from vh_addon.shotfile.readers.shot import read_shot

    radius = math.sqrt(_ROOM * agents / 2 / math.pi) + 1
    places = {name: {"at": [side * (radius + 3), 0, 0], "radius": radius} for name, side in (("west", -1), ("east", 1))}
    groups = [
        {"name": "out", "count": agents // 2, "spawn": "west", "goal": "east"},
        {"name": "back", "count": agents - agents // 2, "spawn": "east", "goal": "west"},
    ]
    source = folder / "shot.yaml"
    source.write_text(
        json.dumps(
            {"version": 1, "frames": [1, frames], "fps": 24, "places": places, "groups": groups, "output": output}
        )
    )
    shot, soup = open_shot_set(read_shot(source))
    seconds, start = dict[str, float](), time.process_time()
    finish(bake_to_file(finish(make_take(shot, soup, seconds, 1, baking=True)), folder / "crowd.blend", seconds))
    whole = time.process_time() - start - seconds["save"]
    return seconds | {"the rest": whole - sum(seconds[stage] for stage in STAGES), "whole": whole}


def _rigs() -> list[Any]:
    import bpy

    return [obj for obj in bpy.context.scene.objects if "vh_agent" in obj]


def _curves(rig: Any) -> Any:
    return rig.animation_data.action.layers[0].strips[0].channelbag(rig.animation_data.action_slot).fcurves


def _count_keys() -> float:
    rigs = _rigs()
    return sum(len(curve.keyframe_points) for rig in rigs for curve in _curves(rig)) / len(rigs)


def ours(folder: Path, agents: int, frames: int) -> dict[str, float]:
    _bake(folder, 2 * PEER_RIGS, frames)
    figures = _bake(folder, agents, frames)
    return figures | {"peak": peak_megabytes(), "file": (folder / "crowd.blend").stat().st_size, "keys": _count_keys()}


def peers(folder: Path, agents: int, frames: int) -> dict[str, float]:
    """Seconds for each agent."""
    _bake(folder, PEER_RIGS, frames, tolerance=0)
    rigs = _rigs()
    figures = {"keys": _count_keys(), **_foreach_set(rigs, max(agents // PEER_RIGS, 1))}
    return figures | {"nla.bake": _nla_bake(rigs, frames), "keyframe_insert": _keyframe_insert(rigs[0])}


def _foreach_set(rigs: list[Any], rounds: int) -> dict[str, float]:
    import bpy
    import numpy as np

    ready: list[list[Any]] = []
    for rig in rigs:
        ready.append([])
        for curve in _curves(rig):
            places = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", places)
            ready[-1].append((curve.data_path, curve.array_index, places, np.ones(len(places) // 2, np.int32)))
    setting, start = 0.0, time.process_time()
    for curves in ready * rounds:
        action = bpy.data.actions.new("Peer")
        bag = action.layers.new("Peer").strips.new().channelbag(action.slots.new("OBJECT", "Peer"), ensure=True)
        added = [bag.fcurves.new(path, index=axis).keyframe_points for path, axis, _, _ in curves]
        before = time.process_time()
        for points, (_, _, places, linear) in zip(added, curves):
            points.add(len(linear))
            points.foreach_set("interpolation", linear)
            points.foreach_set("co", places)
        setting += time.process_time() - before
        for points in added:
            points.handles_recalc()
    count = len(ready) * rounds
    return {"foreach_set": (time.process_time() - start) / count, "setting": setting / count}


def _nla_bake(rigs: list[Any], frames: int) -> float:
    import bpy

    for obj in bpy.context.scene.objects:
        obj.select_set(obj in rigs)
    bpy.context.view_layer.objects.active = rigs[0]
    before, start = [rig.animation_data.action for rig in rigs], time.process_time()
    bpy.ops.nla.bake(
        frame_start=1,
        frame_end=frames,
        only_selected=False,
        bake_types={"POSE", "OBJECT"},
        channel_types={"LOCATION", "ROTATION"},
    )
    seconds = time.process_time() - start
    for rig, action in zip(rigs, before):
        assert rig.animation_data.action != action, "nla.bake left a rig out"
        rig.animation_data.action, rig.animation_data.action_slot = action, action.slots[0]
    return seconds / len(rigs)


def _keyframe_insert(rig: Any) -> float:
    channels = dict[str, list[float]]()
    for curve in _curves(rig):
        channels[curve.data_path] = max(
            channels.get(curve.data_path, []), [key.co.x for key in curve.keyframe_points], key=len
        )
    rig.animation_data_clear()
    start = time.process_time()
    for path, frames in channels.items():
        for frame in frames:
            rig.keyframe_insert(path, frame=frame)
    return time.process_time() - start


def _quietly(work: Callable[..., dict[str, float]], *arguments: Any) -> dict[str, float]:
    from vh_addon.base.terminal import muted_output

    time.perf_counter = time.process_time  # the clock that a bake times its stages by
    with tempfile.TemporaryDirectory() as scratch, muted_output():
        return work(Path(scratch), *arguments)


def table(agents: int = 1000, frames: int = 250) -> str:
    # The peers run before and after, as a shared machine's speed drifts.
    before, own, after = (in_new_process(_quietly, work, agents, frames) for work in (peers, ours, peers))
    peer = {name: (before[name] + after[name]) / 2 for name in before}
    each = own["whole"] / agents

    def row(name: str, seconds: float, note: str = "") -> str:
        return f"| {name} | {seconds:.1f} | {1000 * seconds / agents:.1f} | {note} |"

    labels = {
        "foreach_set": f"`foreach_set`, {peer['keys']:,.0f} keys an agent",
        "setting": "of which adding and setting the keys",
        "nla.bake": "`nla.bake`",
        "keyframe_insert": "`keyframe_insert`",
    }
    return "\n".join(
        [
            f"| {agents:,} rigs × {frames} frames | CPU seconds | ms an agent | ÷ our whole bake |",
            "|---|---|---|---|",
            *(row(stage, own[stage]) for stage in (*STAGES, "the rest")),
            row(f"**our whole bake**, {own['keys']:,.0f} keys an agent", own["whole"], "1"),
            row(f"then saving, to {own['file'] / 1e6:.0f} MB", own["save"]),
            *(row(label, peer[name] * agents, f"{peer[name] / each:.2f}") for name, label in labels.items()),
            "",
            f"Peak memory, with saving: {own['peak'] / 1e3:.2f} GB.",
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--frames", type=int, default=250)
    print(table(**vars(parser.parse_args())))
