"""`--update` follows the shot's `scene`, and keeps what was done in the baked file."""

import json
import shutil

import bpy
import numpy as np
import pytest
import zstandard

from tests.support.bakes import agents, keys_of
from tests.support.blender.set_pieces import PIECES, add_pieces, moving_tree, what_shows
from tests.support.blender.staging import add_box, new_scene
from tests.support.shots import read_paths, vh

SHOT = """
version: 1
scene: SET
places: {a: {at: [-2, 0, 0], radius: 0}, b: {at: [2, 0, 0], radius: 0.3}}
groups: [{name: one, count: 1, spawn: a, goal: b, speed: 2}]
"""


class Studio:
    def __init__(self, folder, capfd):
        self.folder, self.out, self._capfd = folder, folder / "out.blend", capfd

    def build(self, name="set.blend", wall=(0, 9, 0), frames=(1, 30), fps=10, more=lambda: None):
        scene = new_scene()
        scene.frame_start, scene.frame_end, scene.render.fps = *frames, fps
        scene.collection.children.link(walls := bpy.data.collections.new("Walls"))
        if wall:
            walls.objects.link(box := add_box("Wall", (0.2, 2, 2), wall))
            scene.collection.objects.unlink(box)
            box.data.materials.append(bpy.data.materials.new("Brick"))
        add_box("Bench", at=(0, -9, 0))
        more()
        operators = {
            "blend": bpy.ops.wm.save_as_mainfile,
            "obj": bpy.ops.wm.obj_export,
            "fbx": bpy.ops.export_scene.fbx,
            "glb": bpy.ops.export_scene.gltf,
        }
        operators[name.rpartition(".")[2]](filepath=str(self.folder / name))

    def bake(self, *flags, name="set.blend", more=""):
        """Returns what it said."""
        more += "" if name.endswith(".blend") else "frames: [1, 30]\nfps: 10\n"
        (shot := self.folder / "shot.yaml").write_text(SHOT.replace("SET", name) + more)
        self._capfd.readouterr()
        code = vh("bake", shot, "-o", self.out, "--trajectories", self.folder / "t.csv", *flags)
        said = self._capfd.readouterr().err
        assert code == 0, said
        bpy.ops.wm.open_mainfile(filepath=str(self.out))
        return said

    def save(self):
        bpy.ops.wm.save_mainfile(filepath=str(self.out))

    def edit_set(self, *changes):
        """Returns what then shows in it."""
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "set.blend"))
        for change in changes:
            change()
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.revert_mainfile()
        return what_shows()

    def detour(self):
        return np.abs(read_paths(self.folder / "t.csv")[..., 1]).max()


@pytest.fixture
def studio(tmp_path, capfd):
    return Studio(tmp_path, capfd)


def names(kind="objects"):
    return sorted(block.name for block in getattr(bpy.data, kind) if "vh_bake" not in block)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("set.blend", "set.blend"),
        ("set.blend", "other.blend"),
        ("set.obj", "set.obj"),
        ("set.glb", "set.glb"),
        ("set.obj", "set.blend"),
    ],
)
def test_people_walk_round_the_new_set_s_walls(studio, first, then):
    studio.build(first)
    studio.bake(name=first)
    assert studio.detour() < 0.1
    add_box("Mine", at=(9, 9, 0)).constraints.new("TRACK_TO").target = bpy.data.objects["Wall"]
    agents()[0].children[0].modifiers.new("Smooth", "SUBSURF")
    studio.save()
    studio.build(then, wall=(0, 0, 0))
    said = studio.bake("--update", name=then)
    assert studio.detour() > 1.1 and "edited" not in said
    assert names() == ["Bench", "Floor", "Mine", "Wall"] == names("meshes") and names("materials") == ["Brick"]
    assert bpy.data.objects["Mine"].constraints[0].target.name == "Wall" and len(bpy.data.scenes) == 1
    assert "Smooth" in agents()[0].children[0].modifiers and not bpy.data.libraries
    if then.endswith(".blend"):
        assert [each.name for each in bpy.data.objects["Wall"].users_collection] == ["Walls"]
        with zstandard.ZstdDecompressor().stream_reader(studio.out.open("rb"), read_across_frames=True) as file:
            assert str(studio.folder / then).encode() not in file.read()


