"""The triangles that objects put in the scene, parted into what is solid and what people walk through."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np

from ....base.arrays import Flags, Floats, Ints
from ....base.errors import InputError
from ....world.classify.scatter import InstancedMesh, Scatter, Verdict
from ....world.geometry.soup import LEAVE_OUT, MOST_TRIANGLES
from ...utils.evaluation import has_keyed_visibility, is_in_range, matrix_of, mesh_instances, switched, transform
from ...utils.mesh_arrays import points_of, triangles_of
from ..ground_labels import Labeller
from .clues import Clue
from .name_hints import says_open_water
from .substances import SOLIDS, Substance, Substances

_LARGEST = 1e8  # of a coordinate that is judged, so that areas stay within float32
_MOST_ROOTS = 2_000_000  # that are kept of one object's labelled plants
_MANY_STRANDED = 0.2  # of a lawn's plants; fewer only hang over its edge


class PlacedFaces(NamedTuple):
    """Some triangles of one mesh in one place, with (triangles, 3, 3) corners in the world and in metres."""

    source: bpy.types.Object
    corners: Floats
    labels: Ints
    is_clear: Flags
    unsound: int = 0  # triangles that were left out
    substance: int = Substance.SOLID
    is_open_water: bool = False
    suspects: tuple[tuple[Clue, Flags], ...] = ()  # triangles that may not be solid after all

    def only(self, chosen: Flags) -> "PlacedFaces":
        corners, labels, is_clear = self.corners[chosen], self.labels[chosen], self.is_clear[chosen]
        return self._replace(corners=corners, labels=labels, is_clear=is_clear, suspects=())


@dataclass
class Solids:
    """A scene's triangles, parted into the solid and the rest."""

    sources: set[bpy.types.Object]  # all that put any triangle in the scene
    parts: list[PlacedFaces] = field(default_factory=list)
    others: list[PlacedFaces] = field(default_factory=list)  # of air and water
    plants: dict[bpy.types.Object, float] = field(default_factory=dict)  # the height of each object's tallest
    roots: list[tuple[Floats, Ints]] = field(default_factory=list)  # points in plants that have a label, and the labels
    notices: list[str] = field(default_factory=list)


@dataclass
class _Use:
    """One mesh, wherever one source puts it."""

    source: bpy.types.Object
    labels: Ints
    is_open_water: bool
    is_sown: bool
    suspects: list[tuple[Clue, Flags]]
    matrices: list[Floats] = field(default_factory=list)
    ranks: list[int] = field(default_factory=list)  # of each placing, in Blender's order


@dataclass
class _Mesh:
    points: Floats
    triangles: Ints
    substances: Ints
    hints: Ints
    uses: list[_Use] = field(default_factory=list)

    @cached_property
    def is_solid(self) -> Flags:
        return self.substances <= SOLIDS

    def spans(self) -> Iterator[tuple[_Use, slice]]:
        """Each use's rows among all the placings."""
        first = 0
        for use in self.uses:
            yield use, slice(first, first := first + len(use.ranks))


