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
from ...character.joint_limits import rotation_of
from ...character.skeleton import HEAD, WRIST, Poses
from ...maths.filters import smoothstep
from ...maths.rotations import compose, normalise, rotate
from ...take.holds import holds_of, sides_of
from ..head_turning import with_head_turned
from ..idles.freedom import Room
from ..idles.props import hindrances, props_of
from ..idles.repertoire import ARMS
from ..limbs import UP
from ..locomotion.footsteps import SPEED
from ..model.parameters import parameters
from .arm import Arm
from .context import LayerOrder, SkillContext, pose_of
from .manner import Manner
from .pose_editor import PoseEditor

# Columns of a hand's key: arm lengths from the shoulder; the wrist's radians; and how far a stress has been struck.
_AHEAD, _OUT, _UP, _BEND, _SIDE, _TWIST, _STRUCK = range(7)
_LEAST, _MOST = np.array([(0.22, -0.5, -0.64, -0.5, -0.3, -0.4), (0.72, 0.45, -0.14, 0.4, 0.45, 1.45)])
_OPEN = np.array([0.07, 0.04, 0, 0, 0, 0.2])  # the fitted takes mostly hold an umbrella or a trolley close
_RAISE, _LOWER, _LIFT, _STROKE, _REST = 0.7, 0.9, 0.28, 0.2, (0.5, 2.6)  # seconds
_CLEAR = 0.14  # arm lengths between a hand and the trunk
_ARMED = 0.5  # of a gesture, or a sword would go through its owner
_WALKING = 0.3  # m/s
_FLICK = (10, 10, 0)  # degrees by which the wrist gives with a stress


class _Phrase(NamedTuple):
    sides: tuple[int, ...]  # the leading hand first
    times: Floats  # of its keys, in seconds from the turn's start
    keys: Floats  # (keys, 7)


def _draw(quantiles: Floats, fraction: float) -> float:
    return float(np.interp(fraction, np.linspace(0, 1, len(quantiles)), quantiles))


def _is_armed(context: SkillContext, side: int) -> bool:
    """Whether a hand has a prop, or something long that is part of it."""
    return ARMS[side] in hindrances(context.asset, props_of(context.stay) if context.stay else ())


def _free_hands(context: SkillContext, is_told: bool) -> list[int]:
    """The sides that can gesture, the favoured first. An armed one does only if it must."""
    sides, stay = [favoured := Manner(context).favoured, 1 - favoured], context.stay
    if not stay:
        return sides
    holds = [hold for hold in holds_of(stay.gestures) if hold.start <= context.gesture.start < hold.end]
    sides = [side for side in sides if not any(side in sides_of(hold.taking) for hold in holds)]
    return [side for side in sides if not _is_armed(context, side)] or sides[:is_told]


def _room(context: SkillContext, since: float) -> tuple[float, float]:
    """The metres that a hand may go ahead of the body's middle, and to its side, among people and walls."""
    if not context.stay:
        return math.inf, math.inf
    room = Room(context.stay).at(context.gesture.start + since) * context.body.height / 1.75
    walks = np.interp(since, context.since, context.path[:, SPEED]) > _WALKING  # with someone at its elbow, as a rule
    return room, 0 if walks else room


def _phrases(context: SkillContext) -> Iterator[_Phrase]:
    model, personal = parameters("talk"), context.personal
    draws, own = (np.random.default_rng(int(draw("talk") * 2**53)) for draw in (context.this_time, personal))
    vigour = context.gesture.numbers.get("vigour", 1.0)
    size, tempo, two_handed = own.uniform((0.7, 0.85, 0.15), (1.35, 1.2, 0.6)) * (0.4 + 0.6 * vigour, 1, vigour)
    space, beats = model["hand_spread"], model["beat_spread"]
    home = model["hand"] + _OPEN + 0.45 * space @ own.normal(size=6)
    down = -beats @ beats[_UP] / np.linalg.norm(beats[_UP])  # what goes with a fall of the hand by its usual amount
    free = _free_hands(context, vigour == 1)
    time = 0.0 if draws.random() < vigour else draws.uniform(*_REST)
    while time < context.since.max() and time < max(context.lasts - 2 * _RAISE, 1e-6):
        hands = draws.random()
        sides = free if hands < two_handed else free[-1:] if hands > 0.87 else free[:1]
        end = time + _RAISE + vigour * _draw(model["phrase_seconds"], 0.65 * draws.random())
        middle = home + 0.55 * size * space @ draws.normal(size=6)
        place, times, keys = middle, [time], list[Floats]()
        while not keys or times[-1] < end:
            if keys and draws.random() < 0.55:  # a new thought, in a new place
                place = 0.4 * place + 0.6 * middle + 0.85 * size * space @ draws.normal(size=6)
            stress, period = draws.uniform(0.3, 1), tempo * _draw(model["stroke_seconds"], 0.7 * draws.random())
            stroke = size * stress * (7 * down + 2 * beats @ draws.normal(size=6))
            raised, struck = np.append(place - 0.55 * stroke, -0.3 * stress), np.append(place + 0.45 * stroke, stress)
            keys = keys or [raised]
            lift = max(_LIFT, 1.6 * math.dist(raised[:_BEND], keys[-1][:_BEND])) if len(keys) > 1 else _RAISE
            keys += [raised, struck, np.append(place + 0.3 * stroke, 0.3 * stress)]
            times += (times[-1] + np.cumsum([lift, _STROKE, max(period - _STROKE - _LIFT, 0.08)])).tolist()
        yield _Phrase(tuple(sides), np.array(times), np.array(keys))
        time = times[-1] + _LOWER + draws.uniform(*_REST) * draws.random() / vigour**2


