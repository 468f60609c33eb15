"""A foot's motion: it rolls on each footprint without slipping, and swings to the next clear of the ground."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..world.ground import Ground
from . import cycles, footing
from .curves import blur, cover, ease, whipping
from .cycles import Blend
from .footsteps import Footsteps
from .rotations import X, Z, about, angles, arc, compose, mix, rotate
from .sole import Sole

_UP = np.array([0.0, 0, 1])
_CLEARANCE, _MAY_DIG = 0.025, 0.005
_HIGHEST_HEEL, _MOST_HEEL_RISE = np.radians([65, 32])
_TOES_FIRST = np.radians(17)  # how a foot lands on the stair below
_SKIM = 0.023  # metres: a sole that travels any lower than this seems to slide
_SPRING_SECONDS = 0.035  # to rise that far
_BRIEFEST_HANDOVER = 0.04  # seconds on both feet, below which a brisk step is a running one
_BRISK = 0.55  # as a Froude number


class Leg(NamedTuple):
    side: int
    sole: Sole
    length: float  # as far as it reaches in comfort
    calm: Floats  # the acceleration that looks natural at each sample
    hips: Floats  # (samples, 3): where its hip would be if it could always reach


class Foot(NamedTuple):
    ankle: Floats  # (samples, 3)
    turn: Floats  # (samples, 4)
    toe_turn: Floats
    yaw: Floats
    knee_yaw: Floats
    swing: Floats  # the share of its swing; 0 on the ground


def between_feet(steps: Footsteps, times: Floats, column: int) -> Floats:
    """The mean of one column of the footprints that the two feet are on, or between."""
    mean = np.zeros(len(times))
    for own in (steps.feet == 0, steps.feet == 1):
        values = steps.prints[own, column]
        knots = np.column_stack([steps.lifts[own], steps.lands[own]]).ravel()
        mean += np.interp(times, knots, np.append(values[0], np.repeat(values, 2)[:-1])) / 2
    return mean


def move_foot(
    ground: Ground, leg: Leg, steps: Footsteps, blend: Blend, scale: float, times: Floats, digging: Floats | None = None
) -> Foot:
    """`digging` is how deep the shin went into the ground on an earlier try; the heel rises to lift it out."""
    own, sole = steps.feet == leg.side, leg.sole
    lifts, lands, prints = np.append(steps.lifts[own], times[-1] + 1e3), steps.lands[own], steps.prints[own]
    last = np.searchsorted(lands, times, side="right") - 1
    following = np.minimum(last + 1, len(lands) - 1)
    swing = np.maximum(times - lifts[last + 1], 0) / np.abs(lands[following] - lifts[last + 1])
    curves = blend.foot(leg.side, _stance_phase(times, lands, lifts, last) + np.minimum(swing, 1 - 1e-9))
    curves[:, [cycles.LIFT, cycles.ASIDE]] *= scale
    rate, pitches = 1 / (times[1] - times[0]), [cycles.PITCH, cycles.TOE_PITCH]
    snapping = whipping(curves[:, :1] * np.ptp(sole.outline[..., 1]), 0.6 * leg.calm, rate)[:, None]
    curves[:, pitches] += snapping * (blur(curves[:, pitches], 0.12 * rate) - curves[:, pitches])

    # How much each step climbs beyond what the slopes of its two footprints explain: stairs and kerbs.
    moves = np.diff(prints[:, :3], axis=0, prepend=prints[:1, :3])
    slopes = prints[:, footing.RISE_X :]
    sloped = (moves[:, :2] * (slopes + np.roll(slopes, 1, axis=0)) / 2).sum(axis=1)
    rolling = 0.05 + 0.08 * np.maximum(np.hypot(moves[:, 0], moves[:, 1]) - 1.8, 0)  # a long stride spans more bumps
    stairs = np.sign(moves[:, 2]) * ease((np.abs(moves[:, 2] - sloped) - rolling) / 0.08)
    climb, descent = np.maximum(stairs, 0)[following], np.maximum(-stairs, 0)[following]
    progress = curves[:, cycles.PROGRESS]
    flight = prints[last, :3] + moves[following] * progress[:, None] + np.outer(curves[:, cycles.LIFT], _UP)
    jerking = np.zeros(len(lands))  # for each whole swing, so that calming it adds no bump of its own
    np.maximum.at(jerking, last, whipping(flight, leg.calm, rate) * (swing > 0))
    progress = progress + jerking[last] * (ease(swing) - progress)
    arch = np.sin(np.pi * swing) ** 1.5 * blur(curves[:, cycles.LIFT], 0.15 * rate)
    curves[:, cycles.LIFT] += jerking[last] * (arch - curves[:, cycles.LIFT])
    skim = min(_SKIM, 0.1 * leg.length)
    highest = max(0.055 * leg.length, 1.1 * skim)  # a short leg has no room to fold further
    spring = np.minimum(skim * _spring(steps, leg, times, last, swing), highest)
    curves[:, cycles.LIFT] = np.sqrt(np.hypot(curves[:, cycles.LIFT] ** 2, spring**2))  # a smooth maximum
    onward = progress + climb * (ease((swing - 0.08) / 0.92) - progress) + descent * (ease(swing / 0.92) - progress)
    upward = progress + climb * (ease(swing / 0.7) - progress) + descent * (ease((swing - 0.25) / 0.75) - progress)
    base = prints[last, :3] + moves[following] * np.stack([onward, onward, upward], axis=1)

    turned = ease(swing)
    yaw = prints[last, footing.YAW] + turned * (prints[following, footing.YAW] - prints[last, footing.YAW])
    tilts = arc(_UP, np.insert(-slopes, 2, 1, axis=1))
    plane = compose(mix(tilts[last], tilts[following], turned), about(Z, yaw))

    on_stairs = np.interp(times, lands, np.abs(stairs))
    pitch = curves[:, cycles.PITCH]
    pitch = pitch * np.where(pitch < 0, 1 - np.minimum(2 * on_stairs, 1), 1 - 0.3 * on_stairs)
    settling = 1 - ease((times - lands[last]) / 0.2)
    reaching = descent * ease(swing / 0.7) + np.maximum(-stairs, 0)[last] * settling
    pitch += reaching * np.maximum(_TOES_FIRST - pitch, 0)

    def rolled(pitch: Floats) -> tuple[Floats, Floats]:
        toe_pitch = sole.toe_pitch(pitch, curves[:, cycles.TOE_PITCH] + np.minimum(pitch - curves[:, cycles.PITCH], 0))
        ankle = base + rotate(plane, sole.ankle_at(pitch, toe_pitch) + np.outer(curves[:, cycles.ASIDE], (1, 0, 0)))
        return ankle + np.outer(curves[:, cycles.LIFT], _UP), toe_pitch

    # A trailing leg that falls short rises on its toes before it pulls the pelvis down.
    away, tried = leg.hips - rolled(pitch)[0], 0.3
    short = np.linalg.norm(away, axis=1) - leg.length
    gain = np.maximum(short + leg.length - np.linalg.norm(leg.hips - rolled(pitch + tried)[0], axis=1), 0.01) / tried
    trailing = ease(-rotate(about(Z, -yaw), away)[:, 1] / (0.15 * leg.length)) * (1 - ease(swing / 0.4)) * (pitch >= 0)
    rise = np.clip(short / gain, 0, np.clip(_HIGHEST_HEEL - pitch, 0, _MOST_HEEL_RISE)) * trailing
    pitch = pitch + blur(cover(rise, 0.04 * rate), 0.08 * rate)
    if digging is not None:
        lever = np.maximum((rolled(pitch + tried)[0] - rolled(pitch)[0])[:, 2] / tried, 0.02)
        pitch = pitch + cover(np.clip((digging - _MAY_DIG) / lever, 0, _MOST_HEEL_RISE), 0.1 * rate)
    ankle, toe_pitch = rolled(pitch)
    free = compose(plane, angles(roll=curves[:, cycles.ROLL], yaw=curves[:, cycles.YAW]))
    turn, toe_turn = compose(free, about(X, pitch)), compose(free, about(X, toe_pitch))

    tops = np.maximum(prints[last, 2], prints[following, 2]) + 0.36
    low = min(0.6 * leg.length, 0.5)
    margins = _CLEARANCE * np.sin(np.pi * swing) ** 2 * (low + (1 - low) * on_stairs)
    margins = np.maximum(margins, np.minimum(spring, skim))
    ankle[:, 2] += footing.lift_needed(ground, _underside(sole, ankle, turn, toe_turn), tops, margins, swing)
    return Foot(ankle, turn, toe_turn, yaw, curves[:, cycles.KNEE_YAW], swing)


def _spring(steps: Footsteps, leg: Leg, times: Floats, last: Ints, swing: Floats) -> Floats:
    """A running foot's least height: 1 as its swing starts and ends, and 2 in between. A walking one's is 0.

    So it rises before it travels, and stops before it comes down. Both happen within its stance, where they cost the
    swing no time and the leg no reach.
    """
    own = np.flatnonzero(steps.feet == leg.side)
    lengths = np.hypot(*np.diff(steps.prints[:, :2], axis=0).T)
    brisk = lengths > _BRISK * np.sqrt(9.81 * leg.length) * np.diff(steps.lands)
    running = np.append(steps.lifts[1:] - steps.lands[:-1] < _BRIEFEST_HANDOVER * brisk, False)  # after each landing
    running[:2] = False
    following = own[np.minimum(last + 1, len(own) - 1)]
    landed, lifts, lands = steps.lands[own[last]], steps.lifts[following], steps.lands[following]
    seconds = np.minimum(_SPRING_SECONDS, 0.25 * np.abs(lifts - landed))

    def risen(since: Floats) -> Floats:
        return 2 * ease(0.5 + 0.5 * since / seconds)

    leaving, landing = running[following - 1] & (last + 1 < len(own)), running[following]
    aloft = leaving + ease(swing) * (1.0 * landing - leaving)
    settling = running[own[last]] * risen(landed - times)
    return settling + aloft * risen(np.minimum(times - lifts, lands - times))


def _stance_phase(times: Floats, lands: Floats, lifts: Floats, last: Ints) -> Floats:
    """0 to 1 from landing to lift-off. In a long stand the foot settles, waits flat, then peels off."""
    since, until, length = times - lands[last], np.maximum(lifts[last + 1] - times, 0), lifts[last + 1] - lands[last]
    usual, flat = np.minimum(length, 1.0), 0.35
    return np.minimum(since / usual, flat) + np.maximum(1 - flat - until / usual, 0)


def _underside(sole: Sole, ankle: Floats, turn: Floats, toe_turn: Floats) -> Floats:
    """(samples, 8, 3): the sole's outline, as posed."""
    outline = np.insert(sole.outline.reshape(8, 2), 2, 0, axis=1)
    ball, joint = np.array([0, *sole.ball]), np.array([0, 0, sole.ankle])
    on_toes = outline[:, 1] < ball[1]
    carried = rotate(turn[:, None], np.where(on_toes[:, None], ball, outline) - joint)
    return ankle[:, None] + carried + rotate(toe_turn[:, None], (outline - ball) * on_toes[:, None])
