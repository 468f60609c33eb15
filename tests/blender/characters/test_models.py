import bpy
import numpy as np
import pytest

from tests.support.little_rig import add_action, add_mesh, add_object, little_rig, skin_points
from tests.support.paths import DATA
from tests.support.rigify_human import bring_in, make_rigify_human
from vh_addon.base.errors import InputError
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.characters.models import open_model
from vh_addon.blender.characters.shared_meshes import Props, SharedBody
from vh_addon.blender.files.importing import all_blocks
from vh_addon.blender.stored.ownership import NewBlocks
from vh_addon.character.rig import Placement, to_channels
from vh_addon.maths.rotations import IDENTITY, Z, from_axis_angle
from vh_addon.shot.model import Character, Prop

CHARACTERS = DATA / "characters"
IN_SCENE = Character("little", armature="Rig", origin="shot.yaml:4")
AS_READ = Placement(IDENTITY, 1.0, np.zeros(3))
NOD = {
    ("head", "rotation_quaternion"): {1: (1, 0, 0, 0), 13: (0.9, 0.4, 0, 0.1)},
    ("leg", "rotation_quaternion"): {1: (1, 0, 0, 0), 13: (0.9, -0.3, 0.2, 0)},
    ("hips", "location"): {1: (0, 0, 0), 13: (0.1, 0.2, 0.3)},
}


def new_crowd(made):
    crowd = made.add(bpy.data.collections.new("Crowd"), "Crowd")
    bpy.context.scene.collection.children.link(crowd)
    return crowd


def posed_copy(character, action, placement=AS_READ):
    """A copy in the action's last pose, and its meshes in the order of their names."""
    made = NewBlocks()
    with open_model(character) as model:
        body, motion = SharedBody(model, placement, made), placement.recording(model.record(action))
    copy = body.add_agent("Copy", new_crowd(made), lambda purpose: 0.0)
    bpy.context.view_layer.update()
    turns, moves = to_channels(motion.bones, motion.rotations, motion.heads)
    for name, turn, move in zip(motion.bones.names, turns[-1], moves[-1]):
        copy.pose.bones[name].rotation_quaternion, copy.pose.bones[name].location = turn, move
    return copy, sorted(copy.children, key=lambda obj: obj.name)


def named(*names):
    return [bpy.context.scene.objects[name] for name in names]


def state():
    scene, layer = bpy.context.scene, bpy.context.view_layer
    layer.update()
    rigs = [obj for obj in scene.objects if obj.pose]
    return (
        # Blender miscounts the users of linked data once an override of it has been copied.
        sorted((repr(block), 0 if block.library else block.users) for block in all_blocks()),
        (scene.name, scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base),
        (layer.objects.active, bpy.context.mode, [obj.select_get() for obj in scene.objects]),
        [(rig.data.pose_position, rig.animation_data and rig.animation_data.action) for rig in rigs],
        [(bone.rotation_mode, bone.matrix_basis.copy()) for rig in rigs for bone in rig.pose.bones],
        skin_points(obj for obj in scene.objects if obj.type == "MESH").tolist(),
    )


def save(path):
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    else:
        (bpy.ops.export_scene.fbx if path.suffix == ".fbx" else bpy.ops.export_scene.gltf)(filepath=str(path))
    return path


@pytest.mark.parametrize("scale", [(0.01,) * 3, (100,) * 3, (-2, 2, 2)])
def test_rig_body_and_hat_under_a_moved_scaled_empty_keep_their_places(scale):
    add_action(little_rig(), "Nod", NOD)
    (base,) = named("Base")
    base.location, base.rotation_euler, base.scale = np.multiply((3, -2, 1), scale), (0.2, 0.1, 1), scale
    bpy.context.scene.frame_set(13)
    placement = Placement(from_axis_angle(Z, 0.7), 1 / abs(scale[0]), np.array([1, 2, 3]))
    _, meshes = posed_copy(IN_SCENE, "Nod", placement)
    assert skin_points(meshes) == pytest.approx(placement.points(skin_points(named("Body", "Hat"))), abs=1e-4)


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_a_hat_on_a_scaled_gltf_armature_stays_on_the_head(tmp_path, scale):
    little_rig().scale = (scale,) * 3
    path = save(tmp_path / "little.glb")
    crown = skin_points(named("Hat"))[:, 2].max()
    with open_model(Character("little", path)) as model:
        (hat,) = (part for part in model.source_rig.parts if part.bone)
        heights = [(hat.matrix @ (*vertex.co, 1))[2] for vertex in hat.mesh.vertices]
    assert max(heights) == pytest.approx(crown, rel=1e-3)


