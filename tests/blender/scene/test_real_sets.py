"""Sets as studios have them: in other units, far away, damaged, vast, oddly named, or with files missing."""

import json
import os
import shutil
import sys
import unicodedata

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support.blender.staging import add_box, add_faces
from tests.support.real_scenes import JOURNEYS
from tests.support.shots import read_paths, vh, write_shot
from vh_addon.base.progress import finish
from vh_addon.blender.scene import set_reader
from vh_addon.blender.ui.operators.baking import bake_steps, check_steps
from vh_addon.shotfile.readers.shot import read_shot

START, GOAL = np.array([-3.0, 0, 0]), np.array([3.0, 0, 0])
NAN, INF = float("nan"), float("inf")


@pytest.fixture(autouse=True)
def add_on():
    vh_addon.register()
    empty()
    yield
    vh_addon.unregister()


def empty():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def plane(name, half, z=0.0):
    return add_faces(name, [(-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z)], [(0, 1, 2, 3)])


def room(scale=1.0, at=(0, 0, 0), unit=1.0):
    """A wall stands between START and GOAL."""
    for obj in (plane("Hall", 6), add_box("Wall", (0.4, 2, 3))):
        obj.scale, obj.location = (scale,) * 3, at
    bpy.context.scene.unit_settings.scale_length = unit


def save(path):
    bpy.context.scene.frame_end = 12
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def link_and_lose(folder, name):
    """The object comes from a library, which is then deleted."""
    obj, library = bpy.data.objects[name], folder / "props lib.blend"
    bpy.data.libraries.write(str(library), {obj})
    bpy.data.objects.remove(obj)
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.objects = [name]
    bpy.context.scene.collection.objects.link(taken.objects[0])
    library.unlink()


def texture(obj, path):
    material = bpy.data.materials.new("Bricks")
    material.use_nodes = True
    image = material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.new("bricks", 2, 2)
    image.source, image.filepath = "FILE", path
    obj.data.materials.append(material)


@pytest.fixture
def bake(tmp_path, capsys):
    """Bakes the open scene, or a file, with the command. Gives the status, and the messages without their folder."""

    def run(scene=None, start=START, goal=GOAL, frames=150, **keys):
        scene = scene or save(tmp_path / "set.blend").name
        shot = write_shot(tmp_path, (*start, 0), (*goal, 0.5), scene=scene, frames=[1, frames], fps=12, **keys)
        outputs = "--trajectories", tmp_path / "paths.csv", "--report", tmp_path / "report.json"
        capsys.readouterr()
        status = vh("bake", shot, "-o", tmp_path / "out.blend", *outputs)
        return status, capsys.readouterr().err.replace(str(tmp_path), "")

    return run


def assert_goes_round_the_wall(folder, at=(0, 0, 0)):
    path = read_paths(folder / "paths.csv")[:, 0] - at
    assert json.loads((folder / "report.json").read_text())["arrived"] == 1
    assert np.abs(path[np.abs(path[:, 0]) < 0.2, 1]).min() > 1.1
    assert np.abs(path[:, 2]).max() < 0.01


def sidebar(blend):
    """What Bake Crowd says after Add Crowd."""
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    assert bpy.ops.vh.add_crowd(count=1) == {"FINISHED"}
    return finish(bake_steps())


def rig_height():
    rig = next(obj for obj in bpy.data.objects if "vh_agent" in obj)
    bpy.context.scene.frame_set(1)
    return np.ptp([(rig.matrix_world @ bone.head).z for bone in rig.pose.bones])


def spike(far):
    add_faces(
        "Shard", [(5, 5, 4), (far, far, 4), (5, 4, 4), (5, 5, far), (-far, 3, far)], [(0, 1, 2), (0, 2, 3), (0, 2, 4)]
    )


def degenerate():
    add_faces("Slivers", [(-3, 0, 0), (-2, 0, 0), (-1, 0, 0), (-1, 0, 0)], [(0, 1, 2), (1, 2, 3)])
    add_box("Flattened").scale = 0, 0, 0
    add_faces("Empty", [])


def misplace():
    add_box("Shard").location = NAN, 0, 0


