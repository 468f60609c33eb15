"""Giving notes to the chosen agents. A note is only written down: the preview and the next bake act on it."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....base.errors import InputError, suggest
from ....base.names import fold
from ....shot.limits import CLIP_SUFFIXES
from ....shot.model import MANNEQUIN
from ....shot.notes import Member
from ...props.characters import character_named
from ...props.groups import found_file
from ...props.notes import WHOLE_GROUP, VH_PG_note, action_names
from ...props.property_types import file_path, number, suggested, whole
from ...scene.names import object_names
from ..agent_selection import agent_of, chosen_agents
from .set_up import ShotOperator

NOTE_PATH = "vh_note_path"  # on a curve that was made for a note, and goes with it


def describe_members(members: Sequence[Member]) -> str:
    """Name one agent or group for a message, or count several."""
    if len(members) > 1:
        return f"{len(members):,} agents"
    return f"group '{members[0].group}'" if members[0].number == WHOLE_GROUP else str(members[0])


def noted(members: Sequence[Member]) -> str:
    return f"Noted for {describe_members(members)}. Bake to key it"


def add_note(scene: bpy.types.Scene, member: Member, ask: str) -> VH_PG_note:
    note = scene.vh.notes.add()
    (note.group, note.number), note.asks = member, {ask}
    scene.vh.note_row = len(scene.vh.notes) - 1
    return note


def note_for(scene: bpy.types.Scene, member: Member, ask: str) -> VH_PG_note:
    """Return the agent's note of that kind, or a new one."""
    for row, note in enumerate(scene.vh.notes):
        if note.member == member and ask in note.asks and not note.mute:
            scene.vh.note_row = row
            return note
    return add_note(scene, member, ask)


class OnAgents:
    agent: IntProperty(
        name="Agent", description="An id; -1 for the selection", default=-1, min=-1, options={"HIDDEN", "SKIP_SAVE"}
    )


class _NoteOperator(OnAgents, ShotOperator):
    ask = ""

    def check_values(self, scene: bpy.types.Scene) -> None:
        """Raises before any note is written."""

    def fill(self, note: VH_PG_note) -> None:
        pass

    def act(self, context: bpy.types.Context) -> None:
        members = chosen_agents(context, self.agent)
        self.check_values(context.scene)
        get_note = add_note if self.ask == "LOOK" else note_for  # an agent may look at one thing after another
        for member in members:
            self.fill(get_note(context.scene, member, self.ask))
        self.report({"INFO"}, noted(members))


