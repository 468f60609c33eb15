"""Settling what was taken for air and water, and telling the user where that could surprise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ....base.arrays import Floats
from ....world.geometry.soup import Water
from ....world.geometry.vertical_rays import highest_at, normals_of
from .solids import PlacedFaces, Solids
from .substances import WATERS, Substance, plan_area
from .suspects import settle_suspects

_WADE, _SHORE = 0.1, 0.005  # metres of water that people walk in: any, and that of a river, lake or sea
_ANKLE = 0.3  # metres; nobody is surprised to see lower plants walked through
_ABOVE_A_PLACE = 0.5
_LARGEST_PUDDLE = 20.0  # m²
_SOUNDINGS = 200
_MOST_NAMED = 3
_MAYBE_FLOOR = (Substance.HAZE, Substance.INVISIBLE, Substance.SKY, Substance.NAMED_WATER)
_FIXED = "list it under `objects` with `fixed: true`, or under Objects in the sidebar with Fixed on"
_TAKEN_FOR = {
    Substance.HAZE: f"taken for light or mist. To make one solid, {_FIXED}.",
    Substance.INVISIBLE: f"which cannot be seen. To make one solid, {_FIXED}.",
    Substance.CUTTER: "taken for a Boolean cutter, though it renders. Disable it in renders.",
}


def settle_guesses(solids: Solids, spots: Floats) -> None:
    """Settle, in place, which unsure faces are solid. `spots` are (n, 3) world points in places, in metres."""
    if names := _listed(settle_suspects(solids, spots)):
        solids.notices.append(
            f"People may walk on {names}, which could be water. If it is, name it Water. If not, {_FIXED}."
        )
    _keep_floors(solids, spots)


def _keep_floors(solids: Solids, spots: Floats) -> None:
    """What looks like air or water is floor after all where the spots, or with none the whole set, have no other."""

    def is_floor(part: PlacedFaces) -> bool:
        if len(spots):
            return bool(np.isfinite(highest_at(part.corners, spots, spots[:, 2] + _ABOVE_A_PLACE)).any())
        return bool(normals_of(part.corners)[:, 2].any())

    def keep(parts: list[PlacedFaces]) -> None:
        kept = set(map(id, parts))
        solids.parts += parts
        solids.others = [part for part in solids.others if id(part) not in kept]

    if puddles := [part for part in solids.others if part.substance == Substance.PUDDLE and len(part.corners)]:
        solid = np.concatenate([np.empty((0, 3, 3)), *(part.corners for part in solids.parts)])
        depths = _depths([part.corners for part in puddles], solid)
        keep([part for part, own in zip(puddles, depths) if own.max() > _ANKLE])
    floors = [part for part in solids.others if part.substance in _MAYBE_FLOOR and is_floor(part)]
    if floors and not any(map(is_floor, solids.parts)):
        keep(floors)
        if wet := _listed(part.source.name for part in floors if part.substance == Substance.NAMED_WATER):
            solids.notices.append(f"People walk on {wet}, as there is no other floor. If that is water, add land.")


def waters_of(others: list[PlacedFaces]) -> tuple[Water, ...]:
    """Gather the faces that are water, by object and by how deep people wade in them."""
    found = defaultdict(list)
    for part in others:
        if part.substance >= WATERS and len(part.corners):
            found[part.source.name, _SHORE if part.is_open_water else _WADE].append(part.corners)
    return tuple(Water(name, np.concatenate(corners), wade) for (name, wade), corners in found.items())


def guess_notices(
    others: list[PlacedFaces], plants: dict[str, float], waters: tuple[Water, ...], solid: Floats
) -> Iterator[str]:
    """Yield notices of what was taken for air, plants or water.

    `plants` are heights by object name, and `solid` is the set's (triangles, 3, 3) world corners, both in metres.
    """
    for substance, words in _TAKEN_FOR.items():
        if names := _listed(part.source.name for part in others if part.substance == substance):
            yield f"People pass through {names}, {words}"
    if names := _listed(name for name, height in plants.items() if height > _ANKLE):
        yield f"People walk through the grass or other thin plants of {names}. To make an object solid, {_FIXED}."
    if not waters:
        return
    depths = _depths([water.corners for water in waters], solid)
    shallow = [own.max() <= water.wade + 1e-3 for water, own in zip(waters, depths)]
    if names := _listed(water.name for water, is_shallow in zip(waters, shallow) if not is_shallow):
        yield (
            f"People keep out of {names}, taken for water. To let them onto it, give it a label under `ground`, "
            "or under Ground in the sidebar."
        )
    wide = [plan_area(water.corners) > _LARGEST_PUDDLE for water in waters]
    if names := _listed(water.name for water, *flags in zip(waters, shallow, wide) if all(flags)):
        yield (
            f"People walk through {names}, taken for water under {100 * _WADE:.0f} cm deep. To keep them out, give it "
            "a label that costs `never` under `ground`, or under Ground in the sidebar."
        )


def _depths(surfaces: list[Floats], solid: Floats) -> Floats:
    """Return (surfaces, soundings) depths down to what is solid, from points all over each."""
    weights = np.random.default_rng(0).dirichlet(np.ones(3), _SOUNDINGS)
    rows = [np.linspace(0, len(corners) - 1, _SOUNDINGS).round().astype(int) for corners in surfaces]
    points = np.concatenate([np.einsum("ni,nij->nj", weights, corners[own]) for corners, own in zip(surfaces, rows)])
    return (points[:, 2] - highest_at(solid, points, points[:, 2] + 1e-3)).reshape(len(surfaces), -1)


def _listed(names: Iterable[str]) -> str:
    *first, last = [f"'{name}'" for name in dict.fromkeys(names)] or [""]
    if len(first) >= _MOST_NAMED:
        first, last = first[: _MOST_NAMED - 1], f"{len(first) + 2 - _MOST_NAMED:,} more"
    return f"{', '.join(first)} and {last}" if first else last
