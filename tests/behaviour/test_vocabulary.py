"""The registry, its reference page, and plug-ins."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.support.paths import ROOT
from tests.support.plays import Play, at, shot_of
from tests.support.shots import read_paths, vh
from vh_addon import vocabulary
from vh_addon.base.errors import InputError

DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.S | re.M)


def test_the_reference_page_is_not_stale(capfd):
    assert vh("vocabulary") == 0
    page = (DOCS / "vocabulary.md").read_text(encoding="utf-8")
    assert capfd.readouterr().out == page, "run: vh vocabulary > docs/vocabulary.md"


@pytest.mark.parametrize("example", blocks("operations.md", "yaml"))
def test_the_examples_of_operations_run(example, tmp_path):
    (tmp_path / "shot.yaml").write_text(example)
    assert vh("simulate", tmp_path / "shot.yaml", "--strict") == 0


def test_the_documented_plug_in_loads_from_an_entry_point_and_a_broken_one_is_named(tmp_path):
    (tmp_path / "words.py").write_text(blocks("extending.md", "python")[0])
    (tmp_path / "studio-1.dist-info").mkdir()
    (tmp_path / "studio-1.dist-info" / "METADATA").write_text("Name: studio\nVersion: 1\n")
    points = "[virtual_humans.vocabulary]\nstudio = words\nold = missing_module\n"
    (tmp_path / "studio-1.dist-info" / "entry_points.txt").write_text(points)
    shot = blocks("extending.md", "yaml")[0] + "frames: [1, 700]\n"

    def run(text, *arguments):
        (tmp_path / "shot.yaml").write_text(text)
        command = [sys.executable, "-m", "vh_addon", *arguments, tmp_path / "shot.yaml"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, cwd=DOCS.parent, env=environment, capture_output=True, text=True, timeout=600)

    assert run(shot, "simulate", "--trajectories", tmp_path / "t.csv").returncode == 0
    around = read_paths(tmp_path / "t.csv")[200:, :, :2] - (6, 0)
    assert np.median(np.linalg.norm(around, axis=2)) == pytest.approx(4, abs=0.3)
    assert np.diff(np.unwrap(np.arctan2(around[..., 1], around[..., 0]), axis=0)[[0, -1]], axis=0).min() > 5
    refused = run(shot.replace("orbit", "orbt"), "check")
    assert refused.returncode == 2 and "Did you mean 'orbit'?" in refused.stderr and "'old' failed" in refused.stderr
    assert vh("check", tmp_path / "shot.yaml") == 2


def test_a_condition_an_action_and_a_strategy_can_be_added_and_removed():
    @vocabulary.condition(than=vocabulary.Number("The line", default=0))
    def further_east(crowd, agents, than):
        """East of a line."""
        return crowd.position[agents, 0] + crowd.origin[0] > than

    @vocabulary.action(tally=vocabulary.Variable("What to count in", gives=True, default="laps"))
    def count_lap(crowd, agents, tally):
        """Count."""
        crowd.set(tally, agents, crowd.get(tally, agents) + 2)
        return vocabulary.DONE

    @vocabulary.strategy()
    def by_name(crowd, agents, goal):
        """Prefer long names."""
        return len(goal.name)

    text = f"""
        places: {{a: {at(0, 0)}, w: {at(-9, 0)}, east: {at(9, 0)}}}
        groups:
          - name: one
            count: 1
            spawn: a
            strategy: by_name
            do: [{{decide: [w, east], until: {{further_east: 3}}}}, count_lap, {{wait: $laps}}, leave]
    """
    try:
        play = Play(text, 8)
    finally:
        for function in (further_east, count_lap, by_name):
            vocabulary.unregister(function)
    assert play.present[:, 0].sum() == np.argmax(play.xy[:, 0, 0] > 3) + 40
    with pytest.raises(Exception, match="no condition named 'further_east'"):
        Play(text.replace("count_lap, {wait: $laps}, ", ""), 1)


@pytest.mark.parametrize(
    ("name", "help", "parameters", "cause"),
    [
        ("seek", "Mine.", {}, "already registered"),
        ("repeat", "Mine.", {}, "cannot name"),
        ("mine", None, {}, "docstring"),
        ("mine", "Mine.", {"size": vocabulary.Number("Absent")}, "an argument of the function"),
        ("mine", "Mine.", {"speed": vocabulary.Number("Taken")}, "every operation has"),
    ],
)
def test_a_wrong_entry_is_refused_as_it_is_registered(name, help, parameters, cause):
    def function(crowd, agents, speed=None):
        return vocabulary.DONE

    function.__name__, function.__doc__ = name, help
    with pytest.raises(ValueError, match=cause):
        vocabulary.action(**parameters)(function)


def test_a_loop_of_a_plug_ins_instant_action_takes_no_time():
    @vocabulary.action(instant=True)
    def blink(crowd, agents):
        """Do nothing."""
        return vocabulary.DONE

    machine = "{states: {a: {do: blink, transitions: b}, b: {do: blink, transitions: a}}}"
    try:
        with pytest.raises(InputError, match="takes no time"):
            shot_of(f"places: {{here: {at(0, 0)}}}\ngroups: [{{name: g, count: 1, spawn: here, behaviour: {machine}}}]")
    finally:
        vocabulary.unregister(blink)
