"""A door's leaf and knobs. Level points are complex numbers, in the door's own axes from its middle."""

from typing import NamedTuple

import numpy as np

from .movers import Mover

KNOB_RADIUS = 0.027
_HEIGHT, _INSET, _STAND_OFF, _THICKEST = 1.0, 0.08, 0.065, 0.06


class DoorLeaf(NamedTuple):
    hinge: complex
    outwards: complex  # a unit, from the hinge to the free edge
    width: float
    knobs: dict[int, complex]  # 1: on the face to the left of `outwards`; -1: on the other
    height: float  # of the knobs, above the underside


def leaf_of(mover: Mover) -> DoorLeaf:
    """Work out a door's hinge, width and knobs, in metres, from its box on the first frame."""
    track, door = mover.track, mover.thing.door
    assert door
    (length, width, tall), hinge, undo = track.sizes[0], complex(*track.pivot), np.exp(-1j * track.yaws[0])
    along = 1 + 0j if length >= width else 1j
    behind = hinge if door.swing else complex(*door.slide[:2]) * undo
    outwards = -along if (behind / along).real > 0 else along
    half, thickness = max(length, width) / 2, min(length, width)
    knob, height = complex(half - _INSET, min(thickness, _THICKEST) / 2 + _STAND_OFF), min(_HEIGHT, tall / 2)
    if not door.swing:
        knob = complex(knob.real, thickness / 2 + _STAND_OFF)
    if isinstance(door.knob, tuple):
        x, y, height = door.knob - track.centres[0]
        given = complex(x, y) * undo / outwards
        # A point in or on the leaf only says where along it the knobs are.
        knob = complex(given.real, abs(given.imag) if abs(given.imag) > _THICKEST / 2 + 0.005 else knob.imag)
    knobs = {1: knob * outwards, -1: knob.conjugate() * outwards}
    return DoorLeaf(hinge, outwards, float(half - (hinge / outwards).real), knobs, float(height))
