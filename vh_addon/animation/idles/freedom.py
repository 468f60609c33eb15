"""When an idle may have a part of the body. All else comes first: walking, skills, clips, loads and neighbours.

An idle lets go a little before it must. No choice looks further ahead than a take runs past its last frame.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...base.arrays import Flags, Floats
from ...behaviour.entries.stances import FALL, SIT_DOWN, SITTING
from ...behaviour.skill_specs import SkillSpec, skill_specs
from ...shot.clock import STEP
from ...take import records
from ...take.attention import LISTENS
from ...take.holds import HAND_SKILLS, holds_of, sides_of
from ...take.records import Gesture
from ...world.geometry.ground import drop_to_surface
from ..context import PoseContext
from ..locomotion import elbow_room
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED, STEEPNESS
from ..locomotion.gait import LEAD_IN
from .props import hindrances, props_of
from .repertoire import ARMS, Need
from .temperament import dealt

Span = tuple[float, float]  # seconds into the shot

SHUFFLING = 0.3  # m/s; one who edges along a queue keeps their arms as they were
BRIEF = 0.65  # seconds: what would be let go of so soon after the first frame is not held on it
_STIRRING, _TURNING = 0.04, 0.2  # m/s and radians a second
_HURRYING = 1.75  # m/s, at 1.75 m tall
_LETTING_GO = 0.55  # seconds
_LEISURE = 16.0  # seconds; the most for which one stands before settling into a posture
_SINKING = 2.2  # seconds from starting to sit down until even the slow are on the seat
_ELBOW_ROOM, _LOOK = 0.5, STEP * elbow_room.EVERY  # metres from one's middle, and seconds between measures of it
_HANDWORK = SkillSpec("", hand_over=0)
_WHOLE_BODY = frozenset((records.BODY, records.LEGS, records.POSTURE))


class Taken:
    """The spans of time in which something is not to be had."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self.edges: list[float] = []
        for start, end in sorted(spans):
            if self.edges and start <= self.edges[-1]:
                self.edges[-1] = max(end, self.edges[-1])
            else:
                self.edges += start, end

    def is_free(self, start: float, end: float) -> bool:
        """Whether it is to be had from `start`, and beyond `end`."""
        after = bisect_right(self.edges, start)
        return after % 2 == 0 and (after == len(self.edges) or self.edges[after] > end)

    def between(self, since: float) -> list[Span]:
        """List the free spans, but for those that are over at once, or by `since`."""
        edges = [-math.inf, *self.edges, math.inf]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2]) if end > max(start + 0.4, since)]


def _runs(flags: Flags, first: float, apart: float, before: float, after: float) -> list[Span]:
    """The runs of samples that are true, each widened. Those at either end go on for ever."""
    edges = (first + apart * (1 + (flags[1:] != flags[:-1]).nonzero()[0])).tolist()
    edges = [-math.inf] * bool(flags[0]) + edges + [math.inf] * bool(flags[-1])
    return [(start - before, end + after) for start, end in zip(edges[::2], edges[1::2])]


class Room:
    """The metres from an agent's middle to the nearest body or wall, as they would be if it were 1.75 m tall."""

    def __init__(self, context: PoseContext) -> None:
        stored = getattr(context.take.squeezes.get(context.agent), "room", None)
        stored = elbow_room.measure_room(context.take, context.agent) if stored is None else stored
        size = elbow_room.RANGE * 1.75 / context.body.height
        self._rooms = [size * (1 - near / 255) if near else math.inf for near in (*stored, 0)]

    def at(self, time: float) -> float:
        return self._rooms[min(max(round(time / _LOOK), 0), len(self._rooms) - 1)]

    def cramped(self) -> list[Span]:
        """List the spans with no room for elbows."""
        return _runs(np.array(self._rooms) < _ELBOW_ROOM, 0, _LOOK, 0.4, 2)


