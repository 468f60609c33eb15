"""The agents of the last bake, as a new one finds them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import bpy

from ...base.plurals import first_few
from ...shot.model import Shot
from ...shot.notes import Member
from ..utils.animated import actions_of
from ..utils.hierarchy import armature_of
from ..utils.references import reachable
from .action_marks import DETAILED, WRITING, baked_action
from .ownership import baked_crowds, is_baked, own_objects, without_other_shots

BAKE_HASH = "vh_print"  # on an agent's armature: a hash of all that its keys and its meshes were made from
POSING = "vh_posing"  # on an armature and on the crowd's collection: a hash of the code that posed it
HELD = "held"  # in place of that, where a lock has kept keys that other code posed


class BakedAgent(NamedTuple):
    armature: bpy.types.Object
    parts: list[bpy.types.Object]  # its meshes and speakers

    @property
    def objects(self) -> list[bpy.types.Object]:
        return [self.armature, *self.parts]

    def is_up_to_date(self, wanted: str) -> bool:
        """Whether the agent was baked with the bake hash `wanted`, and none of it has been deleted since."""
        has_keys = not self.armature.get("vh_keyed") or baked_action(self.armature) is not None
        return self.armature.get(BAKE_HASH) == f"{wanted} {len(self.parts)}" and has_keys

    @property
    def is_detailed(self) -> bool:
        """Whether its fingers and lids were keyed."""
        return bool((action := baked_action(self.armature)) and action.get(DETAILED))

    def sign(self, bake_hash: str) -> None:
        """Note the hash of what it was baked from, and what it consists of."""
        self.armature[BAKE_HASH] = f"{bake_hash} {len(self.parts)}"
        self.armature["vh_keyed"] = bool(self.armature.animation_data)


def member_of(armature: bpy.types.Object) -> Member | None:
    """Return the agent whose armature this is, if any."""
    is_agent = "vh_group" in armature and "vh_number" in armature
    return Member(armature["vh_group"], armature["vh_number"]) if is_agent else None


def baked_agents(scene: bpy.types.Scene, shot: Shot | None = None) -> dict[Member, BakedAgent]:
    """Find the scene's agents. Of those moved out of the crowd's collection: the shot's, or with no shot, all."""
    agents = agents_among(own_objects(scene))
    if not shot:
        return agents
    inside = {obj for crowd in baked_crowds(scene) for obj in crowd.objects}
    return {each: baked for each, baked in agents.items() if baked.armature in inside or shot.id_of(each) is not None}


def agents_among(objects: Iterable[bpy.types.Object]) -> dict[Member, BakedAgent]:
    """Gather objects into agents. Of an agent that has been duplicated, the first counts."""
    children, rigs = defaultdict(list), dict[Member, bpy.types.Object]()
    for obj in objects:
        if not (member := member_of(obj)):  # one agent may hang from another
            children[obj.parent or armature_of(obj)].append(obj)
        elif obj.type == "ARMATURE":
            rigs.setdefault(member, obj)
    return {member: BakedAgent(rig, reachable(children[rig], children.__getitem__)) for member, rig in rigs.items()}


def key_stamps(scene: bpy.types.Scene) -> set[tuple[Member, str]]:
    """Return each agent and hero with a text that changes when it is keyed again."""
    agents = agents_among(without_other_shots(scene, scene.objects)).items()
    return {(member, max(["", *(each.get(WRITING, "") for each in actions_of(rig))])) for member, (rig, _) in agents}


def lost_link_notices(going: Collection[bpy.types.Object]) -> list[str]:
    """Return any notice of the animator's objects that hang from, or aim at, objects that are about to go."""
    users = bpy.data.user_map(subset=list(going), value_types={"OBJECT"}) if going else {}
    names = sorted({f"'{user.name}'" for each in users.values() for user in each if not is_baked(user)})
    if not names:
        return []
    return [
        f"What {first_few(names)} hung from or aimed at has gone from the crowd, as it was removed or made an "
        "instance. Attach each anew. To keep a rig, make it a hero first."
    ]
