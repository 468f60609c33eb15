"""Finding the knobs of the scene's doors."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...base.arrays import Floats
from ...shot.things import Thing
from ..stored.lookup import Lookup
from ..utils.evaluation import matrix_of, transform
from ..utils.hierarchy import Hierarchy

_WORDS = ("knob", "handle")


def read_knobs(
    named: Mapping[Thing, bpy.types.Object],
    families: Hierarchy,
    graph: bpy.types.Depsgraph,
    unit: float,
    lookup: Lookup,
) -> dict[str, Floats]:
    """By the thing's name: the middle of the child that its door names, or else of one that is named like a knob."""
    knobs = {}
    for thing, head in named.items():
        if not thing.door or isinstance(thing.door.knob, tuple):
            continue
        children = {obj.name: obj for obj in families.of(head)[1:]}
        if thing.door.knob:
            name = lookup.name(thing.door.knob, children, "child", thing.origin, f"the door '{head.name}'")
        else:
            name = next((name for name in children if any(word in name.casefold() for word in _WORDS)), None)
        if name:
            knob = children[name].evaluated_get(graph)
            knobs[thing.name] = transform(matrix_of(knob, unit), np.array(knob.bound_box)).mean(axis=0)
    return knobs
