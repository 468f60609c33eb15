import bpy
import pytest

import vh_addon
from tests.support.paths import DATA
from vh_addon.base.errors import InputError
from vh_addon.blender import modal_jobs
from vh_addon.blender.props.characters import JOINT_NAMES
from vh_addon.blender.shot.reading import read_blend_shot, read_scene_shot
from vh_addon.blender.ui.operators import baking
from vh_addon.character.skeleton import JOINTS
from vh_addon.shot.model import MANNEQUIN
from vh_addon.shotfile.readers.shot import read_shot

CHARACTERS = DATA / "characters"
needs_characters = pytest.mark.skipif(not CHARACTERS.is_dir(), reason="../shared/data/characters is absent")

SHOT = """
version: 1
scene: set.blend
frames: [1, 12]
fps: 24
characters:
  Rig:
    armature: Rig
    height: [1.7, 1.9]
    clips: [auto, {idle: Rest, walk: {file: moves.glb, action: Stroll, weight: 0.3}}]
    bones: {vl5: none, l_hip: Bone}
    meshes: [Cap, none]
    materials: [[Shirt, Red, Blue]]
    props: [{object: Cap, bone: skullbase, chance: 0.3}, {file: moves.glb, bone: r_radiocarpal}]
  woman:
    file: woman.glb
    armature: Skeleton
    clips: {walk: Walk}
    meshes: [[Hat, none], [Coat, Cape]]
    materials: [Skin, Tan]
    props: {object: Bag, bone: r_radiocarpal}
  mannequin: {clips: {walk: moves.glb}}
places:
  Start: {at: [0, 0, 0], radius: 2}
  Goal: {at: [6, 0, 0], radius: 2}
groups:
  - {name: Group, count: 10, spawn: Start, goal: Goal, character: {Rig: 0.7, woman: 1, mannequin: 1}}
  - {name: others, count: 10, spawn: Goal, goal: Start}
"""


@pytest.fixture
def scene():
    vh_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 12
    bpy.ops.mesh.primitive_plane_add(size=30)
    yield bpy.context.scene
    vh_addon.unregister()


def add_object(name, parent=None):
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.parent = parent
    bpy.context.scene.collection.objects.link(obj)
    return obj


@pytest.fixture
def rig(scene):
    bpy.ops.object.armature_add()
    bpy.context.object.name = "Rig"
    return bpy.context.object


def active():
    settings = bpy.context.scene.vh
    return settings.characters[settings.active_character]


def add(kind, **values):
    bpy.ops.vh.add_entry(kind=kind)
    entry = getattr(active(), kind.lower())[-1]
    for name, value in values.items():
        setattr(entry, name, value)


def cast(group=0):
    return [(one.name, weight) for one, weight in read_scene_shot(bpy.context.scene).groups[group].cast]


def set_up_rig(rig):
    bpy.ops.vh.add_character()
    character, cap = active(), add_object("Cap", rig)
    character.use_height, character.height_min = True, 1.7
    add("CLIPS", role="Idle", action=bpy.data.actions.new("Rest"))
    add("MESHES")
    character.meshes[0].object = cap
    add("MATERIALS")
    bpy.ops.vh.add_entry(kind="MATERIALS", set=1)
    for choice, name in zip(character.materials, ("Shirt", "Red", "Blue"), strict=True):
        choice.material = bpy.data.materials.new(name)
    add("PROPS", object=cap, bone="skullbase", chance=0.3)
    character.joints["vl5"].use, character.joints["l_hip"].bone = False, "Bone"


def test_panel_and_yaml_give_the_same_characters(scene, rig, tmp_path):
    for name in ("moves.glb", "woman.glb"):
        (tmp_path / name).touch()
    set_up_rig(rig)
    add("CLIPS", file="//moves.glb", action_name="Stroll", weight=0.3)
    add("PROPS", file="//moves.glb")
    bpy.ops.vh.add_character(filepath=str(tmp_path / "woman.glb"))
    woman = active()
    woman.armature_name, woman.auto_clips = "Skeleton", False
    add("CLIPS", action_name="Walk")
    add("MESHES")
    add("MESHES")
    for choice, name in zip(woman.meshes, ("Hat", "", "Coat", "Cape"), strict=True):
        choice.object_name = name
    add("MATERIALS", material_name="Tan")
    woman.materials[0].material_name = "Skin"
    add("PROPS", object_name="Bag")
    bpy.ops.vh.add_character(source="MANNEQUIN")
    add("CLIPS", file="//moves.glb")
    scene.vh.groups[0].cast[0].weight = 0.7
    bpy.ops.vh.add_group(name="others")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    (tmp_path / "shot.yaml").write_text(SHOT)
    vh_addon.unregister()

    assert read_blend_shot(tmp_path / "set.blend") == read_shot(tmp_path / "shot.yaml")


