"""Bones that are scaled in Pose Mode, or by constraints, are part of a character's build."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..utils.animated import all_curves, keys_in
from ..utils.mesh_arrays import column
from ..utils.temp_scene import TempScene

_NOTICED = 0.005  # less is the stretch that a control rig has at rest
_SMALLEST = 1e-3  # a bone that is scaled to nothing must still have a direction
AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
}


@contextmanager
def at_its_size(temp: TempScene, rig: bpy.types.Object, frame: float) -> Iterator[bool]:
    """Put the rig's double at rest, but keep the scales of its bones. Yields whether it has any."""
    double = temp.doubles[rig]
    temp.go_to(frame)
    bones = double.pose.bones
    posed = {name: column(bones, name, np.float32, len(rest)) for name, rest in AT_REST.items()}
    squashed = {curve.data_path for curve in all_curves(rig) if curve.data_path.endswith(".scale") and _varies(curve)}
    for bone in bones:
        if squashed and bone.path_from_id("scale") in squashed:  # it is in the middle of a clip
            bone.scale = (1, 1, 1)
        elif min(map(abs, bone.scale)) < _SMALLEST:
            bone.scale = [each if abs(each) > _SMALLEST else _SMALLEST for each in bone.scale]
    for name, rest in AT_REST.items():
        bones.foreach_set(name, rest * len(bones))
    double.data.pose_position = "POSE"
    double.update_tag()
    holding = {each.parent_bone for each in temp.doubles.values() if each.parent == double}
    evaluated = double.evaluated_get(temp.go_to(frame)).pose.bones
    matrices = np.array([each.matrix for each in evaluated if each.bone.use_deform or each.name in holding])
    scales = np.linalg.norm(matrices.reshape(-1, 4, 4)[:, :3, :3], axis=1)
    is_sized = bool(np.isfinite(scales).all() and (np.abs(scales - 1) > _NOTICED).any())

    def put_back() -> None:
        for name, values in posed.items():
            bones.foreach_set(name, values.ravel())
        double.data.pose_position = "REST"
        double.update_tag()

    if not is_sized:
        put_back()
    yield is_sized
    put_back()


def _varies(curve: bpy.types.FCurve) -> bool:
    values = keys_in(curve)[:, 1]
    return not curve.driver and len(values) > 1 and bool(np.ptp(values) > _NOTICED)
