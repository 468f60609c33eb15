"""What an instanced bake needs that is not Blender's: who gets a rig, the cost, tracks, casting and the wave."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plays import Play, shot_of
from tests.support.sets import floor, soup_of
from vh_addon.animation.cast.assets import mannequin
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.crowd.spawn.variety import neighbours
from vh_addon.instances.block_table import BLOCK, pack
from vh_addon.instances.choosing import who_gets_a_rig
from vh_addon.instances.costs import bake_mistakes, least_cost
from vh_addon.instances.travel import travel
from vh_addon.pipeline.stages import make_take
from vh_addon.world.geometry.camera_view import View

ROW = "places: {row: {grid: [8, 1], at: [0, 0, 0], spacing: 2}, back: {grid: [3, 1], at: [0, 9, 0]}}\n"


def test_auto_gives_rigs_to_the_largest_in_the_picture_and_a_group_or_an_id_overrides_it():
    take = Play(
        f"{ROW}output: {{mode: auto, rigs: 2, promote: 9}}\ngroups:\n"
        "- {name: a, count: 8, spawn: row}\n"
        "- {name: b, count: 2, spawn: back, output: instances}\n"
        "- {name: c, count: 1, spawn: back, output: Actions}",
        0.2,
    ).take
    assert np.flatnonzero(who_gets_a_rig(take)).tolist() == [9, 10]  # with no camera, nobody is the largest
    along_x = np.array([(0, -1, 0, 0), (0, 0, 1, -1), (1, 0, 0, 1.8), (1, 0, 0, 2)], float)  # from x = -2
    scenery = replace(take.world.scenery, view=View(np.zeros(1), np.array([(-2.0, 0, 1)]), along_x[None]))
    rigs = np.flatnonzero(who_gets_a_rig(replace(take, world=replace(take.world, scenery=scenery))))
    assert sorted(take.at(0).position[rigs[:-2], 0].round()) == [-1, 1] and rigs[-2:].tolist() == [9, 10]


def test_an_instance_does_not_slow_down_on_the_first_frame_or_as_it_comes_and_goes():
    places = "places: {a: {at: [0, 0, 0], radius: 1}, b: {at: [7, 0, 0], radius: 1}}"
    take = Play(f"{places}\npre_roll: 2\ngroups: [{{name: g, count: 3, spawn: a, rate: 0.6, exit: b}}]", 7).take
    found = travel(take, np.arange(3), mannequin("average"), np.ones(3))
    assert found.shown[0, 0] and not found.shown[0, 2] and not found.shown[-1, 0]
    for agent, shown in enumerate(found.shown.T):
        ends = np.flatnonzero(shown)[[0, -1]]
        assert found.speeds[ends, agent] == pytest.approx(np.median(found.speeds[shown, agent]), rel=0.15)


def test_heroes_and_speakers_are_promoted():
    groups = "[{name: a, count: 3, spawn: row}, {name: b, count: 1, spawn: back, do: {say: Hello}}]"
    play = Play(f"{ROW}output: {{mode: instances}}\ngroups: {groups}\nnotes: [{{agent: 1, hero: true}}]", 1)
    assert who_gets_a_rig(play.take).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("{mode: instance}", "Did you mean 'instances'"),
        ("{promote: [1, 8]}", "no agent 8 to promote. Ids run from 0 to 7"),
        ("{promote: bob}", "an id"),
        ("{poses: 1}", "poses"),
    ],
)
def test_a_wrong_output_is_named(output, message):
    with pytest.raises(InputError, match=message):
        shot_of(f"{ROW}output: {output}\ngroups: [{{name: a, count: 8, spawn: row}}]")


def test_rigs_that_cannot_fit_are_refused_before_simulating_where_instances_fit():
    text = f"{ROW}groups: [{{name: a, count: 200000, spawn: row}}]\noutput: {{mode: %s}}"
    with pytest.raises(InputError, match=r"200,000 rigs .* GB of memory and a file of .* `auto` or `instances`"):
        finish(make_take(shot_of(text % "actions", 49), soup_of(floor()), {}, baking=True))
    many, few = shot_of(text % "instances", 12), shot_of(text.replace("200000", "1000") % "actions", 12.5)
    assert not bake_mistakes(many, least_cost(many), 8e9) and not bake_mistakes(few, least_cost(few), 4e9)


@settings(max_examples=40)
@given(st.integers(1, 70), st.integers(1, 5), st.floats(0, 1), st.integers(0, 99))
def test_a_track_gives_back_each_frame_and_the_next(frames, agents, restless, seed):
    values = (np.random.default_rng(seed).random((frames, agents, 2)) < restless**4).cumsum(axis=0)
    entries, rows = pack(values, frames)
    for frame in range(frames):
        first, changes = np.divmod(entries[:, frame // BLOCK], 2)
        row = first + changes * (frame % BLOCK)
        assert (rows[row] == values[frame]).all() and (rows[row + changes] == values[min(frame + 1, frames - 1)]).all()


def test_holding_still_takes_one_row():
    assert len(pack(np.tile(np.arange(30)[:, None], (500, 1, 1)), 500).rows) == 30


@settings(max_examples=20)
@given(st.integers(1, 80), st.floats(0.5, 30), st.integers(0, 99))
def test_neighbours_are_the_nearest_of_those_before(count, spread, seed):
    starts = np.random.default_rng(seed).uniform(-spread, spread, (count, 3)) * (1, 1, 0.1)
    for agent, found in enumerate(neighbours(starts)):
        apart = np.linalg.norm(starts[:agent] - starts[agent], axis=1)
        assert found[found >= 0].tolist() == [other for other in np.argsort(apart) if apart[other] < 3][:4]


@pytest.mark.parametrize(
    ("wave", "times"),
    [
        ("every: 4, start: 45", [0.5, 3.5, 2.5]),
        ("every: 4, way: anticlockwise", [0, 1, 2]),
        ("way: outwards, pace: 2", [1, 2, 3]),
    ],
)
def test_a_wave_reaches_those_who_started_seated_in_turn(wave, times):
    take = Play(
        "places: {ring: {points: [[2, 0, 0], [0, 4, 0], [-6, 0, 0]]}, hub: {at: [0, 0, 0]}}\n"
        "groups: [{name: a, count: 3, spawn: ring, do: "
        f"[start_seated, {{wait: , until: {{wave_passes: hub, {wave}}}}}, stand_up]}}]",
        4,
    ).take
    sittings = [take.gestures[agent][0] for agent in range(3)]
    assert all(each.skill == "sit_down" and each.start < -1.3 for each in sittings)
    assert np.allclose([each.end for each in sittings], times, atol=0.11)
