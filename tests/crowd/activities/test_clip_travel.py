"""Clips that travel move the agent, as far as walls and people allow; others of the whole body halt it."""

import json

import numpy as np
import pytest

from tests.support import made_clips
from tests.support.shots import vh
from tests.support.stories import HEADING, SPEED, X, Y, alone, simulate, write
from vh_addon.maths.rotations import Z, compose, from_axis_angle

CLIPS = (
    "characters: {mannequin: {clips: {stride: stride.bvh, bend: bend.bvh, roll: roll.bvh, hop: hop.bvh, nod: nod.bvh}}}"
)
STRIDE, ROLL = 3.96, 4.0  # metres, on the legs that they were made with


def bend():
    """A walk round a quarter of a circle, to the left."""
    pelvis, turns = made_clips.walk()
    yaws, radius = np.linspace(0, np.pi / 2, len(pelvis)), STRIDE / (np.pi / 2)
    pelvis[:, 0], pelvis[:, 1] = radius * (1 - np.cos(yaws)), -radius * np.sin(yaws)
    return pelvis, compose(from_axis_angle(Z, yaws)[:, None], turns)


def roll():
    """A tucked somersault in 1 s, and then half a second of standing."""
    share = np.minimum(np.arange(46) / 30, 1)
    tuck = np.sin(np.pi * share) ** 0.5
    pelvis = np.column_stack([0 * share, -ROLL * np.sin(share * np.pi / 2), 0.95 - 0.45 * tuck])
    return made_clips.motion(pelvis, whole=360 * share**2 * (3 - 2 * share), thigh=-90 * tuck, shin=5 + 110 * tuck)


def on_the_spot(rise=0.0, neck=0.0):
    beat = np.sin(np.linspace(0, np.pi, 46)) ** 2
    return made_clips.motion(np.outer(0.95 + rise * beat, (0, 0, 1)), neck=neck * beat, shin=5, forearm=-20)


@pytest.fixture
def folder(tmp_path):
    made = {"stride": made_clips.walk(), "bend": bend(), "roll": roll(), "hop": on_the_spot(rise=0.4)}
    for name, clip in (made | {"nod": on_the_spot(neck=30)}).items():
        made_clips.write_bvh(tmp_path / f"{name}.bvh", clip)
    return tmp_path


def with_set(folder, *quads):
    """Each quad is four (x, y, z) corners."""
    corners = "".join(f"v {x} {z} {-y}\n" for quad in quads for x, y, z in quad)
    faces = "".join(f"f {n + 1} {n + 2} {n + 3} {n + 4}\n" for n in range(0, 4 * len(quads), 4))
    (folder / "set.obj").write_text(corners + faces)
    return f"scene: set.obj\n{CLIPS}"


def ground(far=35, half=9):
    return (-9, -half, 0), (far, -half, 0), (far, half, 0), (-9, half, 0)


def wall(start, end):
    return (*start, 0), (*end, 0), (*end, 3), (*start, 3)


def problems(folder):
    assert vh("simulate", folder / "shot.yaml", "--report", folder / "report.json") == 0
    return {each["kind"]: each["message"] for each in json.loads((folder / "report.json").read_text())["problems"]}


def moved(path):
    return complex(*(path[-1, [X, Y]] - path[0, [X, Y]]))


def test_travel_follows_the_heading_and_the_size_and_adds_up(folder):
    cases = [(0, 1.7, 1), (135, 1.7, 1), (-70, 1.0, 1), (0, 1.7, 3)]
    places = {f"p{n}": {"points": [[20 * n, 0, 0]], "facing": case[0]} for n, case in enumerate(cases)}
    groups = [
        {"name": f"g{n}", "count": 1, "spawn": f"p{n}", "height": height, "do": {"play": "roll", "times": times}}
        for n, (_, height, times) in enumerate(cases)
    ]
    paths = simulate(folder, f"frames: [0, 130]\n{CLIPS}\nplaces: {json.dumps(places)}\ngroups: {json.dumps(groups)}")
    for path, (facing, height, times) in zip(paths.values(), cases):
        # Builds differ a little in the length of their legs.
        assert abs(moved(path)) == pytest.approx(times * ROLL * height / 1.8, rel=0.05)
        assert np.degrees(np.angle(moved(path))) == pytest.approx(facing, abs=0.5)
        assert path[-1, HEADING] == pytest.approx(facing, abs=0.5)
    assert problems(folder) == {}


