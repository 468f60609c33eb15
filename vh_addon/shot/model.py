"""What is asked for, as plain data: metres, seconds and degrees, in Blender's world axes.

`origin` says where a thing was written, such as "shot.yaml:12", and starts each message about it.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from .clock import STEPS_A_SECOND
from .direction import Direction
from .joints import Limit
from .notes import Lock, Member, Note, ShotText
from .operations import Call, Operation, Who, parts_of
from .output import Output
from .places import GroundLabel, Place, Seeded
from .replays import Replay
from .things import PEOPLE, USER, Contact, Thing

Span = tuple[float, float]

FORMAT_VERSION = 1
SCENE_SUFFIXES = (".blend", ".obj", ".glb", ".gltf", ".fbx")
HANIM_SUFFIXES = (".x3d", ".x3dv", ".wrl", ".x3dz", ".x3dvz", ".wrz")
CHARACTER_SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx", *HANIM_SUFFIXES)
CLIP_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf", ".blend", *HANIM_SUFFIXES)
DEFAULT_FPS = 24.0
DEFAULT_FRAMES = (1, 250)

MOST_AGENTS = 200_000
MOST_AGENT_SECONDS = 120_000_000  # about 43 GB of disk
MOST_PREVIEWED_AGENT_SECONDS = 10_000_000
LONGEST_SECONDS = 14_400
MOST_LABELS = 100
_TALLEST_PERSON = 2.2
# The least and the most that each number may be. The shot file and the panels share them.
LIMITS: dict[str, Span] = {
    "count": (0, MOST_AGENTS),
    "seed": (0, 2**31 - 1),
    "frame": (0, 1_048_574),
    "fps": (1, 1000),
    "coordinate": (-1e6, 1e6),
    "place radius": (0, 10_000),
    "turn": (-360, 360),
    "speed": (0.1, 8),
    "radius": (0.1, 1),
    "height": (0.2, 5),
    "weight": (0, 1_000_000),
    "chance": (0, 1),
    "step": (0.02, 0.6),
    "slope": (1, 60),
    "headroom": (1.2, 10),
    "cell": (0.04, 0.25),
    "width": (0, 1000),
    "grid": (1, MOST_AGENTS),
    "spacing": (0.2, 1000),
    "cost": (0.1, 1000),
    "size": (0.01, 1000),
    "key frame": (-1_048_574, 1_048_574),
    "seconds": (0, 1e6),
    "pre_roll": (0, 600),
    "sightline": (0, 20),
    "density": (0, 6),
    "door seconds": (0.05, 60),
    "rate": (0.001, 10_000),
    "party": (1, 8),
    "pace": (0.5, 2),
    "range": (0, 1000),
    "view": (0, 360),
    "vertical": (0, 180),
    "poses": (8, 2000),
}


@dataclass(frozen=True)
class FloorLimits:
    step: float = 0.35
    slope: float = 45.0
    headroom: float = 1.9
    cell: float | None = None  # None: chosen from the set's area


@dataclass(frozen=True)
class Clip:
    role: str  # "idle", "walk", "run", or any other name; in lower case
    file: Path | None = None  # None: one of the character's own actions
    action: str | None = None  # None: the file's only one
    weight: float = 1.0
    origin: str = field(default="", compare=False)

    @property
    def key(self) -> str:
        """Tells it from the character's other clips, wherever the files are."""
        return "/".join((self.role, self.file.name if self.file else "", self.action or ""))


