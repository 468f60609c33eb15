"""How closely, and how quickly, libraries are followed: python -m benchmarks.matching [SHARED]

The course has stops, and turns of 45°, 90° and 180°. Exits with 1 if a figure is past its limit, marked "!".
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tests.support.matching import castings_with, course, footing, likeness, matched, recorded_limbs, rms
from vh_addon.animation.clips.retarget import Capture
from vh_addon.animation.matching.database import database_of
from vh_addon.animation.matching.tables import TICK
from vh_addon.animation.matching.takes import RATE
from vh_addon.animation.performance import pose_agent
from vh_addon.blender.characters.libraries import read_library
from vh_addon.take.model import Take

from .tables import markdown

COMPLETE, PARTIAL = ("accad", "rocketbox"), ("cmu_amc", "cmu_bvh", "reactidle")
SPEEDS = (0.8, 1.1, 1.35, 1.6)
LEAST_SHARE, MOST_DEGREES, MOST_MS = 90, 6, 0.2


def cell(value: float, digits: int, is_missed: bool) -> str:
    return f"{value:.{digits}f}{' !' if is_missed else ''}"


def likeness_row(name: str, captures: tuple[Capture, ...], takes: list[Take]) -> list[object]:
    recorded, is_held = recorded_limbs(captures), name not in PARTIAL
    castings = [castings_with(take, captures)[0] for take in takes]
    shares, nearest, played = zip(*(likeness(take, casting, recorded) for take, casting in zip(takes, castings)))
    feet = [footing(take, pose_agent(take, 0, casting), casting) for take, casting in zip(takes, castings)]
    slides, _, jolts = map(np.concatenate, zip(*feet))
    least, worst = 100 * float(min(map(np.mean, shares))), max(map(rms, played))
    return [
        name,
        f"{100 * np.concatenate(shares).mean():.0f}",
        cell(least, 0, is_held and least < LEAST_SHARE),
        f"{rms(np.concatenate(played)):.1f}",
        cell(worst, 1, is_held and worst > MOST_DEGREES),
        f"{rms(np.concatenate(nearest)):.1f}",
        cell(np.nanmean(slides), 2, np.nanmean(slides) > 1),
        cell(jolts.max(), 0, jolts.max() > 100),
    ]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed_rows(captures: tuple[Capture, ...], takes: list[Take]) -> list[list[object]]:
    building, tables = seconds(lambda: database_of(captures)), database_of(captures).tables
    cast = [(take, castings_with(take, captures)[0]) for take in takes]
    frames = sum(len(take.shot.frame_range) for take in takes)
    ours = min(seconds(lambda: [matched(take, 0, casting) for take, casting in cast]) for _ in range(3)) / frames * 1e3
    features = np.hstack([tables.features, tables.futures]).astype(np.float32)
    squares, searches = np.square(features).sum(axis=1) / 2, round(sum(take.shot.seconds for take in takes) / TICK)
    queries = features[np.linspace(0, len(features) - 1, 300).astype(int)]
    each = min(seconds(lambda: [(squares - features @ query).argmin() for query in queries]) for _ in range(3)) / 300
    minutes = len(features) / 2 / RATE / 60
    return [
        [
            f"search, blend, warp and lock, in {minutes:.1f} minutes and their mirror images",
            cell(ours, 3, ours > MOST_MS),
        ],
        ["numpy's brute-force nearest frame alone, as often", f"{each * searches / frames * 1e3:.3f}"],
        [f"building the database of {len(captures)} takes, once", f"({building:.1f} s)"],
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/")
    parser.add_argument("--seeds", type=int, default=3, help="for each speed")
    options = parser.parse_args()
    if not (folder := options.shared / "data" / "capture").is_dir():
        parser.error(f"{folder} was not found")
    libraries = {name: read_library([folder / name]).captures for name in (*COMPLETE, *PARTIAL)}
    takes = [course(speed, seed) for seed, speed in enumerate(SPEEDS * options.seeds)]
    rows = [likeness_row(name, captures, takes) for name, captures in libraries.items()]
    rows.append(likeness_row("all five", sum(libraries.values(), ()), takes))
    times = speed_rows(sum((libraries[name] for name in COMPLETE), ()), takes[: len(SPEEDS)])
    header = ["library", "% from captures", "least", "° from the frames played", "most", "° from the nearest frame"]
    print(markdown([*header, "slide, cm/s", "jolt, m/s²"], rows), end="\n\n")
    print(markdown(["work", "CPU ms an agent-frame"], times))
    return int(any(str(each).endswith("!") for row in rows + times for each in row))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # bpy can hang while Python shuts down
