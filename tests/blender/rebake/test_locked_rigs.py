"""Locks over a bake whose keys another release posed."""

import shutil

import bpy
import numpy as np
import pytest

from tests.blender.rebake.test_edits_last import has_key, move_key, spared
from tests.blender.rebake.test_retakes import Job, changed
from tests.support.bakes import agents, each_frame, joint_paths, keys_of
from tests.support.made_clips import walk, write_bvh
from tests.support.paths import FIRST_VERSIONS
from vh_addon.animation.keys import bake_hash
from vh_addon.blender.bake import rig_baking
from vh_addon.blender.utils.armatures import editing
from vh_addon.maths.rotations import Z, compose, from_axis_angle

SHOT = (FIRST_VERSIONS / "locked" / "shot.yaml").read_text()
EVERYONE = ["back 000", "idle 000", "out 000", "out 001"]
BOX = "o Box\n" + "".join(f"v {{x{x}}} {{top}} {{y{y}}}\n" for x, y in ("00", "01", "11", "10")) + "f 5 6 7 8\n"


@pytest.fixture
def upgrade(monkeypatch):
    """Return what installs a release that turns both elbows further, under the same or another version."""

    def install():
        pose = rig_baking.pose_agent

        def posed(take, agent, casting, *more):
            performance = pose(take, agent, casting, *more)
            rotations, names = performance.channels.rotations, casting.variant.asset.bones.names
            for bone in (names.index("l_elbow"), names.index("r_elbow")):
                rotations[:, bone] = compose(rotations[:, bone], from_axis_angle(Z, np.array(0.2)))
            return performance

        monkeypatch.setattr(rig_baking, "pose_agent", posed)
        monkeypatch.setattr(bake_hash, "_POSING", bake_hash._POSING[1:])
        bake_hash.posing_hash.cache_clear()

    yield install
    bake_hash.posing_hash.cache_clear()


class OldJob(Job):
    def update(self, more="", *flags, text=SHOT):
        return self.bake(more, "--update", *flags, text=text)


@pytest.fixture(params=["the first release", "today's"])
def job(request, tmp_path, upgrade):
    """A bake, open, of which `first` has the keys. The release has changed since."""
    shutil.copytree(FIRST_VERSIONS / "locked", tmp_path, dirs_exist_ok=True)
    job = OldJob(tmp_path)
    if request.param == "today's":
        job.bake(text=SHOT)
    else:
        (tmp_path / "baked.blend").rename(job.blend)
        bpy.ops.wm.open_mainfile(filepath=str(job.blend))
    job.first = {obj.name: keys_of(obj) for obj in agents()}
    upgrade()
    return job


def until(keys, last):
    """Each curve's keys before a frame."""
    curves = {name: np.frombuffer(each, np.float32).reshape(-1, 2) for name, each in keys[0].items()}
    return {name: each[each[:, 0] < last].tolist() for name, each in curves.items()}


def test_the_locked_keep_their_keys_and_edits_through_updates_until_they_are_let_go(job, capfd):
    rig = bpy.data.objects["out 000"]
    key = move_key(rig.animation_data.action)
    with editing(rig):
        rig.data.edit_bones["r_elbow"].name = "Elbow"
    job.save()
    first = {obj.name: keys_of(obj) for obj in agents()}
    assert changed(first, job.update("lock: all")) == []
    assert "Locks keep the keys that another release gave to 4 agents" in "".join(capfd.readouterr())
    assert changed(first, job.update("retake: back", "--seed", 5)) == ["back 000"]
    assert changed(first, job.update("lock: [out 0, idle]", "--seed", 6)) == ["back 000", "out 001"]
    assert not spared() and "Locks keep" not in "".join(capfd.readouterr())
    free = job.update("", "--seed", 6)
    assert changed(first, free) == EVERYONE and has_key(spared()["out 000 edited"], key) and len(spared()) == 1
    assert "which no lock holds" in "".join(capfd.readouterr())


@pytest.mark.long
def test_with_no_lock_everyone_gets_the_new_motion(job):
    updated = job.update("", "--save-take", "one")
    assert changed(job.first, updated) == EVERYONE and not spared()
    job.blend.unlink()
    assert updated == job.bake("take: one", text=SHOT)