@pytest.mark.parametrize(("times", "way", "heading"), [(1, 1 + 1j, 90), (2, 2j, 180)])
@pytest.mark.long(but=1)
def test_a_clip_that_turns_leaves_the_agent_turned(folder, times, way, heading):
    (path,) = simulate(folder, alone(f"{{play: bend, times: {times}}}", 8, CLIPS)).values()
    assert moved(path) == pytest.approx(way * STRIDE / (np.pi / 2), rel=0.08)
    assert abs(path[-1, HEADING]) == pytest.approx(heading, abs=2)


@pytest.mark.parametrize("keys", ["on_the_spot: true", "part: upper_body"])
@pytest.mark.long(but=1)
def test_travel_can_be_overruled(folder, keys):
    (path,) = simulate(folder, alone(f"{{play: bend, {keys}}}", 4, CLIPS)).values()
    assert np.ptp(path[:, [X, Y, HEADING]], axis=0).max() == 0


@pytest.mark.parametrize(
    ("play", "halted"), [("hop", 1.5), ("nod", 0), ("hop, part: upper_body", 0), ("nod, part: whole_body", 1.5)]
)
@pytest.mark.long(but=1)
def test_a_clip_of_the_whole_body_halts_a_walker_for_its_length(folder, play, halted):
    (path,) = simulate(folder, alone(f"{{together: [go_to: far, [wait: 2, {{play: {play}}}]]}}", 6, CLIPS)).values()
    assert np.count_nonzero(path[30:, SPEED] < 0.1) / 20 == pytest.approx(halted, abs=0.2)
    assert path[-1, SPEED] == pytest.approx(1.3, abs=0.01)


@pytest.mark.parametrize(
    "do", ["{together: [go_to: far, [wait: 3, play: roll]]}", "[{go_to: far, for: 3}, play: roll, go_to: far]"]
)
@pytest.mark.long(but=1)
def test_a_runner_rolls_and_runs_on(folder, do):
    (path,) = simulate(folder, alone(do, 14, CLIPS).replace("speed: 1.3", "speed: 3")).values()
    assert path[60:70, SPEED].max() > 5 and path[50:150, SPEED].min() > 1.2
    assert path[-1, X] == pytest.approx(30, abs=1)


@pytest.mark.parametrize("clip", ["roll", "stride"])
@pytest.mark.parametrize("quads", [(ground(), wall((2.5, -9), (2.5, 9))), (ground(2.5),)], ids=["wall", "ledge"])
@pytest.mark.long(but=1)
def test_a_wall_or_a_drop_cuts_it_short_and_the_report_says_so(folder, clip, quads):
    (path,) = simulate(folder, alone(f"{{play: {clip}}}", 4, with_set(folder, *quads))).values()
    assert 1.5 < path[-1, X] <= path[:, X].max() < 2.31
    assert f"a wall or a drop is in the way of '{clip}'" in problems(folder)["cut_short"]


@pytest.mark.long
def test_a_clip_with_no_room_is_not_played_and_the_next_order_follows(folder):
    more = with_set(folder, ground(), wall((0.4, -9), (0.4, 9)))
    (path,) = simulate(folder, alone("[play: stride, leave]", 4, more)).values()
    assert len(path) < 4 and "no room to play at all" in problems(folder)["cut_short"]


