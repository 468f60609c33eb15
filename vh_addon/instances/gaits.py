"""Standing, walking and running as poses: a few people's gaits, each with a cycle for each speed, by distance."""

from bisect import bisect
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, variations_of
from ..animation.clips.loops import around
from ..animation.locomotion.creature import CreatureCycle
from ..animation.locomotion.gait import pose_gait, root_trajectory
from ..base.arrays import Flags, Floats, Ints
from ..character.rig import Channels
from ..character.skeleton import ANKLE, Poses, joint_positions
from ..maths.filters import sample, smooth
from ..maths.rotations import IDENTITY, continuous, normalise
from ..shot.clock import STEP
from ..take.model import Take
from ..world.geometry.ground import Ground
from .pose_library import PoseLibrary, blend, from_poses
from .standing import Demands, in_postures, looping

_PHASES = 32
_POSES_A_GAIT = 64  # its usual cycle, and fewer of those that it starts and stops with
_AGES = (7, 13, 60, 75)  # years that part those who share gaits
_FASTER, _SLOWEST = 1.45, -5  # the factor between the speeds of a gait's cycles, and its least power
_MINGLING = 0.15  # by which those who share a gait may differ more in speed, so that those who keep together do not
_STIRRING, _WALKING = 0.05, 0.18  # m/s
_IDLE_RATE = 12
_MIDDLE = np.array([256.0, 256.0, 0.0])
_RATE, _SAMPLED = 48, 6.0  # samples a second, and seconds


class PoseBudget(NamedTuple):
    """About how many poses some agents may spend."""

    standing: int
    walking: int


def no_ground(ground: Ground) -> Ground:
    """Poses are made on the level, which is what a body finds where there is no floor."""
    return ground._replace(tiles=np.full((1, 1), -1, ground.tiles.dtype))


def level_ground(ground: Ground) -> Ground:
    """One triangle round `_MIDDLE`, for gaits, which must keep long arms and what they hold out of the floor."""
    side = 4 * _MIDDLE[0]
    corners = np.array([[(0, 0, 0), (side, 0, 0), (0, side, 0)]], ground.corners.dtype)
    tiles, members = np.zeros((1, 1), ground.tiles.dtype), np.zeros(1, ground.members.dtype)
    return Ground(float(side), tiles, np.arange(2, dtype=ground.starts.dtype), members, corners)


def kind_of(take: Take, agent: int, casting: AgentCasting) -> Hashable:
    """Return what those who share their gaits and their postures have in common."""
    group, walker = take.shot.groups[take.groups[agent]], casting.style.walker
    age = None if walker.age is None else bisect(_AGES, walker.age)
    return casting.clips, walker.style, age, group.gait and group.gait.clip, group.idles, group.attention


def is_stepping(speeds: Floats) -> Flags:
    return np.abs(speeds) > _STIRRING


