"""Each gesture takes its joints from the gait, and hands them back."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...crowd.gestures import Gesture
from ...crowd.state import STEP
from ...world.ground import Ground
from ..actors import Person
from ..curves import ease, sample
from ..gait import LEAD_IN, Manner
from ..rotations import mix
from ..skeleton import Poses
from .stage import SKILLS, Stage, to_local, to_world


def lay_over(
    ground: Ground, actor: Person, manner: Manner, gait: Poses, track: Floats, gestures: Sequence[Gesture],
    times: Floats, fps: float,
) -> Poses:  # fmt: skip
    """`gait` is for the body at its manner's scale, from the track's start. `times` are seconds into the shot."""
    body, path = actor.rig.body.scaled(manner.scale), sample(track, (LEAD_IN + times - times[0]) / STEP)
    pelvis, turns = gait.pelvis.copy(), gait.turns.copy()
    for gesture in sorted((each for each in gestures if each.skill in SKILLS), key=lambda g: SKILLS[g.skill].order):
        pose, _, fade, after = SKILLS[gesture.skill]
        rows = slice(*np.searchsorted(times, (gesture.start, gesture.end + max(fade, after))))
        if not len(since := times[rows] - gesture.start):
            continue
        before = Poses(pelvis[rows].copy(), turns[rows].copy())
        stage = Stage(gesture, actor, body, ground, before, path[rows], since, fps, manner.luck)
        posed = pose(stage)
        if fade:
            weight = (ease(since / fade) * ease(1 + (stage.lasts - since) / fade))[:, None]
            mixed = to_world(mix(to_local(before.turns), to_local(posed.turns), weight))
            posed = Poses(pelvis[rows] + weight * (posed.pelvis - pelvis[rows]), mixed)
        pelvis[rows], turns[rows] = posed
    return Poses(pelvis, turns)
