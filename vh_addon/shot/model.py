"""What is asked for, as plain data: metres, seconds and degrees, in Blender's world axes.

`origin` says where a thing was written, such as "shot.yaml:12", and starts each message about it.
"""

from dataclasses import MISSING, dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from .capture_files import capture_files
from .clock import STEPS_A_SECOND
from .direction import Direction
from .joints import Limit
from .limits import LONGEST_SECONDS, MOST_AGENT_SECONDS, MOST_AGENTS, Span
from .notes import Lock, Member, Note, ShotText
from .operations import Call, Operation, Who, parts_of
from .output import MODES, Output
from .places import GroundLabel, Place, Seeded
from .replays import Replay
from .settings import Control, Setting, declare
from .things import KIND_CONTROL, PEOPLE, USER, Contact, Thing

if TYPE_CHECKING:  # it needs numpy, which checking a shot does without
    from .playable import PlayableClip

FORMAT_VERSION = 1
DEFAULT_FPS = 24.0
DEFAULT_FRAMES = (1, 250)

_TALLEST_PERSON = 2.2


@dataclass(frozen=True)
class FloorLimits:
    step: float = declare(
        Setting("number", 0.35, (0.02, 0.6), "m"),
        "The highest step that one can take, in metres.",
        Control("The highest step that people take, in metres"),
    )
    slope: float = declare(Setting("number", 45.0, (1, 60), "°"), "The steepest floor, in degrees.")
    headroom: float = declare(
        Setting("number", 1.9, (1.2, 10), "m", "Head Room", always=True),
        "The lowest ceiling that anyone walks under; by default, their own height.",
        Control("The lowest ceiling to walk under, in metres"),
    )
    cell: float | None = declare(
        Setting("number", None, (0.04, 0.25), "m"),
        "The size of a floor cell, in metres; by default chosen from the set's area.",
        Control("The side of a cell of the floor grid, in metres", "Cell Size", 0.1),
        use=Control("Choose the floor grid's cell size, which otherwise follows the set's area", "Set Cell Size"),
    )


@dataclass(frozen=True)
class Clip:
    role: str  # "idle", "walk", "run", or any other name; in lower case
    file: Path | None = None  # None: one of the character's own actions
    action: str | None = None  # None: the file's only one
    weight: float = declare(
        Setting("number", 1.0, "weight", always=True),
        "Its share among the clips of its role.",
        Control("How often it is chosen, against others of its role", options={"soft_max": 10}),
    )
    origin: str = field(default="", compare=False)

    @property
    def key(self) -> str:
        """What tells it from the character's other clips, wherever the files are."""
        return "/".join((self.role, self.file.name if self.file else "", self.action or ""))


@dataclass(frozen=True)
class Gait:
    """How people walk: each in one of some styles, or else after a clip."""

    styles: tuple[tuple[str, float], ...] = ()  # of STYLES, in their order, with weights
    clip: Clip | None = None


@dataclass(frozen=True)
class Prop:
    """An object that some of a character's copies carry. Its origin sits on the joint, upright in the neutral pose."""

    bone: str = declare(
        Setting("text", MISSING, noun="the bone", verbatim=True),
        "The bone or H-Anim joint that carries it.",
        Control("One of the character's bones, or an H-Anim joint", default="r_radiocarpal"),
    )
    file: Path | None = None  # None: in the character's own file or scene
    object: str | None = None  # None: all that the file holds
    chance: float = declare(
        Setting("number", 1.0, "chance", always=True),
        "The share of copies that carry it.",
        Control(options={"subtype": "FACTOR"}),
    )
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Character:
    """Who plays agents: a rig from a file or an armature in the scene; with neither, the mannequin."""

    HASHED_IF_SET = ("motion", "gait")

    name: str
    file: Path | None = None
    armature: str | None = None
    height: Span | None = declare(
        Setting("range", None, "height", "m"),
        "In metres; as modelled, if left out.",
        Control("The shortest copy's height, in metres", default=1.6),
        Control("The tallest copy's height, in metres", default=1.9),
        use=Control("Choose the range of heights. Otherwise each copy is as tall as it was modelled"),
    )
    clips: tuple[Clip, ...] = ()
    auto_clips: bool = False  # also use its own actions whose names say idle, walk or run
    bones: tuple[tuple[str, str], ...] = ()  # (H-Anim joint, bone): corrections to the mapping
    meshes: tuple[tuple[str, ...], ...] = ()  # each copy shows one mesh of each set; "" stands for none
    materials: tuple[tuple[str, ...], ...] = ()  # the first of each set is swapped for any of the set
    props: tuple[Prop, ...] = ()
    origin: str = field(default="", compare=False)
    joints: tuple[tuple[str, Limit], ...] = ()  # in place of the usual limits
    motion: tuple[Path, ...] = ()  # its library: folders and files of motion capture
    gait: Gait | None = None  # a group's wins

    @property
    def is_mannequin(self) -> bool:
        return self.file is None and self.armature is None


