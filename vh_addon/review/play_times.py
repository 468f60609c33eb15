"""When each person plays a clip, a skill or an idle that may take it out of the upright."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting
from ..animation.clips.blend_space import GaitClip
from ..animation.layers.clip_timing import RISING, standing_times
from ..animation.locomotion.cycles import IdleCycle
from ..base.arrays import Flags, Floats
from ..behaviour.skill_specs import skill_specs
from ..character.skeleton import HEAD, JOINTS, PELVIS, TRUNK, Body, Poses, joint_positions
from ..maths.rotations import IDENTITY
from ..shot.clock import STEP
from ..shot.model import Clip
from ..take.model import Take
from ..take.records import POSTURE
from .findings import last_step

UPRIGHT = 0.1  # of the height from the middle line, within which a trunk is judged with the path
# Those that move the trunk or the legs, besides sitting and falling.
_SKILLS = {name for name, spec in skill_specs().items() if not spec.is_upper_body and POSTURE not in spec.parts}
_STILL = 0.1  # m/s
_SETTLING = 0.5  # seconds that an idle takes to come and to go


class PlayTime(NamedTuple):
    """One agent's playing of a clip, an idle or a skill, in seconds from the first frame."""

    agent: int
    start: float
    end: float


class HeldClip(NamedTuple):
    """One that ends down."""

    clip: Clip
    seconds: int  # of it that are played
    lies: bool  # or else it sits


class Likeness(NamedTuple):
    """All that shapes the poses of a PlayTime."""

    variant: int
    motion: Hashable  # a clip, an idle, or a skill with its settings
    posture: str  # the skill that has it sitting or lying meanwhile, if any
    walks: bool
    missed: float  # seconds; what began in the pre-roll shows only its end

    @property
    def is_idle(self) -> bool:
        return isinstance(self.motion, GaitClip)


_Span = tuple[Hashable, float, float]  # a motion, from and to


def play_times_of(take: Take, judged: Flags, castings: Sequence[AgentCasting]) -> dict[Likeness, list[PlayTime]]:
    found: dict[Likeness, list[PlayTime]] = defaultdict(list)
    idles = _odd_idles(castings)
    for agent in sorted({*take.plays, *take.gestures, *idles}) if castings else ():
        casting, gestures = castings[agent], take.gestures.get(agent, ())
        if not judged[agent] or not isinstance(casting.variant.asset, Humanoid):
            continue
        spans = list(_clips(take, agent, casting))
        postures = [each for each in gestures if POSTURE in each.parts]
        if agent in idles:
            busy = [*(span[1:] for span in spans), *((each.start, each.end) for each in postures)]
            spans += [(idles[agent], *span) for span in _rests(take, agent, busy)]
        for skill, parts, start, end, numbers, detail, _ in gestures:
            if skill in _SKILLS:
                gesture = skill, detail, parts, round(numbers.get("cycle", 0), 1), numbers.get("leg")
                spans.append((gesture, start, end))
        for motion, start, end in spans:
            if end > 0 and start < take.shot.seconds:
                play = PlayTime(agent, max(start, 0), min(end, take.shot.seconds))
                posture = next((each.skill for each in postures if each.start < play.end and play.start < each.end), "")
                middle = int((play.start + play.end) / 2 / STEP)
                walks = bool((speeds_of(take, agent, slice(middle, middle + 2)) > _STILL).any())
                found[Likeness(id(casting.variant), motion, posture, walks, round(min(start, 0), 1))].append(play)
    return found


def speeds_of(take: Take, agent: int, steps: slice = slice(None)) -> Floats:
    return np.asarray(np.hypot(*np.diff(take.positions[steps, agent, :2], axis=0).T) / STEP)


def _clips(take: Take, agent: int, casting: AgentCasting) -> Iterator[_Span]:
    """One that ends lying or sitting is held until the body has something else to do."""
    plays = take.plays.get(agent, ())
    for number, (clip, start, end, *_) in enumerate(plays):
        if clip not in casting.variant.in_place_clips or not casting.variant.in_place_clips[clip].ends_down:
            yield clip, start, end
            continue
        speeds = speeds_of(take, agent)
        stirs = standing_times(np.arange(len(speeds)) * STEP, speeds, take.gestures.get(agent, ()))
        following = plays[number + 1].start if number + 1 < len(plays) else np.inf
        until = min(stirs[stirs >= end].min(initial=np.inf) - RISING, following)
        played = casting.variant.in_place_clips[clip]
        yield HeldClip(clip, round(min(end - start, played.seconds)), played.ends_lying), start, max(end, until)


def _odd_idles(castings: Sequence[AgentCasting]) -> dict[int, GaitClip]:
    """By agent, the idle clips that sit, crouch or lean."""

    @cache
    def is_odd(body: Body, idle: IdleCycle) -> bool:
        rotations = np.tile(IDENTITY, (len(idle.trunk), len(JOINTS), 1))
        rotations[:, :TRUNK] = idle.trunk[:, :TRUNK]
        joints = joint_positions(body.joints, Poses(body.joints[PELVIS] + idle.pelvis, rotations))[:, [PELVIS, HEAD]]
        leans = np.hypot(joints[..., 0], joints[..., 1]).max() > UPRIGHT * body.height
        return bool(leans or idle.pelvis[:, 2].min() < -0.15 * body.hip_height)

    return {
        agent: entry
        for agent, casting in enumerate(castings)
        for entry in casting.clips
        if isinstance(entry, GaitClip)
        and isinstance(entry.table, IdleCycle)
        and isinstance(casting.variant.asset, Humanoid)
        if is_odd(casting.variant.asset.rig.body, entry.table)
    }


def _rests(take: Take, agent: int, busy: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The spans of seconds in which it stands still with nothing else to play."""
    count = last_step(take) + 1
    rests = take.present[:count, agent] & ~(speeds_of(take, agent)[:count] > _STILL)
    times = np.arange(count) * STEP
    for start, end in busy:
        rests &= (times < start) | (times > end)
    edges = np.flatnonzero(np.diff(rests, prepend=False, append=False)).reshape(-1, 2)
    spans = edges * STEP + ((edges > 0) & (edges < count)) * (_SETTLING, -_SETTLING)
    return [(start, end) for start, end in spans.tolist() if end > start]
