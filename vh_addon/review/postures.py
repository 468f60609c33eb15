"""Those who sit or lie, as the paths and the gestures tell it: on what, and through what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid, mannequin
from ..animation.cast.casting import AgentCasting
from ..animation.skills.sitting import seated_hips
from ..base.arrays import Flags, Floats, Ints
from ..behaviour.entries.stances import FALLING, SITTING
from ..character.mannequin import BUILDS
from ..shot.clock import STEP
from ..take.model import Take
from ..world.geometry.ground import drop_to_surface
from ..world.geometry.vertical_rays import expand_ranges
from .body_sizes import feet_of
from .colliders import UP, Colliders
from .findings import last_step
from .scene_faults import NOTHING, Cause, SceneFaults, faults_of

_MOST_CHECKS = 200_000  # at all who are down, where something in the scene moves
_CUSHION = 0.08  # metres that a seat may be off, up or down
# Metres behind the hip joints and to one side, at any of which a seat will do. They are uneven, to find any slats.
_BUTTOCKS = ((0.0, 0.0), (-0.1, 0.045), (0.08, -0.07), (0.04, 0.09), (-0.055, -0.025))
_ARMREST = 0.5  # metres above the seat's proper height, from which the real one is looked for
_LOWEST_SEAT = 0.1  # metres; what is lower is the floor
_LYING = np.linspace(0, 0.92, 12)  # fractions of the height, from the heels
_HIPS, _CHEST = 5, 8  # of those points
_BED = 0.55  # metres, of the highest thing that one can fall back onto
_OVERHEAD = 0.7  # of the height
_SLUMP = 0.22  # of the height, that the floor may drop away under a back
_KNEE = 0.27  # of the height
_LEAP = 0.4  # seconds


class PoseChecks(NamedTuple):
    """Rows of moments at which someone is looked at."""

    rows: Ints  # into the spans that they are of
    agents: Ints
    steps: Ints
    lasts: Ints  # the last step that each stands for


def checks_of(take: Take, agents: Ints, starts: Floats, ends: Floats, every: int) -> PoseChecks:
    """Through spans of seconds, as far as those lie in the shot and the agent is there."""
    firsts = np.ceil(np.maximum(starts, 0) / STEP - 1e-6).astype(int)
    lasts = np.minimum(ends / STEP - 1e-6, last_step(take)).astype(int) - (ends <= 0)
    rows, strides = expand_ranges(0 * firsts, (lasts - firsts) // every + 1)
    steps = firsts[rows] + every * strides
    checks = PoseChecks(rows, agents[rows], steps, np.minimum(steps + every - 1, lasts[rows]))
    return PoseChecks(*(column[take.present[steps, agents[rows]]] for column in checks))


def _down(
    take: Take, colliders: Colliders, judged: Flags, castings: Sequence[AgentCasting], skill: str, going_down: float
) -> tuple[PoseChecks, Floats]:
    """Return checks of those who are down, and the height that was asked of each one's seat."""
    spans = [
        (agent, each.start + going_down, each.end, each.numbers.get("seat", np.nan))
        for agent, gestures in take.gestures.items()
        if judged[agent] and (not castings or isinstance(castings[agent].variant.asset, Humanoid))
        for each in gestures
        if each.skill == skill
    ]
    agents, starts, ends, seats = np.reshape(spans, (-1, 4)).T
    steps = len(take.present)
    every = steps if colliders.hold_still else max(int((ends - starts).clip(0).sum() / STEP / _MOST_CHECKS), 2)
    checks = checks_of(take, agents.astype(int), starts, ends, every)
    return checks, seats[checks.rows]


def _backwards(take: Take, checks: PoseChecks) -> Floats:
    headings = take.headings[checks.steps, checks.agents].astype(np.float64)
    return -np.column_stack([np.cos(headings), np.sin(headings), 0 * headings])


def through(
    colliders: Colliders, checks: PoseChecks, lines: Floats, cause: Cause, heights: Floats, seated: bool
) -> SceneFaults:
    """`lines` is (checks, points, 3): a body, as a line through its middle."""
    count = lines.shape[1] - 1
    starts, ends = lines[:, :-1].reshape(-1, 3), lines[:, 1:].reshape(-1, 3)
    met = colliders.in_the_way(starts, ends, checks.steps.repeat(count), checks.agents.repeat(count), seated)
    objects = met.objects.reshape(-1, count)
    return _faults(checks, cause, objects[np.arange(len(objects)), (objects != NOTHING).argmax(axis=1)], heights)


def overhanging(checks: PoseChecks, afloat: Flags) -> SceneFaults:
    """Of those that are `afloat` for longer than a leap or a turn takes."""
    runs = np.cumsum(~afloat | (np.diff(checks.rows, prepend=-1) != 0))
    seconds = np.bincount(runs, afloat * (checks.lasts + 1 - checks.steps))[runs] * STEP
    _, agents, steps, lasts = (column[afloat & (seconds >= _LEAP)] for column in checks)
    return faults_of(Cause.OVERHANG, agents, steps, lasts, NOTHING)


def _faults(checks: PoseChecks, cause: Cause, objects: Ints, heights: Floats) -> SceneFaults:
    found = faults_of(cause, checks.agents, checks.steps, checks.lasts, objects, heights[checks.agents])
    return SceneFaults(*(column[objects != NOTHING] for column in found))