LEFT_OUT = ["Object 'Shard'", "left out", "Delete those vertices"]
# What is done to the room, and the words of its warning.
FLAWS = {
    "degenerate": (lambda _: degenerate(), []),
    "10 km ground": (lambda _: plane("Ground", 5000, -0.001), []),
    "far hills": (lambda _: [add_box("Hill", (5, 5, 5), (30_000, 20 * n, 0)) for n in range(5)], []),
    "stray vertex": (lambda _: spike(1e6), []),
    "nan": (lambda _: spike(NAN), LEFT_OUT),
    "infinite": (lambda _: spike(INF), LEFT_OUT),
    "astronomical": (lambda _: spike(1e20), LEFT_OUT),
    "nan transform": (lambda _: misplace(), LEFT_OUT),
    "library": (
        lambda folder: link_and_lose(folder, add_box("Statue").name),
        ["props lib.blend", "'Statue'", "Find Missing Files"],
    ),
    "texture": (
        lambda _: texture(bpy.data.objects["Wall"], "//maps\\bricks.png"),
        ["bricks.png", "'Bricks'", "Find Missing Files"],
    ),
}
_SLOW = ("10 km ground", "infinite", "nan transform", "far hills")


@pytest.mark.parametrize("flaw", [pytest.param(name, marks=[pytest.mark.long] * (name in _SLOW)) for name in FLAWS])
def test_a_flawed_set_works_and_says_what_was_left_out(flaw, bake, tmp_path):
    spoil, words = FLAWS[flaw]
    room()
    spoil(tmp_path)
    status, said = bake()
    assert status == 0
    assert_goes_round_the_wall(tmp_path)
    level, told = sidebar(tmp_path / "set.blend")
    assert level == ("WARNING" if words else "INFO") and told.startswith("Baked 1 agent;")
    assert all(word in said and word in told for word in words)
    assert "has walls" not in said and (words or "Object" not in said)


def test_checking_gives_the_warnings_too(tmp_path, capsys):
    room()
    spike(NAN)
    bpy.ops.vh.add_crowd(count=1)
    level, told = finish(check_steps())
    assert level == "WARNING" and "'Shard': 3 of the triangles" in told
    assert vh("check", save(tmp_path / "set.blend"), "--floors") == 0
    assert told in capsys.readouterr().err


def test_a_texture_that_is_there_is_no_warning(tmp_path):
    room()
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "bricks.png").touch()
    texture(bpy.data.objects["Wall"], "//maps\\bricks.png")
    assert sidebar(save(tmp_path / "set.blend"))[0] == "INFO"


@pytest.mark.parametrize("cause", ["library", "nan"])
def test_a_set_that_is_all_gone_says_why(cause, bake, tmp_path):
    hall = plane("Hall", 6)
    if cause == "library":
        link_and_lose(tmp_path, "Hall")
    else:
        hall.data.vertices[0].co.x = hall.data.vertices[1].co.x = hall.data.vertices[2].co.x = NAN
    status, said = bake()
    assert status == 2 and "'Hall'" in said
    with pytest.raises(RuntimeError, match="'Hall'"):
        bpy.ops.vh.add_crowd()


def test_centimetres_by_unit_scale(bake, tmp_path):
    room(100, unit=0.01)
    status, said = bake()
    assert status == 0 and "Object" not in said
    assert_goes_round_the_wall(tmp_path)
    assert sidebar(tmp_path / "set.blend")[0] == "INFO"
    assert 130 < rig_height() < 190


def test_centimetres_by_mistake_are_named_and_the_remedy_works(bake, tmp_path):
    room(100)
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "set.obj"))
    status, said = bake("set.obj")  # both places are inside the wall
    assert "Object 'Wall' has walls 300 m high" in said and "`scene_unit: cm`" in said and status in (0, 2)
    status, said = bake("set.obj", scene_unit="cm")
    assert status == 0 and "Object" not in said
    assert_goes_round_the_wall(tmp_path)
    empty()
    bpy.ops.vh.import_shot(filepath=str(tmp_path / "shot.yaml"))
    assert finish(bake_steps()) == ("INFO", "Baked 1 agent; 1 arrived")
    assert 130 < rig_height() < 190