def test_frames_and_rate_follow_the_scene_unless_the_shot_or_the_user_set_them(studio):
    def timing():
        scene = bpy.context.scene
        return scene.frame_start, scene.frame_end, scene.render.fps

    studio.build()
    studio.bake()
    studio.build(frames=(5, 20), fps=12)
    studio.bake("--update")
    assert timing() == (5, 20, 12) and agents()[0].animation_data.action.frame_range[:] == (5, 20)
    studio.bake("--update", more="frames: [5, 10]")
    assert timing() == (5, 10, 12)
    studio.bake("--update")
    assert timing() == (5, 20, 12)
    bpy.context.scene.frame_end = 15
    studio.save()
    studio.build(frames=(5, 20), fps=12, wall=None)
    studio.bake("--update")
    assert timing() == (5, 15, 12) and "Wall" not in bpy.data.objects
    studio.build(frames=(5, 25), fps=12)
    assert "is followed: frames ([5, 15])" in studio.bake("--update") and timing() == (5, 25, 12)


def test_edits_on_both_sides_are_merged(studio):
    studio.build()
    studio.bake()
    before, objects = keys_of(agents()[0]), bpy.data.objects
    objects["Wall"].modifiers.new("Round", "BEVEL")
    objects["Floor"].data.materials.append(bpy.data.materials.new("Tiles"))
    objects["Floor"].name, bpy.data.materials["Brick"].metallic = "Plaza", 1
    objects.remove(objects["Bench"])
    bpy.context.scene.timeline_markers.new("mine", frame=3)
    studio.save()

    def more():
        bpy.context.scene.timeline_markers.new("theirs", frame=4)
        bpy.data.objects["Floor"].scale.x = 2
        add_box("Kiosk", at=(9, -9, 0))

    studio.build(wall=(0, 12, 0), more=more)
    assert "edited" not in studio.bake("--update")
    wall, floor = bpy.data.objects["Wall"], bpy.data.objects["Plaza"]
    assert names() == ["Kiosk", "Plaza", "Wall"] and wall.location.y == 12 and "Round" in wall.modifiers
    assert wall.active_material.metallic == 1 and (floor.scale.x, floor.active_material.name) == (2, "Tiles")
    assert sorted(bpy.context.scene.timeline_markers.keys()) == ["mine", "theirs"] and keys_of(agents()[0]) == before


@pytest.mark.parametrize("wall", [(0, 0, 0), None], ids=["moved", "deleted"])
def test_where_both_changed_one_thing_the_scene_wins_and_the_other_stays_in_the_file(studio, wall):
    studio.build()
    studio.bake()
    bpy.data.objects["Wall"].location.y = 5
    studio.save()
    studio.build(wall=wall)
    assert "differ in 'Wall'" in studio.bake("--update") and (studio.detour() > 1.1) == bool(wall)
    assert bpy.data.collections["Set edited"].objects["Wall edited"].location.y == 5
    assert "Wall edited" not in bpy.context.scene.objects and "differ" not in studio.bake("--update")


def as_the_first_release_left_it(studio):
    del bpy.context.scene["vh_set"]
    for kind in (bpy.data.objects, bpy.data.collections, bpy.data.materials):
        for block in kind:
            block.pop("vh_set_name", None)
    studio.save()


@pytest.mark.parametrize("then", ["nothing", "set.blend", "other.blend"])
def test_a_bake_that_remembers_nothing_of_its_set(studio, then):
    studio.build()
    studio.bake()
    add_box("Mine", at=(9, 9, 0))
    bpy.data.objects["Bench"].location.x = 4
    as_the_first_release_left_it(studio)
    name = "set.blend" if then == "nothing" else then
    if then != "nothing":
        studio.build(name, wall=(0, 0, 0), frames=(1, 32))
    said = studio.bake("--update", name=name)
    assert (studio.detour() > 1.1) == (then != "nothing") == (bpy.context.scene.frame_end == 32)
    is_known = then != "set.blend"  # the file that it came from is still as it was
    assert bpy.data.objects["Bench" if is_known else "Bench edited"].location.x == 4
    assert ("'Mine'" in said) == ("differ in" in said) == (not is_known) and "Mine" in bpy.context.scene.objects
    assert "OBJECT Mine" not in json.loads(bpy.context.scene["vh_set"])[1]


def test_every_kind_of_thing_is_added_changed_and_removed(studio):
    studio.build()
    studio.bake()
    changes = {}
    added = studio.edit_set(lambda: changes.update(add_pieces()))
    assert "edited" not in studio.bake("--update") and what_shows() == added
    changed = studio.edit_set(*changes.values())
    assert {name for name in PIECES if changed[name] == added[name]} == {"pose", "lattice"}  # they move others
    assert "edited" not in studio.bake("--update") and what_shows() == changed
    assert names("node_groups") == ["Inner", "nested_nodes"]
    studio.build()
    assert "edited" not in studio.bake("--update") and names() == ["Bench", "Floor", "Wall"]
    assert not (names("node_groups") or names("particles") or names("curves"))


