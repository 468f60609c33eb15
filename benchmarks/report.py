"""What the quality report costs, against the work that it reports on, in the same run."""

import argparse
import tempfile
from pathlib import Path

from tests.support.sets import floor, spot, take_of
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.performance import pose_agent
from vh_addon.character.mannequin import BUILDS
from vh_addon.review.measuring import measure_agent
from vh_addon.review.report import make_report
from vh_addon.review.writing import write_report
from vh_addon.shot.model import MANNEQUIN, Group
from vh_addon.take.model import Take

from .tables import timed


def two_streams(count: int, seconds: float) -> Take:
    radius = 0.55 * count**0.5
    ends = [spot(side * (radius + 2), 0, radius=radius) for side in (-1, 1)]
    groups = [Group(name, count // 2, ends[side], ends[1 - side]) for side, name in enumerate(("east", "west"))]
    return take_of([floor(-2.2 * radius - 5, -1.2 * radius, 2.2 * radius + 5, 1.2 * radius)], groups, seconds, 1)


def bake(count: int) -> None:
    take = two_streams(count, 15)
    roles = cast(take, {MANNEQUIN: [CharacterVariant(mannequin(build), (1.6, 1.9)) for build in BUILDS]})
    measured, posing, measuring = {}, [], []
    for agent, role in enumerate(roles):
        keys, spent = timed(pose_agent, take, agent, role)
        posing.append(spent)
        measured[agent], spent = timed(measure_agent, take, agent, role, keys)
        measuring.append(spent)
    pose, measure = (1000 * sorted(each)[count // 2] * 250 / len(take.shot.frame_range) for each in (posing, measuring))
    print(f"An agent, for 250 frames: posing {pose:.1f} ms, measuring {measure:.2f} ms ({measure / pose:.0%})")
    spent = min(timed(make_report, take, {}, measured, roles)[1] for _ in range(3))
    print(f"The report of {count} agents for 15 s: {spent:.3f} s ({spent / sum(posing):.1%} of posing)")


def simulation(count: int) -> None:
    take, simulating = timed(two_streams, count, 3)
    report, reporting = timed(make_report, take, {})
    print(f"{count:,} agents for 3 s: simulating {simulating:.1f} s, the report {reporting:.2f} s, {report['counts']}")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        spent = timed(write_report, report, take, "crowd", page)[1]
        print(f"Its page: {spent:.1f} s, {page.stat().st_size / 1e6:.2f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posed", type=int, default=300)
    parser.add_argument("--simulated", type=int, default=100_000)
    options = parser.parse_args()
    bake(options.posed)
    simulation(options.simulated)


if __name__ == "__main__":
    main()
