"""What happened in a take, and what went wrong: the largest on camera first."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from ..animation.cast.casting import AgentCasting
from ..base.arrays import Floats
from ..take.model import Take, steps_at
from .body_sizes import are_judged, heights_of
from .colliders import Colliders
from .collisions import in_objects, in_the_set, on_moving_floors, walled_in
from .creatures import long_bodies
from .direction import broken_direction, missed_by_notes
from .findings import Findings, name_of
from .foot_statistics import foot_figures
from .library_use import library_shares
from .lookalikes import lookalikes
from .measuring import Measures
from .non_upright import played_poses
from .paths import incidents, leaps, overlaps, stuck
from .poses import posed_faults
from .postures import lying, sitting
from .report_format import FORMAT_VERSION, Problem, Report
from .scene_faults import findings_of
from .unposed_skills import unposed_skills

MOST_OF_A_KIND = 200  # that are listed; all are counted
_GLIMPSES = np.linspace(0, 1, 4)  # through an episode, besides its worst frame


def make_report(
    take: Take,
    seconds: dict[str, float],
    measured: Mapping[int, Measures] | None = None,
    castings: Sequence[AgentCasting] = (),
) -> Report:
    """Find, count and rank a take's problems.

    `measured` holds what `measure_agent` gave for those that were posed. `castings` are everyone's, or nobody's.
    """
    measured, unposed = measured or {}, np.ones(len(take.groups), np.bool_)
    unposed[list(measured)] = False
    # Takes of version 1 hold the hits of their own day, which are now found afresh.
    noted = [incident for incident in take.incidents if incident.kind != "hit"]
    found = list(incidents(take, (*noted, *broken_direction(take), *missed_by_notes(take), *unposed_skills(take))))
    found += [stuck(take), overlaps(take), leaps(take, unposed), *posed_faults(take, measured)]
    if castings:
        found.append(lookalikes(take, castings, measured))
    heights, counts = heights_of(take, castings), Counter[str]()
    found += _against_the_scene(take, heights, castings)
    ranked: list[tuple[float, Problem]] = []
    for findings in found:
        counts[findings.kind] += len(findings.agents)
        ranked += _worst(take, findings, heights) if len(findings.agents) else []
    ranked.sort(key=lambda pair: (-pair[0], pair[1]["frame"], pair[1]["agent"]))
    problems, listed = [], Counter[str]()
    for _, problem in ranked:
        listed[problem["kind"]] += 1
        problems += [problem] if listed[problem["kind"]] <= MOST_OF_A_KIND else []
    report = Report(
        version=FORMAT_VERSION,
        agents=len(take.groups),
        arrived=len(take.arrived),
        counts=dict((+counts).most_common()),
        problems=problems,
        seconds={stage: round(spent, 3) for stage, spent in seconds.items()},
    )
    if measured:
        report["feet"] = foot_figures([own["feet"] for own in measured.values()])
    if shares := library_shares(castings, measured):
        report["from_library"] = shares
    return report


def _worst(take: Take, findings: Findings, heights: Floats) -> list[tuple[float, Problem]]:
    """Those to list, each with its rank: the whole shot's, then those on camera, and last those off it."""
    kind, agents, frames, describe, sizes, unit, glaring, others = findings
    gravity = np.ones(len(agents)) if sizes is None else 2 * sizes / (sizes + glaring)
    fractions = _on_camera(take, findings, heights)
    ranks = gravity if fractions is None else np.where(fractions > 0, fractions * gravity, gravity - 2)
    ranks = np.where(agents < 0, np.inf, ranks)
    rows = np.lexsort((agents, frames[:, 1], -ranks))[:MOST_OF_A_KIND]
    places = take.positions[steps_at(take.shot, frames[rows, 1]).astype(int), agents[rows]] + take.world.origin
    listed = []
    for row, place in zip(rows.tolist(), places.round(2).tolist()):
        agent, (first, frame, last) = int(agents[row]), frames[row].tolist()
        problem = Problem(
            kind=kind,
            agent=agent,
            frame=frame,
            message=describe(row),
            name=name_of(take, agent) if agent >= 0 else None,
            other=None if others is None else int(others[row]),
            frames=[first, last],
            size=None if sizes is None else round(float(sizes[row]), 1),
            unit=unit,
            at=place if agent >= 0 and np.isfinite(place).all() else None,
            on_camera=None if fractions is None or agent < 0 else float(f"{fractions[row]:.3g}"),
        )
        listed.append((float(ranks[row]), problem))
    return listed


def _on_camera(take: Take, findings: Findings, heights: Floats) -> Floats | None:
    """The most of the picture's height that the agent fills in each episode."""
    if (view := take.world.scenery.view) is None:
        return None
    agents, (first, worst, last) = findings.agents, findings.frames.T
    fractions = np.zeros(len(agents))
    for frames in (worst, *(np.rint(first + fraction * (last - first)) for fraction in _GLIMPSES)):
        steps = steps_at(take.shot, frames).astype(int)
        times = (frames - take.shot.frame_range.start) / take.shot.frame_rate
        sizes = view.sizes(times, take.positions[steps, agents] + take.world.origin, heights[agents])
        fractions = np.maximum(fractions, np.where(take.present[steps, agents], sizes, 0))
    return fractions * take.shows[agents]


def _against_the_scene(take: Take, heights: Floats, castings: Sequence[AgentCasting]) -> Iterator[Findings]:
    """Try the finished take against the scene as it is, whatever made the paths."""
    colliders = Colliders(take)
    bodies = take, colliders, are_judged(take), heights
    upright = (check(*bodies) for check in (in_the_set, walled_in, in_objects, on_moving_floors))
    posed = (check(*bodies, castings) for check in (lying, sitting, played_poses, long_bodies))
    return findings_of(take, chain(*upright, *posed), colliders.names, colliders.first_moving)
