"""`gait` and `age`: how they are read and drawn, and the speeds that they give."""

import numpy as np
import pytest

from tests.support.shots import read_rows, vh, write_shot
from vh_addon.base.errors import InputError
from vh_addon.base.rng import draw, lerp_span
from vh_addon.crowd.spawn.character_choice import choose_characters
from vh_addon.crowd.spawn.gaits import draw_gaits, usual_speeds
from vh_addon.crowd.spawn.parties import parties
from vh_addon.shot.gaits import STYLES
from vh_addon.shot.model import Clip, Gait
from vh_addon.shotfile.readers.shot import read_shot

COUNT = 100
STARTS = np.random.default_rng(0).uniform(0, 20, (COUNT, 3))


@pytest.fixture
def shot_of(tmp_path):
    (tmp_path / "grandad.bvh").touch()

    def read(characters=None, **group):
        return read_shot(write_shot(tmp_path, (0, 0, 0, 9), None, COUNT, group, characters=characters))

    return read


def speeds(shot):
    return usual_speeds(shot, STARTS, parties(shot.groups[0], shot.seed))


def drawn(shot, count=COUNT):
    return draw_gaits(shot.groups[0], shot.characters[0], shot.seed, np.arange(count))


def test_each_form_of_a_gait_is_read(shot_of, tmp_path):
    file = (tmp_path / "grandad.bvh").resolve()
    forms = [
        ("Old", Gait((("old", 1),))),
        (["tired", "old"], Gait((("old", 1), ("tired", 1)))),
        ({"old": 1, "usual": 4, "child": 0}, Gait((("usual", 4), ("old", 1)))),
        ("grandad.bvh", Gait(clip=Clip("gait", file))),
        ({"file": "grandad.bvh", "action": "Slow"}, Gait(clip=Clip("gait", file, "Slow"))),
    ]
    assert [shot_of(gait=written).groups[0].gait for written, _ in forms] == [gait for _, gait in forms]
    assert file in shot_of(gait="grandad.bvh").files


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ({"gait": "limp"}, "Did you mean 'limping'"),
        ({"gait": {"old": 0}}, "no style"),
        ({"gait": {"old": -1, "usual": 1}}, "weight"),
        ({"gait": "granny.bvh"}, "was not found"),
        ({"gait": {"action": "Slow"}}, "Add its `file`"),
        ({"age": 200}, "from 2 to 100"),
    ],
)
def test_a_wrong_gait_or_age_is_a_mistake(shot_of, group, message):
    with pytest.raises(InputError, match=rf"shot\.yaml:\d+: .*{message}"):
        shot_of(**group)


def test_a_mix_keeps_to_its_weights_and_each_has_the_speed_of_their_style(shot_of):
    shot = shot_of(gait={"limping": 1, "brisk": 4})
    styles = drawn(shot).styles
    assert styles[:10] == drawn(shot, 10).styles
    assert abs(styles.count("limping") - 20) <= 2 and 1 <= styles[:10].count("limping") <= 3
    for style, speed in zip(styles, speeds(shot)):
        assert STYLES[style].speed[0] <= speed <= STYLES[style].speed[1]


def test_a_written_speed_wins_and_without_a_gait_nothing_changes(shot_of):
    plain = lerp_span((1.1, 1.5), draw(0, "people", "speed", np.arange(COUNT)))
    for group in ({}, {"gait": "old", "age": 90, "speed": [1.1, 1.5]}):
        np.testing.assert_array_equal(speeds(shot_of(**group)), plain)


def test_the_very_young_and_old_are_slower_and_age_does_not_count_twice(shot_of):
    toddler, adult, elder = (speeds(shot_of(age=age)).mean() for age in (3, 30, 85))
    assert toddler < 0.95 and 1.25 < adult < 1.35 and 0.7 < elder < 0.95
    assert speeds(shot_of(age=85, gait="old")).mean() == elder
    ages = drawn(shot_of(age=[20, 60])).ages
    assert 20 <= ages.min() < 25 and 55 < ages.max() <= 60 and np.isnan(drawn(shot_of()).ages).all()


def test_a_characters_gait_sets_its_speed_unless_the_group_has_one(shot_of):
    characters = {"gran": {"gait": "old"}, "clerk": {"gait": "brisk"}}
    shot = shot_of(characters, character=list(characters))
    is_gran = [character.name == "gran" for character in choose_characters(shot, STARTS)]
    assert (speeds(shot) < 1.3).tolist() == is_gran
    assert speeds(shot_of(characters, character=list(characters), gait="limping")).max() <= 0.95


def test_a_party_goes_at_the_pace_of_its_slowest(shot_of):
    shot = shot_of(gait={"limping": 1, "brisk": 3}, party=2)
    pairs, limps = speeds(shot).reshape(-1, 2), (np.array(drawn(shot).styles) == "limping").reshape(-1, 2)
    assert (pairs[:, 0] == pairs[:, 1]).all() and ((pairs[:, 0] < 1) == limps.any(axis=1)).all()


def test_people_walk_at_their_gaits_speed(tmp_path):
    shot = write_shot(tmp_path, (0, 0, 0, 0), (20, 0, 0, 1), group={"gait": "strolling"}, frames=[1, 96])
    assert vh("simulate", shot, "--trajectories", tmp_path / "t.csv") == 0
    assert 0.75 <= float(read_rows(tmp_path / "t.csv")[-1]["speed"]) <= 1.05
