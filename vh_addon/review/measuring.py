"""What one agent's keys show. The result depends on no other agent and no camera, so it is kept with the keys."""

from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

import numpy as np

from ..animation.cast.assets import Humanoid, height_of
from ..animation.cast.casting import AgentCasting
from ..animation.clips.bend_distribution import with_shared_bends, with_true_hinges
from ..animation.hands.hand_layer import Miss
from ..animation.layers.ground_poses import off_feet
from ..animation.performance import Performance
from ..base.arrays import Flags, Floats, for_kernel
from ..character.skeleton import ANKLE, ELBOW, HIP, JOINTS, KNEE, to_local, to_world
from ..jit.kernel import in_place
from ..maths.filters import running_max
from ..maths.rotations import IDENTITY, compose, inverse
from ..shot.model import Clip
from ..take.model import Take
from ..world.geometry.ground import Ground, drop_to_surface
from .findings import episodes
from .foot_statistics import TOUCH, Tally, tally
from .markers import Markers, markers_of

_PROBE = 0.3  # metres above a sole from which the ground is looked for
_ASIDE = 1e-4 / 3  # a point with no ground is not dropped, so one that is exactly on it is first lifted this far
_BEARING = 0.008  # metres above the ground within which a foot seems to bear weight
_CREEP, _SLID = 0.1, 0.05  # m/s at which such a foot slides, and the metres that make it a problem
_LANDING = 0.1  # seconds for which a foot that comes down or lifts off may skim
_LEAST_RATE = 8  # frames a second, below which a step cannot be told from a slide or a pop
_SUNK = 0.03
_WAYS_OUT = _SUNK * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_POP, _POP_PER_MOVE = 0.06, 0.5  # metres, and the fraction of a point's own travel in a frame that is added to them
_PAST_LIMIT = 10.0  # degrees
_SHORT = 0.1  # metres from its place at which a hand plainly does not touch
_PAUSE = 0.5  # seconds that part two episodes


class Fault(TypedDict):
    kind: str
    part: str  # a foot, a joint or a bone
    frames: list[int]  # the first, the worst and the last
    size: float  # centimetres or degrees


class Measures(TypedDict):
    faults: list[Fault]
    feet: Tally
    strides: list[float]  # the frames on which the first foot swings past the others
    from_library: NotRequired[float]  # as in its Performance


Found = tuple[str, list[str], Floats]  # a kind, its parts, and (parts, frames) sizes that are 0 where all is well


def measure_agent(
    take: Take, agent: int, casting: AgentCasting, performance: Performance, unit: float = 1.0
) -> Measures:
    """Find the slides, sinks, pops and broken limits in one agent's poses. `unit` is the metres in a scene's unit."""
    markers, scale = markers_of(casting.variant.asset, casting.character.joints), casting.style.scale
    shown, first, fps = take.presence(agent), take.shot.frame_range.start, take.shot.frame_rate
    path = performance.locations.astype(np.float64) * unit - take.world.origin
    played = markers.chain.play(path, performance.eulers, scale, performance.channels, markers.pins, markers.hinges)
    soles, parts = played.points[: -len(markers.parts)], played.points[-len(markers.parts) :]
    travel = np.full(soles.shape[:2], np.inf)  # along the ground, since the frame before
    travel[:, 1:] = np.sqrt(np.diff(soles[..., 0]) ** 2 + np.diff(soles[..., 1]) ** 2)
    gaps = _clearances(take.world.ground, soles)
    held = np.full(gaps.shape, np.inf)  # each point's greater clearance on the two frames
    held[:, 1:] = np.where(shown[1:] & shown[:-1], np.maximum(gaps[:, 1:], gaps[:, :-1]), np.inf)
    stillest = np.where(held < TOUCH, travel, np.inf).min(axis=0, initial=np.inf)

    clips = [each.clip for each in (*casting.clips, *take.plays.get(agent, ()))]
    clips += [each.detail for each in take.gestures.get(agent, ()) if isinstance(each.detail, Clip)]
    as_made = any(clip.file is None for clip in clips)
    found = [_sunken(take, agent, markers, soles, gaps), _past_limits(markers, played.bends, as_made)]
    if performance.misses:
        found.append(_out_of_reach(performance.misses, len(shown), fps))
    if fps >= _LEAST_RATE:
        stature = max(height_of(casting.variant.asset) * scale / 1.8, 1.0)
        bearing = held < _BEARING
        if agent in take.plays and isinstance(asset := casting.variant.asset, Humanoid):
            bearing &= _on_feet(markers, parts, asset.rig.body.leg_length * scale, fps)
        found.append(_sliding(markers, np.where(bearing, travel, np.inf), fps))
        found.append(_pops(markers, parts, shown, _POP * stature * max(24 / fps, 1) ** 2))
    measures = Measures(
        faults=[fault for kind, names, sizes in found for fault in _faults(kind, names, sizes, shown, first, fps)],
        feet=tally(stillest[stillest < np.inf] * fps, gaps.min(axis=0)[shown] if len(gaps) else np.empty(0)),
        strides=(first + _strides(soles, path, shown)).round(1).tolist(),
    )
    if performance.from_library is not None:
        measures["from_library"] = round(performance.from_library, 3)
    return measures


