"""What happened in a take, and what went wrong."""

import json
from pathlib import Path
from typing import TypedDict

import numpy as np

from ..crowd.state import STEP, WALKING
from ..crowd.take import Take
from ..files import replacing

FORMAT_VERSION = 1
_STUCK_SECONDS, _STUCK_METRES = 10.0, 0.3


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
        problems=_stuck(take),
        seconds=rounded,
    )


def _stuck(take: Take) -> list[Problem]:
    """Walkers that get nowhere for a long time. Being on the way at the end, or in a queue that moves, is fine."""
    shot, span, every = take.shot, round(_STUCK_SECONDS / STEP), round(1 / STEP)
    problems: dict[int, Problem] = {}
    places = [group.goal for group in shot.groups]
    goals = np.array([places.index(place) for place in places])[take.groups]
    for step in range(0, int(shot.seconds / STEP) - span + 1, every):
        wandered = np.ptp(take.positions[step : step + span + 1 : every, :, :2], axis=0).max(axis=1)
        walking = take.states[step + span] == WALKING
        others_arrive = np.isin(goals, goals[(take.states[step] == WALKING) & ~walking])
        for agent in np.flatnonzero(walking & (wandered < _STUCK_METRES) & ~others_arrive).tolist():
            frame = shot.frame_range.start + round(step * STEP * shot.frame_rate)
            message = (
                f"Agent {agent} of '{shot.groups[take.groups[agent]].name}' makes no headway for {_STUCK_SECONDS:g} s "
                f"from frame {frame}. Widen the way or the goal, or send fewer people."
            )
            problems.setdefault(agent, Problem(kind="stuck", agent=agent, frame=frame, message=message))
    return list(problems.values())


def write_report(report: Report, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
