"""Whether the shot's direction holds. It is judged on the finished paths, so locks and notes cannot break it unseen."""

import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats
from ..crowd.direction.densities import capacity
from ..crowd.direction.off_camera import CameraVisibility
from ..crowd.direction.shortfalls import UNMET
from ..crowd.direction.sightlines import LineSamples, Sightlines, flat
from ..crowd.navigation.sites import Sites
from ..crowd.perception.objects import poses_of
from ..shot.clock import STEP
from ..shot.direction import Density
from ..take.mapped_arrays import release_mapped_pages
from ..take.model import Incident, Take
from ..world.places.areas import depths
from .findings import frames_of, last_step, stretches, who

_NEAR_ENOUGH = 0.85  # of a target density


def broken_direction(take: Take) -> Iterator[Incident]:
    direction = take.shot.direction
    if direction.needs_camera and take.world.scenery.view:
        tracks = [take.moved.get(number, mover.track) for number, mover in enumerate(take.world.movers)]
        times = np.arange(-take.shot.pre_roll_steps, last_step(take) + 1) * STEP
        poses = poses_of(tracks, times, take.world.origin)
        yield from _in_lines(take, poses[take.shot.pre_roll_steps :])
        if direction.out_of_view:
            yield from _in_view(take, CameraVisibility(take.shot, take.world, take.groups, poses))
    for density in direction.density:
        yield from _off_density(take, density)


def _frame(take: Take, step: int) -> int:
    return int(frames_of(take, np.array(step)))


def _remedy(take: Take, agent: int, otherwise: str) -> str:
    if agent in take.noted:
        return "Change the note on it."
    if take.shot.lock and not take.shot.groups[take.groups[agent]].replay:
        return f"If it is locked, retake it. {otherwise}"
    return otherwise


def _in_lines(take: Take, poses: Floats) -> Iterator[Incident]:
    sight, count = Sightlines(take.shot, take.world, take.groups), len(take.groups)
    inside: dict[tuple[int, str], tuple[int, int]] = {}  # by agent and hero: the first step, and the last

    def line_of(number: int, steps: slice) -> LineSamples:
        (wanted, body), times = sight.heroes[number], np.arange(steps.start, steps.stop) * STEP
        if body >= count:
            return sight.to_object(wanted, times, poses[steps, body - count])
        feet = take.positions[steps, body].astype(np.float64)
        return sight.to(wanted, times, feet, sight.heights[body], take.present[steps, body])

    for some in stretches(take, agent_steps=200_000) if sight.heroes else ():
        steps = slice(int(some[0]), int(some[-1]) + 1)
        points = take.positions[steps].swapaxes(0, 1)
        for number, heeding in enumerate(sight.heeding):
            gaps = line_of(number, steps).gaps(flat(points), points[..., 2], sight.heights[:, None])[0]
            within = (gaps < sight.radii[:, None]) & take.present[steps].T & heeding[:, None]
            for agent in np.flatnonzero(within.any(axis=1)).tolist():
                key, when = (agent, sight.heroes[number][0].hero), steps.start + np.flatnonzero(within[agent])
                ends = (*inside.get(key, ()), int(when[0]), int(when[-1]))
                inside[key] = min(ends), max(ends)
    for (agent, hero), (first, last) in inside.items():
        sentence = (
            f"{who(take, agent)} cannot keep out of the line from the camera to '{hero}' between frames "
            f"{_frame(take, first)} and {_frame(take, last)}, and is clear of it from frame {_frame(take, last) + 2}. "
        )
        remedy = _remedy(take, agent, "Narrow the line, raise the camera, or move that agent's way.")
        yield Incident(UNMET, agent, first, sentence + remedy)


def _in_view(take: Take, camera: CameraVisibility) -> Iterator[Incident]:
    told = np.zeros(len(take.groups), np.bool_)
    for step in range(1, last_step(take) + 1):
        if len(agents := np.flatnonzero((take.present[step] != take.present[step - 1]) & ~told)):
            points = take.positions[np.where(take.present[step, agents], step, step - 1), agents].astype(np.float64)
            for agent in agents[~camera.misses(step + take.shot.pre_roll_steps, agents, points, 1)].tolist():
                told[agent], verb = True, "appears" if take.present[step, agent] else "vanishes"
                remedy = _remedy(take, agent, "Reframe, or leave it out.")
                sentence = f"{who(take, agent)} {verb} in view on frame {_frame(take, step)}. {remedy}"
                yield Incident(UNMET, agent, step, sentence)
        release_mapped_pages()


def _off_density(take: Take, density: Density) -> Iterator[Incident]:
    sites, place, target = Sites(take.shot, take.world), density.place, density.target
    area = sites.area(place)
    (metres, room), counts = capacity(take.world.floors, area, density), np.zeros(last_step(take) + 1, int)
    before, crowding = np.empty(0, int), None  # who was in it, and who first made too many
    for step in range(len(counts)):
        inside = np.flatnonzero(take.present[step] & (depths(area.shape, take.positions[step]) >= 0))
        inside = inside[sites.covers(place, take.positions[step, inside])]
        if len(inside) > room and not crowding:
            crowding = int(np.setdiff1d(inside, before)[0]), step
        counts[step], before = len(inside), inside
        release_mapped_pages()
    if crowding:
        sentence = (
            f"'{place.name}' holds more than {density.limit:g} people per m² from frame {_frame(take, crowding[1])}, "
            "as they start there, or are replayed, locked or moved by a note. The least that it can be held to is "
            f"{math.ceil(100 * counts.max() / metres) / 100:g}. Ask for that, start fewer, or retake them."
        )
        yield Incident(UNMET, *crowding, sentence)
    later = float(counts[len(counts) // 2 :].mean())
    if target and later < min(_NEAR_ENOUGH * target * metres, target * metres - 1):
        sentence = (
            f"'{place.name}' falls short of {target:g} people per m²: over the shot's second half it holds "
            f"{later / metres:.2f}. Ask for that, raise the `count` and `rate` of the groups that go there, "
            "or add a pre-roll."
        )
        yield Incident(UNMET, -1, len(counts) // 2, sentence)
