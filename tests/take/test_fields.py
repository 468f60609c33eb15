"""A field of the Take is declared once. Fields are added to a copy of the package, and tried in a child process."""

import os
import pickle
import subprocess
import sys
from dataclasses import dataclass, replace
from typing import Annotated
from unittest.mock import Mock

import numpy as np
import pytest

from tests.support.paths import copy_package
from vh_addon.animation.keys.bake_hash import agent_hash
from vh_addon.base.errors import InputError
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.loading import load_take
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.retakes.splicing import at_steps, splice, subset
from vh_addon.shot.clock import STEP
from vh_addon.take import model
from vh_addon.take.fields import Custom, Whole, declarations

SHOT = "places: {a: {at: [-6, 0, 0], radius: 2}}\ngroups: [{name: three, count: 3, spawn: a}]"
RECORD = """
class Glance(NamedTuple):
    at: str
    start: float
    end: float
    angles: tuple[float, ...] | None = None

"""
FIELDS = """
    gaze: Annotated[Floats | None, ByStep(np.float32, (2,), posed=POSED, check=check_bounds)] = None
    ages: Annotated[Ints | None, ByAgent(np.int64, posed=POSED)] = None
    first_glances: Annotated[Mapping[int, Glance], ByRecord(posed=POSED)] = field(default_factory=dict)
    glances: Annotated[Spans[Glance], BySpan(posed=POSED)] = field(default_factory=dict)
"""


@pytest.mark.parametrize("posed", [True, False])
def test_a_field_of_each_kind_needs_only_its_declaration(tmp_path, posed):
    from tests.support.retakes import take_of

    package = copy_package(tmp_path)
    text = (source := package / "take" / "model.py").read_text()
    for mark, added in (("\n@dataclass(frozen=True)\nclass Take:", RECORD), ("\n    def values(", FIELDS)):
        assert text.count(mark) == 1
        text = text.replace(mark, added.replace("POSED", str(posed)) + mark)
    source.write_text(text)
    take = take_of(SHOT, 2)
    given = pickle.dumps((take.shot, take.world.origin, take_bytes(take), posed))
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "VH_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-B", __file__], input=given, env=environment, check=True, timeout=300)


def try_the_new_fields(shot, origin, earlier_file, posed):
    world, casting = Mock(origin=origin, movers=()), Mock(clips=())  # real ones would need kernels compiled again

    def opened(content):
        return load_take(Archive("x.vhtake", content), shot, world)

    plain = opened(earlier_file)
    assert (plain.gaze, plain.ages, plain.first_glances, plain.glances) == (None, None, {}, {})
    gaze, glance = np.zeros((*plain.present.shape, 2), np.float32), model.Glance("door", 0.25, 1.5, (10.0, 20.0))
    gaze[:, 2] = np.arange(len(gaze))[:, None] + 1
    added = {"gaze": gaze, "ages": np.array([0, 0, 70]), "first_glances": {2: glance}, "glances": {2: [glance]}}

    take = opened(take_bytes(replace(plain, **added)))
    np.testing.assert_equal({name: getattr(take, name) for name in added}, added)
    with pytest.raises(InputError, match="gaze cannot be right"):
        opened(take_bytes(replace(plain, gaze=gaze * np.nan)))
    with pytest.raises(InputError, match="damaged"):
        opened(take_bytes(replace(plain, glances={2: [glance._replace(end="late")]})))

    one = subset(take, np.array([2]))
    assert (one.gaze == gaze[:, 2:]).all() and one.ages.tolist() == [70]
    assert (one.first_glances, one.glances) == ({0: glance}, {0: [glance]})
    assert np.array_equal(at_steps(take, slice(5)).gaze, gaze[:5])

    joined = splice(plain, one, np.array([2]), np.array([20]))
    assert (joined.gaze[:20] == gaze[:20]).all() and not joined.gaze[20:].any() and joined.ages.tolist() == [0, 0, 70]
    assert (joined.first_glances, joined.glances) == ({2: glance}, {2: [glance._replace(end=20 * STEP)]})
    undone = splice(take, subset(plain, np.array([2])), np.array([2]))
    assert not (undone.gaze.any() or undone.ages.any() or undone.first_glances or undone.glances)

    for name, value in added.items():
        pair = plain, replace(plain, **{name: value})
        hashes = [{agent_hash(each, agent, casting, "", 1.0, {}) for each in pair} for agent in range(3)]
        assert [len(each) > 1 for each in hashes] == [False, False, posed], name


def test_a_field_with_no_declaration_is_refused():
    @dataclass
    class Longer:
        shot: Annotated[str, Whole(posed=True)]
        gaze: float = 0.0

    with pytest.raises(TypeError, match=r"Longer\.gaze has no declaration"):
        declarations(Longer)


def test_these_fields_have_code_of_their_own():
    """No loop sees to them. Before adding one here, save, load, cut, splice and hash it."""
    own = model.declared(Whole) | model.declared(Custom)
    assert {name for name, each in own.items() if each.posed} == {"shot", "world", "pre_roll"}
    others = {"moved", "drawings", "input_hashes", "incidents", "trace", "characters", "unnoted"}
    assert {name for name, each in own.items() if not each.posed} == others


if __name__ == "__main__":
    try_the_new_fields(*pickle.load(sys.stdin.buffer))
