"""What may still happen when the shot is over, and so which waits can never end.

Everyone is first taken to do nothing more. Each pass over the behaviours adds the calls that may yet run, given those
found so far, until none is new. So two who wait for each other are both found out.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Flags, Ints
from ..crowd.agent_state import AgentState
from ..crowd.navigation.stuck_detection import StuckDetector
from ..crowd.perception.bodies import BodyQuery
from ..shot.clock import STEP
from ..shot.model import Shot
from ..shot.operations import Call, Logic, Operation, Who, parts_of
from ..shot.things import PEOPLE
from ..take.records import ARRIVING, WALKING
from ..world.model import World
from .registry import entries

if TYPE_CHECKING:
    from .binding import Bound, BoundCondition
    from .runtime import Node

# An operation may end; or it goes on for ever, or rests for ever, as it was told to. Higher numbers are blames.
# For a condition, ENDS says that it may come to hold.
ENDS, GOES_ON, RESTS, FIRST_BLAME = range(4)

Forecast = Callable[..., Ints | int]
FORECASTS: dict[tuple[str, str], Forecast] = {}  # by category and name. What has none may end, or hold

_IN_PLACE = frozenset(
    {"wait", "stay_in", "set", "increase", "set_speed", "send", "cue", "shout", "fail", "say", "describe", "express"}
    | {"talk", "wave", "clap", "cheer", "nod", "shake_head", "turn_head", "look_around", "look_at", "point"}
)
# Steering that comes to rest, and stays so until those whom it heeds move.
_RESPONSIVE = frozenset(
    {"seek", "pursue", "offset_pursuit", "follow", "flee", "evade", "sidestep", "cohere", "separate", "align"}
    | {"avoid_obstacles", "avoid_collisions"}
)
_MOVING = 0.05  # m/s
_SETTLED = round(5 / STEP)


class Blame(NamedTuple):
    words: str
    by_chance: bool  # it may be meant for some only, so it is no fault if anyone got past


def forecast(category: str, *names: str) -> Callable[[Forecast], Forecast]:
    """Register `function(crowd, agents, outlook, **parameters)`, which tells the outlook of these entries."""

    def register(function: Forecast) -> Forecast:
        FORECASTS.update(dict.fromkeys(((category, name) for name in names), function))
        return function

    return register


class Outlook:
    """What each agent may yet do, which forecasts read and add to."""

    def __init__(self, shot: Shot, world: World, state: AgentState, bodies: BodyQuery, stuck: StuckDetector) -> None:
        self.shot, self.rests = shot, world.rests
        self.state = state
        self._bodies = bodies
        self.still_since = stuck.still_since
        self.blames: list[Blame] = []
        self.may_end = np.zeros(state.count, np.bool_)  # its whole behaviour
        self.replayed = state.by_group(lambda group: bool(group.replay))
        self._callers: dict[int, tuple[Call, Flags]] = {}  # by the call's identity, as comparing calls is slow
        self._calls: dict[int, list[Call]] = {}
        self._told_to_move = np.zeros(state.count, np.bool_)
        self._settled = (state.step - stuck.still_since >= _SETTLED) | stuck.are_milling()
        self.is_followed = False  # whether a sequence has more to do after the operation that is being asked
        self._is_new = False

    def settle(self, programs: Iterable[tuple[Operation, "Node", Ints, Ints]]) -> Ints:
        """Return each agent's outlook. A program comes with those who run it and those who have yet to appear."""
        programs, outlooks = list(programs), np.full(self.state.count, ENDS)
        for written, _, _, coming in programs:
            self.may_run(written, coming)
            self.may_end[coming] = True
        self._is_new = True
        while self._is_new:
            self._is_new = False
            for _, node, agents, _ in programs:
                if len(agents):
                    outlooks[agents] = node.foresee(agents, self)
                    self._add(self.may_end, agents[outlooks[agents] == ENDS])
        return outlooks

    def _add(self, flags: Flags, agents: Ints) -> None:
        self._is_new |= not flags[agents].all()
        flags[agents] = True

    def may_run(self, operation: Operation, agents: Ints, moving: Ints | None = None) -> None:
        """`moving` holds those whom it may move, if that is not all."""
        if not len(agents):
            return
        if id(operation) not in self._calls:
            self._calls[id(operation)] = [part for part in parts_of(operation) if isinstance(part, Call)]
        for call in self._calls[id(operation)]:
            if id(call) not in self._callers:
                self._callers[id(call)] = call, np.zeros(self.state.count, np.bool_)
            self._add(self._callers[id(call)][1], agents)
            if call.entry not in _IN_PLACE and call.entry in entries("operation"):
                self._add(self._told_to_move, agents if moving is None else moving)

    def who_may(self, is_meant: Callable[[Call], bool]) -> Flags:
        """Whether each agent may yet make such a call."""
        found = np.zeros(self.state.count, np.bool_)
        for call, flags in self._callers.values():
            if is_meant(call):
                found |= flags
        return found

    def movers(self) -> Flags:
        """Whether each agent may yet go anywhere, get up or turn."""
        state = self.state
        on_the_way = np.isin(state.journeys.state, (WALKING, ARRIVING)) & ~state.journeys.stranded
        going = state.present & (on_the_way | ((np.hypot(*state.motion.velocity.T) > _MOVING) & ~self._settled))
        return np.asarray(self._told_to_move | going | self.replayed | state.pending)

    def blame(self, words: str, by_chance: bool = False) -> int:
        """Return the outlook that stands for a wait in vain, with these words for it."""
        if (blame := Blame(words, by_chance)) not in self.blames:
            self.blames.append(blame)
        return FIRST_BLAME + self.blames.index(blame)

    def of_call(self, bound: "Bound", agents: Ints, usual: int) -> Ints:
        outlooks = self._forecast(bound, agents, usual)
        running = agents[outlooks <= GOES_ON]
        self.may_run(bound.call, running, running[~self._have_come_to_rest(bound.call, running)])
        return outlooks

    def _have_come_to_rest(self, call: Call, agents: Ints) -> Flags:
        state = self.state
        resting = self._settled[agents] & (state.step - state.operation_began[agents] >= _SETTLED)
        if call.entry not in _RESPONSIVE or not resting.any():
            return np.zeros(len(agents), np.bool_)
        given = dict(call.arguments)
        target = given.get("target") or given.get("leader") or given.get("among") or Who(PEOPLE)
        if not isinstance(target, Who):
            return np.asarray(resting)
        heeded = self._bodies.is_one_of(target.name)
        return np.asarray(resting & ~(heeded[state.count :].any() | (heeded[: state.count] & self.movers()).any()))

    def of_wait(self, test: "BoundCondition", agents: Ints, passed: Flags) -> Ints:
        """`passed` holds, for all agents, who has ever got past this condition. For them it has done its job."""
        outlooks = self.of_test(test, agents)
        by_chance = np.array([False] * FIRST_BLAME + [each.by_chance for each in self.blames])[outlooks]
        return np.where((outlooks >= FIRST_BLAME) & (passed[agents] | (by_chance & passed.any())), RESTS, outlooks)

    def of_test(self, test: "BoundCondition", agents: Ints) -> Ints:
        """Return the outlook of a condition for each."""
        if test.bound:
            outlooks = self._forecast(test.bound, agents, ENDS)
            return np.where(test(agents), ENDS, outlooks) if outlooks.any() else outlooks
        assert isinstance(test.condition, Logic)
        operator = test.condition.operator
        if operator == "not" or not test.parts:
            return np.full(len(agents), RESTS if operator == "or" else ENDS)
        parts = [self.of_test(part, agents) for part in test.parts]
        return either(parts) if operator == "or" else np.max(parts, axis=0)

    def _forecast(self, bound: "Bound", agents: Ints, usual: int) -> Ints:
        function = FORECASTS.get((bound.entry.category, bound.entry.name))
        return np.broadcast_to(bound(agents, self, hook=function) if function else usual, agents.shape).copy()


def either(outlooks: list[Ints]) -> Ints:
    """Of something that ends when any of these does."""
    return np.where(np.min(outlooks, axis=0) == ENDS, ENDS, np.max(outlooks, axis=0))