def test_a_town_under_a_sky_is_not_taken_for_centimetres():
    plane("Ground", 5000)
    add_box("Backdrop", (4000, 4000, 2000))
    add_box("Tower", (40, 40, 300))
    for number in range(3):
        add_box("House", (10, 10, 9), (50 + 20 * number, 0, 0))
    assert set_reader.read_set(bpy.context.scene, None, 1).scenery.warnings == ()


def test_metres_under_a_unit_scale_of_centimetres(bake):
    room(unit=0.01)
    status, said = bake()
    assert status == 2 and "'Wall', is only 0.12 m across" in said and "`scene_unit: m`" in said
    with pytest.raises(RuntimeError, match="Unit Scale to 1 "):
        bpy.ops.vh.add_crowd()
    assert bake("set.blend", scene_unit="m")[0] == 0


def test_places_that_miss_the_set_are_told_where_it_is(bake):
    room(at=(5000, 0, 0))
    status, said = bake()
    assert status == 2 and "'Wall' spans x 4,994.0 to 5,006.0" in said


@pytest.mark.parametrize(("far", "warns"), [(8000, False), (300_000, True)])
def test_far_from_the_origin(far, warns, bake, tmp_path):
    room(at=(at := np.array([far, -far, 100.0])))
    status, said = bake(start=START + at, goal=GOAL + at)
    assert status == 0
    assert_goes_round_the_wall(tmp_path, at)
    for message in (said, sidebar(tmp_path / "set.blend")[1]):
        assert ("'Wall' is 300 km from the origin, where Blender rounds positions to 31 mm" in message) == warns


def test_map_coordinates_are_refused_with_the_remedy(bake):
    room(at=(at := np.array([5e5, 5e6, 0])))
    status, said = bake(start=START + at, goal=GOAL + at)
    assert status == 2 and "moved to the origin" in said


def test_too_many_triangles_name_the_heaviest_object(bake):
    room()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    forest, tree = add_faces("Forest", [(n, 0, 0) for n in range(5000)]), bpy.context.object
    forest.instance_type, tree.parent = "VERTS", forest
    status, said = bake()
    assert status == 2 and "'Forest' takes the set past the limit of 20,000,000 triangles" in said


