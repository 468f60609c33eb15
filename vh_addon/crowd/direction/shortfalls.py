"""The directions that could not be met, each as a finished sentence."""

from collections.abc import Hashable

from ...shot.clock import STEP
from ...shot.model import Shot
from ...take.model import Incident
from ..agent_state import AgentState

LATE, EARLY, UNMET = KINDS = "late", "early", "unmet"


class Shortfalls:
    def __init__(self, shot: Shot, state: AgentState) -> None:
        self._shot = shot
        self._state = state
        self._found = dict[Hashable, Incident]()

    def add(self, key: Hashable, kind: str, agent: int, time: float, sentence: str) -> None:
        """Only the first of each `key` is kept. It is put on the nearest step that the shot shows."""
        step = min(max(round(time / STEP), 0), int(self._shot.seconds / STEP))
        self._found.setdefault(key, Incident(kind, int(agent), step + self._shot.pre_roll_steps, sentence))

    def found(self) -> list[Incident]:
        return list(self._found.values())

    def who(self, agent: int) -> str:
        return f"Agent {agent} of '{self.group(agent)}'"

    def group(self, agent: int) -> str:
        return self._shot.groups[self._state.groups[agent]].name

    def frame(self, time: float) -> int:
        shot = self._shot
        return shot.frame_range.start + round(time * shot.frame_rate)
