"""What the director asks of the whole crowd, in the terms of the shot."""

from dataclasses import dataclass, field

from .places import Place
from .settings import Control, Setting, declare

MOST_HEROES = 20  # bodies that one `keep_clear` may name


@dataclass(frozen=True)
class Sightline:
    """A line to keep clear, from the camera to each body of an object, a group or a kind."""

    hero: str  # folded
    width: float = declare(Setting("number", 0.5, (0, 20), "m", always=True), "How wide the line is, in metres.")
    frames: tuple[int, int] | None = declare(
        Setting("frames", None, "frame", prop="frame", remedy="Swap them."),
        "The first and the last frame on which it is kept clear; all, if left out.",
        Control("The first frame on which it is kept clear", "First Frame", 1),
        Control("The last frame on which it is kept clear", "Last Frame", 250),
        use=Control("Keep it clear between two frames, in place of throughout"),
    )
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Density:
    """How full a place may get, or should stay, in people per m²."""

    place: Place
    most: float | None = declare(
        Setting("number", None, (0, 6)),
        "People per m² beyond which others wait outside; the target, if left out.",
        Control("People per m² beyond which others wait outside", default=1),
        use=Control("People wait outside while it is this full", default=True),
    )
    target: float | None = declare(
        Setting("number", None, (0, 6)),
        "People per m² that the groups with a `rate` that go there keep up.",
        Control("People per m² to keep up", default=0.5),
        use=Control("The groups with a rate that go there are sent as fast as it needs them"),
    )
    origin: str = field(default="", compare=False)

    @property
    def limit(self) -> float:
        return self.target or 0 if self.most is None else self.most


@dataclass(frozen=True)
class Direction:
    keep_clear: tuple[Sightline, ...] = ()
    out_of_view: bool = declare(
        Setting("switch", False),
        "Whether people appear and vanish only where the camera does not see them.",
        Control("People appear and vanish only where the camera does not see them", "Come and Go Out of View"),
    )
    density: tuple[Density, ...] = ()
    origin: str = field(default="", compare=False)

    @property
    def needs_camera(self) -> bool:
        return bool(self.keep_clear) or self.out_of_view