def test_every_kind_of_work_on_the_set_stays_or_is_kept_and_named(studio):
    changes = {}
    studio.build(more=lambda: changes.update(add_pieces()))
    studio.bake()
    for change in changes.values():
        change()
    studio.save()
    mine = what_shows()
    studio.edit_set(lambda: add_box("Kiosk", at=(9, -9, 0)))
    assert "edited" not in studio.bake("--update")
    assert {name: each for name, each in what_shows().items() if name != "Kiosk"} == mine

    def touch_all():
        for obj in map(bpy.data.objects.get, PIECES):
            obj.show_in_front = True
            if obj.data:
                obj.data["revision"] = 2

    studio.edit_set(touch_all)
    assert "differ in" in studio.bake("--update")
    kept, shows = bpy.data.collections["Set edited"].objects, what_shows()
    shared = {"nested_nodes", "particles", "texture", "instance", "swinging_door_s_size"}  # both changes apply
    assert {obj.name.removesuffix(" edited") for obj in kept} == PIECES.keys() - shared
    assert all(shows[name] == mine[name] and bpy.data.objects[name].show_in_front for name in shared)
    assert (
        kept["pose edited"].pose.bones[0].location.x == 1 and kept["bone_constraint edited"].pose.bones[0].constraints
    )
    assert kept["keyed_shape_key edited"].data.shape_keys.animation_data.action


def test_a_node_group_that_both_changed_is_the_scene_s_and_an_edited_material_outlives_its_object(studio):
    def shift(y):
        bpy.data.node_groups["Shift"].nodes["Move"].inputs["Translation"].default_value.y = y

    def more():
        bpy.data.objects["Wall"].modifiers.new("Nodes", "NODES").node_group = moving_tree("Shift")
        bpy.data.objects["Bench"].data.materials.append(bpy.data.materials.new("Oak"))

    studio.build(more=more)
    studio.bake()
    shift(2)
    bpy.data.materials["Oak"].metallic = 1
    studio.save()
    studio.edit_set(lambda: shift(-9), lambda: bpy.data.objects.remove(bpy.data.objects["Bench"]))
    assert "differ in 'Shift' and 'Oak'" in studio.bake("--update").replace("', '", "' and '") and studio.detour() > 1.1
    assert bpy.data.node_groups["Shift edited"].nodes["Move"].inputs["Translation"].default_value.y == 2
    assert bpy.data.materials["Oak edited"].metallic == 1


@pytest.mark.parametrize("how", ["child", "instance", "override"])
def test_files_of_the_same_name_in_another_folder_are_followed_after_the_project_has_moved(tmp_path, capfd, how):
    studio = Studio(tmp_path / "project", capfd)
    for version, y in (("v1", 9), ("v2", 0)):
        (studio.folder / version).mkdir(parents=True)
        studio.build(f"{version}/env.blend", wall=(0, y, 0))
        bpy.data.images.new("Poster", 2, 2).save(filepath=str(studio.folder / version / "poster.png"))

    def build(version, lift=0):
        studio.build(wall=None)
        scene = bpy.context.scene
        with bpy.data.libraries.load(str(studio.folder / version / "env.blend"), link=True, relative=True) as (_, to):
            to.collections = ["Walls"]
        if how == "child":
            scene.collection.children.link(to.collections[0])
        elif how == "instance":
            scene.collection.objects.link(empty := bpy.data.objects.new("Walls", None))
            empty.instance_type, empty.instance_collection = "COLLECTION", to.collections[0]
        else:
            scene.collection.children.link(linked := to.collections[0])  # Blender 5.3 overrides only what is in use
            walls = linked.override_hierarchy_create(scene, scene.view_layers[0], do_fully_editable=True)
            if linked in scene.collection.children.values():
                scene.collection.children.unlink(linked)
            walls.objects[0].scale.z += lift
        bpy.data.objects["Bench"].data.materials.append(material := bpy.data.materials.new("Poster"))
        material.use_nodes = True
        material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.load(f"//{version}/poster.png")
        bpy.ops.wm.save_mainfile()
        return studio.edit_set()

    build("v1")
    studio.bake()
    studio = Studio(studio.folder.rename(tmp_path / "moved"), capfd)
    for version, lift in [("v2", 0), *[("v2", 1), ("v1", 1)] * (how == "override")]:
        shows = build(version, lift)
        assert "edited" not in studio.bake("--update") and (studio.detour() > 1.1) == (version == "v2")
        files = [each.filepath for each in (*bpy.data.libraries, *bpy.data.images)]
        assert what_shows() == shows and files == [f"//{version}/env.blend", f"//{version}/poster.png"]


