"""The humanoids of a file, as figures with clips: metres, Z up."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...maths.matrices import Y_UP, join, split
from ...maths.rotations import normalise
from ..naming import Names
from ..scene_data import Skeleton, SkinnedFigure, SkinPart
from .appearances import Appearances
from .bodies import HOLDING, HanimBody
from .loading import SceneGraph
from .motions import HanimClip, folded, motion_clip, shared_clips
from .nodes import X3dNode
from .transforms import matrix_of

_LARGEST = 1e9
_UNPRINTABLE = re.compile(r"[\x00-\x1f]")


class HanimHumanoid(NamedTuple):
    figure: SkinnedFigure
    clips: dict[str, Floats]  # its poses, from the first sample to the last


def read_humanoids(path: Path, rate: float) -> list[HanimHumanoid]:
    """Read every humanoid of an X3D or VRML file, placed with Z up, with `rate` samples a second in its clips."""
    graph = SceneGraph(path)
    looks, clips, found = Appearances(graph), shared_clips(graph), dict[X3dNode, Floats]()
    with np.errstate(all="ignore"):
        for node, above in _find(graph.top, np.eye(4)):
            found.setdefault(node, above)
        graph.budget.spend("humanoids", sum(node.kind == "Humanoid" for node in found))
        bodies = [body for node in found if (body := HanimBody(node, graph, looks)).joints]
        # H-Anim 1.0's Humanoid only lists joints that stand elsewhere, as a later one may too.
        inner = {joint.node for body in bodies for joint in body.joints if joint.node is not body.node}
        if not (bodies := [body for body in bodies if body.node not in inner]):
            raise InputError(f"{path}: this has no H-Anim humanoid with joints. Give a file with HAnimJoint nodes.")
        graph.budget.spend("humanoids", sum(body.node.kind == "Joint" for body in bodies))
        return [_humanoid(body, found[body.node], clips, rate, graph) for body in bodies]


def _find(node: X3dNode, above: Floats) -> Iterator[tuple[X3dNode, Floats]]:
    """Also those that a Switch hides, as it does an agent who is yet to come."""
    if node.kind in ("Humanoid", "Joint"):
        yield node, above
    elif below := node.nodes(*HOLDING):
        above = above @ matrix_of(node)
        for child in below:
            yield from _find(child, above)


def _humanoid(body: HanimBody, above: Floats, clips: list[HanimClip], rate: float, graph: SceneGraph) -> HanimHumanoid:
    node, is_whole = body.node, body.node.kind == "Humanoid"
    world = _sound(Y_UP.T @ above @ (matrix_of(node) if is_whole else np.eye(4)), node)
    # Its object gets its place and its heading, and its bones and skin get its size.
    place = join(*split((world @ Y_UP)[None])[:2], np.ones(3))[0]
    space, rest = np.linalg.inv(place) @ world, _sound(body.rest(), node)
    parts = list(body.parts(rest, space))
    for part in parts:
        _finite(np.vstack([part.geometry.points, *part.geometry.shapes.values()]), node)
    skeleton = _skeleton(body, _sound(space @ rest, node), parts)
    bone_offsets = np.linalg.inv(space @ rest) @ skeleton.rest
    names = [folded(_name(each.node)) for each in body.joints]
    poses, own = dict[str, Floats](), [motion_clip(each, graph) for each in node.nodes("motions")]
    graph.budget.spend("events", len(clips) * len(names) // 20)
    for clip in (*clips, *own):
        curves = [clip.curves.get(joint.node) or clip.curves.get(name, {}) for joint, name in zip(body.joints, names)]
        travel = clip.curves.get(node, {}) if is_whole else {}
        if clip.seconds > 0 and (travel or any(curves)):
            count = max(round(clip.seconds * rate), 1) + 1
            graph.budget.spend("clips")
            graph.budget.spend("joint poses", max(count, 100) * len(names))
            progress = np.linspace(0, 1, count)
            *tracks, moved = ({field: curve(progress) for field, curve in each.items()} for each in (*curves, travel))
            top = np.linalg.inv(place) @ Y_UP.T @ above @ matrix_of(node, moved) if moved else space[None]
            name = _plain(clip.name) + f".{len(poses):03}" * (_plain(clip.name) in poses)
            poses[name] = _finite(top[:, None] @ body.poses([*tracks], count) @ bone_offsets, node)
    name = _plain(node.text("name") or node.name) if is_whole else ""
    figure = SkinnedFigure(name or graph.path.stem, skeleton, parts, place[None], skeleton.rest[None])
    return HanimHumanoid(figure, poses)


def _finite(values: Floats, node: X3dNode) -> Floats:
    if not (np.abs(values) < _LARGEST).all():
        raise node.mistake(f"transforms multiply to a size past {_LARGEST:g}. Correct their scales.")
    return values


def _sound(matrices: Floats, node: X3dNode) -> Floats:
    stretches = np.linalg.svd(_finite(matrices, node)[..., :3, :3], compute_uv=False)
    if not (stretches[..., 2] > np.maximum(1e-6 * stretches[..., 0], 1e-9)).all():
        raise node.mistake("a scale flattens the body or a joint to nothing. Give it a size.")
    return matrices


def _plain(name: str) -> str:
    return _UNPRINTABLE.sub("", name).strip()[:50]


def _name(joint: X3dNode) -> str:
    return _plain(joint.text("name") or joint.name.removeprefix("hanim_")) or "joint"


def _skeleton(body: HanimBody, spaces: Floats, parts: list[SkinPart]) -> Skeleton:
    """A joint is only a point, so each bone is aimed at its children, or else through its skin."""
    parents, name = np.array([joint.parent for joint in body.joints]), Names()
    centres = np.array([[*joint.node.vector("center", 0, 0, 0), 1] for joint in body.joints])
    heads = _finite(np.einsum("bij,bj->bi", spaces, centres)[:, :3], body.node)
    size, has_parent = max(float(np.ptp(heads, axis=0).max()), 1e-3), parents >= 0
    reaches = [_mean_reach(heads, parents[has_parent], heads[has_parent])]
    if skins := [(each.geometry.weights.bones[:, 0], each.geometry.points) for each in parts if each.geometry.weights]:
        reaches.append(2 * _mean_reach(heads, *map(np.concatenate, zip(*skins))))
    reaches.append(0.04 * size * normalise(heads - heads[parents]) * has_parent[:, None])
    aims = np.tile([0, 0, 0.04 * size], (len(heads), 1))
    for reach in reversed(reaches):
        aims = np.where(np.linalg.norm(reach, axis=1, keepdims=True) > 1e-3 * size, reach, aims)
    along = normalise(aims)
    third = normalise(np.cross(np.where(np.abs(along[:, :1]) < 0.9, (1, 0, 0), (0, 0, 1)), along))
    rest = np.tile(np.eye(4), (len(heads), 1, 1))
    rest[:, :3] = np.stack([np.cross(along, third), along, third, heads], axis=-1)
    names = tuple(name(_name(joint.node)) for joint in body.joints)
    return Skeleton(names, parents, rest, np.linalg.norm(aims, axis=1))


def _mean_reach(heads: Floats, owners: Ints, points: Floats) -> Floats:
    sums = np.zeros_like(heads)
    np.add.at(sums, owners, points - heads[owners])
    return sums / np.maximum(np.bincount(owners, minlength=len(heads)), 1)[:, None]
