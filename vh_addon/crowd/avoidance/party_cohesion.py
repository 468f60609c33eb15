"""Couples and families. Each member has its own route, and is drawn to its place beside the others."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...take.records import IDLE, WALKING
from ...world.navmesh.walls import CLEARANCE_UNIT, Walls
from ..agent_arrays import Journeys, Motion, Traits

_ELBOW, _ROW = 0.2, 0.9  # metres between shoulders, and between rows
_GRIP, _STRONGEST = 1.0, 0.4  # 1/s, and the fraction of one's speed
_LOSING_TOUCH = 3.6
_TOGETHER = 2.5  # metres from the middle, beyond which one only hurries or waits


def keep_together(
    members: Ints, leaders: Ints, walls: Walls, traits: Traits, motion: Motion, journeys: Journeys
) -> None:
    """Change `journeys.wanted` so that the members of each party walk abreast, where there is room."""
    wanted = journeys.wanted
    going = (journeys.state[members] == WALKING) | (wanted[members].any(axis=1) & (journeys.state[members] == IDLE))
    agents = members[going & (traits.goal[members] == traits.goal[leaders[members]])]
    _, party, sizes = np.unique(leaders[agents], return_inverse=True, return_counts=True)
    if not len(agents):
        return

    def mean(values: Floats) -> Floats:
        return (np.column_stack([np.bincount(party, column) for column in values.T]) / sizes[:, None])[party]

    wishes, position, size = wanted[agents], motion.position[agents, :2], sizes[party]
    speed = np.hypot(*wishes.T)
    own, off, common = wishes / (speed[:, None] + 1e-9), position - mean(position), mean(wishes)
    agreed = (own * common).sum(axis=1) > 0.8 * np.hypot(*common.T)
    ahead = np.where(agreed[:, None], common / (np.hypot(*common.T)[:, None] + 1e-9), own)
    along, across = (off * ahead).sum(axis=1), off[:, 1] * ahead[:, 0] - off[:, 0] * ahead[:, 1]

    # Places are dealt as people already stand, so nobody has to cross another.
    columns = np.where(size <= 3, size, np.where(size == 4, 2, 3))
    row = np.empty(len(agents), int)
    row[np.lexsort((-along, party))] = (np.arange(len(agents)) - np.searchsorted(party, party)) // columns
    order, column = np.lexsort((across, row, party)), np.empty(len(agents))
    lines = (party * 8 + row)[order]
    column[order] = np.arange(len(agents)) - np.searchsorted(lines, lines)
    abreast = np.minimum(columns, size - row * columns)
    place_across = (column - (abreast - 1) / 2) * (2 * traits.radius[agents] + _ELBOW)
    place_along = _ROW * (mean(row[:, None].astype(float))[:, 0] - row)

    room = walls.clearance[motion.cell[agents]] * CLEARANCE_UNIT
    roomy = np.clip((room - 0.45) / 0.4, 0, 1) * agreed * (np.hypot(*off.T) < _TOGETHER)  # else single file
    strongest = _STRONGEST * speed
    lag = place_along - along
    lag -= np.clip(lag, roomy - 1, 1 - roomy)
    forward = speed + np.clip(_GRIP * lag, -1.5 * strongest, 0.5 * strongest)
    lead = (off * common).sum(axis=1) / (np.hypot(*common.T) + 1e-9)
    lead -= np.minimum.reduceat(lead, np.cumsum(sizes) - sizes)[party]
    forward *= np.clip(_LOSING_TOUCH - lead, 0, 1)  # those in front stop for one who is held up
    sideways = roomy * np.clip(_GRIP * (place_across - across), -strongest, strongest)
    way = own + roomy[:, None] * (ahead - own)
    wanted[agents] = forward[:, None] * way + sideways[:, None] * np.column_stack([-ahead[:, 1], ahead[:, 0]])
