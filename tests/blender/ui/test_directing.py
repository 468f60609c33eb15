"""Takes, locks and notes, through the sidebar's operators."""

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support.blender.staging import add_box, new_scene
from tests.support.little_rig import add_object
from vh_addon import cli
from vh_addon.base.progress import finish
from vh_addon.blender.scene.place_objects import add_drawn_place
from vh_addon.blender.shot.reading import read_scene_shot
from vh_addon.blender.stored.baked_agents import agents_among
from vh_addon.blender.ui.operators import baking
from vh_addon.blender.ui.operators.locks import VH_OT_retake
from vh_addon.blender.viewport.live import LIVE
from vh_addon.shot.notes import Lock, Member

vh, LAST = bpy.ops.vh, 36
# The second group's name is also how agent 2 of the first is written.
A0, A1, A2, B0 = EVERYONE = [*(Member("Group", number) for number in range(3)), Member("Group 2", 0)]


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    vh_addon.register()
    scene = new_scene()
    scene.frame_end, scene.camera = LAST, add_object("Lens", bpy.data.cameras.new("Lens"))
    add_box("Statue", at=(0, 10, 0))
    for count in (3, 1):
        vh.add_group()
        scene.vh.groups[-1].count = count
    vh.bake()
    vh.keep_take(name="First")
    path = tmp_path_factory.mktemp("directing") / "baked.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    yield path
    vh_addon.unregister()


@pytest.fixture
def scene(baked):
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    return bpy.context.scene


def agents():
    return agents_among(bpy.context.scene.objects)


def click(*members, also=()):
    """On a mesh of each."""
    wanted = [*(agents()[member].parts[0] for member in members), *also]
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in wanted)


def spots(frame=LAST):
    bpy.context.scene.frame_set(frame)
    return {member: tuple(agent.armature.location.xy) for member, agent in agents().items()}


def changed(before, frame=LAST):
    after = spots(frame)
    return {member for member in before | after if before.get(member) != after.get(member)}


def bake():
    return finish(baking.bake_steps())[1]


def assert_previewed_as_baked():
    bpy.context.scene.vh_preview.show, LIVE.is_compiled = True, True
    if LIVE.session:
        LIVE.session.suspect_all()
    LIVE.tick()
    while LIVE.progress:
        LIVE.tick()
    take = LIVE.session_of(bpy.context.scene).picture.take
    moment = take.at(LAST)
    seen = {take.member(agent): moment.position[agent, :2] for agent in np.flatnonzero(moment.present)}
    assert seen.keys() == (baked := spots()).keys()
    assert np.allclose([seen[member] for member in baked], list(baked.values()), atol=0.01)


def test_a_kept_take_says_what_has_changed_and_bakes_as_it_was(scene):
    first, take = spots(), bpy.data.texts["First"]
    assert (take["vh_contents"], take["vh_changes"]) == (f"4 agents, frames 1 to {LAST}, seed 0", "")
    scene.vh.seed, scene.vh.groups[0].count = 4, 1
    vh.bake()
    vh.refresh_takes()
    assert take["vh_changes"] == "group 'Group', seed"
    vh.use_take(take="first")
    assert not changed(first)
    assert_previewed_as_baked()
    vh.leave_take()
    vh.bake()
    assert changed(first) == set(EVERYONE)


def test_a_kept_take_that_knows_an_old_name_says_so(scene):
    thing = scene.vh.things.add()
    thing.name, thing.object = "statue", scene.objects["Statue"]
    vh.bake()
    vh.keep_take(name="One")
    scene.objects["Statue"].name = "Bust"
    with pytest.raises(RuntimeError, match="take 'One', with the names that things had"):
        vh.use_take(take="One")


def test_takes_are_renamed_exported_deleted_and_imported(scene, tmp_path):
    first = spots()
    vh.keep_take()
    for name, mistake in (("FIRST", "already"), ("a/b", "cannot name"), ("x.vhtake", "cannot name")):
        with pytest.raises(RuntimeError, match=mistake):
            vh.rename_take(take="Take 2", name=name)
    vh.use_take()
    vh.rename_take(name="Approved")
    assert read_scene_shot(scene).take == "Approved"
    vh.export_take(filepath=str(tmp_path / "Sent"))
    vh.delete_take()
    assert read_scene_shot(scene).take is None and scene.vh.shown_take.name == "First"
    (tmp_path / "cut.vhtake").write_bytes((tmp_path / "Sent.vhtake").read_bytes()[:900])
    with pytest.raises(RuntimeError, match="damaged"):
        vh.import_take(filepath=str(tmp_path / "cut.vhtake"))
    scene.vh.seed = 3
    vh.import_take(filepath=str(tmp_path / "Sent.vhtake"))
    vh.use_take(take="Sent")
    assert not changed(first)


