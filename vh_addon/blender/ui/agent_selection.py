"""Which agents the user means: those whose rigs are selected, or else the one chosen in the preview or by id."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bpy

from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.notes import Member
from ..props.notes import is_in_shot
from ..shot.reading import read_scene_shot
from ..stored.baked_agents import agents_among, member_of
from ..stored.ownership import without_other_shots
from ..utils.attachments import ancestry
from ..utils.units import metres_per_unit


def agent_of(obj: bpy.types.Object | None) -> Member | None:
    """Return the baked agent or hero that an object is, or is a part of."""
    return member_of(rig) if (rig := _rig_of(obj)) else None


def _rig_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    return next(filter(member_of, ancestry(obj)), None)


def selected_agents(layer: bpy.types.ViewLayer) -> list[Member]:
    """Return, in order, the baked agents of which any part is selected."""
    rigs = without_other_shots(layer.id_data, filter(None, map(_rig_of, layer.objects.selected)))
    return sorted(set(filter(None, map(member_of, rigs))))


def chosen_agents(context: bpy.types.Context, agent: int = -1) -> list[Member]:
    """Return the agents that the user means, or raise InputError. `agent` is an id, which wins over the selection."""
    scene = context.scene
    members = selected_agents(context.view_layer) if agent < 0 else []
    agent = scene.vh_preview.agent if agent < 0 else agent
    if not members and agent < 0:
        raise InputError("No agent is chosen. Click one, baked or previewed, or give its id.")
    if not members:
        shot = _numbered_shot(scene)
        if not (member := shot.member_with_id(agent)):
            raise InputError(f"There is no agent {agent}. Give an id from 0 to {shot.agent_count - 1}.")
        members = [member]
    if present := [member for member in members if is_in_shot(scene, *member)]:
        return present
    raise InputError(f"The shot no longer has {members[0]}. Bake again, and then choose an agent.")


def _numbered_shot(scene: bpy.types.Scene) -> Shot:
    """Return the shot whose ids the user sees: a take that is baked as it is has its own."""
    shot = read_scene_shot(scene)
    if not shot.take:
        return shot

    from ..bake.scene_takes import with_earlier

    return with_earlier(scene, shot)[0]


def select_agents(layer: bpy.types.ViewLayer, members: Collection[Member]) -> list[bpy.types.Object]:
    """Add these agents to the selection. Return the armatures of those that have one."""
    layer.update()
    agents = agents_among(without_other_shots(layer.id_data, layer.objects))
    found = [baked for member, baked in agents.items() if member in members]
    for baked in found:
        for obj in baked.objects:
            obj.select_set(True, view_layer=layer)
    if found and not (layer.objects.active and layer.objects.active.select_get(view_layer=layer)):
        layer.objects.active = found[0].armature
    return [baked.armature for baked in found]


def select_only_agents(layer: bpy.types.ViewLayer, members: Collection[Member]) -> list[bpy.types.Object]:
    """Make these agents the whole selection. Return the armatures of those that have one."""
    for obj in list(layer.objects.selected):
        obj.select_set(False, view_layer=layer)
    layer.objects.active = None
    return select_agents(layer, members)


@contextmanager
def agents_kept_selected() -> Iterator[None]:
    """Select the same agents after the block, as reading the set hides them and a bake may give them new meshes."""
    layer = bpy.context.view_layer
    selected = {obj.session_uid: member for obj in layer.objects.selected if (member := agent_of(obj))}
    try:
        yield
    finally:
        if selected:
            layer.update()
            for obj in layer.objects:
                if selected.pop(obj.session_uid, None):
                    obj.select_set(True, view_layer=layer)
        if selected:
            select_agents(layer, set(selected.values()))


def go_to_agent(context: bpy.types.Context, member: Member) -> None:
    """Select it, or choose it by id if it has no rig, and turn the 3D Views about it."""
    from ..viewport.live import LIVE  # which imports the settings that call this

    scene, session = context.scene, LIVE.session_of(context.scene)
    take = session.picture.take if session and session.picture else None
    if rigs := select_only_agents(context.view_layer, {member}):
        scene.vh_preview.agent = -1
        _centre_views(context, tuple(rigs[0].matrix_world.translation))
        return
    try:
        agent = (take.shot if take else _numbered_shot(scene)).id_of(member)
    except InputError:
        agent = None
    scene.vh_preview.agent = -1 if agent is None else agent
    if take and agent is not None and scene.frame_current in take.shot.frame_range:
        moment = take.at(scene.frame_current)
        if moment.present[agent]:
            _centre_views(context, tuple(moment.position[agent] / metres_per_unit(scene)))


def _centre_views(context: bpy.types.Context, feet: tuple[float, ...]) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D" and (view := area.spaces.active.region_3d).view_perspective != "CAMERA":
            view.view_location = (*feet[:2], feet[2] + 1 / metres_per_unit(context.scene))
