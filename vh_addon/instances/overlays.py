"""Clips, moods and skills, laid over the poses so far. Each distinct case is posed once, as a rig's would be."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, variation_of
from ..animation.clips.in_place import InPlaceClip
from ..animation.layers.clip_timing import lay_out, standing_times, stillness
from ..animation.layers.creature_layer import CreatureClip
from ..animation.locomotion.footsteps import STEEPNESS
from ..animation.skills.context import SkillContext, SkillLayer
from ..animation.skills.mood import with_mood
from ..base.arrays import Floats, Ints
from ..character.joint_limits import within_limits
from ..character.rig import Channels
from ..character.skeleton import JOINTS, Poses
from ..maths.filters import sample, smoothstep
from ..maths.rotations import normalise
from ..shot.joints import limits_with
from ..take.model import Take
from ..take.records import OVER_THE_GAIT, Gesture
from .gaits import no_ground
from .gesture_samples import AIMS, GestureBatch, GestureKind, aims_of, frames_between, sample_times
from .pose_library import PoseLibrary, as_poses, blend, from_poses, rows_of

_TICK, _COARSEST = 0.025, 16  # seconds between poses, and how many ticks may be taken as one
_MOST_CASES = 8000  # of one layer, past which its time is made coarser
_LEVELS = 6  # of a clip's weight
_NO_RATE = 0.0  # the rows of a context are no sequence, so nothing may be smoothed along them
_FAR = 20.0  # metres to a target

Cells = tuple[Ints, Ints]  # frames, and columns of agents


@dataclass(frozen=True, eq=False)
class _Moments(SkillContext):
    """A context whose every row is a moment of another agent's gesture."""

    lengths: Any
    aims: Floats

    @property
    def lasts(self) -> Any:
        return self.lengths

    @property
    def target(self) -> Floats:
        return self.aims


