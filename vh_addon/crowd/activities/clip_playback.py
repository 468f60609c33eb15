"""Who plays which clip, and how far into a clip or a stride each agent is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.model import Character, Clip
from ...shot.needs import played_roles, plays_clips
from ...take.records import Play
from ...world.headroom import casts_differ
from ..spawn.character_choice import choose_characters

if TYPE_CHECKING:
    from ..crowd import Crowd

_PLAIN_IDLE = 3.0  # seconds for which one with no idle clip plays `idle`
_RISING, _TURNED = 0.8, 0.3  # seconds before the first step, and the radians of a turn that is worth getting up for
_STRIDE = 1.22  # metres, at 1 m/s; it grows with the root of the speed


class ClipPlayback:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, shot = crowd, crowd.shot
        if plays_clips(shot) and shot.clip_seconds is None:
            raise InputError(f"{shot.origin}: this shot plays clips that have not been read. Run it with `vh`.")
        self.characters: Sequence[Character] = (
            choose_characters(shot, crowd.motion.position)
            if played_roles(shot) or shot.calls_of("joint_limits") or casts_differ(shot, crowd.world)
            else ()
        )
        numbers = {character: number for number, character in enumerate(shot.characters)}
        self._cast = np.array([numbers[character] for character in self.characters], int)
        table = shot.clip_seconds or ()
        self._owners = np.array([numbers[character] for character, *_ in table], int)
        self._clips = [clip for _, clip, *_ in table]
        # The last stands for the plain idle.
        self.roles = np.array([*(clip.role for clip in self._clips), "idle"])
        self.seconds = np.array([*(max(seconds, STEP) for _, _, seconds, *_ in table), _PLAIN_IDLE])
        self._ends_down = np.array([*(any(ends_down) for _, _, _, *ends_down in table), False])
        nothing: Ints = np.full(crowd.count, -1)
        self.held, self._holding = crowd.lease("clip") if self.characters else (nothing, nothing)
        self.began = crowd.memory.column("clip began", 0.0)
        self.strides = np.zeros(crowd.count)
        self._counts_strides = bool(shot.calls_of("phase"))
        self._open, self._since = np.full(crowd.count, -1), np.zeros(crowd.count)
        self._plays: dict[int, list[Play]] = {}

    def choose(self, agents: Ints, role: str, luck: Floats) -> Ints:
        """For each, the number of one of its character's clips, by weight."""
        chosen = np.full(len(agents), len(self._clips))
        for owner in np.unique(self._cast[agents]).tolist():
            options, rows = (
                np.flatnonzero((self._owners == owner) & (self.roles[:-1] == role)),
                self._cast[agents] == owner,
            )
            if len(options):
                ends = np.cumsum([self._clips[option].weight for option in options])
                chosen[rows] = options[np.searchsorted(ends, luck[rows] * ends[-1], "right")]
        return chosen

    def clip(self, number: int) -> Clip | None:
        """None for the plain idle."""
        return self._clips[number] if number < len(self._clips) else None

    def order(self, agents: Ints, clips: Ints, began: Floats) -> None:
        """Play these on this step."""
        self._holding[agents], self.began[agents] = clips, began

    def phase(self, agents: Ints) -> Floats:
        clips = self.held[agents]
        return (
            np.where(clips >= 0, (self._crowd.time - self.began[agents]) / self.seconds[clips], self.strides[agents])
            % 1
        )

    def keep_down(self) -> None:
        """After the behaviours. One whom a clip leaves down is not jostled, and gets up before going anywhere."""
        if not self._ends_down.any():
            return
        crowd, orders = self._crowd, self._crowd.orders
        up_at = crowd.memory.column("clip up at", -np.inf)
        plays = (self._holding >= 0) & (self._holding < len(self._clips))
        turns = np.cos(orders.facing - crowd.motion.heading) < np.cos(_TURNED)
        goes = (orders.goal >= 0) | orders.pull.any(axis=1) | turns
        up_at[plays] = np.where(self._ends_down[self._holding] & ~goes, np.inf, -np.inf)[plays]
        up_at[goes] = np.minimum(up_at[goes], crowd.time + _RISING)
        crowd.postures.pin(np.flatnonzero(up_at > crowd.time))

    def note(self) -> None:
        """Record a step that has passed the controllers."""
        crowd = self._crowd
        if self._counts_strides:
            speeds = np.hypot(*crowd.proposed.velocity.T)
            self.strides = np.where(speeds > 0.05, self.strides + STEP * np.sqrt(speeds) / _STRIDE, 0)
        if self._clips:
            self._change_to(np.where(crowd.present, self._holding, -1))

    def _change_to(self, clips: Ints) -> None:
        changed = (clips != self._open) | (self.began != self._since)
        for agent in np.flatnonzero(changed & (self._open >= 0) & (self._open < len(self._clips))).tolist():
            play = Play(self._clips[self._open[agent]], float(self._since[agent]), self._crowd.time)
            self._plays.setdefault(agent, []).append(play)
        self._open, self._since = clips, self.began.copy()

    def finish(self) -> dict[int, list[Play]]:
        self._change_to(np.full(self._crowd.count, -1))
        return self._plays
