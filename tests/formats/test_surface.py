"""What has been public stays public. Additions pass, and `python -m tests.formats.surface` pins them."""

import bpy

from tests.formats.surface import pinned, surface
from vh_addon.blender.ui.operators.set_up import VH_OT_clear


def test_nothing_public_has_gone(scene):
    assert sorted(pinned() - surface()) == []


def test_a_removal_is_noticed_and_an_addition_is_not(scene):
    class VH_OT_novelty(bpy.types.Operator):
        bl_idname, bl_label = "vh.novelty", "Novelty"

    bpy.utils.register_class(VH_OT_novelty)
    bpy.utils.unregister_class(VH_OT_clear)
    try:
        assert pinned() - surface() == {"bpy.ops.vh.clear"}
    finally:
        bpy.utils.unregister_class(VH_OT_novelty)