class Overlays:
    def __init__(self, take: Take, agents: Ints, casting: AgentCasting, library: PoseLibrary, poses: Ints) -> None:
        """`poses` is (frames, agents), and is changed in place. `casting` is that of any of the agents."""
        self._take, self._agents, self._casting, self._library, self._poses = take, agents, casting, library, poses
        self._fps = take.shot.frame_rate

    def _lay(self, cells: Cells, ticks: list[Floats], others: list[Ints], pose: Callable[..., Channels]) -> None:
        """Pose each distinct case once. `pose` gets the poses so far, then `ticks`, in seconds, then `others`."""
        if not len(cells[0]):
            return
        before, tick = self._poses[cells], _TICK
        while True:
            columns = [before, *(np.round(times / tick).astype(int) for times in ticks), *others]
            keys = np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
            _, firsts, cases, uses = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
            if len(firsts) <= _MOST_CASES or tick >= _COARSEST * _TICK or not ticks:
                break
            tick *= 2
        given = [column[firsts] * (tick if 0 < n <= len(ticks) else 1) for n, column in enumerate(columns)]
        parts = [
            pose(self._library[given[0][rows]], *(column[rows] for column in given[1:]))
            for rows in np.array_split(np.arange(len(firsts)), len(firsts) // _MOST_CASES + 1)
        ]
        posed = Channels(*map(np.concatenate, zip(*parts)))
        kept, nearest = self._library.thin(posed, uses, self._take.shot.output.poses)
        self._poses[cells] = self._library.add(rows_of(posed, kept))[nearest[cases]]

    def play_clips(self, speeds: Floats) -> None:
        variant, times = self._casting.variant, np.arange(len(self._poses)) / self._fps
        clips: Mapping[Any, InPlaceClip | CreatureClip] = variant.in_place_clips or variant.creature_clips
        found = defaultdict(list)
        for column, agent in enumerate(self._agents.tolist()):
            if plays := self._take.plays.get(agent):
                stirs = standing_times(times, np.abs(speeds[:, column]), self._take.gestures.get(agent, ()))
                layers, showing = lay_out(plays, clips, times, stirs)
                still, depth = stillness(np.abs(speeds[:, column]), self._fps), np.zeros(len(times), int)
                for play, rows, phases, weights in reversed(layers):
                    # A clip that fades in over another leaves that one its fraction of what shows.
                    whole, own = showing[rows].copy(), showing[rows] * weights
                    showing[rows] = (whole - own) / np.maximum(1 - own, 1e-6)
                    for level in np.unique(depth[rows]).tolist():
                        at = np.flatnonzero((depth[rows] == level) & (own > 0.5 / _LEVELS))
                        cells = rows.start + at, np.full(len(at), column)
                        legs = np.maximum(still[rows][at], play.use != OVER_THE_GAIT)
                        found[-level, play.clip].append((*cells, phases[at], own[at], legs))
                    depth[rows] += own > 0.5 / _LEVELS
        for (_, clip), cases in sorted(found.items(), key=lambda pair: pair[0][0]):
            frames, columns, phases, weights, stills = map(np.concatenate, zip(*cases))
            levels = [np.round(values * _LEVELS).astype(int) for values in (weights, stills)]
            self._lay((frames, columns), [phases * clips[clip].seconds], levels, partial(self._played, clips[clip]))

    def _played(
        self, clip: InPlaceClip | CreatureClip, before: Channels, since: Floats, level: Ints, still: Ints
    ) -> Channels:
        table = from_poses(Poses(clip.pelvis, clip.rotations)) if isinstance(clip, InPlaceClip) else clip.channels
        at, rotations = since / max(clip.seconds, _TICK) * (len(table.rotations) - 1), before.rotations.copy()
        rotations[:, : table.rotations.shape[1]] = normalise(sample(table.rotations, at))
        weights = [np.where(bears, still[:, None] / _LEVELS, 1) for bears in self._library.bearing()]
        played = Channels(rotations, sample(table.translations, at))
        return blend(before, played, *(level[:, None] * each / _LEVELS for each in weights))

    def lay_moods(self) -> None:
        def posed(before: Channels, levels: Ints) -> Channels:
            pelvis, rotations = as_poses(before)
            return from_poses(Poses(pelvis, with_mood(rotations, levels / 2 - 1, _NO_RATE)))

        if self._take.moods is not None:
            moods = np.round(2 * self._take.moods[:, self._agents][self._take.frame_steps.astype(int)]).astype(int)
            frames, columns = np.nonzero(moods)
            self._lay((frames, columns), [], [moods[frames, columns] + 2], posed)

    def perform(self, kind: GestureKind, layer: SkillLayer, batch: GestureBatch) -> None:
        ends = batch.ends + layer.hand_over
        # One that begins while the last of its kind hands back is laid over that.
        follows = np.append(False, (np.diff(batch.columns) == 0) & (batch.starts[1:] < ends[:-1]))
        places = np.arange(len(ends)) - np.maximum.accumulate(np.where(follows, 0, np.arange(len(ends))))
        for parity in range(min(places.max() + 1, 2)):
            own = np.where(places % 2 == parity, ends, -np.inf)
            spans, frames = frames_between(batch.starts, own, len(self._poses), self._fps)
            since = np.maximum(frames / self._fps - batch.starts[spans], 0)
            over = np.maximum(frames / self._fps - batch.ends[spans], 0)
            ticks = [sample_times(kind, batch, spans, since, self._casting.variant.in_place_clips), over]
            aims = aims_of(self._take, self._agents, batch, spans, since)
            pose = partial(self._performed, kind, layer, float(batch.starts[0]))
            self._lay((frames, batch.columns[spans]), ticks, [*aims], pose)

    def _performed(
        self, kind: GestureKind, layer: SkillLayer, start: float, before: Channels, since: Floats, over: Floats,
        *aims: Ints,
    ) -> Channels:  # fmt: skip
        asset, long = self._library.asset, float(since.max()) + 2
        assert isinstance(asset, Humanoid)
        body = asset.rig.body
        yaw, pitch = (aim * math.tau / AIMS for aim in aims)
        ways = np.column_stack([np.sin(yaw) * np.sin(pitch), -np.cos(yaw) * np.sin(pitch), -np.cos(pitch)])
        context = _Moments(
            Gesture(kind.skill, kind.parts, start, start + long, dict(kind.numbers), kind.detail), asset, body,
            no_ground(self._take.world.ground), as_poses(before), np.zeros((len(since), STEEPNESS + 1)), since,
            _NO_RATE, self._casting.variant.in_place_clips, partial(variation_of, self._take, kind.model),
            long if layer.fades else np.where(over > 0, since - over, long), _FAR * ways + (0, 0, 0.85 * body.height),
        )  # fmt: skip
        posed = from_poses(layer.pose(context))
        if layer.fades:
            weights = smoothstep(since / layer.hand_over) * smoothstep(1.0 - over / layer.hand_over)
            posed = blend(before, posed, weights[:, None])
        changed = np.abs(np.einsum("fjq,fjq->fj", posed.rotations, before.rotations)) < 1 - 1e-9
        limits = limits_with(self._casting.character.joints)
        limits = {name: limit for name, limit in limits.items() if changed[:, JOINTS.index(name)].any()}
        held = within_limits(posed.rotations, limits, _NO_RATE)
        return Channels(np.where(changed[..., None], held, posed.rotations), posed.translations)
