"""What people hold and which doors they work. Both are in their memory, so that a veto takes them back."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ..avoidance.contact_table import PASS
from ..avoidance.moving_obstacles import FORESIGHT, THERE, YAW
from ..state import SWERVING, TURNING, TURNING_CHANGE

if TYPE_CHECKING:
    from ..crowd import Crowd

_CARRIED_AT = 0.3, 0.9  # metres ahead and up. The bake puts it in the hand


class _Lead(NamedTuple):
    agent: int
    velocity: Floats
    facing: float


class Handling:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, self._used = crowd, False
        self._carriers: dict[int, int] = {}  # by mover, as committed
        self._table = crowd.table.responses.copy(), crowd.table.avoids.copy()
        self._leads: list[_Lead] = []

    def hand(self, side: int) -> Ints:
        """For each agent, the mover in its left (0) or right (1) hand, or -1."""
        self._used = True
        return self._crowd.memory.column(f"in hand {side}", -1, np.int64)

    def spot(self, side: int) -> list[Floats]:
        """For each agent, the x, y, z and turn at which that hand last took or left a thing."""
        return [self._crowd.memory.column(f"spot {side} {part}", np.nan) for part in "xyzt"]

    def held(self) -> Ints:
        return np.setdiff1d([self.hand(0), self.hand(1)], [-1])

    def lead(self, agent: int, velocity: Floats, facing: float) -> None:
        """Move exactly so on this step, whatever its orders, as far as a body and the walls allow."""
        self._leads.append(_Lead(agent, velocity, facing))

    def propose(self) -> None:
        crowd = self._crowd
        motion, proposed = crowd.motion, crowd.proposed
        for agent, velocity, facing in self._leads:
            change = velocity - motion.velocity[agent]
            velocity = motion.velocity[agent] + change * min(SWERVING * STEP / (np.hypot(*change) + 1e-9), 1)
            proposed.velocity[agent] = velocity
            proposed.position[agent, :2] = motion.position[agent, :2] + velocity * STEP
            off = (facing - motion.heading[agent] + np.pi) % (2 * np.pi) - np.pi
            wanted = np.clip(4 * off, -TURNING, TURNING) - motion.turning[agent]
            turning = motion.turning[agent] + np.clip(wanted, -TURNING_CHANGE * STEP, TURNING_CHANGE * STEP)
            proposed.turning[agent], proposed.heading[agent] = turning, motion.heading[agent] + turning * STEP
            crowd.journeys.stalled[agent] = 0
        self._leads.clear()

    def update(self) -> None:
        """Things in a hand go with their carrier, and are in nobody's way."""
        if not self._used:
            return
        crowd = self._crowd
        hands = np.array([self.hand(0), self.hand(1)])
        carriers = {int(hands[side, agent]): int(side * crowd.count + agent) for side, agent in np.argwhere(hands >= 0)}
        for mover in self._carriers.keys() - carriers.keys():
            side, agent = divmod(self._carriers[mover], crowd.count)
            crowd.objects.move(mover)[:, : YAW + 1] = [part[agent] for part in self.spot(side)]
            column = len(crowd.shot.groups) + mover
            crowd.table.responses[:, column], crowd.table.avoids[:, column] = (part[:, column] for part in self._table)
        for mover, holder in carriers.items():
            agent, column = holder % crowd.count, len(crowd.shot.groups) + mover
            future, heading = crowd.objects.move(mover)[: FORESIGHT + 1], crowd.motion.heading[agent]
            ahead, up = _CARRIED_AT
            future[:, :3] = crowd.motion.position[agent] + (ahead * np.cos(heading), ahead * np.sin(heading), up)
            future[:, THERE] = crowd.present[agent]
            crowd.table.responses[:, column], crowd.table.avoids[:, column] = PASS, False
        self._carriers = carriers