def test_bones_and_skin_are_in_metres_whatever_the_scale():
    little_rig().scale = (100, 300, 200)
    bpy.context.scene.unit_settings.scale_length = 0.01
    with open_model(IN_SCENE) as model:
        bones, skin = model.bones, model.skin
    assert bones.names == ("hips", "head", "leg", "leg_end")
    assert bones.heads[2] == pytest.approx([0.1, 0, 2]) and bones.lengths[0] == pytest.approx(0.6)
    assert skin.points == pytest.approx(skin_points(named("Body", "Hat")) / 100, abs=1e-5)
    assert skin.bones.tolist() == [0] * 4 + [1] * 4 + [2] * 4 + [1] * 4


def test_shape_keys_modifiers_and_preserved_volume_reach_the_copy():
    add_action(little_rig(), "Nod", NOD)
    (body,) = named("Body")
    body.shape_key_add()
    body.shape_key_add().data[5].co.x += 0.3
    body.data.shape_keys.key_blocks[1].value = 0.5
    body.modifiers[0].use_deform_preserve_volume = True
    body.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
    body.modifiers.move(1, 0)
    bpy.context.scene.frame_set(13)
    _, meshes = posed_copy(IN_SCENE, "Nod")
    assert skin_points(meshes) == pytest.approx(skin_points(named("Body", "Hat")), abs=1e-5)
    assert meshes[0].data.uv_layers and meshes[0].data.materials[0] == bpy.data.materials["Red"]


def test_bendy_bones_bend_on_the_copy():
    rig = little_rig()
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["head"].use_connect = True
    rig.data.edit_bones["head"].bbone_segments = rig.data.edit_bones["hips"].bbone_segments = 6
    bpy.ops.object.mode_set(mode="OBJECT")
    add_action(rig, "Nod", NOD)
    bpy.context.scene.frame_set(13)
    _, meshes = posed_copy(IN_SCENE, "Nod")
    assert skin_points(meshes[:1]) == pytest.approx(skin_points(named("Body")), abs=1e-4)


def test_a_file_is_read_while_it_is_open_or_linked_and_a_mesh_is_being_edited(tmp_path):
    add_action(little_rig(), "Nod", NOD)
    paths = [save(tmp_path / name) for name in ("little.blend", "little.glb", "little.fbx")]
    for linked in (False, True):
        bpy.ops.wm.open_mainfile(filepath=str(paths[0]))
        if linked:
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
            with bpy.data.libraries.load(str(paths[0]), link=True) as (_, taken):
                taken.objects = ["Body"]
            bpy.context.scene.collection.objects.link(taken.objects[0])
        bpy.context.view_layer.objects.active = bpy.data.objects["Hat", None]
        bpy.ops.object.mode_set(mode="EDIT")
        before = state()
        for path in paths:
            made = NewBlocks()
            with open_model(Character("little", path, "Rig")) as model:
                SharedBody(model, AS_READ, made)
                assert len(model.record("nod").heads) > 10
            made.discard()
            assert state() == before


