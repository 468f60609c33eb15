"""What controllers may change of a proposed step, and of the next."""

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.clock import STEP
from .agent_state import UNADJUSTED, AgentState


class StepControl:
    def __init__(self, state: AgentState) -> None:
        self._state = state
        self._adjustments = state.adjustments.copy()  # for the next step
        self._shared: dict[str, Floats] = {}

    def begin(self) -> None:
        """Forget what was shared on the last step."""
        self._shared.clear()

    def reset(self) -> None:
        """Forget the adjustments, before the controllers make them again."""
        self._adjustments[:] = UNADJUSTED

    def proposed_velocity(self, agents: Ints) -> Floats:
        """Return the (agents, 2) m/s at which the proposed step would move them."""
        state = self._state
        return (state.proposed.position[agents, :2] - state.motion.position[agents, :2]).astype(np.float64) / STEP

    def propose(self, agents: Ints, velocities: Floats) -> None:
        """Replace their proposed step by one at (agents, 2) m/s."""
        state = self._state
        velocities = np.nan_to_num(np.broadcast_to(velocities, (len(agents), 2)), posinf=0, neginf=0).clip(-50, 50)
        state.withheld[agents] += self.proposed_velocity(agents) - velocities
        state.proposed.velocity[agents] = velocities
        state.proposed.position[agents, :2] = state.motion.position[agents, :2] + STEP * velocities

    def adjust(
        self, agents: Ints, speed: Floats | float = 1, space: Floats | float = 0, patience: Floats | float = 1
    ) -> None:
        """Multiply their speed and patience, and add metres to their personal space, for the next step."""
        self._adjustments[agents, 0] *= speed
        self._adjustments[agents, 1] += space
        self._adjustments[agents, 2] *= patience

    def shared(self, name: str) -> Floats:
        """Return a number for each agent, 0 at the start of a step, that a controller leaves for those after it."""
        if name not in self._shared:
            self._shared[name] = np.zeros(self._state.count)
        return self._shared[name]

    def commit(self, vetoed: Flags) -> None:
        """Keep the adjustments of those who were not vetoed, within limits."""
        self._state.adjustments[~vetoed] = self._adjustments[~vetoed].clip((0.05, 0, 0.1), (8, 2, 1000))