def lying(
    take: Take, colliders: Colliders, judged: Flags, heights: Floats, castings: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    checks, _ = _down(take, colliders, judged, castings, "fall", 0.6 * FALLING[0])
    if not len(checks.rows):
        return
    ground, rise, sizes = take.world.ground, max(take.world.limits.step, 0.2), heights[checks.agents]
    feet, lengths = feet_of(take, checks.steps, checks.agents), _backwards(take, checks) * sizes[:, None]
    hips = feet + _LYING[_HIPS] * lengths
    drop_to_surface(ground, _BED, hips)
    # It lies along stairs and slopes, so each point is set down from the height of the one before.
    line, is_on_a_bed = [feet], hips[:, 2:] > feet[:, 2:] + rise
    for number, fraction in enumerate(np.diff(_LYING), 1):
        line.append(line[-1] + fraction * lengths)
        drop_to_surface(ground, rise, line[-1])
        if number == _HIPS:
            line = [np.where(is_on_a_bed, hips, point) for point in line]
    points = np.stack(line, axis=1) + (rise + 0.01) * UP
    yield through(colliders, checks, points, Cause.LYING, heights, False)
    # A table top over it is passed on the way down.
    for low in points[:, _HIPS::3].swapaxes(0, 1):
        high = low + np.outer(np.maximum(feet[:, 2] + _OVERHEAD * sizes - low[:, 2], 0), UP)
        yield _faults(checks, Cause.LYING, colliders.in_still_set(low, high).objects, heights)
    # The head may hang over an edge, and the hips or the chest may span a gap.
    seat, chest, head = (colliders.bear(line[point], _SLUMP * sizes, checks.steps) for point in (_HIPS, _CHEST, -1))
    _, agents, steps, lasts = (column[~chest & ~(seat & head)] for column in checks)
    yield faults_of(Cause.FALLEN_OFF, agents, steps, lasts, NOTHING, heights[agents])


def sitting(
    take: Take, colliders: Colliders, judged: Flags, heights: Floats, castings: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    checks, asked = _down(take, colliders, judged, castings, "sit_down", SITTING[0])
    if not len(checks.rows):
        return
    backs, hips, flesh = _hips(checks.agents, asked, heights, castings).T
    feet, backwards = feet_of(take, checks.steps, checks.agents), _backwards(take, checks)
    under = feet + backs[:, None] * backwards
    chests = np.outer(hips + 0.2 * heights[checks.agents], UP)
    crowns = np.outer(hips + 0.44 * heights[checks.agents], UP)
    # A body is thicker than its line, so it may lean on a back rest.
    spine = under - 0.5 * flesh[:, None] * backwards
    line = np.stack([feet + chests, spine + chests, spine + crowns], axis=1)
    yield through(colliders, checks, line, Cause.SEATED, heights, True)
    # The thighs are taken as level, and clear of any seat that will do.
    laps = np.outer(np.maximum(hips + (_CUSHION + 0.01 - flesh).clip(0), _KNEE * heights[checks.agents]), UP)
    line = np.stack([feet + laps, spine + laps, spine + np.maximum(chests, laps)], axis=1)
    yield through(colliders, checks, line, Cause.LAP, heights, True)
    yield unseated(colliders, checks, under, backwards, hips - flesh, Cause.NO_SEAT)


def _hips(agents: Ints, asked: Floats, heights: Floats, castings: Sequence[AgentCasting]) -> Floats:
    """Rows of `seated_hips`, which is worked out once for those who are alike to a centimetre or two."""
    anyone, known = mannequin(next(iter(BUILDS))), {}
    found = np.empty((len(agents), 3))
    sizes, seats = (heights[agents] / 0.02).round().tolist(), np.nan_to_num(asked, nan=-1).round(2).tolist()
    for row, (agent, size, seat) in enumerate(zip(agents.tolist(), sizes, seats)):
        asset = castings[agent].variant.asset if castings else anyone
        if (key := (id(asset), size, seat)) not in known:
            assert isinstance(asset, Humanoid)
            body = asset.rig.body
            known[key] = seated_hips(body.scaled(0.02 * size / body.height), seat if seat >= 0 else np.nan)
        found[row] = known[key]
    return found


def unseated(
    colliders: Colliders, checks: PoseChecks, under: Floats, backwards: Floats, wanted: Floats, missing: Cause
) -> SceneFaults:
    """`under` is below the hips, at the height of the feet. `wanted` is the height above that of a seat that fits."""
    rises, length = np.outer(wanted + _ARMREST, UP), wanted + _ARMREST + _CUSHION
    spots = [under + behind * backwards + aside * np.cross(backwards, UP) for behind, aside in _BUTTOCKS]
    tried = [colliders.in_sight(spot + rises, spot - _CUSHION * UP, checks.steps) for spot in spots]
    seats = wanted + _ARMREST - np.array([met.fractions for met in tried]) * length
    best = np.abs(seats - wanted).argmin(axis=0), np.arange(len(wanted))
    wrong = np.abs(seats[best] - wanted) > _CUSHION
    for spot in spots:
        points = spot + np.outer(wanted - _CUSHION, UP)
        wrong[wrong] = ~colliders.may_hold(points[wrong], checks.steps[wrong])
    highest = np.where(np.isfinite(seats), seats, -1).argmax(axis=0), best[1]
    seat, objects = seats[highest], np.array([met.objects for met in tried])[highest]
    causes = np.select([seat > wanted, seat > _LOWEST_SEAT], [Cause.HIGH_SEAT, Cause.LOW_SEAT], missing)
    none = causes == missing
    objects, seat = np.where(none, NOTHING, objects), np.where(none, wanted, seat)
    found = causes, checks.agents, checks.steps, checks.lasts, objects, seat
    return SceneFaults(*(column[wrong] for column in found))
