"""A small kit for modelling in code: coloured boxes, prisms, turned shapes and blobs."""

import itertools
import math
from collections.abc import Sequence

import bmesh
import bpy

from vh_addon.blender.utils.materials import paint

Point = Sequence[float]
Span = tuple[float, float]


def material(code: str) -> bpy.types.Material:
    """The material of an sRGB colour such as "E8C9A0"."""
    if code not in bpy.data.materials:
        red, green, blue = ((value / 255) ** 2.2 for value in bytes.fromhex(code))
        paint(bpy.data.materials.new(code), (red, green, blue))
    return bpy.data.materials[code]


class Model:
    """One mesh, built up from parts."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._points: list[Point] = []
        self._faces: list[list[int]] = []
        self._colours: list[str] = []

    def add(self, colour: str, points: Sequence[Point], faces: Sequence[Sequence[int]] = ()) -> None:
        """Without `faces`, the points are one face."""
        for face in faces or [range(len(points))]:
            self._faces.append([len(self._points) + corner for corner in face])
            self._colours.append(colour)
        self._points += points

    def loft(self, colour: str, rings: Sequence[Sequence[Point]]) -> None:
        """A closed solid through rings of equally many points."""
        size, last = len(rings[0]), (len(rings) - 1) * len(rings[0])
        sides = [
            [start + n, start + (n + 1) % size, start + size + (n + 1) % size, start + size + n]
            for start, n in itertools.product(range(0, last, size), range(size))
        ]
        self.add(colour, list(itertools.chain(*rings)), [*sides, range(size)[::-1], range(last, last + size)])

    def box(self, colour: str, x: Span, y: Span, z: Span) -> None:
        self.loft(colour, [[(x[0], y[0], h), (x[1], y[0], h), (x[1], y[1], h), (x[0], y[1], h)] for h in z])

    def prism(self, colour: str, outline: Sequence[Span], y: Span) -> None:
        """An (x, z) outline, pushed along Y."""
        self.loft(colour, [[(x, depth, z) for x, z in outline] for depth in reversed(y)])

    def lathe(self, colour: str, profile: Sequence[Span], sides: int = 12, at: Span = (0, 0)) -> None:
        """A (radius, z) profile, turned about an upright axis."""
        turns = [math.tau * side / sides for side in range(sides)]
        self.loft(colour, [[(at[0] + r * math.cos(t), at[1] + r * math.sin(t), z) for t in turns] for r, z in profile])

    def blob(self, colour: str, at: Point, radius: float, detail: int = 2) -> None:
        ball = bmesh.new()
        bmesh.ops.create_icosphere(ball, subdivisions=detail, radius=radius)
        points = [[round(centre + offset, 3) for centre, offset in zip(at, vertex.co)] for vertex in ball.verts]
        self.add(colour, points, [[vertex.index for vertex in face.verts] for face in ball.faces])
        ball.free()

    def weld(self) -> None:
        """Make one point of those that coincide."""
        numbers = {point: number for number, point in enumerate(dict.fromkeys(map(tuple, self._points)))}
        self._faces = [[numbers[tuple(self._points[corner])] for corner in face] for face in self._faces]
        self._points = list(numbers)

    def place(self, *spots: tuple[float, float, float, float]) -> list[bpy.types.Object]:
        """Put the mesh in the "Set" collection at each (x, y, z, degrees about Z), or else at the origin."""
        mesh, colours = bpy.data.meshes.new(self.name), list(dict.fromkeys(self._colours))
        mesh.from_pydata(self._points, [], self._faces)
        for colour in colours:
            mesh.materials.append(material(colour))
        mesh.polygons.foreach_set("material_index", [colours.index(colour) for colour in self._colours])
        placed = []
        for *location, turn in spots or [(0, 0, 0, 0)]:
            obj = bpy.data.objects.new(self.name, mesh)
            obj.location, obj.rotation_euler.z = location, math.radians(turn)
            bpy.data.collections["Set"].objects.link(obj)
            placed.append(obj)
        return placed
