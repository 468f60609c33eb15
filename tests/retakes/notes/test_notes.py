import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.plays import shot_of
from tests.support.retakes import CROSSING, WALLS, closest, story, take_of
from tests.support.sets import crossings
from vh_addon.base.errors import InputError
from vh_addon.retakes.notes.look_at import with_looks
from vh_addon.shot.clock import STEP

ALONE = """
places: {a: {at: [-9, 0, 0], radius: 0}, b: {at: [9, 0, 0], radius: 0.3}}
groups: [{name: one, count: 1, spawn: a, goal: b, speed: 1.3, do: wave}]
"""


@pytest.fixture(scope="module")
def approved():
    return take_of(CROSSING)


@pytest.fixture(scope="module")
def alone():
    return take_of(ALONE, 25)


def noted(base, text, *notes):
    return take_of(f"{text}lock: all\nnotes: [{', '.join(notes)}]", round(base.shot.seconds), base=base)


def path(take, agent=0):
    return take.positions[:, agent, :2] + take.world.origin[:2]


def assert_can_be_walked(take, agent, walls=WALLS):
    there = take.present[:, agent]
    points, headings = path(take, agent)[there], take.headings[there, agent]
    velocities = np.diff(points, axis=0) / STEP
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() / STEP < 7
    assert np.abs(np.diff(headings)).max() / STEP < 5
    ahead = velocities[:, 0] * np.cos(headings[1:]) + velocities[:, 1] * np.sin(headings[1:])
    assert (ahead > 0.6 * (speeds := np.hypot(*velocities.T)))[speeds > 0.9].all()
    assert not (walls and crossings((take.positions[there, agent] + take.world.origin)[:, None], *walls))


def test_notes_change_nobody_else_with_or_without_a_take(approved):
    take = take_of(
        CROSSING + "notes: [{agent: 3, remove: true}, {agent: back 2, delay: 30}, {agent: 50, move: [0, 1]}]"
    )
    assert [agent for agent in range(53) if story(take, agent) != story(approved, agent)] == [3, 22, 50]
    assert not take.present[:, 3].any()
    undone = noted(take, CROSSING)
    assert [story(undone, agent) for agent in range(53)] == [story(approved, agent) for agent in range(53)]


def test_a_locked_agent_keeps_its_noted_path_through_a_retake(approved):
    notes = "notes: [{agent: 2, delay: 25}]\n"
    first = take_of(f"{CROSSING}{notes}lock: all", base=approved)
    take = take_of(f"{CROSSING}{notes}retake: back", seed=5, base=first)
    assert story(take, 2) == story(first, 2) != story(approved, 2)
    assert story(noted(take, CROSSING), 2) == story(approved, 2)


def test_move_delay_and_pace_do_what_they_say(alone):
    assert np.allclose(
        path(noted(alone, ALONE, "{agent: one, move: [0.5, 1]}")), np.add(path(alone), (0.5, 1)), atol=1e-4
    )
    late = noted(alone, ALONE, "{agent: one, delay: 30}")
    assert np.allclose(path(late)[30:], path(alone)[:-30], atol=1e-4) and np.ptp(path(late)[:30], axis=0).max() == 0
    assert late.gestures[0][0].start == pytest.approx(alone.gestures[0][0].start + 1.5)
    assert late.arrival_steps[0] == alone.arrival_steps[0] + 30
    assert noted(alone, ALONE, "{agent: 0, pace: 1.25}").arrival_steps[0] == pytest.approx(
        alone.arrival_steps[0] / 1.25
    )


def test_a_move_into_a_wall_narrows_through_the_gap_and_says_so(alone):
    take = noted(alone, ALONE, "{agent: one, move: [0, 4]}")
    assert_can_be_walked(take, 0)
    assert path(take)[0, 1] == pytest.approx(4, abs=0.1)
    assert [each.kind for each in take.incidents] == ["note"] and "room to move only 2" in take.incidents[0].detail


def test_a_drawn_path_leaves_the_old_one_goes_round_walls_and_rejoins(alone):
    take = noted(alone, ALONE, "{agent: one, path: [[-6, 0, 0], [-3, 4, 0], [3, 4, 0], [6, 0, 0]]}")
    assert_can_be_walked(take, 0)
    assert np.array_equal(path(take)[:30], path(alone)[:30])
    assert all(np.linalg.norm(path(take) - corner, axis=1).min() < 0.5 for corner in ((-3, 4), (3, 4)))
    assert np.allclose(path(take)[-1], path(alone)[-1], atol=0.05)
    assert take.gestures[0][0].start > alone.gestures[0][0].start + 3


def test_a_drawn_path_that_is_elsewhere_is_walked_from_end_to_end(alone):
    take = noted(alone, ALONE, "{agent: one, path: [[-9, 8, 0], [-3, 8, 0], [-3, 12, 0]]}")
    assert_can_be_walked(take, 0)
    assert np.allclose(path(take)[[0, -1]], [(-9, 8), (-3, 12)], atol=0.05)


POINTS = st.lists(st.tuples(st.integers(-10, 10), st.integers(-6, 6)), min_size=2, max_size=4, unique=True)
CHANGES = st.one_of(
    st.builds("delay: {}".format, st.integers(-30, 80)),
    st.builds("pace: {}".format, st.sampled_from([0.6, 0.8, 1.2])),
    st.builds("move: [{}, {}]".format, st.integers(-2, 2), st.integers(-3, 3)),
    POINTS.map(lambda points: f"path: {[[x + 0.5, y, 0] for x, y in points]}"),
)


@settings(max_examples=15, derandomize=True, deadline=None, phases=[Phase.generate])
@given(agent=st.integers(0, 52), change=CHANGES)
def test_a_noted_agent_can_walk_its_path_and_keeps_out_of_walls_and_people(approved, agent, change):
    take = noted(approved, CROSSING, f"{{agent: {agent}, {change}}}")
    assert_can_be_walked(take, agent)
    assert closest(take, [agent]) > 0.3


def test_a_look_follows_its_target_between_its_frames(approved):
    take = with_looks(noted(approved, CROSSING, "{agent: 20, look_at: out 1, frames: [40, 80]}"))
    (look,) = take.gestures[20]
    assert (look.skill, look.start, look.end) == ("look_at", 2, 4)
    assert np.allclose(look.target[:, :2], take.positions[40:81, 1, :2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("notes: [{agent: 53, remove: true}]", "Ids run from 0 to 52"),
        ("notes: [{agent: out, remove: true}]", "Write 'out 0' to 'out 19'"),
        ("notes: [{agent: bakc 2, remove: true}]", "Did you mean 'back'"),
        ("notes: [{agent: 1}]", "asks for nothing"),
        ("notes: [{agent: 1, path: gap}]", "is not a line"),
        ("notes: [{agent: 1, pace: 9}]", "from 0.5 to 2"),
        ("notes: [{agent: 1, character: nobody}]", "no character named"),
        ("lock: out\nretake: back", "Remove the names in `lock`"),
    ],
)
def test_mistakes_name_their_remedy(text, message):
    with pytest.raises(InputError, match=message):
        shot_of(CROSSING + text)
