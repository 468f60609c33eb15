"""Whose bodies are judged against the scene, and how large they are."""

from collections.abc import Sequence

import numpy as np

from ..animation.cast.assets import height_of
from ..animation.cast.casting import AgentCasting, variations_of
from ..base.arrays import Flags, Floats, Ints
from ..take.model import Take
from ..world.geometry.ground import drop_to_surface

_SHORTER_BUILDS = (1.58, 1.77)  # of the mannequin, whose build is not chosen until the bake


def heights_of(take: Take, castings: Sequence[AgentCasting]) -> Floats:
    """Return each agent's height in metres; before casting, the least that it may turn out."""
    if castings:
        return np.array([height_of(casting.variant.asset) * casting.style.scale for casting in castings])
    heights = np.empty(len(take.groups))
    modelled = {character: (height, height) for character, height in take.shot.statures or () if height}
    tallness = variations_of(take, np.arange(len(heights)), "height")
    for number, group in enumerate(take.shot.groups):
        spans = [group.height or each.height or modelled.get(each, _SHORTER_BUILDS) for each, _ in group.cast]
        rows = take.groups == number
        heights[rows] = np.min([low + (high - low) * tallness[rows] for low, high in spans], axis=0)
    return heights


def are_judged(take: Take) -> Flags:
    """Ghosts are meant to pass through things, and nobody sees the hidden."""
    judged = np.array([group.active and group.show for group in take.shot.groups])[take.groups]
    judged[[agent for member in take.shot.removed if (agent := take.shot.id_of(member)) is not None]] = False
    return judged


def floor_reach(take: Take) -> float:
    """How far above and below a path the real floor is looked for, when a body is set down on it."""
    return take.world.limits.step + 2 * take.world.floors.cell


def feet_of(take: Take, steps: Ints, agents: Ints) -> Floats:
    """Return the real floor under agents on some steps: (n, 3) metres from the world's origin."""
    points = take.positions[steps, agents].astype(np.float64)
    drop_to_surface(take.world.ground, floor_reach(take), points)
    return points


def yawed(points: Floats, headings: Floats) -> Floats:
    """Rotate each row of (n, points, 3) about Z by its own radians."""
    level = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * headings)[:, None]
    return np.stack([level.real, level.imag, points[..., 2]], axis=-1)
