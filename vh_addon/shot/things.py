"""Objects that people heed, and what happens when two bodies meet."""

from dataclasses import dataclass, field

from .places import Point
from .replays import Replay

KINDS = PEOPLE, OBJECTS, TRIGGERS, NOBODY = "people", "objects", "triggers", "nobody"  # these need no declaring
USER = "user"  # the object or group that the shot chooses, else the camera
RESPONSES = ("slide", "block", "push", "pass", "event")


@dataclass(frozen=True)
class Key:
    frame: float
    at: Point  # the middle of the underside
    turn: float | None = None  # None: it faces the way it travels


@dataclass(frozen=True)
class Door:
    """How an object opens by itself. One that is keyed needs none of this."""

    slide: Point = (0, 0, 0)
    swing: float = 0.0  # degrees anticlockwise, about a scene object's origin or a made one's -X end
    opens_for: str | None = None  # an object: while someone touches it
    opens_on: str | None = None  # an event
    seconds: float = 0.8
    stay: float = 2.0  # seconds open after the last call


@dataclass(frozen=True)
class Thing:
    """One of the scene's objects, or a box or post that the shot makes."""

    name: str
    object: str | None = None
    size: Point = (1, 1, 1)
    round: bool = False
    keys: tuple[Key, ...] = ()
    colour: Point = (0.55, 0.2, 0.12)
    kind: str = OBJECTS
    active: bool = True  # people sense it and touch it
    show: bool = True  # it renders
    fixed: bool = False  # part of the set as on the first frame, though it is animated
    door: Door | None = None
    trigger: bool = False  # people pass through it, and it raises an event of its name
    origin: str = field(default="", compare=False)
    replay: Replay | None = None  # with one trail; a file's vehicles are things of one name
    title: str = ""  # what `describe` calls it
    description: str = ""

    @property
    def spoken(self) -> str:
        stop = "" if self.title[-1:] in ".!?…:" else "."
        return f"{self.title}{stop} {self.description}".strip()


@dataclass(frozen=True)
class Contact:
    """`first` and `second` each name a group, an object or a kind. Of several rules for a pair, the last holds."""

    first: str
    second: str
    response: str = "slide"
    event: str | None = None
    call: str | None = None  # a registered callback
    avoid: bool = True  # whether they steer clear of each other before they touch
    origin: str = field(default="", compare=False)
