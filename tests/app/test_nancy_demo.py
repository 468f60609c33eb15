"""The demo that acts out a script in English, judged on its baked bones."""

import bpy
import numpy as np

from tests.support.bakes import agents, each_frame
from tests.support.shots import vh
from vh_addon.base.files import presets_folder

DEMOS = presets_folder() / "demos"
KNOB_RADIUS = 0.032


def swings(values, least):
    """How many times the values go out by `least` and come back."""
    count, low, high = 0, values[0], None
    for value in values:
        if high is None:
            low, high = min(low, value), value if value > low + least else None
        elif value < (high := max(high, value)) - least:
            count, low, high = count + 1, value, None
    return count


def test_nancy_waves_three_times_as_she_walks_and_keeps_hold_of_the_knob(tmp_path):
    assert vh("bake", DEMOS / "nancy.yaml", "-o", tmp_path / "nancy.blend", "--strict") == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "nancy.blend"))
    nancy, knob = agents()[0], bpy.data.objects["Knob double"]
    bones, door = nancy.pose.bones, next(obj for obj in bpy.context.scene.objects if obj.get("vh_thing") == "Door")
    rows = []
    for _ in each_frame():
        tip = max((bone.tail for bone in bones["r_radiocarpal"].children_recursive), key=lambda point: point.z)
        off = tip - bones["r_shoulder"].head
        fingers = [nancy.matrix_world @ bone.head for bone in bones["r_radiocarpal"].children_recursive]
        gap = min((finger - knob.matrix_world.translation).length for finger in fingers) - KNOB_RADIUS
        stride = bones["l_talocrural"].head.y - bones["r_talocrural"].head.y
        rows.append((off.z, off.x, stride, gap, door.rotation_euler.z))
    raised, sideways, stride, gaps, turns = np.array(rows).T
    waving = raised > 0.2
    assert swings(sideways[waving], 0.1) == 3  # inwards, and back
    assert np.count_nonzero(np.diff(np.sign(stride[waving]))) >= 3 and np.ptp(stride[waving]) > 0.6
    turning = np.flatnonzero(np.abs(np.diff(turns)) > 1e-5)
    assert np.degrees(np.ptp(turns)) > 90 and turning[0] > np.flatnonzero(waving)[-1] and gaps[turning].max() < 0.02
