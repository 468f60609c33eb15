"""Standing, walking and running as poses: a loop of standing by the clock, and a cycle for each speed by distance."""

from collections.abc import Sequence

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting
from ..animation.clips.blend_space import GaitClip
from ..animation.clips.loops import around
from ..animation.locomotion.creature import CreatureCycle
from ..animation.locomotion.gait import GaitStyle, perform, root_trajectory
from ..base.arrays import Floats, Ints
from ..character.rig import Channels
from ..character.skeleton import ANKLE, JOINTS, Poses, joint_positions
from ..maths.filters import sample, smooth
from ..maths.rotations import IDENTITY, continuous, normalise
from ..shot.clock import STEP
from ..world.geometry.ground import Ground
from .block_table import BLOCK
from .pose_library import PoseLibrary, blend, from_poses, rows_of

CALM = 3  # levels between standing at ease and holding still for a skill
_PHASES = 32
_USUAL, _RUNG = 1.2, 1.3  # m/s, and the factor between the speeds of cycles
_STIRRING, _WALKING = 0.05, 0.18  # m/s
_IDLE_RATE, _IDLE_POSES = 12, 32
_MIDDLE = np.array([256.0, 256.0, 0.0])
_RATE, _REHEARSAL = 48, 6.0  # samples a second, and seconds


def no_ground(ground: Ground) -> Ground:
    """Poses are made on the level, which is what a body finds where there is no floor."""
    return ground._replace(tiles=np.full((1, 1), -1, ground.tiles.dtype))


def level_ground(ground: Ground) -> Ground:
    """One triangle round `_MIDDLE`, for gaits, which must keep long arms and what they hold out of the floor."""
    side = 4 * _MIDDLE[0]
    corners = np.array([[(0, 0, 0), (side, 0, 0), (0, side, 0)]], ground.corners.dtype)
    tiles, members = np.zeros((1, 1), ground.tiles.dtype), np.zeros(1, ground.members.dtype)
    return Ground(float(side), tiles, np.arange(2, dtype=ground.starts.dtype), members, corners)


def stand_and_walk(
    album: PoseLibrary, ground: Ground, roles: Sequence[AgentCasting], speeds: Floats, calm: Ints, fps: float
) -> Ints:
    """Each agent's pose on each frame. The roles have the same clips; `speeds` and `calm` are (frames, agents)."""
    scales, lucks = np.array([(role.style.scale, role.style.variation) for role in roles]).T
    idle, seconds = _idle(album, ground, roles[0].clips)
    marks = album.marks(idle)
    rest = rows_of(idle, np.square(marks - marks.mean(axis=0)).sum(axis=1).argmin(keepdims=True))
    kept, nearest = album.thin(idle, np.ones(len(marks), int), _IDLE_POSES)
    levels = [blend(rows_of(idle, kept), rest, np.full((1, 1), level / CALM)) for level in range(CALM)]
    table = np.array([*map(album.add, levels), album.add(rest).repeat(len(kept))], np.int32)
    grain = BLOCK if seconds * fps > 8 * BLOCK else 1  # so that many have the same blocks
    ahead = (lucks * seconds * fps / grain).astype(np.int32) * grain
    loop = nearest[(np.arange(len(speeds) + ahead.max()) / fps / seconds * len(nearest)).astype(int) % len(nearest)]
    poses = table[calm, loop[np.arange(len(speeds), dtype=np.int32)[:, None] + ahead]]
    if len(walkers := np.flatnonzero((np.abs(speeds) > _STIRRING).any(axis=0))):
        stepping = _step(album, ground, roles[0].clips, rest, speeds[:, walkers], scales[walkers], lucks[walkers], fps)
        poses[:, walkers] = np.where(stepping >= 0, stepping, poses[:, walkers])
    return np.asarray(poses)


