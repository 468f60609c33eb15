"""Standing, walking and running as poses: a loop of standing by the clock, and a cycle for each speed by distance."""

from collections.abc import Sequence

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting
from ..animation.clips.blend_space import GaitClip
from ..animation.clips.loops import around
from ..animation.locomotion.creature import CreatureCycle
from ..animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from ..base.arrays import Floats, Ints
from ..character.rig import Channels
from ..character.skeleton import ANKLE, Poses, joint_positions
from ..maths.filters import sample, smooth
from ..maths.rotations import IDENTITY, continuous, normalise
from ..shot.clock import STEP
from ..world.geometry.ground import Ground
from .block_table import BLOCK
from .pose_library import PoseLibrary, blend, from_poses, rows_of

CALM = 3  # levels between standing at ease and holding still for a skill
_PHASES = 32
_USUAL, _FASTER = 1.2, 1.3  # m/s, and the factor between the speeds of cycles
_STIRRING, _WALKING = 0.05, 0.18  # m/s
_IDLE_RATE, _IDLE_POSES = 12, 32
_MIDDLE = np.array([256.0, 256.0, 0.0])
_RATE, _SAMPLED = 48, 6.0  # samples a second, and seconds

_Clips = Sequence[GaitClip | CreatureCycle]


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
    library: PoseLibrary, ground: Ground, castings: Sequence[AgentCasting], speeds: Floats, calm: Ints, fps: float
) -> Ints:
    """Return each agent's pose on each frame, as `speeds` and `calm` are laid out. All must have the same clips."""
    scales, variations = np.array([(casting.style.scale, casting.style.variation) for casting in castings]).T
    clips = castings[0].clips
    idle, seconds = _idle(library, ground, clips)
    landmarks = library.landmarks(idle)
    rest = rows_of(idle, np.square(landmarks - landmarks.mean(axis=0)).sum(axis=1).argmin(keepdims=True))
    kept, nearest = library.thin(idle, np.ones(len(landmarks), int), _IDLE_POSES)
    levels = [blend(rows_of(idle, kept), rest, np.full((1, 1), level / CALM)) for level in range(CALM)]
    table = np.array([*map(library.add, levels), library.add(rest).repeat(len(kept))], np.int32)
    grain = BLOCK if seconds * fps > 8 * BLOCK else 1  # so that many have the same blocks
    ahead = (variations * seconds * fps / grain).astype(np.int32) * grain
    loop = nearest[(np.arange(len(speeds) + ahead.max()) / fps / seconds * len(nearest)).astype(int) % len(nearest)]
    poses = table[calm, loop[np.arange(len(speeds), dtype=np.int32)[:, None] + ahead]]
    if len(walkers := np.flatnonzero((np.abs(speeds) > _STIRRING).any(axis=0))):
        stepping = _step(library, ground, clips, rest, speeds[:, walkers], scales[walkers], variations[walkers], fps)
        poses[:, walkers] = np.where(stepping >= 0, stepping, poses[:, walkers])
    return np.asarray(poses)


def _step(
    library: PoseLibrary, ground: Ground, clips: _Clips, rest: Channels, speeds: Floats,
    scales: Floats, variations: Floats, fps: float,
) -> Ints:  # fmt: skip
    """Return (frames, agents) poses of stepping, and -1 for one who stands."""
    asset, steady = library.asset, np.maximum(smooth(np.abs(speeds), 0.3 * fps), _WALKING)
    if isinstance(asset, Humanoid):
        bands = np.round(np.log(steady / np.sqrt(scales) / _USUAL) / np.log(_FASTER)).astype(int)
        lowest, bands = bands.min(), bands - bands.min()
        cycles = [_cycle(asset, ground, clips, _USUAL * _FASTER ** float(lowest + n)) for n in range(bands.max() + 1)]
    else:
        loops = [loop for loop in clips if isinstance(loop, CreatureCycle) and loop.speed]
        loops.sort(key=lambda loop: loop.speed)
        own = np.array([loop.speed for loop in loops])
        bands = np.searchsorted(np.sqrt(own[1:] * own[:-1]), steady / scales)
        cycles = [(_resampled(loop.channels, _PHASES), loop.speed * loop.seconds) for loop in loops]
    half = np.full((1, 1), 0.5)
    table = np.array([(library.add(blend(poses, rest, half)), library.add(poses)) for poses, _ in cycles], np.int32)
    gains = speeds / (fps * scales * np.array([stride for _, stride in cycles])[bands])
    phases = np.round((variations + gains.cumsum(axis=0) - gains / 2) * _PHASES).astype(int) % _PHASES
    return np.where(np.abs(speeds) > _STIRRING, table[bands, (np.abs(speeds) > _WALKING).astype(int), phases], -1)


def _resampled(loop: Channels, count: int) -> Channels:
    phases = np.arange(count) / count
    return Channels(normalise(around(loop.rotations, phases)), around(loop.translations, phases))


def _idle(library: PoseLibrary, ground: Ground, clips: _Clips) -> tuple[Channels, float]:
    """Return poses spread evenly over a loop of standing, and its seconds."""
    asset = library.asset
    if isinstance(asset, Humanoid):
        seconds = asset.blend_space.gaits(clips).stance.seconds
        count = max(round(seconds * _IDLE_RATE), 2)
        return from_poses(_straight_gait(asset, ground, clips, 0, count, count / seconds)), seconds
    for loop in clips:
        if isinstance(loop, CreatureCycle) and not loop.speed:
            return _resampled(loop.channels, max(round(loop.seconds * _IDLE_RATE), 2)), loop.seconds
    return Channels(np.tile(IDENTITY, (1, len(asset.bones.names), 1)), np.zeros((1, len(asset.bones.names), 3))), 1


def _straight_gait(asset: Humanoid, ground: Ground, clips: _Clips, speed: float, frames: int, fps: float) -> Poses:
    """A rig's own gait, straight along -Y."""
    times = np.arange(0, frames / fps + 2, STEP)
    trajectory = root_trajectory(_MIDDLE + np.outer(times, (0, -speed, 0)), np.full(len(times), -np.pi / 2))
    gaits = asset.blend_space.gaits(clips)
    pelvis, rotations = pose_gait(ground, asset.rig.body, gaits, GaitStyle(), trajectory, frames, fps, asset.extremes)
    return Poses(pelvis - _MIDDLE, rotations)


def _cycle(asset: Humanoid, ground: Ground, clips: _Clips, speed: float) -> tuple[Channels, float]:
    """Two steps on the spot, from when the left foot passes the right; and how far they go."""
    pelvis, rotations = _straight_gait(asset, ground, clips, speed, round(_SAMPLED * _RATE), _RATE)
    pelvis[:, 1] += speed * np.arange(len(pelvis)) / _RATE
    ankles = joint_positions(asset.rig.body.joints, Poses(pelvis, rotations))[:, ANKLE, 1]
    lead = ankles[:, 1] - ankles[:, 0]
    lead -= lead[len(lead) // 2 :].mean()
    rising = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    passes = rising + lead[rising] / (lead[rising] - lead[rising + 1])
    first, last = passes[-2:] if len(passes) > 1 else (len(lead) / 2, len(lead) - 1)
    at = np.linspace(first, last, _PHASES, endpoint=False)
    poses = Poses(sample(pelvis, at), normalise(sample(continuous(rotations), at)))
    return from_poses(poses), speed * (last - first) / _RATE
