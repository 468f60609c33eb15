"""Going to a place by a planned route, as entries ask for it."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats, Ints, rows_of
from ...shot.model import Shot
from ...shot.places import Marks, Place
from ...take.records import ARRIVED, ARRIVING
from ..activities.postures import Postures
from ..agent_state import AgentState
from ..direction.timed_arrivals import Appointment, TimedArrivals
from ..statuses import DONE, RUNNING
from ..verdicts import Verdicts
from .planning import Planner
from .sites import Sites
from .stuck_detection import StuckDetector


def _has_facing(place: Place | None) -> bool:
    return isinstance(place, Marks) and place.facing is not None


@dataclass(eq=False)
class GoalSeeking:
    _shot: Shot
    _state: AgentState
    _sites: Sites
    _stuck: StuckDetector
    _planner: Planner
    _verdicts: Verdicts
    _postures: Postures
    _timing: TimedArrivals

    def __post_init__(self) -> None:
        self.excuse, self.record_straying = self._stuck.excuse, self._stuck.record_straying
        self._bound_for_marks = [  # with a goal and no behaviour, which would turn them
            (group.goal, np.flatnonzero(self._state.groups == number))
            for number, group in enumerate(self._shot.groups)
            if group.goal and group.count and not group.do and _has_facing(group.goal)
        ]

    def go_to(
        self, agents: Ints, place: Place, through: bool = False, fraction: float = 1.0, due: Appointment | None = None
    ) -> Ints:
        """Walk to a free spot of the place, or only `through` it, and return RUNNING, DONE or FAILED for each.

        About this `fraction` of those who may go there will. They keep to an appointment if one is `due`.
        """
        state, goal = self._state, self._planner.goal(place, through, fraction)
        if due is None:
            return self._walk(agents, goal, place)
        statuses = np.full(len(agents), RUNNING, np.int8)
        going = (state.traits.goal[agents] == goal) & np.isin(state.journeys.state[agents], (ARRIVING, ARRIVED))
        self._timing.arrive(agents[going], due.of(going))
        if (away := ~going).any():
            going[away] = self._timing.walk(agents[away], due.of(away), goal, through)
        statuses[going] = self._walk(agents[going], goal, place)
        return statuses

    def _walk(self, agents: Ints, goal: int, place: Place) -> Ints:
        state, own = self._state, rows_of(agents)
        bound = state.traits.goal[own] == goal
        statuses = (bound & (state.journeys.state[own] == ARRIVED)).astype(np.int8)
        if len(rows := (bound & state.journeys.stranded[own]).nonzero()[0]):
            statuses[rows] = self._verdicts.fail(agents[rows], "no route", place)
        if _has_facing(place) and len(rows := (statuses == DONE).nonzero()[0]):
            statuses[rows] = self._postures.have_turned(agents[rows], self._turn_on_marks(agents[rows], place))
        state.orders.head_for(agents[statuses == RUNNING] if statuses.any() else agents, goal)
        return statuses

    def _turn_on_marks(self, agents: Ints, place: Place) -> Floats:
        """Return the heading that each is to take. It is NaN until it has arrived, and for those who got no mark."""
        assert isinstance(place, Marks)
        state = self._state
        facings, spots = self._sites.marks(place).facings, state.journeys.spot[agents]
        there = (state.journeys.state[agents] == ARRIVED) & (spots >= 0) & (spots < len(facings))
        state.orders.facing[agents[there]] = facings[spots[there]]
        return np.where(there, state.orders.facing[agents], np.nan)

    def begin(self) -> None:
        """Turn those who have a goal and no behaviour, once they are on a mark with a `facing`."""
        for place, agents in self._bound_for_marks:
            self._turn_on_marks(agents, place)

    def go_on(self, agents: Ints) -> None:
        """Keep walking to the goal of the last step, unless there already."""
        goals = np.where(self._state.journeys.state[agents] == ARRIVED, -1, self._state.traits.goal[agents])
        for goal in np.unique(goals[goals >= 0]).tolist():
            self._state.orders.head_for(agents[goals == goal], goal)

    def has_goal(self, agents: Ints) -> Flags:
        """Whether each is on its way to a place, or keeps its spot in one."""
        return self._state.traits.goal[agents] >= 0

    def is_bound_for(self, agents: Ints, place: Place) -> Flags:
        """Whether the place is each one's goal, as ordered on this step or else as it was."""
        ordered, kept = self._state.orders.goal[agents], self._state.traits.goal[agents]
        return np.isin(np.where(ordered >= 0, ordered, kept), self._planner.goals_at(place))

    def wanted_velocity(self, agents: Ints) -> Floats:
        """Return the (agents, 2) m/s that each last wanted, before it avoided anyone."""
        return self._state.journeys.wanted[agents]

    def held_up(self, agents: Ints) -> Floats:
        """Return the seconds for which each has made no headway."""
        return self._state.journeys.stalled[agents]

    def pace(self, agents: Ints) -> Floats:
        """Return the fraction of its speed that the slope allows each."""
        return self._state.journeys.pace[agents]
