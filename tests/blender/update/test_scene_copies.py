"""Each scene bakes alone."""

import bpy
import pytest

from tests.blender.rebake.test_housekeeping import add_collection, bake_again
from tests.support.bakes import agents, keys_of
from tests.support.blender.staging import add_box, new_scene
from tests.support.snapshots import open_file
from vh_addon.blender.nodes.documents import document_to_tree
from vh_addon.blender.scene.place_objects import add_place
from vh_addon.blender.shot.reading import read_scene_shot
from vh_addon.blender.stored.report import stored_text
from vh_addon.blender.stored.takes import baked_take
from vh_addon.blender.ui.operators.baking import bake_steps

vh = bpy.ops.vh


@pytest.fixture
def baked(scene):
    scene.frame_end = 8
    vh.add_group(name="Folk")
    scene.vh.groups[0].count = 3
    vh.note_hero(agent=2)
    vh.bake()
    return scene


def crowd_of(scene):
    rigs = sorted((obj for obj in scene.objects if "vh_agent" in obj), key=lambda obj: obj["vh_agent"])
    people = [(rig["vh_agent"], rig["vh_group"], keys_of(rig), rig.children[0].modifiers.keys()) for rig in rigs]
    return people, stored_text(scene), baked_take(scene).content


def copy_scene(kind):
    bpy.ops.scene.new(type=kind)
    return bpy.context.scene


WORK = {
    "bake": bake_again,
    "clear": lambda _scene: vh.clear(),
    "take back the hero": lambda _scene: (vh.delete_note(index=0), vh.bake()),
    "rename": lambda scene: setattr(scene.vh.groups[0], "name", "Other"),
}


@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize(("kind", "in_copy"), [("LINK_COPY", True), ("LINK_COPY", False), ("FULL_COPY", True)])
def test_work_in_one_scene_leaves_the_other_s_crowd(baked, kind, in_copy, work):
    agents()[0].children[0].modifiers.new("Smooth", "SUBSURF")
    before, rigs, copy = crowd_of(baked), agents(), copy_scene(kind)
    worked, other = (copy, baked) if in_copy else (baked, copy)
    bpy.context.window.scene = worked
    WORK[work](worked)
    assert crowd_of(other) == before
    assert work == "clear" or (crowd_of(worked) != before and crowd_of(worked)[0][0][3] == ["Armature", "Smooth"])
    bpy.context.window.scene = other
    vh.bake()
    assert crowd_of(other)[0] == before[0] and (other == copy or agents() == rigs)


def test_a_linked_copy_keeps_its_collections_and_what_hangs_from_its_crowd(baked):
    crowd, rig = bpy.data.collections["Crowd"], agents()[0]
    anim = add_collection(baked, "Anim", [hat := add_box("Hat", (0.1, 0.1, 0.1), parent=rig)])
    anim.children.link(crowd)
    baked.collection.children.unlink(crowd)
    before, copy = crowd_of(baked), copy_scene("LINK_COPY")
    copy.view_layers[0].layer_collection.children["Anim"].children["Crowd"].holdout = True
    bake_again(copy)
    assert crowd_of(baked) == before and anim.children[:] == [crowd] and hat.parent == rig
    assert copy.view_layers[0].layer_collection.children["Anim.001"].children[0].holdout
    assert copy.objects["Hat.001"].parent == agents()[0] != rig and "Floor" in copy.objects


def test_copied_settings_start_with_no_crowd(baked):
    before, copy = crowd_of(baked), copy_scene("EMPTY")
    for obj in baked.objects:
        if obj.name in ("Floor", "Start", "Goal", "Folk 000", "Folk 000 body"):
            copy.collection.objects.link(obj)
    bake_again(copy)
    vh.clear()
    assert crowd_of(baked) == before


def test_a_linked_copy_s_bake_that_is_cancelled_changes_nothing(baked):
    copy_scene("LINK_COPY").vh.seed += 1
    before, steps = open_file(), bake_steps()
    assert any(progress.stage == "Posing and keying" for progress in steps)
    steps.close()
    assert open_file() == before


def with_tree(scene, document):
    group = scene.vh.groups[0]
    group.goal, group.behaviour = None, "NODES"
    group.tree = document_to_tree(document, "Walk", scene.objects.get)
    return group.tree


def goals(scene):
    bpy.context.window.scene = scene
    vh.bake()
    return read_scene_shot(scene).source.text.replace('"', "")


