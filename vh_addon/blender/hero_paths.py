"""Where each hero's rig really goes, whatever the animator has done to it."""

import bpy
import numpy as np

from ..crowd.take import Take
from ..shot.model import Shot
from ..shot.notes import Member
from ..takes.heroes import HeroRig
from ..takes.noting import note_prints
from .evaluation import switched
from .heroes import PATH, heroes_of
from .set_reader import metres_per_unit

_NOTES = "notes "  # on older rigs, the mark holds something else


def written_path(take: Take, agent: int) -> str:
    """The mark of a rig that is handed over: which notes have shaped its keys."""
    return _NOTES + note_prints(take).get(agent, "")


def hero_rigs(shot: Shot) -> dict[Member, HeroRig]:
    """Of the open scene. They are played in one of their own, where the crowd and the set cost nothing."""
    scene = bpy.context.scene
    if not (heroes := heroes_of(scene, shot)):
        return {}
    stage, points = bpy.data.scenes.new("Heroes"), []
    try:
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        for rig in heroes.values():
            stage.collection.objects.link(rig)
        with switched(set(heroes.values()), "hide_viewport", False):
            for frame in shot.frame_range:
                stage.frame_set(frame)
                graph = stage.view_layers[0].depsgraph
                points.append([rig.evaluated_get(graph).matrix_world.translation[:] for rig in heroes.values()])
    finally:
        bpy.data.scenes.remove(stage)
    paths = np.nan_to_num(points).swapaxes(0, 1) * metres_per_unit(scene)
    return {member: HeroRig(path, _keyed(rig, shot), _notes(rig)) for (member, rig), path in zip(heroes.items(), paths)}


def _keyed(rig: bpy.types.Object, shot: Shot) -> tuple[float, float]:
    """What a parent or a constraint does has no ends."""
    animation = rig.animation_data
    if rig.parent or rig.constraints or not animation:
        return shot.frame_range[0], shot.frame_range[-1]
    spans = [(strip.frame_start, strip.frame_end) for track in animation.nla_tracks for strip in track.strips]
    spans += [tuple(animation.action.frame_range)] if animation.action else []
    return min((first for first, _ in spans), default=0), max((last for _, last in spans), default=shot.frame_range[-1])


def _notes(rig: bpy.types.Object) -> str | None:
    mark = str(rig.get(PATH))
    return mark.removeprefix(_NOTES) if mark.startswith(_NOTES) else None
