"""Behaviour files through `vh`: imports, arguments, the checker, and `explain`."""

import json
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from tests.support.shots import python, read_rows, vh
from vh_addon.base.progress import finish
from vh_addon.behaviour import library
from vh_addon.behaviour.imports import read_behaviour
from vh_addon.behaviour.reader import Reader
from vh_addon.behaviour.scope import Scope
from vh_addon.pipeline.stages import make_take
from vh_addon.review.explanation import explain_frames, transitions_of
from vh_addon.shot.operations import parts_of
from vh_addon.shot.places import Disc
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.soup import flat_ground
from vh_addon.yaml_io.document import load_document
from vh_addon.yaml_io.fields import Fields

SHOT = """\
version: 1
fps: 20
frames: [0, 160]
places: {home: {at: [0, 0, 0], radius: 2}, shop: {at: [5, 0, 0], radius: 2}}
groups:
  - name: people
    count: 4
    spawn: home
"""
VISIT = """\
version: 1
parameters:
  where: {type: place, help: Where to go}
  stay: {type: number, least: 0, default: 1}
  alarm: {type: condition, optional: true}
states:
  go:
    do: {go_to: $where}
    transitions: [look, {to: look, when: $alarm}]
  look: {do: {wait: $stay}}
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*group, **files):
    Path("shot.yaml").write_text(SHOT + "".join(f"    {line}\n" for line in group))
    for name, text in files.items():
        path = Path(f"{name.replace('__', '/')}.yaml")
        path.parent.mkdir(exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"))


def mistakes(capsys):
    assert vh("check", "shot.yaml") == 2
    return capsys.readouterr().err.splitlines()


def states():
    assert vh("simulate", "shot.yaml", "--trajectories", "t.csv") == 0
    rows = [row for row in read_rows(Path("t.csv")) if row["id"] == "0"]
    return list(dict.fromkeys(row["state"] for row in rows)), rows


def test_imports_pass_arguments_on_and_are_relative_to_their_file():
    day = """
        version: 1
        parameters: {first: {type: place}}
        states:
          out: {behaviour: visit.yaml, with: {where: $first, stay: 0.5}, transitions: back}
          back: {behaviour: visit.yaml, with: {where: home, alarm: {after: 0.5}}}
        """
    write("behaviour: lib/day.yaml", "with: {first: shop}", lib__day=day, lib__visit=VISIT)
    names, rows = states()
    assert names == ["out/go", "out/look", "back/go", "back/look"]
    assert [sum(row["state"] == name for row in rows) for name in names[1:3]] == [10, 10]
    assert max(float(row["x"]) for row in rows) > 3
    assert vh("simulate", "shot.yaml", "--trajectories", "lib/visit.yaml") == 2


def test_a_preset_is_found_by_name(monkeypatch, capsys):
    monkeypatch.setattr(library, "presets_folder", Path)
    write("behaviour: Pay a visit", "with: {where: shop}", behaviours__pay_a_visit=VISIT)
    assert vh("check", "shot.yaml") == 0
    write("behaviour: pay_a_vist")
    assert "Did you mean 'pay_a_visit'?" in mistakes(capsys)[-1]


def test_a_group_s_data_replaces_a_variable_s_first_value():
    mood = "{version: 1, variables: {x: 1}, situations: {up: {when: {variable: x}}, down: }}"
    for data, state in (("", "up"), ("data: {x: 0}", "down")):
        write("behaviour: mood.yaml", data, mood=mood)
        assert states()[0] == [state]


def test_names_stay_names_and_are_safe_in_a_spreadsheet():
    names = ["no", "on", "1e3", "010", "=1+1"]
    lines = [f"  {name}: {{do: {{wait: 1}}, transitions: {to}}}" for name, to in zip(names, [*names[1:], "no"])]
    write("behaviour: odd.yaml", odd="\n".join(["version: 1", "states:", *lines]))
    assert states()[0] == ["no", "on", "1e3", "010", "'=1+1"]


def test_all_mistakes_of_all_files_come_in_one_run(capsys):
    day = """
        version: 1
        parameters: {pause: 2}
        states:
          a: {behaviour: visit.yaml, with: {where: shpo, stay: soon}, transitions: b}
          b: {do: {wiat: 1}, transitions: c}
          c: {do: {wait: $puase}, transitions: [d, e]}
          d: {do: {set: x}, transitions: e}
          e: {transitions: [d, {to: f, when: {after: 1}}]}
          f: {behaviour: circle.yaml, exit: {behaviour: visit.yaml}}
          lost:
        """
    circle = "version: 1\nstates:\n  a: {behaviour: day.yaml, transitions: bb}\n  b:"
    write("behaviour: day.yaml", "speed: fast", day=day, visit=VISIT, circle=circle)
    expected = [
        ("shot.yaml:10", "speed is 'fast'"),
        ("circle.yaml:3", "Did you mean 'b'?"),
        ("circle.yaml:3", "day.yaml → circle.yaml → day.yaml"),
        ("day.yaml:4", "Did you mean 'shop'?"),
        ("day.yaml:4", "'stay' is 'soon'"),
        ("day.yaml:5", "Did you mean 'wait'?"),
        ("day.yaml:6", "Did you mean 'pause'?"),
        ("day.yaml:7", "d → e → d takes no time"),
        ("day.yaml:9", "needs 'where' (Where to go)"),
        ("day.yaml:10", "'lost' cannot be reached"),
    ]
    found = mistakes(capsys)
    assert len(found) == len(expected), found
    for line, (where, words) in zip(found, expected):
        assert line.startswith(f"{where}: ") and words in line


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("states:\n  a:\n  a:", 4, "already given on line 3"),
        ("states:\n\ta:", 3, "tab"),
        ("states:\n  a:\n    do: wait\n   end: true", 5, "indent"),
        ("states:\n  a:\n    do:\n      wait: 1,5", 5, "comma"),
        ("states:\n  a: {do: {wait: 1,5}}", 3, "comma"),
        ("states:\n  a/b:", 3, "slash"),
        ("states:\n  a: {transitons: b}\n  b:", 3, "Did you mean 'transitions'?"),
        ("states:\n  a: {do: wait, transitions: b}\n  b:", 3, "it never is"),
        ("states:\n  a: {transitions: {to: b, interrupt: true}}\n  b:", 3, "Give it a `when`"),
        ("states:\n  a: {states: {x: {do: {wait: 1}, transitions: x}}, transitions: b}\n  b:", 3, "end state"),
        ("states:\n  a: {do: wait, states: {x: }}", 3, "in place of"),
        ("situations:\n  a:\n  b:", 4, "always holds"),
        ("situations:\n  a: {start: true}\n  b:", 4, "cannot be reached"),
        ("situations:\n  alpha: {next: alpah}", 3, "Did you mean 'alpha'?"),
        ("parameters: {a: {type: plaice, default: 1}}\ndo: wait", 2, "Did you mean 'place'?"),
        ("help: nothing", 1, "does nothing"),
    ],
)
def test_a_mistake_gets_one_message_with_its_line(capsys, text, line, words):
    write("behaviour: b.yaml", b=f"version: 1\n{text}\n")
    (found,) = mistakes(capsys)
    assert found.startswith(f"b.yaml:{line}: ") and words in found


def test_a_newer_version_is_refused_alone(capsys):
    write("behaviour: b.yaml", b="version: 2\nmoods: {}")
    (found,) = mistakes(capsys)
    assert found.startswith("b.yaml:1: this release reads behaviours of version 1, not '2'.")


def chain(length, body):
    files = {f"b{n}": f"version: 1\n{body.replace('NEXT', f'b{n + 1}.yaml')}" for n in range(length)}
    return files | {f"b{length}": "version: 1\nparameters: {x: wait}\ndo: $x"}


ALIASES = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(9))
MANY = {f"b{n}": "{version: 1, do: wait}" for n in range(1, 102)}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"b0": ALIASES}, "aliases"),
        ({"b0": "do: " + "[" * 5000 + "]" * 5000}, "32 levels"),
        (chain(9, "behaviour: NEXT"), "8 levels"),
        (chain(6, "do: " + "[" * 25 + "{behaviour: NEXT}" + "]" * 25), "96 levels"),
        (chain(7, f"do: [{'{behaviour: NEXT}, ' * 30}]"), "20,000 values"),
        (chain(7, f"parameters: {{x: wait}}\nbehaviour: NEXT\nwith: {{x: [{'$x, ' * 30}]}}"), "20,000 values"),
        (MANY | {"b0": f"version: 1\ndo: [{', '.join(f'behaviour: {name}.yaml' for name in MANY)}]"}, "100 behaviour"),
    ],
)
def test_bombs_are_refused(capsys, files, words):
    write("behaviour: b0.yaml", **files)
    (found,) = mistakes(capsys)
    assert words in found


def test_checking_needs_neither_numba_nor_blender():
    write("behaviour: visit.yaml", "with: {where: shop}", visit=VISIT)
    code = "import sys; from vh_addon import cli; print(cli.main(sys.argv[1:]), {'numba', 'bpy'} & set(sys.modules))"
    assert python(code, "check", Path("shot.yaml").resolve()).strip() == "0 set()"


def test_explain_prints_states_and_the_value_of_each_condition(capsys):
    write("behaviour: visit.yaml", "with: {where: shop, alarm: [{after: 1}, {not: {inside: shop}}]}", visit=VISIT)
    assert vh("explain", "shot.yaml", "--agent", 2, "--frame", 10) == 0
    assert capsys.readouterr().out == dedent("""\
        Agent 2 of 'people' on frame 10: go
        Active:
          go: doing  (visit.yaml:7)
        Conditions:
          go -> look, once done: must wait  (visit.yaml:9)
          go -> look: does not hold  (visit.yaml:9)
            0.00  and
            0.00    after: 1
            1.00    not
            0.00      inside: shop
        Transitions:
          frame 0: start -> go  (visit.yaml:7)
        """)
    assert vh("explain", "shot.yaml", "--agent", 2, "--frame", 20, "--json") == 0
    fired = json.loads(capsys.readouterr().out)["ways"][1]
    assert (fired["verdict"], [value["degree"] for value in fired["values"]]) == ("fired", [1, 1, 1, 0])
    assert vh("explain", "shot.yaml", "--agent", 4, "--frame", 161) == 2
    assert [line.split(". ")[-1] for line in capsys.readouterr().err.splitlines()] == [
        "Give an id from 0 to 3.",
        "Give one from 0 to 160.",
    ]


def test_watching_an_agent_changes_nothing():
    lucky = """
        version: 1
        states:
          a: {do: {wait: [0.1, 1]}, transitions: [{to: b, when: {chance: 0.3}}, {to: a, weight: 1}, {to: b, weight: 1}]}
          b: {do: {wander: , for: [0.1, 1]}, transitions: [a, {to: a, when: {sees: people}}]}
        """
    write("behaviour: lucky.yaml", lucky=lucky)
    shot = read_shot(Path("shot.yaml"))
    take = finish(make_take(shot, flat_ground(shot.places), {}))
    answers = finish(explain_frames(shot, take.world, 1, shot.frame_range))
    assert [answer.state for answer in answers.values()] == [take.state_names(frame)[1] for frame in shot.frame_range]
    recorded = tuple(way for way in transitions_of(shot, take.trace, 1) if way.frame <= 160)
    assert answers[160].transitions == recorded
    assert len(np.unique([way.frame for way in recorded])) > 10


def test_behaviours_are_read_from_text_that_is_on_no_disk():
    fields, shop = Fields(Path("Scene")), Disc("shop", (0, 0, 0))
    scope = Scope({"shop": shop}, [], [], library=library.Library({"Visit": VISIT}))
    root = load_document(Path("Tree"), "do: [{behaviour: Visit, with: {where: shop}}, wiat]")
    operation = read_behaviour(Reader(fields, scope), root)
    assert shop in parts_of(operation)
    assert [mistake.split(": ")[0] for mistake in fields.mistakes] == ["Tree:1"]
    assert scope.library.files == ()


WRONG = ["", "[]", "{}", "[[]]", "[a, b]", "{a: b}", "{[a]: b}", "$where", "$nothing", "-1", "''"]


@pytest.mark.long
def test_no_wrong_value_ends_in_a_traceback():
    full = (
        "{version: <1>, help: <x>,"
        " parameters: <{where: <{type: <place>, default: <shop>, choices: <[a]>, least: <0>}>}>,"
        " variables: <{v: <1>}>, start: <a>, history: <no>, from_any: <{to: <b>, when: <{after: 1}>}>, states: <{"
        "a: <{enter: <wait>, do: <{go_to: $where}>,"
        " transitions: <[<{to: b, once: <done>, weight: <1>, priority: <1>}>]>}>,"
        "b: <{end: <yes>, prefer: <first>, situations: <{s: <{next: <s>, at_least: <1>, situations: <{t: }>}>}>,"
        " exit: {behaviour: <{do: wait}>, with: <{}>}}>}>}"
    )
    opened, spans = [], []
    for place, letter in enumerate(full):
        if letter == "<":
            opened.append(place)
        elif letter == ">":
            spans.append((opened.pop(), place + 1))
    for text in [full, *(full[:first] + wrong + full[last:] for first, last in spans for wrong in WRONG)]:
        write("behaviour: b.yaml", b=text.replace("<", "").replace(">", ""))
        assert vh("check", "shot.yaml") in ((0,) if text == full else (0, 2)), text
