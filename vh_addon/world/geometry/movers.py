"""Where each object is over time, and where it rests long enough to close a route."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...shot.model import Shot
from ...shot.things import USER, Thing
from .replay_paths import follow
from .scenery import ObjectTrack, Scenery

_SAMPLE = 0.05
_LEAST_REST = 1.5  # seconds; people wait out or step round a shorter stop
_AT_REST = 0.02  # metres
_TURN_TIME = 0.5
_FORESEEN = 10.0  # seconds past the last frame


@dataclass(frozen=True)
class Mover:
    thing: Thing  # made up for an animated object that the shot does not name
    track: ObjectTrack


class RestingObstacle(NamedTuple):
    mover: int
    shape: Floats  # as in `areas`, in Blender's axes
    bottom: float
    top: float
    start: float  # seconds
    end: float


def find_movers(shot: Shot, scenery: Scenery) -> tuple[Mover, ...]:
    """List the shot's things in order, then whatever else moves in the scene, then the camera if it is the user."""
    tracks = {track.name: track for track in scenery.tracks}
    things = [_with_knob(thing, scenery) for thing in shot.things]
    named = [Mover(thing, tracks[thing.object] if thing.object else _keyed(thing, shot)) for thing in things]
    taken = {thing.object for thing in shot.things}
    others = [Mover(Thing(name, name), track) for name, track in tracks.items() if name not in taken]
    if scenery.camera and shot.camera_calls:
        others.append(Mover(Thing(USER, scenery.camera.name, kind=USER), scenery.camera))
    return (*named, *others)


def _with_knob(thing: Thing, scenery: Scenery) -> Thing:
    if thing.door and thing.name in scenery.knobs:
        return replace(thing, door=replace(thing.door, knob=tuple(scenery.knobs[thing.name].tolist())))
    return thing


def _keyed(thing: Thing, shot: Shot) -> ObjectTrack:
    if thing.replay:
        times = np.arange(shot.earliest, shot.seconds + _FORESEEN, _SAMPLE)
        trail = thing.replay.trails[0]
        centres, yaws, there = follow(thing.replay, trail, times, shot.frame_range.start, shot.frame_rate)
        return ObjectTrack(thing.name, times, centres, yaws, np.tile(thing.size, (len(times), 1)), there, thing.round)
    moments = (np.array([key.frame for key in thing.keys], float) - shot.frame_range.start) / shot.frame_rate
    points = np.array([key.at for key in thing.keys], float)
    times = np.arange(shot.earliest, min(max(moments[-1], 0), shot.seconds + _FORESEEN) + 2 * _SAMPLE, _SAMPLE)
    centres = np.column_stack([np.interp(times, moments, axis) for axis in points.T])
    keyed = [(moment, math.radians(key.turn)) for moment, key in zip(moments, thing.keys) if key.turn is not None]
    yaws = np.interp(times, *zip(*keyed)) if keyed else _facing_travel(centres)
    sizes, present = np.tile(np.array(thing.size, float), (len(times), 1)), np.ones(len(times), np.bool_)
    return ObjectTrack(thing.name, times, centres, yaws, sizes, present, thing.round, pivot=(-thing.size[0] / 2, 0))


def _facing_travel(centres: Floats) -> Floats:
    travel = np.diff(centres[:, :2], axis=0)
    moving = np.flatnonzero(np.hypot(*travel.T) > 1e-6)
    if not len(moving):
        return np.zeros(len(centres))
    # A box that backs up does not spin round.
    yaws = np.unwrap(np.arctan2(travel[moving, 1], travel[moving, 0]), period=math.pi)
    spread = round(_TURN_TIME / _SAMPLE)
    held = np.interp(np.arange(-spread, len(centres) + spread), moving, yaws)
    return np.convolve(held, np.full(2 * spread + 1, 1 / (2 * spread + 1)), "valid")


def find_rests(movers: tuple[Mover, ...]) -> tuple[RestingObstacle, ...]:
    """List the spans, in seconds, in which a solid object stands still for long enough to close a route."""
    rests = []
    for number, mover in enumerate(movers):
        track = mover.track
        if not (track.solid and mover.thing.active):
            continue
        poses = np.column_stack([track.centres, track.yaws * track.sizes[:, :2].max() / 2, track.present]).tolist()
        first = 0
        for last in range(1, len(poses) + 1):
            if last < len(poses) and math.dist(poses[last], poses[first]) < _AT_REST:
                continue
            end = track.times[last] if last < len(poses) else math.inf
            if track.present[first] and end - track.times[first] >= _LEAST_REST:
                (x, y, z), size, yaw = track.centres[first], track.sizes[first], track.yaws[first]
                shape = np.array([x, y, *size[:2] / 2, math.cos(yaw), math.sin(yaw), track.round])
                rests.append(RestingObstacle(number, shape, z, z + size[2], track.times[first], end))
            first = last
    return tuple(rests)
