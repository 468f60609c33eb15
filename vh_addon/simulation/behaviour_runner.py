"""Runs each group's behaviour and controllers. Groups that are written alike are served together."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from ..base.arrays import Flags, Ints, rows_of
from ..behaviour.binding import Bound
from ..behaviour.runtime import build
from ..behaviour.wait_analysis import ENDS, FIRST_BLAME, Outlook
from ..crowd.crowd import Crowd
from ..crowd.spawn.late_starts import no_shows
from ..crowd.statuses import FAILED, RUNNING
from ..shot.clock import STEP
from ..shot.model import Group
from ..shot.operations import Call, Who
from ..take.model import Incident
from .dead_ends import dead_ends

Key = TypeVar("Key", bound=Hashable)

_COLLISION = Call("collision")
_USUAL = Call("nearest", (("weight", (1.0, 1.0)),)), Call("least_crowded", (("weight", (0.5, 0.5)),))
_SENSING = ("sees", "hears", "remembers")
_IN_VAIN = 3.0  # seconds for which one must be seen to stand, in a wait that cannot end


class BehaviourRunner:
    def __init__(self, crowd: Crowd) -> None:
        self._crowd, self.failures = crowd, dict[int, tuple[int, str]]()  # agent → step and reason
        self._running = crowd.memory.column("running", False, np.bool_)
        self._programs = [
            (do, build(crowd, do, crowd.memory.prefix("do")), flags)
            for do, flags in self._alike(lambda g: g.do).items()
            if do
        ]
        self.thinking = np.flatnonzero(np.array([bool(group.do) for group in crowd.shot.groups])[crowd.groups])
        self._controllers = [
            (self._bound("controller", calls if _COLLISION in calls else (*calls, _COLLISION)), flags)
            for calls, flags in self._alike(lambda group: group.controllers).items()
        ]
        self._strategies = [
            (self._bound("strategy", calls), flags)
            for calls, flags in self._alike(lambda g: g.strategy or _USUAL).items()
        ]
        for strategies, flags in self._strategies:
            crowd.strategies |= dict.fromkeys(np.unique(crowd.groups[flags]).tolist(), strategies)
        watched = np.zeros(crowd.count, np.bool_)
        for controllers, flags in self._controllers:
            watched |= flags & any(controller.entry.vetoes for controller in controllers)
        self.vetoable = np.flatnonzero(watched)
        self.callbacks = {
            rule: Bound(crowd, "callback", Call(rule.call, (), rule.origin), "callback")
            for rule in crowd.shot.contacts
            if rule.call
        }
        self._sensed = [_sensed_by(group) for group in crowd.shot.groups]
        self.has_controllers = any(group.controllers for group in crowd.shot.groups)

    def _alike(self, key: Callable[[Group], Key]) -> dict[Key, Flags]:
        crowd, numbers = self._crowd, defaultdict(list)
        for number, group in enumerate(crowd.shot.groups):
            if group.count:
                numbers[key(group)].append(number)
        return {written: np.isin(crowd.groups, some) for written, some in numbers.items()}

    def _bound(self, role: str, calls: tuple[Call, ...]) -> list[Bound]:
        prefix = self._crowd.memory.prefix(role)
        return [Bound(self._crowd, role, call, f"{prefix}/{number}") for number, call in enumerate(calls)]

    def start(self, agents: Ints) -> None:
        crowd = self._crowd
        for bounds, flags in (*self._strategies, *self._controllers):
            for bound in bounds if len(some := agents[flags[agents]]) else ():
                bound.start(some)
                if bound.entry.set_up:
                    bound(some, hook=bound.entry.set_up)
        for number in np.unique(crowd.groups[agents]).tolist():
            for target in self._sensed[number]:
                crowd.senses.watch(target, agents[crowd.groups[agents] == number])
        for _, program, flags in self._programs:
            if len(some := agents[flags[agents]]):
                self._running[some] = True
                program.start(some)

    def think(self) -> None:
        crowd = self._crowd
        for _, program, flags in self._programs:
            if len(agents := (flags & self._running).nonzero()[0]):
                crowd.tracer.begin(agents)
                statuses = program.tick(agents)
                self._running[rows_of(agents)] = statuses == RUNNING
                for agent in agents[statuses == FAILED].tolist():
                    self.failures[agent] = crowd.step, self._why_failed(agent)

    def _why_failed(self, agent: int) -> str:
        verdicts = self._crowd.verdicts
        reason = verdicts.reasons[verdicts.failures[agent]]
        of, aim = verdicts.aims.get(agent, ("", None))
        if aim is None or of != reason:
            return reason
        return f"{reason}. {aim if isinstance(aim, str) else self._crowd.ways.why_not(agent, aim)}".rstrip(". ")

    def incidents(self) -> list[Incident]:
        """After the last step: who gave up, who can never finish, and who never came. Each has one at most."""
        crowd, holdups, outlook = self._crowd, self._crowd.holdups, Outlook(self._crowd)
        outlooks = outlook.settle(
            (do, program, np.flatnonzero(flags & self._running), np.flatnonzero(flags & crowd.arrivals.pending))
            for do, program, flags in self._programs
        )
        found = [Incident("failed", agent, step, reason) for agent, (step, reason) in self.failures.items()]
        found += dead_ends(crowd, outlook)
        for agent, (step, ahead) in holdups.stalls.items():
            why = crowd.ways.why_not(agent, ahead) or "Clear its way, or send fewer people."
            found.append(Incident("stalled", agent, step, f"it presses on, but makes no headway. {why}"))
        standing = crowd.present & ((crowd.step - holdups.still_since) * STEP >= _IN_VAIN)
        for agent in np.flatnonzero(holdups.keep_failing() & standing & (outlooks != ENDS)).tolist():
            why = f"it tries again and again, and fails each time: {self._why_failed(agent)}. Remove the cause."
            found.append(Incident("stalled", agent, int(holdups.still_since[agent]), why))
        still_since = np.where(holdups.are_milling() & ~outlook.movers(), holdups.around_since, holdups.still_since)
        since = np.maximum(holdups.began, still_since * crowd.present)
        for agent in np.flatnonzero((outlooks >= FIRST_BLAME) & ((crowd.step - since) * STEP >= _IN_VAIN)).tolist():
            found.append(
                Incident("stalled", agent, int(since[agent]), outlook.blames[outlooks[agent] - FIRST_BLAME].words)
            )
        firsts = {each.agent: each for each in reversed(found)}
        return [*reversed(firsts.values()), *(Incident("absent", -1, 0, each) for each in no_shows(crowd.shot))]

    def control(self) -> None:
        """Everyone's first controller, then everyone's second, and so on."""
        present = self._crowd.present | ~self._crowd.was_absent  # leaving can be vetoed too
        lists = [(controllers, (flags & present).nonzero()[0]) for controllers, flags in self._controllers]
        for turn in range(max(len(controllers) for controllers, _ in lists)):
            for controllers, agents in lists:
                if turn < len(controllers) and len(agents):
                    controllers[turn](agents)

    def take_back(self, vetoed: Flags) -> None:
        self.failures = {
            agent: failure
            for agent, failure in self.failures.items()
            if not (vetoed[agent] and failure[0] == self._crowd.step)
        }


def _sensed_by(group: Group) -> list[str]:
    """Targets that its behaviour may ask its senses about, so that it notices them before it asks."""
    sensing = [call for call in group.calls if call.entry in _SENSING or dict(call.arguments).get("sensed")]
    return sorted({value.name for call in sensing for _, value in call.arguments if isinstance(value, Who)})
