"""What one person would do with their hands, from moment to moment on the shot's clock, if nothing else had them."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..model.parameters import parameters
from .repertoire import FIDGETS, Idle, Need
from .temperament import Dice, Temperament, pick

EARLIEST = -9.0  # seconds; before this, nobody is seen
_FIDGETS = 0.25  # of the large moves
_ADJUSTING = (3.6, 8.0)  # seconds between small moves, which give the wrists the range that recorded ones have
_CALMER = 2.1  # times the fitted interval between them, as many of the recordings are of a fidget and no more
_GOLDEN = (5**0.5 - 1) / 2
_LEADING = 0.75  # how often a posture is led by the hand that the person writes with
_FAVOURITE, _HABIT = 5.0, 25.0  # times the weight of the first posture, and of one that is kept while walking


class Wish(NamedTuple):
    """A posture in one of its forms, and perhaps a fidget on top."""

    time: float
    posture: Idle
    form: int
    side: int  # of the leading hand
    lift: float  # from -1 to 1: so that no two uses of a spot are quite alike
    fidget: Idle | None = None
    fidget_side: int = 0


def cues(
    person: Temperament, postures: Sequence[Idle], can: Callable[[Idle, int], bool], mood: Callable[[float], float]
) -> Iterator[Wish]:
    """Yield cues in order of time, perhaps for ever. `can` says whether the body can do an idle with a side leading."""
    dice, usual = person.dice(f"hands {postures[1].name}"), person.weights(postures)
    habit = person.habit if person.habit in postures else None
    if not any(usual):
        usual[0] = 1
    lasting = [weight * (not idle.brief or person.asked is not None) for idle, weight in zip(postures, usual)]
    first = postures.index(habit) if habit else pick(_in_mood(postures, lasting, mood(0)), person.first_posture)
    weights, fidgets = person.tastes(usual, dice), person.tastes(person.weights(FIDGETS), dice)
    weights[first] *= _HABIT if habit else _FAVOURITE if person.asked is None else 1
    fidgety = _FIDGETS if person.asked is None else min(sum(fidgets) / (sum(fidgets) + sum(weights)), 0.8)
    interval = _CALMER * float(parameters("idles")["intervals"][3]) / person.restlessness
    # People who are told to hold one posture hold it, without so much as shifting their grip.
    holds = person.asked is not None and len({idle.name for idle, weight in zip(postures, usual) if weight}) < 2

    def drawn(idles: Sequence[Idle], shares: list[float], time: float, index: int = -1) -> tuple[Idle, int] | None:
        shares = _in_mood(idles, shares, mood(time))
        while any(shares):
            index = pick(shares, dice.fraction()) if index < 0 else index
            idle = idles[index]
            swaps = dice.fraction() > _LEADING and idle.name != "phone"
            side = person.hand ^ (idle.off_hand or swaps)
            if able := [each for each in (side, 1 - side) if can(idle, each)]:
                return idle, able[0]
            shares[index], index = 0, -1
        return None

    posture, side = drawn(postures, weights, 0, first) or (postures[0], person.hand)
    cue = Wish(EARLIEST, posture, 0, side, dice.between(-1, 1))
    large, time = interval * (1.25 * person.first_change - 0.03), -dice.between(0, _ADJUSTING[1])
    turn = 7 * person.first_posture % 1  # so fidgets are evenly spread, among people and over time
    yield cue
    while not holds or fidgety:
        if time < large - 2.5:
            if not holds:
                cue = cue._replace(time=time, form=_next_form(cue, dice), lift=dice.between(-1, 1))
                yield cue
        else:
            time, large = large, large + interval * dice.between(0.55, 1.45)
            turn = (turn + _GOLDEN) % 1
            is_idle = turn < fidgety and Need.HEAD not in cue.posture.needs
            if (holds or is_idle) and (found := drawn(FIDGETS, fidgets, time)):
                # A hand that lies under the other stays there.
                yield cue._replace(time=time, fidget=found[0], fidget_side=cue.side if _is_led(cue) else found[1])
                time += 1.3 * person.slowness + len(found[0].forms) * (found[0].stay * dice.between(0.8, 1.4) + 0.35)
                fidgets[FIDGETS.index(found[0])] *= 0.3
                cue = cue._replace(time=time)
            else:
                others = [
                    weight * (idle is not cue.posture or idle is habit) for idle, weight in zip(postures, weights)
                ]
                posture, side = drawn(postures, others, time) or (cue.posture, cue.side)
                cue = Wish(time, posture, 0, cue.side if posture is cue.posture else side, dice.between(-1, 1))
                large += (large - time) * (-0.55 if posture.brief else 0.4 * (posture is postures[first]))
            yield cue
        # A hand that has left its place at the side soon goes back.
        strays = cue.posture.forms[0][0] is None and cue.form > 0
        time += dice.between(*_ADJUSTING) * (0.55 if strays else 1) / person.restlessness


def _is_led(cue: Wish) -> bool:
    return cue.posture.joined or cue.posture.forms[0][0] is not cue.posture.forms[0][1]


def _in_mood(idles: Sequence[Idle], weights: Sequence[float], mood: float) -> list[float]:
    return [weight * math.exp(idle.cheer * mood) for idle, weight in zip(idles, weights)] if mood else list(weights)


def _next_form(cue: Wish, dice: Dice) -> int:
    count = len(cue.posture.forms)
    if cue.form and (cue.posture.forms[0][0] is None or dice.fraction() < 0.5):
        return 0
    return (cue.form + 1 + int(dice.fraction() * (count - 1))) % count