@pytest.mark.parametrize("by_lock", [False, True])
def test_an_exported_shot_brings_its_take(scene, tmp_path, by_lock):
    def trajectories(name):
        vh.export_shot(filepath=str(tmp_path / f"{name}.yaml"))
        return ["simulate", str(tmp_path / f"{name}.yaml"), "--trajectories", str(tmp_path / f"{name}.csv")]

    plain = trajectories("plain")
    scene.vh.seed, scene.vh.lock.others, scene.vh.take = 8, by_lock, None if by_lock else bpy.data.texts["First"]
    assert [cli.main(command) for command in (plain, trajectories("kept"))] == [0, 0]
    assert (tmp_path / "kept.csv").read_text() == (tmp_path / "plain.csv").read_text()


def test_each_retake_changes_only_those_who_are_chosen(scene):
    for member in (A2, A2, A0):
        before = spots()
        click(member)
        vh.retake()
        assert changed(before) == {member}
        assert bpy.context.selected_objects == [agents()[member].parts[0]]
    assert scene.vh.seed == 3 and "(0 keyed again, 4 kept)" in bake()
    assert_previewed_as_baked()
    before, scene.vh.groups[1].speed_max = spots(), 0.5
    vh.retake(group=True)
    assert changed(before) == {B0} and scene.vh.seed == 3


