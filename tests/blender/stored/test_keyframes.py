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
    keyframes.set_keys(bag.fcurves.new("location"), keys, interpolation)
    monkeypatch.setattr(keyframes, "is_laid_out_as_known", lambda: False)
    keyframes.set_keys(bag.fcurves.new("scale"), keys, interpolation)
    names = [each.identifier for each in bpy.types.Keyframe.bl_rna.properties if each.identifier != "rna_type"]
    copied, given = ([[getattr(key, name) for name in names] for key in each.keyframe_points] for each in bag.fcurves)
    assert copied == given and len(copied) == count
