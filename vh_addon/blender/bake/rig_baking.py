"""Posing and keying the agents that get a rig, where the last bake does not have them already.

It uses one thread: Blender holds the GIL while it takes keys, and posing needs it between hundreds of short kernels.
"""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from uuid import uuid4
from zipfile import ZipFile

import bpy

from ...animation.cast.assets import height_of
from ...animation.cast.casting import AgentCasting, variation_of
from ...animation.hands.carrying import Carry, carries
from ...animation.keys.bake_hash import agent_hash, posing_hash
from ...animation.keys.keying import Keys, key_agent
from ...animation.keys.lod import shows_detail, without_detail
from ...animation.keys.motion_signature import performance_signature, signatures_agree
from ...animation.performance import Performance, pose_agent
from ...base.arrays import Floats
from ...base.hashing import content_hash
from ...base.progress import Progress, Steps
from ...pipeline.key_files import KeyFiles, add_keys
from ...review.measuring import Measures, measure_agent
from ...shot.notes import Member
from ...take.holds import holds_of, uses_hands
from ...take.model import Take
from ..characters.loader import LoadedCharacters
from ..rebake.locked_rigs import SOURCES, LockedRigs
from ..rebake.part_marks import Signer, baked_actions_of
from ..rebake.rig_edits import SCALE
from ..stored.action_marks import DETAILED, KEYING, MOTION, WRITING, baked_action, set_sketch, sketch_in
from ..stored.actions import ActionWriter, key_visibility
from ..stored.armature_marks import SKELETON, mark_skeleton
from ..stored.baked_agents import HELD, POSING, BakedAgent
from ..stored.ownership import NewBlocks
from ..stored.report import store_measures, stored_measures
from ..utils.units import metres_per_unit
from .faces import FaceBaker
from .speech import SpeechBaker
from .things import prop_shapes

# Several agents are posed, and then written, as each stage pushes the other out of the processor's caches.
_AGENTS_AT_ONCE, _FRAMES_AT_ONCE = 8, 2000


