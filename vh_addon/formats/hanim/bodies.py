"""One humanoid's joints and shapes, gathered from its nodes, and its shapes joined into skinned parts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.forward_kinematics import matrices_to_model
from ...maths.matrices import join
from ..scene_data import Geometry, Material, SkinPart, Weights, gather_weights
from .appearances import Appearances, mapped
from .geometry import Faces, faces_of
from .loading import SceneGraph
from .nodes import X3dNode
from .transforms import Tracks, matrix_of, rotations_of

HOLDING = ("humanoidBody", "skeleton", "children", "choice", "level", "skin", "humanoid")
MOST_JOINTS = 2_000


class Joint(NamedTuple):
    node: X3dNode
    parent: int
    lead: Floats  # the transforms between its parent and itself


class _Batch(NamedTuple):
    faces: Faces
    material: Material
    joint: int
    matrix: Floats  # to its joint's space


class HanimBody:
    def __init__(self, node: X3dNode, graph: SceneGraph, looks: Appearances) -> None:
        """`node` is a Humanoid or, as in H-Anim 1.0, a root Joint that stands alone."""
        self.node, self.joints, self._graph, self._looks = node, list[Joint](), graph, looks
        self._skin = node.node("skinCoord", "coord")
        self._batches: dict[str, list[_Batch]] = defaultdict(list)
        self._displacers: dict[X3dNode | None, list[X3dNode]] = defaultdict(list)
        self._seen: set[X3dNode] = set()
        for child in node.nodes(*HOLDING) if node.kind == "Humanoid" else [node]:
            self._gather(child, -1, np.eye(4), "body")

    def _gather(self, node: X3dNode, joint: int, matrix: Floats, part: str) -> None:
        below = node.nodes(*HOLDING)
        if node in self._seen and (node.kind == "Joint" or joint < 0):  # a humanoid's list, in the wrong field
            return
        if node.kind in ("Joint", "Segment", "Site"):
            self._seen.add(node)
        if node.kind == "Shape":
            self._add_shape(node, joint, matrix, part)
        elif node.kind == "Joint":
            self._graph.budget.spend("joints")
            if len(self.joints) == MOST_JOINTS:
                raise self.node.mistake(f"there are more joints than the limit of {MOST_JOINTS:,}. Simplify it.")
            self.joints.append(Joint(node, joint, matrix))
            self._displacers[self._skin] += node.nodes("displacers")
            joint, matrix = len(self.joints) - 1, np.eye(4)
        elif node.kind == "Inline" and not below and node.text("url"):
            raise node.mistake(
                f"'{node.strings('url')[0][:80] if node.strings('url') else ''}' is not a file that can be taken in. "
                "No URL is fetched: put the file beside this one, and name it by a relative path."
            )
        elif below:
            matrix = matrix @ matrix_of(node)
        if node.kind == "Segment":
            part = node.text("name") or node.name or part
            self._displacers[node.node("coord")] += node.nodes("displacers")
        elif node.kind in ("Switch", "LOD"):
            choice = int(node.number("whichChoice", -1)) if node.kind == "Switch" else 0
            below = below[choice : choice + 1] if choice >= 0 else []
        for child in below:
            self._gather(child, joint, matrix, part)

    def _add_shape(self, shape: X3dNode, joint: int, matrix: Floats, part: str) -> None:
        self._graph.budget.spend("shapes")
        geometry, look = shape.node("geometry"), shape.node("appearance")
        if geometry and shape.flag("visible") and (faces := faces_of(geometry, self._graph.budget)):
            material = self._looks.material(look, geometry, faces.uvs is not None)
            faces = faces._replace(uvs=None if faces.uvs is None else mapped(faces.uvs, look))
            if faces.source is self._skin:
                joint, matrix, part = -1, np.eye(4), "skin"
            if material.alpha > 0:
                self._batches[part].append(_Batch(faces, material, joint, matrix))

    def poses(self, tracks: list[Tracks], count: int) -> Floats:
        """(count, joints, 4, 4), from each joint's space to the humanoid's."""
        poses = np.empty((count, len(self.joints), 4, 4))
        for number, (joint, own) in enumerate(zip(self.joints, tracks)):
            poses[:, number] = joint.lead @ matrix_of(joint.node, own)
        matrices_to_model([joint.parent for joint in self.joints], poses)
        return poses

    def rest(self) -> Floats:
        """A skin is modelled with its joints at zero, unless it has a binding. Segments are taken as they stand."""
        zero = {"translation": np.zeros(3), "rotation": np.array([1.0, 0, 0, 0]), "scale": np.ones(3)}
        is_at_zero = "skin" in self._batches and self._skin and self._bindings() is None
        return self.poses([zero if is_at_zero else {}] * len(self.joints), 1)[0]

    def _bindings(self) -> Floats | None:
        """H-Anim 2's matrices from the skin to each joint, which follow the order of the humanoid's `joints`."""
        widths = {"jointBindingPositions": 3, "jointBindingRotations": 4, "jointBindingScales": 3}
        given = [self.node.rows(name, width) for name, width in widths.items()]
        if not any(map(len, given)):
            return None
        order = {node: number for number, node in enumerate(self.node.nodes("joints"))}
        numbers = np.array([order.get(joint.node, own) for own, joint in enumerate(self.joints)])
        translations, rotations, scales = (
            rows[numbers.clip(0, len(rows) - 1)] if len(rows) else np.tile(plain, (len(numbers), 1))
            for rows, plain in zip(given, ((0.0, 0, 0), (0.0, 0, 1, 0), (1.0, 1, 1)))
        )
        return join(translations, rotations_of(rotations), scales)

    def parts(self, rest: Floats, space: Floats) -> Iterator[SkinPart]:
        """`space` leads from the humanoid's to the one that they are wanted in."""
        for name, batches in self._batches.items():
            sources: dict[tuple[X3dNode, int, bytes], list[_Batch]] = defaultdict(list)
            for batch in batches:  # shapes that share their points stay joined
                sources[batch.faces.source, batch.joint, batch.matrix.tobytes()].append(batch)
            materials = tuple(dict.fromkeys(each.material for each in batches))
            slots = {material: slot for slot, material in enumerate(materials)}
            surfaces = [self._surface(own, slots, rest, space) for own in sources.values()]
            yield SkinPart(name, self._joined(surfaces), materials)

    def _surface(self, batches: list[_Batch], slots: dict[Material, int], rest: Floats, space: Floats) -> Geometry:
        (source, points, *_), _, joint, matrix = batches[0]
        matrix = space @ (matrix if joint < 0 else rest[joint] @ matrix)
        faces = [each.faces.flipped() if np.linalg.det(matrix) < 0 else each.faces for each in batches]
        used, corners = np.unique(np.concatenate([each.corners for each in faces]), return_inverse=True)
        shapes, kept = self._shapes(source, len(points), used), points[used]
        weights = Weights(np.full((len(used), 1), max(joint, 0)), np.ones((len(used), 1)))
        if source is self._skin:
            whole = self._weights(len(points))
            weights = Weights(whole.bones[used], whole.amounts[used])
            if (bindings := self._bindings()) is not None:
                each_joint = (rest @ bindings)[:, :3]
                blend = sum(each_joint[bones] * each[:, None, None] for bones, each in zip(*(w.T for w in weights)))
                kept = np.einsum("pij,pj->pi", blend, np.insert(kept, 3, 1, axis=1))
        return Geometry(
            kept @ matrix[:3, :3].T + matrix[:3, 3],
            corners,
            np.concatenate([each.sizes for each in faces]),
            np.repeat([slots[each.material] for each in batches], [len(each.sizes) for each in faces]),
            uvs=np.vstack([np.zeros((len(each.corners), 2)) if each.uvs is None else each.uvs for each in faces]),
            weights=weights,
            shapes={name: offsets @ matrix[:3, :3].T for name, offsets in shapes.items()},
            crease=max(each.crease for each in faces),
        )

    def _weights(self, count: int) -> Weights:
        rows = []
        for number, (node, _, _) in enumerate(self.joints):
            points, amounts = node.indices("skinCoordIndex", count), node.numbers("skinCoordWeight")
            self._graph.budget.spend("displaced points", len(points))
            if len(amounts) and len(amounts) < (points >= 0).sum():
                raise node.mistake(f"{len(points)} points have {len(amounts)} weights. Give each point one.")
            points = points[points >= 0]
            rows.append((points, np.full(len(points), number), np.append(amounts, np.ones(len(points)))[: len(points)]))
        self._graph.budget.spend("displaced points", count)
        points, bones, amounts = map(np.concatenate, zip(*rows))
        return gather_weights(count, points, bones, amounts)

    def _shapes(self, source: X3dNode, count: int, used: Ints) -> dict[str, Floats]:
        shapes: dict[str, Floats] = {}
        for displacer in self._displacers.get(source, ()):
            self._graph.budget.spend("displacers")
            points, offsets = displacer.indices("coordIndex", count), displacer.rows("displacements", 3)
            self._graph.budget.spend("displaced points", count + len(points))
            if len(points := points[points >= 0][: len(offsets)]):  # with no displacements, it only marks a feature
                dense, name = np.zeros((count, 3)), displacer.text("name") or displacer.name or "Displacer"
                dense[points] = offsets[: len(points)]
                name = name.removesuffix("_action").removesuffix("_config")
                shapes[name] = shapes.get(name, 0) + dense[used]
        return shapes

    def _joined(self, surfaces: list[Geometry]) -> Geometry:
        starts = np.cumsum([0, *(len(each.points) for each in surfaces)])
        names = dict.fromkeys(name for each in surfaces for name in each.shapes)
        self._graph.budget.spend("displaced points", len(names) * int(starts[-1] + 100 * len(surfaces)))
        weights = [each.weights for each in surfaces if each.weights]
        width = max(each.bones.shape[1] for each in weights)
        padded = ([np.pad(rows, ((0, 0), (0, width - rows.shape[1]))) for rows in own] for own in zip(*weights))
        uvs = np.vstack([each.uvs for each in surfaces if each.uvs is not None])
        return Geometry(
            np.vstack([each.points for each in surfaces]),
            np.concatenate([each.corners + start for each, start in zip(surfaces, starts)]),
            np.concatenate([each.sizes for each in surfaces]),
            np.concatenate([each.slots for each in surfaces]),
            uvs=uvs if uvs.any() else None,
            weights=Weights(*map(np.vstack, padded)),
            shapes={name: np.vstack([each.shapes.get(name, 0 * each.points) for each in surfaces]) for name in names},
            crease=max(each.crease for each in surfaces),
        )
