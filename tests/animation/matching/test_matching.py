"""Characters that move with a library, judged by what is baked."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.support.matching import (
    baked_joints,
    castings_with,
    context_of,
    course,
    degrees_from_nearest,
    footing,
    likeness,
    limb_directions,
    matched,
    recorded_limbs,
    rms,
    simulated,
    takes_played,
)
from tests.support.sets import floor, stairs, wall
from vh_addon.animation.clips.retarget import Capture
from vh_addon.animation.locomotion.shoulders import shoulder_yaws
from vh_addon.animation.matching.coverage import coverage
from vh_addon.animation.matching.neighbours import measure_leeway
from vh_addon.animation.performance import pose_agent
from vh_addon.animation.sources import locomote
from vh_addon.blender.characters.libraries import read_library
from vh_addon.character.skeleton import ELBOW, HIP, JOINTS, SHOULDER, WAIST, WRIST, to_local
from vh_addon.maths.rotations import X, compose, from_axis_angle
from vh_addon.review.measuring import measure_agent
from vh_addon.shot.model import Clip
from vh_addon.take.model import Squeeze


@cache
def library(data, name):
    return read_library([data / "capture" / name]).captures


@pytest.fixture
def accad(data):
    return library(data, "accad")


@pytest.fixture(scope="module")
def few(data):
    """One man's start, walk, stop and wait, and his lying down."""
    takes = ("B1_", "B2_", "B3_", "A4_", "A9_")
    return read_library([next((data / "capture/accad").glob(f"Male1_{take}*")) for take in takes]).captures


def named(captures, *parts):
    return tuple(capture for capture in captures if any(part in capture.name for part in parts))


def nameless(captures):
    return tuple(replace(capture, name=f"take {number}") for number, capture in enumerate(captures))


def errand(do, seconds, *parts, count=1, start="[-7, 0, 0]", end="[7, 0, 0]", radius=0.3, speed=1.3, **more):
    places = f"places: {{a: {{at: {start}, radius: {radius}}}, b: {{at: {end}, radius: {radius}}}}}"
    group = f"groups: [{{name: people, count: {count}, spawn: a, speed: {speed}, do: {do}}}]"
    return simulated(f"{places}\n{group}", seconds, *parts, **more)


def assert_sound(take, casting):
    performance = pose_agent(take, 0, casting)
    slides, lows, jolts = footing(take, performance, casting)
    assert np.nanmean(slides) < 1 and np.nanpercentile(slides, 99) < 10
    assert np.percentile(-lows, 99) < 2 and (lows > 2).mean() < 0.03 and jolts.max() < 100
    assert not measure_agent(take, 0, casting, performance)["faults"]
    return performance


@pytest.mark.long
@pytest.mark.parametrize("name", ["accad", "rocketbox"])
@pytest.mark.parametrize(("speed", "seed"), [(0.9, 0), (1.3, 1), (1.6, 2)])
def test_stops_and_turns_come_from_the_captures_and_stay_like_them(data, name, speed, seed):
    take, captures = course(speed, seed), library(data, name)
    casting = castings_with(take, captures)[0]
    shares, nearest, played = likeness(take, casting, recorded_limbs(captures))
    assert shares.mean() >= 0.9 and rms(nearest) < 6 and rms(played) < 6
    assert assert_sound(take, casting).from_library >= 0.9


@pytest.mark.long
def test_the_built_in_model_would_fail_that_measure(accad):
    take = course(1.3, 1)
    casting = castings_with(take, ())[0]
    limbs = limb_directions(baked_joints(performance := pose_agent(take, 0, casting), casting))
    assert performance.from_library is None and rms(degrees_from_nearest(limbs, recorded_limbs(accad))) > 6


@pytest.mark.long
def test_what_is_no_way_to_get_about_is_told_by_its_motion(accad):
    captures = nameless(accad)
    names = {plain.name: capture.name for plain, capture in zip(captures, accad)}
    found = coverage(captures)
    used = [names[name] for name in found.used]
    assert not [
        name for name in used if any(odd in name for odd in ("Lie", "Crouch", "Skipping", "WalkWithBox", "Lift"))
    ]
    assert {capture.name for capture in named(accad, "WalkTurn", "WalkToStand", "StandToWalk", "Look")} <= set(used)
    assert found.performers == 2 and found.starts and found.stops and "walking" not in found.lacks


@pytest.mark.long
def test_injured_and_drunk_walks_are_told_by_their_motion(data):
    captures = library(data, "rocketbox")
    used = {captures[int(name.split()[1])].name for name in coverage(nameless(captures)).used}
    odd = named(
        captures, "walk_injured", "run_injured", "f_walk_drunk", "f_walk_bruised", "cheer_0", "wave", "sit_chair"
    )
    assert not used & {capture.name for capture in odd}
    assert used >= {
        capture.name for capture in named(captures, "walk_neutral", "walk_start", "walk_stop", "run_neutral")
    }


