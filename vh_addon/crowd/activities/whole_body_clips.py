"""Clips that take the whole body: when each can begin, and how it overrules the agent's other orders."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Character, Shot
from ...shot.playable import PlayableClip
from ...take.model import Incident
from ...take.records import IN_PLACE, OVER_THE_GAIT, TRAVELLING
from ..agent_arrays import BRAKES
from ..agent_state import AgentState
from ..spawn.character_choice import choose_builds
from .clip_travel import ClipTravel
from .postures import Postures

_STANDING, _UNDER_WAY, _STUMBLING = 0.4, 0.8, 2.2  # m/s
_LAST_STEP = 0.15  # seconds more that it takes to stand, after braking
_JOINING, _OPENING = 1.0, 0.3  # the m/s by which one may be faster than a clip is in so many of its first seconds
_RUN_OUT = 0.02  # of its way: what is left of a clip when one who came in at speed goes on
_RECOVERING = 1.0  # seconds; a tumble that would take longer to finish is broken off as it is
_KEPT = 5.0  # seconds for which an endless clip may keep one from going, untold
_HARMLESS = 1e-6  # m/s


class WholeBodyClips:
    """Arrays by clip have one row more than the shot has clips, for the plain idle."""

    def __init__(
        self, shot: Shot, state: AgentState, postures: Postures, characters: Sequence[Character], starts: Floats
    ) -> None:
        self._state, self._postures = state, postures
        self._table = table = shot.clip_seconds or ()
        self._is_whole = np.array([*(each.whole_body for each in table), False])
        self._falls = np.array([*(each.ends_down for each in table), False])
        self._travels = np.array([*(bool(each.travel) for each in table), False])
        self._first_ways = np.array([*accumulate((len(each.travel) for each in table), initial=0)])
        self._still: Ints = np.empty(0, np.int64)
        self._kept_since = np.full(state.count, np.inf)
        self.is_used = False
        self.builds: Ints | None = None
        self.travel: ClipTravel | None = None
        if self._travels.any():
            self._prepare(shot, [each for each in table if each.travel], characters, starts)

    def _prepare(self, shot: Shot, clips: list[PlayableClip], characters: Sequence[Character], starts: Floats) -> None:
        """A clip goes as far as the agent's own legs would take it, so its build and height are chosen now."""
        state, heights = self._state, {each.character: [build.heights for build in each.travel] for each in clips}
        by_id = {id(character): heights.get(character, ()) for character in shot.characters}
        spans = [by_id[id(character)] for character in characters]
        builds = choose_builds(shot, starts, characters, [len(own) for own in spans])
        groups = [shot.groups[group] for group in state.groups.tolist()]
        own = [group.height or (span[build] if span else (1, 1)) for group, span, build in zip(groups, spans, builds)]
        shortest, tallest = np.array(own, float).T
        self._sizes = shortest + (tallest - shortest) * state.drawn("height", lambda _: (0, 1))
        self._builds, self.builds = builds.clip(0), builds if builds.max() > 0 else None
        roots = [build.root for each in clips for build in each.travel]
        seconds = np.array([max(each.seconds, STEP) for each in clips for _ in each.travel])
        self.travel, self._roots, self._seconds = ClipTravel(state, roots, seconds), roots, seconds
        self._openings, self._tails = np.zeros((2, len(roots)))
        for way, (root, length) in enumerate(zip(roots, seconds.tolist())):
            self._openings[way] = -root.after(np.array([_OPENING / length]))[0][0].imag / _OPENING
            left = abs(root.places - root.places[-1])
            self._tails[way] = length * (left[::-1] > _RUN_OUT * left[0]).argmax() / (len(left) - 1)
            # It can only run on out of a clip that has gone on ahead, and ends on its feet.
            self._tails[way] *= -root.way[-1, 1] > max(2 * abs(root.way[-1, 0]), 1) and self._openings[way] > 1

    def _ways(self, agents: Ints, clips: Ints) -> Ints:
        return self._first_ways[clips] + self._builds[agents]

    def uses(self, agents: Ints, clips: Ints, on_the_spot: bool, whole_body: bool) -> Ints:
        """Return how each is to play the clip of its number. One who sits or lies by a skill rises only to travel."""
        is_whole = self._is_whole[clips] | (whole_body & (clips < len(self._table)))
        uses = np.select([self._travels[clips] & (not on_the_spot), is_whole], [TRAVELLING, IN_PLACE], OVER_THE_GAIT)
        if len(rows := np.flatnonzero(uses == IN_PLACE)):
            uses[rows[self._postures.is_down(agents[rows])]] = OVER_THE_GAIT
        self.is_used |= bool(uses.any())
        return uses

    def entries(self, agents: Ints, clips: Ints, uses: Ints) -> tuple[Floats, Floats]:
        """Return the seconds for which each must first slow down, and those at the clip's end that it will skip.

        A fall waits only for a runner. One who comes in at speed does not wait for the clip to come to rest.
        """
        state, skipped, falls = self._state, np.zeros(len(agents)), self._falls[clips]
        speeds = np.hypot(*state.motion.velocity[agents].T).astype(float)
        excess = (speeds - np.where(falls, _STUMBLING, _STANDING)) * (uses == IN_PLACE)
        if self.travel:
            chained = self.travel.were_carried(agents)
            rows = np.flatnonzero((uses == TRAVELLING) & ~chained)
            ways = self._ways(agents[rows], clips[rows])
            opening = self._openings[ways] * self._sizes[agents[rows]]
            excess[rows] = speeds[rows] - np.maximum(opening + _JOINING, _STANDING)
            skipped[rows] = self._tails[ways] * ((speeds > _UNDER_WAY) & ~falls)[rows]
            excess[chained] = 0
        settling = _LAST_STEP * ((uses == IN_PLACE) & ~falls)
        waits = np.where(excess > 0, excess / state.limits[agents, BRAKES] + settling, 0)
        return np.round(waits / STEP) * STEP, skipped

    def are_stopped(self, agents: Ints) -> Flags:
        """Whether the clip that carried each could go no further."""
        return self.travel.stopped[agents] if self.travel else agents < 0

    def recoveries(self, agents: Ints, clips: Ints, elapsed: Floats) -> Floats:
        """Return the seconds for which each must go on with a travelling clip that has lapsed, to find its feet."""
        left = np.zeros(len(agents))
        for row, way in enumerate(self._ways(agents, clips).tolist() if self.travel else ()):
            steady, seconds = self._roots[way].steady, self._seconds[way]
            since, interval = (elapsed[row] + STEP) % seconds - STEP, seconds / (len(steady) - 1)
            if STEP / 2 < since < seconds - self._tails[way] - STEP:
                left[row] = interval * steady[round(since / interval) :].argmax()
        return left * (left < _RECOVERING)

    def steer(self, clips: Ints, uses: Ints, began: Floats, lasts: Floats) -> None:
        """Overrule all other orders of those whom a clip has, after the behaviours. Arrays are for everyone."""
        state, orders = self._state, self._state.orders
        uses = uses * state.present
        self._still, carried = np.flatnonzero(uses == IN_PLACE), np.flatnonzero(uses == TRAVELLING)
        is_kept = (uses == IN_PLACE) & np.isinf(lasts) & (clips >= 0) & ((orders.goal >= 0) | orders.pull.any(axis=1))
        self._kept_since = np.where(is_kept, np.minimum(self._kept_since, state.step), np.inf)
        # A newcomer's orders stand for its first step, as they turn it to face its way.
        taken = np.flatnonzero((uses != OVER_THE_GAIT) & (state.first_steps != state.step))
        orders.goal[taken] = -1
        orders.pull[taken] = orders.fastest[taken] = orders.route_weight[taken] = 0
        if self.travel:
            orders.fastest[carried] = np.maximum(orders.fastest[carried], _HARMLESS)  # so that it gives up its spot
            orders.facing[carried] = np.nan
            self._postures.unpin(carried)
            ways, elapsed = self._ways(carried, clips[carried]), (state.time - began[carried]).clip(0)
            self.travel.carry(carried, ways, self._sizes[carried], elapsed, lasts[carried])

    def stand_firm(self, velocities: Floats) -> None:
        """Take away the (agents, 2) velocities of those who play in place: they step aside for nobody."""
        velocities[self._still] = 0

    def incidents(self) -> Iterator[Incident]:
        """Yield who was cut short, and who will never get going."""
        yield from self.travel.incidents() if self.travel else ()
        for agent in np.flatnonzero((self._state.step - self._kept_since) * STEP > _KEPT).tolist():
            why = (
                "it plays a clip of the whole body over and over, and that keeps it in place. "
                "End the clip, or give it `part: upper_body` to play it while walking."
            )
            yield Incident("stalled", agent, int(self._kept_since[agent]), why)
