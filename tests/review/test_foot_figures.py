"""The report's foot figures, which come from bones, against measure_bake.py's, which come from the skin."""

import json

import numpy as np
import pytest

from tests.support.real_scenes import measure
from tests.support.sets import floor, stairs, write_obj
from tests.support.shots import vh
from vh_addon.blender.bake import rig_baking

SHOT = """
version: 1
scene: stairs.obj
frames: [1, 90]
places: {a: {at: [-2, 0, 0], radius: 0}, b: {at: [6, 0, 2], radius: 0}, c: {at: [-9, 5, 0], radius: 1}}
groups: [{name: climber, count: 1, spawn: a, goal: b}, {name: runners, count: 2, spawn: c, goal: b, speed: 3}]
"""


def test_they_agree_where_feet_slide_sink_and_fly(data, tmp_path, monkeypatch):
    posed = rig_baking.pose_agent

    def spoilt(*arguments):
        keys = posed(*arguments)
        frames = np.arange(len(keys.locations))
        keys.locations[:, 1] += 0.004 * np.clip(frames - 30, 0, 30)
        keys.locations[:, 2] -= np.interp(frames, [60, 70, 80, 90], [0, 0.06, 0.06, 0])
        return keys

    monkeypatch.setattr(rig_baking, "pose_agent", spoilt)
    write_obj(tmp_path / "stairs.obj", floor(), stairs())
    shot, blend, report = (tmp_path / name for name in ("shot.yaml", "out.blend", "report.json"))
    shot.write_text(SHOT)
    assert vh("bake", shot, "-o", blend, "--report", report, "--strict") == 3
    ours, theirs = json.loads(report.read_text())["feet"], measure(data, blend)
    assert min(ours.values()) > 2
    assert ours == pytest.approx({name: theirs[name] for name in ours}, rel=0.1)
