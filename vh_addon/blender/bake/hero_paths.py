"""Where each hero's rig really goes, whatever the animator has done to it."""

from contextlib import suppress

import bpy
import numpy as np

from ...base.errors import InputError
from ...retakes.heroes import HeroRig
from ...retakes.notes.applying import note_hashes
from ...shot.model import Shot
from ...shot.notes import Member
from ...take.model import Take
from ..stored.heroes import PATH, TIMING, heroes_of
from ..stored.takes import baked_take
from ..utils.evaluation import switched
from ..utils.journal import Journal
from ..utils.units import metres_per_unit

_NOTES = "notes "  # on older rigs, the mark holds something else
_SAME_RATE = 0.005  # as 24 and 23.976 are


def written_path(take: Take, agent: int) -> str:
    """The mark of a rig that is handed over: which notes have shaped its keys."""
    return _NOTES + note_hashes(take).get(agent, "")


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
    return {
        member: HeroRig(path, _keyed(rig, shot), _notes(rig), (_stale_timing(scene, rig, shot) or [None])[0])
        for (member, rig), path in zip(heroes.items(), paths)
    }


def note_timing(scene: bpy.types.Scene, shot: Shot, rig: bpy.types.Object, journal: Journal, is_new: bool) -> None:
    """Call while the last bake is in the scene."""
    first, last = _span(rig) or (0, 0)
    stale = None if is_new else _stale_timing(scene, rig, shot)
    journal.set_mark(rig, TIMING, stale or (float(shot.frame_rate), float(last - first)))


def _stale_timing(scene: bpy.types.Scene, rig: bpy.types.Object, shot: Shot) -> tuple[float, float] | None:
    """None if the rate is the same, or the animator has scaled the keys to suit."""
    first, last = _span(rig) or (0, 0)
    rate, length = rig.get(TIMING) or _timing_of_bake(scene, last - first) or (shot.frame_rate, 0)
    if first == last or not length or abs(change := np.log(shot.frame_rate / rate)) < _SAME_RATE:
        return None
    return None if np.log((last - first) / length) / change > 0.5 else (rate, length)


def _timing_of_bake(scene: bpy.types.Scene, length: float) -> tuple[float, float] | None:
    """For a hero of the first release, which noted none."""
    with suppress(InputError):
        if archive := baked_take(scene):
            with archive.reading():
                first, last = archive.header["frames"]
                return max(float(archive.header["fps"]), 1.0), float(np.clip(last - first, 0, length))
    return None


def _keyed(rig: bpy.types.Object, shot: Shot) -> tuple[float, float]:
    """What a parent or a constraint does has no ends."""
    span = None if rig.parent or rig.constraints else _span(rig)
    return span or (shot.frame_range[0], shot.frame_range[-1])


def _span(rig: bpy.types.Object) -> tuple[float, float] | None:
    if not (animation := rig.animation_data):
        return None
    spans = [(strip.frame_start, strip.frame_end) for track in animation.nla_tracks for strip in track.strips]
    spans += [tuple(animation.action.frame_range)] if animation.action else []
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None


def _notes(rig: bpy.types.Object) -> str | None:
    mark = str(rig.get(PATH))
    return mark.removeprefix(_NOTES) if mark.startswith(_NOTES) else None