@pytest.mark.long
def test_a_wall_alongside_only_turns_it_aside(folder):
    (path,) = simulate(
        folder, alone("{play: stride}", 4, with_set(folder, ground(), wall((-1, 0.6), (6, -0.2))))
    ).values()
    assert path[-1, X] > 3.5 and path[-1, Y] < -0.1 and problems(folder) == {}


@pytest.mark.long
def test_a_shut_door_stops_a_roll(folder):
    door = "objects: {gate: {at: [2.5, 0, 0], size: [0.05, 4, 2]}}"
    (path,) = simulate(folder, alone("{play: roll}", 3, f"{CLIPS}\n{door}")).values()
    assert 1.2 < path[:, X].max() < 2.3


def test_a_bystander_makes_way(folder):
    other = "  - {name: other, count: 1, spawn: ahead}\n"
    paths = simulate(folder, alone("{play: stride}", 5, CLIPS, "ahead: {points: [[2.6, 0.05, 0]]}") + other)
    assert np.hypot(*(paths[0] - paths[1])[:, [X, Y]].T).min() > 0.4
    assert moved(paths[0]) == pytest.approx(STRIDE, rel=0.1) and abs(moved(paths[1])) > 0.3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long
def test_nobody_rolls_through_anybody_in_a_crowd(folder, seed):
    groups = (
        "- {name: rollers, count: 25, spawn: yard, do: {repeat: [wait: [0, 2], choose: [play: roll, play: bend]]}}\n"
        "- {name: others, count: 40, spawn: yard, do: {wander: yard}}\n"
    )
    text = f"seed: {seed}\nframes: [0, 200]\n{CLIPS}\nplaces: {{yard: {{at: [0, 0, 0], radius: 7}}}}\ngroups:\n{groups}"
    points = np.array([path[:, X] + 1j * path[:, Y] for path in simulate(folder, text).values()])
    assert (abs(points[:, None] - points).min(axis=2) + np.eye(len(points))).min() > 0.3
    assert np.median(abs(np.diff(points[:25])).sum(axis=1)) > 4


@pytest.mark.long
def test_one_who_sits_gets_up_first(folder):
    (path,) = simulate(folder, alone("[{sit_down: {height: 0.45}}, play: roll]", 7, CLIPS)).values()
    assert moved(path) == pytest.approx(ROLL, rel=0.1) and problems(folder).keys() <= {"seat"}


@pytest.mark.long
def test_the_report_tells_of_a_walker_whom_an_endless_clip_keeps(folder):
    write(folder, alone("{together: [go_to: far, {play: hop, loop: true}]}", 6, CLIPS))
    assert "part: upper_body" in problems(folder)["stalled"]


@pytest.mark.long
def test_a_locked_roller_keeps_its_way_and_a_note_may_hurry_it(folder):
    text = alone("[wait: 0.5, play: roll]", 4, CLIPS)
    (first,) = simulate(folder, text).values()
    assert vh("simulate", folder / "shot.yaml", "--save-take", folder / "kept.vhtake") == 0
    (locked,) = simulate(folder, f"{text.replace('wait: 0.5', 'wait: 2')}take: kept.vhtake\nlock: [one]\n").values()
    assert np.array_equal(locked, first)
    (hurried,) = simulate(folder, f"{text}notes: [{{agent: 0, pace: 1.25}}]\n").values()
    assert moved(hurried) == pytest.approx(moved(first), abs=0.05)
    assert hurried[:, SPEED].max() > 1.15 * first[:, SPEED].max()


def test_a_roll_that_is_interrupted_is_finished_but_a_walk_is_not(folder):
    rolled, walked = (
        simulate(folder, alone(f"{{play: {clip}, for: 0.4}}", 2, CLIPS))[0] for clip in ("roll", "stride")
    )
    assert moved(rolled) == pytest.approx(ROLL, rel=0.1) and moved(walked) == pytest.approx(0.48, abs=0.06)
