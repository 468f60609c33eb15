import numpy as np
import pytest

from tests.retakes import CROSSING, SET, WALLS, closest, members, story, take_of
from tests.sets import block, crossings
from vh_addon.errors import InputError


@pytest.fixture(scope="module")
def approved():
    return take_of(CROSSING)


@pytest.mark.long(but=1)
@pytest.mark.parametrize(("group", "seed"), [("out", 1), ("late", 3), ("idle", 4)])
def test_one_group_is_simulated_again_round_the_rest(approved, group, seed):
    take = take_of(f"{CROSSING}retake: {group}", seed=seed, base=approved)
    free = members(take, group)
    assert [agent for agent in range(53) if story(take, agent) != story(approved, agent)] == free.tolist()
    assert closest(take, free) > 0.35
    delays = np.minimum(take.arrival_steps, 330) - np.minimum(take_of(CROSSING, seed=seed).arrival_steps, 330)
    assert delays[free].mean() < 40, "they keep going, and lose under 2 s to people who never yield"
    assert not crossings(take.positions[:, free][:, take.present[:, free].all(axis=0)] + take.world.origin, *WALLS)


def test_locked_agents_stay_themselves_when_groups_grow_and_the_shot_is_longer(approved):
    text = CROSSING.replace("out, count: 20", "out, count: 24") + "lock: [back, out 3, 52]"
    take, steps = take_of(text, seconds=18, base=approved), len(approved.positions)
    for now, then in ((3, 3), (24, 20), (43, 39), (52, 48)):
        assert np.array_equal(take.positions[:steps, now], approved.positions[:, then])
    assert not np.array_equal(take.positions[:steps, 4], approved.positions[:, 4])
    assert np.linalg.norm(np.diff(take.positions[:, 24:44, :2], axis=0), axis=2).max() < 0.12


def test_everything_before_a_frame_is_kept_and_the_rest_follows_the_new_shot(approved):
    take = take_of(CROSSING.replace("goal: west", "goal: north") + "lock: {before: 100}", base=approved)
    assert np.array_equal(take.positions[:101][take.present[:101]], approved.positions[:101][approved.present[:101]])
    assert [take.state_names(frame) for frame in (0, 50, 100)] == [
        approved.state_names(frame) for frame in (0, 50, 100)
    ]
    back = members(take, "back")
    assert take.positions[-1, back, 1].mean() > approved.positions[-1, back, 1].mean() + 3
    assert np.abs(np.diff(take.positions[95:105, :40, :2], 2, axis=0)).max() < 0.04


def test_an_unchanged_shot_goes_on_as_it_did_from_where_it_is_let_go(approved):
    take = take_of(f"{CROSSING}lock: {{before: 90}}", base=approved)
    assert [story(take, agent) for agent in range(53)] == [story(approved, agent) for agent in range(53)]


def test_a_pre_roll_is_locked_too():
    first = take_of(f"{CROSSING}pre_roll: 3", seconds=3)
    take = take_of(f"{CROSSING}pre_roll: 3\nretake: back", seconds=3, seed=1, base=first)
    assert np.array_equal(take.pre_roll.positions[:, :20], first.pre_roll.positions[:, :20])
    assert story(take, 0) == story(first, 0) and story(take, 20) != story(first, 20)


def test_a_changed_set_under_locked_agents_is_reported(approved):
    take = take_of(f"{CROSSING}lock: out", base=approved, parts=(*SET, block(3, 5, 4, 6, 2)))
    assert story(take, 0) == story(approved, 0)
    assert [each.kind for each in take.incidents] == ["stale"] and "the set" in take.incidents[0].detail


def test_a_lock_needs_a_take():
    with pytest.raises(InputError, match="no take to lock to"):
        take_of(f"{CROSSING}lock: out")


_PORTER = """
places: {here: {at: [-4, 0, 0], radius: 0}, there: {at: [-4, 6, 0], radius: 1}, west: {at: [-9, 0, 0], radius: 2}}
objects: {cup: {size: [0.07, 0.07, 0.11], round: true, at: [-4, 1, 0]}}
groups:
  - {name: idlers, count: 2, spawn: west}
  - {name: porter, count: 1, spawn: here, do: [pick_up: cup, go_to: there]}
"""


@pytest.fixture(scope="module")
def porter():
    take = take_of(f"{_PORTER}pre_roll: 1", seconds=7)
    assert np.ptp(take.moved[0].centres[:, 1]) > 2
    return take


def locked(porter, old="", new="", more="pre_roll: 1\nlock: all"):
    return take_of(_PORTER.replace(old, new) + more, seconds=7, base=porter)


def test_what_was_carried_stays_when_its_carrier_has_left_a_locked_shot(porter):
    assert locked(porter).moved.keys() == {0} and not locked(porter).incidents
    without = locked(porter, "porter, count: 1", "porter, count: 0")
    assert not without.moved and not without.incidents


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (("idlers", "loafers"), "'idlers', but no 'loafers'"),
        (("idlers", "loafers", "pre_roll: 1\nretake: porter"), "'idlers', but no 'loafers'"),
        (("cup", "mug"), "handle 'cup', which is gone"),
        (("", "", "pre_roll: 3\nlock: all"), "step differently"),
    ],
)
def test_a_lock_that_cannot_keep_what_was_approved_says_so(porter, changes, words):
    (incident,) = (each for each in locked(porter, *changes).incidents if each.kind == "stale")
    assert words in incident.detail


def test_a_renamed_group_that_is_retaken_anyway_is_no_problem(porter):
    assert not locked(porter, "idlers", "loafers", "pre_roll: 1\nretake: loafers").incidents


def test_a_lock_needs_the_whole_pre_roll(porter):
    with pytest.raises(InputError, match="pre-roll of 1 s"):
        locked(porter, more="lock: all")
