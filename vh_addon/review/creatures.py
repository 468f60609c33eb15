"""Bodies that are longer than the post that stands for them: their ends in the scene, or out over an edge."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..animation.cast.casting import AgentCasting, indices_by_key
from ..animation.locomotion.creature import Creature
from ..base.arrays import Flags, Floats
from ..character.kinematics import BonePoints, Chain
from ..shot.clock import STEP
from ..take.model import Take
from ..world.geometry.ground import drop_to_surface
from .body_sizes import feet_of, yawed
from .colliders import Colliders
from .markers import NO_HINGES
from .postures import PoseChecks, checks_of, overhanging, through
from .scene_faults import Cause, SceneFaults

_MOST_CHECKS = 200_000  # at one kind of creature
_SNOUT = 0.6  # of the skin's reach beyond the foremost bone; the rest may graze a wall
_BACK = 0.55  # of the height
_FEET = 0.4  # of the length between its ends' feet, from the middle
_SLOPE_REACH = 0.35  # metres that the ground under an end may be higher or lower, besides half the length


def long_bodies(
    take: Take, colliders: Colliders, judged: Flags, heights: Floats, castings: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    animals = [agent for agent, own in enumerate(castings) if judged[agent] and isinstance(own.variant.asset, Creature)]
    for creature, rows in indices_by_key(castings[agent].variant.asset for agent in animals).items():
        assert isinstance(creature, Creature)
        agents, seconds = np.array(animals)[rows], take.shot.seconds
        every = int(len(agents) * seconds / STEP / _MOST_CHECKS) + 1
        checks = checks_of(take, agents, np.zeros(len(agents)), np.full(len(agents), seconds + STEP), every)
        yield from _judge(take, colliders, heights, creature, checks)


def _judge(
    take: Take, colliders: Colliders, heights: Floats, creature: Creature, checks: PoseChecks
) -> Iterator[SceneFaults]:
    scales, headings = heights[checks.agents] / creature.size[2], take.headings[checks.steps, checks.agents]
    feet, lengths = feet_of(take, checks.steps, checks.agents), creature.size[1] * scales
    ahead = yawed(np.outer(lengths, (1, 0, 0))[:, None], headings)[:, 0]
    # It tips to span the ground under its feet.
    front, back = ends = np.array([feet + ahead / 2, feet - ahead / 2])
    drop_to_surface(take.world.ground, _SLOPE_REACH + float(lengths.max(initial=0)) / 2, ends.reshape(-1, 3))
    pitches, middles = np.arctan2((front - back)[:, 2], lengths).clip(-0.9, 0.9), (front + back) / 2
    side_on = _line(creature) * (scales * np.exp(1j * pitches))[:, None]
    line = middles[:, None] + yawed(np.stack([side_on.real, 0 * side_on.real, side_on.imag], axis=-1), headings)
    yield through(colliders, checks, line, Cause.LONG_BODY, heights, False)
    reaches = _SLOPE_REACH + lengths / 2
    fore, hind = (colliders.bear(feet + way * _FEET * ahead, reaches, checks.steps) for way in (1, -1))
    yield overhanging(checks, ~(fore & hind))


def _line(creature: Creature) -> Floats:
    """From the rump to the snout as it walks, in complex numbers: forwards, and up. A tail may brush a wall."""
    bones, channels = creature.bones, next(loop for loop in creature.loops if loop.speed).channels
    chain, still = Chain(bones, list(range(len(bones.names)))), np.zeros((len(channels.rotations), 3))
    pins = BonePoints(chain.rows[:-1], np.zeros((len(bones.names), 3)))
    _, behind, up = chain.play(still, still, 1.0, channels, pins, NO_HINGES).points.mean(axis=1).T
    _, length, height = creature.size
    line = [_BACK * height * 1j - length / 2, _BACK * height * 1j]
    # Of the bones that carry skin, and are no part of a leg.
    raised = np.flatnonzero((creature.reaches > 0) & (up > 0.3 * height))
    if len(raised):
        head = raised[behind[raised].argmin()]
        skull = up[head] * 1j - behind[head]
        # The reach is the same every way, so it says nothing of a body that is taller than it is long.
        line += [skull, skull + _SNOUT * min(creature.reaches[head], max(skull.real, 0))]
    return np.array(line)
