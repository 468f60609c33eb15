"""Clips, moods and skills, laid over the poses so far. Each distinct case is posed once, as a rig's would be."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting
from ..animation.clips.in_place import InPlaceClip
from ..animation.layers.clip_timing import lay_out, stillness, stirrings
from ..animation.layers.creature_layer import CreatureClip
from ..animation.locomotion.footsteps import STEEPNESS
from ..animation.skills.context import SkillContext, SkillLayer
from ..animation.skills.mood import carry
from ..base.arrays import Floats, Ints
from ..character.joint_limits import within_limits
from ..character.rig import Channels
from ..character.skeleton import JOINTS, Poses
from ..maths.filters import sample, smoothstep
from ..maths.rotations import normalise
from ..shot.joints import limits_with
from ..take.model import Take
from ..take.records import Gesture
from .gaits import no_ground
from .gesture_samples import AIMS, Bouts, Kind, aims_of, fold, frames_between
from .pose_library import PoseLibrary, as_poses, blend, from_poses, rows_of

_TICK, _COARSEST = 0.025, 16  # seconds between poses, and how many ticks may be taken as one
_MOST_CASES = 8000  # of one layer, past which its time is made coarser
_LEVELS = 6  # of a clip's weight
_NO_RATE = 0.0  # the rows of a stage are no sequence, so nothing may be smoothed along them
_FAR = 20.0  # metres to a target

Cells = tuple[Ints, Ints]  # frames, and columns of agents


@dataclass(frozen=True, eq=False)
class _Moments(SkillContext):
    """A stage whose every row is a moment of another agent's gesture."""

    lengths: Any
    aims: Floats

    @property
    def lasts(self) -> Any:
        return self.lengths

    @property
    def target(self) -> Floats:
        return self.aims