def test_keys_of_the_first_release_are_kept_aside_as_an_edit_may_leave_no_trace(tmp_path, upgrade, capfd):
    shutil.copytree(FIRST_VERSIONS / "locked", tmp_path, dirs_exist_ok=True)
    job = OldJob(tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    rig = bpy.data.objects["back 000"]
    key = move_key(rig.animation_data.action)
    for curve in rig.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        curve.update()
    job.save()
    upgrade()
    job.update("lock: all")
    job.update("lock: out")
    assert has_key(bpy.data.actions["back 000 old"], key) and "'Old keys'" in "".join(capfd.readouterr())
    bpy.data.collections.remove(bpy.data.collections["Old keys"])
    assert not bpy.data.actions["back 000 old"].users


@pytest.mark.parametrize(
    ("note", "who", "why"),
    [
        ("{agent: out 1, delay: 6}", "out 001", "take"),
        ("{agent: out 1, character: giant}", "out 001", "character"),
        ("{agent: idle 0, look_at: [-3, 0, 1], frames: [20, 40]}", "idle 000", "note"),
    ],
)
def test_a_new_note_gives_its_agent_alone_the_new_motion_and_says_so(job, capfd, note, who, why):
    assert changed(job.first, job.update(f"  - {note}\n  - {{agent: back 0, hero: true}}\nlock: all")) == [who]
    assert f"'{who}' (its {why} has changed)" in "".join(capfd.readouterr())


def test_a_change_to_the_set_counts_only_under_the_feet(job, capfd):
    floor = job.shot.with_name("set.obj")
    plain = floor.read_text()
    floor.write_text(plain + BOX.format(x0=6, x1=8, y0=6, y1=8, top=0.05))
    assert changed(job.first, job.update("lock: all")) == []
    floor.write_text(plain + BOX.format(x0=-1, x1=1, y0=-5, y1=-3, top=0.05))
    assert changed(job.first, job.update("lock: all")) == ["idle 000"]
    assert "'idle 000' (its set has changed)" in "".join(capfd.readouterr())


@pytest.mark.parametrize(("more", "last", "seam"), [("lock: all", 90, 48), ("lock: {before: 30}\nseed: 4", 48, 30)])
def test_old_keys_lead_into_the_new_motion_where_the_lock_or_the_bake_ends(job, capfd, more, last, seam):
    text = SHOT.replace("[1, 48]", f"[1, {last}]").replace("goal: a}", "goal: c}")
    key = move_key(bpy.data.objects["out 001"].animation_data.action)
    job.save()
    first = {obj.name: keys_of(obj) for obj in agents()}
    joined = job.update(more, text=text)
    for name in EVERYONE:
        assert until(first[name], seam - 1).items() <= until(joined[name], seam - 1).items()
    assert "lead into today's motion" in "".join(capfd.readouterr()) and "pop" not in job.kinds()
    assert has_key(bpy.data.objects["out 001"].animation_data.action, key)
    wrists = joint_paths(bpy.data.objects["back 000"], "l_radiocarpal")[0]
    assert np.linalg.norm(np.diff(wrists, 2, axis=0), axis=1)[seam - 4 :].max() < 0.05
    assert job.update(more, text=text) == joined


@pytest.mark.long
def test_a_shot_that_is_cut_short_and_a_take_that_is_baked_as_it_was(job):
    assert changed(job.first, job.update("lock: all", "--save-take", "one")) == []
    assert changed(job.first, job.update("take: one")) == []
    assert changed(job.first, job.update("take: one\nlock: all", text=SHOT.replace("[1, 48]", "[1, 30]"))) == []
    assert changed(job.first, job.update("take: one\nlock: all")) == []


@pytest.mark.long
def test_faces_and_what_is_carried_stay_with_the_keys(tmp_path, upgrade):
    shutil.copytree(FIRST_VERSIONS / "story", tmp_path, dirs_exist_ok=True)
    job, text = Job(tmp_path), (tmp_path / "shot.yaml").read_text()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    job.save()

    def rest():
        face = next(obj for obj in bpy.data.objects["host 000"].children if obj.type == "MESH").data.shape_keys
        return [
            ([key.value for key in face.key_blocks], bpy.data.objects["cup.001"].matrix_world.copy())
            for _ in each_frame()
        ]

    def grips():
        porter, cup = bpy.data.objects["porter 000"], bpy.data.objects["cup.001"]
        wrists = joint_paths(porter, "l_radiocarpal", "r_radiocarpal")[:, 40:]
        cups = np.array([cup.matrix_world.translation[:] for _ in each_frame()])[40:]
        return np.ptp(np.linalg.norm(wrists - cups, axis=2), axis=1).min()

    first, before = {obj.name: keys_of(obj) for obj in agents()}, rest()
    upgrade()
    for _ in range(2):
        assert job.bake("lock: all", "--update", text=text) == first and rest() == before
    job.bake("lock: all", "--update", text=text.replace("[1, 72]", "[1, 90]"))
    assert rest()[:72] == before and grips() < 1e-3
    assert changed(first, job.bake("", "--update", text=text)) == ["host 000", "porter 000"]
    assert rest() != before and grips() < 1e-3


@pytest.mark.long
def test_an_edited_clip_and_a_new_gait_reach_a_locked_rig(tmp_path, upgrade, capfd):
    job = OldJob(tmp_path)
    shutil.copy(FIRST_VERSIONS / "locked" / "set.obj", tmp_path)
    text = SHOT.replace("giant: {height: 2.4}", "giant: {clips: {walk: walk.bvh}}").replace(
        "goal: a}", "goal: a, character: giant}"
    )
    write_bvh(tmp_path / "walk.bvh", walk())
    first = job.bake(text=text)
    upgrade()
    assert changed(first, job.update("lock: all", text=text)) == []
    write_bvh(tmp_path / "walk.bvh", walk(elbows=50))
    assert changed(first, job.update("lock: all", text=text)) == ["back 000"]
    assert "'back 000' (its character has changed)" in "".join(capfd.readouterr())
    assert changed(first, job.update("lock: all", text=text.replace("do: wave", "do: wave, gait: tired"))) == [
        "back 000",
        "out 000",
        "out 001",
    ]