@pytest.mark.parametrize("release", ["this", "first"])
@pytest.mark.parametrize("other", ["EMPTY", "LINK_COPY", "FULL_COPY", "lighting"])
def test_the_shot_s_scene_is_updated_whichever_is_active(studio, other, release):
    studio.build()
    studio.bake()
    if release == "first":
        del bpy.context.scene["vh_baked_in"]
        for obj in bpy.data.objects:
            obj.pop("vh_crowd", None)
        as_the_first_release_left_it(studio)
    bpy.ops.scene.new(type="NEW" if other == "lighting" else other)
    bpy.context.scene.name = "A"
    if other == "lighting":
        bpy.context.scene.collection.children.link(bpy.data.collections["Crowd"])
    held = len(bpy.context.scene.objects)
    studio.save()
    studio.build(wall=(0, 0, 0), frames=(1, 32))
    studio.bake("--update")
    own, active = bpy.data.scenes["Scene"], bpy.context.scene
    assert studio.detour() > 1.1 and (own.frame_end, own.objects["Wall"].location.y) == (32, 0)
    assert (active.name, len(active.objects), len(bpy.data.scenes)) == ("A", held, 2) and active.frame_end != 32


def test_the_set_gets_back_data_that_the_user_stopped_using_and_loses_a_material(studio):
    def add_nodes(name):
        tree = bpy.data.node_groups.get("Shift") or moving_tree("Shift")
        tree.nodes["Move"].inputs["Translation"].default_value.y = -9
        bpy.data.objects[name].modifiers.new("Nodes", "NODES").node_group = tree

    studio.build(more=lambda: add_nodes("Bench"))
    studio.bake()
    bpy.data.objects["Bench"].modifiers.clear()
    bpy.data.objects["Wall"].hide_set(True)
    studio.save()
    studio.edit_set(lambda: add_nodes("Wall"), lambda: bpy.data.objects["Wall"].data.materials.clear())
    assert "edited" not in studio.bake("--update") and studio.detour() > 1.1
    wall = bpy.data.objects["Wall"]
    assert not (wall.material_slots or bpy.data.objects["Bench"].modifiers) and wall.hide_get()


def test_a_copy_of_the_set_in_another_folder_links_its_own_library(studio):
    for version, y in (("v1", 9), ("v2", 0)):
        (studio.folder / version).mkdir()
        studio.build(f"{version}/env.blend", wall=(0, y, 0))
    studio.build("v1/set.blend", wall=None)
    with bpy.data.libraries.load(str(studio.folder / "v1/env.blend"), link=True, relative=True) as (_, to):
        to.collections = ["Walls"]
    bpy.context.scene.collection.children.link(to.collections[0])
    bpy.ops.wm.save_mainfile()
    shutil.copy(studio.folder / "v1/set.blend", studio.folder / "v2")
    studio.bake(name="v1/set.blend")
    studio.bake("--update", name="v2/set.blend")
    assert studio.detour() > 1.1 and [each.filepath for each in bpy.data.libraries] == ["//v2/env.blend"]


@pytest.mark.parametrize("name", ["set.obj", "set.glb", "set.fbx"])
def test_an_imported_set_keeps_its_one_picture_and_the_work_on_its_material(studio, name):
    def more():
        bpy.data.images.new("Poster", 2, 2).save(filepath=str(studio.folder / "poster.png"))
        (brick := bpy.data.materials["Brick"]).use_nodes = True
        picture = brick.node_tree.nodes.new("ShaderNodeTexImage")
        picture.image = bpy.data.images.load(str(studio.folder / "poster.png"))
        brick.node_tree.links.new(picture.outputs[0], brick.node_tree.nodes["Principled BSDF"].inputs[0])

    studio.build(name, more=more)
    studio.bake(name=name)
    pictures, bpy.data.materials["Brick"].pass_index = names("images"), 3
    studio.save()
    for y in (5, 0):
        studio.build(name, wall=(0, y, 0), more=more)
        assert "edited" not in studio.bake("--update", name=name) and names("images") == pictures != []
    assert studio.detour() > 1.1 and bpy.data.objects["Wall"].active_material.pass_index == 3


def test_the_set_s_gravity_and_the_numbers_that_its_drivers_read_are_followed(studio):
    def change():
        bpy.context.scene["height"], bpy.context.scene.gravity.z = 5.0, -1
        bpy.context.scene.rigidbody_world.time_scale = 0.5

    studio.build(more=lambda: [PIECES[name](name) for name in ("driver", "rigid_body")])
    for name in ("driver", "rigid_body"):
        bpy.data.objects[name].location.y = 12
    bpy.ops.wm.save_mainfile()
    studio.bake()
    shows = studio.edit_set(change)
    assert "edited" not in studio.bake("--update") and what_shows() == shows
