"""Groups that start at different times take turns on a small spawn."""

import numpy as np
import pytest

from tests.support.sets import block, floor, soup_of, spot, take_of
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import check_floors, make_take
from vh_addon.review.report import make_report
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Line, Marks

GOAL = spot(9, 0, 0, 3)


def nearest_present(take):
    gaps = np.linalg.norm(take.positions[:, :, None] - take.positions[:, None], axis=3)
    return gaps[take.present[:, :, None] & take.present[:, None] & ~np.eye(len(take.groups), dtype=bool)].min()


@pytest.mark.parametrize(
    ("place", "count"),
    [
        (spot(0, 0), 1),
        (spot(0, 0, 0, 0.6), 4),
        (Marks("marks", ((0, 0, 0), (0, 1, 0))), 2),
        (Line("file", ((0, 0, 0), (0, 1.5, 0)), width=0.3), 3),
    ],
    ids=["a point", "a small disc", "marks", "a line"],
)
def test_they_share_it_in_turn(place, count):
    groups = [
        Group(name, count, place, GOAL, start=start) for name, start in (("late", 5), ("first", 0), ("next", 0.2))
    ]
    take = take_of([floor()], groups, 18)
    appeared = take.present.argmax(axis=0).reshape(3, count) * 0.05
    assert (appeared[1] == 0).all() and (appeared[2] > 0.2).all() and appeared[0] == pytest.approx(5, abs=1)
    assert nearest_present(take) > 0.33 and len(take.arrived) == 3 * count
    assert not make_report(take, {})["problems"]


def test_those_who_start_together_are_still_refused():
    groups = [Group(name, 1, spot(0, 0), GOAL, start=start) for name, start in (("a", 2), ("b", 2), ("c", 0))]
    with pytest.raises(InputError, match=r"too small.*group 'b'"):
        take_of([floor()], groups, 1)


def test_one_whose_spot_is_stood_on_takes_another():
    place = spot(0, 0, 0, 1.5)
    take = take_of([floor()], [Group("standing", 3, place), Group("coming", 12, place, GOAL, rate=2)], 14)
    assert take.present[-1].all() and not take.incidents and nearest_present(take) > 0.33


@pytest.mark.parametrize("more", [{"start": 2}, {"rate": 1, "count": 3}])
def test_whoever_never_gets_to_appear_is_reported(more):
    late = Group("late", **{"count": 1, "spawn": spot(0, 0), "goal": GOAL} | more)
    problems = make_report(take_of([floor()], [Group("statue", 1, spot(0, 0)), late], 9), {})["problems"]
    (problem,) = [each for each in problems if "no room in spawn place 'spot 0 0 0'" in each["message"]]
    assert (problem["kind"], problem["agent"], len(problems)) == ("absent", 1, 1)
    assert problem["message"].startswith(f"{late.count} agent")


def test_a_place_that_has_to_move_to_find_floor_is_told_of():
    soup = soup_of(floor(), block(3, -0.1, 3.2, 0.1, 3))
    shot = Shot((Group("a", 1, spot(0, 0), spot(18, 0)), Group("b", 1, spot(0, 2), spot(3.1, 0))), frames=(1, 2))
    (warning,) = finish(check_floors(shot, soup))
    assert "place 'spot 18 0 0' holds no floor" in warning and "moved 3.3 m, to (14.7, 0.0, 0.0)" in warning
    assert finish(make_take(shot, soup, {})).world.scenery.warnings == (warning,)
