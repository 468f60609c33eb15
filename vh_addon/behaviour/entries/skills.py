"""Skills of the arms and the head, which go with any stance or gait, and the limits of joints."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import operations
from ...shot.joints import ARM, HIPS, LEG, ROOT, KeyPoses, limits_with
from ...take.records import ARMS, BODY, HEAD, LEFT_ARM, LEGS, NODDING, RIGHT_ARM, TALKING
from ..parameters import Number, Target, Word
from ..registry import action, controller
from ..skill_specs import SkillSpec, joint_demands, register_skill
from ..statuses import done_where
from ..word_parameters import SkillName
from .habits import by_side, cycle_of, own_cycle
from .movement import angles_of, lengths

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
_BOTH, _RAISING, _LOWERING = ARMS["both"], 0.45, 1.1  # seconds before the first round, and at most after the last
_HAND = Word("Which hand; the one that each person favours, if left out", choices=tuple(ARMS), default=None)

# The fractions of a look's yaw that the eyes leave to the head, and that the head leaves to the spine.
HEAD_FRACTION, SPINE_FRACTION = 0.82, 0.3
_TO_A_TARGET, _TO_A_SIDE = HEAD_FRACTION * (1 - SPINE_FRACTION), 1 - SPINE_FRACTION / 2  # what the neck is left with

_WAVING = {"shoulder": (24, 68, 68), "elbow": (120, 0, 0)}
_CHEERING = {"shoulder": (32, 136, 70), "elbow": (78, 0, 0)}
_CLAPPING, _POINTING = {"elbow": (100, 0, 0)}, {"shoulder": (85, 0, 0)}
_SHAKING, _BOTH_WAYS = ((0, 0, 28), (0, 0, -28)), ((0, 0, _TO_A_SIDE), (0, 0, -_TO_A_SIDE))

_RAISED = SkillSpec("", _BOTH, lead_in=_RAISING, hand_over=_LOWERING, fades=False, head="steady")

# Recorded people wave in 0.22 to 0.55 s, and clap in 0.26 to 0.32 s. The slow ends are for those who are only polite.
WAVE = register_skill(_RAISED._replace(name="wave", arm=_WAVING, tempo=(0.38, 0.64), verbs="wave"))
CLAP = register_skill(
    _RAISED._replace(name="clap", arm=_CLAPPING, tempo=(0.25, 0.42), verbs="clap applaud", noun="hands")
)
CHEER = register_skill(_RAISED._replace(name="cheer", arm=_CHEERING, tempo=(0.48, 0.78), head="free", verbs="cheer"))
POINT = register_skill(_RAISED._replace(name="point", arm=_POINTING, lead_in=0, head="follows", verbs="point"))
TALK = register_skill(
    SkillSpec("talk", (TALKING,), hand_over=0.6, head="steady", sampled=3.0, verbs="talk chat speak/spoke/spoken")
)
_NODDING = SkillSpec("", (NODDING,), hand_over=0.2, head="steady")
_TURNING = SkillSpec("", (HEAD,), hand_over=0.35, head="looks")
NOD = register_skill(_NODDING._replace(name="nod", neck=((22, 0, 0),), tempo=(0.44, 0.66), verbs="nod", noun="head"))
SHAKE_HEAD = register_skill(_NODDING._replace(name="shake_head", neck=_SHAKING, tempo=(0.56, 0.84)))
TURN_HEAD = register_skill(_TURNING._replace(name="turn_head", neck=((0, 0, _TO_A_SIDE),), tempo=(1.35, 1.85)))
LOOK_AROUND = register_skill(_TURNING._replace(name="look_around", neck=_BOTH_WAYS, tempo=(2.2, 3)))
LOOK_AT = register_skill(SkillSpec("look_at", (HEAD,), neck=((0, 0, _TO_A_TARGET),), hand_over=0.55, head="looks"))
PERFORM = register_skill(SkillSpec("perform", fades=False, verbs="perform play"))
PLAY = register_skill(SkillSpec("play"))  # a clip on a part of the body; its entry is in clips.py


def _times(default: float) -> Number:
    return Number("How often", least=0, most=1e6, default=default)


def _seconds(default: float) -> Number:
    return Number("How long", unit="s", least=0, default=default)


def _rounds(
    crowd: Crowd, agents: Ints, skill: SkillSpec, times: Floats, cycle: Floats | None, memo: Memo,
    **numbers: Floats | float,
) -> Ints:  # fmt: skip
    times, cycle = np.round(times), own_cycle(crowd, agents, skill, cycle, memo)
    lasts = np.where(times > 0, skill.lead_in + times * cycle, 0.0)
    since = crowd.gestures.perform(
        agents, skill.name, skill.parts, memo, lasts=lasts, ready=True, target=None, detail=None, times=times,
        cycle=cycle, **numbers,
    )  # fmt: skip
    return done_where(since >= lasts)


@action(hand=_HAND, times=_times(3), cycle=cycle_of(WAVE, 0.3))
def wave(crowd: Crowd, agents: Ints, hand: str | None, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Raise a hand and wave it."""
    cycles = own_cycle(crowd, agents, WAVE, cycle, memo)

    def act(rows: Ints | slice, side: str) -> Ints:
        return _rounds(crowd, agents[rows], WAVE._replace(parts=ARMS[side]), times[rows], cycles[rows], memo)

    return by_side(crowd, agents, hand, act)


