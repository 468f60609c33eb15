"""One who is held up on the way to a spot stops where it is, but not squeezed against an object.

Then whoever stands in its way moves along to that spot, and leaves it theirs.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...take.records import ARRIVED, ARRIVING

if TYPE_CHECKING:
    from ..crowd import Crowd

_HELD_UP = 0.5  # seconds
_IN_THE_WAY = 1.0  # metres


def move_along(crowd: "Crowd") -> None:
    journeys, goals, judged = crowd.journeys, crowd.traits.goal, crowd.memory.column("spot given up", -1)
    standing = (journeys.state == ARRIVED) & (journeys.spot >= 0)
    for agent in np.flatnonzero(standing & (journeys.stalled > _HELD_UP) & (journeys.spot != judged)).tolist():
        judged[agent] = journeys.spot[agent]
        if not crowd.ways.lasting_closures(np.array([agent]), crowd.motion.cell[[agent]])[0]:
            continue
        here, others = crowd.position[agent, :2], crowd.near.agents[agent, : crowd.near.counts[agent]]
        offsets = crowd.position[others, :2] - here
        ahead = offsets @ (journeys.waypoints[agent, journeys.current[agent]] - here) > 0
        blocking = standing[others] & (goals[others] == goals[agent]) & ahead & (np.hypot(*offsets.T) < _IN_THE_WAY)
        if blocking.any():
            pair = [agent, int(others[blocking.argmax()])]
            judged[pair] = journeys.spot[pair] = journeys.spot[pair[::-1]]
            journeys.state[pair], journeys.stalled[pair], journeys.lost[pair], standing[pair] = ARRIVING, 0, True, False
