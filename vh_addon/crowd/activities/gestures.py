"""Who performs which skill, with which parts of the body. A part serves one skill at a time, and a later one waits."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.model import Group
from ...take.handedness import is_left_handed
from ...take.records import LEFT_ARM, Gesture
from ..agent_state import AgentState
from ..memo import Memo


class _Numbers(dict[str, float]):
    def __missing__(self, name: str) -> float:
        raise InputError(f"A plug-in performs a skill without its number `{name}`. Give that to `gestures.perform`.")


def _counts_on_the_right(group: Group) -> bool:
    """Whether it is one person whom the user directs, or may give the two sides different work or limits."""
    named = (dict(call.arguments).get(name) for call in group.calls for name in ("hand", "part"))
    sided = any(call.entry in ("perform", "joint_limits") for call in group.calls)
    return group.count == 1 or sided or any(word in ("left", LEFT_ARM) for word in named)


class Gestures:
    def __init__(self, state: AgentState) -> None:
        self._state = state
        self._begun: list[tuple[int, Gesture]] = []  # with its agent; those that a veto took back are never held
        self._starts, self._ends = np.empty(0), np.empty(0)
        self._parts: dict[str, tuple[Ints, Ints]] = {}
        self._aimed: list[tuple[Ints, Floats]] = []
        self._paths: list[tuple[Ints, Floats]] = []
        self._personal: dict[str, Floats] = {}

    def personal(self, purpose: str) -> Floats:
        """Return every agent's own lasting number in [0, 1) for a purpose. Its poses are given the same."""
        if purpose not in self._personal:
            self._personal[purpose] = self._state.drawn(purpose, lambda _: (0, 1))
        return self._personal[purpose]

    @cached_property
    def left_handed(self) -> Flags:
        """Whether each agent uses the left hand or leg where the shot names none."""
        return np.asarray(is_left_handed(self.personal) & ~self._state.by_group(_counts_on_the_right))

    def perform(
        self, agents: Ints, skill: str, parts: tuple[str, ...], memo: Memo, *, lasts: Floats | float = np.inf,
        ready: Flags | bool = True, target: Floats | None = None, detail: Hashable = None, **numbers: Floats | float,
    ) -> Floats:  # fmt: skip
        """Perform a gesture on this step, for up to `lasts` seconds. `target` is (agents, 3) from the world's origin.

        Returns the seconds since each began, which are NaN while it waits for the parts or to be `ready`.
        """
        state, own = self._state, memo[f"gesture {skill} {parts}"]
        leases = [self.lease(part) for part in parts]
        free = np.isnan(own[agents]) & ready & self.are_free(agents, parts)
        if len(rows := np.flatnonzero(free)):
            own[agents[rows]] = len(self._begun) + np.arange(len(rows))
            columns = {name: np.broadcast_to(values, agents.shape) for name, values in numbers.items()}
            for row in rows.tolist():
                given = _Numbers({name: float(values[row]) for name, values in columns.items()})
                self._begun.append((int(agents[row]), Gesture(skill, parts, state.time, state.time, given, detail)))
            self._starts = np.append(self._starts, np.full(len(rows), state.time))
            self._ends = np.append(self._ends, np.full(len(rows), -np.inf))
        begun, since = ~np.isnan(own[agents]), np.full(len(agents), np.nan)
        since[begun] = state.time - self._starts[own[agents[begun]].astype(int)] + 1e-9
        going, over = since < lasts, agents[since >= lasts]
        chosen = own[agents[going]].astype(int)
        for held, holding in leases:
            holding[agents[going]] = chosen
            held[over[held[over] == own[over]]] = -1  # so that the next can begin on this step
        if target is not None:
            self._aimed.append((chosen, np.broadcast_to(target, (len(agents), 3))[going]))
        return since

    def restart(self, agents: Ints, skill: str, parts: tuple[str, ...], memo: Memo) -> None:
        """Have `perform` begin a new gesture for them, as it does when their entry starts."""
        memo[f"gesture {skill} {parts}"][agents] = np.nan

    def backdate(self, agents: Ints, part: str, seconds: float) -> None:
        """Show their gestures with this part, which begin on this step, as if begun so much earlier."""
        for number in self.lease(part)[1][agents].tolist():
            agent, gesture = self._begun[number]
            self._begun[number] = agent, gesture._replace(start=gesture.start - seconds)

    def are_free(self, agents: Ints, parts: tuple[str, ...]) -> Flags:
        """Whether each uses none of these parts, on this step or the last."""
        return np.all([lease[agents] < 0 for part in parts for lease in self.lease(part)], axis=0)

    def beginning(self, agents: Ints) -> list[tuple[int, Gesture]]:
        """Return their gestures that begin on this step, each after its agent."""
        new, among = self._begun[self._first_new() :], set(agents.tolist())
        return [(agent, gesture) for agent, gesture in new if agent in among]

    def drop_new(self, agents: Ints) -> None:
        """Take back their gestures that begin on this step, leaving no trace."""
        for _, holding in self._parts.values():
            holding[agents[holding[agents] >= self._first_new()]] = -1

    def _first_new(self) -> int:
        return int(np.searchsorted(self._starts, self._state.time))

    def lease(self, part: str) -> tuple[Ints, Ints]:
        if part not in self._parts:
            self._parts[part] = self._state.memory.lease(f"part {part}")
        return self._parts[part]

    def record_step(self) -> None:
        """Record a step that has passed the controllers."""
        for _, holding in self._parts.values():
            self._ends[holding[(holding >= 0) & self._state.present]] = self._state.step - self._state.pre_roll_steps
        self._paths += [(numbers, points) for numbers, points in self._aimed if len(numbers)]
        self._aimed.clear()

    def finish(self) -> dict[int, list[Gesture]]:
        """Return each agent's gestures, in order of starting."""
        paths: dict[int, Floats] = {}
        if self._paths:
            numbers, points = (np.concatenate(column) for column in zip(*self._paths))
            order = np.argsort(numbers, kind="stable")
            names, firsts = np.unique(numbers[order], return_index=True)
            paths = dict(zip(names.tolist(), np.split(points[order], firsts[1:])))
        found = defaultdict(list)
        for number in np.flatnonzero(np.isfinite(self._ends)).tolist():
            agent, gesture = self._begun[number]
            found[agent].append(gesture._replace(end=float(self._ends[number] + 1) * STEP, target=paths.get(number)))
        return dict(found)
