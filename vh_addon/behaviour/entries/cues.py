"""Keeping several groups in step, as scripts do."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Flags, Ints
from ...base.names import fold
from ...crowd.statuses import DONE, every
from ...shot.operations import Who
from ..parameters import OthersWhen, Target, Word
from ..registry import action, condition

if TYPE_CHECKING:
    from ...crowd.crowd import Crowd
    from ..binding import Test


def _given(crowd: Crowd, name: str) -> Flags:
    return crowd.memory.column(f"cue {fold(name)}", False, np.bool_)


def lacking_cue(crowd: Crowd, name: str, by: Who) -> Flags:
    """For each agent, whether it is still waited for."""
    busy = crowd.memory.column("running", False, np.bool_) | crowd.arrivals.pending
    return crowd.is_one_of(by.name)[: crowd.count] & busy & ~_given(crowd, name)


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
def for_all(crowd: Crowd, agents: Ints, whom: Who, when: Test) -> Flags:
    """A condition holds for all of a group who are there, as if each had asked it."""
    others = np.flatnonzero(crowd.is_one_of(whom.name)[: crowd.count] & crowd.present)
    return np.full(len(agents), len(others) > 0 and when(others).all())
