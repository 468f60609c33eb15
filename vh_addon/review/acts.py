"""Trunks and heads that a clip or a skill takes out of the upright: into the scene, or down onto no seat.

Posing everyone again would double a bake, and instances and kept rigs are not posed at all. So each act is posed once
for each body, and that is put wherever the act is played. Only those who then seem to be in trouble are posed too.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..body.actors import Person
from ..body.cast import Role
from ..body.performance import pose_agent
from ..body.skeleton import ANKLE, CHEST, HEAD, JOINTS, KNEE, NECK, PELVIS
from ..body.skills.stances import seated_hips
from ..crowd.gestures import POSTURE
from ..crowd.holds import HAND_SKILLS
from ..crowd.state import STEP
from ..crowd.take import Take
from .markers import markers_of
from .postures import Looks, looks_at, through, unseated
from .solids import UP, Solids
from .spells import Spells, Trouble
from .statures import feet_of

_SKILLS = ("perform", "play", "jump")  # that move the trunk, besides sitting and falling
_MOST_POSED = 200  # to make sure; a crowd with more in trouble is judged by the likeness
_MOST_LOOKS = 100_000  # at one act
# The rest are shares of the height.
_UPRIGHT = 0.1  # from the middle line, within which a trunk is judged with the path
_CROWN, _LOW, _LIFT = 0.03, 0.3, 0.05
_SEAT_BEHIND, _SHIN, _SEATED_HIPS = 0.14, 0.2, (0.2, 0.42)
_SITTING_STILL = 1.0  # seconds


class _Turn(NamedTuple):
    """One agent's playing of an act."""

    agent: int
    start: float
    end: float


def acting(take: Take, solids: Solids, judged: Flags, heights: Floats, roles: Sequence[Role]) -> Iterator[Spells]:
    spare = _MOST_POSED
    for turns in _turns(take, judged, roles).values():
        model = max(turns, key=lambda turn: turn.end - turn.start)
        found = list(_judge(take, solids, heights, roles, model, turns))
        suspects = {agent for spells in found for agent in spells.agents.tolist()}
        own = [turn for turn in turns if turn.agent in suspects]
        if len(turns) == 1 or len(own) > spare:
            yield from found
            continue
        spare -= len(own)
        for turn in own:
            yield from _judge(take, solids, heights, roles, turn, [turn])


def _turns(take: Take, judged: Flags, roles: Sequence[Role]) -> dict[Hashable, list[_Turn]]:
    """By all that shapes the act."""
    found: dict[Hashable, list[_Turn]] = defaultdict(list)
    for agent in sorted({*take.plays, *take.gestures}) if roles else ():
        gestures, player = take.gestures.get(agent, ()), roles[agent].player
        acts: list[tuple[Hashable, float, float]] = [(play.clip, *play[1:]) for play in take.plays.get(agent, ())]
        acts += [
            ((each.skill, each.detail, each.parts, round(each.numbers.get("cycle", 0), 1)), each.start, each.end)
            for each in gestures
            if each.skill in _SKILLS
        ]
        for act, start, end in acts if judged[agent] and isinstance(player.actor, Person) else ():
            if end > 0 and start < take.shot.seconds:
                turn = _Turn(agent, max(start, 0), min(end, take.shot.seconds))
                # What began in the pre-roll shows only its end.
                found[id(player), act, _posture(take, turn), round(min(start, 0), 1)].append(turn)
    return found


def _judge(
    take: Take, solids: Solids, heights: Floats, roles: Sequence[Role], model: _Turn, turns: Sequence[_Turn]
) -> Iterator[Spells]:
    """As if all moved like the model."""
    if (joints := _joints(take, roles[model.agent], model)) is None:
        return
    joints = joints / heights[model.agent]
    line, posture = _trunk(joints), _posture(take, model)
    sits = _sits(joints) & (not posture)
    leaves = (np.hypot(line[..., 0], line[..., 1]).max(axis=1) > _UPRIGHT) | (line[:, -1, 2] > 1)
    if not (leaves | sits).any():
        return
    agents, starts, ends = np.array(turns).T
    looks = looks_at(take, agents.astype(int), starts, ends, int((ends - starts).sum() / STEP / _MOST_LOOKS) + 1)
    moments = np.rint(looks.steps - starts[looks.rows] / STEP).astype(int).clip(0, len(joints) - 1)

    def placed(points: Floats, when: Flags) -> tuple[Looks, Floats]:
        some = Looks(*(column[when[moments]] for column in looks))
        sized = points[moments[when[moments]]] * heights[some.agents, None, None]
        turned = _turned(sized, take.headings[some.steps, some.agents])
        return some, feet_of(take, some.steps, some.agents)[:, None] + turned

    yield through(solids, *placed(line, leaves), Trouble.ACTING, heights, bool(sits.any() or posture == "sit_down"))
    if sits.any():
        actor, hips = roles[model.agent].player.actor, joints[:, 1]
        assert isinstance(actor, Person)
        flesh = seated_hips(actor.rig.body, np.nan)[2] / actor.rig.body.height
        under, behind = hips * (1, 1, 0), hips * (1, 1, 0) - (1, 0, 0)
        some, points = placed(np.stack([under, behind, hips - 1.5 * flesh * UP], axis=1), sits)
        backwards = (points[:, 1] - points[:, 0]) / heights[some.agents, None]
        yield unseated(solids, some, points[:, 0], backwards, (points[:, 2] - points[:, 0])[:, 2])


