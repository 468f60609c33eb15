"""The faults that show in the paths alone: overlaps, jams and jumps, and what the simulation itself noted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..behaviour.registry import entries
from ..crowd.avoidance.contact_table import PASS, make_table
from ..shot.clock import STEP
from ..take.model import Incident, Take
from ..take.records import TRAVELLING, WALKING
from .findings import Findings, episodes, frames_of, last_step, who
from .pairs import near_pairs

_STUCK = ((10.0, 0.3), (30.0, 1.5))  # seconds and metres: at a standstill, or pushed to and fro
_INSIDE = 0.3 / 0.44  # of the sum of two radii: people brush each other's room, but nearer than this their bodies meet
_SECOND = round(1 / STEP)
_MANY_AGENT_STEPS = 2_000_000  # beyond which overlaps are looked for on every third step
_LEAP = 0.25  # metres in one step, beyond the moves before and after it
_WORDS = {
    "failed": "{who} gives up on frame {frame}: {detail}. Remove the cause, or use `try`.",
    "stalled": "{who} gets no further from frame {frame}: {detail}",
    "cut_short": (
        "{who} is stopped short in a clip that starts on frame {frame}: {detail}. "
        "Give it room, turn it another way, or play the clip with `on_the_spot`."
    ),
    "unreachable": (
        "{who} makes for a target that it has no way to, and stands from frame {frame}. {cause}"
        "Open a way, move the target, or give it something else to do with `priority`."
    ),
}


def incidents(take: Take, noted: Iterable[Incident]) -> Iterator[Findings]:
    """Those of other kinds than `_WORDS` bring their own sentence, and count even if they lie outside the frames."""
    by_kind, last = defaultdict(list), take.shot.seconds + 0.5 / take.shot.frame_rate
    for incident in noted:
        if incident.kind not in _WORDS or incident.step * STEP <= last:
            by_kind[incident.kind].append(incident)
    for kind, alike in by_kind.items():
        agents, steps = np.array([(incident.agent, incident.step) for incident in alike]).T
        frames = frames_of(take, steps)
        yield Findings(kind, agents, np.tile(frames[:, None], 3), partial(_incident_message, take, alike, frames))


def _incident_message(take: Take, noted: Sequence[Incident], frames: Ints, row: int) -> str:
    kind, agent, _, detail = noted[row][:4]
    if kind not in _WORDS:
        return detail
    cause = f"{detail} " if detail else ""
    return _WORDS[kind].format(who=who(take, agent), detail=detail or "failed", cause=cause, frame=frames[row])


def overlaps(take: Take) -> Findings:
    """Find bodies inside each other. Ghosts, the hidden and those whom a contact rule lets pass are meant to."""
    groups = take.shot.groups
    radii = np.array([group.radius for group in groups])
    touching = radii[:, None] + radii
    solid = make_table(take.shot, take.world.movers).responses[:, : len(groups)] != PASS
    kinds = np.where(np.array([group.active and group.show for group in groups])[take.groups], take.groups, -1)
    every = 3 if take.present.size > _MANY_AGENT_STEPS else 1
    steps, later, earlier, fractions = near_pairs(take, kinds, _INSIDE * touching * solid, every)
    rows = episodes(earlier * len(kinds) + later, steps, -fractions, _SECOND // 2)
    worst, frames = rows[:, 1], frames_of(take, steps[rows])
    agents, others = earlier[worst], later[worst]
    depths = 100 * touching[take.groups[agents], take.groups[others]] * (1 - _INSIDE * fractions[worst])

    def describe(row: int) -> str:
        replayed = all(groups[take.groups[each[row]]].replay for each in (agents, others))
        remedy = "Correct their tracks, or lower" if replayed else "Give them more room, send fewer at once, or raise"
        return (
            f"{who(take, agents[row])} is {depths[row]:.0f} cm inside {who(take, others[row]).replace('A', 'a', 1)} "
            f"on frame {frames[row, 1]}. {remedy} their `radius`."
        )

    return Findings("overlap", agents, frames, describe, depths, "cm", 35, others)


def stuck(take: Take) -> Findings:
    """Find walkers who make no headway. All of a jam's frames are alike, so its first stands for it."""
    held = [rows for seconds, metres in _STUCK for rows in _held_up(take, seconds, metres)]
    agents, starts, ends = np.concatenate([np.empty((3, 0), int), *held], axis=1)
    # With agents far apart on one time line, a window that starts after all before it have ended is a new episode.
    order = np.lexsort((starts, agents))
    agents, starts, ends = agents[order], starts[order], ends[order]
    shift = agents * (len(take.states) + 1)
    begins = np.flatnonzero(starts + shift > np.append(-1, np.maximum.accumulate(ends + shift))[:-1])
    agents, starts, ends = agents[begins], starts[begins], np.maximum.reduceat(ends, begins)
    frames, lengths = frames_of(take, np.column_stack([starts, starts, ends])), (ends - starts) * STEP

    def describe(row: int) -> str:
        controllers = take.shot.groups[take.groups[agents[row]]].controllers
        message = (
            f"{who(take, agents[row])} makes no headway for {lengths[row]:.0f} s "
            f"from frame {frames[row, 0]}. Widen the way or the goal, or send fewer people."
        )
        if vetoing := [each.entry for each in controllers if entries("controller")[each.entry].vetoes]:
            message += (
                f" Or its controller `{vetoing[0]}` refuses the step: routes do not go round what a controller "
                "refuses, as they do round ground that costs `never`."
            )
        return message

    return Findings("stuck", agents, frames, describe, lengths, "s", 15)


