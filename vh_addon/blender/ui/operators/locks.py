"""Locking agents to the take, and simulating some of them again."""

import bpy
from bpy.props import BoolProperty, IntProperty

from ....base.errors import InputError
from ....base.progress import Progress, Steps
from ....shot.notes import Member
from ...modal_jobs import Message
from ...props.notes import WHOLE_GROUP
from ...props.shot import active_group
from ...shot.needs import check_scene, with_clips_timed
from ...shot.reading import read_chosen_set, read_scene_shot
from ...stored.baked_agents import agents_among
from ...stored.ownership import baked_crowds, without_other_shots
from ...utils.operators import Needs
from ..agent_selection import agents_kept_selected, chosen_agents, select_only_agents
from .baking import LongOperator, bake_steps
from .giving_notes import OnAgents, describe_members
from .keeping_takes import undone_on_failure
from .set_up import ShotOperator

_A_TAKE: Needs = {
    "Bake first: a lock keeps what was baked": lambda context: context.scene.vh.take or baked_crowds(context.scene)
}
_A_LOCK: Needs = {"Nothing is locked": lambda context: context.scene.vh.lock.is_set}


class _OnAgentsOrGroup(OnAgents):
    group: BoolProperty(
        name="Group", description="The active group, in place of the selected agents", options={"HIDDEN", "SKIP_SAVE"}
    )

    def members(self, context: bpy.types.Context) -> list[Member]:
        if not self.group:
            return chosen_agents(context, self.agent)
        if not (group := active_group(context.scene)):
            raise InputError("No group is active. Click one in Groups.")
        return [Member(group.name, WHOLE_GROUP)]


def _set_locked(scene: bpy.types.Scene, members: list[Member], locked: bool) -> None:
    """Lock or unlock agents. The list holds those who are locked or, after a retake, those who are not."""
    lock = scene.vh.lock
    groups = {member.group for member in members if member.number == WHOLE_GROUP}
    entries = {each for each in lock.listed if each.group not in groups}
    if locked != lock.others:
        entries |= {each for each in members if Member(each.group, WHOLE_GROUP) not in entries}
    else:
        if split := entries & {Member(member.group, WHOLE_GROUP) for member in members}:
            for group in read_scene_shot(scene).groups:
                if Member(group.name, WHOLE_GROUP) in split:
                    entries |= {Member(group.name, number) for number in range(group.count)}
        entries -= {*split, *members}
    lock.relist(sorted(entries))


class VH_OT_lock(_OnAgentsOrGroup, ShotOperator):
    """Have these agents replay the take exactly, whatever else changes"""

    bl_idname = "vh.lock"
    bl_label = "Lock"
    needs = _A_TAKE

    def act(self, context: bpy.types.Context) -> None:
        _set_locked(context.scene, members := self.members(context), True)
        self.report({"INFO"}, f"Locked {describe_members(members)}")


class VH_OT_unlock(_OnAgentsOrGroup, ShotOperator):
    """Let the next bake simulate these agents again"""

    bl_idname = "vh.unlock"
    bl_label = "Unlock"
    needs = {"Nobody is locked": lambda context: context.scene.vh.lock.others or context.scene.vh.lock.entries}

    def act(self, context: bpy.types.Context) -> None:
        _set_locked(context.scene, members := self.members(context), False)
        self.report({"INFO"}, f"Unlocked {describe_members(members)}")


class VH_OT_lock_before(ShotOperator):
    """Have everyone replay the take until the current frame"""

    bl_idname = "vh.lock_before"
    bl_label = "Lock Before This Frame"
    needs = _A_TAKE

    def act(self, context: bpy.types.Context) -> None:
        lock = context.scene.vh.lock
        lock.use_before, lock.before = True, context.scene.frame_current


class VH_OT_clear_locks(ShotOperator):
    """Unlock everyone, on every frame"""

    bl_idname = "vh.clear_locks"
    bl_label = "Clear Locks"
    needs = _A_LOCK

    def act(self, context: bpy.types.Context) -> None:
        context.scene.vh.lock.release()


class VH_OT_select_locked(ShotOperator):
    """Select the baked agents that are locked"""

    bl_idname = "vh.select_locked"
    bl_label = "Select Locked"
    needs = _A_LOCK

    def act(self, context: bpy.types.Context) -> None:
        baked = agents_among(without_other_shots(context.scene, context.scene.objects))
        select_only_agents(context.view_layer, set(context.scene.vh.lock.locked_among(baked)))


class VH_OT_remove_lock_entry(ShotOperator):
    """Take this off the list"""

    bl_idname = "vh.remove_lock_entry"
    bl_label = "Remove Entry"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(name="Index", min=0)

    def act(self, context: bpy.types.Context) -> None:
        context.scene.vh.lock.entries.remove(self.index)


class VH_OT_retake(_OnAgentsOrGroup, LongOperator):
    """Lock everyone else, and simulate and bake these agents again. If nothing has changed, with a new seed"""

    bl_idname = "vh.retake"
    bl_label = "Retake"
    bl_options = {"UNDO"}
    needs = _A_TAKE

    def steps(self) -> Steps[Message]:
        from ...stored.takes import baked_take

        scene, members = bpy.context.scene, self.members(bpy.context)
        settings = scene.vh
        with undone_on_failure(settings):
            if baked_take(scene):  # build on what is in view, so that one retake does not undo the last
                settings.take = None
            settings.lock.relist(members)
            settings.lock.others = True
            yield Progress("Reading the set", 0)
            if not (yield from _has_changed(scene, members)):
                settings.seed = (settings.seed + 1) % 2**31
            return (yield from bake_steps())


def _has_changed(scene: bpy.types.Scene, members: list[Member]) -> Steps[bool]:
    """Whether their own groups have changed, or else anything that gives one of them another path."""
    from ....pipeline.stages import make_take
    from ....retakes.files.listing import summarise
    from ....retakes.retaking import have_new_paths
    from ...bake.scene_takes import with_earlier

    shot, earlier = with_earlier(scene, read_scene_shot(scene))
    if not (base := earlier.named or earlier.last):
        return True
    with agents_kept_selected():
        shot, soup = with_clips_timed(shot), read_chosen_set(shot)
    changes, groups = set(summarise(base, shot, soup).changes), {member.group for member in members}
    if not changes.isdisjoint(f"group '{name}'" for name in groups):
        return True
    if not changes - {f"group '{group.name}'" for group in shot.groups} - {"`frames`"}:
        return False
    check_scene(shot, soup)
    return have_new_paths((yield from make_take(shot, soup, {}, earlier=earlier)), base)
