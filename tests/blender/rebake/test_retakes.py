"""Baking over an earlier bake."""

import json

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, each_frame, keys_of, sole_paths
from tests.support.shots import read_rows, vh

SHOT = """
version: 1
frames: [1, 40]
characters: {giant: {height: 2.4}}
places: {a: {at: [-3, 0, 0], radius: 1.5}, b: {at: [3, 0, 0], radius: 1.5}}
groups:
  - {name: out, count: 3, spawn: a, goal: b}
  - {name: back, count: 2, spawn: b, goal: a}
"""


class Job:
    def __init__(self, folder):
        self.shot, self.blend, self.report = folder / "shot.yaml", folder / "crowd.blend", folder / "report.json"

    def bake(self, more="", *flags, text=SHOT):
        """Each agent's keys, by name."""
        self.shot.write_text(text + more)
        assert vh("bake", self.shot, "-o", self.blend, "--report", self.report, *flags) == 0
        bpy.ops.wm.open_mainfile(filepath=str(self.blend))
        return {obj.name: keys_of(obj) for obj in agents()}

    def save(self):
        bpy.ops.wm.save_mainfile(filepath=str(self.blend))

    def kinds(self):
        return [problem["kind"] for problem in json.loads(self.report.read_text())["problems"]]


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def changed(before, after):
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def stock():
    """How much of each kind of data the file holds. Materials go by who wears what, and faces by who talks."""
    data, faces = bpy.data, {keys.animation_data.action for keys in bpy.data.shape_keys if keys.animation_data}
    return [len(kind) for kind in (data.objects, set(data.actions) - faces, data.collections, data.texts)]


def assert_no_copies():
    for kind in (bpy.data.armatures, bpy.data.meshes, bpy.data.materials, bpy.data.actions, bpy.data.objects):
        assert [block.name for block in kind if ".00" in block.name or not block.users] == []


def test_faces_and_visibility_are_named_after_their_agents_in_a_retake(job):
    late = "  - {name: late, count: 2, start: 1, spawn: a, do: {express: joy}}\n"
    job.bake(late)
    names = sorted(bpy.data.actions.keys())
    job.bake(late + "retake: late", "--update", "--seed", 9)
    assert sorted(bpy.data.actions.keys()) == names and {"late 000 face", "late 000 body visibility"} <= {*names}
    assert_no_copies()


def test_only_changed_agents_are_baked_again_and_the_animators_work_survives(job):
    first, before = job.bake(), stock()
    untouched, layered = (bpy.data.objects[name] for name in ("out 000", "back 001"))
    untouched.animation_data.action["mine"] = 1
    animation = layered.animation_data
    animation.nla_tracks.new().strips.new("walk", 1, animation.action)
    animation.action = None
    layered.pose.bones["skullbase"].keyframe_insert("rotation_quaternion", frame=5)
    animation.action.name, animation.action_blend_type = "my nod", "COMBINE"
    hat = bpy.data.objects.new("Hat", None)
    bpy.context.scene.collection.objects.link(hat)
    hat.constraints.new("COPY_LOCATION").target = layered
    layered.pose.bones["l_elbow"].constraints.new("LIMIT_ROTATION").name = "stiff"
    layered.constraints.new("LIMIT_SCALE").name = "small"
    job.save()

    second = job.bake("retake: back", "--update", "--seed", 1)
    assert changed(first, second) == ["back 000", "back 001"]
    assert bpy.data.objects["out 000"].animation_data.action["mine"] == 1
    layered = bpy.data.objects["back 001"]
    assert layered.animation_data.action.name == "my nod" and bpy.data.objects["Hat"].constraints[0].target == layered
    assert layered.constraints["small"] and layered.pose.bones["l_elbow"].constraints["stiff"]
    assert layered.children[0].modifiers[0].object == layered
    start = layered.matrix_world.translation.copy()
    bpy.context.scene.frame_set(40)
    assert (layered.matrix_world.translation - start).length > 0.5, "the new keys play from the old strip"
    assert stock() == [before[0] + 1, before[1] + 1, *before[2:]]
    assert_no_copies()


def test_notes_change_their_own_agents_alone_and_feet_stay_planted(job):
    first = job.bake()
    notes = """notes:
      - {agent: out 0, remove: true}
      - {agent: out 1, character: giant, look_at: [0, 9, 2]}
      - {agent: back 0, move: [0, 2.5], pace: 1.2}
    """
    fresh = job.bake(notes)
    assert changed(first, fresh) == ["back 000", "out 000", "out 001"] and "out 000" not in fresh
    assert bpy.data.objects["out 001"].children[0].dimensions.z > 2.3
    for sole in sole_paths(bpy.data.objects["back 000"]):
        down = (sole[1:, :, 2] < 0.003) & (sole[:-1, :, 2] < 0.003)
        assert down.any() and np.linalg.norm(np.diff(sole[..., :2], axis=0), axis=2)[down].mean() * 24 < 0.01
    assert changed(first, job.bake("", "--update")) == []
    assert_no_copies()


