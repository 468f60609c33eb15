"""A take file's agents, fitted to today's shot and set."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.errors import InputError, require
from ...crowd.activities.speaking import EMOTIONS
from ...shot.clock import STEPS_A_SECOND
from ...shot.joints import KeyPoses
from ...shot.limits import LONGEST_SECONDS, MOST_AGENTS
from ...shot.model import Clip, Shot
from ...take.fields import Array, ByRecord, BySpan, ByStep, Declaration
from ...take.model import Incident, Paths, Take, check_bounds, declared
from ...take.records import Gesture
from ...take.trace import STEP_BITS, Trace, TracedTransition
from ...world.geometry.scenery import ObjectTrack
from ...world.model import World
from ..group_matching import match_groups
from ..splicing import ids_of, subset, without_lost_loads
from ..trace_splicing import states_from_firings
from .archive import Archive, read_int
from .privacy import Files
from .rows import from_row, types_in
from .saving import MORE, UNNOTED, with_recordings


def pre_roll_of(archive: Archive) -> int:
    """Return the length of a take's pre-roll, in steps."""
    with archive.reading():
        return archive.length("pre_roll/present") if archive.has("pre_roll/present") else 0


def timing_mistake(archive: Archive, shot: Shot) -> str | None:
    """Say why the take cannot be played in this shot, if it cannot."""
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
    """Load those of a take's agents that the shot still has, in the shot's order, over all the take's steps."""
    if mistake := timing_mistake(archive, shot):
        raise InputError(mistake)
    with archive.reading():
        groups = match_groups(archive, shot)
        take = _Loader(archive, shot, world, "").load(groups)
        unnoted = _Loader(archive, shot, world, UNNOTED).load(groups) if archive.has(f"{UNNOTED}groups") else None
        require(not unnoted or np.isin(ids_of(unnoted), ids_of(take)).all(), "its notes")
        require(not unnoted or len(unnoted.positions) == len(take.positions), "its notes")
        return replace(take, unnoted=unnoted if unnoted and len(unnoted.groups) else None)


def _detail(written: Any) -> Hashable:
    if not written:
        return written
    return from_row(Clip, written["clip"]) if "clip" in written else from_row(KeyPoses, written["poses"])