def stand_and_walk(
    take: Take, agents: Ints, castings: Sequence[AgentCasting], library: PoseLibrary, speeds: Floats, demands: Demands,
    budget: PoseBudget,
) -> Ints:  # fmt: skip
    """Return (frames, agents) poses for agents of one kind. `speeds` is laid out alike."""
    asset, clips, fps = library.asset, castings[0].clips, take.shot.frame_rate
    ground, starts = level_ground(take.world.ground), np.array([casting.style.variation for casting in castings])
    if isinstance(asset, Humanoid) and all(each.clip.role != "idle" for each in clips):
        rest = from_poses(_straight_gait(asset, ground, castings[0], 0, 1, fps))
        poses = in_postures(take, agents, castings[0], library, rest, demands, budget.standing)
    else:
        rest, poses = looping(library, *_idle(library, ground, castings[0]), starts, demands.head, fps)
    if not len(walkers := np.flatnonzero(is_stepping(speeds).any(axis=0))):
        return poses
    scales = np.array([casting.style.scale for casting in castings])
    steady = np.maximum(smooth(np.abs(speeds[:, walkers]), 0.3 * fps), _WALKING)
    paces = steady / (np.sqrt(scales[walkers]) if isinstance(asset, Humanoid) else scales[walkers])
    gaits = _share_gaits(take, agents[walkers], paces, budget.walking // _POSES_A_GAIT * isinstance(asset, Humanoid))
    for rows in gaits:
        columns = walkers[rows]
        cycles, bands = _cycles(ground, castings[columns[0]], paces[:, rows])
        gains = speeds[:, columns] / (fps * scales[columns] * np.array([stride for _, stride in cycles])[bands])
        phases = np.round((starts[columns] + gains.cumsum(axis=0) - gains / 2) * _PHASES).astype(int) % _PHASES
        ways = [way for each, _ in cycles for way in (blend(each, rest, np.full((1, 1), 0.5)), each)]
        steps = (2 * bands + (np.abs(speeds[:, columns]) > _WALKING)) * _PHASES + phases
        moving, most = is_stepping(speeds[:, columns]), max(budget.walking // len(gaits), _PHASES)
        # Each gait is thinned alone, or a walker would flicker between people.
        kept = library.add_thinned(Channels(*map(np.concatenate, zip(*ways))), steps[moving], most)
        poses[:, columns] = np.where(moving, kept[steps], poses[:, columns])
    return poses


def _usual(paces: Floats, axis: int | None = None) -> Floats:
    """The pace at which most of the way is gone."""
    return np.exp(np.average(np.log(paces), axis, np.square(paces)))


def _share_gaits(take: Take, agents: Ints, paces: Floats, most: int) -> list[Ints]:
    """Part them into those who have one gait, which is the first one's. They go about as fast, so one cycle serves."""
    own = _usual(paces, axis=0) * (1 + _MINGLING * variations_of(take, agents, "walks like"))
    return [np.sort(rows) for rows in np.array_split(np.argsort(own, kind="stable"), np.clip(most, 1, len(agents)))]


def _cycles(ground: Ground, casting: AgentCasting, paces: Floats) -> tuple[list[tuple[Channels, float]], Ints]:
    """Return the cycles, with their strides, that one gait needs for these m/s at a scale of 1, and which for each."""
    if isinstance(asset := casting.variant.asset, Humanoid):
        usual = float(_usual(paces))
        used, bands = np.unique(np.round(np.log(paces / usual) / np.log(_FASTER)).clip(_SLOWEST), return_inverse=True)
        return [_cycle(asset, ground, casting, usual * _FASTER**n) for n in used.tolist()], bands.reshape(paces.shape)
    loops = [loop for loop in casting.clips if isinstance(loop, CreatureCycle) and loop.speed]
    loops.sort(key=lambda loop: loop.speed)
    own = np.array([loop.speed for loop in loops])
    cycles = [(_resampled(loop.channels, _PHASES), loop.speed * loop.seconds) for loop in loops]
    return cycles, np.searchsorted(np.sqrt(own[1:] * own[:-1]), paces)


def _resampled(loop: Channels, count: int) -> Channels:
    phases = np.arange(count) / count
    return Channels(normalise(around(loop.rotations, phases)), around(loop.translations, phases))


def _idle(library: PoseLibrary, ground: Ground, casting: AgentCasting) -> tuple[Channels, float]:
    """Return poses spread evenly over a loop of standing, and its seconds."""
    asset, clips = library.asset, casting.clips
    if isinstance(asset, Humanoid):
        seconds = asset.blend_space.gaits(clips).stance.seconds
        count = max(round(seconds * _IDLE_RATE), 2)
        return from_poses(_straight_gait(asset, ground, casting, 0, count, count / seconds)), seconds
    for loop in clips:
        if isinstance(loop, CreatureCycle) and not loop.speed:
            return _resampled(loop.channels, max(round(loop.seconds * _IDLE_RATE), 2)), loop.seconds
    return Channels(np.tile(IDENTITY, (1, len(asset.bones.names), 1)), np.zeros((1, len(asset.bones.names), 3))), 1


def _straight_gait(
    asset: Humanoid, ground: Ground, casting: AgentCasting, speed: float, frames: int, fps: float
) -> Poses:
    """A rig's own gait, straight along -Y."""
    times = np.arange(0, frames / fps + 2, STEP)
    trajectory = root_trajectory(_MIDDLE + np.outer(times, (0, -speed, 0)), np.full(len(times), -np.pi / 2))
    gaits, style = asset.blend_space.gaits(casting.clips), replace(casting.style, scale=1.0, variation=0.0)
    style = style if speed else replace(style, tempo=1.0)  # a loop of standing is sampled once round
    pelvis, rotations = pose_gait(ground, asset.rig.body, gaits, style, trajectory, frames, fps, asset.extremes)
    return Poses(pelvis - _MIDDLE, rotations)


def _cycle(asset: Humanoid, ground: Ground, casting: AgentCasting, speed: float) -> tuple[Channels, float]:
    """Two steps on the spot, from when the left foot passes the right; and how far they go."""
    pelvis, rotations = _straight_gait(asset, ground, casting, speed, round(_SAMPLED * _RATE), _RATE)
    pelvis[:, 1] += speed * np.arange(len(pelvis)) / _RATE
    ankles = joint_positions(asset.rig.body.joints, Poses(pelvis, rotations))[:, ANKLE, 1]
    lead = ankles[:, 1] - ankles[:, 0]
    lead -= lead[len(lead) // 2 :].mean()
    rising = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    passes = rising + lead[rising] / (lead[rising] - lead[rising + 1])
    first, last = passes[-2:] if len(passes) > 1 else (len(lead) / 2, len(lead) - 1)
    at, closed = np.linspace(first, last, _PHASES + 1), []
    for part in (sample(pelvis, at), sample(continuous(rotations), at)):  # no two strides are alike, so it is closed
        closed.append(part[:-1] - np.multiply.outer(np.arange(_PHASES) / _PHASES, part[-1] - part[0]))
    return from_poses(Poses(closed[0], normalise(closed[1]))), speed * (last - first) / _RATE
