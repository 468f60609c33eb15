"""Which jobs a batch has, which of them it skips, and what it refuses."""

import json
import os
import shutil
import sys

import bpy
import pytest

import vh_addon
from tests.support.bakes import agents, keys_of
from tests.support.blender.staging import new_scene
from tests.support.farm import ROOT, snapshot
from tests.support.sets import floor, write_obj
from tests.support.shots import vh, write_shot
from vh_addon.app.running import Request, pose_shard, run_shot
from vh_addon.base.progress import finish
from vh_addon.blender.props.tracked_paths import paths_in_blend
from vh_addon.pipeline.file_dependencies import with_dependencies

WEST, EAST = (-4, 0, 0, 2), (4, 0, 0, 2)
FIRST_SHOT = "version: 1\nplaces: {gate: {at: [0, 0, 0]}}\ngroups: [{name: guard, count: 1, spawn: gate}]\n"


def due(capfd, *arguments):
    capfd.readouterr()
    assert vh("batch", *arguments, "--list") == 0
    return capfd.readouterr().out.splitlines()


@pytest.fixture(scope="module")
def baked_once(tmp_path_factory):
    """A shot whose set is a link, with a material file and a behaviour."""
    folder = tmp_path_factory.mktemp("batch") / "Straße 1"
    folder.mkdir()
    set_ = write_obj(folder / "set-1.obj", floor())
    set_.write_text("mtllib my paint.mtl\n" + set_.read_text())
    (folder / "my paint.mtl").write_text("newmtl grey\n")
    (folder / "set.obj").symlink_to("set-1.obj")
    (folder / "idle.yaml").write_text("version: 1\ndo: {wait: 1}\n")
    shot = write_shot(folder, WEST, None, group={"behaviour": "idle.yaml"}, scene="set.obj", frames=[1, 4])
    assert vh("batch", shot, "-o", folder / "out") == 0
    shutil.copytree(folder, folder.with_name("copy"), symlinks=True)
    return folder


@pytest.fixture
def folder(baked_once):
    shutil.rmtree(baked_once)
    return shutil.copytree(baked_once.with_name("copy"), baked_once, symlinks=True)


def test_a_finished_job_is_skipped_whatever_its_files_dates(folder, capfd, monkeypatch):
    for path in folder.rglob("*"):
        os.utime(path, (1, 1))
    before = snapshot(folder)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert vh("batch", folder / "shot.yaml", "-o", folder / "out", "--threads", 2, "--strict") == 0
    assert "0 baked, 1 up to date, 0 failed." in capfd.readouterr().err and snapshot(folder) == before
    assert due(capfd, folder / "shot.yaml", "-o", folder / "out", "--force") == ["shot"]


@pytest.mark.parametrize(
    "name",
    ["shot.yaml", "set-1.obj", "my paint.mtl", "idle.yaml", "out/shot.blend", "out/shot.csv", "out/records/shot.json"],
)
@pytest.mark.parametrize("change", ["edit", "remove"])
def test_a_job_is_due_again_when_a_file_changes(folder, capfd, name, change):
    arguments, path = (folder / "shot.yaml", "-o", folder / "out"), folder / name
    assert due(capfd, *arguments) == []
    path.write_bytes(path.read_bytes() + b"\n# more\n") if change == "edit" else path.unlink()
    assert due(capfd, *arguments) == ["shot"]


def test_a_job_is_due_again_when_a_link_leads_to_another_set(folder, capfd):
    (folder / "set.obj").unlink()
    (folder / "set.obj").symlink_to(write_obj(folder / "set-2.obj", floor(z=1)))
    assert due(capfd, folder / "shot.yaml", "-o", folder / "out") == ["shot"]


def edit_record(folder, **changes):
    path = folder / "out" / "records" / "shot.json"
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {key: change(record[key]) for key, change in changes.items()}))


def test_a_job_of_another_release_is_due_again(folder, capfd):
    edit_record(folder, job=lambda job: job | {"release": "0.0.1"})
    assert due(capfd, folder / "shot.yaml", "-o", folder / "out") == ["shot"]


def test_a_newer_record_is_refused_and_kept(folder, capfd):
    edit_record(folder, version=lambda version: version + 1)
    before = snapshot(folder)
    assert vh("batch", folder / "shot.yaml", "-o", folder / "out", "--force") == 2
    assert "Upgrade Virtual Humans" in capfd.readouterr().err and snapshot(folder) == before


def test_a_record_of_the_first_version_is_still_read(tmp_path, capfd):
    (tmp_path / "walk.yaml").write_text(FIRST_SHOT)
    (records := tmp_path / "out" / "records").mkdir(parents=True)
    text = (ROOT / "tests" / "formats" / "v1" / "batch-record.json").read_text()
    name = "walk-seed2-fps=30"
    (records / f"{name}.json").write_text(text.replace("/shots", str(tmp_path)).replace("0.1.0", vh_addon.__version__))
    for suffix in (".blend", ".csv", ".json"):
        (tmp_path / "out" / f"{name}{suffix}").write_text(suffix)
    arguments = tmp_path / "walk.yaml", "-o", tmp_path / "out", "--seeds", "2-3", "--vary", "fps=30"
    assert due(capfd, *arguments) == ["walk-seed3-fps=30"]


