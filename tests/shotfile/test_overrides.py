"""Replacing a shot's values with --set."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.paths import ROOT
from tests.support.shots import vh
from vh_addon.app.loading import load_shot
from vh_addon.base.errors import InputError
from vh_addon.base.hashing import content_hash

SHOT = """\
# A comment, so that the shot does not start on the first line.
version: 1
places:
  St. Paul: &spot {at: [0, 0, 0], radius: 3}
  hall: *spot
groups:
  - &first
    name: "no: 1"
    count: 2
    spawn: St. Paul
    goal: hall
  - <<: *first
    Name: others
"""


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    (path := tmp_path_factory.mktemp("overrides") / "shot.yaml").write_text(SHOT)
    return path


@pytest.mark.parametrize("demo", sorted((ROOT / "presets" / "demos").glob("*.yaml")), ids=lambda path: path.stem)
def test_all_else_in_a_shot_stays_as_it_was(demo):
    changed, wanted = load_shot(demo, overrides=[("seed", "123")]), load_shot(demo, seed=123)
    assert content_hash(changed) == content_hash(wanted)
    assert [group.origin for group in changed.groups] == [group.origin for group in wanted.groups]


def test_a_value_changes_in_one_place_even_behind_an_alias(shot):
    values = {"GROUPS.Others.count": "7", "places.st. paul.radius": "1", "groups.0.speed": "[1, 2]"}
    changed = load_shot(shot, overrides=[*values.items(), ("output.mode", "instances")])
    first, others = changed.groups
    assert (first.name, first.count, others.count, changed.output.mode) == ("no: 1", 2, 7, "instances")
    assert first.speed == (1, 2) != others.speed
    assert {place.name: place.radius for place in changed.places} == {"St. Paul": 1, "hall": 3}


def test_a_blends_values_and_timing_change_too():
    import bpy

    changed = load_shot(ROOT / "sample_blends" / "door.blend", overrides=[("groups.0.count", "2"), ("frames", "[3,9]")])
    assert (changed.groups[0].count, changed.frames, bpy.context.scene.frame_end) == (2, (3, 9), 9)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("groups.0.count=many", "shot.yaml:9: count is 'many'"),
        ("groups.other.count=1", "Did you mean 'others'?"),
        ("groups.0.cuont=1", "Did you mean 'count'?"),
        ("version.major=1", "'1' is one value"),
        ("fps=24,30", "give one value, not 2"),
        ("frames=[1, 2", "close its brackets"),
        ("fps=", "cannot read the value"),
        ("groups..count=1", "is not a key"),
        ("fps", "write a key, = and a value"),
    ],
)
def test_a_mistake_is_named(shot, capfd, assignment, message):
    assert vh("check", shot, "--set", assignment) == 2
    assert message in capfd.readouterr().err


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["groups", "0", "places", "hall", "at", "<<", "name", "", "é"]), max_size=4).map(".".join),
    st.text("[]{}:,&*!|>'\"#\n\t -?a1\\\x00\ud800", max_size=8),
)
def test_any_key_and_value_give_a_shot_or_an_input_error(shot, key, value):
    with suppress(InputError):
        assert load_shot(shot, overrides=[(key, value)]).groups
