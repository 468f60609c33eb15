"""Whether the shot's direction holds. It is judged on the finished paths, so locks and notes cannot break it unseen."""

import math
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats
from ..behaviour.entries.paths import NEAR_THE_END
from ..crowd.direction.densities import capacity
from ..crowd.direction.off_camera import CameraVisibility
from ..crowd.direction.shortfalls import EARLY, LATE, UNMET
from ..crowd.direction.sightlines import LineSamples, Sightlines, to_complex
from ..crowd.direction.timed_arrivals import due_sentence, slack_of
from ..crowd.navigation.sites import Sites
from ..crowd.perception.objects import poses_of
from ..retakes.splicing import ids_of
from ..shot.clock import STEP
from ..shot.direction import Density
from ..shot.places import Line, Place
from ..take.mapped_arrays import release_mapped_pages
from ..take.model import Incident, Take
from ..world.places.areas import depths
from .findings import frames_of, last_step, step_batches, who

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

    for some in step_batches(take, agent_steps=200_000) if sight.heroes else ():
        steps = slice(int(some[0]), int(some[-1]) + 1)
        points = take.positions[steps].swapaxes(0, 1)
        for number, heeding in enumerate(sight.heeding):
            gaps = line_of(number, steps).gaps(to_complex(points), points[..., 2], sight.heights[:, None])[0]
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


def missed_by_notes(take: Take) -> Iterator[Incident]:
    """Find those whom a note has kept from arriving on their frame.

    A behaviour may never come to a timed call, so only a time that the simulation kept, or missed, counts.
    """
    if not (simulated := take.unnoted):
        return
    shot, sites, slack = take.shot, Sites(take.shot, take.world), slack_of(take.shot)
    tardy = {each.agent for each in simulated.incidents if each.kind in (LATE, EARLY)}
    for row, agent in enumerate(ids_of(simulated).tolist()):
        for call in shot.groups[take.groups[agent]].timed_calls if take.present[:, agent].any() else ():
            given = dict(call.arguments)
            if not isinstance(span := given["arrive_on"], tuple) or span[1] > shot.frame_range[-1]:
                continue
            for place in [given["path"]] if "path" in given else dict(given["place"]):
                before, after = _entrances(simulated, row, sites, place), _entrances(take, agent, sites, place)
                was_due = (np.abs(before - before.clip(*span)) <= slack + 1).any() or (row in tardy and len(before))
                if was_due and not (np.abs(after - after.clip(*span)) <= slack).any():
                    yield _missed(take, agent, place, span, after)


def _entrances(take: Take, agent: int, sites: Sites, place: Place) -> Floats:
    """The frames on which it enters the place, or comes to an end of the line."""
    steps = np.flatnonzero(take.present[:, agent])
    points, inside = take.positions[steps, agent], np.zeros(len(take.present), np.bool_)
    if isinstance(place, Line):
        ends = sites.course(place).points[[0, -1]]
        inside[steps] = (np.linalg.norm(points[:, None] - ends, axis=2) < NEAR_THE_END).any(axis=1)
    else:
        inside[steps] = sites.covers(place, points)
    return take.shot.frame_range.start + (np.flatnonzero(inside[1:] & ~inside[:-1]) + 1) * STEP * take.shot.frame_rate


def _missed(take: Take, agent: int, place: Place, span: tuple[float, float], entrances: Floats) -> Incident:
    first, last = span
    start, step = f"{due_sentence(who(take, agent), place, first, last)}, but with its note", take.step_of(int(last))
    if not len(entrances):
        return Incident(UNMET, agent, max(step, 0), f"{start} it does not get there. Change the note, or `arrive_on`.")
    there = round(entrances[np.abs(entrances - entrances.clip(first, last)).argmin()])
    sentence = f"{start} it is there on frame {there}. Change the note, or ask for that frame."
    return Incident(LATE if there > last else EARLY, agent, max(step, 0), sentence)
