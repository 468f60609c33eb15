"""Named parts of the floor. Those that name an object get their shape from the scene."""

from dataclasses import KW_ONLY, dataclass, field

from .settings import Control, Setting, declare

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Seeded:
    """A group or a place. Its random choices come from its name, or from the one that it had before."""

    name: str
    _: KW_ONLY
    seeded_as: str | None = declare(
        Setting("text", None, prop=None), "The name that it had before, which goes on seeding its random choices."
    )

    @property
    def seed_name(self) -> str:
        return self.seeded_as or self.name


@dataclass(frozen=True)
class Disc(Seeded):
    """The floor within `radius` of the spot of floor nearest to `at`."""

    at: Point
    radius: float = declare(Setting("number", 1.0, "place radius", prop=None), "The disc's radius, in metres.")
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Box(Seeded):
    """The floor between two corners, turned about the box's upright axis."""

    low: Point
    high: Point
    turn: float = declare(Setting("number", 0.0, "turn", prop=None), "Degrees anticlockwise.")
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Line(Seeded):
    """A strip of floor with a direction, through `points` or along a curve object."""

    points: tuple[Point, ...] = ()
    object: str | None = None
    width: float = declare(
        Setting("number", 1.0, (0, 1000), "m", always=True),
        "The strip's width, in metres.",
        Control("How wide the path is, in metres"),
    )
    loop: bool = declare(
        Setting("switch", False),
        "Whether the strip closes.",
        Control("Join its end to its start. A cyclic curve loops anyway"),
    )
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Marks(Seeded):
    """Spots for one person each, at `points` or at a mesh's vertices."""

    points: tuple[Point, ...] = ()
    object: str | None = None
    facing: float | Point | None = None  # degrees anticlockwise from +X, or a point to look at
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Surface(Seeded):
    """The floor at a mesh's faces."""

    object: str
    weight: str | None = declare(
        Setting("text", None, verbatim=True),
        "A vertex group or attribute that says how thickly people are placed.",
        Control("A vertex group or attribute. People are placed as thickly as it is painted"),
    )
    origin: str = field(default="", compare=False)


Place = Disc | Box | Line | Marks | Surface


@dataclass(frozen=True)
class GroundLabel:
    """A kind of ground. Where labels overlap, the later one holds."""

    name: str
    materials: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # faces where one of these, or a vertex group, is above a half
    objects: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    cost: float = 1.0  # how many metres of plain floor a metre of it is worth; infinite where nobody may go
    origin: str = field(default="", compare=False)
