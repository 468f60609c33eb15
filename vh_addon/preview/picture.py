"""All that the viewport shows of one Take."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..take.model import Take
from . import floor
from .colours import Colouring, LegendRow
from .meshes import DrawnMesh
from .people import People
from .routes import routes
from .things import things

_CHOSEN = (1.0, 0.62, 0.15, 1.0)
_UNSEEN_BRIGHTNESS = 0.45


class DisplayOptions(NamedTuple):
    """What to show."""

    figures: bool = True
    by_state: bool = True
    floor: bool = False
    labels: bool = False
    routes: bool = False
    cones: bool = False
    chosen: int | None = None


class Layers(NamedTuple):
    solid: list[DrawnMesh]
    sheer: list[DrawnMesh]  # drawn afterwards, in order, and hiding nothing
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

    def still(self, look: DisplayOptions) -> Layers:
        """What is the same on every frame."""
        take, colouring, sheer = self.take, self._colourings[look.by_state], []
        if look.floor:
            sheer += [floor.walkable(self._tiles), floor.edges(take.world)]
        if look.labels and take.shot.ground:
            sheer.append(floor.labelled(self._tiles, take.shot))
        if look.routes:
            sheer.append(routes(take, np.arange(len(take.groups)), colouring, 0.55 if look.chosen is None else 0.25))
        if look.chosen is not None:
            sheer.append(routes(take, np.array([look.chosen]), colouring, 1))
        return Layers([], sheer, floor.label_legend(take.shot) if look.labels else [])

    def moving(self, frame: float, look: DisplayOptions) -> Layers:
        people, colouring = self.people, self._colourings[look.by_state]
        stances = people.on(frame)
        keys, is_chosen = colouring.keys(stances.step, stances.agents), stances.agents == look.chosen
        solid, sheer, tag = list[DrawnMesh](), list[DrawnMesh](), None
        if look.figures:
            dimmed = colouring.palette * np.array([*[_UNSEEN_BRIGHTNESS] * 3, 1])
            rows = np.where(is_chosen, -1, keys + self._unseen[stances.agents] * len(dimmed))
            solid.append(people.figures(stances, np.vstack([colouring.palette, dimmed, _CHOSEN]), rows))
            for mesh in things(self.take, frame):
                (sheer if mesh.triangles is None else solid).append(mesh)
        if look.cones:
            sheer.append(people.cones(stances, colouring.palette[keys], look.chosen))
        for agent, position in zip(stances.agents[is_chosen].tolist(), stances.positions[is_chosen]):
            states = self._colourings[True]
            state = states.names[states.keys(stances.step, np.array([agent]))[0]]
            tag = position + np.array([0, 0, 1.1 * people.heights[agent]]), f"{agent}: {state}"
        is_coloured = look.figures or look.cones or look.routes
        return Layers(solid, sheer, colouring.legend(keys) if is_coloured else [], tag)
