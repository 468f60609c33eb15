"""A take file's agents, fitted to today's shot and set."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.errors import InputError
from ...crowd.activities.speaking import EMOTIONS
from ...shot.clock import STEPS_A_SECOND
from ...shot.joints import KeyPoses
from ...shot.model import LIMITS, LONGEST_SECONDS, MOST_AGENTS, Clip, Shot
from ...speech.lines import SpokenLine
from ...take.model import CastingRecord, Incident, Paths, Squeeze, Take
from ...take.records import STATE_NAMES, Expression, Gesture, Play, Utterance
from ...take.trace import STEP_BITS, ConditionPart, Trace, TracedTransition
from ...world.geometry.scenery import ObjectTrack
from ...world.model import World
from ..group_matching import successors
from ..splicing import ids_of, subset, without_lost_loads
from ..trace_splicing import states_from_firings
from .archive import Archive, whole
from .privacy import Files
from .saving import UNNOTED

Value = TypeVar("Value")

_FARTHEST = 4 * LIMITS["coordinate"][1]


def pre_roll_of(archive: Archive) -> int:
    """In steps."""
    with archive.reading():
        return archive.length("pre_roll/present") if archive.has("pre_roll/present") else 0


def timing_mistake(archive: Archive, shot: Shot) -> str | None:
    """Why the take cannot be played in this shot."""
    with archive.reading():
        first, fps = archive.header["frames"][0], archive.header["fps"]
    if (first, fps) != (shot.frame_range[0], shot.frame_rate):
        return (
            f"{archive.label}: the take starts on frame {first} at {fps} fps, "
            f"and the shot on frame {shot.frame_range[0]} at {shot.frame_rate:g}. Change that back, or remove the lock."
        )
    if (steps := pre_roll_of(archive)) > shot.pre_roll_steps:
        return (
            f"{archive.label}: the take has a pre-roll of {steps / STEPS_A_SECOND:g} s, and its agents need all of it. "
            "Make `pre_roll` at least that long, or remove the lock."
        )
    return None


def load_take(archive: Archive, shot: Shot, world: World) -> Take:
    """Those of its agents that the shot still has, in the shot's order, over as many steps as the take ran."""
    if mistake := timing_mistake(archive, shot):
        raise InputError(mistake)
    with archive.reading():
        groups = successors(archive, shot)
        take = _Loader(archive, shot, world, "").load(groups)
        unnoted = _Loader(archive, shot, world, UNNOTED).load(groups) if archive.has(f"{UNNOTED}groups") else None
        _require(not unnoted or np.isin(ids_of(unnoted), ids_of(take)).all(), "its notes")
        _require(not unnoted or len(unnoted.positions) == len(take.positions), "its notes")
        return replace(take, unnoted=unnoted if unnoted and len(unnoted.groups) else None)


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} cannot be right")


def _number(value: Any) -> float:
    _require(abs(float(value)) < 1e9, "a number")
    return float(value)


def _by_agent(pairs: Iterable[tuple[Any, Value]]) -> dict[int, list[Value]]:
    found = defaultdict(list)
    for agent, value in pairs:
        found[whole(agent)].append(value)
    return dict(found)


def _clip(role: str, file: str | None, action: str | None) -> Clip:
    return Clip(str(role), Path(file) if file else None, str(action) if action else None)


def _detail(written: Any) -> Hashable:
    if not written or "clip" in written:
        return written and _clip(*written["clip"])
    name, seconds, curves = written["poses"]
    keys = [tuple((_number(at), (_number(x), _number(y), _number(z))) for at, (x, y, z) in each) for _, each in curves]
    return KeyPoses(str(name), _number(seconds), tuple(zip((str(joint) for joint, _ in curves), keys)))


