"""Whether two takes ask the same of an agent. Both are read by today's code, so no stored hash is needed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...base.hashing import content_hash
from ...shot.clock import STEP, STEPS_A_SECOND
from ...shot.model import Character
from ...take.fields import ByAgent, ByRecord, BySpan, ByStep
from ...take.model import Take, declared
from ...take.records import Gesture
from .bake_hash import manner_of

Points = list[list[float]]

_SAME = 1e-3  # metres or radians; a take whose origin has moved is rounded anew


class AgentIn(NamedTuple):
    take: Take
    row: int


def do_alike(then: AgentIn, now: AgentIn, seconds: float) -> bool:
    """Whether it goes the same way and does the same things, for so many seconds from the first frame."""
    steps = slice(int(seconds / STEP + 1e-6) + 1)
    present = then.take.present[steps, then.row]
    if not np.array_equal(present, now.take.present[steps, now.row]):
        return False
    for name, each in declared(ByStep).items():
        was, is_now = (take.filled(name)[steps, row][present].astype(np.float64) for take, row in (then, now))
        if each.posed and not np.allclose(was, is_now, 0, _SAME):
            return False
    # What is under way where a lock ends is simulated again, maybe by another release.
    is_spliced = seconds < max(then.take.shot.seconds, now.take.shot.seconds)
    spans = [[getattr(take, name).get(row, ()) for take, row in (then, now)] for name in _posed(BySpan)]
    return all(_spans_agree(was, is_now, seconds, is_spliced) for was, is_now in spans)


def _posed(kind: Any) -> list[str]:
    """What lasts is filled in by the bake, from the rest."""
    return [name for name, each in declared(kind).items() if each.posed and not getattr(each, "lasting", False)]


def _spans_agree(then: Sequence[Any], now: Sequence[Any], seconds: float, is_spliced: bool) -> bool:
    then, now = ([each for each in own if each.start < seconds] for own in (then, now))
    return len(then) == len(now) and all(
        was[0] == each[0] and math.isclose(was.start, each.start, abs_tol=STEP / 2)
        if is_spliced and min(was.end, each.end) >= seconds
        else _is_same_record(was, each)
        for was, each in zip(then, now)
    )


def _is_same_record(one: Any, other: Any) -> bool:
    if isinstance(one, Gesture) and one.target is not None and other.target is not None:
        if one.target.shape != other.target.shape or not np.allclose(one.target, other.target, 0, _SAME):
            return False
        one, other = one._replace(target=None), other._replace(target=None)
    if isinstance(one, Gesture) and (one.target is None) != (other.target is None):
        return False
    return bool(one == other or content_hash(one) == content_hash(other))


def notes_of(agent: AgentIn) -> str:
    """Hash what its notes have it look at, and when."""
    notes = [note for note in agent.take.shot.notes if note.agent == agent.take.member(agent.row) and note.look_at]
    return content_hash([(note.look_at, note.frames) for note in notes])


def looks_of(agent: AgentIn, looking: Take) -> Points:
    """List where its notes have it look on each second, in Blender's axes. `looking` is from `with_looks`."""
    take, row = agent
    own = {id(each.target) for each in take.gestures.get(row, ())}
    looks = [each for each in looking.gestures.get(row, ()) if each.target is not None and id(each.target) not in own]
    points = np.zeros((int(take.shot.seconds) + 1 if looks else 0, 3))
    for look in looks:
        assert look.target is not None
        rows = np.arange(len(points)) * STEPS_A_SECOND - round(look.start / STEP)
        is_on = (rows >= 0) & (rows < len(look.target))
        points[is_on] = look.target[rows[is_on]] + take.world.origin
    return list(points.round(4).tolist())


def are_cast_alike(then: AgentIn, now: AgentIn) -> bool:
    """Whether it has the same size, clips and manner. What it wears does not count, nor what its files hold."""
    return _casting(*then) == _casting(*now)


def _casting(take: Take, row: int) -> str:
    record, group = take.castings.get(row), take.shot.groups[take.groups[row]]
    character = next((each for each, _ in group.cast if record and each.name == record.character), None)
    if not (record and character):
        return ""
    for note in take.shot.notes:
        character = note.recast(character) if note.agent == take.member(row) else character
    noted = [clip.key for note in take.shot.notes if note.agent == take.member(row) for clip in note.clips]
    own = [take.filled(name)[row] for name in _posed(ByAgent)]
    own += [getattr(take, name).get(row) for name in _posed(ByRecord)]
    size = record.build, round(record.scale, 6)
    return content_hash(_undressed(character), record.clips, noted, size, manner_of(group), own)


def _undressed(character: Character) -> Character:
    """Less all that no key depends on, and all that shows in its bones, its size and the clips that it plays."""
    bare = replace(character, meshes=(), materials=(), props=(), clips=(), auto_clips=False, height=None)
    return replace(bare, name="", file=None, armature=None)
