"""An output that is not as we left it is kept under a new name, and no take replaces another."""

import os
import shutil

import bpy
import pytest

import vh_addon
from tests.support.bakes import agents
from tests.support.shots import vh, write_shot
from tests.support.snapshots import files_in
from vh_addon.app.running import Request, run_shot
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish


@pytest.fixture
def shot(tmp_path):
    return write_shot(tmp_path, (-2, 0, 0, 1), (2, 0, 0, 1), 2, frames=[1, 3])


def work_in(blend, name="My lamp"):
    """Returns the file's bytes. Its date does not give the work away."""
    was = blend.stat()
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, None))
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_mainfile(compress=True)
    os.utime(blend, ns=(was.st_atime_ns, was.st_mtime_ns))
    return blend.read_bytes()


def kept(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.kept-*")}


def meanwhile(action):
    """Runs a shot's steps, and then the action, just before the outputs take their places."""

    def drive(steps):
        done = finish(steps)
        action()
        return done

    return drive


def test_a_file_that_was_worked_in_is_kept_each_time_and_named(shot, tmp_path, capfd):
    out, saved = tmp_path / "crowd.blend", {}
    assert vh("bake", shot, "-o", out) == 0
    for number in (1, 2):
        saved[f"crowd.kept-{number}.blend"] = work_in(out, f"Lamp {number}")
        assert vh("bake", shot, "-o", out) == 0
        assert (
            kept(tmp_path) == saved and f"kept as {tmp_path / f'crowd.kept-{number}.blend'}" in capfd.readouterr().err
        )
    bpy.ops.wm.open_mainfile(filepath=str(out))
    assert len(agents()) == 2 and "Lamp 2" not in bpy.data.objects


def test_a_file_as_we_left_it_is_replaced_wherever_it_has_been_copied(shot, tmp_path):
    assert vh("bake", shot, "-o", tmp_path / "first.blend") == 0
    out = shutil.copy(tmp_path / "first.blend", tmp_path / "second.blend")
    for more in (["--update"], ["--seed", 3]):
        assert vh("bake", shot, "-o", out, *more) == 0
    assert kept(tmp_path) == {}
    with bpy.data.libraries.load(str(out), link=True) as (offered, _):
        assert "Crowd" in offered.collections


def test_work_that_an_update_carried_along_is_still_work(shot, tmp_path):
    out = tmp_path / "crowd.blend"
    assert vh("bake", shot, "-o", out) == 0
    work_in(out)
    assert vh("bake", shot, "-o", out, "--update") == 0 and kept(tmp_path) == {}
    updated = out.read_bytes()
    (notice,) = vh_addon.bake(shot, out).notices
    assert kept(tmp_path) == {"crowd.kept-1.blend": updated} and "crowd.kept-1.blend" in notice


@pytest.mark.parametrize("update", [False, True])
def test_a_save_during_the_bake_is_kept(shot, tmp_path, update):
    out, saved = tmp_path / "crowd.blend", []
    assert vh("bake", shot, "-o", out) == 0
    run_shot(Request(shot, blend=out, update=update), meanwhile(lambda: saved.append(work_in(out))))
    assert list(kept(tmp_path).values()) == saved


@pytest.mark.parametrize("content", [b"x", b"BLENDER" + bytes(range(256))])
def test_a_file_that_no_bake_made_is_kept(shot, tmp_path, content):
    (out := tmp_path / "other.blend").write_bytes(content)
    assert vh("bake", shot, "-o", out) == 0
    assert kept(tmp_path) == {"other.kept-1.blend": content}


def test_a_batch_keeps_each_output_that_was_edited(shot, tmp_path, capfd):
    out = tmp_path / "out"
    assert vh("batch", shot, "-o", out) == 0
    edited = {"shot.kept-1.blend": work_in(out / "shot.blend"), "shot.kept-1.csv": b"id,frame,x,y\n"}
    (out / "shot.csv").write_bytes(edited["shot.kept-1.csv"])
    assert vh("batch", shot, "-o", out) == 0
    said = capfd.readouterr().err
    assert kept(out) == edited and all(str(out / name) in said for name in edited)


def test_of_two_runs_that_want_one_name_for_a_take_the_slower_is_refused(shot, tmp_path):
    won = {}

    def other_run():
        assert vh("simulate", shot, "--seed", 2, "--save-take", "approved") == 0
        won.update({name: each for name, each in files_in(tmp_path).items() if ".vh-" not in name})

    with pytest.raises(InputError, match="there is a take named 'approved' already"):
        run_shot(Request(shot, trajectories=tmp_path / "paths.csv", save_take="approved"), meanwhile(other_run))
    assert files_in(tmp_path) == won and "shot.takes/approved.vhtake" in won


def test_a_take_file_that_another_run_wrote_meanwhile_is_kept(shot, tmp_path):
    take, others = tmp_path / "best.vhtake", []

    def other_run():
        assert vh("simulate", shot, "--seed", 2, "--save-take", take) == 0
        others.append(take.read_bytes())

    run_shot(Request(shot, save_take=str(take)), meanwhile(other_run))
    assert kept(tmp_path) == {"best.kept-1.vhtake": others[0]} and take.read_bytes() != others[0]
