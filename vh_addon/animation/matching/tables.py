"""What the search reads: a database's frames, and one agent's path. Both are for the database's body and clock.

Costs are about the squared degrees by which the limbs would leave the capture, times the seconds for which they do.
"""

from typing import NamedTuple

from ...base.arrays import Floats, Ints

TICK = 0.1  # seconds between two decisions
AHEAD = (0.3, 0.6, 0.9)  # seconds, at which a take's way is compared with the path
BLOCK = 32  # frames that are compared at once
PROBE = 4  # one frame in so many speaks for its block


class SearchTables(NamedTuple):
    # By frame.
    moves: Floats  # (frames, 3): to the left, back and round, by the next
    stepping: Floats  # 1 while it takes steps, which can hide a correction
    rhythms: Floats  # (frames, 2)
    futures: Floats  # (frames, 9): left, back and round, for each of AHEAD
    features: Floats  # (frames, n) of the pose
    lasts: Ints  # of its stretch
    periods: Ints  # of its loop, or 0
    blocks: Ints
    # By block, with its frames last.
    firsts: Ints
    block_features: Floats
    block_futures: Floats
    closing: Floats  # the cost of entering so near the end of a stretch
    probes: Floats  # (9, blocks × probes)
    probe_closing: Floats
    stands: Floats  # the share of its frames that do
    twins: Ints  # its mirror image


class Query(NamedTuple):
    """What one agent asks for, on each TICK."""

    path: Floats  # (ticks, 3): x, y and yaw
    leeway: Floats  # (ticks, 4): how far it may stray to the path's left, right, back and front
    rhythms: Floats  # (ticks, 2): the built-in model's
    in_step: Floats  # how much it matters to keep to those, from 0 to 1
    dislikes: Floats  # by block: its cost for a second
    openings: Floats  # by block and frame: the cost of beginning there
    tempo: float


# Columns of a sequence, which has a row for each TICK. FRAME and PACE hold from it to the next, and SLIP, in m/s, and
# STEER, in rad/s, are the warping over that time. CUT is 1 where FRAME does not follow from the row before.
X, Y, YAW, FRAME, PACE, CUT, SLIP, STEER = range(8)
COLUMNS = 8
