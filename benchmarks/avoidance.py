"""Avoidance beside RVO2, on one thread: python -m benchmarks.avoidance

Two blocks of people walk through each other. On every step both solvers get the same positions, velocities and
wishes, with the same time step, neighbour count, range and horizon; only the solving is timed.
"""

import argparse
import time

import numpy as np
import pyrvo

from vh_addon.arrays import Floats
from vh_addon.crowd.avoidance import HORIZON, HURRY, avoid, new_duties, new_neighbourhoods
from vh_addon.crowd.contact_table import make_table
from vh_addon.crowd.neighbours import MOST_NEIGHBOURS, NEIGHBOUR_RANGE
from vh_addon.crowd.state import PATIENCE, SOLID, STEP, Traits, at_rest, new_journeys
from vh_addon.progress import finish
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Disc
from vh_addon.workers import Workers
from vh_addon.world.build import build_world
from vh_addon.world.floors import cells_within
from vh_addon.world.soup import flat_ground

SPEED, RADIUS, SPACING = 1.3, 0.22, 1.2
STEPS = 300


def counter_flow(count: int) -> tuple[Floats, Floats]:
    """Positions, and wishes that send the two halves through each other."""
    side = int(np.ceil(np.sqrt(count)))
    grid = np.stack(np.divmod(np.arange(count), side), axis=1) * SPACING
    positions = grid + np.random.default_rng(1).uniform(-0.25, 0.25, (count, 2)) + 50
    eastward = grid[:, 0] < grid[:, 0].mean()
    return positions, np.outer(np.where(eastward, SPEED, -SPEED), (1, 0))


def compare(count: int) -> tuple[float, float]:
    """Microseconds per agent-step: ours, and RVO2's."""
    positions, wishes = counter_flow(count)
    world = finish(build_world(flat_ground([Disc("open", (0, 0, 0))]), Shot(())))
    open_cell = cells_within(world.floors, -world.origin[:2], -world.origin[:2])[0]
    motion = at_rest(np.insert(positions, 2, 0, axis=1), np.full(count, open_cell))
    ones, numbers = np.ones(count), np.arange(count)
    solid, duties = np.full(count, SOLID, np.uint8), new_duties(0)
    table = make_table(Shot((Group("all", count, Disc("open", (0, 0, 0))),)), ())
    traits = Traits(
        SPEED * ones, RADIUS * ones, ones, ones, numbers, numbers, ones, 0 * ones, PATIENCE * ones, 0 * numbers, solid
    )
    journeys, near, workers = new_journeys(count), new_neighbourhoods(count), Workers(1)
    journeys.wanted[:] = wishes
    chosen = np.empty_like(motion.velocity)

    peer = pyrvo.RVOSimulator()
    peer.set_time_step(STEP)
    peer.set_agent_defaults(NEIGHBOUR_RANGE, MOST_NEIGHBOURS, HORIZON, HORIZON, RADIUS, SPEED * HURRY)
    for position, wish in zip(positions.tolist(), wishes.tolist()):
        peer.set_agent_pref_velocity(peer.add_agent(position), wish)

    seconds = np.zeros((STEPS + 1, 2))
    for step in range(STEPS + 1):
        for agent, (position, velocity) in enumerate(zip(motion.position[:, :2].tolist(), motion.velocity.tolist())):
            peer.set_agent_position(agent, position)
            peer.set_agent_velocity(agent, velocity)
        start = time.perf_counter()
        avoid(workers, world.floors, world.walls, traits, motion, journeys, table, duties, near, chosen)
        motion.velocity[:] = chosen
        motion.position[:, :2] += chosen * STEP
        middle = time.perf_counter()
        peer.do_step()
        seconds[step] = middle - start, time.perf_counter() - middle
    ours, theirs = seconds[1:].mean(axis=0) / count * 1e6  # the first step loads the kernels
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000])
    print("| agents | ours, µs per agent-step | RVO2 | times as fast |\n|---|---|---|---|")
    for count in parser.parse_args().counts:
        ours, theirs = compare(count)
        print(f"| {count:,} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