def _casting(character: str, build: int, clips: list[str], heights: list[float], *manner: float) -> CastingRecord:
    (shortest, tallest), (scale, tempo, stoop, luck) = map(_number, heights), map(_number, manner)
    _require(build >= 0 and 1e-6 < scale < 1e6 and 0.5 < tempo < 2 and abs(stoop) < 1 and 0 <= luck < 1, "a casting")
    return CastingRecord(
        str(character), whole(build), tuple(map(str, clips)), (shortest, tallest), scale, tempo, stoop, luck
    )


class _Loader:
    def __init__(self, archive: Archive, shot: Shot, world: World, prefix: str) -> None:
        self._archive, self._shot, self._world, self._prefix = archive, shot, world, prefix
        self._agents, self._files = archive.document(f"{prefix}agents.json"), Files(shot)
        self._shift = np.array([*map(_number, archive.header["origin"])]).reshape(3) - world.origin
        movers = {mover.thing.name: number for number, mover in enumerate(world.movers)}
        self._movers = [movers.get(name, -1) for name in archive.header["objects"]]

    def load(self, numbering: Mapping[int, int]) -> Take:
        shot, written, header = self._shot, self._agents, self._archive.header
        groups = np.array([numbering.get(group, -1) for group in range(len(header["groups"]))])
        _require(self._archive.length(f"{self._prefix}groups") <= MOST_AGENTS, "the agents")
        steps = self._archive.length(f"{self._prefix}positions")
        _require(steps <= 2 * LONGEST_SECONDS * STEPS_A_SECOND, "its length")
        groups = groups[self._array("groups", np.int64, None)]
        count, seed = len(groups), whole(header["seed"])
        numbers, paths = self._array("numbers", np.int64, count), self._paths("", count)
        states = self._array("states", np.uint8, steps, count)
        _require(steps > 1 and (states < len(STATE_NAMES)).all() and (numbers >= 0).all(), "the agents")
        _require(all(one[1] in EMOTIONS for one in written["expressions"]), "an emotion")
        take = Take(
            shot, self._world, groups, numbers, paths.positions, paths.headings, states, paths.present, self._moved(),
            self._array("arrival_steps", np.float64, count),
            tuple(Incident(str(kind), whole(who), whole(at), str(why)) for kind, who, at, why in written["incidents"]),
            self._trace(count),
            plays=_by_agent((who, Play(_clip(*clip), *map(_number, span))) for who, clip, *span in written["plays"]),
            gestures=_by_agent(self._gestures()),
            utterances=_by_agent(
                (who, Utterance(self._line(*line), *map(_number, span)))
                for who, line, *span in written["utterances"]
            ),
            expressions=_by_agent(
                (who, Expression(name, *map(_number, rest))) for who, name, *rest in written["expressions"]
            ),
            moods=self._bounded("moods", np.float16, steps, count) if self._has("moods") else None,
            pre_roll=self._pre_roll(paths),
            castings={whole(who): _casting(*rest) for who, *rest in written["castings"]},
            squeezes={
                whole(who): Squeeze(str(path), bytes.fromhex(tightness))
                for who, path, tightness in written.get("squeezes", ())
            },
            seeds=self._array("seeds", np.int64, count) if self._has("seeds") else np.full(count, seed),
            noted={whole(who): str(print_) for who, print_ in written["noted"]},
            input_hashes={str(name): str(print_) for name, print_ in header["prints"].items()},
        )  # fmt: skip
        counts = np.array([*(group.count for group in shot.groups), 0])
        known = np.flatnonzero(numbers < counts[groups])
        left = without_lost_loads(subset(take, known[np.unique(ids_of(take)[known], return_index=True)[1]]), take)
        # What is said of a lock or a note is said anew each time.
        general = [each for each in take.incidents if each.agent < 0 and each.kind not in ("stale", "note")]
        return replace(left, incidents=(*left.incidents, *(each._replace(agent=-1) for each in general)))

    def _line(self, text: str, voice: str | None, file: str | None) -> SpokenLine:
        return SpokenLine(str(text), voice and str(voice), file and self._files.path(str(file)))

    def _has(self, name: str) -> bool:
        return self._archive.has(self._prefix + name)

    def _array(self, name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        return self._archive.array(self._prefix + name, kind, *shape)

    def _bounded(self, name: str, kind: type, *shape: int | None) -> Floats:
        values = self._array(name, kind, *shape)
        _require(not values.size or max(-float(values.min()), float(values.max())) < _FARTHEST, name)
        return values

    def _paths(self, folder: str, count: int) -> Paths:
        positions = self._bounded(f"{folder}positions", np.float32, None, count, 3)
        headings = self._bounded(f"{folder}headings", np.float32, len(positions), count)
        present = self._array(f"{folder}present", np.bool_, len(positions), count)
        return Paths(
            (positions + self._shift).astype(np.float32) if self._shift.any() else positions, headings, present
        )

    def _pre_roll(self, paths: Paths) -> Paths | None:
        """As long as the shot's. Where the take's was shorter, they stand and wait."""
        if not (wanted := self._shot.pre_roll_steps):
            return None
        count = paths.present.shape[1]
        own = self._paths("pre_roll/", count) if self._has("pre_roll/present") else paths.at(slice(1))
        return own.at(np.arange(len(own.present) - wanted, len(own.present)).clip(0))

    def _moved(self) -> dict[int, ObjectTrack]:
        tracks = {}
        for stored in self._agents["moved"]:
            if (mover := self._movers[stored]) >= 0:
                times = self._bounded(f"moved/{stored}/times", np.float64, None)
                _require(len(times), "an object's track")
                tracks[mover] = replace(
                    self._world.movers[mover].track,
                    times=times,
                    centres=self._bounded(f"moved/{stored}/centres", np.float64, len(times), 3),
                    yaws=self._bounded(f"moved/{stored}/turns", np.float64, len(times)),
                    sizes=self._bounded(f"moved/{stored}/sizes", np.float64, len(times), 3),
                    present=self._array(f"moved/{stored}/present", np.bool_, len(times)),
                )
        return tracks

    def _trace(self, count: int) -> Trace:
        names = tuple(map(str, self._agents["state_names"]))
        links = tuple(
            TracedTransition(str(kind), str(source), str(target), str(origin),
                 tuple(ConditionPart(str(a), whole(b), str(c)) for a, b, c in parts), once and str(once),
                 bool(from_any), whole(number))
            for kind, source, target, origin, parts, once, from_any, number in self._agents["links"]
        )  # fmt: skip
        changes, fired = self._array("trace/changes", np.int64, None), self._array("trace/fired", np.int64, None, 3)
        changed_to = self._array("trace/changed_to", np.int32, len(changes))
        ranges = (changes >> STEP_BITS, count), (changed_to, np.inf), (fired[:, 1], count), (fired[:, 2], len(links))
        _require(names and all(((each >= 0) & (each < most)).all() for each, most in ranges), "the trace")
        trace = Trace(names, links, changes, changed_to, fired, self._array("trace/degrees", np.float64, None))
        if (changed_to >= len(names)).any():  # after a note or a lock, release 0.1.0 could number them wrongly
            _require(links, "the trace")
            trace = replace(trace, changed_to=states_from_firings(trace).astype(np.int32))
        return trace

    def _gestures(self) -> Iterable[tuple[int, Gesture]]:
        """Less those with an object that is gone."""
        targets, used = self._bounded("targets", np.float64, None, 3) + self._shift, 0
        details = [_detail(each) for each in self._agents["details"]]
        for agent, skill, parts, start, end, given, points, detail in self._agents["gestures"]:
            numbers, used = {str(name): float(value) for name, value in given.items()}, used + points
            _require(points >= 0 and used <= len(targets), "a gesture")
            if "mover" in numbers:
                numbers["mover"] = float(self._movers[whole(numbers["mover"])])
            if numbers.get("mover", 0) >= 0:
                span, target = (_number(start), _number(end)), targets[used - points : used] if points else None
                yield agent, Gesture(str(skill), tuple(map(str, parts)), *span, numbers, details[detail], target)
