"""Scripts in a shot: their timing as it plays, the planner, and how they are shown."""

import numpy as np
import pytest

from tests.support.plays import Play, at, first, shot_of
from tests.support.shots import vh
from vh_addon.base.errors import InputError


def shot(script, own=""):
    return f"""
places: {{a: {at(-6, 0)}, b: {at(6, 4)}, c: {at(0, -8, 3)}, hall: {at(0, 8, 3)}, yard: {at(10, -8, 2)}}}
objects: {{crate: {{size: [2, 2, 1], at: [0, 0, 0]}}}}
groups:
  - {{name: Nancy, count: 1, spawn: a, {own}}}
  - {{name: Bob, count: 1, spawn: b}}
  - {{name: visitors, count: 6, spawn: c}}
script: {script}"""


def sets_off(play, agents):
    return first(play.speeds[:, agents].max(axis=-1) > 0)


def stops(play, agents):
    return (len(play.speeds) - np.argmax(play.speeds[::-1, agents].max(axis=-1) > 0.2)) / 20


VISITORS = slice(2, 8)


def test_sentences_follow_each_other_across_characters_and_wait_for_a_whole_group():
    play = Play(shot("The visitors go to the hall. Nancy goes to the yard. Bob goes to the yard."), 55)
    assert sets_off(play, [0]) == pytest.approx(stops(play, VISITORS), abs=1) and sets_off(play, [0]) > 10
    assert sets_off(play, [1]) == pytest.approx(stops(play, [0]), abs=0.5) and play.to(1, (10, -8))[-1] < 2


def test_meanwhile_and_while_run_together_and_what_follows_waits_for_both():
    text = "Bob goes to the hall. Meanwhile, after 2 seconds, Nancy goes to the yard. Then the visitors go to the hall."
    play = Play(shot(text), 25)
    assert sets_off(play, [1]) < 0.6 and sets_off(play, [0]) == pytest.approx(2, abs=0.11)
    assert first(play.to(1, (0, 8)) < 3) + 8 < sets_off(play, VISITORS) == pytest.approx(stops(play, [0]), abs=0.5)


def test_what_has_no_end_lasts_until_its_people_are_needed():
    play = Play(shot("Bob follows Nancy. She goes to the yard. He goes to the hall."), 45)
    arrival = round(stops(play, [0]) * 20)
    assert sets_off(play, [0]) < 0.6 and play.apart(0, 1)[arrival] < 5 and play.to(1, (0, 8))[-1] < 3


def test_until_cuts_a_step_short_when_another_ends():
    play = Play(shot("Bob goes to the hall. Nancy wanders until he arrives."), 12)
    assert sets_off(play, [0]) < 0.6 and stops(play, [0]) == pytest.approx(stops(play, [1]), abs=0.8)


def test_when_waits_for_a_condition_about_someone_else():
    play = Play(shot("Bob goes to the yard. Meanwhile, when he is near the yard, Nancy leaves."), 12)
    assert first(~play.present[:, 0]) == pytest.approx(first(play.to(1, (10, -8)) < 2), abs=0.06)


def test_the_planner_stops_people_in_front_of_objects_and_of_each_other():
    play = Play(shot("Nancy walks to the crate. Bob walks to her."), 25)
    assert play.xy[-1, 0] == pytest.approx((-1.7, 0), abs=0.15) and play.apart(0, 1)[-1] == pytest.approx(1.1, abs=0.15)


def test_a_list_of_steps_is_the_same_script_as_its_english():
    english = "Bob goes to the hall. Meanwhile, after 2 seconds, Nancy wanders until he arrives. She then faces him."
    listed = """
      - {who: Bob, go_to: hall}
      - {who: Nancy, wander: , after: 2, until: step 1}
      - {face: Bob}"""
    assert shot_of(shot(english)) == shot_of(shot(listed))


@pytest.mark.parametrize(
    ("script", "line", "words"),
    [
        ("|\n  Bob waits.\n  Nancy wlaks to the hall.", 10, "line 2, column 7"),
        ("Bob queues at the hall.", 8, "`path` or `curve`"),
        ("[{go_to: hall}]", 8, "no `who`"),
        ("\n  - {who: Bob, wait: 1, name: pause}\n  - {leave: , during: puase}", 10, "Did you mean 'pause'?"),
        ("\n  - {who: Bob, wait: 1}\n  - {goto: hall}", 10, "Did you mean 'go_to'?"),
    ],
)
def test_a_mistake_is_named_once_on_its_line(script, line, words):
    with pytest.raises(InputError) as caught:
        shot_of(shot(script))
    (mistake,) = caught.value.mistakes
    assert f"shot.yaml:{line}: " in mistake and words in mistake


def test_vh_script_shows_how_the_text_was_understood(tmp_path, capfd):
    path = tmp_path / "shot.yaml"
    path.write_text(shot("Bob wanders. He goes to the crate.", "script: Wait 2 seconds.") + "\nversion: 1\n")
    assert vh("script", path) == 0
    assert capfd.readouterr().out.splitlines() == [
        f"{path}:8:",
        "  step 1. Bob: wander  (added: lasts 8 s)",
        "  step 2. Bob: go_to crate  (added: stops in front of it)",
        f"{path}:5:",
        "  step 1. Nancy: wait 2",
    ]
    assert vh("script", "--words") == 0 and "wander" in capfd.readouterr().out
