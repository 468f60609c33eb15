"""A shot's things: those that it makes, doubles of objects that were moved, and the shapes that fingers close on."""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...animation.hands.carrying import Carry
from ...animation.hands.grips import PropShape
from ...base.arrays import Flags, Floats
from ...maths.mesh_distance import ball
from ...maths.rotations import Z, continuous, from_axis_angle, rotate
from ...shot.things import Thing
from ...take.holds import PICK_UP
from ...take.model import Take
from ...world.geometry.door_geometry import KNOB_RADIUS, DoorLeaf, leaf_of
from ...world.geometry.movers import Mover
from ...world.geometry.scenery import ObjectTrack
from ..props.box_objects import plain_solid
from ..scene.place_objects import is_place
from ..stored.actions import ChannelValues, key_channels, key_visibility
from ..stored.lookup import Lookup
from ..stored.ownership import NewBlocks, baked_crowds
from ..stored.source_visibility import sources_shown
from ..utils.evaluation import frame_kept, go_to, matrix_of, mesh_instances, rendering_objects, shown, transform
from ..utils.hierarchy import Hierarchy
from ..utils.materials import paint
from ..utils.mesh_arrays import points_of, triangles_of
from ..utils.temp_scene import temporary
from ..utils.units import metres_per_unit

_BEVEL, _BEVEL_FRACTION = 0.04, 0.15  # metres, and at most this much of the shortest side
_BRASS = (0.6, 0.42, 0.12)
_MOST_TRIANGLES = 6000


