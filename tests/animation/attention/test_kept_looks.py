"""Looks and turns depend on others, so they are kept in the take."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.watching import Watched
from vh_addon.animation.attention import with_attentions
from vh_addon.base.errors import InputError
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.loading import load_take
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.take.attention import Attention

STREET = """
places: {west: {at: [-6, 0, 0], radius: 3}, east: {at: [6, 0, 0], radius: 3}, kerb: {at: [0, 4, 0], radius: 1.2}}
groups:
  - {name: out, count: 8, party: 2, spawn: west, goal: east}
  - {name: back, count: 8, spawn: east, goal: west, do: [{wait: 2}, shout]}
  - {name: talkers, count: 2, spawn: kerb, do: {talk: 60}}
"""
FALLER = "  - {name: faller, count: 1, spawn: kerb, do: [{stand: 4}, fall]}\n"


@pytest.fixture(scope="module")
def street():
    return Watched(STREET, 12)


def test_a_longer_shot_begins_as_the_shorter(street):
    longer = Watched(STREET, 17)
    for agent in (0, 1, 9, 16, 17):
        np.testing.assert_allclose(longer.bones(agent)[1][:241], street.bones(agent)[1], atol=1e-5)


def test_an_agents_looks_are_the_same_whoever_else_gets_a_rig(street):
    bare = replace(street.take, attentions={})
    assert all(with_attentions(bare, [each]).attentions[each] == street.take.attentions[each] for each in (0, 9, 16))


def test_the_locked_keep_theirs_whoever_comes_and_however_long_the_shot_grows(street):
    lock = "lock: [out, back, talkers]\ntake: base.vhtake"
    locked, free = (Watched(STREET + FALLER + each, 12, base=base) for each, base in ((lock, street.take), ("", None)))
    longer = Watched(STREET + FALLER + lock, 16, base=street.take)
    for agent, kept in street.take.attentions.items():
        assert locked.take.attentions[agent] == kept and longer.take.attentions[agent].up_to(12) == kept.up_to(12)
    assert free.take.attentions[16] != street.take.attentions[16]


def test_those_who_are_let_go_see_what_is_new(street):
    shot = Watched(STREET + FALLER + "lock: {before: 60}\ntake: base.vhtake", 12, base=street.take)
    for agent in (16, 17):
        now, then = shot.take.attentions[agent], street.take.attentions[agent]
        assert now.up_to(3).rows == then.up_to(3).rows and shot.looks_at(agent, 18)[85:140].sum() > 10


def test_a_newcomer_waits_for_the_turns_of_the_locked(street):
    joiner = "  - {name: joiner, count: 1, spawn: kerb, do: {talk: 60}}\nlock: [out, back, talkers]\ntake: base.vhtake"
    shot = Watched(STREET + joiner, 12, base=street.take)
    assert (shot.speaking(18) & (shot.speaking(16) | shot.speaking(17))).mean() < 0.1


def test_a_note_on_one_changes_no_others(street):
    noted = Watched(STREET + "notes: [{agent: back 001, delay: 2}]", 12).take.attentions
    assert [agent for agent, kept in street.take.attentions.items() if noted[agent] != kept] == [9]


def test_a_take_file_keeps_them_and_refuses_damaged_ones(street):
    take = street.take
    loaded = load_take(Archive("kept", take_bytes(take)), take.shot, take.world)
    assert loaded.attentions == take.attentions and loaded.noises and loaded.noises == take.noises
    for rows in (take.attentions[0].rows[:-1], 2 * take.attentions[0].rows):
        with pytest.raises(InputError, match="looks"):
            load_take(
                Archive("bad", take_bytes(replace(take, attentions={0: Attention(b"", rows)}))), take.shot, take.world
            )
