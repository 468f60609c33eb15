"""How tall each person is, and so the lowest ceiling that they walk under."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..base.arrays import Floats
from ..base.rng import draw, lerp_span
from ..shot.limits import Span
from ..shot.model import Character, Group, Shot
from .model import World

_USUAL = (1.88, 1.88)  # the tallest mannequin; its build, and so its height, is not chosen until the bake
_CLEARANCE = 0.02
_OVER_A_STEP = 0.1  # anything lower than a step is floor, so no ceiling can be
# A range of heights is sorted into these, as each head room has its own walls and routes.
_RUNGS = (0.6, 0.9, 1.2, 1.35, 1.5, 1.9, 2.0, 2.1, 2.2, 2.4, 2.7, 3.0, 3.5, 4.0)


def _span(shot: Shot, group: Group, character: Character) -> Span:
    modelled = dict(shot.statures or ()).get(character)
    return group.height or character.height or ((modelled, modelled) if modelled else _USUAL)


def _rungs(shot: Shot, span: Span) -> Floats:
    """The head rooms that people of these heights may need, rising."""
    if shot.fixed_headroom:
        return np.array([shot.floors.headroom])
    least, most = (round(max(height + _CLEARANCE, shot.floors.step + _OVER_A_STEP), 3) for height in span)
    return np.array([*(rung for rung in _RUNGS if least <= rung < most), most])


def all_headrooms(shot: Shot) -> list[float]:
    """List the metres of head room that anyone may need, whatever the seed, rising."""
    spans = {_span(shot, group, character) for group in shot.groups if group.count for character, _ in group.cast}
    return sorted({rung for span in spans or {_USUAL} for rung in _rungs(shot, span).tolist()})


def headrooms_of(shot: Shot, group: Group, characters: Sequence[Character] = ()) -> Floats:
    """Return the metres of head room that each member needs; with no `characters`, enough for any of the cast."""
    tallness = draw(shot.seed, group.seed_name, "height", np.arange(group.count))  # as the cast draws it
    needs = np.zeros(group.count)
    for character, _ in group.cast:
        span = _span(shot, group, character)
        rungs = _rungs(shot, span)
        own = rungs[np.searchsorted(rungs[:-1], lerp_span(span, tallness) + _CLEARANCE)]
        needs = np.maximum(needs, own * ([each.name == character.name for each in characters] or 1))
    return needs


def casts_differ(shot: Shot, world: World) -> bool:
    """Whether somebody's ways depend on which character plays them."""
    spans = ({_span(shot, group, character) for character, _ in group.cast} for group in shot.groups)
    return bool(world.taller) and any(len(each) > 1 for each in spans)


def world_for(world: World, shot: Shot, group: Group, number: int | None = None) -> World:
    """Return the World as one member of a group finds it, or else its tallest."""
    needs = headrooms_of(shot, group)
    return world.under(float(needs.max(initial=0) if number is None else needs[number]))


def world_for_shortest(world: World, shot: Shot, groups: Iterable[Group]) -> World:
    """Return the World as the shortest body that these groups may have finds it."""
    spans = [_span(shot, group, character) for group in groups for character, _ in group.cast]
    return world.under(min((float(_rungs(shot, span)[0]) for span in spans), default=0))
