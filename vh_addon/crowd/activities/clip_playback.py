"""Who plays which clip, and how far into a clip or a stride each agent is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.model import Character, Clip, Shot
from ...shot.needs import played_roles, plays_clips
from ...take.model import Incident
from ...take.records import IN_PLACE, OVER_THE_GAIT, TRAVELLING, Play
from ...world.headroom import casts_differ
from ...world.model import World
from ..agent_state import AgentState
from ..body_limits import limits_differ
from ..memo import Memo
from ..spawn.character_choice import choose_characters
from ..spawn.gaits import paces_differ
from .postures import Postures
from .whole_body_clips import WholeBodyClips

_PLAIN_IDLE = 3.0  # seconds for which one with no idle clip plays `idle`
_RISING, _TURNED = 0.8, 0.3  # seconds before the first step, and the radians of a turn that is worth getting up for
_RETRY = 1.0  # seconds after which a clip that goes round and round, and was stopped, is begun again
_STRIDE = 1.22  # metres, at 1 m/s; it grows with the root of the speed


class ClipPlayback:
    def __init__(self, shot: Shot, world: World, state: AgentState, postures: Postures) -> None:
        self._shot = shot
        self._state = state
        self._postures = postures
        if plays_clips(shot) and shot.clip_seconds is None:
            raise InputError(f"{shot.origin}: this shot plays clips that have not been read. Run it with `vh`.")
        self._starts = state.motion.position.copy()
        is_cast = (
            played_roles(shot)
            or shot.calls_of("joint_limits")
            or casts_differ(shot, world)
            or paces_differ(shot)
            or limits_differ(shot)
        )
        self.characters = self._chosen if is_cast else ()
        numbers = {character: number for number, character in enumerate(shot.characters)}
        self._cast = np.array([numbers[character] for character in self.characters], int)
        table = shot.clip_seconds or ()
        self._owners = np.array([numbers[each.character] for each in table], int)
        self._clips = [each.clip for each in table]
        # The last stands for the plain idle.
        self._roles = np.array([*(clip.role for clip in self._clips), "idle"])
        self.seconds = np.array([*(max(each.seconds, STEP) for each in table), _PLAIN_IDLE])
        self._ends_down = np.array([*(each.ends_down for each in table), False])
        nothing: Ints = np.full(state.count, -1)
        self._held, self._holding = state.memory.lease("clip") if self.characters else (nothing, nothing)
        self._began = state.memory.column("clip began", 0.0)
        self.whole_body = WholeBodyClips(shot, state, postures, self.characters, self._starts)
        self._used, self._using = state.memory.lease("clip use") if self.characters else (nothing, nothing.copy())
        self._lasts = state.memory.column("clip lasts", 0.0)
        self._strides = np.zeros(state.count)
        self._counts_strides = bool(shot.calls_of("phase"))
        self._open, self._since = np.full(state.count, -1), np.zeros(state.count)
        self._open_uses = nothing
        self._plays: dict[int, list[Play]] = {}

    def choose(self, agents: Ints, role: str, variation: Floats) -> Ints:
        """Pick the number of a clip of this role for each, by weight. `variation` is in [0, 1)."""
        chosen = np.full(len(agents), len(self._clips))
        for owner in np.unique(self._cast[agents]).tolist():
            options = np.flatnonzero((self._owners == owner) & (self._roles[:-1] == role))
            rows = self._cast[agents] == owner
            if len(options):
                ends = np.cumsum([self._clips[option].weight for option in options])
                chosen[rows] = options[np.searchsorted(ends, variation[rows] * ends[-1], "right")]
        return chosen

    def clip(self, number: int) -> Clip | None:
        """Return the clip of this number, or None for the plain idle."""
        return self._clips[number] if number < len(self._clips) else None

    def play(self, agents: Ints, clips: Ints, began: Floats) -> None:
        """Have each play the clip of its number on this step, as begun at `began` seconds from the first frame.

        It stays on the spot, and has the legs only while they stand. It does not oust one that has the whole body.
        """
        rows = self._using[agents] <= OVER_THE_GAIT
        self._holding[agents] = np.where(rows, clips, self._holding[agents])
        self._began[agents] = np.where(rows, began, self._began[agents])
        self._using[agents[rows]] = OVER_THE_GAIT

    def perform(
        self, agents: Ints, clips: Ints, memo: Memo, lasts: Floats, goes_round: bool = False, on_the_spot: bool = False,
        whole_body: bool = False,
    ) -> Flags:  # fmt: skip
        """Play clips for `lasts` seconds as their motion asks: each may halt or carry its agent. Returns who is done.

        One that `goes_round` is begun again if it is stopped short. The other switches overrule what the motion asks.
        """
        whole, now = self.whole_body, self._state.time
        uses, begins, lost = memo["use"], memo["begins"], memo["lost"]  # `lost` is what a play will lack of its length
        is_new = np.isnan(uses[agents])
        if len(new := agents[is_new]):
            uses[new] = own = whole.uses(new, clips[is_new], on_the_spot, whole_body)
            waits, skipped = whole.entries(new, clips[is_new], own)
            begins[new] = np.round(np.where(own == OVER_THE_GAIT, now - memo.elapsed(new), now + waits), 6)
            lost[new] = 0 if goes_round else skipped
        own, stopped = uses[agents].astype(int), np.zeros(len(agents), np.bool_)
        if (travels := own == TRAVELLING).any():
            stopped = travels & ~is_new & whole.are_stopped(agents)
            if goes_round:
                again, stopped = agents[stopped], np.zeros_like(stopped)
                lost[again] += now + _RETRY - begins[again]
                begins[again] = np.round(now + _RETRY, 6)
            due = agents[travels & (begins[agents] > now - STEP / 2)]
            low = due[~self._postures.rise(due)]
            begins[low] = np.maximum(begins[low], np.round(now + STEP, 6))
        elapsed, left = now - begins[agents] + 1e-9, lasts - lost[agents]
        over = stopped | (elapsed + STEP / 2 >= left) | (lasts < STEP / 2)
        going, plain = ~over & (elapsed > -STEP / 2), own == OVER_THE_GAIT
        self.play(agents[going & plain], clips[going & plain], begins[agents[going & plain]])
        slowing, taken, rows = agents[~over & ~going], agents[going & ~plain], going & ~plain
        self._using[slowing] = np.maximum(self._using[slowing], IN_PLACE)
        self._holding[taken], self._using[taken] = clips[rows], own[rows]
        self._began[taken], self._lasts[taken] = begins[taken], left[rows]
        return np.asarray(over)

    def go_on(self, agents: Ints) -> None:
        """Play on this step whatever each played on the last."""
        agents = agents[(self._held[agents] >= 0) & ~self.whole_body.are_stopped(agents)]
        self._holding[agents], self._using[agents], self._lasts[agents] = self._held[agents], self._used[agents], np.inf

    def roles(self, agents: Ints) -> NDArray[np.str_]:
        """Return the role of the clip that each played on the last step, or an empty string."""
        return np.where(self._held[agents] >= 0, self._roles[self._held[agents]], "")

    def character(self, agent: int) -> Character:
        """Return the character that plays an agent."""
        return self._chosen[agent]

    @cached_property
    def _chosen(self) -> Sequence[Character]:
        return choose_characters(self._shot, self._starts)

    def phase(self, agents: Ints) -> Floats:
        """Return how far each is through its clip, or else through a usual stride, from 0 to 1."""
        self._counts_strides = True
        clips, elapsed = self._held[agents], self._state.time - self._began[agents]
        return np.where(clips >= 0, elapsed / self.seconds[clips], self._strides[agents]) % 1

    def steer(self) -> None:
        """Give clips their say over the other orders, after the behaviours."""
        if self.whole_body.is_used:
            self._finish_tumbles()
            self._close_travels()
            self.whole_body.steer(self._holding, self._using.clip(0), self._began, self._lasts)
        self._keep_down()

    def _finish_tumbles(self) -> None:
        """Nobody can stop halfway through a roll, so only another clip of the whole body takes over from one."""
        agents = np.flatnonzero((self._open_uses == TRAVELLING) & ((self._holding < 0) | (self._using < IN_PLACE)))
        if len(agents):
            elapsed = self._state.time - self._since[agents]
            left = self.whole_body.recoveries(agents, self._open[agents], elapsed)
            agents, lasts = agents[left > STEP / 2], (elapsed + left)[left > STEP / 2]
            self._holding[agents], self._using[agents] = self._open[agents], TRAVELLING
            self._began[agents], self._lasts[agents] = self._since[agents], lasts

    def _close_travels(self, everyone: bool = False) -> None:
        if travel := self.whole_body.travel:
            over = (self._holding != self._open) | (self._began != self._since) | everyone
            for agent in np.flatnonzero(over & (self._open_uses == TRAVELLING)).tolist():
                travel.close(agent, self._roles[self._open[agent]], self._since[agent], bool(travel.stopped[agent]))

    def call_off(self, agents: Ints) -> None:
        """Take back this step's clips, which have no room to begin."""
        travel = self.whole_body.travel
        assert travel
        for agent in agents.tolist():
            travel.close(agent, self._roles[self._holding[agent]], self._began[agent], True)
        self._holding[agents] = self._using[agents] = -1
        self._state.proposed.velocity[agents] = 0

    def _keep_down(self) -> None:
        """Pin those whom a clip leaves down. They get up before going anywhere."""
        if not self._ends_down.any():
            return
        state, orders = self._state, self._state.orders
        up_at = state.memory.column("clip up at", -np.inf)
        plays = (self._holding >= 0) & (self._holding < len(self._clips))
        turning = np.cos(orders.facing - state.motion.heading) < np.cos(_TURNED)
        goes = (orders.goal >= 0) | orders.pull.any(axis=1) | turning
        up_at[plays] = np.where(self._ends_down[self._holding] & ~goes, np.inf, -np.inf)[plays]
        up_at[goes] = np.minimum(up_at[goes], state.time + _RISING)
        self._postures.pin(np.flatnonzero((up_at > state.time) & ~state.carried))

    def record_step(self) -> None:
        """Record a step that has passed the controllers."""
        if self._counts_strides:
            speeds = np.hypot(*self._state.proposed.velocity.T)
            self._strides = np.where(speeds > 0.05, self._strides + STEP * np.sqrt(speeds) / _STRIDE, 0)
        if self.whole_body.travel:
            self.whole_body.travel.record_step()
        if self._clips:
            self._change_to(np.where(self._state.present, self._holding, -1))

    def _change_to(self, clips: Ints) -> None:
        changed = (clips != self._open) | (self._began != self._since)
        for agent in np.flatnonzero(changed & (self._open >= 0) & (self._open < len(self._clips))).tolist():
            clip, use = self._clips[self._open[agent]], int(self._open_uses[agent])
            play = Play(clip, float(self._since[agent]), self._state.time, use)
            self._plays.setdefault(agent, []).append(play)
        self._open, self._since = clips, self._began.copy()
        self._open_uses = np.where(clips >= 0, self._using, -1)

    def incidents(self) -> list[Incident]:
        """Return who was cut short or held back by a clip, after the last step."""
        self._close_travels(everyone=True)
        return list(self.whole_body.incidents())

    def finish(self) -> dict[int, list[Play]]:
        """Return each agent's plays, after the last step."""
        self._change_to(np.full(self._state.count, -1))
        return self._plays