def _held_up(take: Take, seconds: float, metres: float) -> Iterator[Ints]:
    """Columns of (agent, first step, last step) in which a walker stays within `metres`, unless its queue moves."""
    places = [group.goal or group.do for group in take.shot.groups]
    goals = np.array([places.index(place) for place in places])[take.groups]
    each_second, span = slice(0, last_step(take) + 1, _SECOND), round(seconds)
    points, walks = take.positions[each_second, :, :2], take.states[each_second] == WALKING
    for second in range(len(points) - span):
        window = slice(second, second + span + 1)
        walking = walks[window].all(axis=0)
        moving_queue = np.bincount(goals[walks[second] & ~walking], minlength=len(places)) > 0
        near = np.abs(points[second + span, :, 0] - points[second, :, 0]) < metres
        agents = np.flatnonzero(walking & near & ~moving_queue[goals])
        agents = agents[np.ptp(points[window, agents], axis=0).max(axis=1) < metres]
        agents = agents[take.present[each_second][window, agents].all(axis=0)]
        yield np.stack(np.broadcast_arrays(agents, second * _SECOND, (second + span) * _SECOND))


def _travels(take: Take, agent: int, step: int) -> bool:
    """Whether a clip carries the agent, which may set off or stop at once."""
    plays = (play for play in take.plays.get(agent, ()) if play.use == TRAVELLING)
    return any(play.start <= step * STEP <= play.end + 2 * STEP for play in plays)


def leaps(take: Take, unposed: Flags) -> Findings:
    """Pops of the whole body, for the agents whose poses do not tell of them."""
    found: list[tuple[Ints, Ints, Floats]] = []
    watched, points = unposed & take.shows, take.positions
    at_once, last = max(200_000 // len(watched), 1), last_step(take)
    for first in range(0, last if watched.any() else 0, at_once):
        stop = min(first + at_once, last)
        # The first test is of all agents, so it is one pass over memory as it lies.
        far = np.flatnonzero(np.abs(points[first + 1 : stop + 1] - points[first:stop]) > _LEAP / 2**0.5)
        steps, agents = np.divmod(np.unique(far[far % 3 < 2] // 3) + first * len(watched), len(watched))
        around = (steps[:, None] + np.arange(-1, 3)).clip(0, len(points) - 1), agents[:, None]
        there = take.present[around]
        moves = np.linalg.norm(np.diff(points[around][..., :2], axis=1), axis=2)
        beside = np.where(there[:, [0, 3]] & (around[0][:, [0, 3]] != around[0][:, 1:3]), moves[:, ::2], np.inf)
        sizes = moves[:, 1] - beside.min(axis=1)
        leapt = (sizes > _LEAP) & there[:, 1:3].all(axis=1) & watched[agents]
        found.append((agents[leapt], steps[leapt] + 1, 100.0 * sizes[leapt]))
    agents, steps, sizes = map(np.concatenate, zip((np.empty(0, int),) * 3, *found))
    meant = np.array([_travels(take, *pair) for pair in zip(agents.tolist(), steps.tolist())], np.bool_)
    agents, steps, sizes = agents[~meant], steps[~meant], sizes[~meant]
    rows = episodes(agents, steps, sizes, _SECOND // 2)
    agents, sizes, frames = agents[rows[:, 1]], sizes[rows[:, 1]], frames_of(take, steps[rows])

    def describe(row: int) -> str:
        return (
            f"{who(take, agents[row])} jumps {sizes[row]:.0f} cm on frame {frames[row, 1]}. "
            "Smooth its track there, or keep it out of the way of fast objects."
        )

    return Findings("pop", agents, frames, describe, sizes, "cm", 30)