def _faults(kind: str, parts: list[str], sizes: Floats, shown: Flags, first: int, fps: float) -> Iterator[Fault]:
    """An episode may pass from part to part, and is named after the worst."""
    if not sizes.any():
        return
    worst = sizes.max(axis=0)
    frames = np.flatnonzero((worst > 0) & shown)
    for start, peak, end in frames[episodes(0 * frames, frames, worst[frames], max(round(_PAUSE * fps), 1))].tolist():
        size = sizes[:, start : end + 1].sum(axis=1).max() if kind == "slide" else worst[peak]
        part = parts[int(sizes[:, peak].argmax())]
        yield Fault(kind=kind, part=part, frames=[first + start, first + peak, first + end], size=round(float(size), 1))


def _clearances(ground: Ground, points: Floats) -> Floats:
    """Each point's height above the ground: infinite where there is none near."""
    dropped = points.reshape(-1, 3).copy()
    dropped[:, 2] += _ASIDE
    drop_to_surface(ground, _PROBE, dropped)
    floors = dropped[:, 2].reshape(points.shape[:-1])
    return np.where(floors == points[..., 2] + _ASIDE, np.inf, points[..., 2] - floors)


def _on_feet(markers: Markers, parts: Floats, leg: float, fps: float) -> Flags:
    """Heels that a clip drags as the body lies or crawls bear no weight, so they do not skate."""
    rows = ([markers.parts.index(JOINTS[joint]) for joint in pair] for pair in (HIP, KNEE, ANKLE))
    hips, knees, ankles = (parts[pair, :, 2].T for pair in rows)
    return np.asarray(running_max(off_feet(hips, knees, ankles, leg), _LANDING * fps) == 0)


def _sliding(markers: Markers, travel: Floats, fps: float) -> Found:
    """A foot that rolls or pivots keeps one point still, so its stillest point on the ground speaks for it."""
    slid = np.zeros((len(markers.feet), travel.shape[1]))
    for row, points in zip(slid, markers.feet.values()):
        stillest = travel[points].min(axis=0)
        sliding = (stillest > _CREEP / fps) & (stillest < np.inf)
        if sliding.any():
            runs = np.cumsum(~sliding)
            far = np.bincount(runs, np.where(sliding, stillest, 0))[runs] > _SLID
            far &= np.bincount(runs, sliding)[runs] > max(_LANDING * fps, 1)
            row[sliding & far] = 100 * stillest[sliding & far]
    return "slide", list(markers.feet), slid


def _sunken(take: Take, agent: int, markers: Markers, soles: Floats, gaps: Floats) -> Found:
    if not len(soles) or (gaps.min() > -_SUNK and gaps.min(axis=0).max() < np.inf):
        return "sink", [], np.empty(0)
    sunk, depths = gaps < -_SUNK, np.zeros(gaps.shape)
    # A toe that grazes a stair's riser is far below the tread, but only just inside.
    beside = _clearances(take.world.ground, soles[sunk][:, None] + _WAYS_OUT).max(axis=1)
    depths[sunk] = -np.maximum(gaps[sunk], beside)
    # Feet deeper than the probe find no ground. All are then far below the floor that the agent is on.
    floor = take.path(agent)[0][:, 2] - take.world.origin[2]
    buried = np.isinf(gaps).all(axis=0) & (soles[..., 2].max(axis=0) < floor - _PROBE / 2)
    depths[:, buried] = floor[buried] - soles[:, buried, 2]
    deepest = np.array([depths[points].max(axis=0) for points in markers.feet.values()])
    return "sink", list(markers.feet), np.where(deepest > _SUNK, 100 * deepest, 0)


