"""What the page shows, sampled so that its size has a bound whatever the crowd's."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...preview.colours import Colouring, palette
from ...shot.clock import STEP
from ...take.model import Take
from ..findings import last_step, name_of
from ..report_format import Report
from .storeys import Storeys, picture

_MOST_TRACED = 400  # besides those with a listed problem
_MOST_POINTS = 120_000  # of all the paths
_MOST_SAMPLES, _MOST_CENSUSES = 1200, 150  # moments at which the traced are placed, and at which everyone is counted
_SQUARE, _MOST_SQUARES = 0.25, 400  # of the density map: metres, and how many along a side
_HEAT = np.array(
    [(60, 30, 130, 0), (110, 40, 150, 190), (205, 65, 110, 235), (250, 150, 50, 255), (252, 245, 170, 255)]
)


def page_contents(report: Report, take: Take) -> dict[str, object]:
    """Return the data that the page's script draws. Paths and walls are in centimetres from the plan's low corner."""
    shot, everyone, colouring = take.shot, np.arange(len(take.groups)), Colouring(take, by_state=True)
    named = [agent for each in report["problems"] for agent in (each["agent"], each["other"]) if agent is not None]
    traced = np.union1d(everyone[:: -(-len(everyone) // _MOST_TRACED)], [agent for agent in named if agent >= 0])
    traced = traced.astype(int)
    samples, censuses = _moments(take, min(_MOST_POINTS // len(traced), _MOST_SAMPLES)), _moments(take, _MOST_CENSUSES)
    points, there = take.positions[np.ix_(samples, traced)].astype(np.float64), take.present[np.ix_(samples, traced)]
    storeys = Storeys(take, points[there] if there.any() else np.nan_to_num(points[0]))
    states = np.where(there, [colouring.keys(step, traced) for step in samples.tolist()], -1)
    places = np.rint(100 * np.where(there[..., None], points[..., :2] - storeys.low, 0)).astype(int)
    levels, corner = np.where(there, storeys.of(points[..., 2]), 0), storeys.low + take.world.origin[:2]
    counted = (colouring.keys(step, np.flatnonzero(take.present[step])) for step in censuses.tolist())
    counts = [np.bincount(keys, minlength=len(colouring.names)) for keys in counted]
    maps, densest = _densities(take, storeys, censuses)
    return {
        "report": report,
        "frames": [shot.frame_range[0], shot.frame_range[-1]],
        "fps": shot.frame_rate,
        "hasCamera": take.world.scenery.view is not None,
        "corner": corner.tolist(),
        "size": (storeys.high - storeys.low).tolist(),
        "cuts": (storeys.cuts + take.world.origin[2]).tolist(),
        "storeys": [drawing | {"density": image} for drawing, image in zip(storeys.drawings(), maps)],
        "densest": densest,
        "heat": _HEAT.tolist(),
        "groups": _legend([group.name for group in shot.groups], palette(len(shot.groups))),
        "states": _legend(colouring.names, colouring.palette),
        "censuses": _frames(take, censuses),
        "counts": np.transpose(counts).tolist(),
        "samples": _frames(take, samples),
        "agents": [
            {
                "id": agent,
                "name": name_of(take, agent),
                "group": int(take.groups[agent]),
                "moves": np.diff(places[:, row], axis=0, prepend=0).ravel().tolist(),  # in centimetres
                "states": _runs(states[:, row]),
                "storeys": _runs(levels[:, row]),
            }
            for row, agent in enumerate(traced.tolist())
        ],
    }


def _moments(take: Take, most: int) -> Ints:
    return np.unique(np.linspace(0, last_step(take), max(most, 2)).round().astype(int))


def _frames(take: Take, steps: Ints) -> list[float]:
    return (take.shot.frame_range.start + steps * STEP * take.shot.frame_rate).round(2).tolist()


def _legend(names: list[str], colours: Floats) -> list[dict[str, str]]:
    codes = np.rint(255 * colours[:, :3]).astype(np.uint8)
    return [{"name": name, "colour": f"#{code.tobytes().hex()}"} for name, code in zip(names, codes)]


def _runs(values: Ints) -> list[list[int]]:
    """(sample, value) at each change."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return np.column_stack([starts, values[starts]]).tolist()


def _densities(take: Take, storeys: Storeys, steps: Ints) -> tuple[list[dict[str, object]], float]:
    """For each storey, a picture of the mean number of people in a square metre; and the most that any shows."""
    square = max(_SQUARE, float((storeys.high - storeys.low).max()) / _MOST_SQUARES)
    columns, rows = ((storeys.high - storeys.low) / square).astype(int) + 1
    totals = np.zeros((len(storeys.cuts) + 1, rows, columns))
    for step in steps.tolist():
        points = take.positions[step, take.present[step]]
        column, row = np.floor((points[:, :2] - storeys.low) / square).astype(int).T
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        squares = (storeys.of(points[:, 2]) * rows + row) * columns + column
        np.add.at(totals.reshape(-1), squares[inside], 1.0)
    for axis in (1, 2) * max(round(2 * (0.4 / square) ** 2), 1):  # each person is spread over about a square metre
        padded = np.pad(totals.swapaxes(0, axis), ((1, 1), (0, 0), (0, 0)), mode="edge")
        totals = ((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4).swapaxes(0, axis)
    totals /= len(steps) * square**2
    densest = float(totals.max()) or 1.0
    fractions = np.linspace(0, len(_HEAT) - 1, 64)
    colours = np.transpose([np.interp(fractions, np.arange(len(_HEAT)), channel) for channel in _HEAT.T])
    images = np.rint(np.sqrt(totals / densest) * (len(colours) - 1)).astype(int)
    return [picture(image, colours, square) for image in images], densest
