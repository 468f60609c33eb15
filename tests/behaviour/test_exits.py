"""A machine that is cut short runs its exits, from the inside out. A frame is a step of 0.05 s."""

from itertools import pairwise

import pytest

from tests.support.plays import Play, at

# Each `say` leaves a line in the take, so they show what ran, and when.
BUSY = "states: {busy: {do: wait, exit: {say: out}}}"
DEEP = "states: {outer: {states: {inner: {do: wait, exit: {say: in}}}, exit: {say: out}}}"
LATE = "{frame: 20}"


def play(do, seconds=8, more=""):
    return Play(f"places: {{a: {at(0, 0)}}}\ngroups: [{{name: g, count: 1, spawn: a, {do}}}]\n{more}", seconds)


def said(played):
    lines = played.take.utterances.get(0, [])
    assert all(later.start >= earlier.end - 0.051 for earlier, later in pairwise(lines))
    return [each.line.text for each in lines], lines[0].start if lines else None


def test_until_runs_an_instant_exit_on_the_same_step():
    do = "[{states: {busy: {do: wait, exit: {set: cleaned, to: 1}}}, until: {after: 2}}, {if: {variable: cleaned}, then: leave}]"  # noqa: E501
    assert play(f"data: {{cleaned: 0}}, do: {do}", 3).present[:, 0].sum() == 40


@pytest.mark.parametrize(
    "cut",
    [
        "{%s, until: {after: 1}}",
        "{%s, while: {frame: 0, last: 19}}",
        "{%s, for: 1}",
        "{race: [{%s}, {wait: 1}]}",
        "{race: [{wait: 1}, {%s}]}",
        "{blend: [{%s}, {wander: , for: 1}]}",
        "{priority: [{wander: , for: 1}, {%s}]}",
        "{try: {together: [{%s}, [{wait: 1}, fail]]}}",
        "{repeat: [{wait: 0.5}, {together: [{%s}, nod]}], for: 1}",
        "{do: {%s, for: 1}, for: 1.1}",
        f"{{situations: {{late: {{when: {LATE}, end: true}}, early: {{do: {{%s}}}}}}}}",
        f"{{situations: {{late: {{when: {LATE}, end: true}}, early: {{always: {{%s}}}}}}}}",
        f"{{situations: {{all: {{do: {{%s}}, situations: {{late: {{when: {LATE}, end: true}}}}}}}}}}",
        "{situations: {all: {always: {%s}, do: {wait: 1}, end: true}}}",
        "{situations: {all: {situations: {one: {when: {frame: 0, last: 19}, do: {%s}}}, do: {wait: 0}, end: true}}, for: 1.1}",  # noqa: E501
        "{states: {a: {transitions: {to: b, do: {%s}}}, b: {do: wait}}, for: 1}",
        f"{{states: {{a: {{transitions: {{to: b, do: {{%s}}}}}}, b: , c: }}, from_any: {{to: c, when: {LATE}, interrupt: true}}}}",  # noqa: E501
    ],
)
def test_exits_run_from_the_inside_out_before_what_comes_next(cut):
    played = play(f"do: [{cut % DEEP}, {{say: next}}]")
    assert said(played) == (["in", "out", "next"], pytest.approx(1))
    assert not played.report["problems"]


def test_the_next_situation_waits_for_the_exit():
    do = f"{{situations: {{late: {{when: {LATE}, do: [{{say: next}}, wait]}}, early: {{do: {{{BUSY}}}}}}}}}"
    assert said(play(f"do: {do}")) == (["out", "next"], pytest.approx(1))


def test_the_end_of_a_script_step():
    script = f"[{{wait: 1, name: pause}}, {{{BUSY}, until: pause}}, {{say: next}}]"
    assert said(play(f"script: {script}")) == (["out", "next"], pytest.approx(1))


def test_a_machine_that_never_began_has_nothing_to_leave():
    assert said(play(f"do: [{{{BUSY}, until: {{frame: 0}}}}, {{say: next}}]"))[0] == ["next"]


@pytest.mark.parametrize(
    "do",
    [
        "{%s, for: 1}",
        f"{{states: {{a: {{%s, transitions: {{to: b, when: {LATE}, interrupt: true}}}}, b: }}}}",
        f"{{situations: {{late: {{when: {LATE}}}, early: {{do: {{%s}}}}}}}}",
    ],
)
def test_an_exit_that_fails_is_reported(do):
    (problem,) = play("do: " + do % "states: {busy: {do: wait, exit: {fail: untidy}}}", 2).report["problems"]
    assert (problem["kind"], problem["frame"]) == ("failed", 20)
    assert "untidy" in problem["message"]
