"""Importing and exporting shots, and what must survive in a .blend."""

import shutil
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support.blender.staging import add_box, add_strip, new_scene
from tests.support.little_rig import add_object
from tests.support.paths import ROOT
from vh_addon import cli, vocabulary
from vh_addon.base.errors import InputError
from vh_addon.base.files import presets_folder
from vh_addon.base.progress import finish
from vh_addon.behaviour.registry import unregister
from vh_addon.blender.headless import open_shot_set
from vh_addon.blender.shot.reading import read_blend_shot, read_chosen_set, read_scene_document, read_scene_shot
from vh_addon.blender.shot_files.shot_import import import_shot
from vh_addon.pipeline.stages import make_take
from vh_addon.retakes.files.archive import HEADER, write_archive
from vh_addon.shot.model import Senses
from vh_addon.shotfile.readers import characters, notes, places, replays
from vh_addon.shotfile.readers import groups as group_reader
from vh_addon.shotfile.readers import shot as reader
from vh_addon.shotfile.readers import things as thing_reader
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.shotfile.writing import with_scalars

DEMOS = sorted((presets_folder() / "demos").glob("*.yaml"))
ROUND = """
version: 1
parameters: {posts: {type: places}, who: {type: target, default: people}}
do: [{go_to: $posts}, {face: $who}]
"""


@pytest.fixture(autouse=True)
def enabled():
    vh_addon.register()
    empty_file()
    yield
    vh_addon.unregister()


def empty_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def imported(path):
    assert import_shot(path, bpy.context.window_manager.windows[0]) == []
    return bpy.context.scene


def paths(shot, soup):
    first = shot.frame_range.start
    groups = tuple(replace(group, count=min(group.count, 500)) for group in shot.groups)
    return finish(make_take(replace(shot, groups=groups, frames=(first, first + 60)), soup, {})).positions


def comparable(shot):
    """Trails compare by identity, and the scene is another file."""

    def flat(body):
        trails = body.replay and tuple(trail.points.round(6).tobytes() for trail in body.replay.trails)
        return replace(body, replay=replace(body.replay, trails=trails)) if trails else body

    return replace(shot, scene=None, groups=tuple(map(flat, shot.groups)), things=tuple(map(flat, shot.things)))


@pytest.mark.long(but=1)
@pytest.mark.parametrize("demo", sorted(DEMOS, key=lambda demo: demo.stem != "ghost"), ids=lambda demo: demo.stem)
def test_a_demo_gives_the_same_shot_and_trajectories_from_its_blend(demo, tmp_path):
    imported(demo)
    blend = save(tmp_path / "shot.blend")
    bpy.ops.vh.export_shot(filepath=str(tmp_path / "shot.yaml"))
    vh_addon.unregister()

    shot = read_blend_shot(blend)
    from_blend = paths(shot, read_chosen_set(shot))
    written, soup = open_shot_set(read_shot(demo))
    assert read_shot(tmp_path / "shot.yaml") == shot
    assert comparable(shot) == comparable(replace(written, frames=shot.frames, fps=written.frame_rate))
    np.testing.assert_array_equal(from_blend, paths(written, soup))


@pytest.fixture
def every_key(tmp_path):
    @vocabulary.callback
    def on_touch(crowd, agents, others):
        """Does nothing."""

    new_scene()
    floor, strip = bpy.data.objects["Floor"], add_strip("Strip")
    for name in ("Asphalt", "Grass"):
        floor.data.materials.append(bpy.data.materials.new(name))
    strip.vertex_groups.new(name="grass").add(range(10), 1, "REPLACE")
    add_box("hero", at=(9, 9, 0))
    bpy.context.scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    add_box("Cap", parent=add_object("Rig", bpy.data.armatures.new("Rig")))
    add_object("Rail Curve", bpy.data.curves.new("Rail", "CURVE"))
    bpy.data.actions.new("Rest").use_fake_user = True
    save(tmp_path / "set.blend")
    empty_file()
    (tmp_path / "moves.glb").touch()
    (tmp_path / "round.yaml").write_text(ROUND)
    (tmp_path / "tracks.txt").write_text("1 0 0 0\n1 16 1 0\n2 0 0 1\n2 16 1 1\n")
    (tmp_path / "every_key.takes").mkdir()
    with (tmp_path / "every_key.takes" / "approved.vhtake").open("wb") as file:
        write_archive(file, {HEADER: {"groups": [], "frames": [3, 30], "seed": 9}}, {}, compress=False)
    yield Path(shutil.copy(Path(__file__).with_name("every_key.yaml"), tmp_path))
    unregister(on_touch)


