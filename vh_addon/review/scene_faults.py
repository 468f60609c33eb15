"""Spans of time in which a body is at odds with the scene, and their words."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..shot.clock import STEP
from ..take.model import Take
from .findings import Findings, frames_of, who

NOTHING = -1
_PAUSE = round(0.5 / STEP)
_SEATING = round(2 / STEP)  # to get into a seat, or out of it


class Cause(IntEnum):
    """Of two with one object at one time, the first is told."""

    ADRIFT = 0
    BODY = 1
    LYING = 2
    SEATED = 3
    ACTING = 4
    HEAD = 5
    AIR = 6
    FALLEN_OFF = 7
    OVERHANG = 8
    IDLE_SEAT = 9
    NO_SEAT = 10
    LOW_SEAT = 11
    HIGH_SEAT = 12
    LAP = 13
    LEG = 14
    LONG_BODY = 15
    POSED = 16  # none: it sits in a clip, and is judged by that pose rather than as a post


class SceneFaults(NamedTuple):
    """Arrays have a row for each."""

    causes: Ints
    agents: Ints
    firsts: Ints  # steps
    lasts: Ints
    objects: Ints  # into the Colliders' `names`, or NOTHING
    heights: Floats  # metres: of the seat that is there, or of the body


def faults_of(
    causes: Ints | int, agents: Ints, firsts: Ints, lasts: Ints, objects: Ints | int, heights: Floats | float = 0.0
) -> SceneFaults:
    return SceneFaults(*np.broadcast_arrays(causes, agents, firsts, lasts, objects, heights))


def runs_of(codes: Ints, steps: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The agent, first step, last step and code of each run of one code in (steps, agents). Those below 0 are none."""
    agents = np.flatnonzero(codes.max(axis=0) >= 0)
    own = codes[:, agents].T
    rows, firsts = np.nonzero((np.diff(own, prepend=-1) != 0) & (own >= 0))
    lasts = np.nonzero((np.diff(own, append=-1) != 0) & (own >= 0))[1]
    return agents[rows], steps[firsts], steps[lasts], own[rows, firsts]


_WORDS = {
    Cause.ADRIFT: (
        "{who} is on '{name}', which moves, appears or vanishes and does not take it along: on frame {frame} it is in "
        "the air, in that floor, or skating on it. People keep to floors as they are on the first frame. Hold it "
        "still while anyone is on it, or keep them off it."
    ),
    Cause.BODY: "{who} is inside '{name}' on frame {frame}. {remedy}",
    Cause.LYING: "{who} falls or lies through '{name}' on frame {frame}. Leave {height:.1f} m clear behind it.",
    Cause.SEATED: "{who} sits with its body in '{name}' on frame {frame}. Move its mark away, or turn it.",
    Cause.ACTING: (
        "{who} has its trunk or head in '{name}' on frame {frame}, in a clip or skill. Give it more room there."
    ),
    Cause.HEAD: (
        "{who}, who is {height:.2f} m tall, has its head in '{name}' on frame {frame}. "
        "Raise that, lower its `height`, or send it another way."
    ),
    Cause.AIR: "{who} stands on air on frame {frame}: the set has no floor at its feet. {remedy}",
    Cause.FALLEN_OFF: (
        "{who} falls back over an edge, and on frame {frame} lies on air or through that edge. "
        "Leave {height:.1f} m of floor behind it, or turn it."
    ),
    Cause.OVERHANG: (
        "{who} rests on air on frame {frame}: its body reaches out past the floor. Keep it further from the edge."
    ),
    Cause.LAP: "{who} sits with its thighs or waist through '{name}' on frame {frame}. Move its mark, or turn it.",
    Cause.LEG: "{who} has a leg in '{name}' on frame {frame}, in a clip or skill. Give it more room there.",
    Cause.LONG_BODY: (
        "{who} has its head or rump in '{name}' on frame {frame}. "
        "Give it more room there, or give its group a larger `radius`."
    ),
    Cause.IDLE_SEAT: (
        "{who} sits on nothing on frame {frame}: its `idle` clip is a seated one, and plays wherever it stops. "
        "Put a seat {height:.2f} m high on its spot, and name that in `leave_out` so that it may be there. Or give "
        "the clip another role, and `play` it at a seat."
    ),
    Cause.NO_SEAT: (
        "{who} sits on nothing on frame {frame}. Put a seat {height:.2f} m high behind its heels, turn it to face "
        "away from the seat, or give `sit_down` a `height` of 0 to sit on the floor."
    ),
    Cause.LOW_SEAT: (
        "{who} sits in the air above '{name}' on frame {frame}. That seat is {height:.2f} m high: "
        "raise it, or give `sit_down` that `height`."
    ),
    Cause.HIGH_SEAT: (
        "{who} sits inside '{name}' on frame {frame}. That seat is {height:.2f} m high: "
        "lower it, or give `sit_down` that `height`."
    ),
}
_ON_AIR = Cause.AIR, Cause.FALLEN_OFF, Cause.OVERHANG
_KINDS = {
    Cause.ADRIFT: "adrift",
    **dict.fromkeys(_ON_AIR, "air"),
    **dict.fromkeys((Cause.IDLE_SEAT, Cause.NO_SEAT, Cause.LOW_SEAT, Cause.HIGH_SEAT), "seat"),
}


