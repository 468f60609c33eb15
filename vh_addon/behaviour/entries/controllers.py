"""Controllers, which see each proposed step in the order that a group lists them (Lach)."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import places
from ...shot.clock import STEP
from ..parameters import Number, Place, Variable, When, Word
from ..registry import controller
from .movement import capped, dots, pointing

CONTACT = "contact"
_PATIENCE = Crowd.PATIENCE
_VERDICT = Word("Veto the step, or also stop the operation, which then fails", choices=("veto", "stop"), default="veto")


def _refuse(crowd: Crowd, agents: Ints, verdict: str, reason: str) -> None:
    (crowd.veto if verdict == "veto" else crowd.stop)(agents, reason)


def _hold_back(crowd: Crowd, agents: Ints, verdict: str, reason: str) -> None:
    """One who is only jostled over a line stays put, and its operation is not to blame."""
    wanted = crowd.routes.wanted_velocity(agents)
    meant = (dots(wanted, crowd.proposed_velocity(agents)) > 0) & (dots(wanted, pointing(crowd.heading[agents])) > 0)
    crowd.propose(agents[~meant], np.zeros(2))
    _refuse(crowd, agents[meant], verdict, reason)


@controller(vetoes=False)
def collision(crowd: Crowd, agents: Ints) -> None:
    """Part people who touch, as `contacts` says, and share `contact` with later controllers. It runs last if a group
    does not list it."""
    crowd.contacts.part(agents, crowd.shared(CONTACT))


@controller(
    vetoes=False,
    speed=Number("A factor on one's speed", least=0.05, most=8, default=1),
    space=Number("Room that one wants round one's body", unit="m", least=0, most=2, default=0),
    patience=Number("How long one is held up before pushing on", unit="s", least=0.1, most=1000, default=_PATIENCE),
)
def personality(crowd: Crowd, agents: Ints, speed: Floats, space: Floats, patience: Floats) -> None:
    """Lasting traits. Give ranges, so that each agent has its own."""
    crowd.adjust(agents, speed, space, patience / _PATIENCE)


@controller(
    vetoes=False,
    usual=Number("The mood that one starts in and returns to", least=-1, most=1, default=0),
    jostled=Number("How a second of contact changes it; list `collision` first", unit="/s", default=-0.5),
    held_up=Number("How a second without progress changes it", unit="/s", default=-0.1),
    recovery=Number("The time for half the way back to the usual", unit="s", least=0.05, default=8),
    variable=Variable("Where the mood is kept, for behaviours to read and set", gives=True, default="mood"),
)
def mood(
    crowd: Crowd, agents: Ints, usual: Floats, jostled: Floats, held_up: Floats, recovery: Floats, variable: str,
    memo: Memo,
) -> None:  # fmt: skip
    """A mood from -1 to 1. The happy walk up to a quarter faster and are patient; the unhappy are slower, impatient,
    and want up to 0.2 m more room. It shows in how they carry themselves."""
    now = crowd.get(variable, agents)
    now = np.where(np.isnan(memo["begun"][agents]) & (now == 0), usual, now)
    memo["begun"][agents] = 1
    now += STEP * (jostled * crowd.shared(CONTACT)[agents] + held_up * (crowd.routes.held_up(agents) > 1))
    now = np.clip(usual + (now - usual) * 0.5 ** (STEP / recovery), -1, 1)
    crowd.set(variable, agents, now)
    crowd.postures.feel(agents, now)
    crowd.adjust(agents, 1 + 0.25 * now, 0.2 * np.maximum(-now, 0), 2**now)


@controller(vetoes=False, to=Number("The speed", unit="m/s", least=0))
def limit_speed(crowd: Crowd, agents: Ints, to: Floats) -> None:
    """Shorten any step that is faster than this."""
    crowd.propose(agents, capped(crowd.proposed_velocity(agents), to))


@controller(place=Place("The place"), verdict=_VERDICT)
def keep_out(crowd: Crowd, agents: Ints, place: places.Place, verdict: str) -> None:
    """Refuse a step into the place, with the reason `keep out`."""
    entering = crowd.places.covers(place, crowd.proposed_position(agents)) & ~crowd.inside(agents, place)
    _hold_back(crowd, agents[entering], verdict, "keep out")
    crowd.orders.fence(agents, place, False)  # or a later shove could carry one over the edge


@controller(place=Place("The place"), verdict=_VERDICT)
def keep_inside(crowd: Crowd, agents: Ints, place: places.Place, verdict: str) -> None:
    """Refuse a step out of the place, with the reason `keep inside`."""
    leaving = ~crowd.places.covers(place, crowd.proposed_position(agents)) & crowd.inside(agents, place)
    _hold_back(crowd, agents[leaving], verdict, "keep inside")
    crowd.orders.fence(agents, place, True)


@controller(vetoes=False)
def stop_on_contact(crowd: Crowd, agents: Ints, memo: Memo) -> None:
    """Stop the operation, with the reason `contact`, when an earlier `collision` finds that a contact has begun."""
    touching = crowd.shared(CONTACT)[agents]
    crowd.stop(agents[(touching > 0) & (memo["touching"][agents] != 1)], CONTACT)
    memo["touching"][agents] = touching


@controller(when=When("When to refuse"), verdict=_VERDICT, reason=Word("For the behaviour to read", default="refused"))
def refuse(crowd: Crowd, agents: Ints, when: Flags, verdict: str, reason: str) -> None:
    """Refuse every step while a condition holds."""
    _refuse(crowd, agents[when], verdict, reason)
