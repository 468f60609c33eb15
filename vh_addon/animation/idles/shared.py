"""Postures without a take, for instances, which share a few poses."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.rng import draw_one
from ...character.rig import Rig
from ...character.skeleton import JOINTS, TRUNK, Body, Poses
from ...maths.filters import smoothstep
from ...shot.idles import WEIGHT, idle_weights
from ...shot.model import Character
from ..cast.assets import Humanoid
from . import repertoire
from .arm_plan import ArmPlan
from .carriage import carry
from .cues import Wish
from .freedom import Taken
from .holds import Limits
from .legwork import on_one_leg
from .props import hindrances
from .repertoire import ARMS, ON_FEET, Idle, Need, Support
from .temperament import Temperament, temperament


class PostureChange(NamedTuple):
    """The way from the plain stance to one posture."""

    name: str
    weight: float  # its share of the time
    seconds: float  # that the change takes
    poses: Poses  # evenly spaced in time; the first is the stance


def posture_changes(
    asset: Humanoid, stance: Poses, steps: int, character: Character, idles: str | None
) -> list[PostureChange]:
    """List the standing postures that a body can hold and a group's `idles` allow, each with the weight on a leg.

    `stance` is one pose, at the rig's own size and facing -Y. The feet stay where it has them.
    """
    asked, body, done = None if idles is None else idle_weights(idles), asset.rig.body, np.linspace(0, 1, steps)
    weights, changes = _someone(0, asked).weights(repertoire.STANDING), []
    # Instances with and without a prop share poses, and any of them may stand in a crush.
    hindered = {*hindrances(asset, character.props), *([Need.ROOM] if asked is None else [])}
    has_legs = all(JOINTS.index(name) < TRUNK for name, _ in character.joints)
    for number, (idle, weight) in enumerate([*zip(repertoire.STANDING, weights), (repertoire.HANGING, weights[0])]):
        uses_arms = idle is not repertoire.HANGING
        if not weight or hindered & {*idle.needs, *(ARMS if uses_arms else ())}:
            continue
        person = _someone(number, asked)
        poses = Poses(*(part[:1].repeat(steps, axis=0) for part in stance))
        if has_legs and person.share(WEIGHT):
            leg = on_one_leg(body, 0.9 * (-1) ** number, 1.1 + person.first_change)
            carry(body, poses, 0 * done, np.outer(smoothstep(done), leg))
        seconds = take_up(asset.rig, character.joints, body, poses, 0 * done, idle, person, done, ON_FEET)
        if seconds is not None:
            changes.append(PostureChange(idle.name, weight if uses_arms else weight / 2, max(seconds, 1.2), poses))
    whole = sum(change.weight for change in changes)
    return [change._replace(weight=change.weight / whole) for change in changes]


def _someone(number: int, asked: Mapping[str, float] | None) -> Temperament:
    return temperament(partial(draw_one, 0, "instances", number=number), asked)


def take_up(
    rig: Rig, limits: Limits, body: Body, poses: Poses, yaws: Floats, idle: Idle, person: Temperament, done: Floats,
    support: Support,
) -> float | None:  # fmt: skip
    """Put poses, in place, a rising fraction of the way into a posture. Return its seconds, or None if it cannot be."""
    plan = ArmPlan(rig, limits, person, support)
    if not plan.can(idle, person.hand):
        return None
    plan.follow(iter([Wish(0.0, idle, 0, person.hand, 0.0)]), lambda _: Taken([(-np.inf, 0.0)]), -1, -1, 0)
    carry(body, poses, yaws, plan.carriage.at(done * plan.ends), seated=support is not ON_FEET)
    plan.pose(poses.rotations, done * plan.ends)
    return plan.ends