class SolidReader:
    def __init__(self, substances: Substances, unit: float, labeller: Labeller | None = None) -> None:
        self._substances, self._unit, self._labeller = substances, unit, labeller

    def read(self, members: set[bpy.types.Object]) -> Solids:
        """Read and judge the triangles that these objects put in the scene on the current frame, in world metres."""
        graph = bpy.context.evaluated_depsgraph_get()
        hidden = {obj for obj in members if has_keyed_visibility(obj) and obj.evaluated_get(graph).hide_render}
        meshes = self._gather(graph, members - hidden)
        models = list(_models(meshes))
        scatter = Scatter(models)
        # Counted before anything is copied, as a few instances can stand for more triangles than memory holds.
        _refuse_heavy(meshes, {number: int(slight.sum()) for number, slight in scatter.slight.items()})
        verdicts = scatter.judge()
        _refuse_heavy(meshes, {number: verdict.soft_counts() for number, verdict in verdicts.items()})

        solids = Solids({use.source for mesh in meshes for use in mesh.uses if len(mesh.triangles)})
        placed: list[tuple[int, PlacedFaces]] = []
        for number, mesh in enumerate(meshes):
            placed += _place(mesh, verdicts.get(number))
            if verdict := verdicts.get(number):
                _note_plants(solids, mesh, models[number], verdict)
        for _, part in sorted(placed, key=lambda pair: pair[0]):
            (solids.parts if part.substance == Substance.SOLID else solids.others).append(part)
        solids.parts += self._beds(_stranded(meshes, verdicts))
        return solids

    def _gather(self, graph: bpy.types.Depsgraph, members: set[bpy.types.Object]) -> list[_Mesh]:
        meshes: dict[tuple[int, int, int], _Mesh] = {}
        uses: dict[tuple[bpy.types.Object, bpy.types.Object, int], _Use] = {}
        for rank, (source, instance) in enumerate(mesh_instances(graph, members, self._substances.left_out)):
            evaluated, matrix = instance.object, matrix_of(instance, self._unit)
            key = source, evaluated.original, evaluated.data.as_pointer()
            if not (use := uses.get(key)):
                mesh, use = self._read_use(source, evaluated, matrix, instance.is_instance)
                alike = key[2], hash(mesh.substances.tobytes()), hash(mesh.hints.tobytes())
                meshes.setdefault(alike, mesh).uses.append(uses.setdefault(key, use))
            use.matrices.append(matrix)
            use.ranks.append(rank)
        return list(meshes.values())

    def _read_use(
        self, source: bpy.types.Object, evaluated: bpy.types.Object, matrix: Floats, is_instance: bool
    ) -> tuple[_Mesh, _Use]:
        points, triangles = points_of(evaluated.data), triangles_of(evaluated.data)
        substances, hints = self._substances.of_triangles(source, evaluated, matrix, points, triangles)
        labels = self._labeller.label(source, evaluated) if self._labeller else np.full(len(triangles), -1, np.int32)
        substances[(labels >= 0) & (substances >= Substance.INVISIBLE)] = Substance.CLEAR
        names = [evaluated.original.name, *(slot.name for slot in evaluated.material_slots)]
        suspects = self._substances.suspects(source, evaluated, substances <= SOLIDS)
        may_be_wet = bool(suspects) or substances.max(initial=0) > Substance.PUDDLE
        is_open = may_be_wet and any(map(says_open_water, names))
        is_sown = is_instance or bool(_sowing(source))
        return _Mesh(points, triangles, substances, hints), _Use(source, labels, is_open, is_sown, suspects)

    def _beds(self, lawns: list[bpy.types.Object]) -> list[PlacedFaces]:
        """Read the faces that plants were scattered over, where the plants are all that is left of the ground."""
        if not lawns:
            return []
        modifiers = [modifier for obj in lawns for modifier in _sowing(obj)]
        with switched(modifiers, "show_viewport", False), switched(lawns, "show_instancer_for_viewport", True):
            graph, beds = bpy.context.evaluated_depsgraph_get(), []
            for obj in lawns:
                evaluated = obj.evaluated_get(graph)
                mesh, use = self._read_use(obj, evaluated, matrix := matrix_of(evaluated, self._unit), False)
                beds.append(_part(use, transform(matrix, mesh.points), mesh, slice(None), Substance.SOLID))
        bpy.context.view_layer.update()
        return beds