def test_a_mirrored_rig_keeps_its_faces_and_custom_normals_outward():
    rig = little_rig()
    add_action(rig, "Nod", NOD)
    rig.scale.x = -1
    mesh = bpy.data.meshes["Body"]
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * len(mesh.vertices))
    copy = posed_copy(IN_SCENE, "Nod")[1][0].data
    assert copy.polygons[0].normal.z == pytest.approx(-1)
    assert np.array([normal.vector for normal in copy.corner_normals]) == pytest.approx(
        np.tile((-0.6, 0, 0.8), (len(copy.loops), 1)), abs=0.01
    )


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("suffix", [None, ".blend", ".glb", ".fbx"])
def test_the_open_file_is_unchanged(tmp_path, suffix, fails):
    rig = little_rig()
    add_action(rig, "Nod", NOD)
    character = Character("little", save(tmp_path / f"little{suffix}")) if suffix else IN_SCENE
    add_action(rig, "Wave", {("head", "location"): {1: (0, 0, 0), 9: (1, 0, 0)}})
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_end, scene.frame_start = 24, 1.001, 1100, 1001
    scene.frame_set(1005)
    bpy.ops.object.mode_set(mode="POSE")
    before, made = state(), NewBlocks()
    try:
        with open_model(character) as model:
            SharedBody(model, AS_READ, made)
            model.record("missing" if fails else "nod")
    except InputError:
        assert fails
    made.discard()
    assert state() == before


