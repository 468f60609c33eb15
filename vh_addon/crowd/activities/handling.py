"""What people carry and push. What they hold is in their memory, so that a veto takes it back."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import FORESIGHT, STEP
from ...shot.model import Shot
from ..agent_arrays import TURNING_CHANGE
from ..agent_state import AgentState
from ..avoidance.contact_table import PASS, PUSHES, ContactTable
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, THERE, YAW
from ..navigation.nav_query import NavQuery
from ..perception.contacts import Contacts
from ..perception.objects import Objects

_FASTEST_PUSH = 0.8  # m/s
_CARRIED_AT = 0.3, 0.9  # metres ahead and up. The bake puts it in the hand


@dataclass(eq=False)
class Handling:
    _shot: Shot
    _state: AgentState
    _table: ContactTable
    _objects: Objects
    _nav: NavQuery
    _contacts: Contacts

    def __post_init__(self) -> None:
        self._used = False
        self._carriers: dict[int, int] = {}  # by mover, as committed
        self._rules = self._table.responses.copy(), self._table.avoids.copy()

    def hand(self, side: int) -> Ints:
        """Return the array that holds, for each agent, the mover in its left (0) or right (1) hand, or -1."""
        self._used = True
        return self._state.memory.column(f"in hand {side}", -1, np.int64)

    def spot(self, side: int) -> list[Floats]:
        """Return arrays of the x, y, z from the world's origin, and radians, where each last took or left a thing.

        They are for the left (0) or right (1) hand. After taking, the yaw is the thing's less the agent's heading.
        """
        return [self._state.memory.column(f"spot {side} {part}", np.nan) for part in "xyzt"]

    def held(self) -> Ints:
        """Return the movers that are in anyone's hand."""
        return np.setdiff1d([self.hand(0), self.hand(1)], [-1])

    def propose(self) -> None:
        """Propose the steps of those who are led, within what a body can do."""
        state = self._state
        motion, proposed = state.motion, state.proposed
        for agent, velocity, facing in state.orders.leads:
            change, (_, braking, fastest_turn) = velocity - motion.velocity[agent], state.limits[agent].tolist()
            velocity = motion.velocity[agent] + change * min(braking * STEP / (np.hypot(*change) + 1e-9), 1)
            proposed.velocity[agent] = velocity
            proposed.position[agent, :2] = motion.position[agent, :2] + velocity * STEP
            off = (facing - motion.heading[agent] + np.pi) % (2 * np.pi) - np.pi
            wanted = np.clip(4 * off, -fastest_turn, fastest_turn) - motion.turning[agent]
            turning = motion.turning[agent] + np.clip(wanted, -TURNING_CHANGE * STEP, TURNING_CHANGE * STEP)
            proposed.turning[agent], proposed.heading[agent] = turning, motion.heading[agent] + turning * STEP
            state.journeys.stalled[agent] = 0
        state.orders.leads.clear()

    def update(self) -> None:
        """Move what is pushed and what is carried. A thing in a hand is in nobody's way."""
        for mover in np.flatnonzero(self._objects.pushable).tolist():
            self._push(mover)
        if not self._used:
            return
        state = self._state
        hands = np.array([self.hand(0), self.hand(1)])
        carriers = {int(hands[side, agent]): int(side * state.count + agent) for side, agent in np.argwhere(hands >= 0)}
        for mover in self._carriers.keys() - carriers.keys():
            side, agent = divmod(self._carriers[mover], state.count)
            self._objects.move(mover)[:, : YAW + 1] = [part[agent] for part in self.spot(side)]
            column = len(self._shot.groups) + mover
            self._table.responses[:, column], self._table.avoids[:, column] = (part[:, column] for part in self._rules)
        for mover, holder in carriers.items():
            agent, column = holder % state.count, len(self._shot.groups) + mover
            future, heading = self._objects.move(mover)[: FORESIGHT + 1], state.motion.heading[agent]
            ahead, up = _CARRIED_AT
            future[:, :3] = state.motion.position[agent] + (ahead * np.cos(heading), ahead * np.sin(heading), up)
            future[:, THERE] = state.present[agent]
            self._table.responses[:, column], self._table.avoids[:, column] = PASS, False
        self._carriers = carriers

    def _push(self, mover: int) -> None:
        state, now = self._state, self._state.object_poses[self._state.step, mover]
        pushers = self._contacts.touchers(mover)
        pushers = pushers[self._table.responses[state.groups[pushers], len(self._shot.groups) + mover] == PUSHES]
        inwards = -self._objects.sides(mover, state.position[pushers])[:, 1:]
        efforts = np.maximum((state.journeys.wanted[pushers] * inwards).sum(axis=1), 0)
        push = efforts @ inwards
        if not push.any():
            return
        push *= min(1, _FASTEST_PUSH / np.hypot(*push)) * STEP
        # Its corners stay on the floor, less the room that the floor keeps for a body.
        inset = np.maximum(now[HALF_LENGTH : HALF_WIDTH + 1] - state.traits.radius[pushers[0]], 0)
        corners = np.array([0, 1, 1, -1, -1]) * inset[0] + np.array([0, 1j, -1j, 1j, -1j]) * inset[1]
        corners = corners * np.exp(1j * now[YAW])
        offsets = np.column_stack([corners.real, corners.imag]) + push
        reached = self._nav.clip(np.repeat(pushers[0], 5), np.tile(now[:3].astype(float), (5, 1)), offsets)
        if np.abs(reached[:, :2] - now[:2] - offsets).max() < 0.01:
            self._objects.move(mover)[:, :3] = reached[0]
