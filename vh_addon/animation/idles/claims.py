"""What an agent's idles have taken, for the passes that come after them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...base.arrays import Floats
from ..context import PoseContext
from .arm_plan import ArmPlan
from .freedom import Span
from .temperament import Temperament


class IdlePlans(NamedTuple):
    """One stay's waiting. It must not refer to its context, or neither would ever be freed."""

    person: Temperament
    standing: ArmPlan
    sittings: Mapping[float, tuple[ArmPlan, Sequence[Span]]]  # by its start: the hands, and when the rest is free
    room_at: Callable[[float], float]


class Claims(NamedTuple):
    """Weights from 0 to 1 on each frame."""

    head: Floats  # an idle has the head: it reads a phone or a watch, or a hand is on it
    trunk: Floats  # a hand rests on the body


PLANS: WeakKeyDictionary[PoseContext, IdlePlans] = WeakKeyDictionary()


def idle_claims(context: PoseContext) -> Claims | None:
    """Return what the agent's idles have, standing or sitting, or None for nothing. Call `with_idles` first."""
    if (plans := PLANS.get(context)) is None:
        return None
    arms = plans.standing, *(plan for plan, _ in plans.sittings.values())
    claims = [plan.claims(context.times) for plan in arms if plan]
    return Claims(*sum(claims[1:], claims[0]).clip(0, 1).T) if claims else None
