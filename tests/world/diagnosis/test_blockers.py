"""When no route leads to a goal, the error names the least that would have to change, and where it is."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import block, floor, quad, spot, stairs, turned, wall
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import check_floors
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Box, GroundLabel
from vh_addon.shot.things import Key, Thing
from vh_addon.simulation.loop import StepLoop
from vh_addon.world.build import build_world
from vh_addon.world.geometry.soup import Water, join

FLOOR = {"Floor": floor(-9, -4, 9, 4)}
BANKS = {"West": floor(-9, -4, -1, 4), "East": floor(1, -4, 9, 4)}


def doorway(x=0, y=2, half=0.45, lintel=2.04):
    left, right = x - 0.06, x + 0.06
    return {
        f"A{x}": block(left, -4, right, y - half, 2.6),
        f"B{x}": block(left, y + half, right, 4, 2.6),
        f"Lintel{x}": block(left, y - half, right, y + half, 2.6, lintel),
    }


def leaf(x=0, y=2):
    return block(x - 0.02, y - 0.44, x + 0.02, y + 0.44, 2.03, 0.01)


def refusal(parts, z=0, degrees=0, waters=(), ground=(), **more):
    start, end = (spot(*turned(at, degrees).tolist(), 1) for at in ((-6, 0, 0), (7, 0, z)))
    soup = replace(join((name, turned(part, degrees)) for name, part in parts.items()), waters=waters)
    with pytest.raises(InputError, match="no route leads") as raised:
        finish(check_floors(Shot((Group("people", 3, start, end, **more),), ground=ground), soup))
    return raised.value.mistakes[0].split("'. ", 1)[1]


def where(words):
    return np.array(re.search(r"at \((\S+), (\S+), (\S+)\)", words).groups(), float)


RAMP = quad((0, -4, 0), (2, -4, 3), (2, 4, 3), (0, 4, 0))
BENDS = [(0, -4), (0, -1), (1, -1), (1, 1), (3, 1), (3, -4)], [(0, 4), (0, -0.7), (0.7, -0.7), (0.7, 1.3), (3, 1.3)]
CASES = {
    "a door's leaf": (
        {**FLOOR, **doorway(), "Door leaf": leaf()},
        {},
        r"^'Door leaf' .* `door` key.*leave_out",
        (0, 2),
    ),
    "a nameless leaf": ({**FLOOR, **doorway(), "Cube.007": leaf()}, {}, r"^'Cube.007' .* `door` key", (0, 2)),
    "a crate": ({**FLOOR, **doorway(), "Crate": block(-0.4, 1.6, 0.4, 2.4, 1)}, {}, r"^'Crate' .* Move it", (-0.4, 2)),
    "a wall": ({**FLOOR, "Long": block(0, -4, 1, 4, 3)}, {}, r"^The wall 'Long' [^']*$", (0, 0)),
    "a lintel": (
        {**FLOOR, **doorway(lintel=1.95)},
        {"height": (2.2, 2.2)},
        r"^'Lintel0' .* leaves 1.95 m of head room, and they need 2.22 m",
        (0, 2),
    ),
    "a gap": ({**FLOOR, **doorway()}, {"radius": 0.6}, r"^The gap between '[AB]0' and '[AB]0' .* is 0.9\d m", (0, 2)),
    "a winding passage": (
        {**FLOOR, "One": wall(*BENDS[0]), "Two": wall(*BENDS[1], (3, 4))},
        {},
        r"^The gap between .* is 0.[23]\d m wide",
        None,
    ),
    "a plank": ({**BANKS, "Plank": floor(-1, 1, 1, 1.2)}, {}, r"^The way of 'Plank' .* wide", None),
    "a step": ({**FLOOR, "Stage": block(0, -4, 9, 4, 0.5)}, {"z": 0.5}, r"^The step of 'Stage' .* 0.50 m", (0, 0)),
    "high stairs": (
        {**FLOOR, "Stairs": stairs(6, 0.45, 0.4, 8, 6.6)},
        {"z": 2.7},
        r"^The step of 'Stairs' .* 0.45 m",
        (0, 0),
    ),
    "a slope": (
        {"Low": floor(-9, -4, 0, 4), "Ramp": RAMP, "High": floor(2, -4, 9, 4, 3)},
        {"z": 3},
        r"^The slope of 'Ramp' .* 56°",
        (0, 0),
    ),
    "a chasm": (BANKS, {}, r"^The floor of 'West' ends .* 2.0 m across", (-1, 0)),
    "a storey": ({**FLOOR, "Deck": floor(4, -4, 9, 4, 3)}, {"z": 3}, r"^The floor of 'Deck' .* 3.0 m higher", (7, 0)),
    "water": (
        {**BANKS, "Bed": floor(-1, -4, 1, 4, -0.9)},
        {"waters": (Water("River", floor(-1, -4, 1, 4, -0.2), 0.1),)},
        r"^The water 'River'",
        (-1, 0),
    ),
    "forbidden ground": (
        FLOOR,
        {"ground": (GroundLabel("road", places=(Box("road", (-1, -5, 0), (1, 5, 1)),), cost=math.inf),)},
        r"forbidden to it \('road'\), on 'Floor'",
        (-1, 0),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_blocks_the_way_is_named(case):
    parts, more, pattern, at = CASES[case]
    words = refusal(parts, **more)
    assert re.search(pattern, words), words
    assert at is None or where(words)[:2] == pytest.approx(at, abs=0.5), words


@pytest.mark.parametrize("degrees", [45, *np.random.default_rng(5).uniform(0, 360, 5).round().tolist()])
def test_each_of_two_doors_is_named_however_the_set_is_turned(degrees):
    parts = {**FLOOR, **doorway(), **doorway(3, -2), "First": leaf(), "Second": leaf(3, -2)}
    words = refusal(parts, degrees=degrees)
    assert re.findall(r"'(\w+)' at", words) == ["First", "Second"]
    assert turned(where(words), -degrees) == pytest.approx((0, 2, 0), abs=0.5)


def test_a_walker_is_told_of_a_parked_van_a_wall_ahead_and_the_floor_s_end():
    van = Thing("van", size=(2, 3, 2), keys=(Key(1, (0, 2, 0)),))
    shot = Shot((Group("a", 1, spot(-2, -3)),), things=(van,))
    loop = StepLoop(shot, world := finish(build_world(join({**FLOOR, **doorway()}.items()), shot)), 10, 1)
    loop.decide()
    why = [loop.nav.why_not(0, at - world.origin) for at in ((-2, 0, 0), (-2, -5, 0))]
    assert why[0] == "" and why[1].startswith("The floor of 'Floor' ends at (-2.0, -4.")
    assert loop.nav.why_not(0, spot(6, 0)).startswith("'van' at (-1.")
    loop.nav.update(frozenset(), frozenset())
    assert loop.nav.why_not(0, (1, -3, 0) - world.origin).startswith("The wall 'A0' at (-0.")
