from pathlib import Path

import numpy as np
import pytest

from tests.support.likeness import MOST_DEGREES, RATE, joints_of, limb_error
from tests.support.sets import floor, spot, take_of, walker
from vh_addon.animation.cast.assets import borrow, mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.clips.retarget import retarget
from vh_addon.animation.clips.role_names import guess_role
from vh_addon.base.errors import InputError
from vh_addon.character.skeleton import BALL
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.shot.model import Character, Clip, Group


def loan(data, name, role="walk", weight=1.0):
    path = data / "motions" / f"{name}.bvh"
    return borrow(Clip(role, path, weight=weight, origin="shot.yaml:5"), read_bvh(path))


@pytest.mark.parametrize(
    ("name", "role", "speed", "duty"),
    [
        ("walk_02_01", "walk", 1.18, (0.55, 0.7)),
        ("walk_slow_07_04", "walk", 0.94, (0.55, 0.7)),
        ("walk_brisk_07_12", "walk", 1.9, (0.5, 0.65)),
        ("walk_veer_left_16_11", "walk", 0.97, (0.55, 0.7)),
        ("jog_02_03", "run", 2.6, (0.3, 0.48)),
        ("run_09_01", "run", 3.6, (0.25, 0.42)),
    ],
)
def test_a_clip_plays_at_its_own_speed_as_it_was_recorded(data, name, role, speed, duty):
    borrowed = loan(data, name, role)
    person = mannequin("average", (borrowed,))
    cycle, body = person.blend_space.entries[0].table, person.rig.body
    assert cycle.speed == pytest.approx(speed, rel=0.1)
    assert duty[0] < cycle.timing[:, 1].mean() < duty[1]

    assert limb_error(person, retarget(borrowed.recording, borrowed.source, body)) < MOST_DEGREES


def test_a_clip_that_veers_gives_a_cycle_for_bends(data):
    (curve,) = mannequin("average", (loan(data, "walk_veer_left_16_11"),)).blend_space.entries[0].curves
    assert 12 < np.degrees(curve.turning) < 40


def test_a_clip_with_no_stride_cannot_be_the_walk(data):
    with pytest.raises(InputError, match=r"shot\.yaml:5: 'wave_hello_141_16' holds no forward stride"):
        mannequin("average", (loan(data, "wave_hello_141_16"),))


def test_a_fast_walker_held_up_behind_a_slow_one_does_not_slide(data):
    groups = [walker((0, 0), (0, -25), 1.8), walker((0, -2), (0, -27), 0.5)]
    take = take_of([floor(-0.4, -30, 0.4, 2)], groups, 14)
    assert take.at(300).speed[0] < 0.9  # half of its own
    balls = joints_of(mannequin("average", (loan(data, "walk_02_01"),)), take)[:, BALL]
    stillest = np.linalg.norm(np.diff(balls[..., :2], axis=0), axis=2).min(axis=1) * RATE
    assert np.median(stillest) < 0.001
    assert stillest.mean() < 0.03  # the ball's joint does move while the foot rolls on its heel or toes


def casting(count, weights, players):
    group = Group("people", count, spot(0, 0, 0, 7), cast=tuple(weights.items()))
    take = take_of([floor()], [group], 1)
    return take, cast(take, players)


def test_a_cast_follows_its_weights_and_parts_twins():
    one, other = Character("one", Path("one.glb")), Character("other", Path("other.glb"))
    players = {
        one: [CharacterVariant(mannequin("average"), (1.5, 1.6))],
        other: [CharacterVariant(mannequin("slim"), None)],
    }
    take, roles = casting(80, {one: 3, other: 1}, players)
    ones = [role for role in roles if role.variant is players[one][0]]
    assert 57 <= len(ones) <= 63
    assert all(1.5 <= role.style.scale * 1.75 <= 1.6 for role in ones)
    apart = np.linalg.norm(take.positions[0, :, None] - take.positions[0], axis=2) + 99 * np.eye(80)
    for role, nearest in zip(roles, apart.argmin(axis=1)):
        if roles[nearest].variant is role.variant:
            assert abs((role.style.variation - roles[nearest].style.variation + 0.5) % 1 - 0.5) > 0.05
    assert casting(81, {one: 3, other: 1}, players)[1][:80] == roles


def test_clips_of_one_role_are_shared_out_by_weight(data):
    loans = (loan(data, "walk_02_01", weight=3), loan(data, "walk_veer_left_16_11", weight=1))
    extra = Character("extra", Path("extra.glb"))
    _, roles = casting(40, {extra: 1}, {extra: [CharacterVariant(mannequin("average", loans), None)]})
    assert 27 <= sum(role.clips[0].clip is loans[0].clip for role in roles) <= 33


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Walk_Loop", "walk"),
        ("Armature|Running", "run"),
        ("idle_root.001", "idle"),
        ("Walking_B", "walk"),
        ("Jog_Fwd_Loop", "jog"),
        ("Sitting_Idle_Loop", None),
        ("Walking_Backwards", None),
        ("WalkJump", None),
    ],
)
def test_roles_are_guessed_only_from_plain_names(name, role):
    assert guess_role(name) == role