def test_in_a_crush_nobody_turns_their_shoulders_differently_for_a_note_or_a_retake(job):
    crush = SHOT.replace("count: 3", "count: 9").replace("count: 2", "count: 9").replace("[1, 40]", "[1, 70]")
    first = job.bake(text=crush)
    again = job.bake("retake: back", "--update", "--seed", 1, text=crush)
    assert changed(first, again) == [f"back {number:03}" for number in range(9)]
    assert changed(first, job.bake("notes: [{agent: out 4, remove: true}]", text=crush)) == ["out 004"]


def test_the_crowd_s_collection_lasts_with_all_that_points_at_it(job):
    job.bake()
    crowd, scene = bpy.data.collections["Crowd"], bpy.context.scene
    crowd.name, crowd["studio"] = "Extras", 7
    scene.collection.children.link(parent := bpy.data.collections.new("Anim"))
    parent.children.link(crowd)
    scene.collection.children.unlink(crowd)
    bpy.data.scenes.new("Lighting").collection.children.link(crowd)
    scene.view_layers.new("Matte").layer_collection.children["Anim"].children["Extras"].holdout = True
    scene.collection.objects.link(copy := bpy.data.objects.new("Copy", None))
    copy.instance_collection = crowd
    crowd.objects.link(bpy.data.objects.new("Marker", None))
    job.save()
    job.bake("notes: [{agent: out 0, remove: true}, {agent: out 1, hero: true}]", "--update", "--seed", 9)
    crowd, layer = bpy.data.collections["Extras"], bpy.context.scene.view_layers["Matte"].layer_collection
    assert sorted(bpy.data.collections.keys()) == ["Anim", "Extras", "Heroes"] and crowd["studio"] == 7
    assert layer.children["Anim"].children["Extras"].holdout and bpy.data.objects["Copy"].instance_collection == crowd
    lit = sorted(obj.name for obj in bpy.data.scenes["Lighting"].objects if not obj.parent)
    assert lit == ["Marker", "back 000", "back 001", "out 002"] and len(crowd.objects) == 7
    assert len(bpy.data.texts) == 1 and crowd["vh_take"] == bpy.data.texts[0]


@pytest.mark.parametrize("change", ["", "seed: 9", "notes: [{agent: out 1, remove: true}]"])
@pytest.mark.parametrize("its_mesh", ["moved", "in both"])
def test_a_rig_that_was_moved_to_another_collection_is_still_its_agent(job, change, its_mesh):
    job.bake()
    bpy.context.scene.collection.children.link(front := bpy.data.collections.new("Front"))
    for obj in (rig := bpy.data.objects["out 001"], *rig.children):
        front.objects.link(obj)
        if obj == rig or its_mesh == "moved":
            bpy.data.collections["Crowd"].objects.unlink(obj)
    job.save()
    is_left = "remove" not in change
    assert len(job.bake(change, "--update")) == 4 + is_left
    assert sorted(bpy.data.collections["Front"].objects.keys()) == ["out 001", "out 001 body"] * is_left
    assert len(bpy.data.collections["Crowd"].objects) == 8
    assert_no_copies()


def test_a_rig_that_was_put_among_the_heroes_can_be_made_one(job):
    job.bake("notes: [{agent: out 2, hero: true}]")
    bpy.data.collections["Heroes"].objects.link(bpy.data.objects["out 001"])
    job.save()
    job.bake("notes: [{agent: out 1, hero: true}, {agent: out 2, hero: true}]", "--update")
    assert sorted(bpy.data.collections["Heroes"].objects.keys()) == [
        "out 001",
        "out 001 body",
        "out 002",
        "out 002 body",
    ]
    assert len(bpy.data.collections["Crowd"].objects) == 6


def test_a_hero_is_never_touched_again(job):
    note = "notes: [{agent: out 2, hero: true}]\n"
    job.bake(note)
    hero = bpy.data.objects["out 002"]
    hero.keyframe_insert("scale", frame=3)
    edited = keys_of(hero)
    job.save()
    again = job.bake(note, "--update", "--seed", 9)
    assert again["out 002"] == edited and len(again) == 5
    assert [each.name for each in bpy.data.objects["out 002"].users_collection] == ["Heroes"]


