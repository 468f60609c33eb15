"""No output takes the place of a file that the run reads."""

import shutil

import bpy
import pytest

from tests.support.bakes import agents
from tests.support.blender.staging import add_box, new_scene
from tests.support.little_rig import add_action, little_rig
from tests.support.shots import vh, write_shot
from tests.support.snapshots import files_in

HERE = (0, 0, 0, 1)
SHOT = """
version: 1
scene: set.blend
frames: [1, 2]
skills: skills.yaml
characters:
  pet: {file: pet.blend, clips: {walk: Walk}, props: [{file: prop.blend, object: Hat, bone: head}]}
  dancer: {clips: {idle: moves.blend}}
places: {here: {at: [0, 0, 0], radius: 3}}
groups:
  - {name: pets, count: 1, spawn: here, character: pet, behaviour: outer.yaml}
  - {name: dancers, count: 1, spawn: here, character: dancer}
  - {name: tracked, replay: {file: tracks.csv, fps: 24}}
take: first.vhtake
"""
TEXTS = {
    "shot.yaml": SHOT,
    "skills.yaml": "version: 1\nskills: {bow: {0: {vl5: 0}, 1: {vl5: 30}}}",
    "outer.yaml": "version: 1\nstates: {only: {behaviour: inner.yaml}}",
    "inner.yaml": "version: 1\ndo: {wait: 1}",
    "tracks.csv": "id,frame,x,y\n1,0,5,5\n1,24,6,5\n",
    "first.vhtake": "",
    **dict.fromkeys(("set.blend", "pet.blend", "prop.blend", "moves.blend"), "read only after the check"),
}


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def is_refused(capfd, folder, *arguments):
    before = files_in(folder)
    return vh(*arguments) == 2 and "is an input" in capfd.readouterr().err and files_in(folder) == before


@pytest.mark.parametrize("way", ["name", "symbolic link", "hard link", "linked folder"])
def test_each_file_that_a_shot_names(tmp_path, capfd, way):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "folder").symlink_to(tmp_path)
    for name in TEXTS:
        output = tmp_path / {"name": name, "linked folder": f"folder/{name}"}.get(way, f"other {name}")
        if way.endswith("link"):
            (output.symlink_to if way == "symbolic link" else output.hardlink_to)(tmp_path / name)
        flag = {".blend": ["-o"], ".vhtake": ["-o", tmp_path / "out.blend", "--save-take"]}
        flags = flag.get(output.suffix, ["-o", tmp_path / "out.blend", "--trajectories"])
        assert is_refused(capfd, tmp_path, "bake", tmp_path / "shot.yaml", *flags, output), name


def link_furniture(folder):
    with bpy.data.libraries.load(str(folder / "furniture.blend"), link=True) as (_, taken):
        taken.objects = ["Bench"]
    bpy.context.scene.collection.objects.link(taken.objects[0])


@pytest.fixture
def furnished(scene, tmp_path):
    """An open, saved set with a linked library and a texture."""
    add_box("Bench", at=(9, 9, 0))
    save(tmp_path / "furniture.blend")
    bpy.data.images.new("Wood", 2, 2).save(filepath=str(tmp_path / "wood.png"))
    new_scene().frame_end = 2
    link_furniture(tmp_path)
    bpy.data.images.load(str(tmp_path / "wood.png")).use_fake_user = True
    bpy.ops.vh.add_crowd(count=1)
    save(tmp_path / "set.blend")
    return tmp_path / "set.blend"


def test_the_libraries_and_textures_of_a_set(furnished, tmp_path, capfd):
    shot = write_shot(tmp_path, HERE, None, scene="set.blend")
    for source in (shot, furnished):
        assert is_refused(capfd, tmp_path, "bake", source, "-o", tmp_path / "furniture.blend")
        assert is_refused(capfd, tmp_path, "simulate", source, "--report", tmp_path / "wood.png")
    assert is_refused(capfd, tmp_path, "render", furnished, "-o", tmp_path / "wood.png")


def test_a_bake_goes_into_its_own_set_only_if_asked(furnished, tmp_path, capfd):
    assert is_refused(capfd, tmp_path, "bake", furnished, "-o", furnished)
    assert vh("bake", furnished, "-o", tmp_path / "furniture.blend", "--in-place") == 2
    for source, group in ((furnished, "Crowd"), (write_shot(tmp_path, HERE, None, scene="set.blend"), "people")):
        assert vh("bake", source, "-o", furnished, "--in-place") == 0
        bpy.ops.wm.open_mainfile(filepath=str(furnished))
        assert [rig["vh_group"] for rig in agents()] == [group]
        assert bpy.data.objects["Bench"].library and len(bpy.context.scene.vh.groups) == 1


@pytest.mark.long
def test_the_library_of_a_character(furnished, tmp_path, capfd):
    add_action(little_rig(), "Walk", {("leg", "location"): {1: (0, 0, 0), 10: (0, 0, 0.3), 20: (0, 0, 0)}})
    link_furniture(tmp_path)
    save(tmp_path / "pet.blend")
    cast = {"pet": {"file": "pet.blend", "clips": {"walk": "Walk"}}}
    shot = write_shot(tmp_path, HERE, None, group={"character": "pet"}, characters=cast, frames=[1, 2])
    assert is_refused(capfd, tmp_path, "bake", shot, "-o", tmp_path / "furniture.blend")


def test_the_sidebars_exports(furnished, tmp_path):
    bpy.ops.vh.bake()
    bpy.ops.vh.keep_take(name="Kept")
    for name in ("outer.yaml", "inner.yaml"):
        (tmp_path / name).write_text(TEXTS[name])
    bpy.ops.vh.import_behaviour(filepath=str(tmp_path / "outer.yaml"))
    (tmp_path / "link.yaml").symlink_to("furniture.blend")
    (tmp_path / "link.vhtake").symlink_to("set.blend")
    before = files_in(tmp_path)
    for operator, name, more in (
        (bpy.ops.vh.export_shot, "link.yaml", {}),
        (bpy.ops.vh.export_take, "link.vhtake", {}),
        (bpy.ops.vh.export_behaviour, "inner.yaml", {"tree": "Outer"}),
    ):
        with pytest.raises(RuntimeError, match="is an input"):
            operator(filepath=str(tmp_path / name), **more)
    assert files_in(tmp_path) == before


def test_a_read_only_output_is_refused_and_others_keep_their_permissions(tmp_path, capfd):
    shot, report = write_shot(tmp_path, HERE, None, frames=[1, 1]), tmp_path / "report.json"
    shutil.copy(shot, report)
    report.chmod(0o444)
    assert vh("simulate", shot, "--report", report) == 2 and "read-only" in capfd.readouterr().err
    assert report.read_bytes() == shot.read_bytes()
    report.chmod(0o660)
    assert vh("simulate", shot, "--report", report) == 0 and report.stat().st_mode & 0o777 == 0o660