@action(times=_times(5), cycle=cycle_of(CLAP, 0.25))
def clap(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Clap one's hands."""
    return _rounds(crowd, agents, CLAP, times, cycle, memo)


@action(times=_times(3), cycle=cycle_of(CHEER, 0.4))
def cheer(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Throw the arms up, pump a fist, or clap overhead: each person has their own way."""
    return _rounds(crowd, agents, CHEER, times, cycle, memo)


@action(times=_times(2), cycle=cycle_of(NOD, 0.3))
def nod(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Nod, wherever one is looking."""
    return _rounds(crowd, agents, NOD, times, cycle, memo)


@action(times=_times(2), cycle=cycle_of(SHAKE_HEAD, 0.4))
def shake_head(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Shake one's head, wherever one is looking."""
    return _rounds(crowd, agents, SHAKE_HEAD, times, cycle, memo)


@action(
    side=Word("Which way", choices=("left", "right"), default="left"),
    angle=Number("How far", unit="°", least=0, most=180, default=60),
    times=_times(1),
    cycle=cycle_of(TURN_HEAD, 0.6),
)
def turn_head(
    crowd: Crowd, agents: Ints, side: str, angle: Floats, times: Floats, cycle: Floats | None, memo: Memo
) -> Ints:
    """Turn the head to one side and back."""
    return _rounds(crowd, agents, TURN_HEAD, times, cycle, memo, angle=-angle if side != "left" else angle)


@action(times=_times(1), cycle=cycle_of(LOOK_AROUND, 1.2))
def look_around(crowd: Crowd, agents: Ints, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Look to the left, to the right, and ahead again."""
    return _rounds(crowd, agents, LOOK_AROUND, times, cycle, memo, angle=_LOOKING_AROUND)


def _aim(
    crowd: Crowd, agents: Ints, skill: SkillSpec, target: operations.Target, lasts: Floats, widest: float, memo: Memo
) -> Ints:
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
    stopping = (lengths(crowd.velocity[agents]) >= _STANDING) & ~crowd.routes.wanted_velocity(agents).any(axis=1)
    stopping |= crowd.just_started(agents)  # last step's walk may have just ended
    waits = (turning[agents] == 1) & (free | stopping) & (memo.elapsed(agents) < _LONGEST_TURN)
    waits &= HEAD not in skill.parts
    since = crowd.gestures.perform(
        agents, skill.name, skill.parts, memo, lasts=lasts, ready=seen.known & ~waits, target=points,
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
    return _aim(crowd, agents, LOOK_AT, target, seconds, 110, memo)


@action(
    target=Target("What to point at; of a group, the nearest"),
    hand=_HAND,
    seconds=_seconds(2),
)
def point(crowd: Crowd, agents: Ints, target: operations.Target, hand: str | None, seconds: Floats, memo: Memo) -> Ints:
    """Point at the target, and look at it if the head is free. One who stands turns to what is far to the side. Fails
    with `no target`."""

    def act(rows: Ints | slice, side: str) -> Ints:
        return _aim(crowd, agents[rows], POINT._replace(parts=ARMS[side]), target, seconds[rows], 60, memo)

    return by_side(crowd, agents, hand, act)


@action(seconds=_seconds(4))
def talk(crowd: Crowd, agents: Ints, seconds: Floats, memo: Memo) -> Ints:
    """Gesture as a speaker does, with whichever of the hands and the head no other skill is using."""
    return done_where(crowd.gestures.perform(agents, TALK.name, TALK.parts, memo, lasts=seconds) >= seconds)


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
        agents, PERFORM.name, parts, memo, lasts=times * once, ready=ready, detail=skill, times=times, cycle=once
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
        limits = limits_with(crowd.clips.character(agent).joints)
        if not all(limits[joint].allows(angles) for joint, angles in joint_demands(gesture)):
            refused.append(agent)
    if refused:
        (crowd.veto if verdict == "veto" else crowd.stop)(np.array(refused), "joint limit")
        crowd.gestures.drop_new(np.array(refused))
        crowd.postures.drop_new(np.array(refused))
