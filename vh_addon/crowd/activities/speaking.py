"""Who says what, and who shows which emotion."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats, Ints
from ...speech.lines import SpokenLine, line_seconds
from ...take.attention import Noise
from ...take.records import Expression, Utterance

if TYPE_CHECKING:  # it needs numba, and `vh check` reads this module
    from ..agent_state import AgentState

EMOTIONS = ("joy", "sadness", "anger", "fear", "surprise", "disgust", "neutral")


class _Spells:
    """Runs of steps on which an agent is given the same order: a choice, and a number with it."""

    def __init__(self, state: "AgentState", name: str) -> None:
        self._state = state
        self._holding = state.memory.lease(name)[1]
        self._values = state.memory.column(f"{name} value", 0.0)
        self._open, self._open_values = np.full(state.count, -1), np.zeros(state.count)
        self._since = np.zeros(state.count)
        self._closed: list[tuple[int, int, float, float, float]] = []

    def order(self, agents: Ints, choices: Ints | int, values: Floats) -> None:
        self._holding[agents], self._values[agents] = choices, values

    def record_step(self) -> None:
        self._change_to(np.where(self._state.present, self._holding, -1))

    def _change_to(self, choices: Ints) -> None:
        changed, now = (choices != self._open) | (self._values != self._open_values), self._state.time
        for agent in np.flatnonzero(changed & (self._open >= 0)).tolist():
            spell = int(self._open[agent]), float(self._open_values[agent]), float(self._since[agent]), now
            self._closed.append((agent, *spell))
        self._open, self._open_values, self._since[changed] = choices, self._values.copy(), now

    def finish(self) -> Iterator[tuple[int, int, float, float, float]]:
        """Agent, choice, number, start and end."""
        self._change_to(np.full(self._state.count, -1))
        return iter(self._closed)


class Speaking:
    def __init__(self, state: "AgentState") -> None:
        self._state = state
        self._spells: dict[str, _Spells] = {}  # made on first use, so that a silent crowd pays nothing
        self._numbers: dict[SpokenLine, int] = {}
        self.seconds: Floats = np.empty(0)  # by a line's number

    def number(self, text: str, voice: str | None = None, file: str | None = None) -> int:
        """Return the number of a line, by which `say` and `seconds` know it."""
        line = SpokenLine(text, voice, file)
        if line not in self._numbers:
            self._numbers[line], self.seconds = len(self._numbers), np.append(self.seconds, line_seconds(line))
        return self._numbers[line]

    def say(self, agents: Ints, lines: Ints, began: Floats) -> None:
        """Have each speak the line of its `number` on this step, as begun at `began` seconds from the first frame."""
        self._of("line").order(agents, lines, began)

    def express(self, agents: Ints, emotion: str, amounts: Floats) -> None:
        """Show an emotion on this step, by amounts from 0 to 1."""
        self._of("emotion").order(agents, EMOTIONS.index(emotion), amounts)

    def sound(self, agents: Ints, carries: Floats) -> None:
        """Note that they make a noise on this step, which carries so many metres, for others to look round at."""
        self._of("noise").order(agents, 0, carries)

    def _of(self, name: str) -> _Spells:
        if name not in self._spells:
            self._spells[name] = _Spells(self._state, name)
        return self._spells[name]

    def record_step(self) -> None:
        """Record a step that has passed the controllers."""
        for spells in self._spells.values():
            spells.record_step()

    def utterances(self) -> dict[int, list[Utterance]]:
        """Return each agent's utterances, after the last step."""
        found: dict[int, list[Utterance]] = {}
        lines = list(self._numbers)
        for agent, line, began, start, end in self._of("line").finish():
            found.setdefault(agent, []).append(Utterance(lines[line], began, start, end))
        return found

    def noises(self) -> dict[int, list[Noise]]:
        """Return each agent's noises, after the last step."""
        found: dict[int, list[Noise]] = {}
        for agent, _, carries, start, end in self._of("noise").finish():
            found.setdefault(agent, []).append(Noise(carries, start, end))
        return found

    def expressions(self) -> dict[int, list[Expression]]:
        """Return each agent's expressions, after the last step."""
        found: dict[int, list[Expression]] = {}
        for agent, emotion, amount, start, end in self._of("emotion").finish():
            found.setdefault(agent, []).append(Expression(EMOTIONS[emotion], amount, start, end))
        return found