MANNEQUIN = Character("mannequin")


@dataclass(frozen=True)
class Senses:
    sight: float = declare(
        Setting("number", 20.0, (0, 1000), "m"), "How far one sees, in metres.", Control("How far they see, in metres")
    )
    view: float = declare(
        Setting("number", 170.0, (0, 360), "°"),
        "The angle of view from side to side, in degrees.",
        Control("Degrees from side to side"),
    )
    vertical: float = declare(
        Setting("number", 120.0, (0, 180), "°"),
        "The angle of view from top to bottom, in degrees.",
        Control("Degrees from top to bottom", "Vertical View"),
    )
    hearing: float = declare(
        Setting("number", 3.0, (0, 1000), "m"),
        "How far one hears movement, in metres.",
        Control("How far off they hear what moves, in metres"),
    )
    memory: float = declare(
        Setting("number", 4.0, "seconds", "s"),
        "Seconds for which one remembers what was sensed.",
        Control("Seconds for which a target is remembered"),
    )


@dataclass(frozen=True)
class Group(Seeded):
    HASHED_IF_SET = ("gait", "age", "speed_follows_gait", "attention", "idles")

    count: int = declare(Setting("whole", MISSING, "count"), "How many people.", Control(default=10))
    spawn: Place  # type: ignore[misc]  # mypy takes `declare` for a default
    goal: Place | None = None
    speed: Span = declare(
        Setting("range", (1.1, 1.5), "speed", "m/s"),
        "In m/s. If left out, a gait or an age sets it.",
        Control("The slowest person's speed, in metres a second"),
        Control("The fastest person's speed, in metres a second"),
    )
    radius: float = declare(
        Setting("number", 0.22, "radius", "m"),
        "The body's radius, in metres.",
        Control("The room that a body takes, in metres from its centre"),
    )
    height: Span | None = declare(
        Setting("range", None, "height", "m"),
        "In metres; the character's own, if left out.",
        Control("The shortest person's height, in metres", default=1.6),
        Control("The tallest person's height, in metres", default=1.9),
        use=Control("Choose the range of heights, in place of the character's own"),
    )
    cast: tuple[tuple[Character, float], ...] = ((MANNEQUIN, 1.0),)  # with weights
    origin: str = field(default="", compare=False)
    kind: str = declare(
        Setting("name", PEOPLE), "A name that it shares with other groups, for behaviours and contacts.", KIND_CONTROL
    )
    active: bool = declare(
        Setting("switch", True), "Whether others sense and touch them.", Control("Others sense them and touch them")
    )
    show: bool = declare(
        Setting("switch", True),
        "Whether they render.",
        Control("They render in the bake. Others heed them either way", "Renders"),
    )
    rate: float | None = declare(
        Setting("number", None, (0.001, 10_000), "/s"),
        "People who appear a second; all at once, if left out.",
        Control("People a second. Each appears, already walking, when its spot is clear", default=1),
        use=Control("They appear one after another, in place of all at once"),
    )
    party: tuple[int, int] = declare(
        Setting("whole range", (1, 1), (1, 8), label="Party Size"),
        "How many walk together.",
        Control("The fewest who walk together", "Smallest Party"),
        Control("The most who walk together", "Largest Party"),
    )
    costs: tuple[tuple[str, float], ...] = ()  # (label, cost), in place of the shot's
    start: float = declare(Setting("number", 0.0, "seconds", "s", "Delay"), "Seconds before the first appears.")
    senses: Senses = Senses()
    do: Operation | None = None
    controllers: tuple[Call, ...] = ()
    strategy: tuple[Call, ...] = ()
    data: tuple[tuple[str, Span], ...] = ()  # variables of each agent
    group_data: tuple[tuple[str, Span], ...] = ()
    replay: Replay | None = None  # then `spawn` only bounds where they go
    arrive_on: Span | None = declare(  # `do` holds it too
        Setting("whole range", None, "frame"),
        "The frame on which they enter their goal, or else their exit.",
        Control("Each one's frame of arrival is drawn from this range", "First Arrival", 100),
        Control("Each one's frame of arrival is drawn from this range", "Last Arrival", 100),
        use=Control("They wait or hurry, so as to enter their goal, or else their exit, on a frame", "Set Arrival"),
    )
    output: str | None = declare(
        Setting("choice", None, choices=MODES, noun="output mode"),
        "What a bake makes of them, in place of the shot's `mode`.",
        Control("What a bake makes of them"),
    )
    gait: Gait | None = None  # in place of its characters'
    age: Span | None = declare(
        Setting("range", None, "age", "years"),
        "In years. It shapes how they walk, and how fast if `speed` is left out.",
        Control("The youngest person's age, in years", default=20, options={"precision": 0, "step": 100}),
        Control("The oldest person's age, in years", default=70, options={"precision": 0, "step": 100}),
        use=Control("Choose the range of ages, which shapes how they walk"),
    )
    speed_follows_gait: bool = False  # no `speed` was written, and a gait or an age was
    attention: float = declare(
        Setting("number", 1.0, (0, 2)),
        "How much they look about and chat unbidden: 0 for soldiers on parade, 2 for sightseers.",
    )
    idles: str | None = declare(
        Setting("text", None),
        "What they do while they wait: names, names with weights, or none. All, if left out.",
        Control("What they do while they wait, as in: folded 2, pockets. Write none for stillness. Empty: all"),
    )

    @cached_property
    def places(self) -> list[Place]:
        """The places that it starts at, goes to or heeds."""
        named = parts_of((self.spawn, self.goal, self.do, self.controllers, self.strategy))
        return list(dict.fromkeys(part for part in named if isinstance(part, Place)))

    @cached_property
    def calls(self) -> list[Call]:
        """Every use of the vocabulary."""
        return [part for part in parts_of(self) if isinstance(part, Call)]

    @property
    def timed_calls(self) -> list[Call]:
        return [call for call in self.calls if dict(call.arguments).get("arrive_on") is not None]


