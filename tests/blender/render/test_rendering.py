import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

import vh_addon
from vh_addon import cli

SHOT = """
version: 1
scene: set.blend
frames: [1, 4]
places: {{middle: {{at: [{x}, 0, 0], radius: 2}}}}
groups: [{{name: people, count: 5, spawn: middle}}]
"""


def bake(folder, x=0, unit=1.0, indoors=False):
    """Five people who are painted pure red, so that they can be found in a picture."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if indoors:
        bpy.ops.mesh.primitive_cube_add(location=(x / unit, 0, 1.5 / unit), scale=(4 / unit, 4 / unit, 1.5 / unit))
    else:
        bpy.ops.mesh.primitive_plane_add(size=20 / unit, location=(x / unit, 0, 0))
    bpy.context.scene.unit_settings.scale_length = unit
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    (folder / "shot.yaml").write_text(SHOT.format(x=x))
    assert cli.main(["bake", str(folder / "shot.yaml"), "-o", str(folder / "baked.blend")]) == 0
    for material in bpy.data.materials:
        material.diffuse_color = (1, 0, 0, 1)
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (1, 0, 0, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "red.blend"))
    return folder / "red.blend"


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    return bake(tmp_path_factory.mktemp("baked"))


def render(blend, output, *options):
    return cli.main(["render", str(blend), "-o", str(output), "--width", "160", *options])


def people(picture):
    image = bpy.data.images.load(str(picture))
    pixels = np.array(image.pixels).reshape(image.size[1], image.size[0], 4)
    return pixels[..., 0] > pixels[..., 1] + 0.25


def test_a_picture_holds_everyone_and_the_file_is_unchanged(baked, tmp_path):
    before, picture = baked.read_bytes(), tmp_path / "take #1 {a}.png"
    assert render(baked, picture) == 0
    seen = people(picture)
    assert seen.shape == (90, 160)
    assert seen.sum() == seen[1:-1, 1:-1].sum() > 0.02 * seen.size
    assert baked.read_bytes() == before
    assert list(tmp_path.iterdir()) == [picture]


@pytest.mark.parametrize(
    ("options", "engine"), [({"x": 5000}, "workbench"), ({"unit": 0.01}, "workbench"), ({"indoors": True}, "cycles")]
)
def test_the_crowd_is_found_on_awkward_sets(tmp_path, options, engine):
    assert render(bake(tmp_path, **options), tmp_path / "look.png", "--engine", engine) == 0
    assert people(tmp_path / "look.png").mean() > 0.02


def test_the_files_own_camera_is_used(baked, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    bpy.ops.object.camera_add(location=(8, 8, 1), rotation=(0, 0, 0))
    bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "away.blend"))
    assert render(tmp_path / "away.blend", tmp_path / "look.png") == 0
    seen = people(tmp_path / "look.png")
    assert seen.shape == (160, 160)
    assert not seen.any()


def test_a_movie_holds_every_frame(baked, tmp_path, capfd):
    assert render(baked, tmp_path / "look.mp4", "--width", "161") == 0
    assert " 50%" in capfd.readouterr().err
    assert b"avc1" in (tmp_path / "look.mp4").read_bytes()
    assert bpy.data.movieclips.load(str(tmp_path / "look.mp4")).frame_duration == 4


def test_mistakes_leave_the_output_as_it_was(baked, tmp_path, capfd):
    picture = tmp_path / "look.png"
    picture.write_text("earlier")
    for blend, options, message in (
        (baked, ["--frame", "9"], "from 1 to 4"),
        (baked.with_name("set.blend"), [], "no baked crowd"),
        (tmp_path / "absent.blend", [], "no such file"),
    ):
        assert render(blend, picture, *options) == 2
        assert message in capfd.readouterr().err
    assert picture.read_text() == "earlier"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs libEGL")
def test_without_libegl_cycles_takes_over(baked, tmp_path):
    (tmp_path / "libEGL.so.1").touch()  # found first, and cannot be loaded
    done = subprocess.run(
        [sys.executable, "-m", "vh_addon", "render", baked, "-o", tmp_path / "look.png", "--width", "96"],
        env=os.environ | {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"},
        cwd=Path(vh_addon.__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert "uses Cycles" in done.stderr
    assert people(tmp_path / "look.png").any()
