"""What a scene plays, sampled on every frame, as plain data: metres, Z up, and matrices that act on columns."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Texture:
    name: str
    data: bytes  # a picture's file; PNG or JPEG when exported

    @property
    def kind(self) -> str:
        return "jpeg" if self.data.startswith(b"\xff\xd8") else "png"


@dataclass(frozen=True, eq=False)
class Material:
    """What all formats can say of a material. Colours are linear."""

    name: str = "Material"
    colour: tuple[float, ...] = (0.8, 0.8, 0.8)
    alpha: float = 1.0
    roughness: float = 0.5
    metallic: float = 0.0
    texture: Texture | None = None  # takes the place of the colour
    is_cut_out: bool = False  # by the texture's alpha
    normal_map: Texture | None = None
    tint: str = ""  # an instance's attribute that takes the place of the colour


class Weights(NamedTuple):
    """Skin weights, as (points, influences), strongest first. Each row's amounts add up to 1."""

    bones: Ints
    amounts: Floats


@dataclass(frozen=True, eq=False)
class Geometry:
    """A mesh at rest."""

    points: Floats
    corners: Ints  # the point of each corner, face after face
    sizes: Ints  # the number of corners of each face
    slots: Ints  # the material of each face
    normals: Floats | None = None  # by corner
    uvs: Floats | None = None  # by corner
    triangles: Ints = field(default_factory=lambda: np.empty((0, 3), int))  # of corners; for exports
    weights: Weights | None = None
    shapes: dict[str, Floats] = field(default_factory=dict)  # how far each moves the points
    crease: float = np.pi  # with no normals, edges that bend more than this are sharp

    @property
    def corner_slots(self) -> Ints:
        return np.repeat(self.slots, self.sizes)


@dataclass(frozen=True, eq=False)
class SkinPart:
    """A mesh as one object shows it."""

    name: str
    geometry: Geometry
    materials: tuple[Material, ...]
    shown: Flags = field(default_factory=lambda: np.ones(1, bool))  # by frame
    shape_weights: Floats = field(default_factory=lambda: np.zeros((1, 0)))  # (frames, shapes)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Bones at rest, with parents before their children."""

    names: tuple[str, ...]
    parents: Ints
    rest: Floats  # (bones, 4, 4), in the figure's space
    lengths: Floats


@dataclass(frozen=True, eq=False)
class SkinnedFigure:
    """An armature and its skin, whose points are in the figure's space."""

    name: str
    skeleton: Skeleton
    parts: list[SkinPart]
    transforms: Floats  # (frames, 4, 4), from the figure's space to the world
    poses: Floats  # (frames, bones, 4, 4), in the figure's space
    agent: int | None = None
    group: str = ""

    @property
    def shown(self) -> Flags:
        return np.any([part.shown for part in self.parts], axis=0)

    @property
    def labels(self) -> dict[str, int | str]:
        return {} if self.agent is None else {"vh_agent": self.agent, "vh_group": self.group}


class RigidMesh(NamedTuple):
    part: SkinPart
    transforms: Floats  # (frames, 4, 4), or only one if it stands still


class InstanceFrame(NamedTuple):
    """An instancer's instances on one frame."""

    ids: Ints
    agents: Ints
    models: Ints
    transforms: Floats  # (copies, 4, 4), in the instancer's space
    tints: dict[str, Floats]


class Instancer(NamedTuple):
    """Agents that are played as instances of posed meshes."""

    name: str
    transform: Floats
    models: list[SkinPart]
    frames: list[InstanceFrame]


class SampledScene(NamedTuple):
    frames: range
    fps: float
    figures: list[SkinnedFigure]
    rigid_meshes: list[RigidMesh]
    instancers: list[Instancer]

    @property
    def times(self) -> Floats:
        """Seconds since the first frame."""
        return np.arange(len(self.frames)) / self.fps


def gather_weights(count: int, points: Ints, bones: Ints, weights: Floats, most: int = 8) -> Weights:
    """Gather the `most` strongest weights of `count` points from (influences,) arrays. One with none gets bone 0."""
    order = np.lexsort((-weights, points))
    order = order[weights[order] > 0]
    points, bones, weights = points[order], bones[order], weights[order]
    ranks = np.arange(len(points)) - np.searchsorted(points, points)
    kept, width = ranks < most, min(int(ranks.max(initial=0)) + 1, most)
    chosen, parts = np.zeros((count, width), int), np.zeros((count, width))
    chosen[points[kept], ranks[kept]], parts[points[kept], ranks[kept]] = bones[kept], weights[kept]
    parts[parts[:, 0] == 0, 0] = 1
    return Weights(chosen, parts / parts.sum(axis=1, keepdims=True))
