"""Skills of the arms and the head, which go with any stance or gait, and the limits of joints."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.statuses import done_where
from ...shot import operations
from ...shot.joints import ARM, HIPS, LEG, ROOT, KeyPoses, limits_with
from ...take.joint_demands import LEAD, demands
from ...take.records import ARMS, BODY, HEAD, LEFT_ARM, LEGS, NODDING, RIGHT_ARM, TALKING
from ..parameters import Number, Target, Word
from ..registry import action, controller
from ..word_parameters import SkillName
from .movement import angles_of, lengths

if TYPE_CHECKING:
    from ...crowd.crowd import Crowd
    from ...crowd.memory import Memo

_EYES, _SIGN = 1.6, 1.3  # metres above the floor at which one looks at a person, and at a place
_LOOKING_AROUND = 65.0  # degrees each way
_STANDING = 0.15  # m/s
_LONGEST_TURN = 2.5  # seconds; a target that circles, or an order beside this one, may keep one from coming round
_GROUPS = {
    **{f"{side}_{joint}": part for side, part in (("l", LEFT_ARM), ("r", RIGHT_ARM)) for joint in ARM},
    **{f"{side}_{joint}": LEGS for side in "lr" for joint in LEG},
    "vc4": HEAD,
    "skullbase": HEAD,
    ROOT: LEGS,
    HIPS: LEGS,
}


def _times(default: float) -> Number:
    return Number("How often", least=0, most=1e6, default=default)


def _cycle(default: float, least: float) -> Number:
    return Number("Seconds for one", unit="s", least=least, most=60, default=default)


def _seconds(default: float) -> Number:
    return Number("How long", unit="s", least=0, default=default)


def _rounds(
    crowd: Crowd, agents: Ints, skill: str, parts: tuple[str, ...], times: Floats, cycle: Floats, memo: Memo,
    lead: float = LEAD, **numbers: Floats | float,
) -> Ints:  # fmt: skip
    times = np.round(times)
    lasts = np.where(times > 0, lead + times * cycle, 0.0)
    since = crowd.gestures.perform(
        agents, skill, parts, memo, lasts=lasts, ready=True, target=None, detail=None, times=times, cycle=cycle,
        **numbers,
    )  # fmt: skip
    return done_where(since >= lasts)


@action(hand=Word("Which hand", choices=tuple(ARMS), default="right"), times=_times(3), cycle=_cycle(0.6, 0.3))
def wave(crowd: Crowd, agents: Ints, hand: str, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Raise a hand and wave it."""
    return _rounds(crowd, agents, "wave", ARMS[hand], times, cycle, memo)


