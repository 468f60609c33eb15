"""Each stage of a bake of the plaza's set: python -m benchmarks.bake

The peer is `keyframe_insert`, the usual way to key a rig from Python. It writes the same keys again on a few of the
baked rigs, and its time is scaled up to the whole crowd.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import bpy

from vh_addon import cli
from vh_addon.files import presets_folder
from vh_addon.terminal import muted_output

PEER_RIGS = 3


def bake(folder: Path, agents: int, frames: int) -> dict[str, float]:
    """Seconds by stage. The result is left in `folder`."""
    shot = {
        "version": 1,
        "scene": str(presets_folder() / "demos" / "plaza.blend"),
        "frames": [1, frames],
        "fps": 24,
        "places": {"west": {"at": [-9, 0, 0], "radius": 7}, "east": {"at": [9, 0, 0], "radius": 7}},
        "groups": [
            {"name": "out", "count": agents // 2, "spawn": "west", "goal": "east"},
            {"name": "back", "count": agents - agents // 2, "spawn": "east", "goal": "west"},
        ],
    }
    source, report = folder / "shot.yaml", folder / "report.json"
    source.write_text(json.dumps(shot))
    start = time.perf_counter()
    if status := cli.main(["bake", str(source), "-o", str(folder / "crowd.blend"), "--report", str(report)]):
        raise SystemExit(status)
    whole = time.perf_counter() - start
    seconds = json.loads(report.read_text())["seconds"]
    return {**seconds, "reading the set, and the rest": whole - sum(seconds.values()), "in all": whole}


def key_one_by_one(rig: bpy.types.Object) -> float:
    """The seconds that `keyframe_insert` takes to write the rig's keys into a new action."""
    animation = rig.animation_data
    channels: dict[str, list[float]] = {
        curve.data_path: [key.co.x for key in curve.keyframe_points]
        for curve in animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves
    }
    rig.animation_data_clear()
    start = time.perf_counter()
    for path, frames in channels.items():
        for frame in frames:
            rig.keyframe_insert(path, frame=frame)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=100)
    parser.add_argument("--frames", type=int, default=250)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, muted_output():
        bake(Path(scratch), 2, options.frames)  # loads the kernels
        seconds = bake(Path(scratch), options.agents, options.frames)
        bpy.ops.wm.open_mainfile(filepath=str(Path(scratch) / "crowd.blend"))
        rigs = [obj for obj in bpy.context.scene.objects if "vh_agent" in obj][:PEER_RIGS]
        peer = sum(map(key_one_by_one, rigs)) / len(rigs) * options.agents
    print(f"| {options.agents} agents × {options.frames} frames | seconds |\n|---|---|")
    for stage, spent in seconds.items():
        print(f"| {stage} | {spent:.2f} |")
    print(f"| peer: write by `keyframe_insert` | {peer:.2f}, {peer / seconds['write']:.1f} times as long |")


if __name__ == "__main__":
    main()
