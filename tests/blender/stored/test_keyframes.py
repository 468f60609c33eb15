"""Keys that are copied into Blender's memory are those that its own setters give."""

import bpy
import numpy as np
import pytest

from vh_addon.blender.stored import keyframes
from vh_addon.blender.stored.action_marks import CONSTANT, LINEAR


@pytest.mark.parametrize(("count", "interpolation"), [(0, LINEAR), (1, LINEAR), (7, CONSTANT), (300, LINEAR)])
def test_both_ways_of_writing_give_the_same_curve(scene, monkeypatch, count, interpolation):
    action = bpy.data.actions.new("Both")
    bag = action.layers.new("Both").strips.new().channelbag(action.slots.new("OBJECT", "Both"), ensure=True)
    keys = np.column_stack([3 * np.arange(count) - 5, np.random.default_rng(0).normal(size=count)])
    assert keyframes.is_laid_out_as_known()
    keyframes.set_keys([bag.fcurves.new("location")], [count], keys, interpolation)
    monkeypatch.setattr(keyframes, "is_laid_out_as_known", lambda: False)
    keyframes.set_keys([bag.fcurves.new("scale")], [count], keys, interpolation)
    for key in bag.fcurves[0].keyframe_points:
        assert key.co.x - 1 < key.handle_left.x < key.co.x < key.handle_right.x < key.co.x + 1
    for curve in bag.fcurves:  # as any edit does
        curve.update()
    names = [each.identifier for each in bpy.types.Keyframe.bl_rna.properties if each.identifier != "rna_type"]
    names = [name for name in names if count > 1 or name not in ("handle_left", "handle_right")]  # it skips a lone key
    copied, given = ([[getattr(key, name) for name in names] for key in each.keyframe_points] for each in bag.fcurves)
    assert copied == given and len(copied) == count
