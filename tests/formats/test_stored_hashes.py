"""Takes hold hashes of what they were made from. One that came out otherwise would make users' takes stale."""

import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pytest

from tests.support.shots import vh
from vh_addon.animation.clips.blend_space import GaitClip
from vh_addon.animation.clips.in_place import InPlaceClip
from vh_addon.animation.layers.creature_layer import CreatureClip
from vh_addon.animation.locomotion.creature import CreatureCycle
from vh_addon.animation.locomotion.cycles import Cycle, IdleCycle, TurningCycle
from vh_addon.animation.locomotion.gait import GaitStyle
from vh_addon.base.hashing import content_hash
from vh_addon.character.rig import Bones
from vh_addon.retakes.changes import OBJECTS, input_hashes
from vh_addon.retakes.files.archive import Archive
from vh_addon.shot.joints import KeyPoses
from vh_addon.shot.model import Character, Clip, FloorLimits, Gait, Prop
from vh_addon.shot.notes import Lock, Member
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.scenery import Curve, ObjectTrack, Patch, Scenery
from vh_addon.world.geometry.soup import flat_ground

LOCK = ("a",), (Member("b", 1),), True, 12


def test_a_take_of_the_first_release_has_todays_hashes_and_is_not_stale(story):
    shot, then = read_shot(story / "shot.yaml"), Archive("then", story / "take.vhtake")
    assert vh("simulate", story / "shot.yaml", "--save-take", story / "now.vhtake") == 0
    assert then.header["prints"].items() <= Archive("now", story / "now.vhtake").header["prints"].items()
    assert input_hashes(shot, flat_ground(shot.places)).items() <= then.header["prints"].items()
    assert vh("simulate", story / "shot.yaml", "--take", "take.vhtake", "--report", story / "now.json") == 0
    assert "stale" not in {problem["kind"] for problem in json.loads((story / "now.json").read_text())["problems"]}


def test_moving_objects_and_shapes_hash_as_in_the_first_release(story):
    shot, rows = read_shot(story / "shot.yaml"), np.arange(6.0).reshape(2, 3)
    scenery = Scenery(
        curves={"west": Curve(rows, True)},
        patches={"east": Patch(rows[None], rows)},
        tracks=(ObjectTrack("Van", rows[:, 0], rows, rows[:, 1], rows + 1, np.array([True, False])),),
        markers={"go": 3},
    )
    assert (
        input_hashes(shot, replace(flat_ground(shot.places), scenery=scenery))[OBJECTS]
        == "9e3cd5d6c66972d80bb871fd76b8f127"
    )


def test_a_lock_hashes_as_in_the_first_release_whatever_its_class_is_called():
    renamed = dataclass(frozen=True)(type("Pin", (Lock,), {}))
    assert content_hash(Lock(*LOCK)) == content_hash(renamed(*LOCK)) == "359ca4cc8e1ffc8c17cce47df216a5f5"


@pytest.mark.parametrize(
    ("tag", "kind"),
    {
        "Act": InPlaceClip, "Bones": Bones, "Character": Character, "Clip": Clip, "CreatureAct": CreatureClip,
        "Curve": TurningCycle, "Cycle": Cycle, "Entry": GaitClip, "FloorLimits": FloorLimits, "KeyPoses": KeyPoses,
        "Loop": CreatureCycle, "Manner": GaitStyle, "Prop": Prop, "Stance": IdleCycle,
    }.items(),
)  # fmt: skip
def test_what_a_bake_hashes_of_characters_and_agents_keeps_its_first_name(tag, kind):
    blank = object.__new__(kind)
    vars(blank).update({each.name: None for each in fields(kind)})
    later = getattr(kind, "HASHED_IF_SET", ())
    vars(blank).update({name: getattr(kind, name) for name in later})
    first = [each for each in fields(kind) if each.compare and each.name not in later]
    assert content_hash(blank) == content_hash([tag, *(None for _ in first)])


def test_keys_that_came_later_count_only_once_they_are_set():
    man = Character("man", Path("man.glb"))
    assert content_hash(man) == "7167fae955ba54f3acde82ae132aa059"
    others = replace(man, motion=(Path("captures"),)), replace(man, gait=Gait((("old", 1.0),)))
    assert len({content_hash(each) for each in (man, *others)}) == 3