def with_arms_out(capture):
    rotations = capture.rotations.copy()
    for arm in zip(SHOULDER, ELBOW, WRIST):
        rotations[:, arm] = compose(rotations[:, :1], from_axis_angle(X, -1.4))
    return replace(capture, name=f"{capture.name} out", rotations=rotations)


def test_zombies_are_used_only_where_there_is_nobody_else_and_stay_zombies_on_stairs(few):
    walks = named(few, "Male1_B3_", "Male1_B1_", "Male1_B2_")
    zombies = tuple(map(with_arms_out, walks))
    assert set(coverage(walks + zombies).left_out) == {zombie.name for zombie in zombies}
    take = errand("{go_to: b}", 14, floor(), stairs(), end="[8, 0, 2.04]")
    casting = castings_with(take, zombies)[0]
    performance = pose_agent(take, 0, casting)
    joints = baked_joints(performance, casting)
    assert performance.from_library > 0.35 and (joints[:, SHOULDER, 2] - joints[:, WRIST, 2]).max() < 0.3


def test_a_zombie_waits_with_its_idle_and_not_with_what_else_it_does(few):
    walk, idle = (with_arms_out(*named(few, part)) for part in ("B3_", "A4_"))
    rotations = idle.rotations.copy()
    rotations[:, [*SHOULDER, *ELBOW, *WRIST]] = compose(rotations[:, :1], from_axis_angle(X, -3.0))
    assert set(coverage((walk, idle, replace(idle, name="arms up", rotations=rotations))).left_out) == {"arms up"}


def test_a_cycle_on_the_spot_is_given_its_travel(few):
    (walk,) = named(few, "Male1_B3_")
    steady = np.linspace(walk.hips[0], walk.hips[-1], len(walk.hips)) * (1, 1, 0)
    speeds = [coverage((each,)).speeds["walking"][0] for each in (walk, replace(walk, hips=walk.hips - steady))]
    assert speeds[1] == pytest.approx(speeds[0], rel=0.12)


def test_pops_and_broken_takes_are_left_out(few):
    (walk,) = named(few, "Male1_B3_")
    rotations = walk.rotations.copy()
    rotations[90:92, ELBOW[0]] = from_axis_angle(X, 2.0)
    broken = Capture("broken", 30, walk.performer, walk.hips * np.nan, walk.rotations)
    pose = Capture("pose", 30, walk.performer, walk.hips[:2], walk.rotations[:2])
    captures, take = (replace(walk, rotations=rotations), broken, pose), errand("{go_to: b}", 10)
    assert set(coverage(captures).left_out) == {"broken", "pose"}
    assert assert_sound(take, castings_with(take, captures)[0]).from_library > 0.6


@pytest.mark.parametrize(
    ("parts", "least", "most"), [(["Male1_B3_"], 0.4, 0.85), (["Look"], 0.1, 0.5), (["Lie"], 0, 0)]
)
def test_the_model_fills_what_a_library_lacks_without_sliding(few, parts, least, most):
    take = errand("[{wait: 3}, {go_to: b}, wait]", 20)
    assert least <= assert_sound(take, castings_with(take, named(few, *parts))[0]).from_library <= most


@pytest.mark.long
def test_stairs_are_left_to_the_model(accad):
    take = errand("[{go_to: b}, {go_to: a}]", 26, floor(), stairs(), end="[8, 0, 2.04]")
    casting = castings_with(take, accad)[0]
    x, captured = take.path(0)[0][:, 0], matched(take, 0, casting).captured
    assert not captured[(x > 0) & (x < 3.3)].any() and captured[(x < -3) | (x > 6.2)].min() == 1
    assert assert_sound(take, casting).from_library == pytest.approx(captured.mean())


def test_one_sits_down_where_one_would_without_a_library(few):
    take = errand("[{go_to: b}, sit_down, wait]", 10, start="[3, 0, 0]")
    ends = [
        baked_joints(pose_agent(take, 0, casting), casting)[-1]
        for casting in (castings_with(take, few)[0], castings_with(take, ())[0])
    ]
    assert np.abs(ends[0][HIP] - ends[1][HIP]).max() < 0.04  # its last step may fall a little differently


def test_a_clip_that_is_named_for_a_role_wins_over_the_library(few):
    take = errand("[{wait: 4}, {go_to: b}]", 12)
    casting = castings_with(take, few)[0]
    casting = replace(casting, character=replace(casting.character, clips=(Clip("idle"),)))
    captured = matched(take, 0, casting).captured
    assert not captured[: 4 * 24].any() and captured[7 * 24 :].min() == 1