def _sowing(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Return its last Geometry Nodes modifier, if it has one, and those after it."""
    kinds = [modifier.type for modifier in obj.modifiers]
    return list(obj.modifiers)[len(kinds) - 1 - kinds[::-1].index("NODES") :] if "NODES" in kinds else []


def _models(meshes: list[_Mesh]) -> Iterator[InstancedMesh]:
    families: dict[bpy.types.Object, int] = {}
    for mesh in meshes:
        solid, counts = mesh.is_solid, [len(use.ranks) for use in mesh.uses]
        matrices = np.array([matrix for use in mesh.uses for matrix in use.matrices])
        matrices[~is_in_range(matrices).all(axis=(1, 2))] = 0
        is_sane = np.abs(mesh.points) <= _LARGEST
        heads = [families.setdefault(use.source.parent or use.source, len(families)) for use in mesh.uses]
        yield InstancedMesh(
            mesh.points if is_sane.all() else np.where(is_sane, mesh.points, 0),
            mesh.triangles[solid],
            mesh.substances[solid] == Substance.CARD,
            mesh.hints[solid],
            matrices,
            np.repeat(heads, counts),
            np.repeat([use.is_sown for use in mesh.uses], counts),
        )


def _refuse_heavy(meshes: list[_Mesh], spared: Mapping[int, Ints | int]) -> None:
    """`spared` holds, by mesh, how many of the solid triangles of each placing do not count."""
    if sum(len(mesh.triangles) * len(use.ranks) for mesh in meshes for use in mesh.uses) <= MOST_TRIANGLES:
        return
    counts = Counter[str]()
    for number, mesh in enumerate(meshes):
        each = np.full(sum(len(use.ranks) for use in mesh.uses), _is_copied(mesh).sum()) - spared.get(number, 0)
        for use, rows in mesh.spans():
            counts[use.source.name] += int(each[rows].sum())
    if counts.total() > MOST_TRIANGLES:
        raise InputError(
            f"Object '{counts.most_common(1)[0][0]}' takes the set past the limit of {MOST_TRIANGLES:,} triangles. "
            f"Use a lighter stand-in for it, or {LEAVE_OUT}."
        )


def _is_copied(mesh: _Mesh) -> Flags:
    return np.asarray(mesh.substances != Substance.AIR)


def _place(mesh: _Mesh, verdict: Verdict | None) -> Iterator[tuple[int, PlacedFaces]]:
    solid = np.flatnonzero(mesh.is_solid)
    whole = slice(None) if len(solid) == len(mesh.triangles) else solid
    kinds = [] if isinstance(whole, slice) else np.unique(mesh.substances[~mesh.is_solid & _is_copied(mesh)]).tolist()
    others = [(kind, np.flatnonzero(mesh.substances == kind)) for kind in kinds]
    is_gone = verdict.soft_counts() == len(solid) if verdict else None
    for use, rows in mesh.spans():
        left = range(len(use.ranks)) if is_gone is None or others else np.flatnonzero(~is_gone[rows]).tolist()
        for row in left:
            points = transform(use.matrices[row], mesh.points)
            kept = solid[~verdict.is_soft[rows.start + row, verdict.columns]] if verdict else whole
            for kind, chosen in ((Substance.SOLID, kept), *others):
                if isinstance(chosen, slice) or len(chosen):
                    yield use.ranks[row], _part(use, points, mesh, chosen, kind)


def _part(use: _Use, points: Floats, mesh: _Mesh, chosen: Ints | slice, kind: int) -> PlacedFaces:
    triangles, is_near = mesh.triangles[chosen], is_in_range(points)
    sound = slice(None) if is_near.all() else is_near.all(axis=1)[triangles].all(axis=1)
    corners, is_clear = points[triangles[sound]], mesh.substances[chosen][sound] != Substance.SOLID
    labels = use.labels[chosen][sound]
    unsound = len(triangles) - len(corners)
    suspects = tuple((clue, own[chosen][sound]) for clue, own in use.suspects)
    return PlacedFaces(use.source, corners, labels, is_clear, unsound, kind, use.is_open_water, suspects)


def _note_plants(solids: Solids, mesh: _Mesh, model: InstancedMesh, verdict: Verdict) -> None:
    for use, rows in mesh.spans():
        if verdict.is_soft[rows].any():
            solids.plants[use.source] = max(solids.plants.get(use.source, 0), verdict.tallest)
            labels = use.labels[mesh.is_solid]
            some = np.flatnonzero(labels >= 0)
            if len(some := some[:: len(some) * len(use.ranks) // _MOST_ROOTS + 1]):
                is_soft = verdict.is_soft[rows][:, verdict.columns[some]]
                points = transform(model.matrices[rows], model.points[model.triangles[some, 0]])
                solids.roots.append((points[is_soft], np.broadcast_to(labels[some], is_soft.shape)[is_soft]))


def _stranded(meshes: list[_Mesh], verdicts: dict[int, Verdict]) -> list[bpy.types.Object]:
    """Find the objects that scatter plants over their own faces, where many of those plants have no floor."""
    found = {
        use.source: None
        for number, verdict in verdicts.items()
        for use, rows in meshes[number].spans()
        if use.source.type == "MESH" and verdict.is_stranded[rows].mean() > _MANY_STRANDED
    }
    return [obj for obj in found if _sowing(obj) or (obj.is_instancer and not obj.show_instancer_for_viewport)]
