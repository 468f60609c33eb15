"""Gestures sorted into a few kinds, and their frames into the moments of each kind, so that agents can share poses."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from ..animation.cast.casting import variations_of
from ..animation.clips.in_place import InPlaceClip
from ..animation.skills.context import LAYERS
from ..base.arrays import Flags, Floats, Ints
from ..behaviour.entries.skills import PLAY
from ..behaviour.entries.stances import FALLING
from ..behaviour.skill_specs import skill_specs
from ..shot.clock import STEP
from ..shot.model import Clip
from ..take.model import Take
from ..take.records import HEAD, NODDING, Gesture
from .standing import Demands

_ROUNDS = 3  # the first, the last, and one for all between
_SETTLED = FALLING[0]  # seconds after which a stance or a look has stopped changing
_TEMPO, _GRAINS = 1.25, {"seat": 0.04, "angle": 15.0}
_ARMS_TEMPO = 1.6  # coarser, as no height depends on it
_POSES_A_PERSON, _POSES_A_SKILL, _MOST_MANNERS = 100, 40, 12  # with fewer poses, skills would move in jerks
_EYES = 1.5
AIMS = 24  # directions in a circle


class GestureKind(NamedTuple):
    """What gestures that share their poses have in common."""

    skill: str
    parts: tuple[str, ...]
    detail: Hashable
    numbers: tuple[tuple[str, float], ...]
    model: int  # the agent whose manner they all have
    at_ease: bool  # whether its group takes up every posture, as it must for one to be shared


class GestureBatch(NamedTuple):
    """The gestures of one kind."""

    columns: Ints  # of their agents
    starts: Floats
    ends: Floats
    gestures: list[Gesture]


def sort_gestures(take: Take, agents: Ints, scales: Floats) -> dict[GestureKind, GestureBatch]:
    found = defaultdict(list)
    for column, (agent, scale, model) in enumerate(zip(agents.tolist(), scales.tolist(), _models(take, agents))):
        at_ease = take.shot.groups[take.groups[agent]].idles is None
        for gesture in take.gestures.get(agent, ()):
            if gesture.skill in LAYERS and (gesture.skill != PLAY.name or gesture.detail):
                found[_kind_of(gesture, scale, model, at_ease)].append((column, gesture.start, gesture.end, gesture))
    batches = {}
    for kind, rows in found.items():
        columns, starts, ends, gestures = zip(*rows)
        batches[kind] = GestureBatch(np.array(columns), np.array(starts), np.array(ends), list(gestures))
    return batches


def _models(take: Take, agents: Ints) -> list[int]:
    """The agent whose manner each has. A few keep their own, and the rest take after one of those."""
    performing = np.isin(agents, list(take.gestures))
    models, poses = agents[performing], take.shot.output.poses
    skills = {(each.skill, each.parts) for agent in models.tolist() for each in take.gestures[agent]}
    if len(models) > poses // _POSES_A_PERSON:
        posed = sum(skill in LAYERS for skill, _ in skills)
        models = models[: np.clip(poses // (_POSES_A_SKILL * max(posed, 1)), 1, _MOST_MANNERS)]
    if not len(models):
        return list(agents.tolist())
    others = models[(variations_of(take, agents, "takes after") * len(models)).astype(int)]
    return list(np.where(np.isin(agents, models), agents, others).tolist())


def _kind_of(gesture: Gesture, scale: float, model: int, at_ease: bool) -> GestureKind:
    numbers, tempo = [], _ARMS_TEMPO if skill_specs()[gesture.skill].is_upper_body else _TEMPO
    for name, value in gesture.numbers.items() if gesture.target is None else ():
        if name == "times":
            value = min(value, _ROUNDS)
        elif name == "cycle":
            value = max(round(tempo ** round(math.log(value, tempo)) / STEP), 1) * STEP
        elif math.isnan(value):
            value = math.nan  # the same object, which a tuple takes to be equal to itself
        elif name in _GRAINS:
            value = round(value / (scale if name == "seat" else 1) / _GRAINS[name]) * _GRAINS[name]
        numbers.append((name, value))
    return GestureKind(gesture.skill, gesture.parts, gesture.detail, tuple(numbers), model, at_ease)


def frames_between(starts: Floats, ends: Floats, frames: int, fps: float) -> tuple[Ints, Ints]:
    """Return the span and the frame, for each frame of each span of seconds."""
    firsts, stops = (np.ceil(times * fps - 1e-6).clip(0, frames).astype(int) for times in (starts, ends))
    counts = np.maximum(stops - firsts, 0)
    spans = np.repeat(np.arange(len(counts)), counts)
    return spans, np.arange(len(spans)) - (counts.cumsum() - counts - firsts)[spans]


def demands_of(batches: Mapping[GestureKind, GestureBatch], busy: Flags, fps: float) -> Demands:
    """Return when skills want each body plain, besides when it is `busy`: (frames, agents)."""
    demands = Demands(busy.copy(), busy.copy())
    for kind, (columns, starts, ends, _) in batches.items():
        over = ends + max(layer.hand_over for layer in LAYERS[kind.skill])
        moving = [(starts, starts + _SETTLED), (ends, over)] if skill_specs()[kind.skill].sways else [(starts, over)]
        whole = [] if set(kind.parts) <= {HEAD, NODDING} else [(demands.body, (starts, over))]
        for flags, (start, end) in (*whole, *((demands.head, span) for span in moving)):
            spans, rows = frames_between(start, end, len(busy), fps)
            flags[rows, columns[spans]] = True
    return demands


def sample_times(
    kind: GestureKind, batch: GestureBatch, spans: Ints, since: Floats, clips: Mapping[Clip, InPlaceClip]
) -> Floats:
    """Map seconds into each gesture to seconds into one that stands for its kind."""
    numbers = dict(kind.numbers)
    spec = skill_specs()[kind.skill]
    if "cycle" in numbers:
        cycles, times = np.array([(each.numbers["cycle"], each.numbers["times"]) for each in batch.gestures])[spans].T
        rounds = np.clip((since - spec.lead_in) / cycles, 0, times)
        folded = np.where(rounds >= times - 1, rounds - times + numbers["times"], np.minimum(rounds, 1 + rounds % 1))
        return np.asarray(since - rounds * cycles + folded * numbers["cycle"])
    if isinstance(kind.detail, Clip):
        clip = clips[kind.detail]
        if not clip.loops:
            times = np.maximum(np.ceil((batch.ends - batch.starts) / clip.seconds - 0.1), 1)[spans]
            since = np.minimum(since, times * clip.seconds - STEP)
        return np.minimum(since, math.ceil(1 / clip.seconds) * clip.seconds + since % clip.seconds)
    if loop := spec.sampled:
        return np.minimum(since, 1 + loop - np.abs((since - 1) % (2 * loop) - loop) + loop * (since < 1))
    return np.minimum(since, _SETTLED + np.maximum(since - (batch.ends - batch.starts)[spans], 0))


def aims_of(take: Take, agents: Ints, batch: GestureBatch, spans: Ints, since: Floats) -> tuple[Ints, Ints]:
    """Return the way to each target, in AIMS to a circle: to the left of ahead, and up from straight down."""
    paths = [each.target for each in batch.gestures if each.target is not None]
    if not paths:
        return np.zeros(len(spans), int), np.zeros(len(spans), int)
    lengths = np.array([len(path) for path in paths])
    rows = (lengths.cumsum() - lengths)[spans] + np.minimum((since / STEP).astype(int), lengths[spans] - 1)
    steps, who = ((batch.starts[spans] + since) / STEP).astype(int), agents[batch.columns[spans]]
    x, y, z = np.nan_to_num(np.concatenate(paths)[rows] - take.positions[steps, who]).T
    angles = np.arctan2(y, x) - take.headings[steps, who], np.arctan2(np.hypot(x, y), _EYES - z)
    yaws, pitches = (np.round(np.nan_to_num(angle) / math.tau * AIMS).astype(int) % AIMS for angle in angles)
    return yaws, pitches
