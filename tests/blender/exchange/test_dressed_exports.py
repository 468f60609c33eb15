"""Exports carry bound clothes and correctives, and name what they cannot hold."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake
from tests.support.dressed import (
    LEGS,
    bind,
    boxes,
    curves,
    drive,
    geometry,
    on_bone,
    person,
    shape_key,
    shown_parts,
    write_shot,
)
from tests.support.exchange.playback import all_points, skin_gap
from tests.support.shots import vh


def exported(folder, suffix, capfd):
    """The bake's points on its last frame, and what the export said."""
    blend = bake(write_shot(folder, "file: person.blend, height: 1.5"))
    bpy.context.scene.frame_set(20)
    parts = [obj for agent in agents() for obj in shown_parts(agent).values()]
    points = {kind: [geometry(obj) for obj in parts if obj.type == kind] for kind in ("MESH", "CURVES")}
    capfd.readouterr()
    assert vh("export", blend, "-o", folder / f"crowd{suffix}", "--no-set") == 0
    bpy.ops.wm.read_homefile(use_empty=True)
    return points, capfd.readouterr().err


@pytest.mark.long(but=1)
@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_bound_clothes_correctives_buttons_and_scaled_bones_move_as_baked(tmp_path, capfd, suffix):
    rig, body = person()
    rig.pose.bones["head"].scale = (1.4, 1.4, 1.4)
    bind(boxes("Trousers", LEGS, 0.004), "SURFACE_DEFORM", body)
    knee = ("ROTATION_DIFF", {"bone_target": "thigh.L"}, {"bone_target": "shin.L"})
    drive(shape_key(body, "Fix"), "value", "0.3 + a", a=knee)
    button = boxes("Button", ["neck"])
    button.parent, button.parent_type, button.parent_vertices = body, "VERTEX_3", (32, 33, 34)
    curves("Hair", body)
    points, said = exported(tmp_path, suffix, capfd)
    assert "The hair of 'people 000 Hair', 'people 001 Hair' is left out" in said
    assert "modifiers that follow the pose of 'people 000 Trousers', 'people 001 Trousers'." in said
    (bpy.ops.import_scene.gltf if suffix == ".glb" else bpy.ops.import_scene.fbx)(
        filepath=str(tmp_path / f"crowd{suffix}")
    )
    bpy.context.scene.frame_set(19 if suffix == ".glb" else 21)
    for part in points["MESH"]:
        assert skin_gap(all_points(), part) < (0.01 if len(part) == 8 * len(LEGS) else 0.001)


def test_what_plain_weights_cannot_do_is_named(tmp_path, capfd):
    rig, body = person()
    body.modifiers[0].use_deform_preserve_volume = True
    rig.data.bones["spine"].bbone_segments = 4
    for group in body.vertex_groups:
        group.add([0], 0.5, "REPLACE")
    _, said = exported(tmp_path, ".glb", capfd)
    for cause in ("Preserve Volume", "bendy bones", "over 8 bones on a point"):
        assert f"the {cause} of 'people 000 Body', 'people 001 Body'" in said


def test_alembic_holds_hair(tmp_path, capfd):
    _, body = person()
    curves("Hair", body)
    on_bone(curves("Plume"), "hand.L")
    points, said = exported(tmp_path, ".abc", capfd)
    assert "left out" not in said
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "crowd.abc"), as_background_job=False)
    bpy.context.scene.frame_set(20)
    found = np.vstack([geometry(obj) for obj in bpy.data.objects if obj.type == "CURVES"])
    assert skin_gap(found, np.vstack(points["CURVES"])) < 0.001