@dataclass(frozen=True)
class Shot:
    groups: tuple[Group, ...]
    scene: Path | None = None
    scene_unit: float | None = field(default=None, compare=False)  # metres; None: the file's own
    frames: tuple[int, int] | None = declare(  # None: the .blend's own, else DEFAULT_FRAMES
        Setting("frames", None, "frame", prop=None, remedy="Put the first frame first."),
        "The first and the last frame.",
    )
    fps: float | None = declare(
        Setting("number", None, "fps", prop=None), "Frames a second; by default the .blend's own, else 24."
    )
    seed: int = declare(
        Setting("whole", 0, "seed", always=True),
        "Another seed gives another crowd.",
        Control("Another number gives another crowd"),
    )
    floors: FloorLimits = FloorLimits()
    origin: str = field(default="", compare=False)
    things: tuple[Thing, ...] = ()
    ground: tuple[GroundLabel, ...] = ()
    contacts: tuple[Contact, ...] = ()
    behaviour_files: tuple[Path, ...] = field(default=(), compare=False)
    understanding: tuple[str, ...] = field(default=(), compare=False)  # how the scripts were read, line by line
    output: Output = field(default_factory=Output)
    user: str | None = None  # an object or a group; None: the scene's camera
    clip_seconds: "tuple[PlayableClip, ...] | None" = None  # what `play` may play, once read
    pre_roll: float = declare(
        Setting("number", 0.0, (0, 600), "s", "Pre-roll", verbatim=True),
        "Seconds simulated before the first frame, so that it is already busy.",
    )
    direction: Direction = field(default_factory=Direction)
    take: str | None = None  # a name or a file. With no `lock`, it is baked as it is; None: the last bake's
    lock: Lock | None = None
    notes: tuple[Note, ...] = ()
    source: ShotText | None = field(default=None, compare=False, repr=False)
    leave_out: tuple[str, ...] = ()  # objects and collections that are neither floor nor obstacle
    set_collection: str | None = field(default=None, compare=False)  # None: all that renders
    fixed_headroom: bool = False  # whether `floors.headroom` was written; else it follows each body
    statures: tuple[tuple[Character, float], ...] | None = field(default=None, compare=False)  # as modelled, once read

    @property
    def agent_count(self) -> int:
        return sum(group.count for group in self.groups)

    def member_with_id(self, agent: int) -> Member | None:
        """Return the group and number of the agent that has an id, if there is one."""
        for group in self.groups:
            if agent < group.count:
                return Member(group.name, agent)
            agent -= group.count
        return None

    def id_of(self, member: Member) -> int | None:
        """Return an agent's id, which counts through all groups, or None if the shot lacks it."""
        first, count = self._id_ranges.get(member.group, (0, 0))
        return first + member.number if member.number < count else None

    @cached_property
    def _id_ranges(self) -> dict[str, tuple[int, int]]:
        firsts = accumulate((group.count for group in self.groups), initial=0)
        return {group.name: (first, group.count) for group, first in zip(self.groups, firsts)}

    @cached_property
    def heroes(self) -> frozenset[Member]:
        return frozenset(note.agent for note in self.notes if note.hero) - self.removed

    @cached_property
    def removed(self) -> frozenset[Member]:
        return frozenset(note.agent for note in self.notes if note.remove)

    def calls_of(self, entry: str) -> list[Call]:
        """Return every use of an entry of the vocabulary."""
        return [call for group in self.groups for call in group.calls if call.entry == entry]

    def targets_of(self, *entries: str) -> set[str]:
        """Return the folded names of the groups, objects and kinds that these entries are given."""
        calls = [call for entry in entries for call in self.calls_of(entry)]
        return {value.name for call in calls for _, value in call.arguments if isinstance(value, Who)}

    @property
    def watched(self) -> list[tuple[str, str, str]]:
        """The owner, data path and origin of each property that a condition reads."""
        given = [(dict(call.arguments), call.origin) for call in self.calls_of("property")]
        return [(arguments["of"], arguments["path"], origin) for arguments, origin in given]

    @property
    def camera_calls(self) -> list[Call]:
        """The calls that ask about the user, while that is the camera."""
        calls = [] if self.user else [call for group in self.groups for call in group.calls]
        return [call for call in calls if any(value == Who(USER) for _, value in call.arguments)]

    @property
    def places(self) -> list[Place]:
        """The places that a group, a density or a label uses."""
        used = [place for group in self.groups for place in group.places]
        used += [density.place for density in self.direction.density]
        return list(dict.fromkeys([*used, *(place for label in self.ground for place in label.places)]))

    @property
    def noted_places(self) -> list[Place]:
        """The places that only notes use. They have no say in the floor's grid, so a note changes nobody else."""
        used = [place for note in self.notes for place in (note.path, note.look_at) if isinstance(place, Place)]
        return [place for place in dict.fromkeys(used) if place not in self.places]

    @property
    def loose_objects(self) -> set[str]:
        """The scene's objects that are no part of the set even if they are not animated."""
        # Only a rule that lets people into an object, or up against it, needs it out of the walls.
        rules = [one for one in self.contacts if one.response != "slide" or not one.avoid or one.event or one.call]
        ruled = {name.casefold() for rule in rules for name in (rule.first, rule.second)}
        ruled |= self.targets_of("pick_up")
        return {
            thing.object
            for thing in self.things
            if thing.object
            and not thing.fixed
            and (thing.door or not thing.active or thing.trigger or ruled & {thing.name.casefold(), thing.kind})
        }

    def costs_for(self, group: Group) -> tuple[float, ...]:
        """Return what each label of `ground` costs the group, in the labels' order."""
        return tuple(dict(group.costs).get(label.name, label.cost) for label in self.ground)

    @property
    def files(self) -> list[Path]:
        """The files that the shot reads."""
        replays = [*(group.replay for group in self.groups), *(thing.replay for thing in self.things)]
        files = [*self.behaviour_files, self.scene, *dict.fromkeys(replay.file for replay in replays if replay)]
        for character in self.characters:
            files += [character.file, *(each.file for each in character.clips + character.props)]
            files += [each.path for each in capture_files(character.motion)]
        gaits = [*(character.gait for character in self.characters), *(group.gait for group in self.groups)]
        files += [gait.clip.file for gait in gaits if gait and gait.clip]
        files += [Path(file) for call in self.calls_of("say") if (file := dict(call.arguments).get("file"))]
        return [file for file in files if file]

    @property
    def characters(self) -> list[Character]:
        """The characters that play someone."""
        cast = [character for group in self.groups if group.count for character, _ in group.cast]
        return list(dict.fromkeys([*cast, *(each for group in self.groups for each in self.note_characters(group))]))

    def note_characters(self, group: Group) -> list[Character]:
        """Return the characters that notes may put in place of a member of the group."""
        latest: dict[Member, list[Character]] = {}
        for note in self.notes:
            if note.agent.group == group.name and (note.character or note.clips):
                latest[note.agent] = [*map(note.recast, latest.get(note.agent, dict(group.cast)))]
        return [character for each in latest.values() for character in each]

    @property
    def heeds_camera(self) -> bool:
        """Whether people would move differently if the camera did."""
        return bool(self.camera_calls) or self.direction.needs_camera

    @property
    def frame_range(self) -> range:
        first, last = self.frames or DEFAULT_FRAMES
        return range(first, last + 1)

    @property
    def frame_rate(self) -> float:
        return self.fps or DEFAULT_FPS

    @property
    def seconds(self) -> float:
        return (len(self.frame_range) - 1) / self.frame_rate

    @property
    def pre_roll_steps(self) -> int:
        return round(self.pre_roll * STEPS_A_SECOND)

    @property
    def earliest(self) -> float:
        """When the simulation starts, in seconds from the first frame."""
        return -self.pre_roll_steps / STEPS_A_SECOND


def radius_for(height: float) -> float:
    """Return the default radius of a body of this height, both in metres. Only a giant's is larger than usual."""
    return round(Group.radius * max(height / _TALLEST_PERSON, 1), 2)


def size_mistakes(shot: Shot) -> list[str]:
    """Return one mistake if the shot is too large or empty to simulate, or else none."""
    agents = shot.agent_count
    if agents == 0:
        cause = "the shot has nobody in it. Add a group with a count of 1 or more."
    elif agents > MOST_AGENTS:
        cause = f"{agents:,} agents is past the limit of {MOST_AGENTS:,}. Lower the groups' counts."
    elif shot.seconds > LONGEST_SECONDS:
        cause = f"{shot.seconds:,.0f} s is past the limit of {LONGEST_SECONDS:,} s. Shorten the frame range."
    elif agents * (seconds := shot.seconds + shot.pre_roll) > MOST_AGENT_SECONDS:
        limit = f"the limit of {MOST_AGENT_SECONDS:,} agent-seconds"
        cause = f"{agents:,} agents × {seconds:,.0f} s is past {limit}. Use fewer agents or frames."
    else:
        return []
    return [f"{shot.origin}: {cause}"]
