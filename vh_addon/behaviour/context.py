"""What the nodes of behaviours are built with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..crowd.agent_state import AgentState
from ..crowd.crowd import Crowd
from ..crowd.tracer import Tracer
from ..crowd.verdicts import Verdicts

if TYPE_CHECKING:
    from .machines import RunningMachine


class Context:
    """Entries get `crowd`, and nothing else of this."""

    def __init__(self, crowd: Crowd, state: AgentState, tracer: Tracer, verdicts: Verdicts) -> None:
        self.crowd = crowd
        self.state, self.memory = state, state.memory
        self.tracer = tracer
        self.verdicts = verdicts
        self.outer = ""  # the full name of the machine's state that is being built
        self.machines: list[RunningMachine] = []  # those built in it so far

    def full_name(self, name: str) -> str:
        return f"{self.outer}/{name}" if self.outer else name

    @contextmanager
    def inside(self, name: str, machines: list["RunningMachine"]) -> Iterator[None]:
        """Build this block's nodes in the state of this full name. The machines among them join the list."""
        before = self.outer, self.machines
        self.outer, self.machines = name, machines
        try:
            yield
        finally:
            self.outer, self.machines = before