class ThingBaker:
    def __init__(
        self, scene: bpy.types.Scene, take: Take, crowd: bpy.types.Collection, made: NewBlocks, carried: Sequence[Carry]
    ) -> None:
        self._carried = carried
        self._scene, self._take, self._crowd, self._made = scene, take, crowd, made
        self._unit, self._frames = metres_per_unit(scene), take.shot.frame_range
        self._times = np.arange(len(self._frames)) / take.shot.frame_rate

    def bake(self) -> set[bpy.types.Object]:
        """Bake the things and doubles, and return the scene's objects that must stop rendering."""
        take, replaced = self._take, set()
        lookup = Lookup(self._scene, take.shot.origin)
        heads = {
            index: lookup.object(mover.thing.object, mover.thing.origin)
            for index, mover in enumerate(take.world.movers)
            if mover.thing.object
        }
        lookup.raise_mistakes()
        families, apart = Hierarchy(lookup.objects.values() if heads else ()), set(heads.values())
        for index, mover in enumerate(take.world.movers):
            if index not in heads:
                self._make(index, take.moved.get(index, mover.track))
            elif index in take.moved or not mover.thing.show:
                family = [obj for obj in families.of(heads[index], apart) if obj.type != "CAMERA" and not is_place(obj)]
                replaced.update(family)
                if mover.thing.show:
                    self._double(index, family, mover.track, take.moved[index])
        return replaced

    def _make(self, index: int, track: ObjectTrack) -> None:
        mover = self._take.world.movers[index]
        thing = mover.thing
        mesh = self._made.add(bpy.data.meshes.new(thing.name), thing.name)
        _fill_solid(mesh, thing, self._unit)
        mesh.materials.append(self._made.add(bpy.data.materials.new(thing.name), thing.name))
        paint(mesh.materials[0], thing.colour)
        obj = self._follower(thing.name, mesh, index, track)
        by_hand = self._take.shot.targets_of("open", "close") & {thing.name.casefold(), thing.kind}
        if thing.door and (thing.door.knob or by_hand):
            _add_knobs(mesh, leaf_of(mover), self._unit)
            mesh.materials.append(self._made.add(bpy.data.materials.new("Knob"), f"{thing.name} knob"))
            paint(mesh.materials[1], _BRASS)
        if not thing.show:
            obj.hide_render, obj.display_type = True, "WIRE"

    def _double(self, index: int, family: list[bpy.types.Object], before: ObjectTrack, track: ObjectTrack) -> None:
        """Make still copies, as on the first frame, on an empty that follows the track."""
        carrier = self._follower(f"{self._take.world.movers[index].thing.name} moved", None, index, track)
        first = np.searchsorted(before.times, -1e-6)
        start = Matrix.Translation(before.centres[first] / self._unit) @ Matrix.Rotation(before.yaws[first], 4, "Z")
        with frame_kept(self._scene), sources_shown(baked_crowds(self._scene)), shown(set(family)):
            rendering, graph = rendering_objects(), go_to(self._scene, self._frames[0])
            matrices = [np.linalg.inv(start) @ matrix_of(obj.evaluated_get(graph), 1) for obj in family]
            doubles = {obj: self._made.add(obj.copy(), f"{obj.name} double") for obj in family}
        for (obj, double), matrix in zip(doubles.items(), matrices):
            _pin(double, carrier, Matrix(matrix.tolist()))
            for modifier in double.modifiers:
                for setting in ("object", "mirror_object", "offset_object", "target"):
                    if getattr(modifier, setting, None) in doubles:
                        setattr(modifier, setting, doubles[getattr(modifier, setting)])
            double.hide_render, double.hide_viewport = obj not in rendering, obj.hide_viewport
            self._crowd.objects.link(double)
        rendered = [doubles[obj] for obj in family if obj in rendering]
        key_visibility(rendered, self._present(index, track), self._frames, self._made)

    def _follower(self, name: str, mesh: bpy.types.Mesh | None, index: int, track: ObjectTrack) -> bpy.types.Object:
        thing = self._take.world.movers[index].thing
        obj = self._made.add(bpy.data.objects.new(name, mesh), name)
        obj["vh_thing"] = thing.name
        series = {("location", axis): values / self._unit for axis, values in enumerate(track.centres.T)}
        series["rotation_euler", 2] = track.yaws
        channels = {channel: np.interp(self._times, track.times, values) for channel, values in series.items()}
        if carried := [carry for carry in self._carried if carry.mover == index]:
            obj.rotation_mode, channels = "QUATERNION", self._in_hand(channels, carried)
        present = self._present(index, track) if mesh and thing.show else None
        self._made.add(key_channels(obj, channels, present, self._frames), name)
        self._crowd.objects.link(obj)
        return obj

    def _in_hand(self, channels: ChannelValues, carried: list[Carry]) -> ChannelValues:
        locations = np.column_stack([channels["location", axis] for axis in range(3)])
        rotations = from_axis_angle(Z, channels["rotation_euler", 2])
        for carry in carried:
            locations[carry.rows], rotations[carry.rows] = carry.centres / self._unit, carry.rotations
        columns = {"location": locations.T, "rotation_quaternion": continuous(rotations).T}
        return {(path, axis): values for path, each in columns.items() for axis, values in enumerate(each)}

    def _present(self, index: int, track: ObjectTrack) -> Flags:
        present = track.present[np.maximum(np.searchsorted(track.times, self._times + 1e-6) - 1, 0)]
        for carry in self._carried:
            if carry.mover == index:
                present[carry.rows] &= carry.shown
        return present


def _pin(double: bpy.types.Object, carrier: bpy.types.Object, matrix: Matrix) -> None:
    double.animation_data_clear()
    double.constraints.clear()
    double.parent, double.parent_type = carrier, "OBJECT"
    double.delta_location, double.delta_scale = (0, 0, 0), (1, 1, 1)
    double.delta_rotation_euler, double.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    # Only the parent's inverse can hold a shear.
    double.matrix_basis, double.matrix_parent_inverse = Matrix(), matrix