def test_renaming_breaks_nothing(scene, rig):
    set_up_rig(rig)
    for block in (rig, bpy.data.objects["Cap"], bpy.data.actions["Rest"], bpy.data.materials["Red"], active()):
        block.name = f"New {block.name}"
    (character,) = read_scene_shot(scene).characters
    assert character.name == character.armature == scene.vh.groups[0].cast[0].character == "New Rig"
    assert (character.clips[0].action, character.props[0].object) == ("New Rest", "New Cap")
    assert (character.meshes, character.materials) == ((("New Cap", ""),), (("Shirt", "New Red", "Blue"),))


@pytest.mark.parametrize("relation", ["skin", "child", "holder"])
def test_the_armature_is_found_from_what_is_selected(scene, rig, relation):
    selected = add_object("Part", rig if relation == "child" else None)
    if relation == "skin":
        selected.modifiers.new("Armature", "ARMATURE").object = rig
    elif relation == "holder":
        rig.parent = selected
    rig.select_set(False)
    bpy.context.view_layer.objects.active = selected
    bpy.ops.vh.add_character()
    assert active().armature == rig and active().auto_clips
    assert cast() == [("Rig", 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "No rigged character is selected"),
        ({"source": "FILE"}, "has no file"),
        ({"filepath": "gone.glb"}, "'gone.glb', which was not found"),
        ({"filepath": "man.obj"}, "not a kind that can be read"),
    ],
)
def test_a_refused_character_adds_nothing(scene, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.vh.add_character(**arguments)
    assert not scene.vh.characters and not scene.vh.groups


def test_editing_a_cast(scene, rig):
    bpy.ops.vh.add_character()
    bpy.ops.vh.add_character()
    bpy.ops.vh.add_entry(kind="CAST")
    assert cast() == [("Rig", 1), ("Rig 2", 1), ("mannequin", 1)]
    members = scene.vh.groups[0].cast
    members[2].character, members[1].character = "rig", "nobody"
    assert cast() == [("Rig", 2), ("Rig 2", 1)]
    scene.vh.active_character = 0
    bpy.ops.vh.remove_character()
    assert cast() == [("Rig 2", 1)]
    members[0].weight = 0
    with pytest.raises(InputError, match="nobody plays group 'Group'"):
        cast()
    with pytest.raises(RuntimeError, match="no entry 1"):
        bpy.ops.vh.remove_entry(kind="CAST", index=1)
    bpy.ops.vh.remove_entry(kind="CAST", index=0)
    active().armature = None  # half set up, but in no cast
    assert read_scene_shot(scene).characters == [MANNEQUIN]


def test_every_mistake_is_reported_at_once(scene, rig):
    bpy.ops.vh.add_character()
    for kind in ("CLIPS", "MESHES", "MATERIALS", "PROPS"):
        add(kind)
    add("CLIPS", file="//gone.bvh")
    scene.collection.objects.unlink(rig)
    with pytest.raises(InputError) as raised:
        read_scene_shot(scene)
    causes = ("was deleted", "nothing to play", "was not found", "mesh set", "material set", "nothing to carry")
    for cause, mistake in zip(causes, raised.value.mistakes, strict=True):
        assert "character 'Rig'" in mistake and cause in mistake


def test_the_panel_lists_the_skeletons_joints():
    assert JOINT_NAMES == JOINTS


@needs_characters
def test_finding_and_correcting_bones(scene):
    bpy.ops.import_scene.gltf(filepath=str(CHARACTERS / "Mannequiny.glb"))
    bpy.ops.vh.add_character()
    bpy.ops.vh.find_bones()
    joints = active().joints
    assert joints["l_knee"].bone == "calf.l"
    assert read_scene_shot(scene).characters[0].bones == ()
    joints["l_knee"].bone = "no such bone"
    for operator in (bpy.ops.vh.find_bones, bpy.ops.vh.check):
        with pytest.raises(RuntimeError, match="no such bone"):
            operator()
    joints["l_knee"].bone, joints["l_metatarsophalangeal"].use = "", False
    bpy.ops.vh.find_bones()
    assert joints["l_knee"].bone == "calf.l"
    active().armature = None
    assert not joints["l_knee"].bone


@needs_characters
def test_an_imported_character_bakes_at_once_and_can_be_drawn_meanwhile(scene):
    bpy.ops.import_scene.gltf(filepath=str(CHARACTERS / "Mannequiny.glb"))
    bpy.ops.vh.add_character()
    scene.vh.groups[0].count = 2
    run = modal_jobs.ModalJob(bpy.context, baking.bake_steps())
    with pytest.raises(StopIteration):
        while True:
            run.advance()
            assert all(obj.pose for obj in bpy.data.objects if obj.type == "ARMATURE")
    run.close()
    assert ["calf.l" in obj.data.bones for obj in scene.objects if "vh_agent" in obj] == [True, True]


@needs_characters
def test_a_fox_is_told_apart_and_its_file_leaves_nothing_behind(scene):
    bpy.ops.vh.add_character(filepath=str(CHARACTERS / "Fox.glb"))
    before = set(bpy.data.user_map())
    assert bpy.ops.vh.find_bones() == {"FINISHED"}
    assert active().doubts and "Walk" in active().found_actions
    assert not any(joint.bone for joint in active().joints)
    assert set(bpy.data.user_map()) == before