@dataclass(frozen=True)
class Prop:
    """An object that some of a character's copies carry. Its origin sits on the joint, upright in the neutral pose."""

    bone: str  # one of the character's, or an H-Anim joint
    file: Path | None = None  # None: in the character's own file or scene
    object: str | None = None  # None: all that the file holds
    chance: float = 1.0
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Character:
    """From a file, or an armature in the scene; with neither, the mannequin."""

    name: str
    file: Path | None = None
    armature: str | None = None
    height: Span | None = None  # None: as modelled
    clips: tuple[Clip, ...] = ()
    auto_clips: bool = False  # also use its own actions whose names say idle, walk or run
    bones: tuple[tuple[str, str], ...] = ()  # (H-Anim joint, bone): corrections to the mapping
    meshes: tuple[tuple[str, ...], ...] = ()  # each copy shows one mesh of each set; "" stands for none
    materials: tuple[tuple[str, ...], ...] = ()  # the first of each set is swapped for any of the set
    props: tuple[Prop, ...] = ()
    origin: str = field(default="", compare=False)
    joints: tuple[tuple[str, Limit], ...] = ()  # in place of the usual limits

    @property
    def is_mannequin(self) -> bool:
        return self.file is None and self.armature is None


MANNEQUIN = Character("mannequin")


@dataclass(frozen=True)
class Senses:
    sight: float = 20.0
    view: float = 170.0  # degrees, from side to side
    vertical: float = 120.0
    hearing: float = 3.0
    memory: float = 4.0  # seconds


