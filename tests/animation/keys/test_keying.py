"""Thinning keys, judged by posing the skeleton from them as Blender would."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sets import floor, take_of, walker
from vh_addon.animation.cast.assets import mannequin, with_jointed_hands
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.keys.keying import PLANTED, key_agent
from vh_addon.animation.keys.lod import without_detail
from vh_addon.animation.performance import Performance, pose_agent
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.rig import Channels
from vh_addon.character.skeleton import ANKLE, BALL, WRIST
from vh_addon.maths.rotations import IDENTITY, X, Y, Z, compose, from_axis_angle, inverse, normalise, rotate
from vh_addon.shot.model import MANNEQUIN
from vh_addon.shot.output import Output
from vh_addon.take.holds import HAND_SKILLS
from vh_addon.take.records import Gesture

BUILD = next(iter(BUILDS))
PERSON = mannequin(BUILD)
BONES, FEET = PERSON.bones, np.isin(PERSON.rig.joints, [*ANKLE, *BALL])


@pytest.fixture(scope="module")
def walk():
    take = take_of([floor()], [walker((-2, 0), (2, 1))], 9)
    (role,) = cast(take, {MANNEQUIN: [CharacterVariant(PERSON, (1.6, 1.6))]})
    return take, role, pose_agent(take, 0, role)


def keys_of(walk, performance=None, unit=1.0, gestures=None, **output):
    take, role, walked = walk
    take = replace(take, shot=replace(take.shot, output=Output(**output)), gestures=gestures or {})
    return key_agent(take, 0, role, performance or walked, unit)


def played(keys, count):
    numbers, frames = np.zeros((count, len(BONES.names) + 1, 2, 4)), 1 + np.arange(count)
    numbers[:, :-1, 1] = IDENTITY
    for (bone, turning, axis), points in zip(keys.channels, np.split(keys.points, keys.ends)):
        numbers[:, bone, int(turning), axis] = np.interp(frames, *points.T).astype(np.float32)
    return Performance(*numbers[:, -1, :, :3].swapaxes(0, 1), Channels(numbers[:, :-1, 1], numbers[:, :-1, 0, :3]))


def corners(performance, scale, metres=1.0):
    """(frames, bones, 3, 3): points as far from each bone's head as its skin reaches."""
    locations, eulers, (turns, moves), *_ = performance
    facing = compose(*(from_axis_angle(axis, eulers[:, axis].astype(float)) for axis in (Z, Y, X)))
    posed = {-1: (locations.astype(float) * metres / scale, facing, np.zeros(3))}
    for bone, parent in enumerate(BONES.parents):
        head, change, rest = posed[parent]
        head = head + rotate(change, BONES.heads[bone] - rest + rotate(BONES.rotations[bone], moves[:, bone]))
        change = compose(change, BONES.rotations[bone], normalise(turns[:, bone]), inverse(BONES.rotations[bone]))
        posed[bone] = head, change, BONES.heads[bone]
    points = [
        posed[bone][0][:, None] + rotate(posed[bone][1][:, None], np.eye(3) * reach)
        for bone, reach in enumerate(PERSON.reaches)
    ]
    return scale * np.stack(points, axis=1)


def strays(walk, keys, performance=None, metres=1.0):
    """The worst for each bone."""
    performance, scale = performance or walk[2], walk[1].style.scale
    thinned = played(keys, len(performance.locations))
    return np.linalg.norm(corners(thinned, scale, metres) - corners(performance, scale, metres), axis=-1).max((0, 2))


def test_a_walk_and_a_wait_lose_most_keys_but_not_their_footing(walk):
    keys, every = keys_of(walk), keys_of(walk, tolerance=0)
    assert len(keys.points) < 0.45 * len(every.points) and len(keys_of(walk, tolerance=0.02).points) < len(keys.points)
    assert 1e-3 < strays(walk, keys).max() <= Output.tolerance and strays(walk, keys)[FEET].max() <= 1.1 * PLANTED
    assert set(np.diff([0, *every.ends])) == {1, len(walk[2].locations)} and strays(walk, every).max() < 1e-6


def test_hands_that_hold_are_kept_like_feet(walk):
    holding = Gesture(next(iter(HAND_SKILLS)), (), 0, 1, {})
    hands = np.isin(PERSON.rig.joints, WRIST)
    assert strays(walk, keys_of(walk, gestures={0: [holding]}))[hands].max() <= 1.1 * PLANTED
    assert strays(walk, keys_of(walk))[hands].max() > 10 * PLANTED


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    count=st.sampled_from([1, 2, 3, 40, 120]),
    vigour=st.sampled_from([1e-5, 1e-3, 0.03]),
    tolerance=st.sampled_from([1e-4, 0.005, 0.1]),
    away=st.sampled_from([0, 5000]),
    metres=st.sampled_from([1.0, 0.01]),
)
def test_any_motion_keeps_within_the_tolerance(walk, seed, count, vigour, tolerance, away, metres):
    random = np.random.default_rng(seed)

    def wander(*shape):
        pushes = random.normal(0, vigour, (count, *shape)) * (random.random((count, *shape)) < 0.1)
        return pushes.cumsum(axis=0).cumsum(axis=0)

    channels = Channels(normalise(IDENTITY + wander(len(BONES.names), 4)), 0.1 * wander(len(BONES.names), 3))
    channels.translations[:] += 0.001
    performance = Performance(((away + wander(3)) / metres).astype(np.float32), wander(3).astype(np.float32), channels)
    errors = strays(walk, keys_of(walk, performance, metres, tolerance=tolerance), performance, metres)
    assert errors.max() <= tolerance + 5e-6 and errors[FEET].max() <= PLANTED + 5e-6


def test_without_detail_only_fingers_and_eyes_hold_still(walk):
    person = with_jointed_hands(PERSON, BUILD)
    role, names = replace(walk[1], variant=CharacterVariant(person, None)), person.bones.names
    turns = normalise(IDENTITY + np.random.default_rng(0).normal(0, 0.1, (5, len(names), 4)))
    lighter = without_detail(role, Performance(None, None, Channels(turns, np.zeros((5, len(names), 3)))))
    still = {name for name, change in zip(names, np.ptp(lighter.channels.rotations, axis=0)) if not change.any()}
    assert still == set(names[22:]) and len(still) > 20