class Overlays:
    def __init__(self, take: Take, agents: Ints, role: AgentCasting, album: PoseLibrary, poses: Ints) -> None:
        """`poses` is (frames, agents), and is changed in place. `role` is that of any of the agents."""
        self._take, self._agents, self._role, self._album, self._poses = take, agents, role, album, poses
        self._fps = take.shot.frame_rate

    def _lay(self, cells: Cells, ticks: list[Floats], others: list[Ints], pose: Callable[..., Channels]) -> None:
        """`pose` gets the poses so far, and then a column for each of `ticks`, in seconds, and of `others`."""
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
            pose(self._album[given[0][rows]], *(column[rows] for column in given[1:]))
            for rows in np.array_split(np.arange(len(firsts)), len(firsts) // _MOST_CASES + 1)
        ]
        posed = Channels(*map(np.concatenate, zip(*parts)))
        kept, nearest = self._album.thin(posed, uses, self._take.shot.output.poses)
        self._poses[cells] = self._album.add(rows_of(posed, kept))[nearest[cases]]

    def play_clips(self, speeds: Floats) -> None:
        player, times = self._role.variant, np.arange(len(self._poses)) / self._fps
        acts: Mapping[Any, InPlaceClip | CreatureClip] = player.in_place_clips or player.creature_clips
        found = defaultdict(list)
        for column, agent in enumerate(self._agents.tolist()):
            if plays := self._take.plays.get(agent):
                stirs = stirrings(times, np.abs(speeds[:, column]), self._take.gestures.get(agent, ()))
                layers, showing = lay_out(plays, acts, times, stirs)
                still, depth = stillness(np.abs(speeds[:, column]), self._fps), np.zeros(len(times), int)
                for clip, rows, shares, weights in reversed(layers):
                    # A clip that fades in over another leaves that one its share of what shows.
                    whole, own = showing[rows].copy(), showing[rows] * weights
                    showing[rows] = (whole - own) / np.maximum(1 - own, 1e-6)
                    for level in np.unique(depth[rows]).tolist():
                        at = np.flatnonzero((depth[rows] == level) & (own > 0.5 / _LEVELS))
                        cells = rows.start + at, np.full(len(at), column)
                        found[-level, clip].append((*cells, shares[at], own[at], still[rows][at]))
                    depth[rows] += own > 0.5 / _LEVELS
        for (_, clip), bouts in sorted(found.items(), key=lambda pair: pair[0][0]):
            frames, columns, shares, weights, stills = map(np.concatenate, zip(*bouts))
            levels = [np.round(values * _LEVELS).astype(int) for values in (weights, stills)]
            self._lay((frames, columns), [shares * acts[clip].seconds], levels, partial(self._played, acts[clip]))

    def _played(
        self, act: InPlaceClip | CreatureClip, before: Channels, since: Floats, level: Ints, still: Ints
    ) -> Channels:
        table = from_poses(Poses(act.pelvis, act.rotations)) if isinstance(act, InPlaceClip) else act.channels
        at, turns = since / max(act.seconds, _TICK) * (len(table.rotations) - 1), before.rotations.copy()
        turns[:, : table.rotations.shape[1]] = normalise(sample(table.rotations, at))
        shares = (
            level[:, None] * np.where(own, still[:, None] / _LEVELS, 1) / _LEVELS for own in self._album.bearing()
        )
        return blend(before, Channels(turns, sample(table.translations, at)), *shares)

    def carry_moods(self) -> None:
        def carried(before: Channels, levels: Ints) -> Channels:
            pelvis, turns = as_poses(before)
            return from_poses(Poses(pelvis, carry(turns, levels / 2 - 1, _NO_RATE)))

        if self._take.moods is not None:
            moods = np.round(2 * self._take.moods[:, self._agents][self._take.frame_steps.astype(int)]).astype(int)
            frames, columns = np.nonzero(moods)
            self._lay((frames, columns), [], [moods[frames, columns] + 2], carried)

    def perform(self, kind: Kind, layer: SkillLayer, bouts: Bouts) -> None:
        ends = bouts.ends + layer.hand_over
        # One that begins while the last of its kind hands back is laid over that.
        follows = np.append(False, (np.diff(bouts.columns) == 0) & (bouts.starts[1:] < ends[:-1]))
        places = np.arange(len(ends)) - np.maximum.accumulate(np.where(follows, 0, np.arange(len(ends))))
        for turn in range(min(places.max() + 1, 2)):
            own = np.where(places % 2 == turn, ends, -np.inf)
            spans, frames = frames_between(bouts.starts, own, len(self._poses), self._fps)
            since = np.maximum(frames / self._fps - bouts.starts[spans], 0)
            over = np.maximum(frames / self._fps - bouts.ends[spans], 0)
            ticks = [fold(kind, bouts, spans, since, self._role.variant.in_place_clips), over]
            aims = aims_of(self._take, self._agents, bouts, spans, since)
            self._lay((frames, bouts.columns[spans]), ticks, [*aims], partial(self._performed, kind, layer))

    def _performed(
        self, kind: Kind, layer: SkillLayer, before: Channels, since: Floats, over: Floats, yaws: Ints, pitches: Ints
    ) -> Channels:
        actor, long = self._album.actor, float(since.max()) + 2
        assert isinstance(actor, Humanoid)
        yaw, pitch, body = yaws * math.tau / AIMS, pitches * math.tau / AIMS, actor.rig.body
        ways = np.column_stack([np.sin(yaw) * np.sin(pitch), -np.cos(yaw) * np.sin(pitch), -np.cos(pitch)])
        stage = _Moments(
            Gesture(kind.skill, kind.parts, 0, long, dict(kind.numbers), kind.detail), actor, body,
            no_ground(self._take.world.ground), as_poses(before), np.zeros((len(since), STEEPNESS + 1)), since,
            _NO_RATE, 0.25, self._role.variant.in_place_clips,
            long if layer.fades else np.where(over > 0, since - over, long), _FAR * ways + (0, 0, 0.85 * body.height),
        )  # fmt: skip
        posed = from_poses(layer.pose(stage))
        if layer.fades:
            weights = smoothstep(since / layer.hand_over) * smoothstep(1.0 - over / layer.hand_over)
            posed = blend(before, posed, weights[:, None])
        changed = np.abs(np.einsum("fjq,fjq->fj", posed.rotations, before.rotations)) < 1 - 1e-9
        limits = limits_with(self._role.character.joints)
        limits = {name: limit for name, limit in limits.items() if changed[:, JOINTS.index(name)].any()}
        return Channels(
            np.where(changed[..., None], within_limits(posed.rotations, limits, _NO_RATE), posed.rotations),
            posed.translations,
        )
