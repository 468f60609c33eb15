"""Neighbours who look alike and move alike: what gives a crowd away as copies."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, looks_of, variant_numbers
from ..animation.cast.lookalikes import BESIDE, IN_STEP, SAME_HEIGHT
from ..base.arrays import Floats, Ints
from ..shot.clock import STEP
from ..take.model import Take
from .findings import Findings, episodes, frames_of, who
from .measuring import Measures
from .pairs import near_pairs

_LONG_ENOUGH = 3.0  # seconds
_ON_THE_SPOT = 0.5  # metres
_EVERY = 10  # steps
_SAME_WAY = np.cos(np.radians(30))


def lookalikes(take: Take, castings: Sequence[AgentCasting], measured: Mapping[int, Measures]) -> Findings:
    bodies, clips = [casting.variant for casting in castings], [casting.clips for casting in castings]
    looks = looks_of(take, [casting.character for casting in castings], variant_numbers(bodies, clips))
    steps, later, earlier, fractions = near_pairs(take, np.where(take.shows, looks, -1), BESIDE, _EVERY)
    scales = np.array([casting.style.scale for casting in castings])
    alike = np.cos(take.headings[steps, later] - take.headings[steps, earlier]) > _SAME_WAY
    alike &= np.abs(scales[later] / scales[earlier] - 1) < SAME_HEIGHT
    steps, later, earlier, fractions = steps[alike], later[alike], earlier[alike], fractions[alike]
    rows = episodes(earlier * len(castings) + later, steps, -fractions, _EVERY)
    rows = rows[(steps[rows[:, 2]] - steps[rows[:, 0]]) * STEP >= _LONG_ENOUGH]
    agents, others, frames = earlier[rows[:, 0]], later[rows[:, 0]], frames_of(take, steps[rows])

    variations, fps = np.array([casting.style.variation for casting in castings]), take.shot.frame_rate
    # Those who stand, and those with no poses of their own, are told apart only by where their loops start.
    frames[np.abs((variations[agents] - variations[others] + 0.5) % 1 - 0.5) > IN_STEP, 2] = -1
    travel = take.positions[steps[rows[:, 2]], agents] - take.positions[steps[rows[:, 0]], agents]
    stands = np.hypot(travel[:, 0], travel[:, 1]) < _ON_THE_SPOT
    frames[stands & np.array([not _loops(castings[agent]) for agent in agents.tolist()], bool), 2] = -1
    for row in np.flatnonzero(np.isin(agents, list(measured)) & np.isin(others, list(measured))).tolist():
        first, _, last = frames_of(take, steps[rows[row]])
        own, other = (np.array(measured[int(each[row])]["strides"]) for each in (agents, others))
        if len(own := own[(own >= first) & (own <= last)]) > 1:
            frames[row] = _in_step(own, other)
    lengths = (frames[:, 2] - frames[:, 0]) / fps
    kept = lengths >= _LONG_ENOUGH
    agents, others, frames, lengths = agents[kept], others[kept], frames[kept], lengths[kept]

    def describe(row: int) -> str:
        return (
            f"{who(take, agents[row])} looks and moves like its neighbour, agent {others[row]}, "
            f"for {lengths[row]:.0f} s around frame {frames[row, 1]}. "
            "Add characters, materials or clips, widen `height` or `speed`, or try another seed."
        )

    return Findings("twins", agents, frames, describe, lengths, "s", 30, others)


def _loops(casting: AgentCasting) -> bool:
    """Whether it stands by a loop. A person with no idle clip has postures of its own."""
    return not isinstance(casting.variant.asset, Humanoid) or any(each.clip.role == "idle" for each in casting.clips)


def _in_step(own: Floats, other: Floats) -> Ints:
    """The first, middle and last frame of the longest run of strides that the other matches."""
    offsets = np.abs(own[:, None] - other).min(axis=1, initial=np.inf)
    matched = np.flatnonzero(offsets < IN_STEP * np.median(np.diff(own)))
    runs = own[matched[episodes(0 * matched, matched, 0.0 * matched, 1)]]
    first, _, last = max(runs.tolist(), key=lambda run: run[2] - run[0], default=(0, 0, 0))
    return np.rint([first, (first + last) / 2, last]).astype(int)
