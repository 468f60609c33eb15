"""The life of one who sits, as a second layer on the skill."""

import numpy as np

from ...behaviour.entries.stances import SIT_DOWN, SITTING
from ...character.skeleton import KNEE, Body, Poses
from ...maths.filters import smoothstep
from ...shot.idles import WEIGHT
from ...take.records import Gesture
from ..locomotion.foot_placement import YAW
from ..skills.context import LayerOrder, SkillContext, pose_of
from .carriage import Carriage, carry
from .claims import PLANS
from .legwork import Footwork, sit
from .repertoire import ON_A_SEAT, ON_THE_FLOOR, Support
from .shared import take_up
from .sway import drifts
from .temperament import pick, temperament

_SWAY, _STILL_SWAY = 0.5, 0.12  # of the fitted sway
_LOW_SEAT = 0.66  # of the knees' height


def support_of(body: Body, sitting: Gesture) -> Support:
    """Tell a seat from the floor, or from one so low that the knees are drawn up."""
    return ON_THE_FLOOR if sitting.numbers["seat"] < _LOW_SEAT * body.joints[KNEE[0], 2] else ON_A_SEAT


@pose_of(SIT_DOWN, order=LayerOrder.IDLE)
def sit_at_ease(context: SkillContext) -> Poses:
    """Hands, lean, sway and feet, with the hips where the seat has them."""
    if context.stay is None:
        return _in_one_posture(context)
    if (plans := PLANS.get(context.stay)) is None:
        return context.poses
    person, times, moves = plans.person, context.times, Carriage()
    arms, spans = plans.sittings[context.gesture.start]
    size, until = _SWAY if person.share(WEIGHT) else _STILL_SWAY, float(times[-1])
    moves.follow(drifts(person, until, "seated_sway", size, with_hips=False), spans, 0.9)
    if len(down := np.flatnonzero(context.since >= SITTING[0])):
        seated = Poses(context.poses.pelvis[down], context.poses.rotations[down])
        sit(Footwork(moves, context.ground, context.body, seated, times[down], plans.room_at), person, spans, until)
    poses = Poses(context.poses.pelvis.copy(), context.poses.rotations.copy())
    carry(context.body, poses, context.path[:, YAW], moves.at(times) + arms.carriage.at(times), seated=True)
    arms.pose(poses.rotations, times)
    return poses


def _in_one_posture(context: SkillContext) -> Poses:
    """An instance takes up one posture as it lands on the seat, and leaves it as it rises. Rows are in no order."""
    person, support = temperament(context.personal, None), support_of(context.body, context.gesture)
    postures = [idle for idle in support.postures if not idle.needs]
    idle = postures[pick(person.weights(postures), person.first_posture)]
    down, up = context.since / SITTING[0], (context.since - context.lasts) / SITTING[1]
    done = smoothstep(2.0 * down - 1.0) * smoothstep(1.0 - 2.0 * up)
    order = np.argsort(done, kind="stable")
    poses = Poses(context.poses.pelvis[order], context.poses.rotations[order])
    yaws = context.path[order, YAW]
    if take_up(context.asset.rig, (), context.body, poses, yaws, idle, person, done[order], support) is None:
        return context.poses
    return Poses(*(part[np.argsort(order)] for part in poses))