def _posture(take: Take, turn: _Turn) -> str:
    """The skill that has it sitting or lying meanwhile, if any."""
    held = (each for each in take.gestures.get(turn.agent, ()) if POSTURE in each.parts)
    return next((each.skill for each in held if each.start < turn.end and turn.start < each.end), "")


def _turned(points: Floats, headings: Floats) -> Floats:
    level = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * headings)[:, None]
    return np.stack([level.real, level.imag, points[..., 2]], axis=-1)


def _joints(take: Take, role: Role, turn: _Turn) -> Floats | None:
    """(steps, 6, 3) through a turn, forwards, left and up from the path: knees, pelvis, chest, neck, brow, ankles."""
    agent = turn.agent
    if not take.presence(agent).any():
        return None
    # Hands need their things' meshes, and are of no account here.
    gestures = [each for each in take.gestures.get(agent, ()) if each.skill not in HAND_SKILLS]
    performance = pose_agent(replace(take, gestures={agent: gestures}), agent, role)
    markers = markers_of(role.player.actor, role.character.joints)
    keys = performance.eulers, role.manner.scale, performance.channels, markers.pins, markers.hinges
    path, headings = take.path(agent)
    points = markers.chain.play(performance.locations - path, *keys).points[-len(markers.parts) :]
    by_name = dict(zip(markers.parts, points))

    def joint(*choices: int) -> Floats:
        return next(by_name[JOINTS[each]] for each in choices if JOINTS[each] in by_name)

    knees, ankles = ((joint(left) + joint(right)) / 2 for left, right in (KNEE, ANKLE))
    spine = joint(PELVIS), joint(CHEST, NECK, HEAD, PELVIS), joint(NECK, CHEST, HEAD, PELVIS), joint(HEAD, NECK, PELVIS)
    joints = _turned(np.stack([knees, *spine, ankles], axis=1), -headings)
    frames = np.arange(turn.start, turn.end + STEP / 2, STEP) * take.shot.frame_rate
    return joints[np.rint(frames).astype(int).clip(0, len(joints) - 1)]


def _trunk(joints: Floats) -> Floats:
    """From the knees to the crown. What lies low is lifted, as a body may press into the ground or a seat."""
    line, spine = joints[:, :5].copy(), joints[:, 4] - joints[:, 1]
    line[:, 4] += _CROWN * spine / np.linalg.norm(spine, axis=1, keepdims=True).clip(1e-6)
    line[..., 2] += _LIFT * (line[..., 2] < _LOW)
    return line


def _sits(joints: Floats) -> Flags:
    """When the hips rest low, and with the chest so far behind upright shins that only a seat could hold them there."""
    knees, pelvis, chest, _, _, ankles = joints.swapaxes(0, 1)
    behind = np.hypot(*((pelvis + chest) / 2 - ankles)[:, :2].T) > _SEAT_BEHIND
    low = (pelvis[:, 2] > _SEATED_HIPS[0]) & (pelvis[:, 2] < _SEATED_HIPS[1])
    sits = behind & low & (knees[:, 2] > _SHIN) & (chest[:, 2] > pelvis[:, 2] + _UPRIGHT)
    if not sits.any():
        return sits
    sits &= np.abs(pelvis[:, 2] - np.median(pelvis[sits, 2])) < 0.015
    runs = np.cumsum(~sits)
    return np.asarray(sits & (np.bincount(runs, sits)[runs] * STEP >= _SITTING_STILL))
