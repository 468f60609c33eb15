"""A body's clips by role, and the gaits by speed that a choice among them makes with the model's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...character.skeleton import TRUNK, Body
from ...maths.rotations import normalise
from ...shot.model import Clip
from ..layers.ground_poses import is_prone
from ..locomotion.cycles import DUTY, LEAD, SECONDS, Cycle, Gaits, IdleCycle, TurningCycle
from ..model.gait_cycles import TOP_WALK, model_cycles, model_stance
from .cycle_fitting import make_cycle, make_stance
from .loops import softened
from .retarget import AnimationClip
from .strides import find_strides

MOVING_ROLES = ("walk", "jog", "run", "sprint")
PLAYED_ROLES = ("idle", *MOVING_ROLES)

_SLOWEST, _FADED = 0.6, 0.3  # of a clip's speed: it plays down to the first, and is gone by the second
_SUITED = 1.5  # how far a walker's speed may be from a clip's, as a factor, while another clip is nearer

Table = TypeVar("Table", Cycle, IdleCycle)


@dataclass(frozen=True, eq=False)
class GaitClip:
    """A clip for standing or moving, fitted to one body."""

    HASH_TAG = "Entry"
    clip: Clip
    table: Cycle | IdleCycle
    curves: tuple[TurningCycle, ...] = ()


class BlendSpace:
    def __init__(self, body: Body, resting_extras: Floats | None = None) -> None:
        """`resting_extras` holds the rotation of each extra bone for when no clip moves it."""
        self.body, self.entries = body, list[GaitClip]()
        self._extras = np.empty((0, 4)) if resting_extras is None else resting_extras
        self._cycles = [self._padded(cycle) for cycle in model_cycles(body)]
        self._stance = self._padded(model_stance(body))
        self._size = math.sqrt(body.height / 1.75)
        self._gaits: dict[tuple[GaitClip, ...], Gaits] = {}

    def add(self, clip: Clip, motion: AnimationClip) -> None:
        """Fit a clip to the body and add it to `entries`, if its role is one of PLAYED_ROLES."""
        if clip.role in PLAYED_ROLES and is_prone(self.body, motion.poses):
            raise InputError(
                f"{clip.origin}: '{motion.name}' lies, crawls or swims, so it cannot be the {clip.role}, which is "
                "played on the feet. Give it a role of its own, such as `rest`, and then `{play: rest, loop: true}`."
            )
        if clip.role == "idle":
            self.entries.append(GaitClip(clip, self._padded(make_stance(self.body, motion))))
        elif clip.role in MOVING_ROLES:
            strides = find_strides(self.body, motion)
            cycles = [make_cycle(self.body, motion, stride, clip.role == "walk") for stride in strides]
            if not cycles or cycles[0] is None:
                raise InputError(
                    f"{clip.origin}: '{motion.name}' holds no forward stride, so it cannot be the {clip.role}. "
                    "Choose a clip with at least two steps, or give this one another role."
                )
            curves = [TurningCycle(each.turning, self._padded(cycle)) for each, cycle in zip(strides, cycles) if cycle]
            self.entries.append(GaitClip(clip, curves[0].cycle, tuple(curves[1:])))

    def _padded(self, table: Table) -> Table:
        extras = table.trunk[:, TRUNK:]
        if extras.shape[1] < len(self._extras):
            extras = np.broadcast_to(self._extras, (len(extras), *self._extras.shape))
        agreeing = np.where((extras.mean(axis=0) * self._extras).sum(axis=1, keepdims=True) < 0, -1, 1)
        return replace(table, trunk=np.concatenate([table.trunk[:, :TRUNK], extras * agreeing], axis=1))

    def choices(self, role: str, speed: float) -> list[GaitClip]:
        """Return the role's clips that suit a speed in m/s; all of them if none does."""
        entries = [entry for entry in self.entries if entry.clip.role == role]
        speeds = [entry.table.speed if isinstance(entry.table, Cycle) else speed for entry in entries]
        return [entry for entry, own in zip(entries, speeds) if own / _SUITED <= speed <= own * _SUITED] or entries

    def gaits(self, clips: Sequence[object] = ()) -> Gaits:
        """Return the cycles by speed that the GaitClips among `clips` make with the model's."""
        chosen = tuple(clip for clip in clips if isinstance(clip, GaitClip))
        if chosen not in self._gaits:
            stance = next((entry.table for entry in chosen if isinstance(entry.table, IdleCycle)), self._stance)
            moving = [(entry.clip.role, entry.table) for entry in chosen if isinstance(entry.table, Cycle)]
            curves = tuple(curve for entry in chosen for curve in entry.curves)
            self._gaits[chosen] = Gaits(self._by_speed(moving), stance, curves, self.gaits() if chosen else None)
        return self._gaits[chosen]

    def _by_speed(self, moving: list[tuple[str, Cycle]]) -> list[Cycle]:
        """Each clip plays alone over a range of speeds, with blends between; the model's cycles fill what is left."""
        top = TOP_WALK * self._size
        walks = [cycle for role, cycle in moving if role == "walk" and cycle.speed <= top]
        runs = sorted((cycle for _, cycle in moving if cycle not in walks), key=lambda cycle: cycle.speed)
        if runs:
            top = min(top, max(0.85 * runs[0].speed, 1.45 * self._size, *(1.1 * walk.speed for walk in walks)))
        by_speed = [cycle for cycle in self._cycles if cycle.speed <= top]
        for walk in walks:
            slowest = min(_SLOWEST * walk.speed, 0.75 * self._size)
            by_speed = [cycle for cycle in by_speed if cycle.speed <= slowest * _FADED / _SLOWEST]
            by_speed += self._stretched(walk, slowest, top)
        start = 1.09 * top
        for number, run in enumerate(runs):
            faster = runs[number + 1].speed if number + 1 < len(runs) else math.inf
            end = max(min(math.sqrt(run.speed * faster) / 1.08, self._cycles[-1].speed), 1.01 * start)
            by_speed += self._stretched(run, start, end)
            start = 1.16 * end
        return by_speed if runs else by_speed + [cycle for cycle in self._cycles if cycle.speed > top]

    def _stretched(self, cycle: Cycle, slowest: float, fastest: float) -> list[Cycle]:
        """The clip at other speeds. Steps lengthen as people's do, but no further than this body's can."""
        speeds = np.unique(np.clip([*np.geomspace(slowest, fastest, 6), cycle.speed], slowest, fastest))
        own_step = cycle.speed * cycle.timing[:, SECONDS].mean()
        usual = [(made.speed, made.speed * made.timing[0, SECONDS]) for made in self._cycles]
        usual_steps = np.interp(speeds, *np.transpose(usual))
        steps = np.minimum(own_step * (speeds / cycle.speed) ** 0.55, np.maximum(own_step, 1.05 * usual_steps))
        steps = np.maximum(steps, np.minimum(0.9 * usual_steps, own_step * speeds / cycle.speed))
        # A foot can stay down for only so much ground. Past that a run flies further, or else it would crouch.
        duty = cycle.timing[:, DUTY].mean()
        usual_duties = np.interp(speeds, *np.transpose([(made.speed, made.timing[0, DUTY]) for made in self._cycles]))
        duty_scales = np.minimum(np.maximum(own_step, usual_steps * usual_duties / duty) / steps, 1)
        stretched = []
        for speed, step, duty_scale in zip(speeds, steps, duty_scales):
            timing, pace = cycle.timing.copy(), own_step / step * speed / cycle.speed
            timing[:, SECONDS] /= pace
            if duty < 0.5:
                timing[:, [DUTY, LEAD]] *= duty_scale
            authored = max(1 - abs(math.log(speed / cycle.speed)) / math.log(_SUITED), 0)
            scaled = replace(cycle, speed=float(speed), timing=timing, authored=authored)
            if pace > 1.01:  # a nod or a bounce that is played faster becomes a jerk
                half = 0.3 * (1 - 1 / pace)
                pelvis, trunk = (softened(table, half) for table in (cycle.pelvis, cycle.trunk))
                scaled = replace(scaled, pelvis=pelvis, trunk=normalise(trunk))
            stretched.append(scaled)
        return stretched
