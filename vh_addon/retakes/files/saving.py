"""A Take as a take file. docs/formats.md gives the layout; agents, objects and clips go by name, not by index."""

import io
from collections.abc import Callable, Hashable, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...base.files import replacing
from ...base.version import __version__
from ...shot.joints import KeyPoses
from ...shot.model import Clip
from ...shot.places import Seeded
from ...take.fields import Array, ByRecord, BySpan, Spans
from ...take.model import Take
from ...take.records import Gesture, Utterance
from ...take.trace import TracedTransition
from .archive import HEADER, write_archive
from .privacy import kept_path, kept_text, without_folders
from .rows import to_row

UNNOTED, MORE = "unnoted/", " more"
_WORTH_COMPRESSING = 20_000_000  # bytes; the .blend that holds a take is compressed again


def save_take(take: Take, path: Path) -> None:
    """Write a take file."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        _write(take, file, compress=True)


def take_bytes(take: Take) -> bytes:
    """Return the bytes of a take file, for a .blend to hold."""
    _write(take, file := io.BytesIO(), take.positions.nbytes > _WORTH_COMPRESSING)
    return file.getvalue()


def group_entry(group: Seeded) -> dict[str, Any]:
    """Return the names by which a take's header knows a group."""
    return {"name": group.name, "seeded_as": group.seed_name}


def with_recordings(utterances: Spans[Utterance], change: Callable[[str], str]) -> Spans[Utterance]:
    """Return the utterances with the path of each recorded line put through `change`."""
    return {
        agent: [one._replace(line=one.line._replace(file=one.line.file and change(one.line.file))) for one in each]
        for agent, each in utterances.items()
    }


def _write(take: Take, file: IO[bytes], compress: bool) -> None:
    shot, source = take.shot, take.shot.source
    names = [group.name for group in shot.groups]
    header = {
        "release": __version__,
        "shot": source and {"text": kept_text(source), "line_names": [*map(without_folders, source.line_names)]},
        "frames": [shot.frame_range[0], shot.frame_range[-1]],
        "fps": shot.frame_rate,
        "seed": shot.seed,
        "groups": [group_entry(group) | {"count": group.count} for group in shot.groups],
        "objects": [mover.thing.name for mover in take.world.movers],
        "origin": take.world.origin.tolist(),
        "prints": dict(take.input_hashes),
        "drawings": [
            [names.index(member.group), member.number, each.lines, each.path.tolist()]
            for member, each in take.drawings.items()
        ],
    }
    parts = {prefix: part for prefix, part in (("", take), (UNNOTED, take.unnoted)) if part}
    documents = {f"{prefix}agents.json": _rows(part) for prefix, part in parts.items()}
    arrays = {prefix + name: values for prefix, part in parts.items() for name, values in _arrays(part).items()}
    write_archive(file, {HEADER: header, **documents}, arrays, compress)


def _arrays(take: Take) -> dict[str, NDArray[Any]]:
    arrays = take.values(Array)
    arrays |= {f"pre_roll/{name}": values for name, values in take.pre_roll._asdict().items()} if take.pre_roll else {}
    arrays |= {f"trace/{name}": getattr(take.trace, name) for name in ("changes", "changed_to", "fired", "degrees")}
    for mover, track in take.moved.items():
        parts = {"times": "times", "centres": "centres", "turns": "yaws", "sizes": "sizes", "present": "present"}
        arrays |= {f"moved/{mover}/{stored}": np.asarray(getattr(track, name)) for stored, name in parts.items()}
    targets = [one.target for each in take.gestures.values() for one in each if one.target is not None]
    return arrays | {"targets": np.concatenate([np.empty((0, 3)), *targets])}


def _rows(take: Take) -> dict[str, Any]:
    details = dict.fromkeys(one.detail for each in take.gestures.values() for one in each)
    numbers = {detail: number for number, detail in enumerate(details)}
    document: dict[str, Any] = {
        "moved": list(take.moved),
        "incidents": [to_row(each._replace(detail=without_folders(each.detail))) for each in take.incidents],
        "state_names": take.trace.names,
        "links": [_link(each) for each in take.trace.links],
        "details": [_detail(detail) for detail in details],
    }
    spans = take.values(BySpan)
    spans["gestures"] = {agent: [_gesture(one, numbers) for one in each] for agent, each in take.gestures.items()}
    if source := take.shot.source:
        spans["utterances"] = with_recordings(take.utterances, lambda file: kept_path(Path(file), source.path))
    for name, by_agent in spans.items():
        document[name] = [[agent, *to_row(one)] for agent, each in by_agent.items() for one in each]
    for name, records in take.values(ByRecord).items():
        document[name] = [[agent, *to_row(one if isinstance(one, tuple) else (one,))] for agent, one in records.items()]
    for name, by_agent in (spans | take.values(ByRecord)).items():
        # Rows keep the length that the first release reads. Fields added since have defaults, and go beside them.
        first = next(chain.from_iterable(by_agent.values()) if name in spans else iter(by_agent.values()), None)
        if added := len(getattr(first, "_field_defaults", ())):
            document[name + MORE] = [row[-added:] for row in document[name]]
            document[name] = [row[:-added] for row in document[name]]
    return document


def _link(link: TracedTransition) -> list[Any]:
    origin, parts = without_folders(link.origin), [(*part[:2], without_folders(part.origin)) for part in link.parts]
    return [link.kind, link.source, link.target, origin, parts, link.once, link.from_any, link.number]


def _gesture(gesture: Gesture, details: Mapping[Hashable, int]) -> tuple[Any, ...]:
    """Its target's points are in an array, and its detail is in a list that gestures share."""
    points = 0 if gesture.target is None else len(gesture.target)
    return *gesture[:4], dict(gesture.numbers), points, details[gesture.detail]


def _detail(detail: Hashable) -> Any:
    if isinstance(detail, KeyPoses):
        return {"poses": [detail.name, detail.seconds, detail.curves]}
    return {"clip": to_row(detail)} if isinstance(detail, Clip) else None