class _Loader:
    def __init__(self, archive: Archive, shot: Shot, world: World, prefix: str) -> None:
        self._archive, self._shot, self._world, self._prefix = archive, shot, world, prefix
        self._agents = archive.document(f"{prefix}agents.json")
        self._count = archive.length(f"{prefix}groups")
        self._shift = np.array(from_row(tuple[float, ...], archive.header["origin"])).reshape(3) - world.origin
        movers = {mover.thing.name: number for number, mover in enumerate(world.movers)}
        self._movers = [movers.get(name, -1) for name in archive.header["objects"]]

    def load(self, numbering: Mapping[int, int]) -> Take:
        header, steps = self._archive.header, self._archive.length(f"{self._prefix}positions")
        require(self._count <= MOST_AGENTS and steps > 1, "the agents")
        require(steps <= 2 * LONGEST_SECONDS * STEPS_A_SECOND, "its length")
        given: dict[str, Any] = {"seeds": np.full(self._count, read_int(header["seed"]))}
        arrays = [name for name, each in declared(Array).items() if each.required or self._has(name)]
        given |= {name: self._field(name, steps) for name in arrays}
        given |= {name: dict(self._records(name, each)) for name, each in declared(ByRecord).items()}
        for name, each in declared(BySpan).items():
            given[name] = {}
            for agent, record in self._gestures() if name == "gestures" else self._records(name, each):
                given[name].setdefault(agent, []).append(record)
        require(all(one.emotion in EMOTIONS for each in given["expressions"].values() for one in each), "an emotion")
        groups = np.array([numbering.get(group, -1) for group in range(len(header["groups"]))])
        given.update(
            groups=groups[given["groups"]],
            moved=self._moved(),
            incidents=from_row(tuple[Incident, ...], self._agents["incidents"]),
            trace=self._trace(),
            utterances=with_recordings(given["utterances"], Files(self._shot).path),
            pre_roll=self._pre_roll(Paths(*(given[name] for name in Paths._fields))),
            input_hashes={str(name): str(value) for name, value in header["prints"].items()},
        )
        take = Take(self._shot, self._world, **given)
        counts = np.array([*(group.count for group in self._shot.groups), 0])
        known = np.flatnonzero(take.numbers < counts[take.groups])
        left = without_lost_loads(subset(take, known[np.unique(ids_of(take)[known], return_index=True)[1]]), take)
        # What is said of a lock or a note is said anew each time.
        general = [each for each in take.incidents if each.agent < 0 and each.kind not in ("stale", "note")]
        return replace(left, incidents=(*left.incidents, *(each._replace(agent=-1) for each in general)))

    def _has(self, name: str) -> bool:
        return self._archive.has(self._prefix + name)

    def _array(self, name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        return self._archive.array(self._prefix + name, kind, *shape)

    def _bounded(self, name: str, *shape: int | None) -> Floats:
        check_bounds(values := self._array(name, np.float64, *shape), name)
        return values

    def _field(self, name: str, steps: int, folder: str = "") -> NDArray[Any]:
        array = declared(Array)[name]
        shape = (steps, self._count) if isinstance(array, ByStep) else (self._count,)
        array.check(values := self._array(folder + name, array.dtype, *shape, *array.shape), folder + name)
        return (values + self._shift).astype(array.dtype) if name == "positions" and self._shift.any() else values

    def _records(self, name: str, declaration: Declaration) -> Iterator[tuple[int, Any]]:
        kind = get_args(types_in(Take)[name])[1]
        kind = get_args(kind)[0] if isinstance(declaration, BySpan) else kind
        rows = self._agents[name] if declaration.required else self._agents.get(name, ())
        for (agent, *row), more in zip(rows, self._agents.get(name + MORE, [[]] * len(rows)), strict=True):
            row += more
            declaration.check(record := from_row(kind, row if issubclass(kind, tuple) else row[0]), name)
            yield read_int(agent), record

    def _pre_roll(self, paths: Paths) -> Paths | None:
        """Make it as long as the shot's. Where the take's was shorter, they stand and wait."""
        if not (wanted := self._shot.pre_roll_steps):
            return None
        own = paths.at(slice(1))
        if self._has("pre_roll/present"):
            steps = self._archive.length(f"{self._prefix}pre_roll/positions")
            own = Paths(*(self._field(name, steps, "pre_roll/") for name in Paths._fields))
        return own.at(np.arange(len(own.present) - wanted, len(own.present)).clip(0))

    def _moved(self) -> dict[int, ObjectTrack]:
        tracks = {}
        for stored in self._agents["moved"]:
            if (mover := self._movers[stored]) >= 0:
                times = self._bounded(f"moved/{stored}/times", None)
                require(len(times), "an object's track")
                tracks[mover] = replace(
                    self._world.movers[mover].track,
                    times=times,
                    centres=self._bounded(f"moved/{stored}/centres", len(times), 3),
                    yaws=self._bounded(f"moved/{stored}/turns", len(times)),
                    sizes=self._bounded(f"moved/{stored}/sizes", len(times), 3),
                    present=self._array(f"moved/{stored}/present", np.bool_, len(times)),
                )
        return tracks

    def _trace(self) -> Trace:
        names, count = tuple(map(str, self._agents["state_names"])), self._count
        links = from_row(tuple[TracedTransition, ...], self._agents["links"])
        changes, fired = self._array("trace/changes", np.int64, None), self._array("trace/fired", np.int64, None, 3)
        changed_to = self._array("trace/changed_to", np.int32, len(changes))
        ranges = (changes >> STEP_BITS, count), (changed_to, np.inf), (fired[:, 1], count), (fired[:, 2], len(links))
        require(names and all(((each >= 0) & (each < most)).all() for each, most in ranges), "the trace")
        trace = Trace(names, links, changes, changed_to, fired, self._array("trace/degrees", np.float64, None))
        if (changed_to >= len(names)).any():  # after a note or a lock, release 0.1.0 could number them wrongly
            require(links, "the trace")
            trace = replace(trace, changed_to=states_from_firings(trace).astype(np.int32))
        return trace

    def _gestures(self) -> Iterator[tuple[int, Gesture]]:
        """Yield each with its agent, less those with an object that is gone."""
        targets, used = self._bounded("targets", None, 3) + self._shift, 0
        details = [_detail(each) for each in self._agents["details"]]
        for agent, *head, given, points, detail in self._agents["gestures"]:
            numbers, used = {str(name): float(value) for name, value in given.items()}, used + points
            require(points >= 0 and used <= len(targets), "a gesture")
            if "mover" in numbers:
                numbers["mover"] = float(self._movers[read_int(numbers["mover"])])
            if numbers.get("mover", 0) >= 0:
                head = from_row(tuple[str, tuple[str, ...], float, float], head)
                target = targets[used - points : used] if points else None
                yield read_int(agent), Gesture._make((*head, numbers, details[detail], target))
