"""What a director says about a take: what to keep of it, and notes on single agents."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .operations import Who
from .places import Line, Place, Point
from .settings import Control, Setting, declare

if TYPE_CHECKING:
    from .model import Character, Clip

CAMERA = "camera"


class Member(NamedTuple):
    """An agent, named so that it stays the same one when other groups grow or shrink."""

    group: str
    number: int

    def __str__(self) -> str:
        return f"{self.group} {self.number}"

    @property
    def rig_name(self) -> str:
        return f"{self.group[:40]} {self.number:03}"


@dataclass(frozen=True)
class Lock:
    """Who replays the take. Everyone does until `before`."""

    HASH_TAG = "Lock"
    groups: tuple[str, ...] = ()
    agents: tuple[Member, ...] = ()
    others: bool = False  # those who are named are simulated again, and all others are locked
    before: int | None = declare(
        Setting("whole", None, "frame"),
        "Everyone replays the take until this frame.",
        Control("The frame until which everyone replays the take", default=1),
        use=Control("Everyone replays the take until a frame", "Lock Before"),
    )
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Note:
    """Changes to one agent, which are made after the simulation."""

    agent: Member
    remove: bool = declare(Setting("switch", False, prop=None), "Leave it out.")
    move: Point | None = None
    delay: float = declare(
        Setting("number", 0.0, "key frame", "frames"),
        "Frames by which it is later; earlier if below 0.",
        Control("Frames by which it is later, or earlier if below 0", options={"step": 100, "precision": 1}),
    )
    pace: float = declare(
        Setting("number", 1.0, "pace", verbatim=True),
        "How many times as fast it goes.",
        Control("How fast it goes, against how it was simulated"),
    )
    path: Line | None = None
    character: Character | None = None
    clips: tuple[Clip, ...] = ()  # in place of the character's own for these roles
    look_at: Who | Place | Member | Point | None = None
    frames: tuple[int, int] | None = declare(
        Setting("frames", None, "frame"),
        "When it looks; throughout, if left out.",
        Control("When the look starts", "First Frame", 1),
        Control("When the look ends", "Last Frame", 48),
        use=Control("Look only between two frames"),
    )
    hero: bool = declare(
        Setting("switch", False, prop=None), "Hand its rig over to the animator. No later bake changes it."
    )
    origin: str = field(default="", compare=False)

    @property
    def moves(self) -> bool:
        return bool(self.move or self.delay or self.pace != 1 or self.path)

    def recast(self, character: Character) -> Character:
        """Return who plays the agent under this note, if `character` did without it."""
        character, roles = self.character or character, {clip.role for clip in self.clips}
        return replace(character, clips=(*(clip for clip in character.clips if clip.role not in roles), *self.clips))


class ShotText(NamedTuple):
    """A shot as it was written, from which it can be read again."""

    path: Path
    text: str
    line_names: tuple[str, ...] = ()
