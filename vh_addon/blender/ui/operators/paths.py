"""The notes that start from where an agent walks now: Move to Cursor and Redraw Path."""

from dataclasses import replace
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.props import FloatProperty

from ....base.arrays import Floats
from ....base.errors import InputError
from ....base.progress import Progress, Steps
from ....shot.model import Shot
from ....shot.notes import Member
from ...modal_jobs import Message
from ...scene.place_objects import add_drawn_place, add_place_from, is_place, select_only
from ...shot.needs import check_scene, with_clips_timed
from ...shot.reading import read_chosen_set, read_scene_shot
from ...utils.units import metres_per_unit
from ..agent_selection import agents_kept_selected, chosen_agents
from .baking import LongOperator
from .giving_notes import NOTE_PATH, OnAgents, add_note, describe_members, note_for, noted

if TYPE_CHECKING:
    from ....take.model import Take

_STOREY = 2.0  # metres up or down from which the cursor means another floor, and not someone's head
_SPACING, _SHORTEST, _AHEAD = 1.2, 0.5, 3.0  # metres: between a curve's points; of a walk; drawn for one who stands


def _take_of(scene: bpy.types.Scene, shot: Shot) -> Steps["Take"]:
    """Make the take that a bake would give now, whether or not the last notes have been baked."""
    yield Progress("Reading the set", 0)

    from ....pipeline.stages import make_take
    from ...bake.scene_takes import with_earlier

    shot, earlier = with_earlier(scene, shot)
    with agents_kept_selected():
        soup = read_chosen_set(shot)
    check_scene(shot, soup)
    return (yield from make_take(with_clips_timed(shot), soup, {}, earlier=earlier))


def _present(take: "Take", members: list[Member], frame: int) -> dict[Member, int]:
    """Return the ids of those who are there on a frame."""
    there = take.at(frame).present if frame in take.shot.frame_range else np.zeros(len(take.groups), bool)
    ids = {member: take.shot.id_of(member) for member in members}
    if found := {member: agent for member, agent in ids.items() if agent is not None and there[agent]}:
        return found
    raise InputError(f"Frame {frame} does not show {describe_members(members)}. Go to a frame that does.")


class VH_OT_note_move(OnAgents, LongOperator):
    """Shift the chosen agents' paths, so that on this frame they are at the 3D cursor"""

    bl_idname = "vh.note_move"
    bl_label = "Move to Cursor"
    bl_options = {"UNDO"}

    def steps(self) -> Steps[Message]:
        scene, members = bpy.context.scene, chosen_agents(bpy.context, self.agent)
        shot, frame = read_scene_shot(scene), scene.frame_current
        # One agent's move replaces its last, which may have fallen short. Several keep their places among themselves.
        alone = members if len(members) == 1 else []
        notes = tuple(replace(note, move=None) if note.agent in alone else note for note in shot.notes)
        take = yield from _take_of(scene, replace(shot, notes=notes))
        there = list(_present(take, members, frame).values())
        middle = take.at(frame).position[there].mean(axis=0)
        offset = np.array(scene.cursor.location) * metres_per_unit(scene) - middle
        offset[2] *= abs(offset[2]) > _STOREY
        for member in members:
            earlier = _withdraw_moves(scene, member)
            add_note(scene, member, "MOVE").move = (offset + (0 if alone else earlier)).round(3)
        return "INFO", noted(members)


def _withdraw_moves(scene: bpy.types.Scene, member: Member) -> Floats:
    """Remove an agent's moves, and return their sum. The new one goes last, so that it shifts a redrawn path too."""
    notes, total = scene.vh.notes, np.zeros(3)
    for index in reversed(range(len(notes))):
        note = notes[index]
        if note.member == member and "MOVE" in note.asks and not note.mute:
            total += note.move
            note.asks -= {"MOVE"}
            if not note.asks:
                notes.remove(index)
    return total


class VH_OT_note_path(OnAgents, LongOperator):
    """Have the chosen agents walk along the selected curve, or make one to edit from their path after this frame"""

    bl_idname = "vh.note_path"
    bl_label = "Redraw Path"
    bl_options = {"UNDO"}

    seconds: FloatProperty(name="Seconds", description="How much of the path becomes a curve", default=5, min=0.1)

    def steps(self) -> Steps[Message]:
        scene, layer = bpy.context.scene, bpy.context.view_layer
        members, frame = chosen_agents(bpy.context, self.agent), scene.frame_current
        if curve := next((obj for obj in layer.objects.selected if obj.type == "CURVE"), None):
            place = curve if is_place(curve) else _path_place(scene, curve)
            for member in members:
                note_for(scene, member, "PATH").path = place
            return "INFO", noted(members)
        take = yield from _take_of(scene, read_scene_shot(scene))
        for member, agent in _present(take, members, frame).items():
            points = _path_points(take, agent, frame, self.seconds)
            place = add_drawn_place(scene, f"{member} path", "PATH", [tuple(each) for each in points - points[0]])
            place.location, place[NOTE_PATH] = points[0] / metres_per_unit(scene), True
            add_note(scene, member, "PATH").path = place
        select_only(place, layer)
        return "INFO", f"Edit the curve '{place.name}', and then bake"


def _path_place(scene: bpy.types.Scene, curve: bpy.types.Object) -> bpy.types.Object:
    if known := next((obj for obj in curve.children if NOTE_PATH in obj and obj.name in scene.objects), None):
        return known
    place = add_place_from(scene, f"{curve.name} path", "PATH", curve)
    place[NOTE_PATH] = True
    return place


def _path_points(take: "Take", agent: int, frame: int, seconds: float) -> Floats:
    """Return (points, 3) in metres along an agent's path from a frame on, few enough to edit by hand."""
    first = frame - take.shot.frame_range[0]
    frames = slice(first, first + round(seconds * take.shot.frame_rate) + 1)
    positions, headings = take.path(agent)
    points = positions[frames][take.presence(agent)[frames]]
    walked = np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
    if walked[-1] < _SHORTEST:
        ahead = np.array([np.cos(headings[first]), np.sin(headings[first]), 0])
        return points[0] + np.linspace(0, _AHEAD, 3)[:, None] * ahead
    stations = np.linspace(0, walked[-1], max(round(walked[-1] / _SPACING), 2) + 1)
    return np.column_stack([np.interp(stations, walked, axis) for axis in points.T])
