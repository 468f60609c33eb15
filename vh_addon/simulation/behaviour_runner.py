"""Runs each group's behaviour and controllers. Groups that are written alike are served together."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from ..base.arrays import Flags, Ints, rows_of
from ..behaviour.binding import Bound
from ..behaviour.context import Context
from ..behaviour.runtime import build
from ..behaviour.wait_analysis import Outlook
from ..crowd.crowd import Strategy
from ..crowd.navigation.nav_query import NavQuery
from ..crowd.perception.perception import Perception
from ..crowd.statuses import FAILED, RUNNING
from ..shot.model import Group, Shot
from ..shot.operations import Call, Who
from ..shot.things import Contact
from ..take.model import Incident

Key = TypeVar("Key", bound=Hashable)

_COLLISION = Call("collision")
_USUAL = Call("nearest", (("weight", (1.0, 1.0)),)), Call("least_crowded", (("weight", (0.5, 0.5)),))
_SENSING = ("sees", "hears", "remembers")


class BehaviourRunner:
    def __init__(self, shot: Shot, context: Context, nav: NavQuery, senses: Perception) -> None:
        self._groups = shot.groups
        self._context, self._state = context, context.state
        self._nav = nav
        self._senses = senses
        self._failures: dict[int, tuple[int, str]] = {}  # agent → step and reason
        self._callbacks = {
            (rule.call, rule.origin): Bound(context, "callback", Call(rule.call, (), rule.origin), "callback")
            for rule in shot.contacts
            if rule.call
        }
        self._programs = [
            (do, build(context, do, context.memory.prefix("do")), flags)
            for do, flags in self._alike(lambda group: group.do).items()
            if do
        ]
        self.thinking = np.flatnonzero(self._state.by_group(lambda group: bool(group.do)))
        self._controllers = [
            (self._bound("controller", calls if _COLLISION in calls else (*calls, _COLLISION)), flags)
            for calls, flags in self._alike(lambda group: group.controllers).items()
        ]
        self._strategies = [
            (self._bound("strategy", calls), flags)
            for calls, flags in self._alike(lambda group: group.strategy or _USUAL).items()
        ]
        watched = np.zeros(self._state.count, np.bool_)
        for controllers, flags in self._controllers:
            watched |= flags & any(controller.entry.vetoes for controller in controllers)
        self.vetoable = np.flatnonzero(watched)
        self._sensed = [_sensed_by(group) for group in shot.groups]
        self.has_controllers = any(group.controllers for group in shot.groups)

    def _alike(self, key: Callable[[Group], Key]) -> dict[Key, Flags]:
        numbers = defaultdict(list)
        for number, group in enumerate(self._groups):
            if group.count:
                numbers[key(group)].append(number)
        return {written: np.isin(self._state.groups, some) for written, some in numbers.items()}

    def _bound(self, role: str, calls: tuple[Call, ...]) -> list[Bound]:
        prefix = self._state.memory.prefix(role)
        return [Bound(self._context, role, call, f"{prefix}/{number}") for number, call in enumerate(calls)]

    def strategies(self) -> dict[int, list[Strategy]]:
        """Return each group's strategies, as `decide` calls them."""
        return {
            group: list(map(_as_strategy, bounds))
            for bounds, flags in self._strategies
            for group in np.unique(self._state.groups[flags]).tolist()
        }

    def call_back(self, rule: Contact, agents: Ints, others: Ints) -> None:
        """Run a contact rule's callback."""
        self._callbacks[rule.call or "", rule.origin](agents, others)

    def start(self, agents: Ints) -> None:
        """Start the behaviours, controllers and strategies of those who have just appeared."""
        for bounds, flags in (*self._strategies, *self._controllers):
            for bound in bounds if len(some := agents[flags[agents]]) else ():
                bound.start(some)
                if bound.entry.set_up:
                    bound(some, hook=bound.entry.set_up)
        for number in np.unique(self._state.groups[agents]).tolist():
            for target in self._sensed[number]:
                self._senses.watch(target, agents[self._state.groups[agents] == number])
        for _, program, flags in self._programs:
            if len(some := agents[flags[agents]]):
                self._state.running[some] = True
                program.start(some)

    def think(self) -> None:
        """Run one step of every behaviour that has not ended."""
        for _, program, flags in self._programs:
            if len(agents := (flags & self._state.running).nonzero()[0]):
                self._context.tracer.begin(agents)
                statuses = program.tick(agents)
                self._state.running[rows_of(agents)] = statuses == RUNNING
                for agent in agents[statuses == FAILED].tolist():
                    self._failures[agent] = self._state.step, self.why_failed(agent)

    def why_failed(self, agent: int) -> str:
        verdicts = self._context.verdicts
        reason = verdicts.reasons[verdicts.failures[agent]]
        of, aim = verdicts.aims.get(agent, ("", None))
        if aim is None or of != reason:
            return reason
        return f"{reason}. {aim if isinstance(aim, str) else self._nav.why_not(agent, aim)}".rstrip(". ")

    def foresee(self, outlook: Outlook) -> Ints:
        """After the last step: return each agent's outlook."""
        return outlook.settle(
            (do, program, np.flatnonzero(flags & self._state.running), np.flatnonzero(flags & self._state.pending))
            for do, program, flags in self._programs
        )

    def failures(self) -> list[Incident]:
        """Return an incident for each agent whose behaviour has failed."""
        return [Incident("failed", agent, step, reason) for agent, (step, reason) in self._failures.items()]

    def control(self) -> None:
        """Run everyone's first controller, then everyone's second, and so on."""
        present = self._state.present | ~self._state.was_absent  # leaving can be vetoed too
        lists = [(controllers, (flags & present).nonzero()[0]) for controllers, flags in self._controllers]
        for rank in range(max(len(controllers) for controllers, _ in lists)):
            for controllers, agents in lists:
                if rank < len(controllers) and len(agents):
                    controllers[rank](agents)

    def take_back(self, vetoed: Flags) -> None:
        """Forget the failures that the vetoed had on this step."""
        now = self._state.step
        self._failures = {agent: last for agent, last in self._failures.items() if not vetoed[agent] or last[0] != now}


def _as_strategy(bound: Bound) -> Strategy:
    review = bound.entry.review
    return Strategy(
        lambda agents, goal: bound.answer(bound(agents, goal), agents.shape),
        lambda agents, goal: bound(agents, goal, hook=review) if review else None,
    )


def _sensed_by(group: Group) -> list[str]:
    """Targets that its behaviour may ask its senses about, so that it notices them before it asks."""
    sensing = [call for call in group.calls if call.entry in _SENSING or dict(call.arguments).get("sensed")]
    return sorted({value.name for call in sensing for _, value in call.arguments if isinstance(value, Who)})
