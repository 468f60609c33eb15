import numpy as np
import pytest

from tests.support.retakes import CROSSING, SET, WALLS, closest, members, story, take_of
from tests.support.sets import block, crossings
from vh_addon.base.errors import InputError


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


def changed(before, after):
    """Over as long as both run."""
    steps = min(len(before.present), len(after.present))
    there = before.present[:steps]
    moved = (before.positions[:steps] != after.positions[:steps]).any(axis=2)
    moved |= before.headings[:steps] != after.headings[:steps]
    return np.flatnonzero(((moved & there) | (there != after.present[:steps])).any(axis=0)).tolist()


FAR_CUBE = (*SET, block(60, 60, 61, 61, 1))
LOCKS = ["out 3", "back", "[late 4, idle, out 7, back 0]", "{before: 90, groups: late}"]


@pytest.mark.parametrize("lock", LOCKS)
def test_a_lock_changes_nobody_whatever_else_changes_that_does_not_matter(approved, lock):
    text = f"{CROSSING}lock: {lock}\n"
    locked = take_of(text, base=approved)
    assert [story(locked, agent) for agent in range(53)] == [story(approved, agent) for agent in range(53)]
    assert not changed(approved, take_of(CROSSING, over=locked))
    longer = take_of(text + "notes: [{agent: back 5, delay: 20}]", 14.05, base=approved, parts=FAR_CUBE)
    assert changed(approved, longer) == [25] and not longer.incidents


def test_nor_does_locking_those_who_have_notes():
    notes = "notes: [{agent: 1, delay: 30}, {agent: 2, delay: 30}, {agent: 22, remove: true}, {agent: 23, pace: 0.8}]\n"
    noted = take_of(CROSSING + notes)
    assert not changed(noted, take_of(f"{CROSSING}{notes}lock: [2, 22, 23]", base=noted, parts=FAR_CUBE))


def test_nor_does_locking_more_after_a_retake(approved):
    retaken = take_of(f"{CROSSING}retake: [back, late]", seed=1, base=approved)
    assert not changed(retaken, take_of(f"{CROSSING}retake: back", seed=1, over=retaken))
    few = take_of(f"{CROSSING}retake: [late 0, late 1, late 2]", seed=1, base=approved)
    assert not changed(few, take_of(f"{CROSSING}retake: [late 0, late 2]", seed=1, base=few, parts=FAR_CUBE))


@pytest.mark.long(but=1)
@pytest.mark.parametrize(
    ("group", "old", "new"),
    [
        ("back", "goal: west}", "goal: north, speed: 1.7}"),
        ("late", "rate: 1.5", "rate: 4"),
        ("out", "goal: east, do", "speed: 0.8, goal: east, do"),
    ],
)
def test_those_who_change_with_the_same_seed_keep_clear_of_the_locked(approved, group, old, new):
    take = take_of(f"{CROSSING.replace(old, new)}retake: {group}", base=approved)
    free = members(take, group)
    assert free[-1] in changed(approved, take) and set(changed(approved, take)) <= set(free.tolist())
    assert closest(take, free) > 0.35


def test_a_change_in_one_corner_leaves_those_round_a_lock_in_another():
    text = """
places: {a: {at: [-12, -11, 0], radius: 1.5}, b: {at: [-4, -11, 0], radius: 1.5},
         c: {at: [4, 11, 0], radius: 1.5}, d: {at: [12, 11, 0], radius: 1.5}}
groups:
  - {name: ab, count: 5, spawn: a, goal: b}
  - {name: ba, count: 5, spawn: b, goal: a}
  - {name: cd, count: 5, spawn: c, goal: d, speed: 1.2}
"""
    take = take_of(text.replace("1.2", "1.6") + "lock: [ab 1, cd 1]", 8, base=(first := take_of(text, 8)))
    assert changed(first, take) == [10, 12, 13, 14]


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
        (("cup", "mug"), "handle 'cup', which is gone"),
        (("", "", "pre_roll: 3\nlock: all"), "step differently"),
    ],
)
def test_a_lock_that_cannot_keep_what_was_approved_says_so(porter, changes, words):
    (incident,) = (each for each in locked(porter, *changes).incidents if each.kind == "stale")
    assert words in incident.detail


def test_a_lock_needs_the_whole_pre_roll(porter):
    with pytest.raises(InputError, match="pre-roll of 1 s"):
        locked(porter, more="lock: all")


@pytest.mark.parametrize("more", ["notes: [{agent: a 0, delay: 5}]", "lock: [a]", "lock: {before: 20}"])
def test_groups_with_states_of_the_same_names_keep_them_through_a_splice(more):
    machine = "{states: {calm: {do: {wait: %s}, transitions: [{to: glad, once: done}]}, glad: {do: wait}}}"
    groups = ", ".join(
        f"{{name: {n}, count: 1, spawn: p, behaviour: {machine % s}}}" for n, s in (("a", 0.5), ("b", 1))
    )
    text = f"places: {{p: {{at: [5, 0, 0], radius: 2}}}}\ngroups: [{groups}]\n"
    take = take_of(text + more, 3, seed=1, over=take_of(text, 3))
    take = take_of(text + "lock: all", 3, base=take)
    states = [[take.trace.names[each] for each in take.trace.states_at(step, np.arange(2))] for step in (8, 18, 40)]
    assert states == [["calm", "calm"], ["glad", "calm"], ["glad", "glad"]]