def test_an_edit_of_the_set_between_bakes_is_noticed(scene):
    bake()
    before, middle = spots(), spots(LAST // 2)[A0]
    add_box("Crate", size=(0.5, 0.5, 1), at=(*middle, 0))
    bake()
    assert A0 in changed(before)
    bpy.data.objects["Crate"].location.y += 15
    bake()
    assert np.hypot(*np.subtract(spots(LAST // 2)[A0], middle)) < 0.1


def test_a_cancelled_retake_changes_no_setting(scene):
    class Retake:
        def members(self, _context):
            return [A0]

    steps = VH_OT_retake.steps(Retake())
    while not scene.vh.seed:
        next(steps)
    steps.close()
    assert scene.vh.seed == 0 and not scene.vh.lock.is_set


def test_locks_hold_through_a_new_seed_and_a_new_name(scene):
    before, scene.vh.active_group = spots(), 0
    vh.lock(group=True)
    vh.unlock(agent=1)
    assert read_scene_shot(scene).lock == Lock(agents=(A0, A2))
    vh.select_locked()
    assert set(agents_among(bpy.context.selected_objects)) == {A0, A2}
    vh.note_retime(agent=1, delay=3)
    scene.vh.seed, scene.vh.groups[0].name = 5, "Guests"
    vh.bake()
    after = spots()
    assert [after[Member("Guests", number)] == before[Member("Group", number)] for number in range(3)] == [1, 0, 1]
    assert read_scene_shot(scene).notes[0].agent == ("Guests", 1)


def test_everyone_is_locked_before_a_frame(scene):
    late, early = spots(), spots(10)
    scene.frame_set(12)
    vh.lock_before()
    scene.vh.groups[0].goal.location.y += 9
    vh.bake()
    assert not changed(early, 10) and changed(late) >= {A0, A1, A2}
    vh.clear_locks()
    assert read_scene_shot(scene).lock is None


def test_what_is_gone_stops_no_bake(scene):
    click(A2, B0)
    vh.lock()
    vh.note_remove()
    vh.note_path(agent=0)
    vh.note_look(agent=1, at="OBJECT", target="Statue")
    for obj in (scene.vh.notes[2].path, scene.objects["Statue"]):
        scene.collection.objects.unlink(obj)
    vh.lock(agent=0)
    vh.remove_group()
    scene.vh.groups[0].count = 2
    vh.clear()
    vh.bake()
    assert set(agents()) == {A0, A1} and len(scene.vh.notes) == 4


def test_remove_mute_and_delete(scene):
    before = spots()
    click(A2)
    vh.note_remove()
    assert "(0 keyed again, 3 kept)" in bake() and changed(before) == {A2}
    assert_previewed_as_baked()
    scene.vh.active_note = 0
    assert scene.vh_preview.agent == 2
    scene.vh.notes[0].mute = True
    assert "(1 keyed again, 3 kept)" in bake() and not changed(before)
    scene.vh.active_note = 0
    assert bpy.context.object == agents()[A2].armature
    vh.delete_note(index=0)
    assert not scene.vh.notes


def test_move_puts_an_agent_on_the_cursor_however_often_it_is_pressed(scene):
    before = spots(20)
    scene.vh_preview.agent = 1
    for scene.cursor.location in ((9, 9, 0), (-4, -7, 0), (-4, -7, 1)):
        vh.note_move()
    vh.bake()
    assert changed(before, 20) == {A1} and spots(20)[A1] == pytest.approx((-4, -7), abs=0.02)
    assert len(scene.vh.notes) == 1


def test_a_redrawn_path_is_walked_and_goes_with_its_note(scene):
    before, start = spots(), spots(1)
    click(A0)
    vh.note_path()
    curve = bpy.context.object
    assert tuple(curve.location.xy) == pytest.approx(start[A0], abs=0.01)
    for number, point in enumerate(curve.data.splines[0].points):
        point.co.xy = (0, 2 * number)
    drawn = add_drawn_place(scene, "Drawn", "PATH", [(*start[B0], 0), (start[B0][0], 9, 0)])
    del drawn["vh_place"]
    click(B0, also=[drawn])
    vh.note_path()
    vh.bake()
    assert changed(before) == {A0, B0}
    for member in (A0, B0):  # each turns on the spot first
        across, along = np.subtract(spots()[member], start[member])
        assert abs(across) < 0.05 < along
    vh.delete_note(index=1)
    vh.delete_note(index=0)
    assert [name for name in scene.objects.keys() if "path" in name or name == "Drawn"] == ["Drawn"]  # noqa: SIM118


def test_looks_characters_and_heroes_key_only_their_agents(scene):
    before = spots()
    vh.add_character(source="MANNEQUIN", name="Giant")
    giant, scene.vh.groups[1].cast[0].character = scene.vh.characters[0], "mannequin"
    giant.use_height, giant.height_min, giant.height_max = True, 2.5, 2.5
    vh.note_look(agent=0, at="OBJECT", target="Statue")
    vh.note_look(agent=0, at="CAMERA", use_frames=True, first=20, last=30)
    vh.note_character(agent=1, character="giant")
    vh.note_hero(agent=2)
    assert not read_scene_shot(scene).things
    assert "(2 keyed again, 2 kept)" in bake() and not changed(before)
    assert agents()[A1].armature.scale.z > 1.2 * agents()[A0].armature.scale.z
    scene.vh.groups[0].name = "Stars"
    vh.bake()
    assert [obj.name for obj in agents()["Stars", 0].objects] == ["Stars 000", "Stars 000 body"]
    assert agents()["Stars", 2].armature.users_collection[0].name == "Heroes" and len(agents()) == 4


def test_a_swapped_clip_keys_one_agent(scene, data):
    vh.note_clip(agent=0, file=str(data / "motions" / "walk_02_01.bvh"))
    assert "(1 keyed again, 3 kept)" in bake()


@pytest.mark.parametrize(
    ("operator", "options", "mistake"),
    [
        ("note_remove", {}, "No agent is chosen"),
        ("note_hero", {"agent": 4}, "from 0 to 3"),
        ("note_character", {"agent": 0, "character": "manequin"}, "mannequin"),
        ("note_clip", {"agent": 0, "file": "gone.bvh"}, "not found"),
        ("note_look", {"agent": 0, "at": "OBJECT", "target": "Statu"}, "Statue"),
        ("note_move", {"agent": 0}, "Frame 99 does not show Group 0"),
    ],
)
def test_a_note_that_cannot_be_given_is_not_written(scene, operator, options, mistake):
    scene.frame_set(99)
    with pytest.raises(RuntimeError, match=mistake):
        getattr(vh, operator)(**options)
    assert not scene.vh.notes