def findings_of(take: Take, found: Iterable[SceneFaults], names: Sequence[str], moving: int) -> Iterator[Findings]:
    """`names` from number `moving` on are of objects that move."""
    if not (parts := [each for each in found if len(each.agents)]):
        return
    faults = _without_sitters(SceneFaults(*map(np.concatenate, zip(*parts))))
    if not len(faults.agents):
        return
    faults = _joined(faults, names)
    kinds = np.array([_KINDS.get(cause, "") for cause in Cause])[faults.causes]
    kinds = np.where(kinds == "", np.where(faults.objects >= moving, "hit", "wall"), kinds)
    for kind in np.unique(kinds).tolist():
        own = SceneFaults(*(column[kinds == kind] for column in faults))
        frames = frames_of(take, np.column_stack([own.firsts, (own.firsts + own.lasts + 1) // 2, own.lasts]))
        seconds, describe = (own.lasts + 1 - own.firsts) * STEP, partial(_message, take, own, frames, names)
        yield Findings(kind, own.agents, frames, describe, np.maximum(seconds, 0.1), "s", 0.5)


def _without_sitters(faults: SceneFaults) -> SceneFaults:
    """A seated clip may have its hips over its path, which is then rightly within the seat."""
    kept, posts = faults.causes != Cause.POSED, faults.causes == Cause.BODY
    for row in np.flatnonzero(~kept & np.isin(faults.agents, faults.agents[posts])).tolist():
        meanwhile = (faults.firsts >= faults.firsts[row] - _SEATING) & (faults.lasts <= faults.lasts[row] + _SEATING)
        kept &= ~(posts & (faults.agents == faults.agents[row]) & meanwhile)
    return SceneFaults(*(column[kept] for column in faults))


def _joined(faults: SceneFaults, names: Sequence[str]) -> SceneFaults:
    """Those of one agent and one object become one, unless a pause parts them."""
    used, objects = np.unique(faults.objects, return_inverse=True)
    # The instances of one object have one name.
    named = [names[number] if number != NOTHING else "" for number in used.tolist()]
    objects = np.unique(named, return_inverse=True)[1][objects]
    keys = (faults.agents.astype(np.int64) * len(used) + objects) * 2 + np.isin(faults.causes, _ON_AIR)
    order = np.lexsort((faults.firsts, keys))
    faults, keys = SceneFaults(*(column[order] for column in faults)), keys[order]
    # With the keys far apart on one time line, a fault that starts after all before it have ended is a new one.
    shift = np.cumsum(np.diff(keys, prepend=keys[0]) != 0) * (int(faults.lasts.max()) + 2 * _PAUSE)
    begins = faults.firsts + shift > np.append(-1, np.maximum.accumulate(faults.lasts + shift + _PAUSE))[:-1]
    starts = np.flatnonzero(begins)
    told = np.lexsort((faults.causes, np.cumsum(begins)))[starts]
    joined = SceneFaults(*(column[told] for column in faults))
    return joined._replace(firsts=faults.firsts[starts], lasts=np.maximum.reduceat(faults.lasts, starts))


def _message(take: Take, faults: SceneFaults, frames: Ints, names: Sequence[str], row: int) -> str:
    agent, cause, number = int(faults.agents[row]), Cause(faults.causes[row]), faults.objects[row]
    return _WORDS[cause].format(
        who=who(take, agent),
        name=names[number] if number != NOTHING else "",
        frame=frames[row, 1],
        height=faults.heights[row],
        remedy=_remedy(take, agent, "add a floor" if cause == Cause.AIR else "move that out of its way"),
    )


def _remedy(take: Take, agent: int, in_the_scene: str) -> str:
    """By what made its path."""
    if take.shot.groups[take.groups[agent]].replay:
        return f"Correct its track or the replay's `offset`, or {in_the_scene}."
    if agent in take.noted:
        return f"Change its note, or {in_the_scene}."
    if take.shot.take or take.shot.lock:
        return f"If it is locked or plays a take, simulate it again. Otherwise, {in_the_scene}."
    return f"Give it more room there, or {in_the_scene}."
