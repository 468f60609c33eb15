"""Skills of the whole body and the legs (Petriu, Yang and Whalen's first and fourth groups)."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ...shot.places import Marks
from ...take.records import BODY, LEGS, POSTURE
from ..parameters import Number, Word
from ..partition import rows_by_value
from ..registry import action, condition
from ..skill_specs import SkillSpec, register_skill
from ..statuses import done_where, every
from ..word_parameters import SeatTarget
from .habits import by_side, cycle_of, own_cycle
from .movement import dots, lengths, pointing
from .patterns import lease_of, take_slots

SITTING, FALLING = (1.4, 1.3), (1.5, 2.6)  # seconds to go down, and to get up

_STEPS = Number("How many steps", least=0, most=1e6, default=5)
_METRES = Number("How far, in place of `steps`", unit="m", least=0, most=1e6, default=None)
_PACE = Number("Seconds for one step, which sets the speed", unit="s", least=0.2, most=3, default=None)
_ANGLE = Number("How far", unit="°", least=0, most=3600, default=90)
_SEAT_HELP = "The seat's height; if left out, that of what is there, or else of one's knees"
_SEAT_HEIGHT = Number(_SEAT_HELP, unit="m", least=0, most=1, default=None)
_RUN = 3.2  # m/s
_STOPPING = 0.5  # steps taken while slowing down from 1 m/s
_HALTED, _AT_A_WALL, _BLOCKED = 0.25, 0.5, 1.5  # m/s, metres of floor ahead, and the seconds after which one gives up
_FACED, _MOST_AHEAD = 0.03, 1.0  # radians
_QUICKEST_TURN, _SLOWEST_TURNING = 0.6, 30.0  # seconds, and degrees a second
_SHUFFLING = 0.6  # seconds at a seat before sitting on it

_CROUCHED, _KICKING = {"hip": (60, 0, 0), "knee": (75, 0, 0)}, {"hip": (75, 0, 0), "knee": (85, 0, 0)}
_SEATED, _COLLAPSED = {"hip": (90, 0, 0), "knee": (90, 0, 0)}, {"hip": (110, 0, 0), "knee": (125, 0, 0)}

# Standing, walking, running and turning need no spec: the gait poses them.
JUMP = register_skill(SkillSpec("jump", (BODY, LEGS), leg=_CROUCHED, tempo=(1.2, 1.45), fades=False, verbs="jump hop"))
KICK = register_skill(SkillSpec("kick", (LEGS,), leg=_KICKING, tempo=(1.25, 1.6), fades=False, verbs="kick"))
SIT_DOWN = register_skill(
    SkillSpec("sit_down", (POSTURE,), leg=_SEATED, hand_over=SITTING[1], fades=False, sways=True, verbs="sit/sat")
)
FALL = register_skill(
    SkillSpec("fall", (POSTURE,), leg=_COLLAPSED, hand_over=FALLING[1], fades=False, verbs="fall/fell/fallen collapse")
)


def _steps_taken(crowd: Crowd, agents: Ints, memo: Memo) -> Floats:
    first, new = memo["steps"], agents[np.isnan(memo["steps"][agents])]
    first[new] = crowd.cadence.steps(new)
    return np.subtract(crowd.cadence.steps(agents), first[agents])


@condition(count=Number("How many", least=0, default=1))
def steps(crowd: Crowd, agents: Ints, count: Floats, memo: Memo) -> Flags:
    """One has taken so many steps since this began to be tested, as a person of 1.75 m would at that speed."""
    return _steps_taken(crowd, agents, memo) >= count


@action(seconds=Number("How long", unit="s", least=0, default=1))
def stand(crowd: Crowd, agents: Ints, seconds: Floats, memo: Memo) -> Ints:
    """Stand still, getting up first if need be."""
    since = crowd.gestures.perform(agents, "stand", (BODY,), memo, lasts=seconds, ready=crowd.postures.rise(agents))
    crowd.postures.halt(agents[since < seconds])
    return done_where(since >= seconds)


def _stride(
    crowd: Crowd, agents: Ints, skill: str, count: Floats, metres: Floats | None, speeds: Floats, memo: Memo
) -> Ints:
    pace, covered = lengths(crowd.velocity[agents]), memo["covered"]
    if metres is None:
        least = 0.5 * count + 0.3 * (count > 0)
        over = _steps_taken(crowd, agents, memo) >= np.maximum(count - _STOPPING * speeds**1.2, least)
    else:
        covered[agents] = np.nan_to_num(covered[agents] + pace * STEP)
        over = covered[agents] + pace * (STEP / 2 + pace / (2 * crowd.braking[agents])) >= metres
    going = crowd.gestures.perform(agents, skill, (BODY,), memo, lasts=np.where(over, 0, np.inf)) >= 0
    memo["steps"][agents[~going]] = covered[agents[~going]] = np.nan
    walkers = agents[going & ~over]
    crowd.orders.speed[walkers] = speeds[going & ~over]
    crowd.cruising.keep(walkers)
    crowd.cruising.set_speed(walkers, crowd.speed(walkers))
    statuses, halted = done_where(over), memo["halted"]
    slow = going & ~over & (pace < np.minimum(_HALTED, speeds / 2)) & ~crowd.routes.has_goal(agents)
    slow &= ~crowd.postures.are_pinned(agents)
    halted[agents] = np.where(slow, np.fmin(halted[agents], crowd.time), np.nan)
    if len(rows := np.flatnonzero(crowd.time - halted[agents] > _BLOCKED)):
        walled, aims = _at_a_wall(crowd, agents, rows)
        statuses[walled] = crowd.fail(agents[walled], "blocked", aims)
    return statuses


def _at_a_wall(crowd: Crowd, agents: Ints, rows: Ints) -> tuple[Ints, Floats]:
    """Those rows whose way the set bars, and a point beyond. People and doors are waited for."""
    here, ahead = crowd.position[agents[rows]], pointing(crowd.cruising.headings(agents[rows]))
    ends = crowd.floor.clip(agents[rows], here, ahead)
    beyond = np.column_stack([ends[:, :2] + 0.1 * ahead, ends[:, 2]])
    walled = (dots(ends - here, ahead) < _AT_A_WALL) & ~crowd.floor.are_closed(agents[rows], beyond)
    return rows[walled], np.column_stack([here[:, :2] + 1.5 * ahead, here[:, 2]])[walled]


@action(steps=_STEPS, cycle=_PACE, metres=_METRES)
def walk(crowd: Crowd, agents: Ints, steps: Floats, cycle: Floats | None, metres: Floats | None, memo: Memo) -> Ints:
    """Walk so many steps or metres: straight on, or along the route of an operation beside it. Fails at a wall, with
    `blocked`."""
    speeds = crowd.orders.speed[agents] if cycle is None else crowd.cadence.walking_speed(cycle)
    return _stride(crowd, agents, "walk", steps, metres, speeds, memo)


@action(steps=_STEPS, cycle=_PACE, metres=_METRES)
def run(crowd: Crowd, agents: Ints, steps: Floats, cycle: Floats | None, metres: Floats | None, memo: Memo) -> Ints:
    """Run so many steps or metres: straight on, or along the route of an operation beside it. Fails at a wall, with
    `blocked`."""
    speeds = np.maximum(crowd.orders.speed[agents], _RUN) if cycle is None else crowd.cadence.running_speed(cycle)
    return _stride(crowd, agents, "run", steps, metres, speeds, memo)


def _turn(crowd: Crowd, agents: Ints, skill: str, degrees: Floats, memo: Memo) -> Ints:
    aim, heading = memo["aim"], crowd.heading[agents]
    left = np.where(np.isnan(aim[agents]), np.radians(degrees), aim[agents] - heading)
    # Beside an operation that walks, the route has the say, so the turn gives up in the end.
    lasts = _QUICKEST_TURN + np.where(abs(left) < _FACED, 0, 1 + abs(degrees) / _SLOWEST_TURNING)
    since = crowd.gestures.perform(agents, skill, (BODY,), memo, lasts=lasts, ready=crowd.postures.rise(agents))
    going = since < lasts
    aim[agents[going]] = (heading + left)[going]
    crowd.orders.facing[agents[going]] = (heading + left.clip(-_MOST_AHEAD, _MOST_AHEAD))[going]
    return done_where(since >= lasts)


@action(angle=_ANGLE)
def turn_left(crowd: Crowd, agents: Ints, angle: Floats, memo: Memo) -> Ints:
    """Turn the whole body to the left, on the spot."""
    return _turn(crowd, agents, "turn_left", angle, memo)


@action(angle=_ANGLE)
def turn_right(crowd: Crowd, agents: Ints, angle: Floats, memo: Memo) -> Ints:
    """Turn the whole body to the right, on the spot."""
    return _turn(crowd, agents, "turn_right", -angle, memo)


def _on_the_spot(
    crowd: Crowd, agents: Ints, skill: SkillSpec, times: Floats, cycle: Floats, memo: Memo, leg: int
) -> Ints:
    """`leg` is 0 for the left, 1 for the right, and -1 for both."""
    times, ready = np.round(times), crowd.postures.settle(agents, skill.parts, memo)
    since = crowd.gestures.perform(
        agents, skill.name, skill.parts, memo, lasts=times * cycle, ready=ready, times=times, cycle=cycle, leg=leg
    )
    crowd.postures.pin(agents[since < times * cycle])
    return done_where(since >= times * cycle)


@action(
    steps=Number("How many jumps", least=0, most=1e6, default=1),
    cycle=cycle_of(JUMP, 1, 2, "Seconds for one, which is higher if it is longer"),
)
def jump(crowd: Crowd, agents: Ints, steps: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Stop, and jump on the spot with both feet."""
    return _on_the_spot(crowd, agents, JUMP, steps, own_cycle(crowd, agents, JUMP, cycle, memo), memo, -1)


