"""The whole shot's foot figures, from tallies that each agent keeps for itself and that add up."""

from collections.abc import Iterable
from typing import TypedDict

import numpy as np

from ..base.arrays import Floats
from .report_format import Feet

TOUCH = 0.02  # metres; a point of a sole that is nearer the ground than this is on it
_LEAST, _RATIO, _BINS = 1e-4, 1.1, 160  # each bin of a histogram is this much wider than the one before


class Tally(TypedDict):
    slide: float  # the sum of `slides`
    slides: list[list[int]]  # bins, and how many frames are in each
    sinks: list[list[int]]
    airborne: int  # frames


def tally(slides: Floats, clearances: Floats) -> Tally:
    """From the speed of the stillest point on the ground on each frame that has one, and the lowest point's height."""
    return Tally(
        slide=round(float(slides.sum()), 5),
        slides=_histogram(slides),
        sinks=_histogram(-clearances),
        airborne=int((clearances > TOUCH).sum()),
    )


def _histogram(values: Floats) -> list[list[int]]:
    bins = np.rint(np.log(np.maximum(values / _LEAST, 1)) / np.log(_RATIO))
    counts = np.bincount(bins.clip(0, _BINS - 1).astype(int))
    return [np.flatnonzero(counts).tolist(), counts[counts > 0].tolist()]


def foot_figures(tallies: list[Tally]) -> Feet:
    slides, sinks = _merged(each["slides"] for each in tallies), _merged(each["sinks"] for each in tallies)
    rests = bool(slides.any())
    return Feet(
        slide_cm_s=round(100 * sum(each["slide"] for each in tallies) / float(slides.sum()), 2) if rests else None,
        slide_p99_cm_s=_p99_cm(slides) if rests else None,
        sink_p99_cm=_p99_cm(sinks),
        airborne_pct=round(100 * sum(each["airborne"] for each in tallies) / max(float(sinks.sum()), 1), 2),
    )


def _merged(histograms: Iterable[list[list[int]]]) -> Floats:
    bins, counts = np.hstack([np.empty((2, 0)), *histograms])
    return np.bincount(bins.astype(int), counts, _BINS).astype(float)


def _p99_cm(counts: Floats) -> float:
    at = int(np.searchsorted(np.cumsum(counts), 0.99 * counts.sum()))
    return round(100 * _LEAST * _RATIO**at, 2) if at else 0.0
