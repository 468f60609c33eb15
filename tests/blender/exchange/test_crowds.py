"""Crowds whose agents share their meshes: as rigs, and as instances."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from tests.support import bakes
from tests.support.exchange import readers
from tests.support.exchange.hanim_files import FILES
from tests.support.exchange.playback import FIRST, FRAMES, MILLIMETRE, all_points, export, joint_gap, played, skin_gap
from tests.support.instanced import instances, players
from tests.support.shots import vh, write_shot


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Agents 0 and 1 are rigs. The others are instances, who come one by one."""
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "ada.x3d").write_text(FILES["skin.x3d"])
    keys = {"characters": {"ada": "ada.x3d"}, "output": {"mode": "instances", "promote": [0, 1], "poses": 12}}
    group = {"character": "ada", "rate": 12, "height": [1.5, 1.9]}
    shot = write_shot(folder, (40, -7, 0, 3), (30, 2, 0, 3), 5, group, frames=[FIRST, FIRST + FRAMES - 1], **keys)
    found = SimpleNamespace(blend=bakes.bake(shot), agents=played(FIRST))
    found.instances = [instances() for _ in bakes.each_frame()]
    return found


def test_usd_has_a_point_for_each_instance_and_a_skeleton_for_each_rig(mixed, tmp_path):
    found = readers.read_usd(export(mixed, tmp_path / "crowd.usdc"))
    assert found["mistakes"] == []
    assert max(joint_gap(found["agents"][str(agent)], mixed.agents[agent]) for agent in (0, 1)) < MILLIMETRE
    assert (len(mixed.instances[0]), len(mixed.instances[-1])) == (0, 3)
    for points, wanted in zip(found["instances"], mixed.instances, strict=True):
        assert set(map(int, points)) == set(wanted)
        for agent, (piece,) in wanted.items():
            assert np.linalg.norm(points[str(agent)] - piece["points"][::50], axis=1).max() < MILLIMETRE


def test_other_formats_refuse_instances_and_say_what_to_do(mixed, tmp_path, capsys):
    assert vh("export", mixed.blend, "-o", tmp_path / "crowd.glb") == 2
    assert "Export to .usdc" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_in_fbx_rigs_that_share_a_mesh_each_keep_their_skin(mixed, tmp_path):
    path = export(mixed, tmp_path / "rigs.fbx", "--agent", 0, "--agent", 1, "--no-set")
    bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    bpy.context.scene.frame_set(FIRST + FRAMES - 1)
    assert skin_gap(all_points(), np.vstack([agent["skin"] for agent in mixed.agents.values()])) < MILLIMETRE


def test_an_export_that_would_not_fit_in_memory_is_refused_before_it_starts(mixed, tmp_path, capsys):
    bpy.ops.wm.open_mainfile(filepath=str(mixed.blend))
    bpy.context.scene.frame_end = 1_000_000
    players()[0].data.vertices.add(100)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "long.blend"))
    assert vh("export", tmp_path / "long.blend", "-o", tmp_path / "crowd.usdc") == 2
    assert "instances times its frames" in capsys.readouterr().err
