from dataclasses import replace

import bpy
import numpy as np

from tests.support.paths import ROOT
from vh_addon import cli
from vh_addon.base.files import presets_folder
from vh_addon.blender.shot.reading import read_blend_shot
from vh_addon.shotfile.readers.shot import read_shot

DEMO = presets_folder() / "demos" / "plaza.yaml"
SAMPLE = ROOT / "sample_blends" / "plaza.blend"


def test_demos_are_listed_and_a_misspelt_one_is_suggested(capfd):
    assert cli.main(["demo", "--list"]) == 0
    assert "plaza" in capfd.readouterr().out.splitlines()
    assert cli.main(["demo", "plazza"]) == 2
    assert "Did you mean 'plaza'?" in capfd.readouterr().err


def test_the_demo_leaves_a_bake_and_a_picture(tmp_path, capfd):
    assert cli.main(["demo", "-o", str(tmp_path)]) == 0
    assert " 0 problems" in capfd.readouterr().err
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "plaza.blend"))
    assert 60 <= sum("vh_agent" in obj for obj in bpy.context.scene.objects) <= 80
    picture = bpy.data.images.load(str(tmp_path / "plaza.png"))
    assert tuple(picture.size) == (1280, 720)
    assert np.array(picture.pixels[:]).reshape(-1, 4)[:, :3].std() > 0.1


def test_the_sample_is_the_demo_set_up_in_the_sidebar():
    assert replace(read_blend_shot(SAMPLE), scene=None) == replace(read_shot(DEMO), scene=None)
    assert cli.main(["check", "--floors", str(SAMPLE)]) == 0


def test_the_bundled_files_are_small():
    assert max(path.stat().st_size for path in (SAMPLE, DEMO.with_suffix(".blend"))) < 300_000
