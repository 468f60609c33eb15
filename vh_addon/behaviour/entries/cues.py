"""Keeping several groups in step, as scripts do."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Flags, Ints
from ...base.names import fold
from ...crowd.crowd import Crowd
from ...crowd.statuses import DONE
from ...shot.operations import Who
from ..parameters import OthersWhen, Target, Word
from ..registry import action, condition
from ..statuses import every


def _given(crowd: Crowd, name: str) -> Flags:
    return crowd.column(f"cue {fold(name)}", False, np.bool_)


def lacking_cue(crowd: Crowd, name: str, by: Who) -> Flags:
    """Whether each agent of the whole crowd is one of `by`, and is still waited for to give this cue."""
    return crowd.is_one_of(by.name)[: crowd.count] & crowd.busy & ~_given(crowd, name)


@action(name=Word("The cue"), instant=True)
def cue(crowd: Crowd, agents: Ints, name: str) -> Ints:
    """Mark that one has got this far, for others who wait on `cued`."""
    _given(crowd, name)[agents] = True
    return every(agents, DONE)


@condition(name=Word("The cue"), by=Target("Who must give it", or_place=False))
def cued(crowd: Crowd, agents: Ints, name: str, by: Who) -> Flags:
    """All of them have given the cue, but for any whose behaviour has ended or failed without it."""
    return np.full(len(agents), not lacking_cue(crowd, name, by).any())


@condition(whom=Target("Whom to ask about", or_place=False), when=OthersWhen("What must hold for each of them"))
def for_all(crowd: Crowd, agents: Ints, whom: Who, when: Callable[[Ints], Flags]) -> Flags:
    """A condition holds for all of a group who are there, as if each had asked it."""
    others = np.flatnonzero(crowd.is_one_of(whom.name)[: crowd.count] & crowd.present)
    return np.full(len(agents), len(others) > 0 and when(others).all())