@action(
    leg=Word("Which leg; the one that each person favours, if left out", choices=("left", "right"), default=None),
    times=Number("How often", least=0, most=1e6, default=1),
    cycle=cycle_of(KICK, 1.1, 10),
)
def kick(crowd: Crowd, agents: Ints, leg: str | None, times: Floats, cycle: Floats | None, memo: Memo) -> Ints:
    """Kick forwards. One who is walking stops for it, and then goes on."""
    cycles = own_cycle(crowd, agents, KICK, cycle, memo)

    def act(rows: Ints | slice, side: str) -> Ints:
        return _on_the_spot(crowd, agents[rows], KICK, times[rows], cycles[rows], memo, int(side == "right"))

    return by_side(crowd, agents, leg, act)


def _measured(crowd: Crowd, agents: Ints, heights: Floats) -> Floats:
    return np.where(np.isnan(heights), crowd.seats.heights(agents), heights) if np.isnan(heights).any() else heights


def _go_down(
    crowd: Crowd, agents: Ints, skill: SkillSpec, seconds: tuple[float, float], memo: Memo, seats: Floats | None = None
) -> Floats:
    """Seconds since each began. One who is down already gets up first."""
    begun, postures, gestures = memo["begun"], crowd.postures, crowd.gestures
    waiting = np.isnan(begun[agents])
    new = agents[waiting]
    ready = postures.settle(new, (BODY, LEGS), memo)
    heights = np.full(len(new), np.nan)
    if seats is not None:
        heights[ready] = _measured(crowd, new[ready], seats[waiting][ready])
    going = new[gestures.perform(new, skill.name, skill.parts, memo, ready=ready, seat=heights) >= 0]
    begun[going] = crowd.time
    postures.go_down(going, seconds)
    return np.subtract(crowd.time + 1e-9, begun[agents])


