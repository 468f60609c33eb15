"""A Take as a take file. docs/formats.md gives the layout; agents, objects and clips go by name, not by index."""

import io
from collections.abc import Hashable
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...base.files import replacing
from ...base.version import __version__
from ...shot.joints import KeyPoses
from ...shot.model import Clip, Shot
from ...shot.places import Seeded
from ...speech.lines import SpokenLine
from ...take.model import Take
from ...take.records import Gesture
from ...take.trace import TracedTransition
from .archive import HEADER, write_archive
from .privacy import kept_path, kept_text, without_folders

UNNOTED = "unnoted/"
_WORTH_COMPRESSING = 20_000_000  # bytes; the .blend that holds a take is compressed again


def save_take(take: Take, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        _write(take, file, compress=True)


def take_bytes(take: Take) -> bytes:
    _write(take, file := io.BytesIO(), take.positions.nbytes > _WORTH_COMPRESSING)
    return file.getvalue()


def group_entry(group: Seeded) -> dict[str, Any]:
    return {"name": group.name, "seeded_as": group.seed_name}


def _write(take: Take, file: IO[bytes], compress: bool) -> None:
    shot, documents, arrays = take.shot, dict[str, Any](), dict[str, NDArray[Any]]()
    source, names = shot.source, [group.name for group in shot.groups]
    documents[HEADER] = {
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
    for prefix, part in (("", take), (UNNOTED, take.unnoted)):
        if part:
            own: dict[str, NDArray[Any]] = {}
            documents[f"{prefix}agents.json"] = _agents(part, own)
            arrays |= {prefix + name: values for name, values in own.items()}
    write_archive(file, documents, arrays, compress)


def _agents(take: Take, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    trace = take.trace
    names = ("groups", "numbers", "positions", "headings", "states", "present", "arrival_steps", "moods", "seeds")
    arrays |= {name: getattr(take, name) for name in names if getattr(take, name) is not None}
    arrays |= {f"pre_roll/{name}": values for name, values in take.pre_roll._asdict().items()} if take.pre_roll else {}
    arrays |= {f"trace/{name}": getattr(trace, name) for name in ("changes", "changed_to", "fired", "degrees")}
    for mover, track in take.moved.items():
        parts = {"times": "times", "centres": "centres", "turns": "yaws", "sizes": "sizes", "present": "present"}
        arrays |= {f"moved/{mover}/{stored}": np.asarray(getattr(track, name)) for stored, name in parts.items()}
    gestures = [(agent, gesture) for agent, each in take.gestures.items() for gesture in each]
    arrays["targets"] = np.concatenate([np.empty((0, 3)), *(g.target for _, g in gestures if g.target is not None)])
    details = {detail: number for number, detail in enumerate(dict.fromkeys(each.detail for _, each in gestures))}
    return {
        "moved": list(take.moved),
        "incidents": [
            [each.kind, int(each.agent), int(each.step), without_folders(each.detail)] for each in take.incidents
        ],
        "state_names": trace.names,
        "links": [_link(each) for each in trace.links],
        "details": [_detail(detail) for detail in details],
        "gestures": [[agent, *_gesture(each), details[each.detail]] for agent, each in gestures],
        "plays": [[agent, _clip(play.clip), *play[1:]] for agent, each in take.plays.items() for play in each],
        "utterances": [
            [agent, _line(one.line, take.shot), *one[1:]] for agent, each in take.utterances.items() for one in each
        ],
        "expressions": [[agent, *one] for agent, each in take.expressions.items() for one in each],
        "castings": [[agent, *casting] for agent, casting in take.castings.items()],
        "squeezes": [[agent, each.path, each.tightness.hex()] for agent, each in take.squeezes.items()],
        "noted": list(take.noted.items()),
    }


def _link(link: TracedTransition) -> list[Any]:
    origin, parts = without_folders(link.origin), [(*part[:2], without_folders(part.origin)) for part in link.parts]
    return [link.kind, link.source, link.target, origin, parts, link.once, link.from_any, link.number]


def _line(line: SpokenLine, shot: Shot) -> SpokenLine:
    return line._replace(file=kept_path(Path(line.file), shot.source.path)) if line.file and shot.source else line


def _gesture(gesture: Gesture) -> tuple[Any, ...]:
    points = 0 if gesture.target is None else len(gesture.target)
    return gesture.skill, gesture.parts, gesture.start, gesture.end, dict(gesture.numbers), points


def _detail(detail: Hashable) -> Any:
    if isinstance(detail, KeyPoses):
        return {"poses": [detail.name, detail.seconds, detail.curves]}
    return {"clip": _clip(detail)} if isinstance(detail, Clip) else None


def _clip(clip: Clip) -> list[str | None]:
    return [clip.role, clip.file.name if clip.file else None, clip.action]
