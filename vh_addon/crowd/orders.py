"""What behaviours ask of bodies on one step. Every order lapses unless it is given again."""

import numpy as np

from ..base.arrays import Floats, Ints, rows_of
from ..shot.places import Place


class Orders:
    def __init__(self, count: int) -> None:
        self.goal = np.full(count, -1)
        self.route_gain = np.ones(count)  # the weight of the route to `goal`
        self.pull = np.zeros((count, 2))  # the weighted sum of steering velocities
        self.fastest = np.zeros(count)  # the speed of the fastest of those
        self.speed = np.zeros(count)
        self.facing = np.full(count, np.nan)  # radians, for one who stands
        self.gain = np.ones(count)  # the weight of the operation that is running now
        self.voices = np.zeros(count, np.int32)  # how many operations have had a say
        self.fences: list[tuple[Ints, Place, bool]] = []  # who must stay in a place, or if false out of it

    def clear(self, agents: Ints | slice) -> None:
        self.goal[agents], self.facing[agents] = -1, np.nan
        self.route_gain[agents] = self.pull[agents] = self.fastest[agents] = self.voices[agents] = 0

    def steer(self, agents: Ints, velocities: Floats) -> None:
        heard = self.gain[agents] > 0
        agents, velocities = agents[heard], velocities[heard]
        self.pull[agents] += self.gain[agents, None] * velocities
        self.fastest[agents] = np.maximum(self.fastest[agents], np.hypot(*velocities.T))
        self.voices[agents] += 1

    def head_for(self, agents: Ints, goal: int) -> None:
        """An agent has one route, so of two goals it takes the weightier."""
        rows = rows_of(agents)
        gains = self.gain[rows]
        if not (weightier := gains >= self.route_gain[rows]).all():
            rows, gains = agents[weightier], gains[weightier]
        self.goal[rows], self.route_gain[rows] = goal, gains
        self.voices[rows] += gains > 0
