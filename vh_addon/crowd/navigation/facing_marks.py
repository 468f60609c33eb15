"""One who has walked to a mark that has a `facing` turns that way."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import Marks, Place
from ...take.records import ARRIVED

if TYPE_CHECKING:
    from ..crowd import Crowd


def has_facing(place: Place | None) -> bool:
    return isinstance(place, Marks) and place.facing is not None


def turn_on_marks(crowd: "Crowd", agents: Ints, place: Place) -> Floats:
    """Returns the way that each is to face. It is NaN until it has arrived, and for those who got no mark."""
    assert isinstance(place, Marks)
    facings, spots = crowd.sites.marks(place).facings, crowd.journeys.spot[agents]
    there = (crowd.journeys.state[agents] == ARRIVED) & (spots >= 0) & (spots < len(facings))
    crowd.orders.facing[agents[there]] = facings[spots[there]]
    return np.where(there, crowd.orders.facing[agents], np.nan)
