"""What happened in a take, and what went wrong."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import numpy as np

from ..behaviour.registry import entries
from ..crowd.state import STEP, WALKING
from ..crowd.take import Take
from ..files import replacing

FORMAT_VERSION = 1
_STUCK = ((10.0, 0.3), (30.0, 1.5))  # seconds and metres: at a standstill, or pushed to and fro


class Problem(TypedDict):
    kind: str
    agent: int
    frame: int
    message: str


class Report(TypedDict):
    version: int
    agents: int
    arrived: int
    problems: list[Problem]
    seconds: dict[str, float]


def make_report(take: Take, seconds: dict[str, float]) -> Report:
    rounded = {stage: round(spent, 3) for stage, spent in seconds.items()}
    return Report(
        version=FORMAT_VERSION,
        agents=len(take.groups),
        arrived=len(take.arrived),
        problems=[*_incidents(take), *_stuck(take)],
        seconds=rounded,
    )


def _frame(take: Take, step: int) -> int:
    return take.shot.frame_range.start + round(step * STEP * take.shot.frame_rate)


def _incidents(take: Take) -> Iterator[Problem]:
    for kind, agent, step, detail in take.incidents:
        if (frame := _frame(take, step)) in take.shot.frame_range:
            who = f"Agent {agent} of '{take.shot.groups[take.groups[agent]].name}'"
            if kind == "hit":
                message = f"{who} is caught inside '{detail}' on frame {frame}. Leave room to get out of its way."
            else:
                message = f"{who} gives up on frame {frame}: {detail or 'failed'}. Remove the cause, or use `try`."
            yield Problem(kind=kind, agent=agent, frame=frame, message=message)


def _stuck(take: Take) -> list[Problem]:
    shot = take.shot
    problems: dict[int, Problem] = {}
    for seconds, metres in _STUCK:
        for step, agent in _held_up(take, seconds, metres):
            frame, group = _frame(take, step), shot.groups[take.groups[agent]]
            message = (
                f"Agent {agent} of '{group.name}' makes no headway for {seconds:g} s "
                f"from frame {frame}. Widen the way or the goal, or send fewer people."
            )
            if vetoing := [each.entry for each in group.controllers if entries("controller")[each.entry].vetoes]:
                message += (
                    f" Or its controller `{vetoing[0]}` refuses the step: routes do not go round what a controller "
                    "refuses, as they do round ground that costs `never`."
                )
            problems.setdefault(agent, Problem(kind="stuck", agent=agent, frame=frame, message=message))
    return list(problems.values())


def _held_up(take: Take, seconds: float, metres: float) -> Iterator[tuple[int, int]]:
    """The (step, agent) from which a walker stays within `metres` for so long, unless it is in a queue that moves."""
    span, every = round(seconds / STEP), round(1 / STEP)
    places = [group.goal or group.do for group in take.shot.groups]
    goals = np.array([places.index(place) for place in places])[take.groups]
    for step in range(0, int(take.shot.seconds / STEP) - span + 1, every):
        wandered = np.ptp(take.positions[step : step + span + 1 : every, :, :2], axis=0).max(axis=1)
        walking = (take.states[step : step + span + 1 : every] == WALKING).all(axis=0)
        others_arrive = np.isin(goals, goals[(take.states[step] == WALKING) & ~walking])
        for agent in np.flatnonzero(walking & (wandered < metres) & ~others_arrive).tolist():
            yield step, agent


def write_report(report: Report, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
