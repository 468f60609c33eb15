"""Leaving the machines inside an operation that is cut short, so that their states' `exit` actions run."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Flags, Ints
from ..crowd.statuses import FAILED, RUNNING
from ..shot.operations import Operation
from .context import Context
from .wait_analysis import ENDS, Outlook

if TYPE_CHECKING:
    from .machines import RunningMachine
    from .runtime import Node


def stop_all(machines: Iterable["RunningMachine"], agents: Ints, for_good: bool = False) -> Flags:
    """Begin to leave them. Returns who was in any."""
    stopped = np.zeros(len(agents), np.bool_)
    for machine in machines:
        stopped |= machine.stop(agents, for_good)
    return stopped


def wind_down_all(machines: Iterable["RunningMachine"], agents: Ints) -> tuple[Flags, Flags]:
    """Go on with their exits. Returns who is still at them, and for whom one has just failed."""
    busy, failed = np.zeros((2, len(agents)), np.bool_)
    for machine in machines:
        statuses = machine.wind_down(agents)
        busy |= statuses == RUNNING
        failed |= statuses == FAILED
    return busy, failed


class Exiting:
    """An operation with machines in it. It ends only when those that it cut short have run their exits."""

    def __init__(
        self, context: Context, written: Operation, body: "Node", machines: list["RunningMachine"], path: str
    ) -> None:
        self._written, self._body, self._machines = written, body, machines
        self._ended = context.memory.column(f"{path}#ended", RUNNING, np.int8)  # how the body did

    def start(self, agents: Ints) -> None:
        self._ended[agents] = RUNNING
        self._body.start(agents)

    def tick(self, agents: Ints) -> Ints:
        statuses = self._ended.take(agents)
        if len(going := (statuses == RUNNING).nonzero()[0]):
            statuses[going] = result = self._body.tick(agents[going])
            if len(ending := agents[going[result != RUNNING]]):
                self._ended[ending] = result[result != RUNNING]
                stop_all(self._machines, ending)
        if len(rows := (statuses != RUNNING).nonzero()[0]):
            busy, failed = wind_down_all(self._machines, agents[rows])
            self._ended[agents[rows[failed]]] = FAILED
            statuses[rows] = np.where(busy, RUNNING, self._ended[agents[rows]])
        return statuses

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        outlooks, going = np.full(len(agents), ENDS), self._ended[agents] == RUNNING
        outlook.may_run(self._written, agents[~going])
        if going.any():
            outlooks[going] = self._body.foresee(agents[going], outlook)
        return outlooks