@in_place
def _mark_jerks(points: Floats, least: float, out: Flags) -> bool:
    """Mark each move whose next differs by over `least` from both its neighbours, and say if there is any."""
    found = False
    for point in range(len(points)):
        before = 0.0
        for at in range(points.shape[1] - 2):
            change = 0.0
            for axis in range(3):
                change += (points[point, at + 2, axis] - 2 * points[point, at + 1, axis] + points[point, at, axis]) ** 2
            if min(change, before) > least * least:
                out[point, at - 1] = found = True
            before = change
    return found


def _pops(markers: Markers, points: Floats, shown: Flags, least: float) -> Found:
    """A pop is a frame's move that is unlike both the one before and the one after. An impact is like one of them."""
    sizes, jerky = np.zeros(points.shape[:2]), np.zeros(points.shape[:2], np.bool_)
    if _mark_jerks(for_kernel(points), float(least), jerky):
        point, move = np.nonzero(jerky)
        around = (move + np.arange(-1, 4)[:, None]).clip(0, points.shape[1] - 2)
        earlier, before, own, after, later = np.diff(points, axis=1)[point, around]
        odd = _lengths(own - np.array([before, after, (before + after) / 2])).min(axis=0)
        # A jump out and back is two moves, so the pace is read beyond them.
        pace = np.max([_lengths(earlier), np.minimum(_lengths(before), _lengths(after)), _lengths(later)], axis=0)
        popped = shown[move[:, None] + np.arange(4)].all(axis=1) & (odd > least + _POP_PER_MOVE * pace)
        sizes[point[popped], move[popped] + 2] = 100 * odd[popped]
    return "pop", markers.parts, sizes


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _past_limits(markers: Markers, bends: Floats, as_made: bool) -> Found:
    """A character's own clips are `as_made`: they put each twist and bend on whichever bone suited their rig."""
    sizes = _excess(markers, bends)
    if as_made and sizes.any():
        joints, middles = [JOINTS.index(name) for name in markers.joints], markers.ranges.middles
        local = np.tile(IDENTITY, (bends.shape[2], len(JOINTS), 1))
        local[:, joints] = compose(middles, bends.transpose(2, 0, 1))
        shared = to_local(with_shared_bends(with_true_hinges(to_world(local), [*ELBOW, *KNEE])))[:, joints]
        shared = compose(inverse(middles), shared)
        others = _excess(markers, (shared * np.sign(shared[..., :1])).transpose(1, 2, 0))
        sizes = np.where(others.max(axis=0) < sizes.max(axis=0), others, sizes)
    return "limit", markers.joints, sizes


def _excess(markers: Markers, bends: Floats) -> Floats:
    """Angles are dear, so a joint is measured on every frame only if it is past a limit where it turns furthest."""
    sizes, joints = np.zeros((len(bends), bends.shape[2])), np.arange(len(bends))[:, None]
    furthest = bends[joints, :, np.hstack([bends.argmin(axis=2), bends.argmax(axis=2)])]
    if len(suspects := np.flatnonzero(markers.ranges.excess(furthest).max(axis=1) > _PAST_LIMIT / 2)):
        excess = markers.ranges.excess(bends[suspects].swapaxes(1, 2), suspects)
        sizes[suspects] = np.where(excess > _PAST_LIMIT, excess, 0)
    return sizes


def _out_of_reach(misses: Sequence[Miss], frames: int, fps: float) -> Found:
    sizes = np.zeros((2, frames))
    for side, seconds, metres in misses:
        if metres > _SHORT and 0 <= (frame := round(seconds * fps)) < frames:
            sizes[side, frame] = 100 * metres
    return "reach", ["left hand", "right hand"], sizes


def _strides(soles: Floats, path: Floats, shown: Flags) -> Floats:
    """In frames from the first, with fractions."""
    if not len(soles):
        return np.empty(0)
    ahead = np.einsum("fi,fi->f", (soles[0] - soles[-1])[1:, :2], np.diff(path[:, :2], axis=0))
    going = _lengths(np.diff(path[:, :2], axis=0)) > 1e-3
    passes = np.flatnonzero((ahead[:-1] < 0) & (ahead[1:] >= 0) & going[1:] & shown[2:])
    return passes + 1 + ahead[passes] / (ahead[passes] - ahead[passes + 1])
