"""What behaviours ask of bodies on one step. Every order lapses unless it is given again."""

import numpy as np

from ..base.arrays import Floats, Ints, rows_of
from ..shot.places import Place


class Orders:
    def __init__(self, speeds: Floats) -> None:
        count = len(speeds)
        self.usual_speed = speeds.copy()  # the one order that lasts
        self.goal = np.full(count, -1)
        self.route_weight = np.ones(count)  # the weight of the route to `goal`
        self.pull = np.zeros((count, 2))  # the weighted sum of steering velocities
        self.fastest = np.zeros(count)  # the speed of the fastest of those
        self.speed = np.zeros(count)
        self.facing = np.full(count, np.nan)  # radians, for one who stands
        self.weight = np.ones(count)  # the weight of the operation that is running now
        self.voices = np.zeros(count, np.int32)  # how many operations have had a say
        self.fences: list[tuple[Ints, Place, bool]] = []  # who must stay in a place, or if false out of it
        self.leads: list[tuple[int, Floats, float]] = []  # an agent, its velocity and its heading

    def clear(self, agents: Ints | slice) -> None:
        """Take away their orders, before they are given again."""
        self.goal[agents], self.facing[agents] = -1, np.nan
        self.route_weight[agents] = self.pull[agents] = self.fastest[agents] = self.voices[agents] = 0

    def steer(self, agents: Ints, velocities: Floats) -> None:
        """Add (agents, 2) m/s to their steering, by the weight of the running operation."""
        heard = self.weight[agents] > 0
        agents, velocities = agents[heard], velocities[heard]
        self.pull[agents] += self.weight[agents, None] * velocities
        self.fastest[agents] = np.maximum(self.fastest[agents], np.hypot(*velocities.T))
        self.voices[agents] += 1

    def lead(self, agent: int, velocity: Floats, heading: float) -> None:
        """Move at (2,) m/s and face `heading`, in radians, on this step over all orders, as body and walls allow."""
        self.leads.append((agent, velocity, heading))

    def fence(self, agents: Ints, place: Place, inside: bool) -> None:
        """Keep those who are `inside` the place, or else outside it, from crossing its edge on this step."""
        self.fences.append((agents, place, inside))

    def head_for(self, agents: Ints, goal: int) -> None:
        """Order them to a goal. An agent has one route, so of two goals it takes the weightier."""
        rows = rows_of(agents)
        weights = self.weight[rows]
        if not (weightier := weights >= self.route_weight[rows]).all():
            rows, weights = agents[weightier], weights[weightier]
        self.goal[rows], self.route_weight[rows] = goal, weights
        self.voices[rows] += weights > 0
