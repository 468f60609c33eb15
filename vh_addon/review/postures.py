"""Those who sit or lie, as the paths and the gestures tell it: on what, and through what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid, mannequin
from ..animation.cast.casting import AgentCasting
from ..animation.skills.stances import seated_hips
from ..base.arrays import Flags, Floats, Ints
from ..character.mannequin import BUILDS
from ..crowd.activities.postures import FALLING, SITTING
from ..shot.clock import STEP
from ..take.model import Take
from ..world.geometry.ground import drop_to_surface
from .body_sizes import feet_of
from .findings import last_step
from .scene_faults import NOTHING, SceneFaults, Trouble, spells_of
from .solids import UP, Colliders

_MOST_LOOKS = 200_000  # at all who are down, where something in the scene moves
_CUSHION = 0.08  # metres that a seat may be off, up or down
# Metres behind the hip joints and to one side, at any of which a seat will do. They are uneven, to find any slats.
_BUTTOCKS = ((0.0, 0.0), (-0.1, 0.045), (0.08, -0.07), (0.04, 0.09), (-0.055, -0.025))
_ARMREST = 0.5  # metres above the seat's proper height, from which the real one is looked for
_LOWEST_SEAT = 0.1  # metres; what is lower is the floor
_LYING = np.linspace(0, 0.92, 12)  # shares of the height, from the heels
_HIPS, _CHEST = 5, 8  # of those points
_BED = 0.55  # metres, of the highest thing that one can fall back onto
_OVERHEAD = 0.7  # of the height
_SLUMP = 0.22  # of the height, that the floor may drop away under a back
_KNEE = 0.27  # of the height
_LEAP = 0.4  # seconds


class Looks(NamedTuple):
    """Rows of moments at which someone is looked at."""

    rows: Ints  # into the spans that they are of
    agents: Ints
    steps: Ints
    lasts: Ints  # the last step that each stands for


def looks_at(take: Take, agents: Ints, starts: Floats, ends: Floats, every: int) -> Looks:
    """Through spans of seconds, as far as those lie in the shot and the agent is there."""
    firsts = np.ceil(np.maximum(starts, 0) / STEP - 1e-6).astype(int)
    lasts = np.minimum(ends / STEP - 1e-6, last_step(take)).astype(int) - (ends <= 0)
    counts = np.maximum((lasts - firsts) // every + 1, 0)
    rows = np.repeat(np.arange(len(agents)), counts)
    steps = firsts[rows] + every * (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows])
    looks = Looks(rows, agents[rows], steps, np.minimum(steps + every - 1, lasts[rows]))
    return Looks(*(column[take.present[steps, agents[rows]]] for column in looks))


def _down(
    take: Take, solids: Colliders, judged: Flags, roles: Sequence[AgentCasting], skill: str, going_down: float
) -> tuple[Looks, Floats]:
    """Looks at those who are down, and the height that was asked of each one's seat."""
    spans = [
        (agent, each.start + going_down, each.end, each.numbers.get("seat", np.nan))
        for agent, gestures in take.gestures.items()
        if judged[agent] and (not roles or isinstance(roles[agent].variant.asset, Humanoid))
        for each in gestures
        if each.skill == skill
    ]
    agents, starts, ends, seats = np.reshape(spans, (-1, 4)).T
    steps = len(take.present)
    every = steps if solids.hold_still else max(int((ends - starts).clip(0).sum() / STEP / _MOST_LOOKS), 2)
    looks = looks_at(take, agents.astype(int), starts, ends, every)
    return looks, seats[looks.rows]


def _backwards(take: Take, looks: Looks) -> Floats:
    headings = take.headings[looks.steps, looks.agents].astype(np.float64)
    return -np.column_stack([np.cos(headings), np.sin(headings), 0 * headings])


def through(
    solids: Colliders, looks: Looks, lines: Floats, trouble: Trouble, heights: Floats, seated: bool
) -> SceneFaults:
    """`lines` is (looks, points, 3): a body, as a line through its middle."""
    count = lines.shape[1] - 1
    starts, ends = lines[:, :-1].reshape(-1, 3), lines[:, 1:].reshape(-1, 3)
    met = solids.in_the_way(starts, ends, looks.steps.repeat(count), looks.agents.repeat(count), seated)
    objects = met.objects.reshape(-1, count)
    return _spells(looks, trouble, objects[np.arange(len(objects)), (objects != NOTHING).argmax(axis=1)], heights)


def overhanging(looks: Looks, afloat: Flags) -> SceneFaults:
    """Of those that are `afloat` for longer than a leap or a turn takes."""
    runs = np.cumsum(~afloat | (np.diff(looks.rows, prepend=-1) != 0))
    seconds = np.bincount(runs, afloat * (looks.lasts + 1 - looks.steps))[runs] * STEP
    _, agents, steps, lasts = (column[afloat & (seconds >= _LEAP)] for column in looks)
    return spells_of(Trouble.OVERHANG, agents, steps, lasts, NOTHING)


def _spells(looks: Looks, trouble: Trouble, objects: Ints, heights: Floats) -> SceneFaults:
    found = spells_of(trouble, looks.agents, looks.steps, looks.lasts, objects, heights[looks.agents])
    return SceneFaults(*(column[objects != NOTHING] for column in found))


