"""What the director asks of the whole crowd, in the terms of the shot."""

from dataclasses import dataclass, field

from .places import Place

MOST_HEROES = 20  # bodies that one `keep_clear` may name


@dataclass(frozen=True)
class Sightline:
    """From the camera to each body of an object, a group or a kind."""

    hero: str  # folded
    width: float = 0.5
    frames: tuple[int, int] | None = None  # None: the whole shot
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Density:
    """In people per m²."""

    place: Place
    most: float | None = None  # None: the target
    target: float | None = None
    origin: str = field(default="", compare=False)

    @property
    def limit(self) -> float:
        return self.target or 0 if self.most is None else self.most


@dataclass(frozen=True)
class Direction:
    keep_clear: tuple[Sightline, ...] = ()
    out_of_view: bool = False  # people appear and vanish only where the camera does not see them
    density: tuple[Density, ...] = ()
    origin: str = field(default="", compare=False)

    @property
    def needs_camera(self) -> bool:
        return bool(self.keep_clear) or self.out_of_view
