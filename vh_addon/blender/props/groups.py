"""The settings of a group, stored in `scene.vh.groups`."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ...base.files import find_file
from ...behaviour.library import presets
from ...shot.model import MANNEQUIN, Group, Senses
from ..nodes.documents import tree_parameters
from ..nodes.edits import TREE_TYPE, is_quiet
from ..nodes.fields import Field
from ..scene.names import label_names
from .argument_values import fit_arguments
from .arguments import VH_PG_argument, VH_PG_call, VH_PG_share, place_picker, place_weight
from .characters import VH_PG_cast_member, character_named
from .gaits import VH_PG_gait
from .property_types import described, file_path, hidden_text, script_block, suggested, switch
from .renaming import Renamable, renamed
from .set_items import KINDS, Costed, VH_PG_replay
from .settings import setting_values, with_settings
from .signatures import declared_fields, file_header


class VH_PG_cost(Costed, bpy.types.PropertyGroup):
    label: suggested("Label", "A label of the ground", lambda self: label_names(self.id_data))


class VH_PG_variable(bpy.types.PropertyGroup):
    name: StringProperty(default="variable", **described("Name", "What behaviours call it"))
    value_min: FloatProperty(**described("Least", "Its first value is drawn from this range"))
    value_max: FloatProperty(**described("Most", "Its first value is drawn from this range"))
    shared: switch("Shared", "The group has one value, in place of one for each person")


def found_file(owner: bpy.types.ID, written: str, or_folder: bool = False) -> Path | None:
    """Resolve a path as Blender writes it for a data block, or return None if there is no such file."""
    found = find_file(
        Path(bpy.data.filepath).parent, bpy.path.abspath(written.strip(), library=owner.library), or_folder
    )
    return found.resolve() if found else None


def behaviour_path(group: Any) -> Path | None:
    """Return the file of a group's preset, or its own."""
    if group.behaviour == "PRESET":
        return presets().get(group.preset)
    return found_file(group.id_data, group.file) if group.behaviour == "FILE" else None


def behaviour_fields(group: Any) -> list[Field] | None:
    """Return the parameters of a group's behaviour, or None while there is none to read."""
    if group.behaviour == "NODES":
        return declared_fields(tree_parameters(group.tree)) if group.tree else None
    path = behaviour_path(group)
    return header[1] if path and (header := file_header(path)) else None


def _behaviour_chosen(self: "VH_PG_group", _context: bpy.types.Context) -> None:
    if not is_quiet() and (parameters := behaviour_fields(self)) is not None:
        fit_arguments(self.arguments, parameters)


def _tree_chosen(self: "VH_PG_group", _context: bpy.types.Context) -> None:
    if self.tree:
        self.behaviour = "NODES"


def _renamed(self: "VH_PG_group", _context: bpy.types.Context) -> None:
    scene = self.id_data
    is_previewed = hasattr(scene, "vh_preview") and scene.vh_preview.show
    if not self.seeded_as and (is_previewed or any(obj.get("vh_group") == self.known_as for obj in scene.objects)):
        self.seeded_as = "" if any(other.seeded_as == self.known_as for other in scene.vh.groups) else self.known_as
    renamed(self, scene.vh.groups, "target")


def has_gait(group: Any) -> bool:
    """Whether a group has an age or a gait, or a character with one, which could set its speed."""
    cast = [member.chosen for member in group.cast if member.weight] or [None]
    owners = [group, *(chosen or character_named(group.id_data, MANNEQUIN.name) for chosen in cast)]
    return group.use_age or any(owner.gait.kind != "NONE" for owner in owners if owner)


def _sets_speed(self: "VH_PG_group") -> bool:
    return self.keeps_speed or setting_values(self, Group)["speed"] != Group.speed


def _set_speed(self: "VH_PG_group", is_set: bool) -> None:
    self.keeps_speed = is_set
    if not is_set:
        self.speed_min, self.speed_max = Group.speed


@with_settings(Group, Senses, kind=KINDS)
class VH_PG_group(Renamable, bpy.types.PropertyGroup):
    name: StringProperty(default="Group", **described("Name", "Names the people", update=_renamed))
    seeded_as: hidden_text("The name that seeds its random choices; its own, while this is empty")
    spawn: place_picker("Spawn", "Where they are on the first frame")
    goal: place_picker("Goal", "Where they walk to first. With nothing else to do, they stay there")
    goal_weight: place_weight("How many choose this goal, against the others")
    more_goals: CollectionProperty(type=VH_PG_share, name="More Goals")
    exit: place_picker("Exit", "Where they go last, and vanish on entering")
    exit_weight: place_weight("How many choose this exit, against the others")
    more_exits: CollectionProperty(type=VH_PG_share, name="More Exits")
    cast: CollectionProperty(type=VH_PG_cast_member, name="Cast")
    gait: PointerProperty(type=VH_PG_gait, name="Gait")
    sets_speed: switch(
        "Set Speed", "Choose the speed, in place of their gait's or age's", get=_sets_speed, set=_set_speed
    )
    keeps_speed: BoolProperty(
        name="Keeps Speed", description="Even the default speed counts as set", options={"HIDDEN"}
    )

    behaviour: EnumProperty(
        items=[
            ("NONE", "None", "They only walk to their goal and exit"),
            ("PRESET", "Preset", "A behaviour that comes with the add-on"),
            ("NODES", "Nodes", "A behaviour made in the node editor"),
            ("FILE", "File", "A behaviour in a YAML file"),
        ],
        **described("Behaviour", "What they do, after their goal and before their exit", update=_behaviour_chosen),
    )
    preset: suggested("Preset", "A behaviour that comes with the add-on", lambda _: presets(), update=_behaviour_chosen)
    file: file_path("A behaviour's .yaml file", update=_behaviour_chosen)
    tree: PointerProperty(
        type=bpy.types.NodeTree,
        poll=lambda _self, tree: tree.bl_idname == TREE_TYPE,
        **described("Node Tree", "The behaviour's nodes", update=_tree_chosen),
    )
    arguments: CollectionProperty(type=VH_PG_argument, name="Arguments")
    script: script_block("A text that says in English what they do, after their behaviour")

    costs: CollectionProperty(type=VH_PG_cost, name="Costs")
    variables: CollectionProperty(type=VH_PG_variable, name="Variables")
    controllers: CollectionProperty(type=VH_PG_call, name="Controllers")
    strategies: CollectionProperty(type=VH_PG_call, name="Strategies")
    replays: switch("Replay", "Tracked people from a trajectory file, in place of simulated ones")
    replay: PointerProperty(type=VH_PG_replay, name="Replay")
