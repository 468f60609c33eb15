"""The report as it is written and stored. The sidebar reads this, so it imports nothing heavy."""

from typing import NotRequired, TypedDict

from ..base.plurals import counted

FORMAT_VERSION = 1


class Problem(TypedDict):
    kind: str
    agent: int  # -1 for the whole shot
    frame: int
    message: str
    name: str | None  # as the agent's armature is called
    other: int | None  # the second agent of a pair
    frames: list[int]  # the episode's first and last
    size: float | None
    unit: str | None
    at: list[float] | None  # the floor under the agent, in Blender's axes
    on_camera: float | None  # the fraction of the picture's height that the agent fills; None with no camera


class Feet(TypedDict):
    slide_cm_s: float | None  # None if no foot ever rests on the set
    slide_p99_cm_s: float | None
    sink_p99_cm: float
    airborne_pct: float


class Report(TypedDict):
    version: int
    agents: int
    arrived: int
    counts: dict[str, int]  # by kind, with those that the list has no room for
    feet: NotRequired[Feet]
    from_library: NotRequired[dict[str, float]]  # by character: the share of its locomotion that is captured
    problems: list[Problem]
    seconds: dict[str, float]


def headline(report: Report) -> str:
    """Sum up a report in one line: its agents, arrivals and problems."""
    problems = sum(report["counts"].values())
    return f"{counted(report['agents'], 'agent')}, {report['arrived']:,} arrived, {counted(problems, 'problem')}"