@dataclass(frozen=True)
class Group(Seeded):
    count: int
    spawn: Place
    goal: Place | None = None
    speed: Span = (1.1, 1.5)
    radius: float = 0.22
    height: Span | None = None  # None: the character's own
    cast: tuple[tuple[Character, float], ...] = ((MANNEQUIN, 1.0),)  # with weights
    origin: str = field(default="", compare=False)
    kind: str = PEOPLE
    active: bool = True  # others sense it and touch it
    show: bool = True  # it renders
    rate: float | None = None  # people a second; None: all are there from the start
    party: tuple[int, int] = (1, 1)  # the least and the most who walk together
    costs: tuple[tuple[str, float], ...] = ()  # (label, cost), in place of the shot's
    start: float = 0.0  # seconds before the first appears
    senses: Senses = Senses()
    do: Operation | None = None
    controllers: tuple[Call, ...] = ()
    strategy: tuple[Call, ...] = ()
    data: tuple[tuple[str, Span], ...] = ()  # variables of each agent
    group_data: tuple[tuple[str, Span], ...] = ()
    replay: Replay | None = None  # then `spawn` only bounds where they go
    arrive_on: Span | None = None  # frames; `do` holds it too
    output: str | None = None  # a mode, in place of the shot's

    @cached_property
    def places(self) -> list[Place]:
        """Those that it starts at, goes to or heeds."""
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
    frames: tuple[int, int] | None = None  # None: the .blend's own, else DEFAULT_FRAMES
    fps: float | None = None  # None: the .blend's own, else DEFAULT_FPS
    seed: int = 0
    floors: FloorLimits = FloorLimits()
    origin: str = field(default="", compare=False)
    things: tuple[Thing, ...] = ()
    ground: tuple[GroundLabel, ...] = ()
    contacts: tuple[Contact, ...] = ()
    behaviour_files: tuple[Path, ...] = field(default=(), compare=False)
    understanding: tuple[str, ...] = field(default=(), compare=False)  # how the scripts were read, line by line
    output: Output = field(default_factory=Output)
    user: str | None = None  # an object or a group; None: the scene's camera
    # Of what `play` may play, once read: its length, and whether it ends lying or sitting.
    clip_seconds: tuple[tuple[Character, Clip, float, bool], ...] | None = None
    pre_roll: float = 0.0  # seconds simulated before the first frame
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
        for group in self.groups:
            if agent < group.count:
                return Member(group.name, agent)
            agent -= group.count
        return None

    def id_of(self, member: Member) -> int | None:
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
        return [call for group in self.groups for call in group.calls if call.entry == entry]

    def targets_of(self, *entries: str) -> set[str]:
        """The groups, objects and kinds that these entries name."""
        calls = [call for entry in entries for call in self.calls_of(entry)]
        return {value.name for call in calls for _, value in call.arguments if isinstance(value, Who)}

    @property
    def watched(self) -> list[tuple[str, str, str]]:
        """The owner, data path and origin of each property that a condition reads."""
        given = [(dict(call.arguments), call.origin) for call in self.calls_of("property")]
        return [(arguments["of"], arguments["path"], origin) for arguments, origin in given]

    @property
    def camera_calls(self) -> list[Call]:
        """Those that ask about the user, while that is the camera."""
        calls = [] if self.user else [call for group in self.groups for call in group.calls]
        return [call for call in calls if any(value == Who(USER) for _, value in call.arguments)]

    @property
    def places(self) -> list[Place]:
        """Those that a group or a label uses."""
        used = [place for group in self.groups for place in group.places]
        used += [density.place for density in self.direction.density]
        return list(dict.fromkeys([*used, *(place for label in self.ground for place in label.places)]))

    @property
    def noted_places(self) -> list[Place]:
        """Those that only notes use. They have no say in the floor's grid, so a note changes nobody else."""
        used = [place for note in self.notes for place in (note.path, note.look_at) if isinstance(place, Place)]
        return [place for place in dict.fromkeys(used) if place not in self.places]

    @property
    def loose_objects(self) -> set[str]:
        """The scene's objects that are no part of the set even if they are not animated."""
        # Only a rule that lets people into an object, or up against it, needs it out of the walls.
        rules = [
            rule for rule in self.contacts if rule.response != "slide" or not rule.avoid or rule.event or rule.call
        ]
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
        """The cost of each of `ground`."""
        return tuple(dict(group.costs).get(label.name, label.cost) for label in self.ground)

    @property
    def files(self) -> list[Path]:
        """Those that the shot reads."""
        replays = [*(group.replay for group in self.groups), *(thing.replay for thing in self.things)]
        files = [*self.behaviour_files, self.scene, *dict.fromkeys(replay.file for replay in replays if replay)]
        for character in self.characters:
            files += [
                character.file,
                *(clip.file for clip in character.clips),
                *(prop.file for prop in character.props),
            ]
        files += [Path(file) for call in self.calls_of("say") if (file := dict(call.arguments).get("file"))]
        return [file for file in files if file]

    @property
    def characters(self) -> list[Character]:
        """Those that someone plays."""
        cast = [character for group in self.groups if group.count for character, _ in group.cast]
        return list(dict.fromkeys([*cast, *(each for group in self.groups for each in self.note_characters(group))]))

    def note_characters(self, group: Group) -> list[Character]:
        """Those that notes may put in place of a member of the group."""
        latest: dict[Member, list[Character]] = {}
        for note in self.notes:
            if note.agent.group == group.name and (note.character or note.clips):
                latest[note.agent] = [*map(note.recast, latest.get(note.agent, dict(group.cast)))]
        return [character for each in latest.values() for character in each]

    @property
    def heeds_camera(self) -> bool:
        """Whether people would move differently if it did."""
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
    """The default for a body so tall. Only a giant's is larger than usual."""
    return round(Group.radius * max(height / _TALLEST_PERSON, 1), 2)


def size_mistakes(shot: Shot) -> list[str]:
    """Why the shot is too large or empty to simulate, if it is."""
    agents = shot.agent_count
    if agents == 0:
        cause = "the shot has nobody in it. Add a group with a count of 1 or more."
    elif agents > MOST_AGENTS:
        cause = f"{agents:,} agents is past the limit of {MOST_AGENTS:,}. Lower the groups' counts."
    elif shot.seconds > LONGEST_SECONDS:
        cause = f"{shot.seconds:,.0f} s is past the limit of {LONGEST_SECONDS:,} s. Shorten the frame range."
    elif agents * (seconds := shot.seconds + shot.pre_roll) > MOST_AGENT_SECONDS:
        cause = (
            f"{agents:,} agents × {seconds:,.0f} s is past the limit of {MOST_AGENT_SECONDS:,} agent-seconds. "
            "Use fewer agents or frames."
        )
    else:
        return []
    return [f"{shot.origin}: {cause}"]
