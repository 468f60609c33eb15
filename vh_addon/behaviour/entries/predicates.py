"""Conditions that hold to a degree, conditions over time, and the agent's status."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import operations
from ...shot.clock import STEP
from ..parameters import Number, Target, When
from ..registry import condition
from ..word_parameters import ClipRole, Term
from .movement import angles_of, dots, lengths, unit_vectors

# Where each word starts to hold, holds fully, starts to fade and is gone, in multiples of the normal value.
# Neighbours overlap so that degrees add up to 1.
_LEVELS = {
    "zero": (-2, -1, 0.05, 0.2),
    "small": (0.05, 0.2, 0.55, 0.8),
    "normal": (0.55, 0.8, 1.2, 1.5),
    "high": (1.2, 1.5, 2.1, 2.7),
    "very_high": (2.1, 2.7, 1e30, 2e30),
}
_EIGHTHS = ("ahead", "ahead_left", "left", "behind_left", "behind", "behind_right", "right", "ahead_right")
_SIDES = {side: np.radians(45 * eighth) for eighth, side in enumerate(_EIGHTHS)}
_STANDING, _RUNNING = 0.15, 2.2  # m/s
_CLOSING = 0.4  # m/s at which something is clearly approaching
_LEVEL = Term("How much", choices=tuple(_LEVELS))
_OTHER = Target("Whose; one's own, if left out. Of a group or kind, the nearest", or_place=False, default=None)
_TARGET = Target("A place, an object, or the nearest of a group or kind")


def _degree(level: str, ratios: Floats) -> Floats:
    return np.asarray(np.interp(ratios, _LEVELS[level], (0, 1, 1, 0)))


def _facing_degree(off: Floats) -> Floats:
    """1 within 22.5°, a half at 45°, and 0 from 67.5°."""
    return np.clip(1.5 - np.abs((off + np.pi) % (2 * np.pi) - np.pi) / (np.pi / 4), 0, 1)


def _subjects(crowd: Crowd, agents: Ints, of: operations.Who | None) -> Ints:
    """The body that each asks about, or -1."""
    return crowd.locate(agents, of).body if of else agents


@condition(
    level=_LEVEL, of=_OTHER, normal=Number("The speed that counts as normal", unit="m/s", least=0.01, default=1.3)
)
def speed(crowd: Crowd, agents: Ints, level: str, of: operations.Who | None, normal: Floats) -> Floats:
    """To what degree a speed is zero, small, normal, high or very high. These meet at 0.125, 0.675, 1.35 and 2.4
    times the normal speed."""
    bodies = _subjects(crowd, agents, of)
    return np.where(bodies >= 0, _degree(level, lengths(crowd.velocity[bodies]) / normal), 0)


@condition(
    level=_LEVEL, to=_TARGET, normal=Number("The distance that counts as normal", unit="m", least=0.01, default=5)
)
def distance(crowd: Crowd, agents: Ints, level: str, to: operations.Target, normal: Floats) -> Floats:
    """To what degree the distance to a target is zero, small, normal, high or very high, on the scale of `speed`.
    To one that is absent, it is very high."""
    return _degree(level, np.minimum(crowd.distance(agents, crowd.locate(agents, to)), 1e9) / normal)


@condition(side=Term("Which way", choices=tuple(_SIDES)), to=_TARGET)
def direction(crowd: Crowd, agents: Ints, side: str, to: operations.Target) -> Floats:
    """To what degree a target lies this way from one: fully within 22.5°, and by half at 45°."""
    seen = crowd.locate(agents, to)
    off = angles_of(seen.position - crowd.position[agents]) - crowd.heading[agents] - _SIDES[side]
    return np.where(seen.known, _facing_degree(off), 0)


@condition(degrees=Number("Anticlockwise from +X", unit="°", least=-360, most=360), of=_OTHER)
def heading(crowd: Crowd, agents: Ints, degrees: Floats, of: operations.Who | None) -> Floats:
    """To what degree one moves this way, or faces it while standing: fully within 22.5°, and by half at 45°."""
    bodies = _subjects(crowd, agents, of)
    velocity = crowd.velocity[bodies]
    way = np.where(lengths(velocity) > _STANDING, angles_of(velocity), crowd.heading[bodies])
    return np.where(bodies >= 0, _facing_degree(way - np.radians(degrees)), 0)


def _closing(crowd: Crowd, agents: Ints, target: operations.Target) -> Floats:
    seen = crowd.locate(agents, target)
    towards = unit_vectors((seen.position - crowd.position[agents])[:, :2])
    return np.where(seen.known, dots(crowd.velocity[agents] - seen.velocity, towards) / _CLOSING, 0)


@condition(target=_TARGET)
def approaching(crowd: Crowd, agents: Ints, target: operations.Target) -> Floats:
    """To what degree the gap to a target is closing, whichever of the two moves: fully from 0.4 m/s."""
    return np.clip(_closing(crowd, agents, target), 0, 1)


@condition(target=_TARGET)
def receding(crowd: Crowd, agents: Ints, target: operations.Target) -> Floats:
    """To what degree the gap to a target is opening, whichever of the two moves: fully from 0.4 m/s."""
    return np.clip(-_closing(crowd, agents, target), 0, 1)


@condition(when=When("The condition"), seconds=Number("How long", unit="s", least=0))
def held(crowd: Crowd, agents: Ints, when: Flags, seconds: Floats, memo: Memo) -> Flags:
    """A condition has held without a break for so long. It is watched only while its state or operation is active:
    time before that does not count, and the count starts again after any step on which it was not asked."""
    since, last = memo.lasting("since"), memo.lasting("last")
    since[agents[when & ~(crowd.time - last[agents] < 1.5 * STEP)]] = crowd.time
    last[agents] = np.where(when, crowd.time, np.nan)
    return when & (crowd.time - since[agents] + 1e-9 >= seconds)


@condition(when=When("The condition"), seconds=Number("How far back", unit="s", least=0))
def recently(crowd: Crowd, agents: Ints, when: Flags, seconds: Floats, memo: Memo) -> Flags:
    """A condition held at some time in the last so many seconds. It is watched only while its state or operation is
    active: what happens in other states is missed, but what it saw on an earlier visit counts."""
    last = memo.lasting("last")
    last[agents[when]] = crowd.time
    return crowd.time - last[agents] <= seconds + 1e-9


@condition(what=ClipRole("`standing`, `walking`, `running`, or a clip's role"), of=_OTHER)
def doing(crowd: Crowd, agents: Ints, what: str, of: operations.Who | None) -> Flags:
    """One stands (below 0.15 m/s), walks, runs (from 2.2 m/s), or plays a clip of this role. One who waves while
    walking does both."""
    bodies = _subjects(crowd, agents, of)
    gaits = np.digitize(lengths(crowd.velocity[bodies]), (_STANDING, _RUNNING))
    gait = {"standing": 0, "idle": 0, "walking": 1, "walk": 1, "running": 2, "jog": 2, "run": 2, "sprint": 2}
    roles = np.where(bodies < crowd.count, crowd.clips.roles(np.minimum(bodies, crowd.count - 1)), "")
    moves = (gaits == gait.get(what, -1)) & ((roles == "") | (what != "idle"))
    return np.asarray((bodies >= 0) & ((roles == what) | moves))


@condition(
    above=Number("It has reached this", least=0, most=1, default=0),
    below=Number("It has not reached this", least=0, most=1, default=1),
)
def phase(crowd: Crowd, agents: Ints, above: Floats, below: Floats) -> Flags:
    """How far one is through the clip that plays, from 0 to 1. With no clip, through a usual stride at one's speed,
    which the baked feet do not follow; and 0 while standing."""
    phases = crowd.clips.phase(agents)
    return (phases >= above) & (phases < below)
