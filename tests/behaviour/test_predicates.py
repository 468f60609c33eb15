"""Conditions with degrees, over time, and on traffic."""

import pytest

from tests.support.stories import alone, moment, refusal

# Its middle passes 3 m in front of the person after 5 s, at 8 m/s.
CAR = "objects: {car: {size: [4, 2, 1.5], kind: cars, keys: {0: [3, -40, 0], 200: [3, 40, 0]}}}"


@pytest.mark.parametrize(
    ("condition", "second"),
    [
        ("{speed: zero}", 0),
        ("{speed: small}", None),
        ("{speed: very high, of: cars}", 0),
        ("{speed: normal, of: car, normal: 8}", 0),
        ("{distance: small, to: car}", 4.4),
        ("{direction: ahead, to: car}", 4.65),
        ("{direction: left, to: car}", 5.4),
        ("{heading: 90, of: car}", 0),
        ("{heading: 180}", None),
        ("{approaching: cars}", 0),
        ("{receding: cars}", 5.05),
        ("{held: {receding: car}, seconds: 2}", 7.05),
        ("{held: {direction: ahead, to: car}, seconds: 2}", None),
        ("[{recently: {direction: ahead, to: car}, seconds: 2}, {after: 7}]", 7),
        ("[{recently: {direction: ahead, to: car}, seconds: 1}, {after: 7}]", None),
        ("{not: {clear: crossing, of: cars, seconds: 3}}", 1.6),
        ("[{clear: crossing, seconds: 3}, {after: 2}]", 5.4),
        ("{not: {clear: far}}", None),
        ("{not: {clear: mark, of: people}}", None),
    ],
)
def test_beside_a_passing_car(tmp_path, condition, second):
    found = moment(tmp_path, condition, more=CAR, places="crossing: {box: [[1, -1, 0], [6, 1, 1]]}")
    assert found == (None if second is None else pytest.approx(second, abs=0.11))


@pytest.mark.parametrize(
    ("condition", "second"),
    [("{speed: high}", 3), ("{doing: running}", 3.75), ("{doing: walking}", 0.35), ("{speed: very_high}", 5.3)],
)
def test_while_speeding_up(tmp_path, condition, second):
    assert moment(tmp_path, condition, "{accelerate: high, to: 4}") == pytest.approx(second, abs=0.2)


def test_idle_has_a_phase_with_no_clip(tmp_path):
    assert moment(tmp_path, "[{doing: idle}, {phase: 0.5}]", "{play: idle}") == pytest.approx(1.5, abs=0.06)


def test_a_chosen_object_is_the_user(tmp_path):
    assert moment(tmp_path, "{near: user, within: 2.5}", more=f"{CAR}\nuser: car") == pytest.approx(4.6, abs=0.06)


def test_mistakes_have_lines_and_suggestions(tmp_path, capsys):
    do = "[{wait: 1, until: [{marker: Go}, {property: green}, {near: user}, {speed: hihg}]}, {play: idel}]"
    said = refusal(tmp_path, capsys, alone(do))
    for part in ("marker needs a scene", "property needs a scene", "`user:`", "mean 'high'", "mean 'idle'"):
        assert part in said
    assert said.count("shot.yaml:7:") == 5
