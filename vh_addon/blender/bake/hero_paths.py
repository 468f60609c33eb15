"""Where each hero's rig really goes, whatever the animator has done to it."""

from contextlib import suppress

import bpy
import numpy as np

from ...base.arrays import Floats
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
from ..utils.temp_scene import temporary
from ..utils.units import metres_per_unit

_NOTES = "notes "  # on older rigs, the mark holds something else
_SAME_RATE = 0.005  # as 24 and 23.976 are


def written_path(take: Take, agent: int) -> str:
    """Return the mark of a rig that is handed over: which notes have shaped its keys."""
    return _NOTES + note_hashes(take).get(agent, "")


def hero_rigs(shot: Shot) -> dict[Member, HeroRig]:
    """Read where the open scene's heroes are on each of the shot's frames, as (frames, 3) points in world metres.

    They are played in a scene of their own, where crowd and set cost nothing.
    """
    scene = bpy.context.scene
    if not (heroes := heroes_of(scene, shot)):
        return {}
    points = []
    with temporary(bpy.data.scenes.new("Heroes")) as temp:
        temp.render.fps, temp.render.fps_base = scene.render.fps, scene.render.fps_base
        for rig in heroes.values():
            temp.collection.objects.link(rig)
        with switched(set(heroes.values()), "hide_viewport", False):
            for frame in shot.frame_range:
                temp.frame_set(frame)
                graph = temp.view_layers[0].depsgraph
                points.append([rig.evaluated_get(graph).matrix_world.translation[:] for rig in heroes.values()])
    paths = np.nan_to_num(points).swapaxes(0, 1) * metres_per_unit(scene)
    return {member: _hero_rig(scene, shot, rig, path) for (member, rig), path in zip(heroes.items(), paths)}


def _hero_rig(scene: bpy.types.Scene, shot: Shot, rig: bpy.types.Object, path: Floats) -> HeroRig:
    span = None if rig.parent or rig.constraints else _span(rig)  # what a parent or a constraint does has no ends
    notes = mark.removeprefix(_NOTES) if (mark := str(rig.get(PATH))).startswith(_NOTES) else None
    rate, _ = _stale_timing(scene, rig, shot) or (None, None)
    return HeroRig(path, span or (shot.frame_range[0], shot.frame_range[-1]), notes, rate)


def mark_timing(scene: bpy.types.Scene, shot: Shot, rig: bpy.types.Object, journal: Journal, is_new: bool) -> None:
    """Note on a hero the rate that its keys are timed for. Call while the last bake is in the scene."""
    first, last = _span(rig) or (0, 0)
    stale = None if is_new else _stale_timing(scene, rig, shot)
    journal.set_mark(rig, TIMING, stale or (float(shot.frame_rate), float(last - first)))


def _stale_timing(scene: bpy.types.Scene, rig: bpy.types.Object, shot: Shot) -> tuple[float, float] | None:
    """Return the rate and length that it was keyed for, unless the rate is the same or its keys were scaled to suit."""
    first, last = _span(rig) or (0, 0)
    rate, length = rig.get(TIMING) or _timing_of_bake(scene, last - first) or (shot.frame_rate, 0)
    if first == last or not length or abs(change := np.log(shot.frame_rate / rate)) < _SAME_RATE:
        return None
    return None if np.log((last - first) / length) / change > 0.5 else (rate, length)


def _timing_of_bake(scene: bpy.types.Scene, length: float) -> tuple[float, float] | None:
    """Return the baked take's rate and length, for a hero of the first release, which noted none."""
    with suppress(InputError):
        if archive := baked_take(scene):
            with archive.reading():
                first, last = archive.header["frames"]
                return max(float(archive.header["fps"]), 1.0), float(np.clip(last - first, 0, length))
    return None


def _span(rig: bpy.types.Object) -> tuple[float, float] | None:
    if not (animation := rig.animation_data):
        return None
    spans = [(strip.frame_start, strip.frame_end) for track in animation.nla_tracks for strip in track.strips]
    spans += [tuple(animation.action.frame_range)] if animation.action else []
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None
