"""Named parts of the floor. Those that name an object get their shape from the scene."""

from dataclasses import dataclass, field

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Disc:
    """The floor within `radius` of the spot of floor nearest to `at`."""

    name: str
    at: Point
    radius: float = 1.0
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Box:
    """The floor between two corners, turned about the box's upright axis."""

    name: str
    low: Point
    high: Point
    turn: float = 0.0
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Line:
    """A strip of floor with a direction, through `points` or along a curve object."""

    name: str
    points: tuple[Point, ...] = ()
    object: str | None = None
    width: float = 1.0
    loop: bool = False  # a cyclic curve loops anyway
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Marks:
    """Spots for one person each, at `points` or at a mesh's vertices."""

    name: str
    points: tuple[Point, ...] = ()
    object: str | None = None
    facing: float | Point | None = None  # degrees anticlockwise from +X, or a point to look at
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Surface:
    """The floor at a mesh's faces."""

    name: str
    object: str
    weight: str | None = None  # a vertex group or attribute that says how thickly people are placed
    origin: str = field(default="", compare=False)


Place = Disc | Box | Line | Marks | Surface


@dataclass(frozen=True)
class Label:
    """A kind of ground. Where labels overlap, the later one holds."""

    name: str
    materials: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # faces where one of these, or a vertex group, is above a half
    objects: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    cost: float = 1.0  # how many metres of plain floor a metre of it is worth; infinite where nobody may go
    origin: str = field(default="", compare=False)
