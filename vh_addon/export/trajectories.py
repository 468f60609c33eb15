"""Trajectories as CSV: one row per present agent per frame."""

import csv
from itertools import compress
from pathlib import Path

import numpy as np

from ..crowd.take import Take
from ..files import replacing
from ..progress import Progress, Steps

COLUMNS = ("id", "frame", "x", "y", "z", "heading", "speed", "group", "state")


def as_text(name: str) -> str:
    """A spreadsheet runs a cell that starts with one of these as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def write_trajectories(take: Take, path: Path) -> Steps[None]:
    frames = take.shot.frame_range
    groups = [as_text(take.shot.groups[group].name) for group in take.groups]
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for done, frame in enumerate(frames, 1):
            now = take.at(frame)
            speed = now.speed.astype(np.float64)  # a rounded float32 would print with 16 digits
            # Adding zero turns -0.0 into 0.0.
            numbers = np.column_stack([now.position.round(4), now.heading.round(2), speed.round(3)]).T + 0.0
            states = map(as_text, take.state_names(frame))
            rows = zip(range(len(groups)), [frame] * len(groups), *numbers.tolist(), groups, states)
            writer.writerows(compress(rows, now.present.tolist()))
            yield Progress("Writing trajectories", done / len(frames))