def _within_bounds(context: SkillContext, arm: Arm, keys: Floats, both: bool, room: tuple[float, float]) -> Floats:
    """Keep a hand in the space where people gesture, below the chin, and clear of the other and of neighbours."""
    girth, least, most = context.girth, _LEAST.copy(), _MOST.copy()
    if both:
        least[_OUT] = (0.6 * girth.hand + girth.forearm - abs(arm.shoulder[0])) / arm.length
    most[_UP] = np.clip((girth.chin - arm.shoulder[2] - girth.hand) / arm.length, least[_UP] + 0.2, most[_UP])
    spare = (np.array(room) - (girth.hand, 0.6 * girth.hand + abs(arm.shoulder[0]))) / arm.length
    most[:_UP] = np.clip(spare, (0.42, 0.08), most[:_UP])
    middle, span = (least + most) / 2, (most - least) / 2
    held = middle + span * np.tanh(1.15 * (keys[:, :_STRUCK] - middle) / span)  # softly, so that beats remain
    held[:, _OUT] += 0.4 * context.body.stubbiness
    return np.column_stack([held, keys[:, _STRUCK]])


def _place(arm: Arm, hand: Floats, spread: float) -> None:
    wrist = arm.at(hand[:, _OUT], hand[:, _AHEAD], hand[:, _UP])
    forearm = normalise(wrist - arm.at(0.1, 0, -0.5))
    angles = np.degrees(hand[:, _BEND:_STRUCK]) - np.outer(hand[:, _STRUCK], _FLICK)
    rotation = compose(arm.hand(forearm, arm.sign * np.cross(forearm, UP)), rotation_of(WRIST[arm.side], angles))
    flare = 0.25 + 2 * math.tan(spread) + 0.6 * smoothstep(-2 * hand[:, _OUT])
    arm.place(arm.clear(wrist, rotate(rotation, -UP), _CLEAR), arm.way(flare, -0.5, -1), rotation)


def _eased(times: Floats, keys: Floats, at: Floats) -> Floats:
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(times) - 2)
    fraction = smoothstep((at - times[key]) / (times[key + 1] - times[key]))
    return keys[key] + fraction[:, None] * (keys[key + 1] - keys[key])


@pose_of(TALK, order=LayerOrder.TALK)
def talk(context: SkillContext) -> Poses:
    editor, since = PoseEditor(context), context.since
    arms = Arm(editor, 0), Arm(editor, 1)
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
            own = keys - order * (0.35 * (keys - keys[0]) + (0.04, 0, 0.09, 0, 0, 0.3, 0))
            own = _within_bounds(context, arms[side], own, len(sides) > 1, _room(context, times[0]))
            hands[side, rows] = _eased(times, own, at - 0.06 * order)
            rising, falling = (at - times[0] - 0.1 * order) / _RAISE, 1 + (times[-1] - at - 0.15 * order) / _LOWER
            weights[side, rows] = smoothstep(rising) * smoothstep(falling)
    for arm, hand, weight in zip(arms, hands, weights):
        if weight.any():
            _place(arm, hand, context.body.arm_spread)
            arm.take_over(weight * (_ARMED if context.stay and _is_armed(context, arm.side) else 1), 0.3)

    # The head and the trunk join in, and lead with the side that gestures.
    lean, phase, poses = weights[0] - weights[1], math.tau * context.this_time("talk sway"), editor.poses
    sway, lilt = np.sin(1.3 * since + phase), np.sin(3.1 * since + 3 * phase) * np.sin(0.83 * since + phase)
    head = np.column_stack([5 * stresses + 2.5 * lilt, 2.5 * sway - 2 * lean, 2.5 * lilt * sway])
    spine = np.column_stack([1.8 * stresses + 0.8 * sway, 1.5 * lilt - 4 * lean]) / (1 + context.path[:, SPEED, None])
    head = compose(poses.rotations[:, HEAD], rotation_of(HEAD, head * (1 - 0.5 * context.body.stubbiness)))
    return with_head_turned(context.body, poses, head, np.radians(spine))
