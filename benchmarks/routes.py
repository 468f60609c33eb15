"""Routes on the Moving AI grid maps, built as meshes with 1 m cells: python -m benchmarks.routes [SHARED]

Each route is one A* search with its smoothing. Lengths are compared with the published 8-neighbour optimum.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from tests.support.grid_maps import MARGIN, RADIUS, grid_world, length, locate, read_map, read_scenarios

MAPS = ("lak304d", "Berlin_0_256", "64room_000")


def load_kernels() -> None:
    world = grid_world(np.ones((2, 2), bool))
    world.route(RADIUS, locate(world, 0, 0), locate(world, 1, 1), MARGIN)


def solve_map(path: Path) -> str:
    free, scenarios = read_map(path), read_scenarios(path)
    start = time.perf_counter()
    world = grid_world(free)
    world.regions(RADIUS)
    building = time.perf_counter() - start
    milliseconds, lengths, solved = [], [], 0
    for scenario in scenarios:
        ends = locate(world, *scenario[:2]), locate(world, *scenario[2:4])
        start = time.perf_counter()
        route = world.route(RADIUS, *ends, MARGIN)
        milliseconds.append((time.perf_counter() - start) * 1000)
        lengths.append(length(route))
        solved += len(route.points) > 0
    return (
        f"| {path.stem} | {solved:,} of {len(scenarios):,} | {sum(lengths) / scenarios[:, 4].sum():.3f} "
        f"| {np.mean(milliseconds):.2f} | {max(milliseconds):.1f} | {building:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/maps")
    folder = parser.parse_args().shared / "data" / "maps"
    if not folder.is_dir():
        parser.error(f"{folder} was not found")
    load_kernels()
    print("| map | solved | length ÷ optimal | ms per route | slowest, ms | floors, s |\n|---|---|---|---|---|---|")
    for name in MAPS:
        print(solve_map(folder / f"{name}.map"), flush=True)


if __name__ == "__main__":
    main()
