"""The styles of walking that can be asked for by name."""

from typing import NamedTuple

from .limits import Span


class NamedGait(NamedTuple):
    tip: str
    speed: Span  # m/s, where a group names none


USUAL = "usual"
STYLES = {
    USUAL: NamedGait("Each has an everyday walk of their own", (1.1, 1.5)),
    "old": NamedGait("Short, careful steps, and a stoop", (0.85, 1.15)),
    "child": NamedGait("Quick, springy steps", (0.9, 1.3)),
    "tired": NamedGait("Heavy steps, and a hanging head", (0.8, 1.1)),
    "brisk": NamedGait("Long steps, and arms that swing", (1.55, 1.85)),
    "strolling": NamedGait("Easy, unhurried steps", (0.75, 1.05)),
    "limping": NamedGait("One leg is spared", (0.65, 0.95)),
}
