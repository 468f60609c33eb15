"""Each body needs its own height of head room."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.sets import block, floor, paths, spot, take_of, wall
from vh_addon.animation.cast.assets import height_of, mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.base.errors import InputError
from vh_addon.character.mannequin import BUILDS
from vh_addon.shot.model import Character, FloorLimits, Group
from vh_addon.shot.operations import Call, Who
from vh_addon.shot.places import Box

HALL = floor(-9, -4, 9, 6)
PEOPLE = Group("people", 6, spot(-6, 0, 0, 1.5), spot(6, 0, 0, 1.5))


def doorway(lintel, arch=False):
    """A wall with a door at y = 0, and perhaps a way of any height past y = 4."""
    return [
        HALL,
        wall((0, -4), (0, -0.6)),
        wall((0, 0.6), (0, 4 if arch else 6)),
        block(-0.1, -0.6, 0.1, 0.6, 3, lintel),
    ]


def by_the_door(take):
    walked = paths(take)
    assert (walked[-1, :, 0] > 2).all()
    return np.array([abs(path[np.argmax(path[:, 0] > 0), 1]) < 1 for path in walked.transpose(1, 0, 2)])


def heights(take):
    person = mannequin(BUILDS[0])
    roles = cast(take, {each: [CharacterVariant(person, each.height)] for each in take.shot.characters})
    return np.array([role.style.scale * height_of(person) for role in roles])


GIANT, ELF = Character("giant", height=(2.2, 2.2)), Character("elf", height=(1.3, 1.3))
MODEL = Character("model", armature="Rig")


@pytest.mark.parametrize(
    ("group", "more"),
    [
        (replace(PEOPLE, height=(2.2, 2.2)), {}),
        (replace(PEOPLE, cast=((GIANT, 1),)), {}),
        (replace(PEOPLE, cast=((MODEL, 1),)), {"statures": ((MODEL, 2.2),)}),
    ],
    ids=["the group's", "the character's", "as modelled"],
)
def test_the_tall_take_a_taller_way_or_are_refused(group, more):
    assert not by_the_door(take_of(doorway(1.95, arch=True), [group], 18, **more)).any()
    with pytest.raises(InputError, match="no route"):
        take_of(doorway(1.95), [group], 1, **more)


@pytest.mark.parametrize(
    ("height", "lintel", "passes"),
    [(None, 1.95, True), (None, 1.85, False), (1.2, 1.5, True), (1.2, 1.15, False), (0.5, 0.6, True), (2, 2.04, True)],
)
def test_who_passes_under_a_lintel(height, lintel, passes):
    group = replace(PEOPLE, count=2, height=height and (height, height))
    assert by_the_door(take_of(doorway(lintel, arch=True), [group], 18)).tolist() == [passes] * 2


@pytest.mark.parametrize(("height", "headroom", "passes"), [(1.2, 1.9, False), (2.2, 1.4, True)])
def test_a_written_head_room_holds_for_everyone(height, headroom, passes):
    group, floors = replace(PEOPLE, count=1, height=(height, height)), FloorLimits(headroom=headroom)
    assert by_the_door(take_of(doorway(1.5, arch=True), [group], 18, floors=floors, fixed_headroom=True)) == [passes]


@pytest.mark.parametrize("more", [{"height": (1.6, 2.3)}, {"cast": ((GIANT, 1), (ELF, 1))}], ids=["range", "cast"])
def test_in_one_group_each_goes_by_their_own_height(more):
    take = take_of(doorway(1.95, arch=True), [replace(PEOPLE, count=10, **more)], 22)
    tall, passed = heights(take), by_the_door(take)
    assert not passed[tall > 1.95].any() and passed[tall < 1.88].all() and 0 < passed.sum() < 10


def test_the_tall_neither_start_nor_stop_under_a_low_roof():
    roofs = block(-6, -4, -3, 6, 1.7, bottom=1.6), block(6, -4, 9, 6, 1.7, bottom=1.6)
    start, end = Box("start", ((-5, -3, 0)), (0, 5, 1)), Box("end", (4, -3, 0), (8.5, 5, 1))
    groups = [Group("adults", 8, start, end), Group("children", 8, start, end, height=(1.2, 1.2))]
    x = paths(take_of([HALL, *roofs], groups, 20))[..., 0]
    assert x[:, :8].min() > -2.85 and x[:, :8].max() < 5.85 and (x[-1] > 3.9).all()
    assert x[0, 8:].min() < -3.2


def test_the_tall_are_neither_lured_nor_pushed_under_a_lintel():
    children = replace(PEOPLE, name="children", count=25, height=(1.2, 1.2), spawn=spot(-5, 0, 0, 3), speed=(2, 2))
    chaser = Group("chaser", 1, spot(-8.5, 0), do=Call("seek", (("target", Who("children")), ("sensed", False))))
    x = paths(take_of(doorway(1.5), [Group("guard", 1, spot(-0.45, 0)), chaser, children], 20))[..., 0]
    assert x[:, :2].max() < -0.2 and np.mean(x[-1, 2:] > 0) > 0.5


def test_children_elsewhere_change_no_adult():
    child = Group("child", 1, spot(-8, 5), height=(1.1, 1.1))
    alone, both = (take_of(doorway(1.5, arch=True), groups, 10) for groups in ([PEOPLE], [PEOPLE, child]))
    assert paths(both)[:, :6] == pytest.approx(paths(alone), abs=0.3)


@pytest.mark.parametrize("height", [0.4, 0.6, 0.9, 1.1, 1.3])
@pytest.mark.parametrize(("rise", "run"), [(0.17, 0.28), (0.12, 0.4), (0.22, 0.25)])
def test_the_small_climb_stairs_whose_blocks_they_could_stand_inside(height, rise, run):
    steps = [block(step * run, -3, (step + 1) * run, 3, rise * (step + 1)) for step in range(12)]
    parts = [floor(-5, -3, 9, 3), *steps, block(12 * run, -3, 9, 3, 12 * rise)]
    group = Group("small", 2, spot(-2, 0, 0, 1), spot(7, 0, 12 * rise, 1), height=(height, height))
    assert np.isfinite(take_of(parts, [group], 14).arrival_steps).all()
