"""The same cuts as in `splicing`, for the record of behaviour."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..take.trace import STEP_BITS, Trace

_STEP_MASK = (1 << STEP_BITS) - 1


def trace_of(trace: Trace, agents: Ints) -> Trace:
    """Return the trace of these agents alone, numbered in that order."""
    owners = trace.changes >> STEP_BITS
    rows = np.full(max(agents.max(initial=0), owners.max(initial=0), trace.fired[:, 1].max(initial=0)) + 1, -1)
    rows[agents] = np.arange(len(agents))
    return _renumbered(_only(trace, rows[owners] >= 0, rows[trace.fired[:, 1]] >= 0), rows)


def retimed(trace: Trace, to_step: Callable[[Ints], Floats]) -> Trace:
    """Return the trace with each change and firing moved to another step. `to_step` must never run backwards."""
    steps, fired = to_step(trace.changes & _STEP_MASK).clip(0, _STEP_MASK).astype(np.int64), trace.fired.copy()
    fired[:, 0] = to_step(fired[:, 0]).clip(max=2**30)
    return replace(trace, changes=trace.changes >> STEP_BITS << STEP_BITS | steps, fired=fired)


def splice_traces(base: Trace, other: Trace, agents: Ints, until: Floats, count: int) -> Trace:
    limits = np.full(count, -np.inf)
    limits[agents] = until
    other = _renumbered(other, agents)
    early = _only(other, *_before(other, limits))
    late = _only(base, *(~flags for flags in _before(base, limits)))
    names, links = list(dict.fromkeys(base.names + other.names)), list(dict.fromkeys(base.links + other.links))
    fired = [part.fired.copy() for part in (early, late)]
    for rows, part in zip(fired, (early, late)):
        rows[:, 2] = np.array([*map(links.index, part.links)], np.int64)[rows[:, 2]]
    changes = [early.changes]
    # Groups that share a behaviour list the same names again.
    of_base, of_other = (np.array([*map(names.index, part.names)]) for part in (base, other))
    states = [of_other[early.changed_to]]
    for step in np.unique(until[np.isfinite(until)]).astype(int).tolist():
        freed = agents[until == step].astype(np.int64)
        changes.append(freed << STEP_BITS | step)
        states.append(of_base[base.states_at(step, freed)])
    keys, changed_to = np.concatenate([*changes, late.changes]), np.concatenate([*states, of_base[late.changed_to]])
    order, degrees = np.argsort(keys, kind="stable"), np.concatenate([early.degrees, late.degrees])
    return Trace(tuple(names), tuple(links), keys[order], changed_to[order], np.concatenate(fired), degrees)


def states_from_firings(trace: Trace) -> Ints:
    """Work out `changed_to` again: each change into a state is to the target of the agent's latest firing."""
    keys = trace.fired[:, 1].astype(np.int64) << STEP_BITS | trace.fired[:, 0].clip(0)
    order = np.argsort(keys, kind="stable")
    targets = np.array([trace.names.index(link.target) if link.target in trace.names else 0 for link in trace.links])
    latest = np.searchsorted(keys[order], trace.changes, "right")
    return np.append(0, targets[trace.fired[order, 2]])[latest] * (trace.changed_to != 0)


def _before(trace: Trace, limits: Floats) -> tuple[Flags, Flags]:
    changes, fired = trace.changes, trace.fired
    return (changes & _STEP_MASK) < limits[changes >> STEP_BITS], fired[:, 0] < limits[fired[:, 1]]


def _only(trace: Trace, changes: Flags, firings: Flags) -> Trace:
    sizes = np.array([len(link.parts) for link in trace.links], np.int64)[trace.fired[:, 2]]
    degrees = trace.degrees[np.repeat(firings, sizes)]
    keys, changed_to = trace.changes[changes], trace.changed_to[changes]
    return replace(trace, changes=keys, changed_to=changed_to, fired=trace.fired[firings], degrees=degrees)


def _renumbered(trace: Trace, agents: Ints) -> Trace:
    keys = agents[trace.changes >> STEP_BITS].astype(np.int64) << STEP_BITS | trace.changes & _STEP_MASK
    order, fired = np.argsort(keys, kind="stable"), trace.fired.copy()
    fired[:, 1] = agents[fired[:, 1]]
    return replace(trace, changes=keys[order], changed_to=trace.changed_to[order], fired=fired)
