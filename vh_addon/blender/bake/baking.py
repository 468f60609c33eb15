"""A Take becomes armatures, skinned meshes and actions, built beside the last bake and swapped in whole."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import bpy

from ...animation.attention import with_attentions
from ...animation.cast.casting import AgentCasting
from ...animation.cast.recasting import cast_take, with_own_clips
from ...animation.keys.bake_hash import posing_hash
from ...animation.locomotion.shoulders import with_squeezes
from ...base.arrays import Flags
from ...base.files import replacing
from ...base.progress import Progress, Steps, timed
from ...instances.choosing import who_gets_a_rig
from ...pipeline.key_files import KeyFiles
from ...retakes.files.saving import take_bytes
from ...retakes.notes.look_at import with_looks
from ...review.library_use import library_notices
from ...review.report import make_report
from ...take.model import Take
from ..characters.loader import LoadedCharacters
from ..files.importing import block_ids, blocks_besides
from ..files.missing_files import missing_libraries, missing_textures
from ..rebake.bake_collections import BakeCollections, release_bake
from ..rebake.handover import Handover, with_libraries
from ..rebake.kept_work import KeptWork
from ..rebake.locked_rigs import LockedRigs
from ..rebake.old_bakes import Remade, sign_old_bake
from ..rebake.subtitle_edits import keep_subtitle_edits
from ..stored.baked_agents import POSING, lost_link_notices
from ..stored.copies import disown_copies
from ..stored.heroes import former_hero_notices, hand_over, heroes_of, retire
from ..stored.ownership import NewBlocks, baked_crowds, claim, is_baked, own_objects, remove_baked
from ..stored.report import store_report
from ..stored.source_visibility import cast_sources, hide_sources, set_sources_hidden
from ..stored.takes import keep_with_bake
from ..update.scene_copies import separate_from_copies
from ..utils.journal import Journal, undoable
from .hero_paths import mark_timing, written_path
from .instances import InstanceBaker
from .rig_baking import RigBaker
from .things import ThingBaker


def bake_take(
    scene: bpy.types.Scene, take: Take, seconds: dict[str, float], everyone: bool = False, ready: KeyFiles | None = None
) -> Steps[list[str]]:
    """Bake a take into the scene, and return notices. If the steps fail or are closed early, the scene is as it was.

    Agents that would come out the same are left as they are, unless `everyone`. `ready` has agents that are posed.
    `seconds` is given the time spent on "pose" and "write".
    """
    made, shot, known = NewBlocks(), take.shot, block_ids()
    seconds["pose"] = seconds["write"] = 0.0
    try:
        with undoable() as journal:
            separate_from_copies(scene, journal)
            disown_copies(scene, journal)
            previous, heroes = BakeCollections(scene, shot), heroes_of(scene, shot)
            yield Progress("Reading characters", 0)
            yield from sign_old_bake(shot, take.world, previous, partial(remake, scene), journal)
            start = time.perf_counter()
            crowd, characters = made.add(bpy.data.collections.new("Crowd"), "Crowd"), LoadedCharacters(shot, made)
            stored, take, castings, rigged, agents = _cast(take, characters)
            keep_with_bake(take_bytes(stored), crowd, made)
            crowd[POSING], locked = posing_hash(), LockedRigs(previous, stored, take, characters.clip_signatures)
            rigs = RigBaker(scene, take, castings, characters, crowd, made, seconds, locked)
            seconds["pose"] += time.perf_counter() - start
            instances = InstanceBaker(take, castings, rigged, characters, made).bake(scene, crowd)
            yield from timed(instances, seconds, "pose")
            notices = yield from rigs.bake(agents, {} if everyone else previous.agents, heroes, ready or KeyFiles())
            start = time.perf_counter()
            replaced = ThingBaker(scene, take, crowd, made, rigs.carried).bake()
            store_report(crowd, report := make_report(take, {}, rigs.measured, castings))
            notices += library_notices(report.get("from_library", {}))
            notices += [*locked.notices(agents), *former_hero_notices(scene, shot)]
            expected = {*map(take.member, rigs.kept | rigs.new), *shot.removed}
            notices += lost_link_notices([previous.agents[each].armature for each in previous.agents.keys() - expected])
            kept = KeptWork(journal)
            handover = Handover(shot, crowd, made, journal, kept, everyone, locked.actions())
            keep_subtitle_edits(previous.collection, crowd, kept)
            leaving = _swap_in(take, crowd, rigs, handover, made, journal, previous)
            journal.on_failure(set_sources_hidden, [crowd], False)
            hide_sources(cast_sources(scene, shot) | replaced, crowd)
            scene.collection.children.link(crowd)
            previous.take_in(crowd, journal)
    except BaseException:
        made.discard()
        while orphans := [block for block in blocks_besides(known) if not block.users]:  # too new to be in `made`
            bpy.data.batch_remove(orphans)
        raise

    remove_baked(scene, [*leaving, *handover.finish(), *previous.let_go(crowd)])
    work = kept.finish()
    made.take_names()
    seconds["write"] += time.perf_counter() - start
    lost = [warning for warning in missing_libraries() if warning not in take.world.scenery.warnings]
    return [*work, *notices, *characters.notices, *lost, *missing_textures(filter(is_baked, bpy.data.images))]


def remake(scene: bpy.types.Scene, take: Take, made: NewBlocks) -> Steps[Remade]:
    """Make a take's agents, things and instances, in no scene."""
    crowd, characters = made.add(bpy.data.collections.new("Crowd"), "Crowd"), LoadedCharacters(take.shot, made)
    stored, take, castings, rigged, agents = _cast(take, characters)
    locked = LockedRigs(BakeCollections(scene), stored, take, {})
    rigs = RigBaker(scene, take, castings, characters, crowd, made, {"pose": 0, "write": 0}, locked)
    yield from InstanceBaker(take, castings, rigged, characters, made).bake(scene, crowd)
    yield from rigs.bake(agents, {}, (), KeyFiles())
    ThingBaker(scene, take, crowd, made, rigs.carried).bake()
    return {take.member(agent): baked for agent, baked in rigs.new.items()}, _signed_others(crowd, rigs)


