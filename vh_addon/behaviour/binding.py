"""Calls and conditions, bound to a crowd: their arguments become arrays, and each gets a memory of its own.

`path` says where in its behaviour a thing stands. It names its memory and keys its random draws.
"""

import inspect
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.errors import InputError
from ..crowd.memo import Memo
from ..shot.operations import Amount, Call, Condition, Logic, VariableRef
from .context import Context
from .parameters import Event, Number, OthersWhen, When
from .registry import entries


class Quantity:
    def __init__(self, context: Context, amount: Amount, path: str, limits: tuple[float, float] = (0, np.inf)) -> None:
        self._context, self._amount, self._path, self._limits = context, amount, path, limits
        varies = not isinstance(amount, VariableRef) and amount[0] != amount[1]
        self._drawn = context.memory.column(path, 0.0) if varies else None

    def start(self, agents: Ints) -> None:
        if self._drawn is not None and not isinstance(self._amount, VariableRef):
            low, high = self._amount
            self._drawn[agents] = low + (high - low) * self._context.memory.draw(agents, self._path)

    def __call__(self, agents: Ints) -> Floats:
        if isinstance(self._amount, VariableRef):
            return np.clip(self._context.crowd.get(self._amount.name, agents), *self._limits)
        return np.full(len(agents), self._amount[0]) if self._drawn is None else self._drawn[agents]


class Bound:
    """A call of an entry, with its arguments and memory. Calling it runs the entry for some agents."""

    def __init__(self, context: Context, role: str, call: Call, path: str) -> None:
        if call.entry not in entries(role):
            raise InputError(f"{call.origin}: '{call.entry}' is not registered. Enable the add-on that gives it.")
        self.crowd = context.crowd
        self.call, self.entry = call, entries(role)[call.entry]
        self._fixed = dict(call.arguments)
        self._varying: dict[str, Quantity | BoundCondition] = {}
        for name, value in call.arguments:
            kind = self.entry.parameters[name]
            if isinstance(kind, Number) and value is not None:
                self._varying[name] = Quantity(context, value, f"{path}:{name}", (kind.least, kind.most))
            elif isinstance(kind, OthersWhen):
                self._fixed[name] = BoundCondition(context, value, f"{path}:{name}")
            elif isinstance(kind, When) and value is not None:
                self._varying[name] = BoundCondition(context, value, f"{path}:{name}")
        remembers = "memo" in inspect.signature(self.entry.function).parameters
        self._memo = Memo(context.state, path, dict(call.arguments)) if remembers else None
        if self._memo:
            self._fixed["memo"] = self._memo

    def start(self, agents: Ints) -> None:
        """Draw these agents' arguments afresh, and clear their memo."""
        if self._memo:
            self._memo.start(agents)
        for argument in self._varying.values():
            argument.start(agents)

    def __call__(self, agents: Ints, *more: Any, hook: Callable[..., Any] | None = None) -> Any:
        arguments = self._fixed | {name: argument(agents) for name, argument in self._varying.items()}
        if self.entry.is_built_in:
            return (hook or self.entry.function)(self.crowd, agents, *more, **arguments)
        try:
            return (hook or self.entry.function)(self.crowd, agents, *more, **arguments)
        except InputError:
            raise
        except Exception as error:
            raise self.fault(f"raised {type(error).__name__}: {error}") from error

    def answer(self, result: Any, shape: tuple[int, ...]) -> Any:
        """Return the entry's result as an array of this shape. One value may stand for all agents."""
        if isinstance(result, np.ndarray) and result.shape == shape:
            return result
        try:
            if result is not None:
                return np.array(np.broadcast_to(np.asarray(result, float), shape))
        except (TypeError, ValueError):
            pass
        raise self.fault(f"returned {type(result).__name__} {np.shape(result)}, not an array of shape {shape}")

    def fault(self, what: str) -> InputError:
        module, frame = self.entry.function.__module__, round(self.crowd.frame)
        return InputError(f"{self.call.origin}: '{self.entry.name}' {what}, on frame {frame}. Correct it in {module}.")


class BoundCondition:
    """A condition. It holds to a degree from 0 to 1, and counts as true from a half."""

    def __init__(self, context: Context, condition: Condition, path: str) -> None:
        self.condition, self._context = condition, context
        self.parts: list[BoundCondition] = []
        self.bound: Bound | None = None
        self.events: list[str] = []
        if isinstance(condition, Logic):
            self.parts = [
                BoundCondition(context, part, f"{path}/{number}") for number, part in enumerate(condition.parts)
            ]
            self.events = [event for part in self.parts for event in part.events]
        else:
            self.bound = Bound(context, "condition", condition, path)
            kinds = self.bound.entry.parameters
            self.events = [value for name, value in condition.arguments if isinstance(kinds[name], Event)]

    def start(self, agents: Ints) -> None:
        for part in [self.bound] if self.bound else self.parts:
            part.start(agents)

    def degrees(self, agents: Ints) -> list[Floats]:
        """Return its own degree, and then those of its parts, depth first."""
        if self.bound:
            return [self.degree(agents)]
        parts = [part.degrees(agents) for part in self.parts]
        return [self._combined([part[0] for part in parts], agents), *(degree for part in parts for degree in part)]

    def degree(self, agents: Ints) -> Floats:
        if self.bound:
            return self.bound.answer(self.bound(agents), agents.shape).astype(np.float32)
        return self._combined([part.degree(agents) for part in self.parts], agents)

    def _combined(self, degrees: list[Floats], agents: Ints) -> Floats:
        assert isinstance(self.condition, Logic)
        if self.condition.operator == "not":
            return 1 - degrees[0]
        if self.condition.operator == "and":
            return reduce(np.minimum, degrees) if degrees else np.ones(len(agents), np.float32)
        return reduce(np.maximum, degrees) if degrees else np.zeros(len(agents), np.float32)

    def __call__(self, agents: Ints) -> Flags:
        return self.degree(agents) >= 0.5

    def use_up(self, agents: Ints) -> None:
        """Forget the events that it names, once they have been acted on."""
        if self.events:
            self._context.crowd.events.clear(agents, self.events)
