"""Bodies that are not humanoid: their own clips, in step with their travel, tilted to the ground."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...character.rig import Bones, Channels, Placement, Recording, Skin, to_channels
from ...character.skin_extremes import ground_heights
from ...maths.filters import sample, smooth
from ...maths.rotations import IDENTITY, Z, continuous, from_axis_angle, nlerp, normalise, rotate
from ...shot.clock import STEP
from ...shot.model import Clip
from ...world.geometry.ground import Ground
from ..clips.contacts import ground_velocity
from ..clips.loops import around, best_loop, closed, without_lead_in
from .foot_placement import YAW
from .footsteps import SPEED
from .gait import LEAD_IN, GaitStyle

_SAMPLES = 65
_SOLE_POINTS = 48
_LOW = 0.2  # of the skeleton's height: a bone that gets this near the ground is a foot


@dataclass(frozen=True, eq=False)
class CreatureCycle:
    HASH_TAG = "Loop"
    clip: Clip
    seconds: float
    speed: float
    channels: Channels  # closed, and on the spot


@dataclass(frozen=True, eq=False)
class Creature:
    bones: Bones
    placement: Placement
    size: Floats  # width, length and height
    loops: tuple[CreatureCycle, ...]
    soles: Skin  # a few of its lowest points
    reaches: Floats  # bone → how far its own skin lies from its head


def _in_place(recording: Recording, samples: int) -> tuple[Floats, Floats, float, Floats]:
    """Rotations and heads of the best loop without its travel, its seconds, and that travel's velocity."""
    recording = without_lead_in(recording)
    middle = recording.heads.mean(axis=1, keepdims=True)
    first, last = best_loop(recording.heads - middle, recording.rate)
    seconds = max(last - first, 1) / recording.rate
    travel = (middle[last, 0] - middle[first, 0]) * (1, 1, 0)
    heads = closed(recording.heads, first, last, samples)
    if np.hypot(*travel[:2]) > 0.05 * np.ptp(recording.bones.heads, axis=0).max():
        heads -= (heads.mean(axis=(0, 1)) - recording.bones.heads.mean(axis=0)) * (1, 1, 0)
    rotations = normalise(closed(continuous(recording.rotations), first, last, samples))
    return rotations, heads, seconds, travel[:2] / seconds


def _feet(heads: Floats) -> list[Floats]:
    """The paths of the bones that come near the ground and swing the most."""
    low = heads[..., 2].min(axis=0) < heads[..., 2].min() + _LOW * np.ptp(heads[..., 2])
    swings = np.linalg.norm(np.ptp(heads, axis=0), axis=1) * low
    return [heads[:, bone] for bone in np.flatnonzero(swings >= 0.5 * swings.max())]


def _facing(recording: Recording) -> float:
    """The yaw that turns the creature's travel to -Y. In place, feet move backwards while they are lower."""
    _, heads, seconds, travel = _in_place(recording, _SAMPLES)
    if np.hypot(*travel) * seconds < 0.05 * np.ptp(heads, axis=(0, 1)).max():
        travel = np.sum([np.diff(foot[:, :2].T) @ (foot[1:, 2] + foot[:-1, 2]) for foot in _feet(heads)], axis=0)
    yaw = -np.arctan2(travel[0], -travel[1])
    square = np.round(yaw / (np.pi / 2)) * np.pi / 2
    return float(square if abs(yaw - square) < 0.2 else yaw)


