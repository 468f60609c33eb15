"""Avoidance beside RVO2, on one thread.

Two blocks of people walk through each other. Both solvers get the same positions, velocities and wishes.
"""

import time

import numpy as np

from vh_addon.base.arrays import Floats
from vh_addon.base.progress import finish
from vh_addon.crowd.agent_arrays import PATIENCE, SOLID, Traits, at_rest, new_journeys
from vh_addon.crowd.avoidance.contact_table import make_table
from vh_addon.crowd.avoidance.orca import Avoidance, new_duties, new_neighbourhoods
from vh_addon.jit.workers import Workers
from vh_addon.shot.clock import STEP
from vh_addon.shot.model import Group, Shot
from vh_addon.shot.places import Disc
from vh_addon.world.build import build_world
from vh_addon.world.geometry.soup import flat_ground
from vh_addon.world.navmesh.floors import cells_within

from .plans import RADIUS, SIZES, SPEED
from .rvo2 import Rvo2
from .tables import markdown

SPACING = 1.2
STEPS = 200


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
    journeys, near = new_journeys(count), new_neighbourhoods(count)
    avoidance = Avoidance(count, Workers(1), [(np.empty(0, np.bool_), world.floors, world.walls)], table)
    journeys.wanted[:] = wishes
    chosen, carried = np.empty_like(motion.velocity), np.zeros(count, np.bool_)

    peer, seconds = Rvo2(motion), []
    for step in range(STEPS):
        start = time.process_time()
        avoidance.avoid(traits, carried, motion, journeys, duties, near, chosen)
        ours = time.process_time() - start
        if step and step % max(count // 5000, 1) == 0:  # the first step loads the kernels
            seconds.append((ours, peer.seconds_for(motion, wishes)))
        motion.velocity[:] = chosen
        motion.position[:, :2] += chosen * STEP
    ours, theirs = np.mean(seconds, axis=0) / count * 1e6
    return ours, theirs


def table() -> str:
    rows = []
    for count in SIZES:
        ours, theirs = compare(count)
        rows.append((f"{count:,}", f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"))
    return markdown(("agents", "ours, µs per agent-step", "RVO2", "times as fast"), rows)