def test_every_key_of_the_shot_file_has_a_setting(every_key):
    scene = imported(every_key)
    assert comparable(read_scene_shot(scene)) == comparable(read_shot(every_key))

    def keys(records):
        return {key for record in records for key in record}

    document = with_scalars(read_scene_document(scene), lambda value: value)
    groups, things, cast = document["groups"], document["objects"].values(), document["characters"].values()
    clips = [clip for one in cast for roles in one.get("clips", ()) if roles != "auto" for clip in roles.values()]
    assert {"scene", "scene_unit", "set_collection", *document} == set(reader.SHOT_KEYS)
    assert keys(groups) == set(group_reader.GROUP_KEYS)
    assert keys(group.get("senses", ()) for group in groups) == set(vars(Senses()))
    assert keys(group["replay"] for group in groups if "replay" in group) == set(replays.REPLAY_KEYS)
    assert keys(document["places"].values()) == keys([["seeded_as"], places.SHAPES, *places.SHAPES.values()])
    assert keys(document["ground"].values()) == set(places.LABEL_KEYS)
    assert keys(things) == set(thing_reader.THING_KEYS)
    assert keys(thing.get("door", ()) for thing in things) == set(thing_reader.DOOR_KEYS)
    assert keys(document["contacts"]) == set(thing_reader.CONTACT_KEYS)
    assert set(document["floors"]) == set(vars(read_shot(every_key).floors))
    assert keys(document["notes"]) == set(notes.NOTE_KEYS)
    assert keys(cast) == set(characters.CHARACTER_KEYS)
    assert keys(clips) == set(characters.CLIP_KEYS)
    assert keys(prop for one in cast for prop in one.get("props", ())) == set(characters.PROP_KEYS)


def test_an_export_is_equal_and_imports_over_its_own_scene(every_key, tmp_path):
    scene = imported(every_key)
    with pytest.raises(RuntimeError, match="Save it first"):
        bpy.ops.vh.export_shot(filepath=str(tmp_path / "out.yaml"))
    save(tmp_path / "saved.blend")
    exported, before, objects = tmp_path / "sub" / "out.yaml", read_scene_shot(scene), sorted(scene.objects.keys())
    bpy.ops.vh.export_shot(filepath=str(exported))
    assert str(tmp_path) not in exported.read_text()
    assert comparable(read_shot(exported)) == comparable(before)

    assert imported(exported) == scene
    assert sorted(scene.objects.keys()) == objects
    assert comparable(read_scene_shot(scene)) == comparable(before)
    empty_file()
    assert comparable(read_scene_shot(imported(exported))) == comparable(before)


def test_renaming_breaks_nothing(every_key):
    scene = imported(every_key)
    scene.vh.script = scene.vh.groups["lone"].script = None  # scripts are text
    vehicles = [thing for thing in scene.vh.things if thing.replays]
    for block in (*scene.objects, *bpy.data.materials, *bpy.data.node_groups, *scene.vh.groups, *scene.vh.labels):
        block.name = f"new {block.name}"
    vehicles[0].name = "lorries"
    shot = read_scene_shot(scene)
    assert (shot.user, shot.ground[0].materials, shot.groups[0].costs[0][0]) == (
        "new hero",
        ("new Asphalt",),
        "new road",
    )
    rules = [(rule.first, rule.second, rule.event) for rule in shot.contacts]
    assert rules == [("people", "new mat", "mat"), ("new guards", "new visitors", "met"), ("people", "new van", "van")]


def test_a_name_that_is_taken_for_a_moment_steals_nothing(every_key):
    settings = imported(every_key).vh
    settings.groups[0].name = "guards"
    settings.groups[0].name = "tourists"
    assert (settings.contacts[0].first.choice, settings.contacts[0].second.choice) == ("guards", "tourists")