@pytest.mark.parametrize("renamed", [False, True])
def test_a_full_copy_s_tree_means_its_own_places_and_objects(baked, renamed):
    add_box("Statue", at=(0, 9, 0))
    tree = with_tree(baked, {"do": [{"go_to": "Goal"}, {"look_at": "Statue"}]})
    vh.bake()
    before, copy = crowd_of(baked)[0], copy_scene("FULL_COPY")
    goal = copy.objects["Goal.001"]
    goal.name, goal.location = "Exit" if renamed else goal.name, (-9, 0, 0)
    assert f"go_to: {goal.name}" in (text := goals(copy)) and "Statue.001" in text
    assert crowd_of(copy)[0] != before and copy.vh.groups[0].tree == tree
    assert "go_to: Goal," in goals(baked) and crowd_of(baked)[0] == before


def test_a_full_copy_s_script_and_trigger_go_by_the_original_s_names(baked):
    vh.add_object(kind="TRIGGER")
    baked.vh.things[0].object.name = "Mat"
    with_tree(
        baked, {"states": {"idle": {"transitions": [{"when": {"event": "Mat"}, "to": "glad"}]}, "glad": {"do": "wave"}}}
    )
    vh.add_group(name="Nancy")
    nancy = baked.vh.groups[1]
    nancy.count, nancy.goal, nancy.script = 1, None, bpy.data.texts.new("Script")
    add_box("Statue", at=(0, 9, 0))
    nancy.script.from_string("Nancy walks to the start and looks at the mat. She looks at the statue.")
    vh.bake()
    before = crowd_of(baked)[0]
    copy = copy_scene("FULL_COPY")
    vh.bake(everyone=True)
    assert crowd_of(copy)[0] == before


def test_a_place_that_only_the_other_scene_has_is_named_with_a_remedy_that_spares_it(baked):
    copy = copy_scene("FULL_COPY")
    add_place(baked, "Bar")
    bpy.context.window.scene = baked
    group = copy.vh.groups[0]
    group.goal, group.behaviour, group.tree = None, "NODES", with_tree(baked, {"do": {"go_to": "Bar"}})
    bpy.context.window.scene = copy
    with pytest.raises(RuntimeError, match=r"'Bar' is in scene 'Scene', which shares this behaviour"):
        vh.bake()


def test_a_group_s_new_name_does_not_reach_another_scene_s_tree(baked):
    vh.add_group(name="Guide")
    baked.vh.groups[1].count = 1
    tree = with_tree(baked, {"states": {"watching": {"do": {"look_at": "Guide"}}}})
    copy = copy_scene("FULL_COPY")
    copy.vh.groups[1].name = "Leader"
    assert "look_at: Leader" in goals(copy) and "look_at: Guide" in goals(baked)
    assert baked.vh.groups[0].tree == tree != copy.vh.groups[0].tree


@pytest.mark.parametrize("how", ["append", "link", "append to a file that was saved from it", "append a rig"])
def test_another_shot_s_heroes_and_rigs_are_not_ours(baked, tmp_path, how):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"), copy=True)
    scene = baked if "saved" in how else new_scene()
    if scene != baked or not scene.vh.groups:
        scene.frame_end = 8
        vh.add_group(name="Folk")
        scene.vh.groups[0].count = 3
    bake_again(scene)
    with bpy.data.libraries.load(str(tmp_path / "other.blend"), link=how == "link") as (_, taken):
        taken.collections, taken.objects = (
            ([], ["Folk 002", "Folk 000", "Folk 000 body"]) if "rig" in how else (["Heroes"], [])
        )
    for collection in taken.collections:
        scene.collection.children.link(collection)
    for obj in taken.objects:
        bpy.data.collections["Crowd"].objects.link(obj)
    guests = {*taken.objects, *taken.collections, *(obj for each in taken.collections for obj in each.objects)}
    uids = {each.session_uid for each in guests}

    def as_they_are():
        found = {key: value for key, value in open_file().items() if key[2] in uids}
        return {key: value | {"users_collection": None} for key, value in found.items()}

    before = as_they_are()
    vh.bake()
    if not scene.vh.notes:
        vh.note_hero(agent=2)
    bake_again(scene)
    own = [rig for rig in agents() if rig not in guests]
    assert [rig["vh_agent"] for rig in own] == [0, 1, 2] and "vh_hero" in own[2]
    vh.clear()
    assert as_they_are() == before and guests <= {*scene.objects, *scene.collection.children}