@action(
    on=SeatTarget("An object, or spots in front of seats, facing away from them; here, if left out", default=None),
    height=_SEAT_HEIGHT,
)
def sit_down(crowd: Crowd, agents: Ints, on: Marks | Who | None, height: Floats | None, memo: Memo) -> Ints:
    """Sit, after walking to a free seat if there are any. One stays seated, and keeps the seat, until `stand_up` or
    until told to move. Fails with `no route`, or with `no seat` if the object has nowhere to sit."""
    statuses, there = every(agents, RUNNING), memo["there"]
    if on and len(new := agents[np.isnan(memo["slot"][agents])]):
        kept = crowd.postures.seat_kept(new, lease_of(on))
        seated = new[kept >= 0]
        there[seated], memo["slot"][seated], memo["begun"][seated] = 1, kept[kept >= 0], -np.inf
    if on and (seeking := np.isnan(there[agents])).any():
        stay = np.full(seeking.sum(), _SHUFFLING)
        found = take_slots(crowd, agents[seeking], on, stay, "nearest", "wait", memo, exactly=True)
        there[agents[seeking][found == DONE]] = 1
        statuses[seeking] = np.where(found == DONE, RUNNING, found)
    rows = np.flatnonzero(~np.isnan(there[agents]) | (on is None))
    sitters = agents[rows]
    seats = np.full(len(rows), np.nan) if height is None else height[rows]
    since = _go_down(crowd, sitters, SIT_DOWN, SITTING, memo, seats)
    if on:
        crowd.postures.pin(sitters)  # or passers-by would push them off the mark as they settle
        if len(settling := sitters[np.isnan(since)]):
            facings = crowd.seats.spots(on, settling[0]).facings
            crowd.postures.square_up(settling, facings[memo["slot"][settling].astype(int)])
        crowd.lease(lease_of(on))[1][sitters] = memo["slot"][sitters]
        crowd.postures.keep_seat(sitters, lease_of(on), memo["slot"][sitters])
    statuses[rows] = done_where(since >= SITTING[0])
    return statuses


