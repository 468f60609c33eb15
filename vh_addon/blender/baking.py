"""A Take becomes armatures, skinned meshes and actions, built beside the last bake and swapped in whole."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import bpy

from ..arrays import Flags
from ..body.cast import Role
from ..body.recasting import cast_take, with_own_clips
from ..body.shoulders import with_squeezes
from ..crowd.take import Take
from ..files import replacing
from ..instances.choosing import who_gets_a_rig
from ..key_files import KeyFiles
from ..progress import Progress, Steps, timed
from ..review.report import make_report
from ..takes.looks import with_looks
from ..takes.saving import take_bytes
from .baked_instances import InstanceBaker
from .baked_things import ThingBaker
from .copies import disown_copies
from .hero_paths import strayed_heroes, written_path
from .heroes import former_heroes, hand_over, heroes_of, retire
from .homes import Home
from .importing import block_ids, blocks_besides
from .journal import Journal, undoable
from .missing_files import missing_libraries, missing_textures
from .ownership import Made, claim, is_baked, release_bake, remove_baked
from .rebaking import baked_agents, graft, lost_work, spare_own_actions
from .rig_baking import RigBaker
from .stored_report import store_report
from .stored_takes import keep_with_bake
from .successors import pass_on
from .troupe import Troupe
from .understudies import cast_sources, hide_sources, set_sources_hidden


def bake_take(
    scene: bpy.types.Scene, take: Take, seconds: dict[str, float], everyone: bool = False, ready: KeyFiles | None = None
) -> Steps[list[str]]:
    """Returns notices for the user. If the steps fail or are closed early, the scene is left as it was.

    Agents that would come out the same are left as they are, unless `everyone`. `ready` has agents that are posed.
    """
    made, shot, known = Made(), take.shot, block_ids()
    seconds["pose"] = seconds["write"] = 0.0
    try:
        crowd = made.add(bpy.data.collections.new("Crowd"), "Crowd")
        yield Progress("Reading characters", 0)
        start = time.perf_counter()
        troupe = Troupe(shot, made)
        kept, take, roles, rigged, agents = _cast(take, troupe)
        keep_with_bake(take_bytes(kept), crowd, made)
        disown_copies(scene)
        earlier, heroes = baked_agents(scene, shot), heroes_of(scene, shot)
        rigs = RigBaker(scene, take, roles, troupe, crowd, made, seconds)
        seconds["pose"] += time.perf_counter() - start
        yield from timed(InstanceBaker(take, roles, rigged, troupe, made).bake(scene, crowd), seconds, "pose")
        notices = yield from rigs.bake(agents, {} if everyone else earlier, heroes, ready or KeyFiles())
        start = time.perf_counter()
        replaced = ThingBaker(scene, take, crowd, made, rigs.carried).bake()
        judged = replace(take, incidents=(*take.incidents, *strayed_heroes(take, heroes)))
        store_report(crowd, make_report(judged, {}, rigs.measured, roles))
        notices += former_heroes(scene, shot)
        notices += lost_work(scene, {*map(take.member, rigs.kept | rigs.new), *shot.removed}, earlier)
        home = Home(scene, earlier)
        with undoable() as journal:
            leaving = _swap_in(scene, take, crowd, rigs, made, journal, home)
            journal.on_failure(set_sources_hidden, [crowd], False)
            hide_sources(cast_sources(scene, shot) | replaced, crowd)
            claim(scene, crowd, journal)
            home.take_in(crowd, journal)
    except BaseException:
        made.discard()
        _remove_orphans(known)
        raise

    remove_baked([*leaving, *home.let_go(crowd)])
    made.take_names()
    seconds["write"] += time.perf_counter() - start
    lost = [warning for warning in missing_libraries() if warning not in take.world.scenery.warnings]
    return [*notices, *lost, *missing_textures(filter(is_baked, bpy.data.images))]


def _remove_orphans(known: set[int]) -> None:
    """What was half made when the bake failed, and so not yet handed to `Made`."""
    while orphans := [block for block in blocks_besides(known) if not block.users]:
        bpy.data.batch_remove(orphans)


def _swap_in(
    scene: bpy.types.Scene, take: Take, crowd: bpy.types.Collection, rigs: RigBaker, made: Made, journal: Journal,
    home: Home,
) -> list[bpy.types.ID]:  # fmt: skip
    """Move all that lasts of the earlier bake into `crowd`. Returns what is then to be removed, as that is final."""
    shot, earlier = take.shot, home.agents
    standing = {take.member(agent): baked for agent, baked in (rigs.kept | rigs.new).items()}
    spare_own_actions((baked.armature for member, baked in earlier.items() if member not in standing), journal)
    stand_ins = []
    again = [(earlier[each], baked) for agent, baked in rigs.new.items() if (each := take.member(agent)) in earlier]
    pass_on(scene, again, journal)
    for agent, baked in rigs.new.items():
        if old := earlier.get(member := take.member(agent)):
            graft(baked, old.armature, crowd, journal)
            stand_ins.append(baked.armature)
            standing[member] = baked._replace(armature=old.armature)
    for agent, baked in rigs.kept.items():
        journal.remember_marks(baked.armature)
        baked.armature["vh_agent"] = agent
        for obj in baked.objects:
            crowd.objects.link(obj)
    for member, armature in heroes_of(scene, shot).items():
        journal.remember_marks(armature)
        armature["vh_agent"] = shot.id_of(member)
    made.share_with_earlier()
    retire(scene, shot, journal)
    for agent in rigs.kept | rigs.new:
        if (member := take.member(agent)) in shot.heroes:
            hand_over(scene, standing[member], written_path(take, agent), crowd, journal)
    kept = set(crowd.objects) - set(stand_ins)
    return [*release_bake(scene, kept, journal, home.collection, home.moved_out), *stand_ins]


def pose_to_file(take: Take, share: slice, path: Path) -> Steps[None]:
    """Pose a share of the agents that get a rig, for a bake in another process."""
    made = Made()
    try:
        crowd, troupe = made.add(bpy.data.collections.new("Crowd"), "Crowd"), Troupe(take.shot, made)
        _, take, roles, _, agents = _cast(take, troupe, share)
        rigs = RigBaker(bpy.context.scene, take, roles, troupe, crowd, made, {})
        with replacing(path) as scratch, ZipFile(scratch, "w") as file:
            yield from rigs.pose_into(file, agents)
    finally:
        made.discard()


def _cast(
    take: Take, troupe: Troupe, share: slice = slice(None)
) -> tuple[Take, Take, Sequence[Role], Flags, list[int]]:
    """The take as it is kept, and as it is posed; the roles; who gets a rig; and a share of those to bake."""
    take, roles = cast_take(take, troupe.players)
    rigged = who_gets_a_rig(take)
    agents = [agent for agent in rigged.nonzero()[0].tolist() if take.member(agent) not in take.shot.removed][share]
    take = with_squeezes(take, agents)
    return take, with_looks(with_own_clips(take, roles)), roles, rigged, agents