def _fill_solid(mesh: bpy.types.Mesh, thing: Thing, unit: float) -> None:
    """Fill a mesh with a ball, or a bevelled box or post, with its origin in the middle of its underside."""
    solid = plain_solid(thing, Matrix.Diagonal((*(side / unit for side in thing.size), 1)))
    solid.normal_update()
    sharp = [edge for edge in solid.edges if edge.calc_face_angle(0) > 1]
    width = min(_BEVEL, _BEVEL_FRACTION * min(thing.size)) / unit
    bmesh.ops.bevel(solid, geom=sharp, offset=width, segments=2, profile=0.5, affect="EDGES")
    solid.to_mesh(mesh)
    solid.free()
    if thing.ball:
        mesh.shade_smooth()


def _add_knobs(mesh: bpy.types.Mesh, leaf: DoorLeaf, unit: float) -> None:
    """Add a knob on each face, and a spindle between them."""
    solid = bmesh.new()
    solid.from_mesh(mesh)
    before = len(solid.faces)
    one, other = (Vector((knob.real, knob.imag, leaf.height)) / unit for knob in leaf.knobs.values())
    for matrix in map(Matrix.Translation, (one, other)):
        bmesh.ops.create_uvsphere(solid, u_segments=16, v_segments=8, radius=KNOB_RADIUS / unit, matrix=matrix)
    matrix = Matrix.LocRotScale((one + other) / 2, (one - other).to_track_quat("Z", "Y"), None)
    radius = 0.35 * KNOB_RADIUS / unit
    bmesh.ops.create_cone(solid, segments=12, radius1=radius, radius2=radius, depth=(one - other).length, matrix=matrix)
    for face in list(solid.faces)[before:]:
        face.material_index, face.smooth = 1, True
    solid.to_mesh(mesh)
    solid.free()


def prop_shapes(scene: bpy.types.Scene, take: Take) -> dict[int, PropShape]:
    """Return the shape of each thing that is picked up, by mover."""
    picked = {int(each.numbers["mover"]) for own in take.gestures.values() for each in own if each.skill == PICK_UP}
    shapes = {}
    for index in picked:
        mover = take.world.movers[index]
        triangles = _of_scene(scene, take, mover) if mover.thing.object else _of_solid(mover)
        shapes[index] = PropShape(_lighter(triangles) if len(triangles) else ball(0.02), mover.track.round)
    return shapes


def _of_solid(mover: Mover) -> Floats:
    with temporary(bpy.data.meshes.new("Prop")) as mesh:
        _fill_solid(mesh, mover.thing, 1.0)
        return points_of(mesh)[triangles_of(mesh)].astype(float)


def _of_scene(scene: bpy.types.Scene, take: Take, mover: Mover) -> Floats:
    lookup, unit = Lookup(scene), metres_per_unit(scene)
    named = {lookup.object(each.thing.object, "") for each in take.world.movers if each.thing.object}
    family = set(Hierarchy(lookup.objects.values()).of(lookup.object(mover.thing.object or "", ""), named))
    with frame_kept(scene), sources_shown(baked_crowds(scene)), shown(family):
        parts = [
            transform(matrix_of(each, unit), points_of(each.object.data))[triangles_of(each.object.data)]
            for _, each in mesh_instances(go_to(scene, take.shot.frame_range[0]), family)
        ]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts])
    return rotate(from_axis_angle(Z, -mover.track.yaws[0]), corners - mover.track.centres[0])


def _lighter(triangles: Floats) -> Floats:
    """Merge a scan's corners in ever larger cells, each at the mean of its own, until few triangles are left."""
    points, cell = triangles.reshape(-1, 3), 0.002
    while len(triangles) > _MOST_TRIANGLES:
        cells = np.floor((points - points.min(axis=0)) / cell).astype(np.int64) @ (1, 1 << 20, 1 << 40)
        _, merged, counts = np.unique(cells, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(merged, axis) for axis in points.T]) / counts[:, None]
        faces = np.sort(merged.reshape(-1, 3), axis=1)
        triangles, cell = means[np.unique(faces[np.diff(faces, axis=1).all(axis=1)], axis=0)], 1.5 * cell
    return triangles
