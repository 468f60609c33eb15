"""A file's clips: each TimeSensor with its interpolators, each HAnimMotion, and each Animation of the VHA's PROTOs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...maths.rotations import X, continuous, from_axis_angle, from_matrices, normalise
from .loading import Port, SceneGraph
from .nodes import X3dNode
from .transforms import rotation_matrix, rotations_of

Curve = Callable[[Floats], Floats]  # fractions of the clip's length → values

_FIELDS = {"OrientationInterpolator": ("rotation",), "PositionInterpolator": ("translation", "scale")}
_CLOCK_WORDS = re.compile(r"^Time(?:r|Sensor)?_?(?=[A-Z_])|_?(?:Time(?:r|Sensor)?|Clock|TIMER)$")
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)")


class HanimClip(NamedTuple):
    name: str
    seconds: float
    curves: dict[X3dNode | str, dict[str, Curve]]  # by a node or by a joint's folded name, and then by field


def folded(name: str) -> str:
    """H-Anim 1's HumanoidRoot is H-Anim 2's humanoid_root."""
    return name.casefold().replace("_", "")


def shared_clips(graph: SceneGraph) -> list[HanimClip]:
    clips = [_timed(node, graph) for node in graph.made if node.kind == "TimeSensor"]
    clips += [_stored(node, graph) for node in graph.made if node.kind == "Animation"]
    return [clip for clip in clips if clip.curves and clip.seconds > 0]


def _reached(start: Port, graph: SceneGraph) -> Iterator[Port]:
    found, waiting = {start}, [start]
    while waiting:
        onward = graph.wires.get(waiting.pop(), ())
        graph.budget.spend("events", len(onward))
        for each in onward:
            if each not in found:
                found.add(each)
                waiting.append(each)
                yield each


def _timed(clock: X3dNode, graph: SceneGraph) -> HanimClip:
    curves: dict[X3dNode | str, dict[str, Curve]] = defaultdict(dict)
    for source, event in _reached((clock, "fraction"), graph):
        kind = source.kind.removeprefix("Spline").removeprefix("Squad")
        fields = _FIELDS.get(kind, ()) if event == "fraction" else ()
        for target, field in _reached((source, "value"), graph) if fields else ():
            if field in fields and len(source.numbers("key")):
                curves[target][field] = partial(_keyed, source, "key", "keyValue", field == "rotation")
    name = _CLOCK_WORDS.sub("", clock.name[:200]) or clock.name or "Clip"
    return HanimClip(name, clock.number("cycleInterval", 1), curves)


def _stored(animation: X3dNode, graph: SceneGraph) -> HanimClip:
    curves: dict[X3dNode | str, dict[str, Curve]] = {}
    for table in animation.nodes("interpolators"):
        graph.budget.spend("events", len(table.fields))
        for field in table.fields:
            if field.endswith("_K") and len(table.numbers(field)):
                curves[folded(field[:-2])] = {"rotation": partial(_keyed, table, field, f"{field}V", True)}
    return HanimClip(animation.text("name") or animation.name or "Clip", animation.number("duration", 0), curves)


def _keyed(node: X3dNode, keys_field: str, values_field: str, is_rotation: bool, progress: Floats) -> Floats:
    keys, values = node.numbers(keys_field), node.rows(values_field, 4 if is_rotation else 3)
    node.spend("numbers", len(keys))  # one interpolator can drive many joints
    if len(values) < len(keys):
        raise node.mistake(f"`{values_field}` has {len(values)} entries for {len(keys)} keys. Give each key one.")
    return _between(keys, rotations_of(values[: len(keys)]) if is_rotation else values, progress)


def _between(keys: Floats, values: Floats, progress: Floats) -> Floats:
    places = np.interp(progress, np.maximum.accumulate(keys), np.arange(len(keys)))
    before, weight = places.astype(int), places[:, None] % 1
    start, end = values[before], values[np.minimum(before + 1, len(keys) - 1)]
    if values.shape[1] == 3:
        return start + (end - start) * weight
    agreement = (start * end).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.abs(agreement).clip(0, 1)), 1e-6)
    end = np.where(agreement < 0, -end, end)
    return normalise(start * np.sin((1 - weight) * angle) + end * np.sin(weight * angle))


def motion_clip(motion: X3dNode, graph: SceneGraph) -> HanimClip:
    """Read an HAnimMotion, whose channels are those of a BVH file."""
    graph.budget.spend("words", len(motion.text("joints")) + len(motion.text("channels")))
    joints = motion.text("joints").replace(",", " ").replace('"', " ").split()
    groups = [_CHANNEL.findall(each) for each in re.split(r"\d+", motion.text("channels").casefold())[1:]]
    width = sum(map(len, groups))
    if len(groups) != len(joints) or not width:
        raise motion.mistake(f"`channels` has {len(groups)} groups for {len(joints)} joints. Give each joint one.")
    values, curves = motion.rows("values", width), dict[X3dNode | str, dict[str, Curve]]()
    graph.budget.spend("joint poses", values.size // 3)
    keys, columns = np.linspace(0, 1, len(values)), iter(values.T)
    for joint, channels in zip(joints, groups) if len(values) else ():
        tracks, matrix = dict[str, Floats](), np.eye(4)
        for (letter, kind), column in zip(channels, columns):
            axis = X + "xyz".index(letter)
            if kind == "rotation":
                matrix = matrix @ rotation_matrix(from_axis_angle(axis, np.radians(column)))
                tracks["rotation"] = continuous(from_matrices(matrix[:, :3, :3]))
            else:
                field, plain = ("scale", 1.0) if kind == "scale" else ("translation", 0.0)
                tracks.setdefault(field, np.full((len(values), 3), plain))[:, axis] = column
        curves[folded(joint)] = {field: partial(_between, keys, track) for field, track in tracks.items()}
    name = motion.text("name") or motion.name or "Motion"
    return HanimClip(name, motion.number("frameDuration", 0.1) * (len(values) - 1), curves)
