"""docs/extending.md lists what an entry may use of the crowd. All of it exists, and built-in entries use no more."""

import ast
import inspect
import re
from functools import reduce

import numpy as np
import pytest

from tests.support.paths import ROOT
from tests.support.plays import Play, at, shot_of
from tests.support.shots import vh
from vh_addon import vocabulary
from vh_addon.base.progress import finish
from vh_addon.behaviour.skill_specs import SkillSpec
from vh_addon.crowd.crowd import Strategy
from vh_addon.crowd.direction.timed_arrivals import Appointment
from vh_addon.crowd.memo import Memo
from vh_addon.crowd.perception.perception import Sighting
from vh_addon.shot.model import Character
from vh_addon.shot.places import Line
from vh_addon.shot.things import Door, Thing
from vh_addon.simulation.systems import Systems
from vh_addon.world.build import build_world
from vh_addon.world.geometry.soup import flat_ground
from vh_addon.world.places.projection import FloorMarks, FloorPath

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (`.*?) \|", PAGE[PAGE.index("## The crowd") :], re.M)
MEMBERS = dict(re.findall(r"`([\w.]+)(?:\((.*?)\))?`", " ".join(ROWS)))  # with their parameters
OF_MEMO = set(re.findall(r"`memo\.(\w+)", PAGE))
OF_RESULTS = set(re.findall(r"`\.(\w+)`", PAGE))
RESULTS = Sighting, Strategy, Appointment, FloorMarks, FloorPath, Line, Thing, Door, Character
# What entries import from crowd/: the statuses, which `vocabulary` has, and types for annotations.
IMPORTS = {"DONE", "FAILED", "RUNNING", "Crowd", "Memo", "Sighting", "Appointment"}
# Attributes of things that do not come from the crowd: Python's, numpy's, and those of skills' specs and key poses.
UNRELATED = {name for kind in (np.ndarray, dict, list, set, str, SkillSpec) for name in dir(kind)}
UNRELATED |= {"curves", "allows"}
ENTRIES = sorted((ROOT / "vh_addon" / "behaviour" / "entries").glob("*.py"))


def unpromised(source):
    """Chains from `crowd` and `memo` are judged whole. Any other attribute may be of what they handed out."""
    nodes = list(ast.walk(ast.parse(source)))
    modules = {"self", "operations", "places"}
    modules |= {name.asname or name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef) and node.col_offset}
    own |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"}
    allowed = UNRELATED | OF_RESULTS | own | {member.split(".")[1] for member in MEMBERS if "." in member}
    parts = {member.split(".")[0] for member in MEMBERS if "." in member}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and "crowd" in (node.module or "").split("."):
            yield from (name.name for name in node.names if name.name not in IMPORTS)
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if owner in ("crowd", "Crowd"):
                is_promised = node.attr in MEMBERS or node.attr in parts
            elif owner.startswith("crowd.") and owner[6:] in parts:
                is_promised = f"{owner[6:]}.{node.attr}" in MEMBERS
            elif owner == "memo":
                is_promised = node.attr in OF_MEMO
            else:
                is_promised = owner.split(".")[0] in modules or node.attr in allowed
            if not is_promised:
                yield ast.unparse(node)


@pytest.mark.parametrize("module", ENTRIES, ids=lambda path: path.stem)
def test_built_in_entries_use_only_what_is_promised(module):
    assert not list(unpromised(module.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "use",
    [
        "crowd._state",
        "crowd.orders.goal",
        "floor = crowd.floor; floor.accesses",
        "crowd.places.course(path).width_of",
        "memo.written",
        "from ...crowd.agent_arrays import ABSENT",
    ],
)
def test_a_use_that_is_not_promised_is_found(use):
    assert list(unpromised(use))


def test_all_that_is_promised_exists_and_says_what_it_does():
    shot = shot_of(f"places: {{a: {at(0, 0)}}}\ngroups: [{{name: one, count: 1, spawn: a}}]")
    crowd = Systems(shot, finish(build_world(flat_ground(shot.places), shot)), 10, 1).crowd
    for member, parameters in MEMBERS.items():
        value = reduce(getattr, member.split("."), crowd)
        if callable(value):
            listed = re.findall(r"(?:^|, )(\w+)", parameters)
            assert value.__doc__ and listed == list(inspect.signature(value).parameters)[: len(listed)], member
    assert all(getattr(Memo, name).__doc__ for name in OF_MEMO)
    assert {name for kind in RESULTS for name in (*dir(kind), *kind.__annotations__)} >= OF_RESULTS


def test_an_entrys_column_is_none_of_the_systems_own():
    @vocabulary.controller(vetoes=False)
    def scribble(crowd, agents):
        """Write to columns that have the names of ours."""
        for name in ("speed", "goal", "state", "running", "presence"):
            crowd.column(name, 0)[agents] = 0

    text = f"places: {{a: {at(0, 0)}, b: {at(5, 0)}}}\ngroups: [{{name: one, count: 1, spawn: a, do: {{go_to: b}}%s}}]"
    try:
        plain, scribbled = (Play(text % more, 3).take.positions for more in ("", ", controllers: scribble"))
    finally:
        vocabulary.unregister(scribble)
    assert np.ptp(plain[:, 0, 0]) > 2 and np.allclose(plain, scribbled, atol=1e-3)


@pytest.mark.parametrize(("numbers", "status"), [(", times=2, cycle=0.7", 0), (", times=2", 2)])
def test_the_pages_action_bakes_and_a_missing_number_is_named(tmp_path, capfd, numbers, status):
    example, names = re.findall(r"```python\n(.*?)```", PAGE, re.S)[1], {"__name__": "studio"}
    exec(example.replace(", times=2, cycle=0.7", numbers), names)
    text = (
        "version: 1\nframes: [1, 30]\nplaces: {a: {at: [0, 0, 0]}}\ngroups: [{name: a, spawn: a, count: 1, do: greet}]"
    )
    (shot := tmp_path / "shot.yaml").write_text(text)
    try:
        assert vh("bake", shot, "-o", tmp_path / "out.blend") == status
    finally:
        vocabulary.unregister(names["greet"])
    assert ("without its number `cycle`" in capfd.readouterr().err) == bool(status)
