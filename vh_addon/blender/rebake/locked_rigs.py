"""Locked agents whose keys another release posed. Today's would pose them otherwise, so their keys are held.

Whether anything has changed for such an agent cannot be told by posing it again, nor by a hash that the other release
wrote. It is told from the take of the last bake, from the rig and its keys, and from a few plain numbers on the rig.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

import bpy
import numpy as np

from ...animation.cast.casting import AgentCasting
from ...animation.keys.bake_hash import posing_hash
from ...animation.keys.joining import in_step, joined
from ...animation.keys.lod import with_detail_of
from ...animation.keys.motion_signature import performance_signature, signatures_agree
from ...animation.keys.take_agreement import AgentIn, Points, are_cast_alike, do_alike, looks_of, notes_of
from ...animation.performance import Performance
from ...base.arrays import Floats
from ...base.errors import InputError
from ...base.plurals import counted, first_few
from ...character.mannequin.skeleton import FACE_JOINTS
from ...retakes.notes.look_at import with_looks
from ...retakes.retaking import locked_until
from ...review.measuring import Measures, measure_agent
from ...shot.capture_files import capture_files
from ...shot.model import Character, Clip
from ...shot.notes import Lock, Member
from ...take.holds import holds_of
from ...take.model import Take
from ..stored.action_marks import baked_action, is_edited, sketch_in
from ..stored.armature_marks import BoneEdits, was_baked_with
from ..stored.baked_agents import HELD, POSING
from ..stored.ownership import INSTANCES
from ..stored.report import stored_measures
from ..utils.units import metres_per_unit
from .bake_collections import BakeCollections
from .old_bakes import last_take
from .part_marks import baked_actions_of
from .played_keys import read_performance
from .rig_edits import SCALE

SOURCES = "vh_sources"  # on a rig: numbers for the clips that it plays and the points that it looks at, as JSON
_SAME = 3e-3  # metres
_LEAD_IN = 1.5  # seconds before a lock ends in which steps lead into what follows

_NOTICES = {
    "held": "Locks keep the keys that another release gave to {count}: {names}. Unlock them for today's motion. If you "
    "have edited their clips, or moved what they look at, since that bake, they do not follow it until then.",
    "joined": "Keys that another release gave to {count} lead into today's motion where their lock or the last bake "
    "ends, so feet may slide there for half a second: {names}. Bake afresh for one motion throughout.",
    "lost": "Locks could not keep the keys that another release gave to {count}, and today's motion plays: {names}.",
    "free": "Today's motion has replaced another release's for {count}, which no lock holds: {names}.",
    "instances": "Instances have no keys that a lock could keep: they keep their paths, and get today's poses.",
}


class Held(NamedTuple):
    performance: Performance  # the old keys, and what follows them
    frames: int  # how many of them stay
    measures: Measures | None  # unless they must be taken anew


class LockedRigs:
    def __init__(
        self, previous: BakeCollections, kept: Take, posed: Take, clips: Mapping[tuple[Character, Clip], list[float]]
    ) -> None:
        """`kept` is the new take as it is stored, and `posed` has its notes' looks too. `clips` are signatures."""
        self._previous, self._kept, self._posed, self._clips = previous, kept, posed, clips
        shot, self._unit = kept.shot, metres_per_unit(previous.scene)
        lock = shot.lock or Lock(others=bool(shot.take))
        self._until = locked_until(shot, lock, len(kept.positions), shot.heroes)
        self._told: dict[str, list[str]] = defaultdict(list)
        self._library_size = cache(lambda motion: [len(capture_files(motion))])
        self.held: dict[Member, int] = {}  # how many frames of each stay

    def is_foreign(self, agent: int) -> bool:
        """Whether it has keys that other code has posed."""
        old = self._previous.agents.get(self._kept.member(agent))
        return bool(old and old.armature.get(POSING) != posing_hash() and baked_action(old.armature))

    def is_due(self, agent: int) -> bool:
        """Whether its keys are to be held, if nothing has changed for it."""
        return bool(self._until[agent]) and self.is_foreign(agent)

    def sources(self, agent: int, casting: AgentCasting) -> str:
        """Return the rig's mark of what its keys are made from, besides the take. Every release writes the same."""
        played = [each.clip for each in (*casting.clips, *self._posed.plays.get(agent, ()))]
        played += [each.detail for each in self._posed.gestures.get(agent, ()) if isinstance(each.detail, Clip)]
        clips = {clip.key: self._clips[key] for clip in played if (key := (casting.character, clip)) in self._clips}
        library = {"library": self._library_size(casting.character.motion)} if casting.character.motion else {}
        return json.dumps({"clips": {**clips, **library}, "looks": looks_of(AgentIn(self._kept, agent), self._posed)})

    def hold(
        self, agent: int, casting: AgentCasting, pose: Callable[[AgentCasting], Performance], gains_detail: bool
    ) -> Held:
        """Return what a due agent is to play: today's `pose` if something has changed for it."""
        shot, member, new = self._kept.shot, self._kept.member(agent), pose(casting)
        rig, total = self._previous.agents[member].armature, len(shot.frame_range)
        action, renamed = baked_action(rig), BoneEdits(rig.data).renamed
        lids = FACE_JOINTS[2:] if casting.variant.build else ()  # a mannequin's are keyed with its face
        bones = ["" if each in lids else renamed.get(each, each) for each in casting.variant.asset.bones.names]
        old = read_performance(action, bones, shot.frame_range)
        frames = self._frames_alike(agent, old, new)
        if frames < total and self._is_alike(action, new, frames - round(_LEAD_IN * shot.frame_rate)):
            return Held(new, 0, None)  # so it needs no join
        if change := self._change(agent, casting, old, new, frames) if frames else "take":
            if not self._is_alike(action, new, total):
                self._told["lost"].append(f"'{rig.name}' (its {change} has changed)" if self._last else f"'{rig.name}'")
            return Held(new, 0, None)
        onward = in_step(old, new, frames, casting, pose, shot.frame_rate, self._unit) if frames < total else new
        performance = joined(
            with_detail_of(casting, old, onward) if gains_detail else old, onward, frames, shot.frame_rate
        )
        if frames < total:
            self._told["joined"].append(f"'{rig.name}'")
        if rig.get(POSING) != HELD and not self._is_alike(action, new, total):
            self._told["held"].append(f"'{rig.name}'")
        self.held[member] = frames
        is_as_measured = self._last and self._last[0].shot.frame_range == shot.frame_range and frames == total
        return Held(performance, frames, stored_measures(rig) if is_as_measured else None)

    def release(self, agent: int, signature: Floats) -> None:
        """Note the new motion of a foreign agent that is not locked."""
        rig = self._previous.agents[self._kept.member(agent)].armature
        old = sketch_in(baked_action(rig))
        if old is None or not signatures_agree(old, signature, self._kept.shot.frame_rate):
            self._told["free"].append(f"'{rig.name}'")

    def _is_alike(self, action: bpy.types.Action, new: Performance, frames: int) -> bool:
        if (old := sketch_in(action)) is None or frames < 1:
            return False
        now = performance_signature(new, self._unit)
        return signatures_agree(old[:frames], now[:frames], self._kept.shot.frame_rate)

    @cached_property
    def _last(self) -> tuple[Take, bool] | None:
        with suppress(InputError):
            if then := last_take(self._previous.scene, self._kept.shot, self._kept.world):
                timings = {(each.shot.frame_range.start, each.shot.frame_rate) for each in (self._kept, then[0])}
                return then if len(timings) == 1 else None
        return None

    @cached_property
    def _rows(self) -> dict[Member, AgentIn]:
        then = self._last[0] if self._last else None
        return {then.member(row): AgentIn(then, row) for row in range(len(then.groups))} if then else {}

    def _frames_alike(self, agent: int, old: Performance, new: Performance) -> int:
        """On how many frames it does as it did. It is 0 if there is a change within the lock."""
        if not (then := self._rows.get(self._kept.member(agent))):
            return 0
        now, shot = AgentIn(self._kept, agent), self._kept.shot
        shared = min(len(then.take.shot.frame_range), len(shot.frame_range))
        locked = int(np.searchsorted(self._kept.frame_steps, self._until[agent] - 1 + 1e-6))
        if not do_alike(then, now, (shared - 1) / shot.frame_rate):
            return locked if locked < shared and do_alike(then, now, (locked - 1) / shot.frame_rate) else 0
        # A shot that was cut short has kept the rest of its keys, which a named take may still ask for.
        action = baked_action(self._previous.agents[self._kept.member(agent)].armature)
        assert action
        keyed = min(locked, int(action.frame_range[1]) - shot.frame_range.start + 1)
        is_on_path = np.allclose(old.locations[shared:keyed], new.locations[shared:keyed], 0, _SAME / self._unit)
        return max(keyed, shared) if is_on_path else shared

    def _change(self, agent: int, casting: AgentCasting, old: Performance, new: Performance, frames: int) -> str | None:
        """Name what has changed for it, other than what it does."""
        member = self._kept.member(agent)
        then, rig = self._rows[member], self._previous.agents[member].armature
        before, now = json.loads(rig.get(SOURCES, "{}")), json.loads(self.sources(agent, casting))
        was, wanted, seconds = before.get("clips", {}), now["clips"], int((frames - 1) / self._kept.shot.frame_rate)
        has_clips = all(np.allclose(was[key], wanted[key], 1e-5, _SAME) for key in was.keys() & wanted.keys())
        is_sized = np.isclose(rig.get(SCALE, rig.scale.x), casting.style.scale / self._unit, 1e-4)
        is_cast = are_cast_alike(then, AgentIn(self._kept, agent)) and was_baked_with(rig.data, casting.variant.asset)
        if not (has_clips and is_sized and is_cast):
            return "character"
        if not self._looks_alike(then, agent, before.get("looks"), now["looks"][: seconds + 1]):
            return "note"
        if not self._holds_alike(then) or not self._has_same_ground(then, agent, casting, old, new, frames):
            return "set"
        return None

    def _looks_alike(self, then: AgentIn, agent: int, before: Points | None, now: Points) -> bool:
        """Whether its notes have it look at the same points. `before` is None if the rig has no record of them."""
        if notes_of(then) != notes_of(AgentIn(self._kept, agent)):
            return False
        if now and before is None and len(then.take.groups) == then.take.shot.agent_count:
            with suppress(InputError):
                before = looks_of(then, with_looks(then.take))
        return all(np.allclose(was, each, 0, _SAME) for was, each in zip(before or (), now))

    def _holds_alike(self, then: AgentIn) -> bool:
        take, movers = then.take, self._kept.world.movers
        held = [hold.mover for hold in holds_of(take.gestures.get(then.row, ())) if hold.mover in take.moved]
        return all(np.allclose(take.moved[each].sizes[0], movers[each].track.sizes[0], 0, _SAME) for each in held)

    def _has_same_ground(
        self, then: AgentIn, agent: int, casting: AgentCasting, old: Performance, new: Performance, frames: int
    ) -> bool:
        """The last set is gone, so its keys and its path must tell: whether they are still on the ground."""
        if self._last and self._last[1]:
            return True
        take, rig = self._posed, self._previous.agents[self._kept.member(agent)].armature
        steps = take.frame_steps[:frames].astype(int).clip(max=len(then.take.positions) - 1)
        floors = take.path(agent)[0][:frames, 2] - take.world.origin[2]
        keys_are_off = np.abs(old.locations - new.locations)[:frames, 2] * self._unit > _SAME
        path_is_off = np.abs(then.take.positions[steps, then.row, 2] - floors) > _SAME
        if (keys_are_off & path_is_off & take.presence(agent)[:frames]).any():
            return False
        if is_edited(baked_action(rig)) or not (before := stored_measures(rig)):
            return True
        last = take.shot.frame_range[frames - 1]
        sunk = (
            sum(fault["kind"] == "sink" and fault["frames"][0] <= last for fault in measures["faults"])
            for measures in (before, measure_agent(take, agent, casting, old, self._unit))
        )
        return next(sunk) >= next(sunk)

    def actions(self) -> dict[bpy.types.Action, int]:
        """Return the actions that stay, of rigs, faces and what is carried, each with how many of its frames do."""
        found = dict[bpy.types.Action | None, int]()
        for member, frames in self.held.items():
            rig, parts = self._previous.agents[member]
            found |= dict.fromkeys([baked_action(rig), *(baked_actions_of(part)[1] for part in parts)], frames)
        things = {obj.get("vh_thing"): obj for obj in self._previous.others}
        for name, carriers in self._carriers().items() if self.held else ():
            if name in things and carriers <= self.held.keys():
                found[baked_action(things[name])] = min(map(self.held.__getitem__, carriers))
        return {action: frames for action, frames in found.items() if action}

    def _carriers(self) -> dict[str, set[Member]]:
        found = defaultdict(set)
        for take in (self._kept, *(self._last or ())[:1]):
            for agent, gestures in take.gestures.items():
                for hold in holds_of(gestures):
                    found[take.world.movers[hold.mover].thing.name].add(take.member(agent))
        return found

    def notices(self, rigged: Collection[int]) -> Iterator[str]:
        """Tell what became of other releases' motion. `rigged` are the agents that are no instances."""
        for kind, text in _NOTICES.items():
            if names := self._told[kind]:
                yield text.format(count=counted(len(names), "agent"), names=first_few(sorted(names)))
        crowd, locked = self._previous.collection, set(np.flatnonzero(self._until).tolist())
        has_instances = any(INSTANCES in obj for obj in self._previous.others)
        if crowd and crowd.get(POSING) != posing_hash() and has_instances and locked.difference(rigged):
            yield _NOTICES["instances"]
