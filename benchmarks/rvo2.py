"""RVO2, with our time step, neighbour count, range and horizon."""

import time

import pyrvo

from vh_addon.base.arrays import Floats
from vh_addon.crowd.agent_arrays import Motion
from vh_addon.crowd.avoidance.neighbours import MOST_NEIGHBOURS, NEIGHBOUR_RANGE
from vh_addon.crowd.avoidance.orca import HORIZON, HURRY
from vh_addon.shot.clock import STEP

from .plans import RADIUS, SPEED


class Rvo2:
    def __init__(self, motion: Motion) -> None:
        self._peer = peer = pyrvo.RVOSimulator()
        peer.set_time_step(STEP)
        peer.set_agent_defaults(NEIGHBOUR_RANGE, MOST_NEIGHBOURS, HORIZON, HORIZON, RADIUS, SPEED * HURRY)
        for position in motion.position[:, :2].tolist():
            peer.add_agent(position)
        peer.do_step()  # its first tree is built from agents in no order

    def seconds_for(self, motion: Motion, wishes: Floats) -> float:
        """The processor's time for one step from this state. Handing the state over is not counted."""
        peer = self._peer
        states = zip(motion.position[:, :2].tolist(), motion.velocity.tolist(), wishes.tolist())
        for agent, (position, velocity, wish) in enumerate(states):
            peer.set_agent_position(agent, position)
            peer.set_agent_velocity(agent, velocity)
            peer.set_agent_pref_velocity(agent, wish)
        start = time.process_time()
        peer.do_step()
        return time.process_time() - start