def _step(
    album: PoseLibrary, ground: Ground, clips: Sequence[GaitClip | CreatureCycle], rest: Channels, speeds: Floats,
    scales: Floats, lucks: Floats, fps: float,
) -> Ints:  # fmt: skip
    """-1 for one who stands."""
    actor, steady = album.actor, np.maximum(smooth(np.abs(speeds), 0.3 * fps), _WALKING)
    if isinstance(actor, Humanoid):
        rungs = np.round(np.log(steady / np.sqrt(scales) / _USUAL) / np.log(_RUNG)).astype(int)
        lowest, rungs = rungs.min(), rungs - rungs.min()
        cycles = [_cycle(actor, ground, clips, _USUAL * _RUNG ** float(lowest + n)) for n in range(rungs.max() + 1)]
    else:
        loops = sorted(
            (loop for loop in clips if isinstance(loop, CreatureCycle) and loop.speed), key=lambda loop: loop.speed
        )
        own = np.array([loop.speed for loop in loops])
        rungs = np.searchsorted(np.sqrt(own[1:] * own[:-1]), steady / scales)
        cycles = [(_resampled(loop.channels, _PHASES), loop.speed * loop.seconds) for loop in loops]
    half = np.full((1, 1), 0.5)
    table = np.array([(album.add(blend(poses, rest, half)), album.add(poses)) for poses, _ in cycles], np.int32)
    gains = speeds / (fps * scales * np.array([stride for _, stride in cycles])[rungs])
    phases = np.round((lucks + gains.cumsum(axis=0) - gains / 2) * _PHASES).astype(int) % _PHASES
    return np.where(np.abs(speeds) > _STIRRING, table[rungs, (np.abs(speeds) > _WALKING).astype(int), phases], -1)


def _resampled(loop: Channels, count: int) -> Channels:
    shares = np.arange(count) / count
    return Channels(normalise(around(loop.rotations, shares)), around(loop.translations, shares))


def _idle(album: PoseLibrary, ground: Ground, clips: Sequence[GaitClip | CreatureCycle]) -> tuple[Channels, float]:
    """Evenly over a loop, and its seconds."""
    actor = album.actor
    if isinstance(actor, Humanoid):
        seconds = actor.blend_space.gaits(_entries(clips)).stance.seconds
        count = max(round(seconds * _IDLE_RATE), 2)
        return from_poses(_rehearse(actor, ground, clips, 0, count, count / seconds)), seconds
    for loop in clips:
        if isinstance(loop, CreatureCycle) and not loop.speed:
            return _resampled(loop.channels, max(round(loop.seconds * _IDLE_RATE), 2)), loop.seconds
    return Channels(np.tile(IDENTITY, (1, len(actor.bones.names), 1)), np.zeros((1, len(actor.bones.names), 3))), 1


def _entries(clips: Sequence[GaitClip | CreatureCycle]) -> tuple[GaitClip, ...]:
    return tuple(clip for clip in clips if isinstance(clip, GaitClip))


def _rehearse(
    actor: Humanoid, ground: Ground, clips: Sequence[GaitClip | CreatureCycle], speed: float, frames: int, fps: float
) -> Poses:
    """A rig's own gait, straight along -Y."""
    times = np.arange(0, frames / fps + 2, STEP)
    track = root_trajectory(_MIDDLE + np.outer(times, (0, -speed, 0)), np.full(len(times), -np.pi / 2))
    gaits = actor.blend_space.gaits(_entries(clips))
    pelvis, turns = perform(ground, actor.rig.body, gaits, GaitStyle(), track, frames, fps, actor.tips)
    return Poses(pelvis - _MIDDLE, turns)


def _cycle(
    actor: Humanoid, ground: Ground, clips: Sequence[GaitClip | CreatureCycle], speed: float
) -> tuple[Channels, float]:
    """Two steps on the spot, from when the left foot passes the right; and how far they go."""
    pelvis, turns = _rehearse(actor, ground, clips, speed, round(_REHEARSAL * _RATE), _RATE)
    pelvis[:, 1] += speed * np.arange(len(pelvis)) / _RATE
    ankles = joint_positions(actor.rig.body.joints, Poses(pelvis, turns[:, : len(JOINTS)]))[:, ANKLE, 1]
    lead = ankles[:, 1] - ankles[:, 0]
    lead -= lead[len(lead) // 2 :].mean()
    rising = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    passes = rising + lead[rising] / (lead[rising] - lead[rising + 1])
    first, last = passes[-2:] if len(passes) > 1 else (len(lead) / 2, len(lead) - 1)
    at = np.linspace(first, last, _PHASES, endpoint=False)
    return from_poses(Poses(sample(pelvis, at), normalise(sample(continuous(turns), at)))), speed * (
        last - first
    ) / _RATE
