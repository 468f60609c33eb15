"""Objects that people heed, and what happens when two bodies meet."""

from dataclasses import dataclass, field

from .places import Point
from .replays import Replay
from .settings import Control, Setting, declare

KINDS = PEOPLE, OBJECTS, TRIGGERS, NOBODY = "people", "objects", "triggers", "nobody"  # these need no declaring
USER = "user"  # the object or group that the shot chooses, else the camera
RESPONSES = (
    ("slide", "Slide", "They slide past each other"),
    ("block", "Block", "Whoever moves into the other stops dead"),
    ("push", "Push", "The first keeps its line, and the second gives way"),
    ("pass", "Pass", "They go through each other"),
    ("event", "Event", "They go through each other, and get an event"),
)
CAR_SIZE = (4.4, 1.8, 1.5)  # of a replayed vehicle, by default
KIND_CONTROL = Control("A name that several groups or objects share, for targets and contacts")


@dataclass(frozen=True)
class Key:
    frame: float
    at: Point  # the middle of the underside
    turn: float | None = None  # None: it faces the way it travels


@dataclass(frozen=True)
class Door:
    """How an object opens, by itself or by hand. One that is keyed needs none of this."""

    slide: Point = declare(
        Setting("vector", (0, 0, 0), "coordinate", "m"),
        "How far it slides, in metres.",
        Control("How far it slides, in metres along the world's axes"),
    )
    swing: float = declare(
        Setting("number", 0.0, "turn", "°"),
        "How far it swings, in degrees anticlockwise.",
        Control("Degrees anticlockwise about its origin, or about a Box's -X end", default=90),
    )
    opens_for: str | None = None  # an object: while someone touches it
    opens_on: str | None = declare(Setting("text", None), "It opens on this event.", Control("An event that opens it"))
    seconds: float = declare(
        Setting("number", 0.8, (0.05, 60), "s", "Time"),
        "How long it takes to open.",
        Control("The seconds that it takes to open"),
    )
    stay: float = declare(
        Setting("number", 2.0, "seconds", "s"),
        "Seconds that it stays open after the last call.",
        Control("The seconds that it stays open"),
    )
    knob: Point | str | None = None  # a point as the door stands shut, or a child object; None: near the free edge


@dataclass(frozen=True)
class Thing:
    """One of the scene's objects, or a box or post that the shot makes."""

    name: str
    object: str | None = None
    size: Point = declare(
        Setting("vector", (1, 1, 1), (0.01, 1000), "m", form="[length, width, height]", always=True),
        "Length, width and height, in metres.",
        Control("Each vehicle's length, width and height, in metres", default=CAR_SIZE),
    )
    round: bool = declare(Setting("switch", False), "A cylinder, not a box.", Control("Each is a post, not a box"))
    keys: tuple[Key, ...] = ()
    colour: Point = declare(
        Setting("vector", (0.55, 0.2, 0.12), (0, 1), form="[red, green, blue]"),
        "Red, green and blue, from 0 to 1.",
        Control("The vehicles' colour", options={"subtype": "COLOR"}),
    )
    kind: str = declare(
        Setting("name", OBJECTS), "A name that it shares with others, for behaviours and contacts.", KIND_CONTROL
    )
    active: bool = declare(
        Setting("switch", True), "Whether people sense and touch it.", Control("People sense it and touch it")
    )
    show: bool = declare(Setting("switch", True), "Whether it renders.", Control("It renders in the bake", "Renders"))
    fixed: bool = declare(  # as on the first frame
        Setting("switch", False),
        "Whether it is a solid part of the set, though it moves or looks like fog, grass or water.",
        Control("Keep it in the set, solid, though it is animated or looks like fog, grass or water"),
    )
    door: Door | None = None
    trigger: bool = declare(
        Setting("switch", False),
        "People pass through it, which raises an event of its name.",
        Control("People pass through it, and get an event"),
    )
    origin: str = field(default="", compare=False)
    replay: Replay | None = None  # with one trail; a file's vehicles are things of one name
    ball: bool = declare(Setting("switch", False, prop=None), "A ball, not a box.")  # then it is `round` too
    title: str = declare(
        Setting("prose", "", verbatim=True),
        "What `describe` says first.",
        Control("What someone who describes it says first"),
    )
    description: str = declare(
        Setting("prose", "", verbatim=True),
        "What `describe` says of it.",
        Control("What someone who describes it says"),
    )

    @property
    def spoken(self) -> str:
        stop = "" if self.title[-1:] in ".!?…:" else "."
        return f"{self.title}{stop} {self.description}".strip()


@dataclass(frozen=True)
class Contact:
    """`first` and `second` each name a group, an object or a kind. Of several rules for a pair, the last holds."""

    first: str
    second: str
    response: str = declare(Setting("choice", "slide", choices=RESPONSES, always=True), "What happens when they touch.")
    event: str | None = declare(
        Setting("text", None),
        "An event to raise when they first touch.",
        Control("An event that both get as a touch begins"),
    )
    call: str | None = declare(
        Setting("text", None, label="Callback"),
        "A registered callback to call then.",
        Control("A registered callback to run as a touch begins"),
    )
    avoid: bool = declare(
        Setting("switch", True),
        "Whether people try not to touch.",
        Control("They steer clear of each other before they touch"),
    )
    origin: str = field(default="", compare=False)
