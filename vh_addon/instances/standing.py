"""Standing as poses: a character's own idle as a loop, or else glances and a few postures to change between."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, variations_of
from ..animation.idles.shared import PostureChange, posture_changes
from ..base.arrays import Flags, Floats, Ints
from ..base.rng import draw
from ..character.rig import Channels
from ..character.skeleton import CHEST, HEAD, NECK
from ..maths.filters import smoothstep
from ..maths.rotations import Z, compose, from_axis_angle
from ..take.model import Take
from .block_table import BLOCK
from .pose_library import PoseLibrary, as_poses, blend, from_poses, rows_of

_LOOP_POSES, _CALM_LEVELS, _CALMING = 32, 3, 0.45  # the last is in seconds
_CHANGE_STEPS, _GLANCE_STEPS = 36, 4
_CHANGE_POSES = 20
_POSES_A_POSTURE = _CHANGE_POSES + 2 * _GLANCE_STEPS
_POSTURE_SECONDS, _GLANCE_SECONDS = (9.0, 22.0), (2.0, 5.0)  # for which one person holds each
_LONGEST_CHANGE, _TURNING = 1.5, 0.3  # seconds
_GLANCE = {CHEST: 0.06, NECK: 0.2, HEAD: 0.3}  # radians
_GLANCING = 0.5  # the share of the time


class Demands(NamedTuple):
    """Flags (frames, agents). What is laid over a pose needs poses of its own for each, so the body is plain then."""

    body: Flags  # it steps, or has a clip or a skill of more than the head
    head: Flags  # it steps, or has a clip or any skill but sitting still


def looping(
    library: PoseLibrary, loop: Channels, seconds: float, starts: Floats, busy: Flags, fps: float
) -> tuple[Channels, Ints]:
    """Return the loop's calmest pose, and (frames, agents) poses of the loop. `starts` are fractions of it."""
    landmarks = library.landmarks(loop)
    rest = rows_of(loop, np.square(landmarks - landmarks.mean(axis=0)).sum(axis=1).argmin(keepdims=True))
    kept, nearest = library.thin(loop, np.ones(len(landmarks), int), _LOOP_POSES)
    levels = [
        blend(rest, rows_of(loop, kept), np.full((1, 1), (level + 1) / _CALM_LEVELS)) for level in range(_CALM_LEVELS)
    ]
    table = np.array([library.add(rest).repeat(len(kept)), *map(library.add, levels)], np.int32)
    grain = BLOCK if seconds * fps > 8 * BLOCK else 1  # so that many have the same blocks
    ahead = (starts * seconds * fps / grain).astype(np.int32) * grain
    rows = nearest[(np.arange(len(busy) + ahead.max()) / fps / seconds * len(nearest)).astype(int) % len(nearest)]
    ease = np.minimum(_frames_from(busy) / np.float32(_CALMING * fps), 1) * _CALM_LEVELS
    return rest, table[ease.astype(np.int8), rows[np.arange(len(busy), dtype=np.int32)[:, None] + ahead]]