@pytest.mark.parametrize("link", [False, True])
def test_a_scene_survives_append_and_link(every_key, tmp_path, link):
    before = read_scene_shot(imported(every_key))
    blend = save(tmp_path / "saved.blend")
    empty_file()
    with bpy.data.libraries.load(str(blend), link=link) as (_, taken):
        taken.scenes = ["every_key"]
    assert comparable(read_scene_shot(taken.scenes[0])) == comparable(before)


def test_a_second_import_finds_its_own_set_and_says_what_differs(every_key):
    first = imported(every_key)
    in_script, *_ = import_shot(every_key, bpy.context.window_manager.windows[0])
    assert ", script '" in in_script
    bpy.context.scene.vh.script = bpy.context.scene.vh.groups["lone"].script = None
    assert bpy.context.scene != first
    assert read_scene_shot(bpy.context.scene).ground[0].materials == ("Asphalt.001",)


def test_a_failed_import_changes_nothing(every_key, tmp_path):
    (tmp_path / "set.blend").write_text("not a blend")
    with pytest.raises(RuntimeError, match="cannot read this file"):
        bpy.ops.vh.import_shot(filepath=str(every_key))
    assert (len(bpy.data.scenes), len(bpy.data.objects)) == (1, 0)


def test_an_unknown_controller_is_kept_and_named(every_key, tmp_path):
    imported(every_key).vh.groups[0].controllers[0].name = "studio_gait"
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "saved.blend")))
    call = bpy.context.scene.vh.groups[0].controllers[0]
    with pytest.raises(InputError, match="group 'visitors', controller Studio Gait: 'studio_gait' is unknown"):
        read_scene_shot(bpy.context.scene)
    assert call.arguments["space"].word == "$hunger"
    call.use = False
    assert len(read_scene_shot(bpy.context.scene).groups[0].controllers) == 4


def test_the_readers_mistakes_name_the_item_or_the_node(every_key):
    scene = imported(every_key)
    scene.vh.groups[0].controllers[0].arguments["speed"].high = 99
    scene.vh.contacts[1].first.choice = "strangers"
    next(thing for thing in scene.vh.things if thing.trigger).object = None
    next(thing for thing in scene.vh.things if thing.door).opens_for = None
    with pytest.raises(InputError) as raised:
        read_scene_shot(scene)
    where = {mistake.partition(": ")[0].removeprefix("every_key, ") for mistake in raised.value.mistakes}
    assert where == {"group 'visitors', controller Personality", "contact 2", "node 'Event' in 'visitors'"}


@pytest.mark.parametrize(("sample", "demo"), [("kiosk", "queue"), ("door", "ghost"), ("crossing", "crossing")])
def test_a_sample_is_its_demo_and_bakes_without_the_add_on(sample, demo, tmp_path):
    path = ROOT / "sample_blends" / f"{sample}.blend"
    bpy.ops.wm.open_mainfile(filepath=str(path))
    shot = read_scene_shot(bpy.context.scene)
    assert comparable(shot) == comparable(replace(read_shot(presets_folder() / "demos" / f"{demo}.yaml"), fps=24))
    bpy.context.scene.frame_end = 4
    short, baked = save(tmp_path / "short.blend"), tmp_path / "baked.blend"
    vh_addon.unregister()
    assert cli.main(["bake", str(short), "-o", str(baked)]) == 0
    assert read_blend_shot(baked).groups == shot.groups


def test_an_imported_set_and_a_name_that_a_place_and_an_object_share(tmp_path):
    (tmp_path / "set.obj").write_text("o hall\nv -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n")
    (tmp_path / "shot.yaml").write_text("""
version: 1
scene: set.obj
places: {hall: {at: [-4, 0, 0], radius: 2}, kiosk: {at: [3, 0, 0], radius: 2}}
ground: {tiles: {object: hall, cost: 2}}
objects: {kiosk: {at: [6, 0, 0]}}
groups: [{name: a, count: 3, spawn: hall, goal: kiosk, do: [{face: kiosk}, {go_to: kiosk}]}]
""")
    shot = read_scene_shot(imported(tmp_path / "shot.yaml"))
    assert (shot.ground[0].objects, shot.things[0].name) == (("hall (set)",), "kiosk.001")
    from_blend = paths(shot, read_chosen_set(shot))
    np.testing.assert_array_equal(from_blend, paths(*open_shot_set(read_shot(tmp_path / "shot.yaml"))))