class _DialogNote(_NoteOperator):
    bl_options = {"UNDO"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Give Note")


def _on_operator(kind: Any, *arguments: Any, **others: Any) -> Any:
    """A setting's kind of property, on an operator, which has no scene to mark."""
    made = kind(*arguments, **others)
    return made.function(**{key: value for key, value in made.keywords.items() if key != "update"})


class VH_OT_note_remove(_NoteOperator):
    """Leave the chosen agents out. Nobody else changes"""

    bl_idname = "vh.note_remove"
    bl_label = "Remove Agent"
    ask = "REMOVE"


class VH_OT_note_hero(_NoteOperator):
    """Hand the chosen agents over at the next bake, to be animated by hand. No later bake touches them"""

    bl_idname = "vh.note_hero"
    bl_label = "Make Hero"
    ask = "HERO"


class VH_OT_note_retime(_DialogNote):
    """Make the chosen agents earlier, later, faster or slower, on the same path"""

    bl_idname = "vh.note_retime"
    bl_label = "Retime"
    ask = "RETIME"

    delay: _on_operator(number, "key frame", 0, "Delay", "Frames later, or earlier if below 0", step=100, precision=1)
    pace: _on_operator(number, "pace", 1, "Pace", "How fast they go, against how they were simulated")

    def fill(self, note: VH_PG_note) -> None:
        note.delay, note.pace = self.delay, self.pace


def _character_names(scene: bpy.types.Scene) -> list[str]:
    return [*scene.vh.characters.keys(), MANNEQUIN.name]


class VH_OT_note_character(_DialogNote):
    """Have another character play the chosen agents"""

    bl_idname = "vh.note_character"
    bl_label = "Swap Character"
    ask = "CHARACTER"

    character: _on_operator(suggested, "Character", "One of Characters", lambda _: _character_names(bpy.context.scene))

    def check_values(self, scene: bpy.types.Scene) -> None:
        if not character_named(scene, self.character) and fold(self.character) != MANNEQUIN.name:
            remedy = suggest(self.character, _character_names(scene))
            raise InputError(f"There is no character '{self.character}'. {remedy} Add others under Characters.")

    def fill(self, note: VH_PG_note) -> None:
        note.character = self.character


class VH_OT_note_clip(_DialogNote):
    """Give the chosen agents another clip for one role"""

    bl_idname = "vh.note_clip"
    bl_label = "Swap Clip"
    ask = "CLIPS"

    role: _on_operator(suggested, "Role", "What it is played for", lambda _: ["idle", "walk", "run"], default="walk")
    file: _on_operator(file_path, "A BVH, FBX, glTF or .blend file. Without one, an action of the agent's character")
    action: _on_operator(suggested, "Action", "The action's name", lambda _: action_names(bpy.context.scene))

    def check_values(self, scene: bpy.types.Scene) -> None:
        file = self.file.strip()
        if not (self.role.strip() and (file or self.action.strip())):
            raise InputError("A clip needs a role, and a file or an action. Fill them in.")
        if file and not (file.lower().endswith(CLIP_SUFFIXES) and found_file(scene, file)):
            raise InputError(f"'{file}' was not found, or is no clip. Choose one of {', '.join(CLIP_SUFFIXES)}.")

    def fill(self, note: VH_PG_note) -> None:
        for index in reversed([index for index, clip in enumerate(note.clips) if fold(clip.role) == fold(self.role)]):
            note.clips.remove(index)
        clip = note.clips.add()
        clip.role, clip.file, clip.action = self.role, self.file, self.action


class VH_OT_note_look(_DialogNote):
    """Have the chosen agents look at the camera or an object"""

    bl_idname = "vh.note_look"
    bl_label = "Look At"
    ask = "LOOK"

    at: EnumProperty(
        name="At", items=[("CAMERA", "Camera", "The scene's camera"), ("OBJECT", "Object", "An object or a place")]
    )
    target: StringProperty(
        name="Object",
        description="An object, a place or a part of a baked agent",
        search=lambda _self, context, _text: object_names(context.scene, places=True),
        search_options={"SUGGESTION"},
    )
    use_frames: BoolProperty(name="Set Frames", description="Look only between two frames", options={"SKIP_SAVE"})
    first: _on_operator(whole, "frame", 1, "First", "When the look starts")
    last: _on_operator(whole, "frame", 48, "Last", "When the look ends")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        scene = context.scene
        if others := [obj for obj in context.view_layer.objects.selected if not agent_of(obj)]:
            self.at, self.target = "OBJECT", others[0].name
        self.first, self.last = scene.frame_current, min(scene.frame_current + 2 * scene.render.fps, scene.frame_end)
        self.use_frames = scene.frame_start < scene.frame_current < scene.frame_end
        return super().invoke(context, event)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.row().prop(self, "at", expand=True)
        if self.at == "OBJECT":
            self.layout.prop(self, "target", text="", icon="OBJECT_DATA")
        self.layout.prop(self, "use_frames")
        row = self.layout.row(align=True)
        row.active = self.use_frames
        row.prop(self, "first")
        row.prop(self, "last")

    def check_values(self, scene: bpy.types.Scene) -> None:
        if self.at == "CAMERA" and not scene.camera:
            raise InputError("The scene has no camera. Add one, or look at an object.")
        if self.at == "OBJECT" and self.target not in scene.objects:
            raise InputError(f"There is no object '{self.target}'. {suggest(self.target, object_names(scene, True))}")

    def fill(self, note: VH_PG_note) -> None:
        note.use_frames, note.frames_min, note.frames_max = self.use_frames, self.first, self.last
        target = note.id_data.objects[self.target] if self.at == "OBJECT" else None
        if other := agent_of(target):
            note.look_at, (note.target_group, note.target_number) = "AGENT", other
        else:
            note.look_at, note.target = self.at, target


class VH_OT_delete_note(ShotOperator):
    """Delete this note. The next bake gives the agent back as it was"""

    bl_idname = "vh.delete_note"
    bl_label = "Delete Note"
    bl_options = {"UNDO"}

    index: IntProperty(name="Index", min=0)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.vh
        if self.index >= len(settings.notes):
            raise InputError(f"There is no note {self.index} in a list of {len(settings.notes)}. Count from 0.")
        path, settings.notes[self.index].path = settings.notes[self.index].path, None
        settings.notes.remove(self.index)
        settings.note_row = min(settings.note_row - (self.index < settings.note_row), len(settings.notes) - 1)
        if path and NOTE_PATH in path and path.users <= len(path.users_collection):
            bpy.data.batch_remove([path, *([path.data] if path.data and path.data.users == 1 else [])])
