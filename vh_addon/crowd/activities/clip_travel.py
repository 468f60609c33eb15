"""Bodies that a clip has taken over: those that it carries along its root motion, and those that it keeps in place."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.playable import RootMotion
from ...take.model import Incident
from ...world.navmesh.floors import Floors
from ...world.navmesh.walls import Walls
from ..agent_state import AgentState
from ..avoidance.clip_room import FREE, OBJECT, PERSON, WALL, Hindrances, Travellers, Ways, find_room
from ..avoidance.contact_table import ContactTable
from ..perception.objects import Objects

_INTENT = 0.6  # seconds of its way that others go by, in making room
_RECOVERY = 2.5  # of its pace that it regains in a second, once the way is clear
_HELD, _PATIENCE = 0.4, 0.45  # below this pace for so many seconds, a clip is broken off
_HANDING_OVER = 2  # steps within which the next order goes on from a clip's last velocity
_MISSED, _LEAST_MISSED = 0.1, 0.2  # of its way, and metres: a lesser shortfall is not worth telling
_IN_THE_WAY = {
    WALL: "a wall or a drop",
    PERSON: "another person",
    OBJECT: "an object",
    FREE: "a controller, or a skill that keeps it in place,",
}


class ClipTravel:
    """A clip's root motion drives the agent step by step, from wherever it is and however it faces."""

    def __init__(self, state: AgentState, roots: Sequence[RootMotion], seconds: Floats) -> None:
        """`roots` are the ways, of bodies 1 m tall, and `seconds` their lengths."""
        self._state, self._roots = state, roots
        self._ways = Ways(
            np.array([*accumulate((len(root.way) for root in roots), initial=0)]),
            np.asarray(seconds, float),
            np.concatenate([root.places for root in roots]),
            np.concatenate([root.way[:, 2] for root in roots]),
            np.concatenate([root.outline for root in roots]),
            np.concatenate([root.steady for root in roots]),
        )
        self._who = _travellers(np.empty(0, np.int64), np.empty(0, np.int64), *np.empty((4, 0)))
        count = state.count
        self._paces, self._held_for, self._asked, self._made = np.zeros((4, count))
        self._causes, self._last_steps = np.zeros(count, np.int8), np.full(count, -np.inf)
        self._velocities = np.zeros((count, 2))
        self.stopped = np.zeros(count, np.bool_)  # its clip could go no further on the last step
        self._shortfalls: dict[int, Incident] = {}

    @property
    def agents(self) -> Ints:
        """Those who are carried on this step."""
        return self._who.agents

    def were_carried(self, agents: Ints) -> Flags:
        """Whether a clip has only just let go of each."""
        return self._state.step - self._last_steps[agents] <= _HANDING_OVER

    def carry(self, agents: Ints, ways: Ints, sizes: Floats, elapsed: Floats, lasts: Floats) -> None:
        """Take over these agents for this step, after the behaviours. Whoever is let go stops, or walks on."""
        state, orders = self._state, self._state.orders
        new = agents[elapsed < STEP / 2]
        self._paces[new], self._causes[new] = 1, FREE
        self._held_for[new] = self._asked[new] = self._made[new] = 0
        paces = np.minimum(self._paces[agents] + _RECOVERY * STEP, 1)
        self._who = _travellers(agents, ways, sizes, elapsed, lasts, paces)
        state.carried[:] = self.stopped[:] = False
        state.carried[agents] = True
        if len(freed := np.flatnonzero((state.step - self._last_steps <= _HANDING_OVER) & ~state.carried)):
            most = np.maximum(state.speed(freed) * (orders.goal[freed] >= 0), orders.fastest[freed])
            velocities = self._velocities[freed]
            kept = np.minimum(most / (np.hypot(*velocities.T) + 1e-9), 1)
            state.motion.velocity[freed], state.motion.turning[freed] = kept[:, None] * velocities, 0
            self._velocities[freed] *= (most == 0)[:, None]
            self._last_steps[freed[most > 0]] = -np.inf
            state.refresh()

    def show_intent(self) -> None:
        """Have them want the way that lies just ahead of them, for others to clear."""
        state, who = self._state, self._who
        for way in np.unique(who.ways).tolist():
            rows = np.flatnonzero(who.ways == way)
            agents, times = who.agents[rows], np.minimum(who.elapsed[rows] + [[0], [_INTENT]], who.lasts[rows])
            (now, then), (turned, _) = self._roots[way].after(times / self._ways.seconds[way])
            wanted = (then - now) * np.exp(1j * (state.motion.heading[agents] + np.pi / 2 - turned)) * who.sizes[rows]
            state.journeys.wanted[agents] = np.column_stack([wanted.real, wanted.imag]) / _INTENT
            state.journeys.stalled[agents] = 0

    def plan(
        self, views: Sequence[tuple[Flags, Floors, Walls]], labels: Ints, forbidden: Flags, objects: Objects,
        table: ContactTable,
    ) -> Ints:  # fmt: skip
        """Find each one's step, once neighbours are known. Returns those who have no room even to begin."""
        state, who = self._state, self._who
        if not len(who.agents):
            return who.agents
        for chosen, floors, walls in views:
            around = Hindrances(floors, walls, labels, forbidden, objects.obstacles(), table)
            find_room(chosen, self._ways, who, around, state.traits, state.motion, state.near)
        self._paces[who.agents] = who.paces
        self._causes[who.agents[who.causes != FREE]] = who.causes[who.causes != FREE]
        is_walled = who.plain & (who.paces < _HELD) & (who.causes != PERSON)  # people may yet make way
        refused = (who.elapsed < STEP / 2) & (~who.fits | is_walled)
        self.stopped[who.agents[refused]] = True
        self._who = Travellers(*(column[~refused] for column in who))
        return who.agents[refused]

    def propose(self) -> None:
        """Put their steps in place of a walker's."""
        who, motion, proposed = self._who, self._state.motion, self._state.proposed
        moves = np.column_stack([who.moves.real, who.moves.imag])
        proposed.position[who.agents, :2] = motion.position[who.agents, :2] + moves
        proposed.heading[who.agents] = motion.heading[who.agents] + who.turns
        proposed.velocity[who.agents], proposed.turning[who.agents] = moves / STEP, who.turns / STEP

    def record_step(self) -> None:
        """Note how far each really went, as controllers have a say too, and stop those who get nowhere."""
        state, who = self._state, self._who
        agents, asked = who.agents, abs(who.asked)
        moves = (state.proposed.position[agents, :2] - state.motion.position[agents, :2]).astype(float)
        made = np.clip((moves @ (1, 1j) * who.asked.conj()).real / (asked + 1e-9), 0, asked)
        self._asked[agents] += asked
        self._made[agents] += made
        held = (who.paces < _HELD) | (made < _HELD * asked - 1e-3)
        self._held_for[agents] = (self._held_for[agents] + STEP) * held
        self.stopped[agents] = who.steady & ((self._held_for[agents] > _PATIENCE) | ~who.fits)
        # The last step of a clip is of any length.
        is_whole = (who.elapsed + 1.5 * STEP < who.lasts) | (who.elapsed < STEP / 2)
        self._velocities[agents[is_whole]], self._last_steps[agents] = moves[is_whole] / STEP, state.step

    def close(self, agent: int, role: str, began: float, is_broken_off: bool) -> None:
        """Tell of a play that has ended well short of its way, if it is the agent's first to do so in sight."""
        state, asked, made = self._state, self._asked[agent], self._made[agent]
        if (is_broken_off or asked - made > max(_MISSED * asked, _LEAST_MISSED)) and state.time >= 0:
            went = f"It goes {made:.1f} m" if asked else "It has no room to play at all"
            detail = f"{_IN_THE_WAY[int(self._causes[agent])]} is in the way of '{role}'. {went}"
            step = round(began / STEP) + state.pre_roll_steps
            self._shortfalls.setdefault(agent, Incident("cut_short", agent, step, detail))

    def incidents(self) -> Iterator[Incident]:
        yield from self._shortfalls.values()


def _travellers(agents: Ints, ways: Ints, *given: Floats) -> Travellers:
    sizes, elapsed, lasts, paces = given
    moves, asked = np.zeros((2, len(agents)), complex)
    fits, steady, plain = np.zeros((3, len(agents)), np.bool_)
    turns, causes = np.zeros(len(agents)), np.zeros(len(agents), np.int8)
    return Travellers(agents, ways, sizes, elapsed, lasts, paces, moves, asked, turns, causes, fits, steady, plain)
