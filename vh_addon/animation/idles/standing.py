"""The life of one who stands: breath, sway, weight and feet, and then the hands on the body that those have moved."""

from functools import cache, partial

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import within_limits
from ...character.skeleton import JOINTS, TRUNK, Poses, to_local, to_world
from ...maths.filters import running_max
from ...maths.rotations import nlerp
from ...shot.clock import STEP
from ...shot.idles import FEET, WEIGHT
from ...take.records import Gesture
from ..context import PoseContext
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.gait import LEAD_IN
from ..sources import BaseMotion
from .arm_plan import ArmPlan
from .carriage import carry
from .claims import PLANS, IdlePlans
from .cues import cues
from .freedom import SHUFFLING, Freedom
from .legwork import Footwork, stand
from .repertoire import ON_FEET
from .seated import support_of
from .sway import breaths, drifts
from .temperament import Temperament, asked_of, temperament_of, walking_habit

_SETTLING = (0.7, 2.4)  # seconds for which one stands before taking one's ease
_SWAY, _STILL_SWAY = 0.7, 0.15  # of the fitted sway, for each of hips and chest; and for those asked to keep still
_HALT = round(1 / STEP)  # steps; no shorter halt has any life


def with_idles(context: PoseContext, motion: BaseMotion) -> Poses:
    """Return the poses with what the agent does while it waits."""
    speeds, habit = context.trajectory[round(LEAD_IN / STEP) : -_HALT, SPEED], walking_habit(context)
    if np.count_nonzero(speeds <= SHUFFLING) < _HALT and not habit:
        return motion.poses
    settling = _SETTLING[0] + (_SETTLING[1] - _SETTLING[0]) * context.variation("idle settling")
    freedom = Freedom(context, motion.captured, settling)
    if not (at_rest := freedom.at_rest()) and not habit and not freedom.sittings:
        return motion.poses
    person, until = temperament_of(context), float(context.times[-1])
    # An idle clip is the user's own way of standing, unless the shot asks for ours by name.
    keeps_pose = asked_of(context) is None and any(each.clip.role == "idle" for each in context.casting.clips)
    arms = _arms(context, person, freedom, None, keeps_pose)
    sittings = {each.start: (_arms(context, person, freedom, each), freedom.seated(each)) for each in freedom.sittings}
    PLANS[context] = IdlePlans(person, arms, sittings, freedom.room.at)

    poses, carriage = Poses(motion.poses.pelvis.copy(), motion.poses.rotations.copy()), arms.carriage
    if at_rest and not keeps_pose:
        carriage.follow(breaths(person, until), at_rest, 0.8)
    if at_rest and (planted := freedom.planted()):
        is_lively = person.share(WEIGHT) + person.share(FEET) > 0
        size = _SWAY if is_lively else _STILL_SWAY
        carriage.follow(drifts(person, until, "sway", size, with_hips=False), planted, 0.9)
        # A leg with limits of its own may be one that cannot bend.
        has_legs = not any(JOINTS.index(name) >= TRUNK for name, _ in context.casting.character.joints)
        if is_lively and has_legs and not keeps_pose:
            carriage.follow(drifts(person, until, "sway", size, with_hips=True), planted, 0.9)
            feet = Footwork(carriage, context.ground, context.body, motion.poses, context.times, freedom.room.at)
            stand(carriage, feet, context.body, person, planted, until, freedom.room.at)
    if carriage:
        carry(context.body, poses, context.path[:, YAW], carriage.at(context.times))
    if arms:
        arms.pose(poses.rotations, context.times)
    return _within_own_limits(context, motion.poses, poses)


def _arms(
    context: PoseContext, person: Temperament, freedom: Freedom, sitting: Gesture | None, keeps_pose: bool = False
) -> ArmPlan:
    def mood(time: float) -> float:
        moods = context.take.moods
        return 0.0 if moods is None else float(moods[min(max(int(time / STEP), 0), len(moods) - 1), context.agent])

    support = support_of(context.body, sitting) if sitting else ON_FEET
    plan = ArmPlan(context.asset.rig, context.casting.character.joints, person, support)
    if not keeps_pose and person.asked != {}:
        taken, times = cache(partial(freedom.taken, sitting=sitting)), context.times
        plan.follow(
            cues(person, support.postures, plan.can, mood), taken, freedom.begins, float(times[0]), float(times[-1])
        )
    return plan


def _within_own_limits(context: PoseContext, before: Poses, after: Poses) -> Poses:
    """Postures keep to a character's own limits, but sway and the ways between them know nothing of those."""
    limits = {name: limit for name, limit in context.casting.character.joints if JOINTS.index(name) < TRUNK}
    if not limits:
        return after
    local = to_local(after.rotations)
    changed: Floats = np.abs(np.einsum("fjq,fjq->fj", local, to_local(before.rotations))) < 1 - 1e-9
    weight = running_max(changed.astype(float), 0.2 * context.fps)
    return Poses(after.pelvis, to_world(nlerp(local, within_limits(local, limits, context.fps), weight)))
