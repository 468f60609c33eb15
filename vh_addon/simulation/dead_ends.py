"""Who ends the shot with no way to where it was sent, or stalled. One at a door that may yet open has a way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..behaviour.wait_analysis import ENDS, FIRST_BLAME, Outlook
from ..crowd.agent_state import AgentState
from ..crowd.navigation.nav_query import NavQuery
from ..crowd.navigation.planning import Planner
from ..crowd.navigation.sites import Sites
from ..crowd.navigation.stuck_detection import StuckDetector
from ..crowd.perception.bodies import BodyQuery
from ..crowd.perception.objects import Objects
from ..shot.clock import STEP
from ..shot.model import Shot
from ..shot.operations import Call, Who
from ..take.model import Incident
from ..world.geometry.movers import RestingObstacle
from ..world.model import World
from .wait_forecasts import may_be_raised

_NEVER = 3.0  # seconds; a target may be out of reach for less as it passes behind something
_IN_VAIN = 3.0  # seconds for which one must be seen to stand, in a wait that cannot end
_AT_A_DOOR = 10.0  # seconds; a keyed one may open just after the shot


@dataclass(eq=False)
class DeadEnds:
    _shot: Shot
    _world: World
    _state: AgentState
    _sites: Sites
    _bodies: BodyQuery
    _objects: Objects
    _stuck: StuckDetector
    _nav: NavQuery
    _planner: Planner
    _outlook: Outlook

    def unreachable(self) -> Iterator[Incident]:
        """Yield those who have long had no way to where they were sent."""
        shut = frozenset().union(*(access.shut for access in self._nav.accesses))
        lasting = frozenset(rest for rest in shut if not self._may_clear(self._world.rests[rest]))
        yield from self._steering_in_vain(lasting)
        if lasting:
            yield from self._shut_out(lasting, lasting == shut)

    def stalled(self, outlooks: Ints, why_failed: Callable[[int], str]) -> Iterator[Incident]:
        """Yield those who press on with no headway, who fail over and over, and who wait in vain."""
        state, stuck, outlook = self._state, self._stuck, self._outlook
        for agent, (step, ahead) in stuck.stalls.items():
            why = self._nav.why_not(agent, ahead) or "Clear its way, or send fewer people."
            yield Incident("stalled", agent, step, f"it presses on, but makes no headway. {why}")
        standing = state.present & ((state.step - stuck.still_since) * STEP >= _IN_VAIN)
        for agent in np.flatnonzero(stuck.keep_failing() & standing & (outlooks != ENDS)).tolist():
            why = f"it tries again and again, and fails each time: {why_failed(agent)}. Remove the cause."
            yield Incident("stalled", agent, int(stuck.still_since[agent]), why)
        still_since = np.where(stuck.are_milling() & ~outlook.movers(), stuck.around_since, stuck.still_since)
        since = np.maximum(state.operation_began, still_since * state.present)
        for agent in np.flatnonzero((outlooks >= FIRST_BLAME) & ((state.step - since) * STEP >= _IN_VAIN)).tolist():
            yield Incident("stalled", agent, int(since[agent]), outlook.blames[outlooks[agent] - FIRST_BLAME].words)

    def _steering_in_vain(self, lasting: frozenset[int]) -> Iterator[Incident]:
        stuck = self._stuck
        since = np.maximum(stuck.lost_since, stuck.still_since * (stuck.strayed < stuck.lost_until))
        seconds = (stuck.lost_until - since) * STEP
        if len(agents := np.flatnonzero((stuck.lost_since >= 0) & (seconds >= _NEVER) & self._state.present)):
            aims = stuck.lost_aims[agents]
            shut_out = (seconds[agents] >= _AT_A_DOOR) & self._barred(agents, aims, lasting)
            lost = ~self._nav.may_open(agents, aims) | shut_out
            for agent, aim in zip(agents[lost].tolist(), aims[lost]):
                yield Incident("unreachable", agent, int(since[agent]), self._nav.why_not(agent, aim))

    def _shut_out(self, lasting: frozenset[int], is_all: bool) -> Iterator[Incident]:
        journeys, since = self._state.journeys, self._stuck.still_since
        has_waited = (self._state.step - since) * STEP >= _AT_A_DOOR
        waiting = journeys.barred & journeys.waiting & self._state.present & has_waited
        for place in self._shot.places if waiting.any() else ():
            if len(agents := np.flatnonzero(waiting & np.isin(self._state.traits.goal, self._planner.goals_at(place)))):
                aims = np.tile(self._sites.centre(place), (len(agents), 1))
                for agent in (agents if is_all else agents[self._barred(agents, aims, lasting)]).tolist():
                    yield Incident("unreachable", agent, int(since[agent]), self._nav.why_not(agent, place))

    def _barred(self, agents: Ints, aims: Floats, lasting: frozenset[int]) -> Flags:
        return self._nav.may_open(agents, aims) & ~self._nav.may_open(agents, aims, lasting)

    def _may_clear(self, rest: RestingObstacle) -> bool:
        thing = self._world.movers[rest.mover].thing

        def moves_it(call: Call) -> bool:
            target = dict(call.arguments).get("target") if call.entry in ("open", "pick_up") else None
            return isinstance(target, Who) and bool(self._bodies.is_one_of(target.name)[self._state.count + rest.mover])

        if self._outlook.who_may(moves_it).any():
            return True
        if thing.door:
            return bool(thing.door.opens_on and may_be_raised(self._outlook, thing.door.opens_on))
        # A barrier that has gone and come back is taken to do so again.
        returns = sum(each.mover == rest.mover for each in self._world.rests) > 2
        keyed_later = any(key.frame > self._state.frame for key in thing.keys[1:])
        return returns or keyed_later or rest.end < np.inf or self._objects.is_worked(rest.mover)
