"""A few points of skin for a skeleton that has none: two feet and a crown."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import normalise
from ..rig import Skin
from ..skeleton import ANKLE, BALL, HEAD, HIP, KNEE, SHOULDER
from .tree import Tree, across, span

_LEFT, _UP = np.array([1.0, 0, 0]), np.array([0.0, 0, 1])


def stand_in_skin(tree: Tree, mapped: Ints) -> Skin:
    """For a skeleton that already faces -Y with Z up."""
    parts = [part for side in range(2) for part in stand_in_foot(tree, mapped, side)]
    hips, shoulders = (tree.heads[mapped[joint]].mean(axis=0) for joint in (HIP, SHOULDER))
    head = int(next(bone for bone in mapped[HEAD::-1] if bone >= 0))
    trunk = shoulders - hips
    crown = tree.heads[head] + 0.42 * trunk if mapped[HEAD] >= 0 else shoulders + 0.72 * trunk
    parts.append((crown[None], head))
    owners = np.concatenate([np.full(len(points), bone) for points, bone in parts])
    return Skin(np.concatenate([points for points, _ in parts]), owners)


def stand_in_foot(tree: Tree, mapped: Ints, side: int) -> list[tuple[Floats, int]]:
    hip, knee, ankle = (tree.heads[mapped[joint[side]]] for joint in (HIP, KNEE, ANKLE))
    foot, toes = int(mapped[ANKLE[side]]), int(mapped[BALL[side]])
    leg, shin = span(knee - hip) + span(ankle - knee), normalise(knee - ankle)
    # Legs that were swung apart took their feet with them; a standing shin's lean says nothing of the foot.
    splayed = abs(shin[0]) > 0.2
    up = shin if abs(shin[1]) > 0.4 else normalise(shin * [1, 0, 1]) if splayed else _UP
    ahead = normalise(np.cross(_LEFT, up))
    to_ball = tree.heads[toes] - ankle if toes >= 0 else 0.16 * leg * ahead - 0.065 * leg * up
    if to_ball @ ahead > 0.05 * leg:
        ahead = normalise(across(to_ball, up))
    ball, drop = max(float(to_ball @ ahead), 0.1 * leg), max(0.025 * leg - float(to_ball @ up), 0.07 * leg)

    def rim(*stations: float) -> Floats:
        edges = [ankle - drop * up + sign * 0.05 * leg * np.cross(up, ahead) for sign in (1, -1)]
        return np.array([edge + station * ahead for station in stations for edge in edges])

    return [(rim(-0.07 * leg, ball), foot), (rim(ball, ball + 0.075 * leg), toes if toes >= 0 else foot)]