def _signed_others(crowd: bpy.types.Collection, rigs: RigBaker) -> list[bpy.types.Object]:
    """Sign the things and instances, and return them."""
    of_agents = {obj for baked in rigs.new.values() for obj in baked.objects}
    others = with_libraries(obj for obj in crowd.objects if obj not in of_agents)
    rigs.signer.sign(others)
    return others


def _swap_in(
    take: Take, crowd: bpy.types.Collection, rigs: RigBaker, handover: Handover, made: NewBlocks, journal: Journal,
    previous: BakeCollections,
) -> list[bpy.types.ID]:  # fmt: skip
    """Move all that lasts of the earlier bake into `crowd`. Return what is then to be removed, as that is final."""
    shot, scene, earlier = take.shot, previous.scene, previous.agents
    own = [*own_objects(scene), *baked_crowds(scene)]
    retire(scene, shot, journal)
    heroes = heroes_of(scene, shot)
    standing = {take.member(agent): baked for agent, baked in (rigs.kept | rigs.new).items()}
    for baked in (baked for member, baked in earlier.items() if member not in standing):
        handover.keep_work_of(baked.objects)
    again = [member for agent in rigs.new if (member := take.member(agent)) in earlier]
    others = with_libraries(previous.others), _signed_others(crowd, rigs)
    standing |= zip(again, handover.replace([(earlier[member], standing[member]) for member in again], others))
    for agent, baked in rigs.kept.items():
        journal.set_mark(baked.armature, "vh_agent", agent)
        for obj in baked.objects:
            crowd.objects.link(obj)
    for member, armature in heroes.items():
        journal.set_mark(armature, "vh_agent", shot.id_of(member))
        mark_timing(scene, shot, armature, journal, is_new=False)
    claim(scene, {*own, crowd, *crowd.objects, *heroes.values()}, journal)
    handover.relink(scene)
    handover.rigs.unshare(standing.values())
    made.share_with_earlier()
    kept = set(crowd.objects)
    for agent in rigs.kept | rigs.new:
        if (member := take.member(agent)) in shot.heroes:
            hand_over(scene, standing[member], written_path(take, agent), crowd, journal)
            mark_timing(scene, shot, standing[member].armature, journal, is_new=True)
    return release_bake(previous, kept, journal)


def pose_to_file(take: Take, subset: slice, path: Path) -> Steps[None]:
    """Pose a slice of the agents that get a rig into a key file at `path`, for a bake in another process."""
    made = NewBlocks()
    try:
        crowd, characters = made.add(bpy.data.collections.new("Crowd"), "Crowd"), LoadedCharacters(take.shot, made)
        stored, take, castings, _, agents = _cast(take, characters, subset)
        locked = LockedRigs(BakeCollections(bpy.context.scene), stored, take, {})
        rigs = RigBaker(bpy.context.scene, take, castings, characters, crowd, made, {}, locked)
        with replacing(path) as scratch, ZipFile(scratch, "w") as file:
            yield from rigs.pose_into(file, agents)
    finally:
        made.discard()


def _cast(
    take: Take, characters: LoadedCharacters, subset: slice = slice(None)
) -> tuple[Take, Take, Sequence[AgentCasting], Flags, list[int]]:
    """Return the take as it is kept and as it is posed, the castings, who gets a rig, and the subset to bake."""
    take, castings = cast_take(take, characters.variants)
    rigged = who_gets_a_rig(take)
    agents = [agent for agent in rigged.nonzero()[0].tolist() if take.member(agent) not in take.shot.removed][subset]
    take = with_attentions(with_squeezes(take, agents), agents)
    return take, with_looks(with_own_clips(take, castings)), castings, rigged, agents
