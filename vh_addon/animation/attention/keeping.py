"""Finding agents' looks and turns, and keeping them in the Take for as long as their own paths and doings hold."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...base.arrays import Ints
from ...retakes.splicing import without_notes
from ...take.attention import ROW, SPOT, TICK, TICK_STEPS, Attention
from ...take.model import Take
from ..model.parameters import parameters
from .choosing import IS_NEW, LOOK, PART, POINT, Glances, choose_looks, new_minds
from .senses import Cast, new_instant
from .stage import cast_of, script_of, spans_of
from .turn_taking import new_floor

_A_SECOND = round(1 / TICK)
_ODD = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1], np.uint32)


def with_attentions(take: Take, agents: Iterable[int]) -> Take:
    """Return the take with these agents' looks found from where their records stop holding.

    Those with no notes look at the others as they were simulated, so notes on one change no other's.
    """
    chosen, cast = np.fromiter(agents, np.int64), cast_of(take)
    marks = dict(zip(chosen.tolist(), _marks(take, cast, chosen)))
    known = {agent: take.attentions.get(agent, Attention(b"", b"")) for agent in marks}
    kept = {agent: _shared(known[agent], marks[agent]) for agent in marks}
    due, found = [agent for agent in marks if kept[agent].marks != marks[agent]], dict(kept)
    for is_noted in (False, True):
        if watchers := [agent for agent in due if (agent in take.noted) == is_noted]:
            others = {agent: each for agent, each in kept.items() if each.rows and (agent in take.noted) <= is_noted}
            fresh = _find(take if is_noted else without_notes(take), cast, np.array(watchers), others)
            for agent, rows in zip(watchers, fresh):
                later = rows[rows["tick"] >= _ticks(kept[agent])] if kept[agent].marks else rows
                found[agent] = Attention(marks[agent], kept[agent].rows + later.tobytes())
    return replace(take, attentions={**take.attentions, **found})


def _ticks(attention: Attention) -> int:
    return len(attention.marks) // 4 * _A_SECOND


def _shared(known: Attention, marks: bytes) -> Attention:
    """The part of a record that still holds."""
    if known.marks == marks or not known.marks:
        return known
    length = min(len(known.marks), len(marks))
    same = np.frombuffer(known.marks[:length], "<u4") == np.frombuffer(marks[:length], "<u4")
    return known.up_to(int(np.argmin(np.append(same, False))))


def _marks(take: Take, cast: Cast, agents: Ints) -> list[bytes]:
    present = take.present[::TICK_STEPS][:, agents]
    paths = [*np.moveaxis(take.positions[::TICK_STEPS][:, agents], -1, 0), take.headings[::TICK_STEPS][:, agents]]
    sums = np.zeros((len(present) + _A_SECOND, len(agents)), np.uint32)
    for values, factor in zip(paths, _ODD):
        sums[: len(present)] += values.astype(np.float32).view(np.uint32) * factor * present
    columns = np.full(len(take.groups), -1)
    columns[agents] = np.arange(len(agents))
    spans = spans_of(take)
    spans = spans[columns[spans[:, 0]] >= 0]
    for ticks, factor in zip(spans[:, 1:3].T, _ODD[3:]):  # what is cut off by the take's end leaves no mark there
        np.add.at(sums, (ticks.clip(max=len(present)), columns[spans[:, 0]]), spans[:, 3].astype(np.uint32) * factor)
    sums[len(present) :] = 0
    sums[0] += cast.keys[agents].astype(np.uint32) + cast.amounts[agents].astype(np.float32).view(np.uint32)
    sums *= np.arange(1, 2 * len(sums), 2, dtype=np.uint32)[:, None]
    seconds = np.add.reduceat(sums[: len(present)], np.arange(0, len(present), _A_SECOND), dtype=np.uint32)
    return [column.tobytes() for column in seconds.astype("<u4").T]


def _find(take: Take, cast: Cast, watchers: Ints, settled: dict[int, Attention]) -> list[Ints]:
    """Return each watcher's rows."""
    script, model, agents = script_of(take), parameters("looks"), len(take.groups)
    ticks = len(script.poses)
    if not cast.meets.any():  # then only a watcher's own party can chat with it
        cast = cast._replace(chats=cast.chats & (cast.parties >= 0) & np.isin(cast.parties, cast.parties[watchers]))
    parts = np.full((len(settled), ticks), -1, np.int8)
    for own, attention in zip(parts, settled.values()):
        rows = attention.table
        latest = np.searchsorted(rows["tick"], np.arange(min(ticks, _ticks(attention))), "right") - 1
        own[: len(latest)] = rows["part"][latest]
    out = np.zeros((len(watchers), ticks, POINT + 3), np.int16)
    choose_looks(
        script, cast, Glances(model["dwells"], model["widths"], model["pitches"]),
        new_instant(agents + len(script.sights)), new_floor(agents), watchers, new_minds(len(watchers)),
        np.array(list(settled), np.int64), parts, np.full(agents, -1), out,
    )  # fmt: skip
    # A spot stays where it is, but whoever is looked at may move.
    told = (out[..., IS_NEW] > 0) | (out[..., LOOK] > SPOT)
    told[:, 1:] |= (out[:, 1:, [LOOK, PART]] != out[:, :-1, [LOOK, PART]]).any(axis=2)
    told[:, 0] = True
    values = out[told]
    rows = np.empty(len(values), ROW)
    rows["tick"], rows["point"] = told.nonzero()[1], values[:, POINT:]
    rows["look"], rows["is_new"], rows["part"] = values[:, :POINT].T
    return np.split(rows, told.sum(axis=1).cumsum()[:-1])
