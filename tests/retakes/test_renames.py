"""Groups that have another name than they had in the take."""

import pytest

from tests.support.retakes import members, story, take_of

SHOT = """
places: {a: {at: [-9, 0, 0], radius: 2}, b: {at: [-4, 6, 0], radius: 2}, c: {at: [-9, 9, 0], radius: 2}}
contacts: [{between: [guests, staff], response: block}]
groups:
  - {name: guests, count: 4, spawn: a, goal: b}
  - {name: staff, count: 2, spawn: b, goal: a, do: {look_at: guests}}
"""
RENAMED = SHOT.replace("guests", "Visitors")


def stories(take, *names):
    return [story(take, agent) for agent in members(take, *names)]


def doubts(take):
    return [each.detail for each in take.incidents if each.kind == "stale"]


@pytest.fixture(scope="module")
def approved():
    return take_of(SHOT, 5)


@pytest.mark.parametrize("lock", ["", "lock: Visitors 2", "lock: all"])
def test_a_new_name_changes_nobody_then_or_later(approved, lock):
    take = take_of(RENAMED + lock, 5, over=approved)
    again = take_of(RENAMED + lock, 5, over=take_of(RENAMED + lock + "\nfloors: {step: 0.3}", 5, over=take))
    for each in (take, again):
        assert stories(each, "Visitors", "staff") == stories(approved, "guests", "staff") and not doubts(each)


@pytest.mark.parametrize(
    "text",
    [
        RENAMED.replace("count: 4", "count: 5, speed: 2"),
        RENAMED.replace("staff", "crew"),
        RENAMED.replace("a: {", "gate: {").replace(": a", ": gate"),
        RENAMED.replace("goal: b", "goal: c, seeded_as: guests"),
    ],
)
def test_a_lock_holds_where_it_is_plainly_the_same_group(approved, text):
    take = take_of(f"{text}lock: Visitors", 5, seed=3, over=approved)
    assert stories(take, "Visitors")[:4] == stories(approved, "guests") and not doubts(take)


def test_a_note_stays_with_its_agent(approved):
    noted = take_of(SHOT + "notes: [{agent: guests 1, delay: 20}]", 5)
    take = take_of(RENAMED + "lock: Visitors\nnotes: [{agent: Visitors 1, delay: 20}]", 5, seed=3, over=noted)
    assert story(take, 1) == story(noted, 1) != story(approved, 1)


@pytest.mark.parametrize(
    "text", [RENAMED.replace("goal: b", "goal: c"), RENAMED + "  - {name: twins, count: 4, spawn: a, goal: b}\n"]
)
def test_a_doubtful_one_is_named_with_the_remedy(approved, text):
    (doubt,) = doubts(take_of(f"{text}lock: Visitors", 5, over=approved))
    assert "has 'guests', but no 'Visitors'" in doubt and "`seeded_as: guests`" in doubt
    assert not doubts(take_of(f"{text}lock: staff", 5, over=approved))


def test_a_newcomer_may_have_the_old_name(approved):
    renamed = take_of(RENAMED, 5, over=approved)
    take = take_of(RENAMED + "  - {name: guests, count: 4, spawn: c}\nlock: all", 5, over=renamed)
    assert stories(take, "Visitors") == stories(approved, "guests") != stories(take, "guests")
    assert len({group.seed_name for group in take.shot.groups}) == 3


def test_taking_seeded_as_off_gives_other_people(approved):
    seeded = take_of(RENAMED.replace("count: 4", "count: 4, seeded_as: guests"), 5)
    assert stories(seeded, "Visitors") == stories(approved, "guests")
    assert stories(take_of(RENAMED, 5, over=seeded), "Visitors") == stories(take_of(RENAMED, 5), "Visitors")
