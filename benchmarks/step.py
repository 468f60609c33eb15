"""The whole step, by stage, beside RVO2's avoidance and JuPedSim's whole step, and on two threads."""

import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np

from vh_addon.base.progress import finish
from vh_addon.crowd.agent_arrays import at_rest
from vh_addon.crowd.avoidance.orca import Avoidance
from vh_addon.jit.workers import Workers
from vh_addon.shot.clock import STEP
from vh_addon.shot.model import Shot
from vh_addon.simulation.loop import StepLoop, simulate
from vh_addon.take.model import Take
from vh_addon.world.build import build_world
from vh_addon.world.model import World

from . import jupedsim_peer
from .plans import SIZES, SPEED, Hall
from .rvo2 import Rvo2
from .tables import in_new_process, markdown, peak_megabytes

FRAMES = 192
_PEER_SAMPLES = 5
_TIMED = ((StepLoop, "decide"), (StepLoop, "propose"), (Avoidance, "avoid"), (StepLoop, "check"), (Workers, "split"))


@dataclass(frozen=True)
class Run:
    start: float  # seconds to the end of the first step, which spawns everyone and plans their routes
    step: dict[str, float]  # mean seconds of the others: "whole", and in each of `_TIMED`


def run(shot: Shot, world: World, threads: int, clock: Callable[[], float]) -> tuple[Take, Run]:
    seconds: dict[str, float] = defaultdict(float)
    ends: list[float] = []

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> None:
            start = clock()
            function(*arguments, **options)
            seconds[name] += (clock() - start) * bool(ends)

        return call

    def commit(loop: StepLoop, commit: Callable[[StepLoop], None] = StepLoop.commit) -> None:
        commit(loop)
        ends.append(clock())

    with ExitStack() as patches:
        for owner, name in _TIMED:
            patches.enter_context(patch.object(owner, name, timed(name, getattr(owner, name))))
        patches.enter_context(patch.object(StepLoop, "commit", commit))
        began = clock()
        take = finish(simulate(shot, world, threads))
    seconds["whole"] = ends[-1] - ends[0]
    return take, Run(ends[0] - began, {name: total / (len(ends) - 1) for name, total in seconds.items()})


def rvo2_seconds(take: Take) -> float:
    """For one step, from states spread over our take."""
    wishes, seconds = np.outer(np.where(take.groups == 0, SPEED, -SPEED), (1, 0)), []
    motion = at_rest(take.positions[0], take.groups)
    peer = Rvo2(motion)
    for first in np.linspace(1, len(take.positions) - 2, _PEER_SAMPLES).astype(int):
        for step in (first, first + 1):  # only the second counts, as the first has to reorder the peer's tree
            motion.position[:] = take.positions[step]
            motion.velocity[:] = (take.positions[step] - take.positions[step - 1])[:, :2] / STEP
            spent = peer.seconds_for(motion, wishes)
        seconds.append(spent)
    return float(np.mean(seconds))


def measure(count: int) -> list[list[str]]:
    """This size's row of each table."""
    small, hall = Hall(SIZES[0]), Hall(count)
    finish(simulate(small.shot(24), finish(build_world(small.soup(), small.shot(24)))))  # loads the kernels
    shot, began = hall.shot(FRAMES), time.process_time()
    world = finish(build_world(hall.soup(), shot))
    building = time.process_time() - began
    take, one = run(shot, world, 1, time.process_time)
    peak = peak_megabytes()
    again, two = run(shot, world, 2, time.perf_counter)
    if not np.array_equal(take.positions, again.positions):
        raise AssertionError("two threads gave another crowd")
    step, whole = one.step, one.step["whole"]
    rvo2 = rvo2_seconds(take)
    jupedsim = jupedsim_peer.seconds_per_agent_step(hall, (take.positions[0] + world.origin)[:, :2])
    rest = whole - step["decide"] - step["propose"] - step["check"]
    stages = step["decide"], step["propose"] - step["avoid"], step["avoid"], step["check"], rest

    def each(*seconds: float) -> list[str]:
        return [f"{1e6 * spent / count:.2f}" for spent in seconds]

    late = [f"no step in {jupedsim_peer.PATIENCE} s", ""]
    beside_jupedsim = [f"{1e6 * jupedsim:,.0f}", f"{count * jupedsim / whole:,.0f}"] if jupedsim else late
    rows = (
        [*each(whole, rvo2), f"{rvo2 / whole:.1f}", *beside_jupedsim],
        [f"{building:.2f}", f"{one.start:.2f}", *each(*stages), f"{peak:,.0f}"],
        [f"{1e3 * whole:.1f}", f"{1 - step['split'] / whole:.0%}", f"{1e3 * two.step['whole']:.1f}"],
    )
    rows[2].extend([f"{whole / two.step['whole']:.2f}", f"{STEP / two.step['whole']:.2f}"])
    return [[f"{count:,}", *row] for row in rows]


def step_by_the_clock(count: int) -> float:
    hall = Hall(count)
    shot = hall.shot(FRAMES)
    return run(shot, finish(build_world(hall.soup(), shot)), 1, time.perf_counter)[1].step["whole"]


def ceiling() -> str:
    """A virtual machine's two cores may be halves of one."""
    alone = in_new_process(step_by_the_clock, SIZES[-1])
    with ThreadPoolExecutor(2) as pool:
        together = np.mean([*pool.map(in_new_process, [step_by_the_clock] * 2, [SIZES[-1]] * 2)])
    return f"Two separate processes, which share nothing, do {2 * alone / together:.2f} times the work of one here."


def table() -> str:
    headers = (
        ("ours, µs per agent-step", "RVO2's avoidance alone", "times as fast", "JuPedSim", "times as fast"),
        (
            *("world, s", "spawning and first routes, s", "behaviour, µs per agent-step", "routes and bodies"),
            *("avoidance", "contacts and walls", "arrivals and recording", "peak, MB"),
        ),
        ("one thread, ms a step", "serial share", "two threads", "times as fast", "times real time"),
    )
    tables = zip(*(in_new_process(measure, count) for count in SIZES))
    return "\n\n".join([*(markdown(("agents", *header), rows) for header, rows in zip(headers, tables)), ceiling()])
