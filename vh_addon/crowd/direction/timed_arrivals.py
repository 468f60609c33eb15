"""Arriving on a frame. The speed is worked out anew on each step, from the way and the time that are left."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ...shot.places import Line, Place
from ...take.records import WALKING
from ...world.model import World
from ..agent_arrays import MOST_WAYPOINTS
from ..agent_state import AgentState
from ..memo import Memo
from ..navigation.nav_query import NavQuery
from ..navigation.planning import Planner
from ..navigation.route_lengths import survey_routes
from ..navigation.sites import Sites
from .arrival_spread import fan_out
from .shortfalls import EARLY, LATE, UNMET, Shortfalls

RUNNING_SPEED = 4.5  # m/s; the fastest that anyone hurries, unless its own speed is more
_SLACK = 2  # frames
_SPARE, _SETTING_OFF = 1.08, 0.9  # one leaves with this fraction of the walk's time, and these seconds more
_DAWDLING = 1.7  # with so many times as long as that, one stops again
_BRAKING, _HARD_BRAKING = 0.9, 2.5  # m/s²
_LAST_MOMENT = 0.12  # seconds
_NEAR = 5.0  # metres, within which the way is measured on every step
_FANNING, _FANNING_BEATS = 25.0, 2  # metres from the goal, and steps
_RIGHT_OF_WAY, _HELD_UP = 0.8, 0.5  # the fraction of a swerve that one leaves to others, until held up for so long
_TRAPPED, _BESIDE = 1.5, 0.8  # seconds held up, and metres
_WALKING_BEATS, _WAITING_BEATS = 5, 40


class Appointment(NamedTuple):
    """One use of `arrive_on`."""

    place: Place
    frames: Floats  # for each of the agents that it is given with
    memo: Memo
    as_one: bool = False  # they are a formation, and are reported once

    def of(self, chosen: Flags) -> "Appointment":
        """Return it for some of its agents."""
        return self._replace(frames=self.frames[chosen])


def slack_of(shot: Shot) -> float:
    """Return the frames either way that count as on time. At a high frame rate, a step is several."""
    return max(_SLACK, 1.5 * STEP * shot.frame_rate)


def due_sentence(who: str, place: Place, first: float, last: float) -> str:
    """Return the start of a sentence that says who is due where, and on which frames."""
    asked = f"frame {first:g}" if first == last else f"frames {first:g} to {last:g}"
    return f"{who} is due at '{place.name}' on {asked}"


@dataclass(eq=False)
class TimedArrivals:
    _shot: Shot
    _world: World
    _state: AgentState
    _sites: Sites
    _nav: NavQuery
    _planner: Planner
    _shortfalls: Shortfalls

    def __post_init__(self) -> None:
        self._overdue: dict[tuple[int, float], tuple[Appointment, float, float]] = {}
        self._efforts: dict[str, Floats] = {}
        self._walkers: list[Ints] = []

    def due(self, place: Place, frames: Floats, memo: Memo, as_one: bool = False) -> Appointment:
        """Make an appointment of an entry's `arrive_on`, which holds a frame for each agent."""
        return Appointment(place, frames, memo, as_one)

    def _time_of(self, frames: Floats) -> Floats:
        shot = self._shot
        return (frames - shot.frame_range.start) / shot.frame_rate

    def speeds(self, agents: Ints, due: Appointment, left: Floats, beyond: Floats | float) -> Floats:
        """Return the m/s that cover `left` metres on time, and can stop within `beyond` more. 0 is to wait."""
        state, memo = self._state, due.memo
        usual, seconds = state.speed(agents), self._time_of(due.frames) - STEP / 2 - state.time
        needed = _SPARE * left / usual + _SETTING_OFF
        memo["set off"][agents] = going = seconds < needed * np.where(memo["set off"][agents] == 1, _DAWDLING, 1)
        # An even pace that eases off at the end, scaled to fill the time.
        within, last = np.maximum(seconds, _LAST_MOMENT), np.sqrt(2 * _BRAKING * beyond)
        even = np.minimum(left / within, np.sqrt(last**2 + 2 * _BRAKING * left))
        speeds = (left + np.maximum(even - last, 0) ** 2 / (2 * _BRAKING)) / within
        speeds = np.where(seconds < _LAST_MOMENT, np.fmax(speeds, memo["speed"][agents]), speeds)
        top = np.maximum(usual, RUNNING_SPEED)
        speeds = np.clip(speeds, 0.1, np.minimum(top, np.sqrt(2 * _HARD_BRAKING * (left + beyond + 0.02))))
        memo["speed"][agents] = speeds
        for row in np.flatnonzero(seconds < 0)[: 1 if due.as_one else None].tolist():
            soonest = state.time + (left[row] / top[row] + _SETTING_OFF / 3)
            self._overdue[int(agents[row]), float(due.frames[row])] = due, state.time, soonest
        return np.where(going, speeds, 0)

    def effort(self, path: Line, metres: Floats, reverse: bool) -> Floats:
        """Return the metres of level floor that take as long as the rest of a path does, from `metres` along it."""
        course = self._sites.course(path)
        if path.name not in self._efforts:
            back, on = (np.interp(course.lengths + off, course.lengths, course.points[:, 2]) for off in (-0.6, 0.6))
            grades = np.abs(on - back)[1:] / 1.2
            slowness = np.minimum(1 + 2.2 * grades**2, 2.5)
            self._efforts[path.name] = np.append(0, np.cumsum(np.diff(course.lengths) * slowness))
        done = np.interp(metres, course.lengths, efforts := self._efforts[path.name])
        return np.asarray(done if reverse else efforts[-1] - done)

    def walk(self, agents: Ints, due: Appointment, goal: int, through: bool) -> Flags:
        """Pace those who are not at their goal yet. Returns who should be on the way."""
        state, journeys, left, beyond = self._state, self._state.journeys, due.memo["left"], due.memo["beyond"]
        walking = (state.traits.goal[agents] == goal) & (journeys.state[agents] == WALKING)
        beats, fresh = state.step + state.traits.beat[agents], np.isnan(left[agents])
        planning = ~walking & (fresh | (beats % _WAITING_BEATS == 0))
        self._planner.plan_ahead(agents[planning], goal)
        left[agents[walking]] -= (np.hypot(*state.velocity[agents].T) / journeys.pace[agents])[walking] * STEP
        stale = planning | (walking & (~(left[agents] > _NEAR) | (beats % _WALKING_BEATS == 0)))
        if state.step % _FANNING_BEATS == 0 and (close := walking & (left[agents] < _FANNING)).sum() > 1:
            some, times = agents[close], self._time_of(due.frames[close])
            moved = fan_out(self._world, state, self._sites, self._nav, some, due.place, times, beyond[some])
            stale |= np.isin(agents, moved)
        if len(some := agents[stale]):
            left[some], beyond[some] = self._survey(some, due.place)
        # With no route, or in the goal already, there is nothing to wait for.
        lost = ~(left[agents] > 0.02) & ~walking
        room = 1e3 if through else beyond[agents] + np.where(beyond[agents] > 0.5, 1, 0)
        speeds = self.speeds(agents, due, np.maximum(left[agents], 0), room)
        going = speeds > 0
        state.orders.speed[agents[going]] = (speeds / state.adjustments[agents, 0])[going]
        journeys.run_out[agents[walking]] = 1e3  # its braking is in the speed
        self._walkers.append(agents[going & walking])
        return going | lost

    def _survey(self, agents: Ints, place: Place) -> tuple[Floats, Floats]:
        state, area = self._state, self._sites.area(place)
        speeds, floors = state.speed(agents), self._world.floors
        left, beyond = survey_routes(
            agents, speeds, floors, self._world.walls, area.shape[None], area.cells, state.motion, state.journeys
        ).T
        if (winding := state.journeys.length[agents] > MOST_WAYPOINTS).any():
            whole = self._nav.metres_to(agents[winding], self._sites.centre(place))
            left[winding] = np.maximum(left[winding], np.where(np.isfinite(whole), whole, 0))
        return left, beyond

    def steer(self) -> None:
        """Keep those with a time to keep at full speed behind a slower walker, so that they go past."""
        state, wanted = self._state, self._state.journeys.wanted
        for agents in self._walkers:
            speeds, own = np.hypot(*wanted[agents].T), state.speed(agents) * state.journeys.pace[agents]
            free = (speeds > 0) & ~state.journeys.barred[agents] & ~state.journeys.waiting[agents]
            wanted[agents[free]] *= np.maximum(own[free] / speeds[free], 1)[:, None]

    def insist(self) -> None:
        """Have them swerve less than their part, so that others make way and a stream does not carry them off.

        Not beside one who cannot get out of the way, whom it would push along.
        """
        state, velocity, stalled = self._state, self._state.proposed.velocity, self._state.journeys.stalled
        while self._walkers:
            agents = self._walkers.pop()
            is_near = np.arange(state.near.agents.shape[1]) < state.near.counts[agents, None]
            others = np.where(is_near, state.near.agents[agents], agents[:, None])
            gaps = np.linalg.norm(state.position[others] - state.position[agents, None], axis=2)
            traps = (stalled[others] > _TRAPPED) & (gaps < _BESIDE)
            agents = agents[(stalled[agents] < _HELD_UP) & ~traps.any(axis=1)]
            velocity[agents] += _RIGHT_OF_WAY * (state.journeys.wanted[agents] - velocity[agents])

    def arrive(self, agents: Ints, due: Appointment) -> None:
        """Record that they are there now. Only the first word of it counts."""
        new = np.flatnonzero(np.isnan(due.memo["arrived"][agents]))
        due.memo["arrived"][agents] = 1
        for row in new[: 1 if due.as_one else None].tolist():
            self._overdue.pop((int(agents[row]), float(due.frames[row])), None)
            self._judge(int(agents[row]), due, float(due.frames[row]), self._state.time)

    def refuse(self, agents: Ints, due: Appointment) -> None:
        """Report that the appointment cannot be kept, as its path is a loop."""
        sentence = (
            f"Group '{self._shortfalls.group(agents[0])}' cannot arrive on a frame, as '{due.place.name}' is a loop "
            "and has no end. Open the path, or remove `arrive_on`."
        )
        self._shortfalls.add(sentence, UNMET, agents[0], self._state.time, sentence)

    def finish(self) -> None:
        for (agent, frame), (due, given_up, soonest) in self._overdue.items():
            if self._shortfalls.frame(given_up) > self._span(due, frame)[1] + _SLACK:
                self._judge(agent, due, frame, soonest)

    @staticmethod
    def _span(due: Appointment, frame: float) -> tuple[float, float]:
        """Any frame of a range will do, not only the one that was drawn from it."""
        written = due.memo.written["arrive_on"]
        return (written[0], written[1]) if isinstance(written, tuple) else (frame, frame)

    def _judge(self, agent: int, due: Appointment, frame: float, time: float) -> None:
        notes, shot, (first, last) = self._shortfalls, self._shot, self._span(due, frame)
        there = shot.frame_range.start + time * shot.frame_rate
        slack = slack_of(shot)
        who = f"The formation of '{notes.group(agent)}'" if due.as_one else notes.who(agent)
        start = f"{due_sentence(who, due.place, first, last)}, but"
        if there > last + slack and last < shot.frame_range.start:
            sentence = f"{start} the shot starts on frame {shot.frame_range.start}. Ask for a frame of the shot."
            notes.add((agent, frame), LATE, agent, 0, sentence)
        elif there > last + slack and last <= shot.frame_range[-1]:
            sentence = (
                f"{start} can arrive on frame {math.ceil(there)} at the earliest. "
                "Ask for that frame or a range up to it, start nearer, or add a pre-roll."
            )
            notes.add((agent, frame), LATE, agent, float(self._time_of(np.array(last))), sentence)
        elif there < first - slack:
            sentence = f"{start} is there on frame {round(there)} already. Ask for that frame, or start further off."
            notes.add((agent, frame), EARLY, agent, time, sentence)