def lying(
    take: Take, solids: Colliders, judged: Flags, heights: Floats, roles: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    looks, _ = _down(take, solids, judged, roles, "fall", 0.6 * FALLING[0])
    if not len(looks.rows):
        return
    ground, rise, sizes = take.world.ground, max(take.world.limits.step, 0.2), heights[looks.agents]
    feet, lengths = feet_of(take, looks.steps, looks.agents), _backwards(take, looks) * sizes[:, None]
    hips = feet + _LYING[_HIPS] * lengths
    drop_to_surface(ground, _BED, hips)
    # It lies along stairs and slopes, so each point is set down from the height of the one before.
    line, is_on_a_bed = [feet], hips[:, 2:] > feet[:, 2:] + rise
    for number, share in enumerate(np.diff(_LYING), 1):
        line.append(line[-1] + share * lengths)
        drop_to_surface(ground, rise, line[-1])
        if number == _HIPS:
            line = [np.where(is_on_a_bed, hips, point) for point in line]
    points = np.stack(line, axis=1) + (rise + 0.01) * UP
    yield through(solids, looks, points, Trouble.LYING, heights, False)
    # A table top over it is passed on the way down.
    for low in points[:, _HIPS::3].swapaxes(0, 1):
        high = low + np.outer(np.maximum(feet[:, 2] + _OVERHEAD * sizes - low[:, 2], 0), UP)
        yield _spells(looks, Trouble.LYING, solids.in_still_set(low, high).objects, heights)
    # The head may hang over an edge, and the hips or the chest may span a gap.
    seat, chest, head = (solids.bear(line[point], _SLUMP * sizes, looks.steps) for point in (_HIPS, _CHEST, -1))
    _, agents, steps, lasts = (column[~chest & ~(seat & head)] for column in looks)
    yield spells_of(Trouble.FALLEN_OFF, agents, steps, lasts, NOTHING, heights[agents])


def sitting(
    take: Take, solids: Colliders, judged: Flags, heights: Floats, roles: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    looks, asked = _down(take, solids, judged, roles, "sit_down", SITTING[0])
    if not len(looks.rows):
        return
    backs, hips, flesh = _hips(looks.agents, asked, heights, roles).T
    feet, backwards = feet_of(take, looks.steps, looks.agents), _backwards(take, looks)
    under = feet + backs[:, None] * backwards
    chests = np.outer(hips + 0.2 * heights[looks.agents], UP)
    crowns = np.outer(hips + 0.44 * heights[looks.agents], UP)
    # A body is thicker than its line, so it may lean on a back rest.
    spine = under - 0.5 * flesh[:, None] * backwards
    line = np.stack([feet + chests, spine + chests, spine + crowns], axis=1)
    yield through(solids, looks, line, Trouble.SEATED, heights, True)
    # The thighs are taken as level, and clear of any seat that will do.
    laps = np.outer(np.maximum(hips + (_CUSHION + 0.01 - flesh).clip(0), _KNEE * heights[looks.agents]), UP)
    line = np.stack([feet + laps, spine + laps, spine + np.maximum(chests, laps)], axis=1)
    yield through(solids, looks, line, Trouble.LAP, heights, True)
    yield unseated(solids, looks, under, backwards, hips - flesh, Trouble.NO_SEAT)


def _hips(agents: Ints, asked: Floats, heights: Floats, roles: Sequence[AgentCasting]) -> Floats:
    """Rows of `seated_hips`, which is worked out once for those who are alike to a centimetre or two."""
    anyone, known = mannequin(next(iter(BUILDS))), {}
    found = np.empty((len(agents), 3))
    sizes, seats = (heights[agents] / 0.02).round().tolist(), np.nan_to_num(asked, nan=-1).round(2).tolist()
    for row, (agent, size, seat) in enumerate(zip(agents.tolist(), sizes, seats)):
        actor = roles[agent].variant.asset if roles else anyone
        if (key := (id(actor), size, seat)) not in known:
            assert isinstance(actor, Humanoid)
            body = actor.rig.body
            known[key] = seated_hips(body.scaled(0.02 * size / body.height), seat if seat >= 0 else np.nan)
        found[row] = known[key]
    return found


def unseated(
    solids: Colliders, looks: Looks, under: Floats, backwards: Floats, wanted: Floats, missing: Trouble
) -> SceneFaults:
    """`under` is below the hips, at the height of the feet. `wanted` is the height above that of a seat that fits."""
    rises, length = np.outer(wanted + _ARMREST, UP), wanted + _ARMREST + _CUSHION
    spots = [under + behind * backwards + aside * np.cross(backwards, UP) for behind, aside in _BUTTOCKS]
    tried = [solids.in_sight(spot + rises, spot - _CUSHION * UP, looks.steps) for spot in spots]
    seats = wanted + _ARMREST - np.array([met.shares for met in tried]) * length
    best = np.abs(seats - wanted).argmin(axis=0), np.arange(len(wanted))
    wrong = np.abs(seats[best] - wanted) > _CUSHION
    for spot in spots:
        points = spot + np.outer(wanted - _CUSHION, UP)
        wrong[wrong] = ~solids.may_hold(points[wrong], looks.steps[wrong])
    highest = np.where(np.isfinite(seats), seats, -1).argmax(axis=0), best[1]
    seat, objects = seats[highest], np.array([met.objects for met in tried])[highest]
    troubles = np.select([seat > wanted, seat > _LOWEST_SEAT], [Trouble.HIGH_SEAT, Trouble.LOW_SEAT], missing)
    none = troubles == missing
    objects, seat = np.where(none, NOTHING, objects), np.where(none, wanted, seat)
    return SceneFaults(*(column[wrong] for column in (troubles, looks.agents, looks.steps, looks.lasts, objects, seat)))