def in_postures(
    take: Take, agents: Ints, casting: AgentCasting, library: PoseLibrary, stance: Channels, demands: Demands, most: int
) -> Ints:
    """Return (frames, agents) poses, of which about `most` differ. `casting` is that of any agent, all of one group."""
    group, fps = take.shot.groups[take.groups[agents[0]]], np.float32(take.shot.frame_rate)
    free = _frames_from(demands.body) / fps
    changes = _chosen(library, casting, stance, group.idles, most) if free.max() > _LONGEST_CHANGE else []
    ways = [*(from_poses(change.poses) for change in changes), stance]
    # By posture and step. The last posture is the plain stance, from which all the others start.
    plain, steps = library.add(stance), np.empty((len(ways), _CHANGE_STEPS + 1), np.int32)
    steps[:] = plain
    for row, way in zip(steps, ways[:-1]):
        row[1:] = library.add_thinned(way, np.append(np.arange(len(row)), _CHANGE_STEPS), _CHANGE_POSES)[1:]
    if changes:
        picks, margins = _schedule(take, agents, "posture", _POSTURE_SECONDS, [change.weight for change in changes])
        seconds = np.minimum([change.seconds for change in changes], _LONGEST_CHANGE).astype(np.float32)[picks]
        into = np.minimum(margins, free) - seconds  # below 0 while it changes
        poses = steps[picks, np.rint(np.minimum(1 + into / seconds, 1) * _CHANGE_STEPS).astype(np.int8)]
        picks[demands.body], into[demands.body] = -1, np.inf
    else:
        poses, picks, into = np.full(free.shape, plain[0], np.int32), np.full(free.shape, -1, np.int8), free + np.inf
    if not group.attention:
        return poses
    glances = np.array([library.add(_glancing(rows_of(way, np.array([-1])))) for way in ways], np.int32)
    share = min(_GLANCING * group.attention, 0.8)
    sides, margins = _schedule(take, agents, "glance", _GLANCE_SECONDS, [share / 2, share / 2, 1 - share])
    margins = np.minimum(np.minimum(margins, into), _frames_from(demands.head) / fps)
    turns = np.rint(np.clip(margins / np.float32(_TURNING), 0, 1) * _GLANCE_STEPS).astype(np.int8) * (sides < 2)
    cells = np.nonzero(turns)
    poses[cells] = glances[picks[cells], sides[cells] * _GLANCE_STEPS + turns[cells] - 1]
    return poses


def _chosen(
    library: PoseLibrary, casting: AgentCasting, stance: Channels, idles: str | None, most: int
) -> list[PostureChange]:
    """As many postures as there is room for, drawn by their weights: others for each body and each style."""
    assert isinstance(library.asset, Humanoid)
    changes = posture_changes(library.asset, as_poses(stance), _CHANGE_STEPS + 1, casting.character, idles)
    kind = f"{casting.character.name} {casting.variant.build} {casting.style.walker.style}"
    ranks = -np.log(1 - draw(0, kind, "postures", np.arange(len(changes)))) / [change.weight for change in changes]
    return [changes[number] for number in np.argsort(ranks)[: max(most // _POSES_A_POSTURE, 1)]]


def _glancing(pose: Channels) -> Channels:
    """The steps of a glance to the left, and then those of one to the right."""
    fractions = np.outer((1, -1), smoothstep(np.arange(1, _GLANCE_STEPS + 1) / _GLANCE_STEPS)).ravel()
    poses = rows_of(pose, np.zeros(len(fractions), int))
    for joint, angle in _GLANCE.items():
        poses.rotations[:, joint] = compose(from_axis_angle(Z, angle * fractions), poses.rotations[:, joint])
    return poses


def _schedule(
    take: Take, agents: Ints, purpose: str, seconds: tuple[float, float], weights: Sequence[float]
) -> tuple[Ints, Floats]:
    """Return (frames, agents) options by the shot's clock, and the seconds from the nearest change of option."""
    own = partial(variations_of, take, agents)
    periods = (seconds[0] + (seconds[1] - seconds[0]) * own(f"{purpose} seconds")).astype(np.float32)
    times = np.arange(len(take.shot.frame_range), dtype=np.float32)[:, None] / np.float32(take.shot.frame_rate)
    fractions, turns = np.modf(times / periods + own(f"{purpose} start").astype(np.float32))
    ends = np.cumsum(weights)[:-1] / np.sum(weights)
    drawn = np.array(
        [np.searchsorted(ends, own(f"{purpose} {turn}")) for turn in range(-1, int(turns.max()) + 2)], np.int8
    )
    before, picks, after = (np.take_along_axis(drawn, turns.astype(np.int32) + shift, axis=0) for shift in range(3))
    # One who draws the same again holds it.
    return picks, np.minimum(fractions + (before == picks), 1 - fractions + (after == picks)) * periods


def _frames_from(flags: Flags) -> Floats:
    """For each of (frames, agents), how far it is to the nearest frame on which the flag is set."""
    every, never = np.arange(len(flags), dtype=np.float32)[:, None], np.float32(1e9)
    before = np.maximum.accumulate(np.where(flags, every, -never), axis=0)
    after = np.minimum.accumulate(np.where(flags, every, never)[::-1], axis=0)[::-1]
    return np.minimum(every - before, after - every)
