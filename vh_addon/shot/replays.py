"""Tracked people and vehicles, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .places import Point
from .settings import Control, Setting, declare

if TYPE_CHECKING:
    from ..base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Trail:
    """One body's samples, in order, in metres and Blender's axes."""

    name: str  # its id in the file
    frames: Floats  # the file's own
    points: Floats  # (n, 3); z only picks the storey
    headings: Floats | None = None  # radians, never wrapped


@dataclass(frozen=True)
class Replay:
    file: Path
    trails: tuple[Trail, ...]
    fps: float | None = declare(  # None: the shot's
        Setting("number", None, (0.01, 1000), label="FPS"),
        "Its frame rate; the header's, if left out.",
        Control("The file's frames a second", "Frame Rate", 25),
        use=Control("Give the file's frame rate, in place of its header's", "Set Frame Rate"),
    )
    first: float | None = None  # the file's frame that the shot starts on; None: the shot's own number
    gap: float = declare(Setting("number", 1.0, (0.05, 1e6), "s"), "Seconds without a sample after which one has left.")
    smooth: float = declare(
        Setting("number", 0, (0, 10), "s"),
        "Seconds over which to average out noise.",
        Control("Seconds over which noise is averaged out"),
    )
    origin: str = field(default="", compare=False)
    # The trails have been through these two already.
    turn: float = declare(
        Setting("number", 0.0, "turn", "°"), "Degrees anticlockwise about the file's origin.", compare=False
    )
    offset: Point = declare(
        Setting("vector", (0.0, 0.0, 0.0), "coordinate", "m"),
        "Metres to add, after the turn.",
        Control("Metres added after the turn. Z picks the storey"),
        compare=False,
    )
