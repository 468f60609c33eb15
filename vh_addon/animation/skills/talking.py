"""A speaker's gestures, in phrases: a hand or two come up, beat with the stresses, hold, and go back to rest.

Where hands go, and the rhythm, are fitted (`fitting/talk.py`). Each turn draws its own phrases, one after another, so
none repeats and a longer turn begins as a shorter one. They depend only on the time, so they work row by row.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import TALK
from ...character.skeleton import CHEST, COLLAR, ELBOW, HEAD, NECK, SHOULDER, SIDES, WRIST, Poses
from ...maths.filters import smoothstep
from ...maths.rotations import rotate
from ..locomotion.footsteps import SPEED
from ..model.parameters import parameters
from .context import LayerOrder, SkillContext, pose_of
from .pose_editor import PoseEditor, vectors

# Columns of a hand's key: arm lengths from the shoulder; the wrist's radians; and how far a stress has been struck.
_AHEAD, _OUT, _UP, _BEND, _SIDE, _TWIST, _STRUCK = range(7)
_LEAST, _MOST = np.array([(0.22, -0.5, -0.68, -0.5, -0.3, -0.4), (0.72, 0.45, -0.14, 0.4, 0.45, 1.45)])
_OPEN = np.array([0.06, 0.04, -0.04, 0, 0, 0.2])  # the fitted takes mostly hold an umbrella or a trolley close
_RAISE, _LOWER, _LIFT, _STROKE, _REST = 0.7, 0.9, 0.28, 0.2, (0.5, 2.6)  # seconds
_CLEAR = 0.012  # of the height, between a hand and the trunk


class _Phrase(NamedTuple):
    sides: tuple[int, ...]  # the leading hand first
    times: Floats  # of its keys, in seconds from the turn's start
    keys: Floats  # (keys, 7)


def _draw(quantiles: Floats, fraction: float) -> float:
    return float(np.interp(fraction, np.linspace(0, 1, len(quantiles)), quantiles))


def _phrases(context: SkillContext) -> Iterator[_Phrase]:
    model, personal, numbers = parameters("talk"), context.personal, context.gesture.numbers
    draws, own = (np.random.default_rng(int(draw("talk") * 2**53)) for draw in (context.this_time, personal))
    vigour = numbers.get("vigour", 1.0)
    size, tempo, two_handed = own.uniform((0.7, 0.85, 0.15), (1.35, 1.2, 0.6)) * (0.4 + 0.6 * vigour, 1, vigour)
    space, beats = model["hand_spread"], model["beat_spread"]
    home, leading = model["hand"] + _OPEN + 0.45 * space @ own.normal(size=6), int(personal("left-handed") >= 1 / 9)
    down = -beats @ beats[_UP] / np.linalg.norm(beats[_UP])  # what goes with a fall of the hand by its usual amount
    free = [side for side in (leading, 1 - leading) if numbers.get(("left", "right")[side], 1)]
    time = 0.0 if draws.random() < vigour else draws.uniform(*_REST)
    while time < context.since.max() and time < max(context.lasts - 2 * _RAISE, 1e-6):
        hands = draws.random()
        sides = free if hands < two_handed else free[-1:] if hands > 0.87 else free[:1]
        end = time + _RAISE + vigour * _draw(model["phrase_seconds"], 0.65 * draws.random())
        middle = home + 0.55 * size * space @ draws.normal(size=6)
        place, times, keys = middle, [time], list[Floats]()
        while not keys or times[-1] < end:
            if keys and draws.random() < 0.55:  # a new thought, in a new place
                place = 0.4 * place + 0.6 * middle + 0.6 * size * space @ draws.normal(size=6)
            stress, period = draws.uniform(0.3, 1), tempo * _draw(model["stroke_seconds"], 0.7 * draws.random())
            stroke = size * stress * (5 * down + 1.5 * beats @ draws.normal(size=6))
            raised, struck = np.append(place - 0.55 * stroke, -0.3 * stress), np.append(place + 0.45 * stroke, stress)
            keys = keys or [raised]
            lift = max(_LIFT, 1.6 * math.dist(raised[:_BEND], keys[-1][:_BEND])) if len(keys) > 1 else _RAISE
            keys += [raised, struck, np.append(place + 0.3 * stroke, 0.3 * stress)]
            times += (times[-1] + np.cumsum([lift, _STROKE, max(period - _STROKE - _LIFT, 0.08)])).tolist()
        yield _Phrase(tuple(sides), np.array(times), np.array(keys))
        time = times[-1] + _LOWER + draws.uniform(*_REST) * draws.random() / vigour**2


def _clear_of_the_body(context: SkillContext, keys: Floats, both: bool, length: float) -> Floats:
    """Keep the wrist and forearm in front of the trunk, the hand below the chin, and two hands apart."""
    body, rig = context.body, context.asset.rig
    girth, shoulder = rig.girth.scaled(body.height / rig.body.height), body.joints[SHOULDER[0]]
    keys = keys.copy()
    middle, span = (_LEAST + _MOST) / 2, (_MOST - _LEAST) / 2
    keys[:, :_STRUCK] = middle + span * np.tanh(1.15 * (keys[:, :_STRUCK] - middle) / span)  # softly, so beats remain
    gap, half = girth.forearm + _CLEAR * body.height, shoulder[0] / length
    inmost = (0.75 * girth.hand + gap) / length - half if both else -0.6 * half
    keys[:, _OUT] = np.maximum(keys[:, _OUT], inmost) + 0.35 * body.stubbiness
    keys[:, _UP] = np.minimum(keys[:, _UP], (girth.chin - shoulder[2] - girth.hand) / length)
    for key in keys:
        for _ in range(12):
            wrist = shoulder + length * np.array([key[_OUT], -key[_AHEAD], key[_UP]])
            elbow = shoulder + 0.5 * length * np.array([math.sin(body.arm_spread + 0.15), 0.4 - key[_AHEAD], -1])
            points = wrist + np.outer((0, 0.4), elbow - wrist) - (0, girth.axis, 0)
            if all(math.hypot(x, y) > girth.radius(z, math.atan2(x, -y)) + gap for x, y, z in points.tolist()):
                break
            key[_AHEAD : _OUT + 1] += 0.035, 0.025
    return keys


def _eased(times: Floats, keys: Floats, at: Floats) -> Floats:
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(times) - 2)
    fraction = smoothstep((at - times[key]) / (times[key + 1] - times[key]))
    return keys[key] + fraction[:, None] * (keys[key + 1] - keys[key])


@pose_of(TALK, order=LayerOrder.TALK)
def talk(context: SkillContext) -> Poses:
    body, since = context.body, context.since
    length = float(np.linalg.norm(np.diff(body.joints[[SHOULDER[0], ELBOW[0], WRIST[0]]], axis=0), axis=1).sum())
    hands, weights, stresses = np.zeros((2, len(since), 7)), np.zeros((2, len(since))), np.zeros(len(since))
    hands[:, :, :_STRUCK] = parameters("talk")["hand"]
    for sides, times, keys in _phrases(context):
        if not len(rows := np.flatnonzero((since >= times[0]) & (since < times[-1] + _LOWER))):
            continue
        at = since[rows]
        stresses[rows] = _eased(times, keys, at)[:, _STRUCK] * smoothstep((at - times[0]) / _RAISE)
        stresses[rows] *= smoothstep(1 + (times[-1] - at) / _LOWER)
        for order, side in enumerate(sides):
            # The second hand follows a little late, lower, and does less.
            own = keys - order * (0.35 * (keys - keys[0]) + (0.02, 0, 0.06, 0, 0, 0.2, 0))
            own = _clear_of_the_body(context, own, len(sides) > 1, length)
            hands[side, rows] = _eased(times, own, at - 0.06 * order)
            rising, falling = (at - times[0] - 0.1 * order) / _RAISE, 1 + (times[-1] - at - 0.15 * order) / _LOWER
            weights[side, rows] = smoothstep(rising) * smoothstep(falling)

    editor, still = PoseEditor(context), 1 - 0.6 * smoothstep(context.path[:, SPEED])
    lean, phase = weights[0] - weights[1], math.tau * context.this_time("talk sway")
    sway, lilt = np.sin(1.3 * since + phase), np.sin(3.1 * since + 3 * phase) * np.sin(0.83 * since + phase)
    # A hand that rests elsewhere would be dragged by the trunk, so that joins in by little unless both are up.
    editor.curve_spine(still * stresses * (0.8 + 1.5 * weights.min(axis=0)), still * 0.7 * lean, -still * 2 * lean)
    for joint in (NECK, HEAD):
        editor.add(joint, 2.6 * stresses + 1.2 * lilt, 1.3 * sway - 0.8 * lean, 1.2 * lilt * sway + lean)
    for side in np.flatnonzero(weights.any(axis=1)).tolist():
        hand, weight, sign = hands[side], weights[side], SIDES[side]
        editor.add(COLLAR[side], side=weight * (2 - 2 * hand[:, _STRUCK]))
        chest, (ahead, out, up) = editor.rotation(CHEST), length * hand[:, :_BEND].T
        wrist = editor.joints[:, SHOULDER[side]] + rotate(chest, vectors(ahead, sign * out, up))
        flare = 0.3 + 2 * math.tan(body.arm_spread) + np.maximum(-1.5 * hand[:, _OUT], 0)
        editor.reach(side, wrist, rotate(chest, vectors(-0.5, sign * flare, -1)), weight)
        bend, tilt, twist = np.degrees(hand[:, _BEND:_STRUCK].T)
        editor.set(WRIST[side], bend - 12 * hand[:, _STRUCK], tilt, twist, weight)
    return editor.poses
