"""Five laboratory experiments beside our shots of them, both measured by PedPy: python -m benchmarks.realism [SHARED]

Exits with 1 if a figure is more than 15% off, or if no lanes form. Either is marked "!".
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pedpy
from matplotlib.figure import Figure

from tests.support.experiments import EXPERIMENTS, Experiment, lane_order, shuffled
from vh_addon.base.arrays import Floats
from vh_addon.base.progress import finish
from vh_addon.formats.trajectories import write_trajectories

TOLERANCE = 0.15
LEAST_ORDER = 0.3  # above the shuffled baseline
BOTTLENECK, COUNTER_FLOW = "bottleneck", "counter-flow"
RECORDED, OURS = "#555555", "#d9541e"


class Measures(NamedTuple):
    paths: pd.DataFrame
    crossings: Floats  # seconds, in order
    flow: float
    moments: pd.DataFrame  # each frame's density and speed, while the flow is steady and the area is not empty
    inside: pd.DataFrame  # who is in the area, once a second in that time


def recorded(data: Path, experiment: Experiment) -> pedpy.TrajectoryData:
    rows = pd.DataFrame(np.loadtxt(data / experiment.recording)[:, :4], columns=["id", "frame", "x", "y"])
    rows[["x", "y"]] *= experiment.unit
    return pedpy.TrajectoryData(data=rows.astype({"id": int, "frame": int}), frame_rate=experiment.fps)


def simulated(experiment: Experiment, seed: int) -> pedpy.TrajectoryData:
    take = experiment.play(seed).take
    with tempfile.TemporaryDirectory() as scratch:
        finish(write_trajectories(take, Path(scratch) / "paths.csv"))
        rows = pd.read_csv(Path(scratch) / "paths.csv", usecols=["id", "frame", "x", "y"])
    return pedpy.TrajectoryData(data=rows, frame_rate=take.shot.frame_rate)


def measure(paths: pedpy.TrajectoryData, experiment: Experiment) -> Measures:
    """The flow counts as steady from when a fifth have crossed the line until four fifths have."""
    left, near, right, far = experiment.area
    area = pedpy.MeasurementArea([(left, near), (right, near), (right, far), (left, far)])
    crossed = pedpy.compute_n_t(traj_data=paths, measurement_line=pedpy.MeasurementLine(experiment.line))[1]
    frames = np.sort(crossed.frame.to_numpy())
    first, last = len(frames) // 5, 4 * len(frames) // 5
    speeds = pedpy.compute_individual_speed(
        traj_data=paths, frame_step=5, speed_calculation=pedpy.SpeedCalculation.BORDER_SINGLE_SIDED
    )
    density = pedpy.compute_classic_density(traj_data=paths, measurement_area=area)
    speed = pedpy.compute_mean_speed_per_frame(traj_data=paths, individual_speed=speeds, measurement_area=area)
    moments = _by_frame(density).join(_by_frame(speed)).loc[frames[first] : frames[last]]
    rows = pd.DataFrame(paths.data[["id", "frame", "x", "y"]]).sort_values("frame")
    rows["time"] = rows.frame / paths.frame_rate
    rows["way"] = np.sign(rows.groupby("id").x.transform("last") - rows.groupby("id").x.transform("first"))
    inside = rows.x.between(left, right) & rows.y.between(near, far) & rows.frame.isin(moments.index)
    return Measures(
        rows,
        frames / paths.frame_rate,
        (last - first) / (frames[last] - frames[first]) * paths.frame_rate,
        moments[moments.density > 0],
        rows[inside & (rows.frame % round(paths.frame_rate) == 0)],
    )


def _by_frame(table: pd.DataFrame) -> pd.DataFrame:
    """Versions of PedPy differ in whether the frame is the index or a column."""
    table = pd.DataFrame(table)
    return table.set_index("frame") if "frame" in table.columns else table


def mean_speed(moments: pd.DataFrame) -> float:
    """Over people, not over frames."""
    return float(np.average(moments.speed, weights=moments.density)) if len(moments) else np.nan


def lanes(run: Measures) -> tuple[float, float]:
    """The order of the lanes, and what it is by chance."""
    frames, points, ways = (run.inside[columns].to_numpy() for columns in ("frame", ["x", "y"], "way"))
    return lane_order(frames, points, ways), lane_order(frames, points, shuffled(frames, ways))


def compared(real: float, ours: list[float], judged: bool) -> str:
    off = np.mean(ours) / real - 1
    spread = f" ± {np.std(ours):.2f}" if len(ours) > 1 else ""
    return f"{real:.2f} → {np.mean(ours):.2f}{spread} ({off:+.0%}){' !' * (judged and not abs(off) <= TOLERANCE)}"


def row_of(name: str, real: Measures, runs: list[Measures]) -> list[str]:
    density, speed, corridor = real.moments.density.mean(), mean_speed(real.moments), name != BOTTLENECK
    pooled = pd.concat([run.moments for run in runs])
    alike = pooled[(pooled.density / density - 1).abs() <= 0.1]
    return [
        name,
        compared(real.flow, [run.flow for run in runs], True),
        compared(density, [run.moments.density.mean() for run in runs], False),
        compared(speed, [mean_speed(run.moments) for run in runs], corridor),
        compared(speed, [mean_speed(alike)], True) if corridor else "",
    ]


def plot(results: dict[str, tuple[Measures, list[Measures]]], path: Path) -> None:
    figure = Figure(figsize=(9, 5.6), layout="constrained")
    (passing, slowing), streams = figure.subplots(2, 2, height_ratios=(3, 2))
    real, runs = results[BOTTLENECK]
    for run in (*runs, real):
        passing.plot(run.crossings, np.arange(len(run.crossings)) + 1, color=RECORDED if run is real else OURS, lw=1.2)
    passing.set(title="Through the 0.5 m bottleneck", xlabel="seconds", ylabel="people")
    for (name, (real, runs)), marker in zip(list(results.items())[1:], "os^x"):
        for moments, colour in ((real.moments, RECORDED), (pd.concat([run.moments for run in runs]), OURS)):
            means = moments.groupby("density").speed.mean()[moments.density.value_counts(normalize=True) > 0.03]
            label = name if colour == RECORDED else None
            slowing.plot(means.index, means, marker=marker, color=colour, lw=0.8, ms=4, label=label)
    slowing.set(title="Speed in the corridors", xlabel="people per m²", ylabel="m/s", ylim=(0, 1.6))
    slowing.legend(loc="lower left", frameon=False)
    real, runs = results[COUNTER_FLOW]
    for axes, run, title in zip(streams, (real, runs[0]), ("recorded", "ours")):
        start = np.median(run.crossings)
        for _, walk in run.paths[run.paths.time.between(start, start + 6)].groupby("id"):
            axes.plot(walk.x, walk.y, color="#1f6fb4" if walk.way.iloc[0] > 0 else "#e0a100", lw=0.9)
        axes.set(title=f"Six seconds of counter-flow, {title}", xlim=(-5, 4.4), ylim=(0, 4), aspect=1)
    figure.suptitle("Grey is recorded, and red is ours", fontsize=10)
    figure.savefig(path, dpi=80)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/")
    parser.add_argument("--seeds", type=int, nargs="+", default=[10, 11, 12])
    parser.add_argument("--plot", type=Path, help="a picture to write")
    options = parser.parse_args()
    data = options.shared / "data" / "trajectories"
    if not data.is_dir():
        parser.error(f"{data} was not found")
    results = {
        name: (measure(recorded(data, each), each), [measure(simulated(each, seed), each) for seed in options.seeds])
        for name, each in EXPERIMENTS.items()
    }
    rows = [row_of(name, *result) for name, result in results.items()]
    print_table(["experiment", "flow, people/s", "density, /m²", "speed, m/s", "speed at the recorded density"], rows)
    real, runs = results[COUNTER_FLOW]
    orders = np.array([lanes(run) for run in runs])
    mixed = (orders[:, 0] - orders[:, 1]).min() < LEAST_ORDER
    ours = [f"{column.mean():.2f} ± {column.std():.2f}{' !' * bool(mixed)}" for column in orders.T]
    print()
    print_table(["lanes", "order", "shuffled"], [["recorded", *(f"{one:.2f}" for one in lanes(real))], ["ours", *ours]])
    if options.plot:
        plot(results, options.plot)
    return int(mixed or any(cell.endswith("!") for row in rows for cell in row))


if __name__ == "__main__":
    sys.exit(main())
