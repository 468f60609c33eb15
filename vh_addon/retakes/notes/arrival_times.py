"""When a noted agent arrives, judged on the path that it finally walks."""

import numpy as np

from ...crowd.navigation.sites import Sites
from ...shot.places import Place
from ...take.model import Take
from ...take.records import IDLE
from .noted_path import NotedPath

_SAME_SPOT = 0.1  # metres


def goals_of(one: Take) -> list[Place]:
    """List the places that a take's one agent entered as it arrived, or else its group's goal."""
    group = one.shot.groups[one.groups[0]]
    if not group.do or not 0 <= one.arrival_steps[0] < len(one.positions):
        return [group.goal] if group.goal else []
    sites, spot = Sites(one.shot, one.world), one.positions[int(one.arrival_steps[0])]
    return [place for place in group.places if sites.covers(place, spot)[0]]


def arrival_step(one: Take, path: NotedPath, expected: float) -> float:
    """Find the step from the first frame on which a noted agent arrives, or inf. `expected` is the simulated one's."""
    early, simulated = one.shot.pre_roll_steps, one.arrival_steps[0]
    if simulated < 0 and expected < 0:
        return expected
    points, present = path.poses[early:, :3], path.present[early:]
    there = np.zeros(len(points), np.bool_)
    set_off = 0  # the step from which it walked without a break to where it arrived
    if 0 <= simulated < len(one.positions):
        there = np.linalg.norm(points - one.positions[int(simulated), 0], axis=1) < _SAME_SPOT
        if expected < len(points) and there[max(round(expected), 0) :][:1].all():
            return expected
        set_off = np.flatnonzero(np.append(True, one.states[: int(simulated), 0] == IDLE))[-1]
    sites = Sites(one.shot, one.world)
    for place in goals_of(one):
        there |= sites.covers(place, points)
    there &= present | np.append(False, present[:-1])  # one who takes an exit is gone as it arrives
    if one.shot.groups[one.groups[0]].do:  # it may have passed through before it was bound there
        there &= path.clock[early:] - early >= set_off
    return float(there.argmax()) if there.any() else np.inf
