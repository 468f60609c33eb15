"""The faults that agents' own measures hold, gathered by kind."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from ..take.model import Take
from .findings import Findings, who
from .measuring import Fault, Measures

# By kind: the unit of its size, and the size that nobody could miss.
_SIZES = {"slide": ("cm", 30), "sink": ("cm", 15), "pop": ("cm", 30), "limit": ("°", 60), "reach": ("cm", 40)}
_WORDS = {
    "slide": (
        "{who} slides its {part} {size:.0f} cm along the ground, fastest on frame {frame}. "
        "Lower its speed, give it room to turn, or use a clip whose feet stay planted."
    ),
    "sink": (
        "{who} has its {part} {size:.0f} cm in the ground on frame {frame}. "
        "Smooth the floor there, keep people off it with a `ground` cost, or use another clip."
    ),
    "pop": (
        "{who} pops on frame {frame}: `{part}` jumps {size:.0f} cm. "
        "Keep it off the edge of a step there, slow it down, or mend the clip or track that it plays."
    ),
    "limit": (
        "{who} turns `{part}` {size:.0f}° past its limit on frame {frame}. "
        "Add the controller `joint_limits`, ease its way there, or widen the limit in the character's `joints`."
    ),
    "reach": (
        "{who} stops its {part} {size:.0f} cm short of what it reaches for on frame {frame}, as its arm is too short. "
        "Move the thing nearer or lower, or give the character a greater `height`."
    ),
}


def posed_faults(take: Take, measured: Mapping[int, Measures]) -> Iterator[Findings]:
    for kind, (unit, glaring) in _SIZES.items():
        found = [(agent, fault) for agent, own in measured.items() for fault in own["faults"] if fault["kind"] == kind]
        if found:
            rows = ((agent, each["frames"], each["size"]) for agent, each in found)
            agents, frames, sizes = map(np.array, zip(*rows))
            yield Findings(kind, agents, frames, partial(_describe, take, found), sizes, unit, glaring)


def _describe(take: Take, found: list[tuple[int, Fault]], row: int) -> str:
    agent, fault = found[row]
    return _WORDS[fault["kind"]].format(who=who(take, agent), frame=fault["frames"][1], **fault)