def test_a_hero_whose_path_in_the_crowd_has_changed_is_reported(job, capfd):
    job.bake("notes: [{agent: out 2, hero: true}]")
    job.bake("notes: [{agent: out 2, hero: true}]", "--update", "--seed", 9)
    assert not job.kinds()
    job.save()
    unchanged = job.blend.read_bytes()
    for note, old, new in (("", "[1, 40]", "[1, 80]"), ("", "[1, 40]", "[101, 140]"), (", delay: 20", "", "")):
        job.blend.write_bytes(unchanged)
        job.bake(f"notes: [{{agent: out 2, hero: true{note}}}]", "--update", text=SHOT.replace(old, new))
        assert job.kinds() == ["note"] and "The hero out 2 keeps its keys" in "".join(capfd.readouterr())
    job.bake("", "--update")
    assert "'out 002' was a hero" in "".join(capfd.readouterr())


def test_the_crowd_goes_round_where_a_hero_s_rig_really_is(job):
    text, note = SHOT.replace("[1, 40]", "[1, 160]"), "notes: [{agent: out 2, hero: true}]"
    job.bake(note, text=text)

    def gap():
        hero, others = bpy.data.objects["out 002"], [obj for obj in agents() if obj.name != "out 002"]
        return min((obj.location - hero.location).length for _ in each_frame() for obj in others)

    hero, walker = bpy.data.objects["out 002"], bpy.data.objects["back 000"]
    bpy.context.scene.frame_set(60)
    hero.animation_data_clear()
    hero.location = walker.location
    assert gap() < 0.01
    job.save()
    job.bake(note, "--update", text=text)
    assert gap() > 0.35 and "overlap" not in job.kinds()


def test_work_that_goes_with_a_rig_is_named(job, capfd):
    job.bake()
    hat = bpy.data.objects.new("Hat", None)
    bpy.context.scene.collection.objects.link(hat)
    hat.parent = bpy.data.objects["out 001"]
    for name in ("out 002", "back 001"):
        bpy.data.objects[name].pose.bones["l_elbow"].constraints.new("LIMIT_ROTATION")
    job.save()
    other = SHOT.replace("name: out, count: 3, spawn: a, goal: b", "name: idle, count: 3, spawn: a")
    job.bake("notes: [{agent: back 1, remove: true}]", "--update", text=other)
    said = "".join(capfd.readouterr())
    assert "What 'Hat' hung from" in said and "the collections 'back 001 edited', 'out 002 edited'" in said
    assert bpy.data.collections["out 002 edited"].objects["out 002 edited"].pose.bones["l_elbow"].constraints


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("lock: {before: 20}", "`before: 20` locks nobody"),
        ("notes: [{agent: out 0, clips: {wakl: walk.bvh}}]", "no character has the role 'wakl'. Did you mean 'walk'?"),
        ("notes: [{agent: out 0, look_at: a, frames: [1, 40]}]", "Give `frames` from 101 to 140."),
    ],
)
def test_a_slip_that_would_do_nothing_is_named(job, capfd, more, words):
    job.shot.with_name("walk.bvh").touch()
    job.shot.write_text(SHOT.replace("[1, 40]", "[101, 140]"))
    assert vh("simulate", job.shot, "--save-take", "one") == 0
    job.shot.write_text(f"{job.shot.read_text()}take: one\n{more}")
    assert vh("simulate", job.shot, "--strict") in (2, 3) and words in "".join(capfd.readouterr())


def test_kept_takes_are_baked_as_they_were_and_know_what_has_changed(job, capfd):
    first = job.bake("", "--save-take", "one", "--trajectories", job.shot.with_name("one.csv"))
    other = SHOT.replace("out, count: 3", "out, count: 1")
    job.shot.write_text(other)
    assert vh("simulate", job.shot, "--save-take", "two") == 0
    assert vh("simulate", job.shot, "--save-take", "ONE") == 2
    capfd.readouterr()
    assert vh("takes", job.shot) == 0
    assert capfd.readouterr().out.splitlines() == [
        "one: 5 agents, frames 1 to 40, seed 0; changed since: group 'out'",
        "two: 3 agents, frames 1 to 40, seed 0; up to date",
    ]
    assert job.bake("", "--take", "one", "--trajectories", job.shot.with_name("again.csv"), text=other) == first
    assert read_rows(job.shot.with_name("again.csv")) == read_rows(job.shot.with_name("one.csv"))
    assert job.kinds().count("stale") == 1
    assert len(job.bake("take: two", "--update", text=other)) == 3 and "stale" not in job.kinds()
    # Who plays whom depends on the neighbours, but not for those who are locked.
    assert changed(first, job.bake("take: one\nlock: back", "--seed", 4, text=other)) == [
        "out 000",
        "out 001",
        "out 002",
    ]
