"""A hash of all that one agent's bake is made from, which tells whether it must be baked again."""

from collections.abc import Mapping

import numpy as np

from ...base.hashing import content_hash
from ...base.version import __version__
from ...take.holds import holds_of
from ...take.model import Take
from ..cast.casting import AgentCasting
from ..hands.grips import PropShape


def agent_hash(
    take: Take, agent: int, role: AgentCasting, character: str, unit: float, shapes: Mapping[int, PropShape]
) -> str:
    """`character` is a hash of its model and clips."""
    shot, group, gestures = take.shot, take.shot.groups[take.groups[agent]], take.gestures.get(agent, ())
    paths = [each for each in (take.pre_roll, take) if each]
    path = [(each.present[:, agent], each.positions[each.present[:, agent], agent]) for each in paths]
    headings = [each.headings[each.present[:, agent], agent] for each in paths]
    moods = None if take.moods is None or not take.moods[:, agent].any() else np.asarray(take.moods[:, agent])
    held = [shapes[hold.mover] for hold in holds_of(gestures)]
    acted = [list(each.get(agent, ())) for each in (take.gestures, take.plays, take.utterances, take.expressions)]
    squeeze = take.squeezes.get(agent)
    look = character, role.variant.build, [each.clip.key for each in role.clips], role.style, take.seed_of(agent)
    limited = any(call.entry == "joint_limits" for call in group.controllers)
    ground = take.world.digest, take.world.origin, take.world.limits, unit
    keying = shot.frame_range, shot.frame_rate, shot.output.tolerance
    return content_hash(
        __version__, path, headings, squeeze, moods, held, acted, look, group.show, limited, ground, keying
    )
