"""Holding a density in a place: people wait at its edge while it is full, and are sent as fast as it needs them."""

import math
from collections import deque

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.clock import STEP
from ...shot.direction import Density
from ...shot.model import Shot
from ...world.model import World
from ...world.navmesh.floors import Floors, centres
from ...world.places.areas import Area, depths
from ..agent_state import AgentState
from ..navigation.sites import Sites

_SHORT_OF_IT, _STOPPING = 0.7, 0.5  # metres and seconds before its edge at which one asks to come in
_LOOKS = (0.35, 0.7, 1.0)  # fractions of that way at which it is looked for
_REMEMBERED = 40  # walks and stays from which the next are guessed
_CATCHING_UP = 1.15  # times the steady rate, at the most, so that people do not come in waves
_PATIENCE = 10.0  # seconds, besides twice the usual walk, after which one is taken not to be coming


def capacity(floors: Floors, area: Area, density: Density) -> tuple[float, int]:
    """Return the square metres of a density's place, and how many people it may hold."""
    metres = max(np.count_nonzero(depths(area.shape, centres(floors, area.cells)) >= 0), 1) * floors.cell**2
    return metres, math.floor(density.limit * metres + 0.01)


class Gate:
    def __init__(self, shot: Shot, world: World, state: AgentState, sites: Sites, density: Density) -> None:
        self._state = state
        self._sites = sites
        self._density = density
        self._place = density.place
        area = sites.area(density.place)
        self._shape, (self._area, self._room) = area.shape, capacity(world.floors, area, density)
        feeders = [bool(density.target and group.rate and density.place in group.places) for group in shot.groups]
        self._feeds = np.array(feeders)[state.groups]
        self._inside, self._admitted = np.zeros(state.count, np.bool_), np.zeros(state.count, np.bool_)
        self._asked, self._sent, self._entered = np.full((3, state.count), np.nan)  # times
        self._walks, self._stays = deque[float](maxlen=_REMEMBERED), deque[float](maxlen=_REMEMBERED)
        self._allowance = math.inf

    def _count_in(self) -> Flags:
        state, inside = self._state, np.zeros(self._state.count, np.bool_)
        near = self._within(0)
        inside[near] = self._sites.holds(self._place, state.motion.cell[near], state.position[near])
        return inside

    def _within(self, metres: float) -> Ints:
        state = self._state
        return np.flatnonzero(state.present & (depths(self._shape, state.position[: state.count]) >= -metres))

    def lets_in(self, agents: Ints, points: Floats, fed: bool) -> Flags:
        state, inside = self._state, self._count_in()
        within = self._sites.covers(self._place, points)
        allowed = ~within | (np.cumsum(within) <= self._room - np.count_nonzero(inside | self._admitted))
        if fed and self._density.target and (feeding := self._feeds[agents] & allowed).any():
            # Enough are kept on the way to replace those who will have left when they get there (Little's law).
            walk = float(np.mean(self._walks)) if self._walks else math.inf
            fraction = walk / np.mean(self._stays) if self._stays and self._walks else 0
            coming = state.present & ~inside & ~np.isnan(self._sent)
            coming &= (self._sent > state.time - 2 * walk - _PATIENCE) | ~np.isnan(self._asked)
            lacking = min(self._density.target * self._area, self._room) * (1 + fraction)
            lacking -= np.count_nonzero(inside | coming)
            allowed &= ~feeding | (np.cumsum(feeding) <= min(round(lacking), self._allowance))
            allowed |= feeding & ~within & np.isin(state.leaders[agents], state.leaders[agents[allowed]])
        return allowed

    def steer(self) -> None:
        state, journeys = self._state, self._state.journeys
        self._keep_count(self._count_in())
        near = self._within(_SHORT_OF_IT + 8 * _STOPPING)
        near = near[~self._inside[near] & journeys.wanted[near].any(axis=1)]
        wish = journeys.wanted[near].astype(np.float64)
        way = wish * (_SHORT_OF_IT / np.hypot(*wish.T) + _STOPPING)[:, None]
        ahead = state.position[near] + np.multiply.outer(_LOOKS, np.insert(way, 2, 0, axis=1))
        asking = near[self._sites.covers(self._place, ahead.reshape(-1, 3)).reshape(len(_LOOKS), -1).any(axis=0)]
        self._asked[asking] = np.fmin(self._asked[asking], state.time)
        asking = asking[np.lexsort((self._asked[asking], ~self._admitted[asking]))]
        free = max(self._room - int(np.count_nonzero(self._inside)), 0)
        self._admitted[:] = False
        self._admitted[asking[:free]] = True
        waiting = asking[free:]
        journeys.wanted[waiting], journeys.stalled[waiting], journeys.waiting[waiting] = 0, 0, True

    def _keep_count(self, inside: Flags) -> None:
        state, time = self._state, self._state.time
        new = state.present & self._feeds & np.isnan(self._sent) & np.isnan(self._entered)
        self._sent[new] = time
        entering, leaving = inside & ~self._inside, self._inside & ~inside
        # A wait at the edge is no part of the walk, or a queue would call for more people.
        walks = np.fmin(self._asked[entering] + 1, time) - self._sent[entering]
        self._walks.extend(walks[~np.isnan(walks)].tolist())
        stays = time - self._entered[leaving]
        self._stays.extend(stays[stays > 1].tolist())  # a shorter one only clipped a corner
        self._entered[entering], self._sent[entering], self._asked[entering] = time, np.nan, np.nan
        if self._stays and self._density.target:
            rate = _CATCHING_UP * self._density.target * self._area / float(np.mean(self._stays))
            self._allowance = min(self._allowance - int(np.count_nonzero(new)) + rate * STEP, 2 + rate)
        self._inside = inside

    def enforce(self) -> None:
        """Nobody is jostled into a place that is full."""
        state = self._state
        near = self._within(1)
        near = near[~self._inside[near]]
        entering = near[self._sites.holds(self._place, state.proposed.cell[near], state.proposed.position[near])]
        free = max(self._room - int(np.count_nonzero(self._inside)), 0)
        state.hold(entering[np.argsort(~self._admitted[entering], kind="stable")[free:]])