def test_a_groups_idles_win_over_the_librarys_waiting(few):
    take = errand("[{wait: 4}, {go_to: b}]", 12)
    take = replace(take, shot=replace(take.shot, groups=(replace(take.shot.groups[0], idles="phone"),)))
    captured = matched(take, 0, castings_with(take, few)[0]).captured
    assert not captured[: 4 * 24].any() and captured[7 * 24 :].min() == 1


@pytest.mark.long
def test_the_body_keeps_near_its_path_and_nearer_between_walls(accad):
    corridor = [wall((-8, y), (8, y)) for y in (-0.3, 0.3)]
    for parts, most in (([], 0.22), (corridor, 0.16)):
        take = errand("[{go_to: b}, {go_to: a}]", 24, floor(), *parts, radius=0.01)
        casting = castings_with(take, accad)[0]
        strays = baked_joints(pose_agent(take, 0, casting), casting)[:, HIP].mean(axis=1) - take.path(0)[0]
        assert np.abs(strays[:, 1]).max() < most and np.abs(strays[:, 0]).max() < 0.4


@pytest.mark.long
def test_each_keeps_to_one_performer_and_no_two_wait_in_unison(accad):
    take = errand("wait", 20, count=10, radius=4)
    played = [matched(take, agent, casting).frames for agent, casting in enumerate(castings_with(take, accad))]
    assert all(len({stretch.performer for stretch in takes_played(accad, frames)}) == 1 for frames in played)
    together = (np.abs(np.array(played)[:, None] - played) < 6).mean(axis=2) - np.eye(len(played))
    assert together.max() < 0.25
    assert min(len(np.unique(frames)) for frames in played) > 0.8 * len(played[0])


def test_results_repeat_and_a_longer_shot_begins_the_same(few):
    takes = [errand("[{wait: 1}, {go_to: b}, wait]", seconds) for seconds in (9, 9, 15)]
    short, again, long = (pose_agent(take, 0, castings_with(take, few)[0]).channels.rotations for take in takes)
    assert np.array_equal(short, again) and np.allclose(short[: 7 * 24], long[: 7 * 24], atol=1e-9)


def test_the_motion_is_the_same_at_any_frame_rate(few):
    takes = [errand("[{wait: 1}, {go_to: b}, wait]", 14, fps=fps) for fps in (12, 60)]
    slow, fast = (baked_joints(pose_agent(take, 0, each := castings_with(take, few)[0]), each) for take in takes)
    assert np.linalg.norm(slow - fast[::5], axis=2).mean() < 0.01


@pytest.mark.long
@pytest.mark.parametrize("name", ["accad", "rocketbox"])
def test_one_who_slips_through_a_gap_does_not_wring_the_waist(data, name):
    take = errand("{go_to: b}", 10, floor(), *(wall((-1.5, y), (1.5, y)) for y in (-0.26, 0.26)), radius=0.01)
    assert np.abs(shoulder_yaws(take, 0, 1, np.arange(10.0))).max() > 0.7
    casting = castings_with(take, library(data, name))[0]
    assert assert_sound(take, casting).from_library > 0.9
    waist = to_local(locomote(context_of(take, 0, casting)).poses.rotations[:, : len(JOINTS)])[:, WAIST]
    assert np.degrees(2 * np.arcsin(abs(waist[:, 3]))).max() < 25


@pytest.mark.long
def test_a_crush_at_a_door_brings_bodies_no_nearer_and_kept_gaps_hold_whoever_is_there(accad):
    door = wall((0, -15), (0, -0.6)), wall((0, 0.6), (0, 15))
    take = errand("{go_to: b}", 20, floor(), *door, count=30, start="[-4, 0, 0]", end="[4, 0, 0]", radius=2.2)
    castings = castings_with(take, accad)
    hips = [
        baked_joints(pose_agent(take, agent, each), each)[:, HIP].mean(axis=1) for agent, each in enumerate(castings)
    ]
    apart = np.linalg.norm(np.array(hips)[:, None, :, :2] - np.array(hips)[..., :2], axis=3) + np.eye(30)[..., None]
    assert (apart.min(axis=1) < 0.3).mean() < 0.005

    kept = replace(take, squeezes={0: Squeeze("", b"", b"", measure_leeway(take, 0))})
    alone = replace(kept, present=take.present & (np.arange(30) == 0))
    assert np.array_equal(matched(kept, 0, castings[0]).poses.pelvis, matched(alone, 0, castings[0]).poses.pelvis)