def _keep_first_seats(crowd: Crowd, agents: Ints) -> None:
    """Those who start on marks hold them, against others who look for one."""
    for number, rows in rows_by_value(crowd.groups[agents]):
        if marks := crowd.seats.started_on(number):
            points = crowd.places.marks(marks).points
            slots = np.array([np.linalg.norm(points - at, axis=1).argmin() for at in crowd.position[agents[rows]]])
            crowd.lease(lease_of(marks))[1][agents[rows]] = slots
            crowd.postures.keep_seat(agents[rows], lease_of(marks), slots)


@action(height=_SEAT_HEIGHT)
def start_seated(crowd: Crowd, agents: Ints, height: Floats | None, memo: Memo) -> Ints:
    """Be seated already on first appearing, as if after `sit_down`. At any later time, it sits down."""
    seats = np.full(len(agents), np.nan) if height is None else height
    new = crowd.just_appeared(agents) & np.isnan(memo["begun"][agents])
    heights = _measured(crowd, agents[new], seats[new])
    since = crowd.gestures.perform(agents[new], SIT_DOWN.name, (POSTURE,), memo, seat=heights, already=1)
    seated = agents[new][since >= 0]
    _keep_first_seats(crowd, seated)
    crowd.gestures.backdate(seated, POSTURE, SITTING[0])
    crowd.postures.go_down(seated, (STEP, SITTING[1]))  # a posture that ends on its first step is not recorded
    memo["begun"][seated] = crowd.time - SITTING[0]
    return done_where(_go_down(crowd, agents, SIT_DOWN, SITTING, memo, seats) >= SITTING[0])


@action()
def fall(crowd: Crowd, agents: Ints, memo: Memo) -> Ints:
    """Stop, collapse backwards, and lie on the ground until `stand_up` or until told to move."""
    return done_where(_go_down(crowd, agents, FALL, FALLING, memo) >= FALLING[0])


@action()
def stand_up(crowd: Crowd, agents: Ints) -> Ints:
    """Get up after `sit_down` or `fall`."""
    return done_where(crowd.postures.rise(agents))
