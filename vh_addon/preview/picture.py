"""All that the viewport shows of one Take."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..take.model import Take
from . import floor
from .colours import Colouring, LegendRow
from .meshes import DrawnMesh, lines
from .people import People
from .things import things

_CHOSEN = (1.0, 0.62, 0.15, 1.0)
_UNSEEN_BRIGHTNESS = 0.45
_MOST_LINES = 150_000
_LEAST_STEPS = 5  # to a line
_LIFT = 0.05


class DisplayOptions(NamedTuple):
    """Which layers to draw, and which agent is chosen."""

    figures: bool = True
    by_state: bool = True
    floor: bool = False
    labels: bool = False
    routes: bool = False
    cones: bool = False
    chosen: int | None = None


class DrawLists(NamedTuple):
    """What to draw."""

    solid: list[DrawnMesh]
    transparent: list[DrawnMesh]  # drawn afterwards, in order, and hiding nothing
    legend: list[LegendRow]
    tag: tuple[Floats, str] | None = None  # a point above the chosen agent, and what to write there


class Picture:
    def __init__(self, take: Take) -> None:
        self.take, self.people = take, People(take)
        self._colourings = {by_state: Colouring(take, by_state) for by_state in (False, True)}
        self._unseen = ~take.shows

    @cached_property
    def _tiles(self) -> floor.Tiles:
        return floor.floor_tiles(self.take.world, self.take.shot)

    def still(self, options: DisplayOptions) -> DrawLists:
        """Return what is the same on every frame: the floor, its labels and the routes."""
        take, colouring, transparent = self.take, self._colourings[options.by_state], []
        if options.floor:
            transparent += [floor.walkable(self._tiles), floor.edges(take.world)]
        if options.labels and take.shot.ground:
            transparent.append(floor.labelled(self._tiles, take.shot))
        if options.routes:
            opacity = 0.55 if options.chosen is None else 0.25
            transparent.append(_routes(take, np.arange(len(take.groups)), colouring, opacity))
        if options.chosen is not None:
            transparent.append(_routes(take, np.array([options.chosen]), colouring, 1))
        return DrawLists([], transparent, floor.label_legend(take.shot) if options.labels else [])

    def moving(self, frame: float, options: DisplayOptions) -> DrawLists:
        """Return the figures, things and view cones on a scene frame, in metres from the world's origin."""
        people, colouring = self.people, self._colourings[options.by_state]
        placements = people.on(frame)
        keys, is_chosen = colouring.keys(placements.step, placements.agents), placements.agents == options.chosen
        solid, transparent, tag = list[DrawnMesh](), list[DrawnMesh](), None
        if options.figures:
            dimmed = colouring.palette * np.array([*[_UNSEEN_BRIGHTNESS] * 3, 1])
            rows = np.where(is_chosen, -1, keys + self._unseen[placements.agents] * len(dimmed))
            solid.append(people.figures(placements, np.vstack([colouring.palette, dimmed, _CHOSEN]), rows))
            for mesh in things(self.take, frame):
                (transparent if mesh.triangles is None else solid).append(mesh)
        if options.cones:
            transparent.append(people.cones(placements, colouring.palette[keys], options.chosen))
        for agent, position in zip(placements.agents[is_chosen].tolist(), placements.positions[is_chosen]):
            states = self._colourings[True]
            state = states.names[states.keys(placements.step, np.array([agent]))[0]]
            tag = position + np.array([0, 0, 1.1 * people.heights[agent]]), f"{agent}: {state}"
        is_coloured = options.figures or options.cones or options.routes
        return DrawLists(solid, transparent, colouring.legend(keys) if is_coloured else [], tag)


def _routes(take: Take, agents: Ints, colouring: Colouring, opacity: float) -> DrawnMesh:
    """Return their paths over the whole shot. Each stretch has the colour that its agent has there."""
    last = take.step_of(take.shot.frame_range[-1])
    steps = np.append(np.arange(0, last, max(_LEAST_STEPS, last * len(agents) // _MOST_LINES)), last)
    ends, keys = [np.empty((0, 2, 3), np.float32)], [agents[:0]]
    for start, end in zip(steps[:-1].tolist(), steps[1:].tolist()):
        there = agents[take.present[start : end + 1, agents].all(axis=0)]
        ends.append(np.stack([take.positions[start, there], take.positions[end, there]], axis=1))
        keys.append(colouring.keys(start, there))
    colours = colouring.palette * np.array([1, 1, 1, opacity])
    return lines(np.concatenate(ends) + np.array([0, 0, _LIFT]), colours[np.concatenate(keys)])
