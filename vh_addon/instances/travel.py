"""Where instances are on each frame, and how far their legs have carried them."""

from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import CharacterAsset
from ..animation.locomotion.creature import Creature, fit_to_ground
from ..base.arrays import Flags, Floats, Ints
from ..behaviour.entries.stances import FALL, FALLING
from ..maths.filters import sample, smooth, smoothstep
from ..maths.rotations import Z, from_axis_angle, rotate
from ..shot.clock import STEP
from ..take.model import Take
from ..take.records import Gesture
from ..world.geometry.ground import drop_to_surface
from .block_table import BlockTable, join, pack

_SMOOTHING = 0.22  # seconds, as for the path that a rig's hips follow
_MARGIN = round(_SMOOTHING / STEP) + 2  # steps
_LYING = np.array([(0, 1.3, 0), (0.3, 1.0, 0), (-0.3, 1.0, 0)])  # metres from the feet: under the back, and each side
_AT_ONCE = 500_000  # agent-frames
_SHUFFLE = 0.15  # metres that the feet go for each radian of a turn on the spot
_FINEST = 2.0**-13  # metres and radians; what is finer would only keep blocks from being still


class Travel(NamedTuple):
    path: BlockTable  # x, y and z from the world's origin, and Euler angles
    speeds: Floats  # (frames, agents), of the feet; negative backwards
    shown: Flags  # (frames, agents)


def moves_at_all(take: Take, agents: Ints) -> Flags:
    """Whether each of these agents ever leaves its first position or heading."""
    moved, first = np.zeros(len(agents), bool), take.present[:, agents].argmax(axis=0)
    place, heading = take.positions[first, agents], take.headings[first, agents]
    for step in range(0, len(take.present), 2):
        away = np.abs(take.positions[step, agents] - place).sum(axis=1) + np.abs(take.headings[step, agents] - heading)
        moved |= take.present[step, agents] & (away > _FINEST)
    return moved


def travel(take: Take, agents: Ints, asset: CharacterAsset, scales: Floats) -> Travel:
    steps, falls = take.frame_steps, _falls(take, agents)
    moving = moves_at_all(take, agents) | np.isin(agents, list(falls))
    speeds, parts = np.zeros((len(steps), len(agents)), np.float32), []
    for columns, walks in ((np.flatnonzero(~moving), False), (np.flatnonzero(moving), True)):
        for some in np.array_split(columns, len(columns) * len(steps) // _AT_ONCE + 1):
            if not len(some):
                continue
            if walks:
                places, speeds[:, some] = _walked(take, agents[some], steps)
            else:
                places = _on_the_floor(take, take.present[:, agents[some]].argmax(axis=0)[None], agents[some])
            rows = np.insert(places, [3, 3], 0, axis=2)
            if isinstance(asset, Creature):
                for own, scale in zip(rows.swapaxes(0, 1), scales[some].tolist()):
                    land = take.world.ground, asset.size * scale, own[:, :3], own[:, 5], take.shot.frame_rate
                    own[:, 2], own[:, 3:5] = fit_to_ground(*land)
            for own, agent in zip(rows.swapaxes(0, 1), agents[some].tolist()) if falls else ():
                if agent in falls:
                    own[:, 3:5] = _tilts_of_the_fallen(take, own, falls[agent])
            parts.append((some, pack((np.round(rows / _FINEST) * _FINEST + 0.0).astype(np.float32), len(steps))))
    return Travel(join(parts), speeds, take.present[:, agents][steps.astype(int)])


def _falls(take: Take, agents: Ints) -> dict[int, list[Gesture]]:
    gestures = {agent: take.gestures.get(agent, ()) for agent in agents.tolist()}
    return {agent: falls for agent, own in gestures.items() if (falls := [g for g in own if g.skill == FALL.name])}


def _tilts_of_the_fallen(take: Take, rows: Floats, falls: list[Gesture]) -> Floats:
    """Poses are made on the level, so the whole body tips to the slope behind its feet as it goes down."""
    times, tilts = np.arange(len(rows)) / take.shot.frame_rate, np.zeros((len(rows), 2))
    for fall in falls:
        feet = rows[min(np.searchsorted(times, fall.start + FALLING[0]), len(rows) - 1)]
        points = feet[:3] + rotate(from_axis_angle(Z, feet[5]), _LYING)
        drop_to_surface(take.world.ground, _LYING[0, 1], points)
        back, left, right = points[:, 2] - feet[2]
        lying = smoothstep((times - fall.start) / FALLING[0]) * smoothstep(1.0 - (times - fall.end) / FALLING[1])
        tilts += np.outer(lying, np.arctan2((back, right - left), (_LYING[0, 1], 2 * _LYING[1, 0])).clip(-0.7, 0.7))
    return tilts


def _on_the_floor(take: Take, steps: Ints, agents: Ints) -> Floats:
    """(…, agents, 4): x, y, z, and the yaw of a body that faces -Y."""
    world, points = take.world, np.ascontiguousarray(take.positions[steps, agents], np.float64)
    drop_to_surface(world.ground, world.limits.step + 2 * world.floors.cell, points.reshape(-1, 3))
    return np.concatenate([points, take.headings[steps, agents][..., None] + np.pi / 2], axis=-1)


def _nearest(flags: Flags) -> Ints:
    """For each of (steps, agents), the nearest step on which the flag is set."""
    every = np.arange(len(flags))[:, None]
    before = np.maximum.accumulate(np.where(flags, every, -2 * len(flags)), axis=0)
    after = np.minimum.accumulate(np.where(flags, every, 3 * len(flags))[::-1], axis=0)[::-1]
    return np.where(every - before <= after - every, before, after).clip(0, len(flags) - 1)


def _walked(take: Take, agents: Ints, steps: Floats) -> tuple[Floats, Floats]:
    """One who is absent waits where it was last, or will be next, so that motion blur sees no leap."""
    present = take.present[:, agents]
    raw = _on_the_floor(take, _nearest(present), agents)
    # Before it comes and after it goes, it is smoothed as if it walked on. Else it would be seen to slow down.
    deltas, walking = np.diff(raw, axis=0), present[1:] & present[:-1]
    deltas = np.take_along_axis(deltas * walking[..., None], _nearest(walking)[..., None], axis=0)
    unbroken = np.pad(deltas, ((_MARGIN + 1, _MARGIN), (0, 0), (0, 0)), "edge").cumsum(axis=0)
    smoothed, own = smooth(unbroken, _SMOOTHING / STEP), slice(_MARGIN, -_MARGIN)
    places = sample(raw + (smoothed - unbroken)[own], steps)
    rates = sample(np.gradient(smoothed, STEP, axis=0)[own] * present[..., None], steps)
    ahead = rates[..., 0] * np.sin(places[..., 3]) - rates[..., 1] * np.cos(places[..., 3])
    speeds = np.hypot(rates[..., 0], rates[..., 1])
    return places, np.where(ahead < -0.5 * speeds, -1, 1) * np.maximum(speeds, _SHUFFLE * np.abs(rates[..., 3]))
