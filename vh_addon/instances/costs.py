"""The memory and the file that a bake will need, so that one which cannot fit is refused before it starts."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..shot.model import Shot
from ..shot.output import ACTIONS

_GB = 1e9
_BLENDER = 0.6 * _GB  # with numba and its kernels
_USABLE = 0.8  # of the machine's memory
_FEWEST_BONES = 22
# Bytes in memory, and in a compressed file.
_RIG, _KEY, _VERTEX_POSE = (150_000, 3_000), (72, 16), (70, 8)
_STILL_FRAME, _MOVING_FRAME = (40, 1), (110, 14)


class Cost(NamedTuple):
    """What a bake will need."""

    rigs: int
    instances: int
    memory: tuple[float, float, float]  # bytes for the rigs, the instances' block tables, and their poses
    file: float  # bytes

    @property
    def total(self) -> float:
        return _BLENDER + sum(self.memory)


def estimate_cost(frames: int, rigs: int, bones: int, instances: int, moving: int, posed_vertices: int) -> Cost:
    """Estimate a bake's cost, with no key thinned. `bones` are those of all rigs, `posed_vertices` of all poses."""
    keys = (4 * bones + 6 * rigs) * frames
    memory, file = (
        (rigs * rig + keys * key, frames * (float(instances - moving) * still + moving * travel), posed_vertices * pose)
        for rig, key, still, travel, pose in zip(_RIG, _KEY, _STILL_FRAME, _MOVING_FRAME, _VERTEX_POSE)
    )
    return Cost(rigs, instances, memory, sum(file))


def least_cost(shot: Shot) -> Cost:
    """Return the cost that is certain before simulating, and before any character is read."""
    rigs = sum(group.count for group in shot.groups if (group.output or shot.output.mode) == ACTIONS)
    instances = shot.agent_count - rigs
    return estimate_cost(len(shot.frame_range), rigs, rigs * _FEWEST_BONES, instances, 0, 0)


def bake_mistakes(shot: Shot, cost: Cost, memory: float | None = None) -> list[str]:
    """Return why the bake cannot fit in `memory` bytes, or else in this machine, if it cannot."""
    room = _USABLE * (memory or machine_memory())
    if cost.total <= room:
        return []
    remedies = (
        "Set the output's mode to `auto` or `instances`, lower its `rigs`, or bake fewer agents or frames. "
        "Those who speak or carry things are always rigs.",
        "Bake fewer agents or frames.",
        f"Lower the output's `poses` from {shot.output.poses}, or use fewer or lighter characters.",
    )
    return [
        f"{shot.origin}: {cost.rigs:,} rigs and {cost.instances:,} instances × {len(shot.frame_range):,} frames need "
        f"about {cost.total / _GB:,.1f} GB of memory and a file of {cost.file / _GB:,.1f} GB, but this machine can "
        f"spare {room / _GB:,.1f} GB of memory. {remedies[cost.memory.index(max(cost.memory))]}"
    ]


def machine_memory() -> float:
    """Return the bytes of memory. A container may be held to less than the machine has."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own length, and then the physical memory
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return float(status[1])
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return float(min(limits))