def test_strict_counts_the_problems_of_skipped_jobs(folder):
    edit_record(folder, problems=lambda _: 1)
    assert [vh("batch", folder / "shot.yaml", "-o", folder / "out", *more) for more in ([], ["--strict"])] == [0, 3]


def test_the_files_that_sets_and_characters_name_are_inputs_too(tmp_path, request):
    new_scene()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a set.gltf"), export_format="GLTF_SEPARATE")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    vh_addon.register()
    request.addfinalizer(vh_addon.unregister)
    scene = new_scene()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, taken):
        taken.objects = ["Floor"]
    scene.collection.objects.link(taken.objects[0])
    scene.vh.characters.add().clips.add().file = "//latest.bvh"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (tmp_path / "arm.wrl").write_text(
        '#VRML V2.0 utf8\nShape {appearance Appearance {texture ImageTexture {url "a.png"}}}'
    )
    (tmp_path / "man.wrl").write_text('#VRML V2.0 utf8\nJoint {children [Inline {url "arm.wrl"}]}')
    (tmp_path / "a.png").touch()
    (tmp_path / "damaged.glb").write_bytes(b"glTF")
    given = [tmp_path / name for name in ("a set.gltf", "shot.blend", "man.wrl", "damaged.glb")]
    found = {path.resolve() for path in with_dependencies(given, paths_in_blend)} - set(given)
    assert found == {tmp_path / name for name in ("a set.bin", "library.blend", "latest.bvh", "arm.wrl", "a.png")}


def test_a_file_that_no_batch_made_is_never_replaced(tmp_path, capfd):
    shot = write_shot(tmp_path, WEST, EAST)
    (other_shots_set := tmp_path / "shot.blend").write_bytes(b"a week's work")
    assert vh("batch", shot, "-o", tmp_path, "--only", "shot", "--force") == 2
    assert "no batch made this file" in capfd.readouterr().err
    assert vh("batch", other_shots_set, "-o", tmp_path) == 2
    assert "is an input" in capfd.readouterr().err and other_shots_set.read_bytes() == b"a week's work"


def test_jobs_have_names_of_their_own_that_any_disk_takes(tmp_path, capfd):
    assert due(
        capfd, "a.yaml", "./a.yaml", "-o", tmp_path, "--seeds", "2-3", "--seed", 3, "--vary", "x.speed=1,[1, 2]"
    ) == [f"a-seed{seed}-speed={speed}" for seed in (2, 3) for speed in ("1", "1_2")]
    assert due(capfd, "1/a.yaml", "2/a.yaml", "-o", tmp_path, "--vary", "x.n=1", "--vary", "y.n=2") == [
        f"{folder}-a-x.n=1-y.n=2" for folder in "12"
    ]
    names = due(capfd, "a.yaml", "a.blend", "-o", tmp_path, "--vary", f"name=Ann,ann,../../b,'c:*',{'é' * 300}")
    assert len({name.casefold() for name in names}) == 10
    assert all(len(name.encode()) < 200 and not set(name) & set('/\\:*"') for name in names)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seeds", "1-x"], "write a whole number"),
        (["--seeds", "0-2000000000"], "past the limit of 100,000"),
        (["--vary", "fps=24", "--vary", "FPS=30"], "twice"),
        (["--vary", "seed=1,2", "--seed", "3"], "both give the seed"),
        (["--only", "shoot"], "Did you mean 'shot'?"),
        (["--split", "2", "--template", "job.yaml"], "--split needs several workers"),
        (["--scheduler", "tcp://127.0.0.1:1"], "virtual-humans[batch]"),
    ],
)
def test_a_batch_that_cannot_start_says_why(tmp_path, capfd, monkeypatch, arguments, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert vh("batch", write_shot(tmp_path, WEST, EAST), "-o", tmp_path / "out", *arguments) == 2
    assert message in capfd.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.long
def test_a_bake_takes_the_shares_that_fit_and_poses_the_rest(tmp_path):
    shot, shares = write_shot(tmp_path, WEST, EAST, 7, frames=[1, 30]), tuple(tmp_path / name for name in "abcd")
    for share, seed in ((0, 1), (1, 2), (2, 1)):
        finish(pose_shard(Request(shot, seed, blend=tmp_path / "a.blend", posed=shares), share))
    shares[2].write_bytes(shares[2].read_bytes()[:-30])
    split = run_shot(Request(shot, 1, blend=tmp_path / "a.blend", posed=shares))
    keys = [keys_of(obj) for obj in agents()]
    single = run_shot(Request(shot, 1, blend=tmp_path / "a.blend"))
    assert split.notices == ["Other processes posed 2 agents."] and keys == [keys_of(obj) for obj in agents()]
    assert split.report | {"seconds": {}} == single.report | {"seconds": {}}