def make_creature(bones: Bones, skin: Skin, clips: list[tuple[Clip, Recording]], height: float | None) -> Creature:
    """Stand a skeleton on z = 0, facing -Y, at any `height` in metres, and loop its clips, of which one must move."""
    rotation = from_axis_angle(Z, _facing(next(recording for clip, recording in clips if clip.role != "idle")))
    points = rotate(rotation, skin.points)
    scale = height / np.ptp(points[:, 2]) if height else 1.0
    standing = points[points[:, 2] < points[:, 2].min() + 0.1 * np.ptp(points[:, 2])]
    centre = np.append((standing.min(axis=0) + standing.max(axis=0))[:2] / 2, points[:, 2].min())
    placement = Placement(rotation, float(scale), -centre * scale)
    placed, loops = placement.bones(bones), []
    for clip, recording in clips:
        samples = _SAMPLES if clip.role != "idle" else int(np.clip(30 * len(recording.heads) / recording.rate, 9, 600))
        rotations, heads, seconds, travel = _in_place(placement.recording(recording), samples)
        speed, start = 0.0, 0.0
        if clip.role != "idle":
            feet = _feet(heads)
            speed = max(float(ground_velocity(feet, seconds)[1]), float(np.hypot(*travel)))
            if speed * seconds < 0.02 * scale * np.ptp(points, axis=0).max():
                raise InputError(
                    f"{clip.origin}: '{recording.name}' neither travels nor steps, so it cannot be the {clip.role}. "
                    "Choose a clip that does."
                )
            # Gaits blend in phase if each starts as the same foot, the front left, reaches furthest.
            start = int(min(feet, key=lambda foot: (foot[:, 1] - foot[:, 0]).mean())[:, 1].argmin()) / (samples - 1)
        phases = start + np.linspace(0, 1, samples)
        channels = to_channels(placed, normalise(around(rotations, phases)), around(heads, phases))
        loops.append(CreatureCycle(clip, seconds, speed, channels))
    size = np.append(np.ptp(standing[:, :2], axis=0), np.ptp(points[:, 2])) * scale
    low = np.flatnonzero((points[:, 2] <= centre[2] + 0.02 * np.ptp(points[:, 2])) & (skin.bones >= 0))
    low = low[:: 1 + len(low) // _SOLE_POINTS]
    soles = Skin(placement.points(skin.points[low]), skin.bones[low])
    reaches = skin.reaches(bones) * scale
    return Creature(placed, placement, np.maximum(size, 0.1 * size.max()), tuple(loops), soles, reaches)


def play(
    creature: Creature, loops: list[CreatureCycle], style: GaitStyle, trajectory: Floats, frames: int, fps: float
) -> Channels:
    """Return a creature's channels on each frame, in step with a `root_trajectory`. `loops` has at most one a role."""
    path = sample(trajectory, (LEAD_IN + np.arange(frames + 1) / fps) / STEP)
    # Turning on the spot moves the feet too.
    pace = path[:, SPEED] / style.scale + 0.4 * creature.size[1] * np.abs(np.gradient(path[:, YAW], 1 / fps))
    moving = sorted((loop for loop in loops if loop.speed), key=lambda loop: loop.speed)
    weights = [np.clip((pace - 0.02) / min(0.25, 0.4 * moving[0].speed), 0, 1)]
    for slower, faster in pairwise(moving):
        weights.append(np.clip((pace / np.sqrt(slower.speed * faster.speed) - 0.88) / 0.24, 0, 1))
    weights = [smooth(weight, 0.2 * fps) for weight in weights]
    stride = np.full(len(pace), moving[0].speed * moving[0].seconds)
    for loop, weight in zip(moving[1:], weights[1:]):
        stride += weight * (loop.speed * loop.seconds - stride)
    phase = style.variation + np.cumsum(pace / stride) / fps

    rotations, translations = np.tile(IDENTITY, (len(pace), len(creature.bones.names), 1)), np.zeros(3)
    for loop in loops:
        if not loop.speed:
            when = style.variation + np.arange(len(pace)) * style.tempo / (fps * loop.seconds)
            rotations, translations = around(loop.channels.rotations, when), around(loop.channels.translations, when)
    for loop, weight in zip(moving, weights):
        rotations = nlerp(rotations, around(loop.channels.rotations, phase), weight[:, None])
        translations = translations + weight[:, None, None] * (around(loop.channels.translations, phase) - translations)
    return Channels(continuous(rotations[:frames]), translations[:frames])


def fit_to_ground(ground: Ground, size: Floats, positions: Floats, yaws: Floats, fps: float) -> tuple[Floats, Floats]:
    """Return the (frames,) z and (frames, 2) radians of pitch and roll of a body that spans the ground under it.

    `size` is its width and length, and `positions` (frames, 3) from the world's origin, in metres. `yaws` is the
    heading plus π/2.
    """
    reach = np.array([(0, -size[1], 0), (0, size[1], 0), (size[0], 0, 0), (-size[0], 0, 0)]) / 2
    feet = positions[:, None] + rotate(from_axis_angle(Z, yaws)[:, None], reach)
    front, back, left, right = smooth(ground_heights(ground, feet, 0.35 + float(size[1]) / 2), 0.15 * fps).T
    tilts = np.column_stack([np.arctan2(back - front, size[1]), np.arctan2(right - left, size[0])])
    return (front + back) / 2, np.clip(tilts, (-0.9, -0.35), (0.9, 0.35))
