"""The directions that could not be met, each as a finished sentence."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ...shot.clock import STEP

if TYPE_CHECKING:
    from ..crowd import Crowd

LATE, EARLY, UNMET = KINDS = "late", "early", "unmet"


class Shortfalls:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, self._found = crowd, dict[Hashable, tuple[str, int, int, str]]()

    def add(self, key: Hashable, kind: str, agent: int, time: float, sentence: str) -> None:
        """Only the first of each `key` is kept. It is put on the nearest step that the shot shows."""
        step = min(max(round(time / STEP), 0), int(self._crowd.shot.seconds / STEP))
        self._found.setdefault(key, (kind, int(agent), step + self._crowd.pre_roll_steps, sentence))

    def found(self) -> list[tuple[str, int, int, str]]:
        return list(self._found.values())

    def who(self, agent: int) -> str:
        return f"Agent {agent} of '{self.group(agent)}'"

    def group(self, agent: int) -> str:
        return self._crowd.shot.groups[self._crowd.groups[agent]].name

    def frame(self, time: float) -> int:
        shot = self._crowd.shot
        return shot.frame_range.start + round(time * shot.frame_rate)