@pytest.mark.parametrize("suffix", [".blend", ".glb"])
def test_textures_survive_saving_and_a_cleared_bake_leaves_no_orphans(tmp_path, suffix):
    add_action(little_rig(), "Nod", NOD)
    image = bpy.data.images.new("Cloth", 4, 4)
    image.pixels = [0, 1, 0, 1] * 16
    image.pack()
    material = bpy.data.materials["Red"]
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    nodes.new("ShaderNodeGroup").node_tree = bpy.data.node_groups.new("Dirt", "ShaderNodeTree")
    path = save(tmp_path / f"little{suffix}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    before = sorted(map(repr, all_blocks()))
    posed_copy(Character("little", path), "Nod")
    baked = save(tmp_path / "baked.blend")
    path.unlink()
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    assert bpy.data.images["Cloth"].pixels[:4] == (0, 1, 0, 1)
    clear_bake(bpy.context.scene)
    assert set(map(repr, all_blocks())) <= set(before)


def test_variation_picks_meshes_materials_and_props(tmp_path):
    rig = little_rig()
    bpy.data.materials.new("Blue").use_fake_user = True
    add_mesh("Cap", [(0, 0, 2)], rig).hide_render = True
    add_mesh("Bag", [(0, 0, 0)]).location = (5, 5, 5)
    variety = {
        "meshes": (("hat", "Cap", ""),),
        "materials": (("Red", "Blue"),),
        "props": (Prop("x", None, "Bag", 0.4),),
    }
    # The open file has the same names, so Blender numbers those that it loads.
    character, made = Character("little", save(tmp_path / "little.blend"), **variety), NewBlocks()
    with open_model(character) as model:
        body = SharedBody(model, AS_READ, made)
    seat = np.eye(4)
    seat[:3, 3] = (1, 0, 1)
    props, crowd, worn = Props(character, model.bones, lambda bone: (2, seat), made), new_crowd(made), []
    for variation in (0.1, 0.45, 0.9):
        copy = body.add_agent(str(variation), crowd, lambda purpose, variation=variation: variation)
        props.add(copy, str(variation), crowd, lambda purpose, variation=variation: variation)
        colour = bpy.data.objects[f"{variation} Body"].material_slots[0].material.name.split(".")[0]
        worn.append((colour, *sorted(obj.name.split()[1] for obj in copy.children)))
    assert worn == [("Red", "Bag", "Body", "Hat"), ("Red", "Body", "Cap"), ("Blue", "Body")]
    assert skin_points(named("0.1 Bag"))[0] == pytest.approx([1, 0, 1], abs=1e-6)
    assert named("0.1 Bag")[0].vertex_groups.keys() == ["leg"]


def test_a_variant_that_nobody_wears_does_not_upset_the_bake():
    little_rig()
    made = NewBlocks()
    with open_model(Character("little", armature="Rig", meshes=(("", "Hat"),))) as model:
        body = SharedBody(model, AS_READ, made)
    crowd = made.add(bpy.data.collections.new("Crowd"), "Crowd")
    crowd.use_fake_user = True
    body.add_agent("Copy", crowd, lambda purpose: 0.0)
    clear_bake(bpy.context.scene)
    made.take_names()
    assert sorted(crowd.objects.keys()) == ["Copy", "Copy Body"]


@pytest.mark.parametrize(
    ("removed", "fields", "message"),
    [
        (["Rig"], {}, "has no armature. Rig the mesh"),
        (["Body", "Hat"], {}, "armature 'Rig' .* has no mesh"),
        ([], {"armature": "Rag"}, "no armature 'Rag'. Did you mean 'Rig'"),
        ([], {"armature": "Body"}, "'Body' .* is not an armature"),
        ([], {"meshes": (("Hut", ""),)}, "no mesh 'Hut'. Did you mean 'Hat'"),
        ([], {"materials": (("Red", "Redd"),)}, "no material 'Redd'. Did you mean 'Red'"),
        ([], {"props": (Prop("head", None, "Hut"),)}, "no object 'Hut' .* Did you mean 'Hat'"),
    ],
)
def test_mistakes_name_what_is_missing(tmp_path, removed, fields, message):
    little_rig()
    bpy.data.batch_remove(named(*removed))
    character = Character("little", save(tmp_path / "little.blend"), origin="shot.yaml:4", **fields)
    with pytest.raises(InputError, match=f"^shot.yaml:4: .*{message}"), open_model(character) as model:
        SharedBody(model, AS_READ, NewBlocks())
        Props(character, model.bones, lambda bone: (0, np.eye(4)), NewBlocks())


def test_the_armature_with_the_most_skin_is_the_character(tmp_path):
    rig = little_rig()
    add_object("Another", rig.data)
    with open_model(Character("little", save(tmp_path / "two.blend"))) as model:
        assert len(model.skin.points) == 16


@pytest.fixture(scope="module")
def rigify_file(tmp_path_factory):
    return make_rigify_human(tmp_path_factory.mktemp("rigify") / "human.blend")


@pytest.mark.long(but=1)
@pytest.mark.parametrize("how", ["file", "local", "linked", "override"])
def test_a_rigify_human_becomes_a_light_copy_with_the_same_skin(rigify_file, how):
    bring_in(rigify_file, "linked" if how == "file" else how)
    scene = bpy.context.scene
    scene.frame_set(13)
    before = state()
    character = Character("human", rigify_file) if how == "file" else Character("human", armature="rig")
    copy, meshes = posed_copy(character, "Step")
    bones = copy.data.bones
    assert all(bone.name.startswith("DEF-") for bone in bones) and len(bones) < 80
    assert [bone.name for bone in bones if not bone.parent] == ["DEF-spine"]
    parents = [bones[f"DEF-{name}.L"].parent.name for name in ("thigh", "shoulder", "upper_arm")]
    assert parents == ["DEF-spine", "DEF-spine.003", "DEF-shoulder.L"]
    assert meshes[1].vertex_groups.keys() == ["DEF-spine.006"]
    errors = np.linalg.norm(skin_points(meshes) - skin_points(named("Body", "Hat")), axis=1)
    assert errors.mean() < 0.001 and errors.max() < 0.01  # what is left is the stretch of its limbs
    clear_bake(scene)
    assert state() == before


@pytest.mark.skipif(not CHARACTERS.is_dir(), reason="the downloaded characters are not beside this repository")
@pytest.mark.parametrize(("file", "action"), [("RobotExpressive.glb", "Dance"), ("CesiumMan.glb", "Anim_0")])
def test_a_copy_of_a_downloaded_character_matches_the_import(file, action):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(CHARACTERS / file), bone_heuristic="TEMPERANCE")
    originals = sorted((obj for obj in bpy.data.objects if obj.type == "MESH"), key=lambda obj: obj.name)
    bpy.context.scene.frame_set(200)
    _, meshes = posed_copy(Character("real", CHARACTERS / file), action)
    assert skin_points(meshes) == pytest.approx(skin_points(originals), abs=2e-3)
