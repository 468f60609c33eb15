"""What each person does in their own way where the shot does not say: which hand, and how fast."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import lerp_span
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import RUNNING
from ..parameters import Number
from ..skill_specs import SkillSpec
from ..statuses import every

_LASTING = 0.8  # the share of a tempo that is the person's; the rest is the performance's


def cycle_of(skill: SkillSpec, least: float, most: float = 60, help: str = "Seconds for one") -> Number:
    usual = "{:g} to {:g}".format(*skill.tempo)
    return Number(
        f"{help}; each person's own, from {usual}, if left out", unit="s", least=least, most=most, default=None
    )


def own_cycle(crowd: Crowd, agents: Ints, skill: SkillSpec, cycle: Floats | None, memo: Memo) -> Floats:
    if cycle is not None:
        return cycle
    own = memo["cycle"]
    if len(new := agents[np.isnan(own[agents])]):
        lasting = crowd.gestures.personal(f"{skill.name} tempo")[new]
        own[new] = lerp_span(skill.tempo, _LASTING * lasting + (1 - _LASTING) * memo.draw(new))
    return own[agents]


def by_side(crowd: Crowd, agents: Ints, side: str | None, act: Callable[[Ints | slice, str], Ints]) -> Ints:
    """Return the statuses from `act`, which is given rows of the agents, and the side that those use."""
    if side or not (left := crowd.gestures.left_handed[agents]).any():
        return act(slice(None), side or "right")
    statuses = every(agents, RUNNING)
    for rows, own in ((np.flatnonzero(left), "left"), (np.flatnonzero(~left), "right")):
        if len(rows):
            statuses[rows] = act(rows, own)
    return statuses
