"""From cues to each arm's moves, as far as the body can make them and is free to."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.rig import Rig
from ...character.skeleton import HEAD, SIDES, Poses, joint_positions
from ..model.parameters import parameters
from .arm_kernels import DETOUR, FREE, HOLD, MOVE, PLACE, POLE, SECONDS, START, move_arm
from .carriage import COLUMNS, HIPS, SKULL, TORSO, UNCHANGED, Carriage
from .cues import Wish
from .easing import sum_of_moves
from .freedom import BRIEF, Taken
from .holds import ArmRange, Limits, Swing, reach_of
from .repertoire import ARMS, HANGING, Hands, Idle, Need, Support
from .spots import Spot
from .temperament import Temperament

_WORTH_IT = 1.1  # seconds for which a posture must be free, or it is not taken up
_HASTE = 0.72  # of a move's usual seconds, when something else wants the arm
_LIFT = 0.013  # lengths of the leg by which a spot varies
_SWIVEL = 0.12  # radians, of the elbow
_AT_ONCE = ("hanging", "pockets", "phone", "folded")  # what people do as soon as they have stopped
_READING = 0.55  # the usual level of a phone


class _Option(NamedTuple):
    hands: Hands  # left and right
    idle: Idle | None  # whose carriage goes with them
    side: int
    needs: tuple[Need, ...]


class ArmPlan:
    """One person's hands while they stand, or else while they sit, and the carriage that goes with them."""

    def __init__(self, rig: Rig, limits: Limits, person: Temperament, support: Support) -> None:
        self._rig, self._limits, self._person, self._support = rig, limits, person, support
        self._rest = support.rest
        self._now, self._carried = _Option((None, None), None, 0, ()), UNCHANGED
        self._moves: tuple[list[Floats], list[Floats]] = [np.full(MOVE, float(FREE))], [np.full(MOVE, float(FREE))]
        self._ready, self._claimed = [-math.inf, -math.inf], (0.0, 0.0)
        self._claims: list[tuple[float, float, float, float]] = []
        self.carriage, self.ends = Carriage(), 0.0  # when the last change is over

    def __bool__(self) -> bool:
        return len(self._moves[0]) + len(self._moves[1]) > 2

    def _reach(self, side: int, idle: Idle | None) -> ArmRange:
        lean = round(0.3 * idle.tilt + 0.7 * idle.stoop) if idle and abs(idle.tilt) > 3 else 0
        return reach_of(self._rig, self._limits, side, self._support, lean)

    def can(self, idle: Idle, side: int, form: int = 0) -> bool:
        """Whether the body can hold a form of an idle, with that side's hand leading."""
        lead, other = idle.forms[form]
        return all(self._reach(arm, idle).reaches(spot) for arm, spot in ((side, lead), (1 - side, other)) if spot)

    def _choice(self, side: int, hands: Hands, idle: Idle | None, *needs: Need) -> _Option:
        used = (ARMS[side],) * bool(hands[0]) + (ARMS[1 - side],) * bool(hands[1])
        return _Option((hands[1], hands[0]) if side else hands, idle, side, (*needs, *used))

    def _choices(self, cue: Wish) -> Iterator[_Option]:
        """From the most that the cue asks for to the least."""
        posture, side, usual = cue.posture, cue.side, (Need.STANDSTILL, Need.SILENCE)
        is_own = self._person.asked is None
        settled = (*usual, Need.LEISURE) if is_own and posture.name not in _AT_ONCE else usual
        hands = posture.forms[cue.form if self.can(posture, side, cue.form) else 0]
        if (fidget := cue.fidget) and self.can(fidget, cue.fidget_side):
            stays = fidget.forms[0][1] or (None if Need.HEAD in posture.needs else hands[cue.fidget_side == side])
            if not (posture.tilt > 3 or (posture.joined and fidget.forms[0][1])):
                yield self._choice(
                    cue.fidget_side, (fidget.forms[0][0], stays), fidget, *settled, *fidget.needs, *posture.needs
                )
        yield self._choice(side, hands, posture, *settled, *posture.needs)
        if posture is self._person.habit:
            yield self._choice(side, posture.forms[0], posture, Need.EASY_PACE, Need.SILENCE, *posture.needs)
        if not posture.joined and Need.HEAD not in posture.needs:
            alone = [need for need in settled if need is not Need.SILENCE]  # one can talk with the other hand
            lead, other = posture.forms[0]
            if other:
                yield self._choice(side, (None, other), None, *alone, *posture.needs)
            if lead:
                yield self._choice(side, (lead, None), None, *settled, *posture.needs)
        if is_own and not self._rest and self.can(HANGING, side, cue.form):
            yield self._choice(side, HANGING.forms[cue.form], HANGING, *usual)
        yield self._choice(side, (None, None), None)

    def follow(
        self, cues: Iterator[Wish], taken: Callable[[Need], Taken], begins: float, shown: float, ends: float
    ) -> None:
        """Plan from `begins` to `ends`. What is held at first must still be so when it is first `shown`."""
        time, cue, coming = begins, next(cues), next(cues, None)
        while time <= ends:
            while coming and coming.time <= time:
                cue, coming = coming, next(cues, None)
            due, edges = coming.time if coming else math.inf, list[float]()
            # What is about to end is not worth taking up, and a fidget is never taken up late.
            is_late = time > max(cue.time, begins) and due < time + 2
            wanted = cue if time == cue.time else cue._replace(fidget=None)
            choices = list(self._choices(wanted))
            if (is_late or cue.fidget) and time > cue.time and time > begins:
                choices = [self._now, choices[-1]] if is_late else [self._now, *choices]
            for choice in choices:
                until = time if choice[:2] == self._now[:2] else max(time + _WORTH_IT, shown + BRIEF)
                edges += [edge for need in choice.needs for edge in taken(need).edges if edge > time]
                if all(taken(need).is_free(time, until) for need in choice.needs):
                    break
            if self._rest:
                choice = self._on_thighs(choice, taken, time, edges)
            self._go(choice, cue, time - 10 * (time == begins), yields=time > cue.time and not choice.idle)
            time = min([due, *edges])

    def _on_thighs(self, choice: _Option, taken: Callable[[Need], Taken], time: float, edges: list[float]) -> _Option:
        """A sitter's idle hands must stay on the thighs as the trunk sways, so those too are placed."""
        hands = list(choice.hands)
        for side, arm in enumerate(ARMS):
            edges += [edge for edge in taken(arm).edges if edge > time]
            if not hands[side] and taken(arm).is_free(time, time) and self._reach(side, None).reaches(self._rest):
                hands[side] = self._rest
        return choice._replace(hands=(hands[0], hands[1]))

    def _go(self, choice: _Option, cue: Wish, time: float, yields: bool) -> None:
        before, self._now, idle = self._now, choice, choice.idle
        changing = [side for side in range(2) if choice.hands[side] is not before.hands[side]]
        # The hand that lies over the other leaves first, and comes last.
        parts = bool(before.idle and before.idle.joined and before.idle is not idle)
        first, pace = before.side if parts else 1 - choice.side, self._person.slowness * (_HASTE if yields else 1)
        lag = (0.2 + 0.08 * cue.lift) * pace * (0.35 if idle is before.idle else 1) * (len(changing) > 1)
        start, end = max(time, *self._ready), time + 0.9
        for side in sorted(changing, key=lambda side: side == choice.side):
            reaches = self._reach(side, idle), self._reach(side, before.idle), self._reach(side, None)
            legs = _way(reaches, before.hands[side], choice.hands[side], self._rest)
            self._ready[side], own = start + lag * (side != first), pace * (0.82 if len(legs) > 1 else 1)
            if legs and idle and idle.joined and side == choice.side and len(changing) > 1:
                own = max(
                    own, (self._ready[1 - side] + lag - self._ready[side]) / sum(self._seconds(leg) for _, leg in legs)
                )
            for reach, leg in legs:
                self._move(side, reach, leg, cue.lift, own)
            end = max(end, self._ready[side])
        if idle and idle.stay and idle is not before.idle:
            self._run_through(idle, choice, cue)
        if changing or idle is not before.idle:
            self._carry(choice, cue.lift, start, end - start)

    def _run_through(self, fidget: Idle, choice: _Option, cue: Wish) -> None:
        hands = list(choice.hands)
        for form in (form for form in range(1, len(fidget.forms)) if self.can(fidget, choice.side, form)):
            for side, spot in zip((choice.side, 1 - choice.side), fidget.forms[form]):
                if spot and (legs := self._reach(side, None).way(hands[side], spot)):
                    self._ready[side], hands[side] = self._ready[side] + fidget.stay, spot
                    for leg in legs:
                        self._move(side, self._reach(side, None), leg, cue.lift, 0.8 * self._person.slowness)
        self._now = choice._replace(hands=(hands[0], hands[1]))

    def _seconds(self, leg: Swing) -> float:
        slope, least = parameters("idles")["reach_seconds"].tolist()
        return float(max(least + slope * math.sqrt(leg.metres / self._rig.body.leg_length), 0.45))

    def _move(self, side: int, reach: ArmRange, leg: Swing, lift: float, pace: float) -> None:
        move, seconds = np.empty(MOVE), pace * self._seconds(leg)
        move[:HOLD], move[DETOUR:] = reach.hold(leg.to), leg.detour
        move[START], move[SECONDS] = self._ready[side], seconds
        if leg.to and 0 <= leg.to.anchor < HEAD:
            move[PLACE + 2] += _LIFT * self._rig.body.leg_length * lift
        move[POLE] += SIDES[side] * _SWIVEL * (lift * 7 * (1 + side) % 1)
        self._moves[side].append(move)
        self._ready[side] += seconds

    def _carry(self, choice: _Option, lift: float, start: float, seconds: float) -> None:
        carriage, idle = np.zeros(COLUMNS), choice.idle
        if idle:
            size = math.radians(1 + (0.04 if idle.tilt else 0.2) * lift)
            # The head bows further to what is held lower.
            read = max((spot.level for spot in choice.hands if spot and spot.ahead), default=_READING)
            carriage[HIPS], carriage[TORSO] = size * idle.tilt, size * idle.stoop
            carriage[SKULL] = size * idle.bow * (1 + _READING - read)
            carriage[SKULL + 1] = size * idle.cock * SIDES[choice.side]
        self.ends = start + seconds
        if (change := carriage - self._carried).any():
            self.carriage.add(start + 0.1 * seconds, 0.9 * seconds, change)
        placed = any(spot and spot is not self._rest for spot in choice.hands)
        claimed = float(bool(idle) and Need.HEAD in choice.needs), float(placed)
        self._claims.append((start, 0.8 * seconds, claimed[0] - self._claimed[0], claimed[1] - self._claimed[1]))
        self._carried, self._claimed = carriage, claimed

    def claims(self, times: Floats) -> Floats:
        """Return (times, 2) weights: how far an idle has the head, and how far a hand rests on the body."""
        claims = np.array(self._claims, float).reshape(-1, 4)
        return sum_of_moves(claims[:, :2].copy(), claims[:, 2:].copy(), times)

    def pose(self, rotations: Floats, times: Floats) -> None:
        """Move the arms, in place in a `Poses`' rotations, at rising times."""
        body = self._rig.body
        points = joint_positions(body.joints, Poses(np.zeros((len(times), 3)), rotations))
        for side, moves in enumerate(self._moves):
            if len(moves) > 1:
                move_arm(body.joints, rotations, points, side, np.array(moves), times)


def _way(
    reaches: Sequence[ArmRange], start: Spot | None, end: Spot | None, rest: Spot | None
) -> list[tuple[ArmRange, Swing]]:
    """The moves between two spots, each of which can be reached from rest, though perhaps at another lean."""
    there, here, upright = reaches
    if (legs := there.way(start, end)) is not None:
        return [(there, leg) for leg in legs]
    back = here.way(start, rest) or upright.way(start, rest) or []
    onward = [(there, leg) for leg in there.way(rest, end) or []]
    return [(upright if leg.to is rest else here, leg) for leg in back] + onward
