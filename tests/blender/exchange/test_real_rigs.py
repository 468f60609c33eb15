"""Other people's characters, with their rigid parts, shape keys and textures, through every format."""

from types import SimpleNamespace

import bpy
import pytest

from tests.support import bakes
from tests.support.exchange import readers
from tests.support.exchange.playback import FIRST, FRAMES, MILLIMETRE, all_points, export, joint_gap, played, skin_gap
from tests.support.shots import write_shot

pytestmark = pytest.mark.long
FILES = (
    "AnimationLibrary_Godot_Standard.gltf", "CesiumMan.glb", "Fox.glb", "KayKit_Rogue.glb", "Mannequiny.glb",
    "Mannequiny_posed_rest.glb", "RiggedFigure.glb", "RobotExpressive.glb", "cryptovoxels.vrm",
)  # fmt: skip
LAST = FIRST + FRAMES - 1


@pytest.fixture(scope="module", params=FILES)
def real(request, data, tmp_path_factory):
    characters = {"guest": {"file": str(data / "characters" / request.param), "height": [1.5, 1.9], "clips": "auto"}}
    if request.param.startswith(("Cesium", "Rigged", "crypto")):
        del characters["guest"]["clips"]
    folder, group = tmp_path_factory.mktemp("real"), {"character": "guest"}
    shot = write_shot(folder, (3, 4, 0, 2), (9, -5, 0, 2), 2, group, characters=characters, frames=[FIRST, LAST])
    return SimpleNamespace(blend=bakes.bake(shot), agents=played(FIRST), points=all_points(), name=request.param)


def assert_near(real, kind, agents=None, points=None, renamed=False):
    gaps = {}
    if agents is not None:
        agents = {int(agent): each for agent, each in agents.items()}
        gaps["joints"] = max(joint_gap(agents[agent], wanted, renamed) for agent, wanted in real.agents.items())
    if points is not None:
        gaps["skin"] = max(skin_gap(points, real.points), skin_gap(real.points, points))
    print(real.name, kind, ", ".join(f"{what} {gap * 1000:.3f} mm" for what, gap in gaps.items()))
    assert max(gaps.values()) < MILLIMETRE


def test_gltf(real, tmp_path):
    path = export(real, tmp_path / "crowd.glb")
    bpy.ops.import_scene.gltf(filepath=str(path), bone_heuristic="TEMPERANCE")
    assert_near(real, "glTF", played(0), all_points())
    assert [each for each in readers.khronos_report(path)["issues"]["messages"] if each["severity"] == 0] == []


def test_fbx(real, tmp_path):
    bpy.ops.import_scene.fbx(filepath=str(export(real, tmp_path / "crowd.fbx")), anim_offset=0)
    assert_near(real, "FBX", played(FIRST), all_points())


def test_usd(real, tmp_path):
    found = readers.read_usd(export(real, tmp_path / "crowd.usdc"))
    assert found["mistakes"] == []
    assert_near(real, "USD", found["agents"], found["points"])


def test_x3d(real, tmp_path):
    found = readers.read_x3d(export(real, tmp_path / "crowd.x3d"), FRAMES)
    assert_near(real, "X3D", found["agents"], found["points"], renamed=True)


def test_alembic(real, tmp_path):
    bpy.ops.wm.alembic_import(filepath=str(export(real, tmp_path / "crowd.abc")), as_background_job=False)
    bpy.context.scene.frame_set(LAST)
    assert_near(real, "Alembic", points=all_points())


def test_bvh(real, tmp_path):
    export(real, tmp_path / "crowd.bvh")
    agents = {}
    for agent in real.agents:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_anim.bvh(filepath=str(tmp_path / f"crowd_{agent:04}.bvh"))
        agents[agent] = played(1)[None]
    assert_near(real, "BVH", agents, renamed=True)