class Freedom:
    """What one agent is free to do, and when. It stands for `settling` seconds before it takes its ease."""

    def __init__(self, context: PoseContext, captured: Floats, settling: float) -> None:
        self._context, self._settling = context, settling
        root, times = context.trajectory, context.times
        self.begins = float(times[0] - LEAD_IN)
        self._walking = _runs(root[:, SPEED] > SHUFFLING, self.begins, STEP, 0.35, settling)
        self.sittings = [each for each in context.gestures if each.skill == SIT_DOWN.name]
        self._played = self._plays()
        self._captured = _runs(captured > 0.01, times[0], 1 / context.fps, 0.9, 0.5) if captured.any() else []
        self._needs: dict[Need, list[Span]] = {need: [] for need in Need}
        self._postures: list[Span] = []  # of sitting
        self._stances: list[Span] = []  # all else that has the legs
        self._note_gestures()
        self._note_loads()

    @cached_property
    def room(self) -> Room:
        return Room(self._context)

    def _plays(self) -> list[Span]:
        clips, spans = self._context.casting.variant.in_place_clips, []
        for clip, start, end, *_ in self._context.plays:
            if clips[clip].ends_down:  # it lies until it next moves
                end = min((each[0] for each in self._walking if each[0] > end - 1), default=math.inf) + 1
            spans.append((start - _LETTING_GO if start else -math.inf, end + 0.5 + self._settling))
        return spans

    def _note_gestures(self) -> None:
        needs, specs = self._needs, skill_specs()
        for gesture in (each for each in self._context.gestures if each.skill in specs or each.skill in HAND_SKILLS):
            spec, parts = specs.get(gesture.skill, _HANDWORK), gesture.parts
            over = gesture.end + spec.hand_over
            span = gesture.start - _LETTING_GO, over + gesture.numbers.get("out", 0) + self._settling
            if gesture.skill == SIT_DOWN.name:
                self._postures.append(span)
                continue
            reaches = gesture.skill in HAND_SKILLS  # which can bend the trunk and the knees
            if whole := reaches or not _WHOLE_BODY.isdisjoint(parts):
                self._stances.append(span)
            for side in range(2) if whole or "spine" in parts else sides_of(gesture):
                needs[ARMS[side]].append(span)
            if records.TALKING in parts:
                needs[Need.SILENCE].append(span)
            elif spec.head != "free" or whole or records.HEAD in parts:
                needs[Need.HEAD].append(span)

    def _note_loads(self) -> None:
        context, needs, always = self._context, self._needs, (-math.inf, math.inf)
        for hold in holds_of(context.gestures):
            for side in sides_of(hold.taking):
                needs[ARMS[side]].append((hold.start, hold.end))
        for need in hindrances(context.asset, props_of(context)):
            needs[need].append(always)

    def taken(self, need: Need, sitting: Gesture | None) -> Taken:
        """Return when a need of a standing posture is not met, or of one during a sitting."""
        spans, context = self._needs[need], self._context
        if need in ARMS:
            spans = spans + self._played + (_unseated(sitting) if sitting else self._postures + self._captured)
        elif need is Need.STANDSTILL and not sitting:
            spans = self._walking
        elif need is Need.LEISURE and not sitting:
            spans = [(start, end + _LEISURE * dealt(context, "leisure")) for start, end in self._walking]
        elif need is Need.EASY_PACE:
            root, fastest = context.trajectory, _HURRYING * math.sqrt(context.body.height / 1.75)
            spans = _runs((root[:, SPEED] > fastest) | (root[:, STEEPNESS] > 0.6), self.begins, STEP, 0.6, 4)
        elif need is Need.ROOM:
            spans = self.room.cramped()
        elif need is Need.SOLITUDE:
            spans = self._needs[Need.SILENCE] + [(start - _LETTING_GO, end + 3) for start, end in listening(context)]
        elif need is Need.NO_TABLE and sitting and self._faces_table(sitting.start + SITTING[0]):
            spans = [(-math.inf, math.inf)]
        return Taken(spans)

    def _faces_table(self, time: float) -> bool:
        root = self._context.trajectory
        x, y, z, yaw = root[min(max(round((time - self.begins) / STEP), 0), len(root) - 1), : YAW + 1]
        points = np.array([(x + ahead * math.sin(yaw), y - ahead * math.cos(yaw), z + 0.85) for ahead in (0, 0.2, 0.4)])
        drop_to_surface(self._context.ground, 0.3, points)
        return bool((points[:, 2] != z + 0.85).any())

    def seated(self, sitting: Gesture) -> list[Span]:
        """List the spans of a sitting in which nothing else has its legs or trunk."""
        return Taken(_unseated(sitting) + self._stances + self._played).between(self.begins)

    def planted(self) -> list[Span]:
        """List the spans in which it stands with both feet at rest."""
        root = self._context.trajectory
        stirs = root[:, SPEED] > _STIRRING
        stirs[1:] |= np.abs(root[1:, YAW] - root[:-1, YAW]) > _TURNING * STEP
        moving = _runs(stirs, self.begins, STEP, 0.6, 0.3 + 0.6 * self._settling)
        spans = moving + self._stances + self._postures + self._played + self._captured
        return Taken(spans).between(self.begins + LEAD_IN + BRIEF)

    def at_rest(self) -> list[Span]:
        """List the spans in which it stays in one place, and has no life from a clip or a capture."""
        falls = [(each.start, each.end + FALL.hand_over) for each in self._context.gestures if each.skill == FALL.name]
        walks = [(start, end - self._settling + 0.5) for start, end in self._walking]
        return Taken(walks + falls + self._played + self._captured).between(self.begins + LEAD_IN + BRIEF)


def listening(context: PoseContext) -> list[Span]:
    attention = context.take.attentions.get(context.agent)
    return attention.spans(LISTENS) if attention else []


def _unseated(sitting: Gesture) -> list[Span]:
    """One who appears seated has settled out of sight."""
    return [
        (-math.inf, sitting.start + (-2 if "already" in sitting.numbers else _SINKING)),
        (sitting.end - 0.9, math.inf),
    ]
