"""How one person waits: their own weights on the postures, their pace, and their dice."""

import math
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from ...base.rng import draw_one
from ...shot.idles import FEET, WEIGHT, idle_weights
from ...take.handedness import is_left_handed
from ..context import PoseContext
from .props import phone_hand, props_of
from .repertoire import PHONE, POCKET, Idle

_WALKING = ((POCKET, 0.06), (PHONE, 0.015))  # the share of people who walk so
_STRIDES = {"posture": (5**0.5 - 1) / 2, "change": 2**0.5 - 1, "habit": 3**0.5 - 1, "leisure": math.e - 2}
_TASTE = 0.9  # the spread of the log of a weight among people
_WITH_A_PHONE = {"phone": 3, "hanging": 1, WEIGHT: 1, FEET: 1}  # all that one does with a real one in hand
_USUAL_AGE = 35
# By gait style: the years that it stands for, and how restless it is.
_STYLES = {"old": (78, 0.8), "child": (8, 1.4), "tired": (_USUAL_AGE, 0.85), "brisk": (_USUAL_AGE, 1.2)}


class Dice:
    """A series of random numbers, from one of the agent's own. It is read in the order of the shot's clock."""

    def __init__(self, variation: float) -> None:
        self.fraction = Random(int(variation * 2**53)).random

    def between(self, least: float, most: float) -> float:
        return least + (most - least) * self.fraction()

    def bell(self) -> float:
        """With a mean of 0 and a standard deviation of 1, and never beyond 2.5."""
        return (self.fraction() + self.fraction() - 1) * 2.45


def pick(weights: Sequence[float], fraction: float) -> int:
    """Return the index whose share of the weights holds the fraction."""
    left = fraction * sum(weights)
    for index, weight in enumerate(weights):
        if (left := left - weight) < 0:
            return index
    return len(weights) - 1


def dealt(context: PoseContext, purpose: str) -> float:
    """Return a number in [0, 1) that is the agent's own, but evenly spread over any run of its group's members.

    So even a dozen people show the usual mix, and those who are numbered one after another never move as one.
    """
    take, agent = context.take, context.agent
    first = draw_one(take.seed_of(agent), take.shot.groups[take.groups[agent]].seed_name, f"idle {purpose}", 0)
    return (first + int(take.numbers[agent]) * _STRIDES[purpose]) % 1


def asked_of(context: PoseContext) -> Mapping[str, float] | None:
    """Return the weights in the group's `idles`, if it has that key."""
    idles = context.take.shot.groups[context.take.groups[context.agent]].idles
    return None if idles is None else idle_weights(idles)


def walking_habit(context: PoseContext) -> Idle | None:
    """Return the posture that the agent keeps as it walks. Most have none, as does one with a walk of its own clips."""
    left = dealt(context, "habit")
    for idle, share in _WALKING:
        if (left := left - share) < 0:
            asked = asked_of(context)
            habit = idle if phone_hand(context.asset, props_of(context)) is None else PHONE
            return habit if (habit.name in asked if asked is not None else not context.casting.clips) else None
    return None


class Temperament(NamedTuple):
    """All that sets one person's waiting apart."""

    draw: Callable[[str], float]
    asked: Mapping[str, float] | None
    hand: int  # the side that leads
    years: float
    restlessness: float  # 1 is usual
    slowness: float
    first_posture: float  # fractions
    first_change: float
    habit: Idle | None

    def dice(self, purpose: str) -> Dice:
        return Dice(self.draw(f"idle {purpose}"))

    def share(self, name: str) -> float:
        """Return the weight that the shot gives to something, or 1 if it leaves all to us."""
        return 1.0 if self.asked is None else self.asked.get(name, 0.0)

    def weights(self, idles: Sequence[Idle]) -> list[float]:
        """Return the weights of a group of idles for people of this age, or those that the shot asks for."""
        if self.asked is None:
            older = (self.years - 30) / 50
            return [idle.weight * math.exp(idle.age * older * (1 if older > 0 else -1.5)) for idle in idles]
        whole = {idle.name: sum(each.weight for each in idles if each.name == idle.name) for idle in idles}
        return [self.asked.get(idle.name, 0.0) * idle.weight / whole[idle.name] for idle in idles]

    def tastes(self, weights: Sequence[float], dice: Dice) -> list[float]:
        """Return the weights as this person has them. A shot's own are kept nearer to what it says."""
        return [weight * math.exp(dice.bell() * (_TASTE if self.asked is None else 0.3)) for weight in weights]


def temperament(
    draw: Callable[[str], float], asked: Mapping[str, float] | None, years: float | None = None, style: str = ""
) -> Temperament:
    """Return the temperament of someone with these random numbers, and this age and style of gait."""
    usual, restlessness = _STYLES.get(style, (_USUAL_AGE, 1.0))
    years = usual if years is None else years
    restlessness *= (0.85 + 0.3 * draw("idle restlessness")) * (1.25 if years < 13 else 0.9 if years > 65 else 1)
    slowness = (0.9 + 0.25 * draw("idle slowness")) * (0.8 if years < 13 else 1 + max(years - 60, 0) / 80)
    hand = int(not is_left_handed(draw))
    return Temperament(draw, asked, hand, years, restlessness, slowness, draw("idle first"), draw("idle change"), None)


def temperament_of(context: PoseContext) -> Temperament:
    """Return the agent's temperament."""
    walker = context.casting.style.walker
    own = temperament(context.variation, asked_of(context), walker.age, walker.style)
    if (hand := phone_hand(context.asset, props_of(context))) is not None:
        asked = _WITH_A_PHONE if own.asked is None else own.asked
        own = own._replace(asked={name: asked[name] for name in _WITH_A_PHONE if name in asked}, hand=hand)
    first_posture, first_change = dealt(context, "posture"), dealt(context, "change")
    return own._replace(first_posture=first_posture, first_change=first_change, habit=walking_habit(context))