class RigBaker:
    def __init__(
        self, scene: bpy.types.Scene, take: Take, castings: Sequence[AgentCasting], characters: LoadedCharacters,
        crowd: bpy.types.Collection, made: NewBlocks, seconds: dict[str, float], locked: LockedRigs,
    ) -> None:  # fmt: skip
        self.locked = locked
        self._take, self._castings, self._characters, self._crowd, self._made = take, castings, characters, crowd, made
        self._seconds, self._unit, self._shapes = seconds, metres_per_unit(scene), prop_shapes(scene, take)
        self._writer = ActionWriter(made)
        self._detailed: set[int] = set()  # those whose fingers and faces move
        self._sketches: dict[int, Floats] = {}
        self._earlier: Mapping[Member, BakedAgent] = {}
        self._writing = uuid4().hex
        self.signer = Signer(made, take.shot.frame_range)
        self.new: dict[int, BakedAgent] = {}
        self.kept: dict[int, BakedAgent] = {}
        self.carried: list[Carry] = []
        self.measured: dict[int, Measures] = {}

    def bake(
        self, agents: Sequence[int], earlier: Mapping[Member, BakedAgent], heroes: Collection[Member], ready: KeyFiles
    ) -> Steps[list[str]]:
        """Bake those of the agents that are neither heroes nor up to date in `earlier`. Return notices."""
        take, hashes, self._earlier = self._take, dict[int, str](), earlier
        for agent in agents:
            member, bake_hash = take.member(agent), self._bake_hash(agent)
            if member in earlier and earlier[member].is_up_to_date(bake_hash) and self._may_stay(agent):
                self.kept[agent] = earlier[member]
                if measures := stored_measures(earlier[member].armature):
                    self.measured[agent] = measures
            elif member not in heroes:
                hashes[agent] = bake_hash
            if agent not in hashes and holds_of(take.gestures.get(agent, ())):
                self._pose(agent, self._casting(agent))  # what it carries follows its hand
        due, at_once = list(hashes), min(max(_FRAMES_AT_ONCE // len(take.shot.frame_range), 1), _AGENTS_AT_ONCE)
        for first in range(0, len(due), at_once):
            start = time.perf_counter()
            castings = {agent: self._casting(agent) for agent in due[first : first + at_once]}
            keys = {agent: self._keys(agent, casting, hashes[agent], ready) for agent, casting in castings.items()}
            posed = time.perf_counter()
            self.new |= {agent: self._write(agent, casting, keys[agent]) for agent, casting in castings.items()}
            self._seconds["pose"] += posed - start
            self._seconds["write"] += time.perf_counter() - posed
            yield Progress("Posing and keying", len(self.new) / len(due))
        notices = yield from self._faces_and_voices(agents)
        for agent, bake_hash in hashes.items():
            self.new[agent].sign(bake_hash)
            self.signer.sign(self.new[agent].parts, self.new[agent].armature)
        return notices

    def pose_into(self, file: ZipFile, agents: Sequence[int]) -> Steps[None]:
        """Write keys for another process to bake. That one poses those who carry things, which follow their hands."""
        for done, agent in enumerate(agents, 1):
            casting, bake_hash = self._casting(agent), self._bake_hash(agent)
            if not holds_of(self._take.gestures.get(agent, ())) and (performance := self._pose(agent, casting)):
                keys = self._key(agent, casting, performance)
                add_keys(file, agent, bake_hash, keys, self.measured[agent], self._sketches[agent])
            yield Progress("Posing", done / len(agents))

    def _may_stay(self, agent: int) -> bool:
        """Keys that a lock has held go with the lock. One who carries is read again, for what follows its hand."""
        is_held = self._earlier[self._take.member(agent)].armature.get(POSING) == HELD
        return not is_held or (self.locked.is_due(agent) and not holds_of(self._take.gestures.get(agent, ())))

    def _bake_hash(self, agent: int) -> str:
        take, casting = self._take, self._castings[agent]
        character_hash = self._characters.hashes[casting.character]
        bake_hash = agent_hash(take, agent, casting, character_hash, self._unit, self._shapes)
        if not shows_detail(take, agent, casting):
            return f"{bake_hash} far"
        self._detailed.add(agent)
        return bake_hash

    def _keys(self, agent: int, casting: AgentCasting, bake_hash: str, ready: KeyFiles) -> Keys | None:
        is_due = bool(self._earlier) and self.locked.is_due(agent)
        if not is_due and (found := ready.find(agent, bake_hash)):
            keys, self.measured[agent], self._sketches[agent] = found
        elif performance := self._pose(agent, casting, is_due):
            keys = self._key(agent, casting, performance)
        else:
            return None
        if self._earlier and not is_due and self.locked.is_foreign(agent):
            self.locked.release(agent, self._sketches[agent])
        return keys

    def _casting(self, agent: int) -> AgentCasting:
        casting = self._castings[agent]
        if uses_hands(self._take.gestures.get(agent, ())):
            return replace(casting, variant=self._characters.with_fingers(casting.variant))
        return casting

    def _pose(self, agent: int, casting: AgentCasting, is_due: bool = False) -> Performance | None:
        take = self._take
        if not (take.shot.groups[take.groups[agent]].show and take.presence(agent).any()):
            return None

        def pose(cast_as: AgentCasting) -> Performance:
            return pose_agent(take, agent, cast_as, self._unit, self._shapes)

        performance = self._hold(agent, casting, pose) if is_due else pose(casting)
        self.carried += carries(take, agent, casting, performance, self._unit, self._shapes)
        return performance

    def _hold(self, agent: int, casting: AgentCasting, pose: Callable[[AgentCasting], Performance]) -> Performance:
        had_detail = self._earlier[self._take.member(agent)].is_detailed
        held = self.locked.hold(agent, casting, pose, not had_detail)
        self._detailed |= {agent} if had_detail and held.frames else set()
        self.measured |= {agent: held.measures} if held.measures else {}
        return held.performance

    def _key(self, agent: int, casting: AgentCasting, performance: Performance) -> Keys:
        if agent not in self.measured:
            self.measured[agent] = measure_agent(self._take, agent, casting, performance, self._unit)
        sketch = self._sketches[agent] = performance_signature(performance, self._unit)
        if agent not in self._detailed and self._had_detail(agent, casting, sketch):
            self._detailed.add(agent)
        shown = performance if agent in self._detailed else without_detail(casting, performance)
        return key_agent(self._take, agent, casting, shown, self._unit)

    def _had_detail(self, agent: int, casting: AgentCasting, sketch: Floats) -> bool:
        """Whether it was baked with detail in the same motion. It loses none because the camera has moved away."""
        old = self._earlier.get(self._take.member(agent))
        action = old and baked_action(old.armature)
        if not (action and action.get(DETAILED) and action.get(KEYING) == self._keying(casting)):
            return False
        earlier = sketch_in(action)
        return earlier is not None and signatures_agree(earlier, sketch, self._take.shot.frame_rate)

    def _keying(self, casting: AgentCasting) -> str:
        shot, names = self._take.shot, "\n".join(casting.variant.asset.bones.names)
        keying = shot.frame_range.start, shot.frame_rate, shot.output.tolerance, shot.output.detail
        return content_hash(keying, names, self._unit, round(casting.style.scale, 6))

    def _write(self, agent: int, casting: AgentCasting, keys: Keys | None) -> BakedAgent:
        take, member = self._take, self._take.member(agent)
        name, earlier = member.rig_name, self._made.count
        scale = casting.style.scale / self._unit
        variation = partial(variation_of, take, agent)
        armature = self._characters.add_agent(casting.variant, name, self._crowd, variation, scale)
        armature["vh_agent"], armature["vh_group"], armature["vh_number"] = agent, *member
        armature.scale, armature[SCALE] = (scale,) * 3, scale
        armature[POSING] = HELD if member in self.locked.held else posing_hash()
        armature[SOURCES] = self.locked.sources(agent, casting)
        if SKELETON not in armature.data:
            mark_skeleton(armature.data, casting.variant.asset)
        if keys:
            action = self._made.add(self._writer.write(armature, casting.variant.asset.bones.names, keys), name)
            action[KEYING], action[DETAILED] = self._keying(casting), agent in self._detailed
            action[WRITING] = self._writing
            set_sketch(action, MOTION, self._sketches.pop(agent))
            store_measures(armature, self.measured[agent])
        parts = [each for each in self._made.since(earlier) if isinstance(each, bpy.types.Object) and each.parent]
        shown = take.presence(agent) & take.shot.groups[take.groups[agent]].show
        key_visibility([obj for obj in parts if not obj.hide_render], shown, take.shot.frame_range, self._made)
        return BakedAgent(armature, parts)

    def _keeps_still_face(self, agent: int) -> bool:
        """Whether it is held throughout, with a face that was near enough to be keyed and had nothing to show."""
        member = self._take.member(agent)
        if self.locked.held.get(member) != len(self._take.shot.frame_range):
            return False
        old = self._earlier[member]
        return old.is_detailed and not any(baked_actions_of(part)[1] for part in old.parts)

    def _faces_and_voices(self, agents: Sequence[int]) -> Steps[list[str]]:
        take, mannequins, start = self._take, self._characters.mannequins, time.perf_counter()
        speech = SpeechBaker(take, self._crowd, self._unit, self._made)
        faces = FaceBaker(take, mannequins, self._characters.shapes, self._made)
        for agent in agents:
            speech.subtitle(agent)
        for done, (agent, (armature, parts)) in enumerate(self.new.items(), 1):
            voice = "female" if "feminine" in (mannequins.build_of(armature) or "") else "male"
            height = height_of(self._castings[agent].variant.asset)
            spoken, speakers = yield from speech.bake(agent, armature, height, voice)
            if agent in self._detailed and not self._keeps_still_face(agent):
                faces.bake(agent, armature, parts, spoken)
            parts += speakers
            if spoken or agent in take.expressions:
                yield Progress("Faces and voices", done / len(self.new))
        self._seconds["write"] += time.perf_counter() - start
        return [*speech.finish(), *faces.notices]