@action(times=_times(5), cycle=_cycle(0.4, 0.25))
def clap(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Clap one's hands."""
    return _rounds(crowd, agents, "clap", ARMS["both"], times, cycle, memo)


@action(times=_times(3), cycle=_cycle(0.65, 0.4))
def cheer(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Throw both arms up."""
    return _rounds(crowd, agents, "cheer", ARMS["both"], times, cycle, memo)


@action(times=_times(2), cycle=_cycle(0.55, 0.3))
def nod(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Nod, wherever one is looking."""
    return _rounds(crowd, agents, "nod", (NODDING,), times, cycle, memo, 0)


@action(times=_times(2), cycle=_cycle(0.7, 0.4))
def shake_head(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Shake one's head, wherever one is looking."""
    return _rounds(crowd, agents, "shake_head", (NODDING,), times, cycle, memo, 0)


@action(
    side=Word("Which way", choices=("left", "right"), default="left"),
    angle=Number("How far", unit="°", least=0, most=180, default=60),
    times=_times(1),
    cycle=_cycle(1.6, 0.6),
)
def turn_head(crowd: Crowd, agents: Ints, side: str, angle: Floats, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Turn the head to one side and back."""
    return _rounds(
        crowd, agents, "turn_head", (HEAD,), times, cycle, memo, 0, angle=-angle if side != "left" else angle
    )


@action(times=_times(1), cycle=_cycle(2.6, 1.2))
def look_around(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats, memo: Memo) -> Ints:
    """Look to the left, to the right, and ahead again."""
    return _rounds(crowd, agents, "look_around", (HEAD,), times, cycle, memo, 0, angle=_LOOKING_AROUND)


def _aim(
    crowd: Crowd, agents: Ints, skill: str, parts: tuple[str, ...], target: operations.Target, lasts: Floats,
    widest: float, memo: Memo,
) -> Ints:  # fmt: skip
    """One who stands idle turns to a target that is more than `widest` degrees to the side. The head leads such a
    turn, and an arm waits for it."""
    seen = crowd.locate(agents, target)
    points, things = seen.position.copy(), seen.body >= crowd.count
    points[:, 2] += np.where(things, 0, np.where(seen.body >= 0, _EYES, _SIGN))
    points[things, 2] += crowd.objects.heights(seen.body[things] - crowd.count) / 2
    bearing = angles_of(points - crowd.position[agents])
    off = (np.degrees(bearing - crowd.heading[agents]) + 180) % 360 - 180
    free = (lengths(crowd.velocity[agents]) < _STANDING) & ~crowd.postures.is_down(agents)
    free &= np.isnan(crowd.orders.facing[agents]) & crowd.gestures.are_free(agents, (BODY,))
    lasts = np.where(seen.known, lasts, 0)
    turning = memo["turning"]
    turning[agents[abs(off) > widest]], turning[agents[abs(off) < widest / 3]] = 1, 0
    stopping = (lengths(crowd.velocity[agents]) >= _STANDING) & ~crowd.journeys.wanted[agents].any(axis=1)
    stopping |= crowd.holdups.began[agents] == crowd.step  # last step's walk may have just ended
    waits = (turning[agents] == 1) & (free | stopping) & (HEAD not in parts) & (memo.elapsed(agents) < _LONGEST_TURN)
    since = crowd.gestures.perform(
        agents, skill, parts, memo, lasts=lasts, ready=seen.known & ~waits, target=points,
        angle=np.where(free, off.clip(-widest, widest), off),
    )  # fmt: skip
    rows = free & seen.known & ((since < lasts) | waits) & (turning[agents] == 1)
    crowd.orders.facing[agents[rows]] = bearing[rows]
    statuses = done_where(since >= lasts)
    statuses[~seen.known] = crowd.fail(agents[~seen.known], "no target")
    return statuses


@action(target=Target("What to look at; of a group, the nearest"), seconds=_seconds(2))
def look_at(crowd: Crowd, agents: Ints, target: operations.Target, seconds: Floats, memo: Memo) -> Ints:
    """Follow the target with eyes, head and spine. One who stands turns round to what is behind. Fails with
    `no target`."""
    return _aim(crowd, agents, "look_at", (HEAD,), target, seconds, 110, memo)


@action(
    target=Target("What to point at; of a group, the nearest"),
    hand=Word("Which hand", choices=tuple(ARMS), default="right"),
    seconds=_seconds(2),
)
def point(crowd: Crowd, agents: Ints, target: operations.Target, hand: str, seconds: Floats, memo: Memo) -> Ints:
    """Point at the target, and look at it if the head is free. One who stands turns to what is far to the side. Fails
    with `no target`."""
    return _aim(crowd, agents, "point", ARMS[hand], target, seconds, 60, memo)


@action(seconds=_seconds(4))
def talk(crowd: Crowd, agents: Ints, seconds: Floats, memo: Memo) -> Ints:
    """Gesture as a speaker does, with whichever of the hands and the head no other skill is using."""
    return done_where(crowd.gestures.perform(agents, "talk", (TALKING,), memo, lasts=seconds) >= seconds)


@action(
    skill=SkillName("One of the shot's `skills`"),
    times=_times(1),
    cycle=Number("Seconds for one; as its keys say, if left out", unit="s", least=0.2, most=600, default=None),
)
def perform(crowd: Crowd, agents: Ints, skill: KeyPoses, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Go through a skill's key poses. It is in the groups of the joints that it names, and one stops for it if those
    include the hips or a leg."""
    parts = tuple(sorted({_GROUPS.get(joint, "spine") for joint, _ in skill.curves}))
    times, once = np.round(times), skill.seconds if cycle is None else cycle
    ready = crowd.postures.settle(agents, parts, memo) if LEGS in parts else True
    since = crowd.gestures.perform(
        agents, "perform", parts, memo, lasts=times * once, ready=ready, detail=skill, times=times, cycle=once
    )
    if LEGS in parts:
        crowd.postures.pin(agents[since < times * once])
    return done_where(since >= times * once)


@controller(
    verdict=Word(
        "Only clamp; or also veto the step, or stop the skill, which then fails",
        choices=("clamp", "veto", "stop"),
        default="clamp",
    )
)
def joint_limits(crowd: Crowd, agents: Ints, verdict: str) -> None:
    """Hold gaits and clips to the character's `joints` too, as skills always are. It can also refuse a skill that
    would pass them as it begins, with the reason `joint limit`."""
    refused = []
    for agent, gesture in crowd.gestures.beginning(agents) if verdict != "clamp" else ():
        limits = limits_with(crowd.playing.characters[agent].joints)
        if not all(limits[joint].allows(angles) for joint, angles in demands(gesture)):
            refused.append(agent)
    if refused:
        (crowd.veto if verdict == "veto" else crowd.stop)(np.array(refused), "joint limit")
        crowd.gestures.drop_new(np.array(refused))
        crowd.postures.drop_new(np.array(refused))
