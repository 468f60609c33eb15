"""Tracked people and vehicles, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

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
    fps: float | None = None  # None: the shot's
    first: float | None = None  # the file's frame that the shot starts on; None: the shot's own number
    gap: float = 1.0  # seconds without a sample, after which the body has left
    smooth: float = 0.0  # seconds
    origin: str = field(default="", compare=False)