def test_a_scenes_own_frames_are_refused_before_it_is_played(tmp_path, capsys):
    room()
    bpy.context.scene.frame_end = 1_000_000
    for frame in (1, 1_000_000):
        bpy.data.objects["Wall"].location.x = frame
        bpy.data.objects["Wall"].keyframe_insert("location", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    assert vh("simulate", write_shot(tmp_path, (*START, 1), (*GOAL, 1), scene="set.blend")) == 2
    assert "past the limit of 14,400 s" in capsys.readouterr().err


EXPORTERS = {
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
    ".gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
}


@pytest.mark.parametrize(
    "suffix", [".obj", ".blend", *(pytest.param(s, marks=pytest.mark.long) for s in (".gltf", ".fbx"))]
)
def test_paths_with_spaces_other_alphabets_and_backslashes(suffix, tmp_path):
    folder = tmp_path / "съёмка #2 (it's 100%) {a}"
    name = f"駅 café مسرح{suffix}"
    (folder / "My Sets").mkdir(parents=True)
    room()
    EXPORTERS[suffix](str(folder / "My Sets" / unicodedata.normalize("NFD", name)))  # as macOS stores it
    shot = write_shot(folder, (*START, 0), (*GOAL, 0.5), scene=f".\\my sets\\{name}", frames=[1, 100], fps=12)
    outputs = "--trajectories", folder / "paths.csv", "--report", folder / "report.json"
    assert vh("bake", shot, "-o", folder / "出力 1" / "толпа #.blend", *outputs) == 0
    assert_goes_round_the_wall(folder)
    assert [path.name for path in (folder / "出力 1").iterdir()] == ["толпа #.blend"]
    empty()
    assert bpy.ops.vh.import_shot(filepath=str(shot)) == {"FINISHED"}
    assert finish(bake_steps()) == ("INFO", "Baked 1 agent; 1 arrived")


@pytest.mark.parametrize("written", [r'"sets\dock.obj"', r'"sets\new.obj"', r'"C:\Users\set.obj"'])
def test_backslashes_in_double_quotes_are_explained(written, tmp_path, capsys):
    shot = write_shot(tmp_path, (*START, 0), (*GOAL, 0.5))
    shot.write_text(f"scene: {written}\n{shot.read_text()}")
    assert vh("check", shot) == 2
    assert "Use single quotes" in capsys.readouterr().err


def test_a_gltf_without_its_buffer_names_it(bake, tmp_path):
    room()
    EXPORTERS[".gltf"](str(tmp_path / "set.gltf"))
    (tmp_path / "set.bin").unlink()
    status, said = bake("set.gltf")
    assert status == 2 and "set.bin" in said


def test_a_character_without_its_texture_is_named(bake, tmp_path, data):
    bpy.ops.import_scene.gltf(filepath=str(data / "characters" / "CesiumMan.glb"))
    texture(next(obj for obj in bpy.data.objects if obj.find_armature()), "//skin.png")
    save(tmp_path / "man.blend")
    status, said = bake("none", frames=3, characters={"man": {"file": "man.blend"}}, group={"character": "man"})
    assert status == 0 and "skin.png" in said


def test_a_character_without_its_library_names_it(bake, tmp_path, data):
    bpy.ops.import_scene.gltf(filepath=str(data / "characters" / "RiggedFigure.glb"))
    skin = next(obj for obj in bpy.data.objects if obj.find_armature())
    bpy.data.libraries.write(str(library := tmp_path / "skins.blend"), {skin.data})
    with bpy.data.libraries.load(str(library), link=True) as (offered, taken):
        taken.meshes = offered.meshes
    skin.data = taken.meshes[0]
    save(tmp_path / "man.blend")
    library.unlink()
    status, said = bake("none", frames=3, characters={"man": {"file": "man.blend"}}, group={"character": "man"})
    assert status == 2 and "skins.blend' is missing" in said


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("far", [NAN, 1e20])
def test_a_moving_object_with_a_bad_vertex_keeps_its_size(far, tmp_path):
    room()
    car = add_box("Car", at=(0, 4, 0))
    for frame in (1, 10):
        car.location.x = frame / 5
        car.keyframe_insert("location", frame=frame)
    car.data.vertices[0].co.x = far
    shot = read_shot(write_shot(tmp_path, (*START, 0), (*GOAL, 1), frames=[1, 10]))
    scenery = set_reader.read_set(bpy.context.scene, None, 1, shot).scenery
    assert scenery.tracks[0].sizes.max() < 1.5 and "Object 'Car'" in scenery.warnings[0]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, names are always Unicode")
def test_a_folder_named_in_an_old_encoding(tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    (folder / "set.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n")
    assert vh("simulate", write_shot(folder, (*START, 0), (*GOAL, 1), scene="set.obj", frames=[1, 3])) == 0


@pytest.mark.long
@pytest.mark.parametrize("level", JOURNEYS)
def test_real_levels_in_centimetres_damaged_and_on_a_vast_ground(level, bake, tmp_path, data):
    shutil.copy(data / "scenes" / f"{level}.obj", tmp_path)
    start, goal = np.array(JOURNEYS[level].spawn), np.array(JOURNEYS[level].goal)

    def walked(scene=None, **keys):
        status, said = bake(scene, start, goal, 800, **keys)
        assert status == 0 and "1 arrived" in said
        return np.linalg.norm(np.diff(read_paths(tmp_path / "paths.csv")[:, 0], axis=0), axis=1).sum(), said

    def load(scale):
        empty()
        bpy.ops.wm.obj_import(filepath=str(tmp_path / f"{level}.obj"), global_scale=scale)

    plain, said = walked(f"{level}.obj")
    assert "Object" not in said
    load(100)
    blend = save(tmp_path / "cm.blend")
    assert f"Object '{bpy.data.objects[0].name}' has walls" in " ".join(
        set_reader.read_set(bpy.context.scene, None, 1).scenery.warnings
    )
    assert walked(blend.name, scene_unit="cm")[0] == pytest.approx(plain, rel=0.02)
    load(1)
    plane("Ground", 10_000, -30)
    spike(NAN)
    length, said = walked()
    assert length == pytest.approx(plain, rel=0.02) and "'Shard'" in said and "has walls" not in said
    assert "'Shard'" in sidebar(tmp_path / "set.blend")[1]
