"""Sorting recorded objects into tracks and what stays in the set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ...base.arrays import Floats
from ...shot.things import Thing
from ...world.geometry.scenery import ObjectTrack
from ..utils.hierarchy import Hierarchy, armature_of
from .sampling import STILL, ObjectSamples, SceneSamples
from .surroundings import Surroundings
from .track_fitting import body_track, box_track, marker_track, view_track

_SWAY = 0.25  # metres that a mesh may bend on the spot, as a tree or a flag does, and stay in the set
_LONG_BODY = 2.0  # a rig that is always this much longer than it is tall is a vehicle, and gets a box
_VIEWERS = ("CAMERA", "LIGHT")


@dataclass
class TrackReader:
    samples: SceneSamples
    hierarchy: Hierarchy
    named: Mapping[Thing, bpy.types.Object]
    visible: set[bpy.types.Object]
    members: set[bpy.types.Object]  # those with triangles that may be in the set
    left_out: set[bpy.types.Object]
    passed: set[bpy.types.Object]  # those that are all air, water or thin plants
    surroundings: Surroundings
    taken: set[bpy.types.Object] = field(default_factory=set)  # the members that turned out to be no part of the set

    def read(self, loose: set[str]) -> tuple[ObjectTrack, ...]:
        tracks = {}
        loose_heads = {head for thing, head in self.named.items() if thing.object in loose}
        for thing, head in self.named.items():
            # A track is found by the name as the shot spells it.
            tracks[thing.object] = self._named(thing.object or head.name, head, thing.fixed, head in loose_heads)
        return (*tracks.values(), *self._unnamed())

    def _family(self, head: bpy.types.Object) -> list[bpy.types.Object]:
        if head.type in _VIEWERS and head in self.named.values():
            return [head]
        return self.hierarchy.of(head, set(self.named.values()))

    def _meshes(self, family: list[bpy.types.Object]) -> list[bpy.types.Object]:
        motions = self.samples.motions
        return [obj for obj in family if obj in motions and motions[obj].shape is not None]

    def _named(self, name: str, head: bpy.types.Object, fixed: bool, loose: bool) -> ObjectTrack:
        times, matrices = self.samples.times, self.samples.motions[head].matrices
        meshes = self._meshes(self._family(head))
        if head.type in _VIEWERS:
            return view_track(name, times, matrices)
        if not meshes:
            shape = head.empty_display_type if head.type == "EMPTY" else ""
            reach = head.empty_display_size if shape in ("CUBE", "SPHERE") else 0.0
            return marker_track(name, times, matrices, reach, shape == "SPHERE")
        meshes = [obj for obj in meshes if obj in self.visible] or meshes
        track = self._fit(name, head, meshes)
        in_set = all(obj in self.members for obj in meshes)
        is_bodiless = self.left_out.issuperset(meshes) or (self.passed.issuperset(meshes) and not loose)
        if fixed or is_bodiless or (in_set and not loose and not any(self._travels(obj) for obj in meshes)):
            return replace(track, solid=False)
        self.taken.update(meshes)
        return track

    def _unnamed(self) -> list[ObjectTrack]:
        """A family begins at the topmost object that moves. On a moving floor, that is one that moves over it."""
        tracks, named = [], {obj for head in self.named.values() for obj in self._family(head)}
        waiting: list[tuple[bpy.types.Object, Floats | None]] = [(obj, None) for obj in self.hierarchy.children[None]]
        for head, floor in waiting:
            if head not in named and head in self.samples.motions and self._leads(head, floor):
                meshes = [obj for obj in self._meshes(self._family(head)) if obj in self.visible]
                if any(self._travels(obj, floor) for obj in meshes):
                    track = self._fit(head.name, head, meshes)
                    if not self.surroundings.include(track, meshes):
                        tracks += [track] if track.present.any() else []
                        self.taken.update(meshes)
                        named.update(self._family(head))
                    floor = self.samples.motions[head].matrices
            waiting += [(child, floor) for child in self.hierarchy.children[head]]
        return tracks

    def _leads(self, obj: bpy.types.Object, floor: Floats | None) -> bool:
        motion = self.samples.motions[obj]
        if obj.type == "ARMATURE" or np.ptp(_over(floor, motion).matrices, axis=0).max() > 1e-4:
            return True
        return motion.shape is not None and self._travels(obj, floor)

    def _travels(self, obj: bpy.types.Object, floor: Floats | None = None) -> bool:
        """Whether a mesh really moves, appears or vanishes."""
        motion = _over(floor, self.samples.motions[obj])
        if motion.travels:
            return True
        points = motion.points
        bent = max(np.ptp(points.min(axis=1), axis=0).max(), np.ptp(points.max(axis=1), axis=0).max())
        return bool(bent > (STILL if armature_of(obj) else _SWAY))

    def _fit(self, name: str, head: bpy.types.Object, meshes: list[bpy.types.Object]) -> ObjectTrack:
        def fitted(
            fit: Callable[[str, Floats, Floats, list[ObjectSamples]], ObjectTrack], samples: SceneSamples
        ) -> ObjectTrack:
            track = fit(name, samples.times, samples.motions[head].matrices, [samples.motions[obj] for obj in meshes])
            return replace(track, foreseen=fitted(fit, samples.foreseen)) if samples.foreseen else track

        box = fitted(box_track, self.samples)
        is_long = (box.sizes[:, :2].max(axis=1) > _LONG_BODY * box.sizes[:, 2]).all()
        return box if is_long or not all(armature_of(obj) for obj in meshes) else fitted(body_track, self.samples)


def _over(floor: Floats | None, motion: ObjectSamples) -> ObjectSamples:
    """Return the motion as it would be if the floor stayed as on the first frame."""
    if floor is None:
        return motion
    return replace(motion, matrices=floor[0] @ np.linalg.pinv(floor) @ motion.matrices)


def camera_track(samples: SceneSamples) -> ObjectTrack | None:
    if (first := samples.cameras[0]) is None:
        return None
    paths = [samples.motions.get(camera, samples.motions[first]).matrices for camera in samples.cameras]
    return view_track(first.name, samples.times, np.array([path[n % len(path)] for n, path in enumerate(paths)]))
