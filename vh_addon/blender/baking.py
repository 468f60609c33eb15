"""A Take becomes armatures, skinned meshes and actions, built beside the last bake and swapped in whole."""

import time
from functools import partial

import bpy

from ..body.actors import height_of
from ..body.cast import cast, luck_of
from ..body.performance import pose_agent, without_absences
from ..crowd.take import Take
from ..progress import Progress, Steps
from .baked_faces import FaceBaker
from .baked_speech import SpeechBaker
from .baked_things import ThingBaker
from .keys import ActionWriter, key_visibility
from .ownership import Made, clear_bake
from .set_reader import metres_per_unit
from .troupe import Troupe
from .understudies import cast_sources, hide_sources


def bake_take(scene: bpy.types.Scene, take: Take, seconds: dict[str, float]) -> Steps[list[str]]:
    """Returns notices for the user. If the steps fail or are closed early, the scene is left as it was."""
    made, shot, unit = Made(), take.shot, metres_per_unit(scene)
    seconds["pose"] = seconds["write"] = 0.0
    try:
        crowd = made.add(bpy.data.collections.new("Crowd"), "Crowd")
        yield Progress("Reading characters", 0)
        start = time.perf_counter()
        troupe, writer = Troupe(shot, made), ActionWriter(shot.frame_range)
        roles = cast(without_absences(take), troupe.players)
        dressed = []
        for agent, role in enumerate(roles):
            group = shot.groups[take.groups[agent]]
            shown = take.presence(agent) & group.show
            performance = pose_agent(take, agent, role, unit) if shown.any() else None
            posed = time.perf_counter()
            name, earlier = f"{group.name[:40]} {take.numbers[agent]:03}", len(crowd.objects)
            armature = troupe.dress(role.player, name, crowd, partial(luck_of, take, agent))
            armature["vh_agent"], armature["vh_group"] = agent, group.name
            armature.scale = (role.manner.scale / unit,) * 3
            if performance:
                armature.location, armature.rotation_euler = performance.locations[0], performance.eulers[0]
                made.add(writer.write(armature, role.player.actor.bones.names, performance), name)
            worn = [obj for obj in crowd.objects[earlier:] if obj != armature]
            dressed.append((armature, worn))
            key_visibility(worn, shown, shot.frame_range, made)
            seconds["pose"] += posed - start
            seconds["write"] += time.perf_counter() - posed
            yield Progress("Posing and keying", (agent + 1) / len(roles))
            start = time.perf_counter()
        speech, faces = SpeechBaker(take, crowd, unit, made), FaceBaker(take, troupe.wardrobe, troupe.shapes, made)
        for agent, (armature, worn) in enumerate(dressed):
            voice = "female" if "feminine" in (troupe.wardrobe.build_of(armature) or "") else "male"
            spoken = yield from speech.bake(agent, armature, height_of(roles[agent].player.actor), voice)
            faces.bake(agent, armature, worn, spoken)
            if spoken or agent in take.expressions:
                yield Progress("Faces and voices", (agent + 1) / len(roles))
        notices = [*speech.finish(), *faces.notices]
        replaced = ThingBaker(scene, take, crowd, made).bake()
    except BaseException:
        made.discard()
        raise
    clear_bake(scene)
    made.take_names()
    hide_sources(cast_sources(scene, shot) | replaced, crowd)
    scene.collection.children.link(crowd)
    seconds["write"] += time.perf_counter() - start
    return notices
