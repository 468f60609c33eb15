"""From a Take to what Blender keys for one agent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..character.joint_limits import within_limits
from ..character.rig import Channels, channels_for_poses
from ..character.skeleton import JOINTS, Poses, to_local
from ..maths.filters import derivative, sample
from ..maths.rotations import Z, compose, continuous, from_axis_angle, rotate
from ..shot.clock import STEP
from ..shot.joints import limits_with
from ..take.holds import uses_hands
from ..take.model import Paths, Take
from ..take.records import RUN_UP, Gesture
from ..world.geometry.ground import drop_to_surface
from ..world.model import World
from .attention import aim_eyes, with_attention, with_turns
from .cast.assets import Humanoid
from .cast.casting import AgentCasting
from .context import PoseContext
from .hands.grips import PropShapes
from .hands.hand_layer import HandLayer, Miss
from .idles import with_idles
from .layers.ankle_roll import roll_feet_into_range, roll_weights
from .layers.clip_layer import layer_clips
from .layers.clip_timing import lay_out, standing_times
from .layers.creature_layer import layer_creature_clips
from .layers.resting import ground_clips, rest_on_skin
from .layers.seated_layer import in_posture, with_played_arms
from .locomotion.creature import CreatureCycle, fit_to_ground, play
from .locomotion.foot_placement import YAW
from .locomotion.footsteps import SPEED
from .locomotion.gait import LEAD_IN, root_trajectory
from .skills import lay_over, shape_fingers
from .skills.mood import with_mood
from .sources import BaseMotion, locomote

_TURNING = 0.2  # metres that count as much as a radian
_EDGE_STEPS = 2  # over which the velocity of appearing or leaving is measured


class Performance(NamedTuple):
    """One agent's motion on every frame."""

    locations: Floats  # (frames, 3), of the armature, in scene units
    eulers: Floats  # (frames, 3)
    channels: Channels
    misses: tuple[Miss, ...] = ()
    from_library: float | None = None  # the share of its locomotion that came from captures, if it has a library


def pose_agent(
    take: Take, agent: int, casting: AgentCasting, metres_per_unit: float = 1.0, shapes: PropShapes | None = None
) -> Performance:
    """Pose an agent on every frame, in scene units from Blender's origin. It must be present on at least one.

    While it is absent, its pose is held. `shapes` holds those of the things that it picks up.
    """
    take, shapes = with_turns(take, agent), shapes or {}
    if take.pre_roll is None and take.present[:, agent].all():
        trajectory = root_trajectory(take.positions[:, agent], take.headings[:, agent])
        return _pose(take, agent, casting, 0, trajectory, *take.path(agent), metres_per_unit, shapes)
    frames, visits = np.arange(len(take.shot.frame_range)), list(_visits(take, agent))
    rows, posed, misses, count = np.zeros(len(frames), int), [], list[Miss](), 0
    shares = list[float]()
    for number, visit in enumerate(visits):
        start, performance = _pose_visit(take, agent, casting, visit, metres_per_unit, shapes)
        # Motion blur reads the frame before the first that shows.
        since = max(visit.frames.start - 1, visits[number - 1].frames.stop) if number else 0
        rows[since:] = count + np.clip(frames[since:] - start, 0, len(performance.locations) - 1)
        posed.append((performance.locations, performance.eulers, *performance.channels))
        misses += performance.misses
        shares += [] if performance.from_library is None else [performance.from_library]
        count += len(performance.locations)
    locations, eulers, rotations, translations = (np.concatenate(parts)[rows] for parts in zip(*posed))
    share = sum(shares) / len(shares) if shares else None
    return Performance(locations, eulers, Channels(continuous(rotations), translations), tuple(misses), share)


def pose_in_pre_roll(
    take: Take, agent: int, casting: AgentCasting, time: float, metres_per_unit: float, shapes: PropShapes
) -> Performance:
    """Pose the one frame at or after `time`, in seconds below 0, of an agent that stays until the first frame."""
    take, frame = with_turns(take, agent), math.ceil(time * take.shot.frame_rate - 1e-6)
    visit = _Visit(next(_visits(take, agent)).steps, range(frame, frame + 1))
    start, (locations, eulers, channels, *_) = _pose_visit(take, agent, casting, visit, metres_per_unit, shapes)
    row = [frame - start]
    return Performance(locations[row], eulers[row], Channels(channels.rotations[row], channels.translations[row]))


def without_absences(take: Take) -> Take:
    """Return the Take with each agent starting where it first appears, and moving only while present."""
    if take.present.all():
        return take
    both = (take.present[1:] & take.present[:-1])[..., None]
    steps = np.where(both, np.diff(take.positions, axis=0), 0)
    starts = take.positions[take.present.argmax(axis=0), np.arange(len(take.groups))]
    return replace(take, positions=np.concatenate([np.nan_to_num(starts)[None], steps]).cumsum(axis=0))


class _Visit(NamedTuple):
    steps: range  # below 0 in the pre-roll
    frames: range  # counted from the shot's first


def _visits(take: Take, agent: int) -> Iterator[_Visit]:
    """Each unbroken stay that lasts to a frame."""
    steps = take.frame_steps
    before = take.pre_roll.present[:, agent] if take.pre_roll else np.empty(0, np.bool_)
    edges = np.flatnonzero(np.diff(np.append(before, take.present[:, agent]), prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2) - len(before):
        if frames := range(*np.searchsorted(steps, (first, stop))):
            yield _Visit(range(first, stop), frames)


def _pose_visit(
    take: Take, agent: int, casting: AgentCasting, visit: _Visit, metres_per_unit: float, shapes: PropShapes
) -> tuple[int, Performance]:
    """A performance that starts and ends out of sight, and the frame that it starts on."""
    world, fps, (steps, frames) = take.world, take.shot.frame_rate, visit
    stay = _stay(take, agent, steps)
    start = frames.start - math.ceil(RUN_UP * fps) if steps.start or take.pre_roll else 0
    spare = math.ceil((RUN_UP + 1 / fps) / STEP)
    path = np.concatenate([_carry_on(world, stay[::-1], spare)[::-1], stay, _carry_on(world, stay, spare)])
    offset = start / fps / STEP - steps.start + spare
    stepped = sample(path, np.arange(offset, len(path)))
    framed = sample(path, offset + np.arange(frames.stop + 1 - start) / fps / STEP)
    positions, trajectory = framed[:, :3].copy(), root_trajectory(stepped[:, :3], stepped[:, 3])
    drop_to_surface(world.ground, _floor_reach(world), positions)
    positions += world.origin
    return start, _pose(take, agent, casting, start, trajectory, positions, framed[:, 3], metres_per_unit, shapes)


def _stay(take: Take, agent: int, steps: range) -> Floats:
    """Rows of (x, y, z, heading)."""
    parts = [(take.pre_roll, slice(steps.start, None))] if take.pre_roll and steps.start < 0 else []
    parts.append((Paths(take.positions, take.headings, take.present), slice(max(steps.start, 0), steps.stop)))
    rows = [np.column_stack([paths.positions[span, agent], paths.headings[span, agent]]) for paths, span in parts]
    return np.concatenate(rows, dtype=np.float64)


def _carry_on(world: World, stay: Floats, count: int) -> Floats:
    """Further (x, y, z, heading) steps in a straight line: on the floor, and level where there is none."""
    recent = stay[-1 - _EDGE_STEPS :]
    per_step = (recent[-1] - recent[0]) * (1, 1, 0, 0) / max(len(recent) - 1, 1)
    onward = stay[-1] + np.outer(np.arange(1, count + 1), per_step)
    points = onward[:, :3].copy()
    for step in range(count):
        drop_to_surface(world.ground, _floor_reach(world), points[step : step + 1])
        points[step:, 2] = points[step, 2]
    return np.column_stack([points, onward[:, 3]])


def _floor_reach(world: World) -> float:
    return world.limits.step + 2 * world.floors.cell


def _stirs(trajectory: Floats, steps: Floats, times: Floats, gestures: Sequence[Gesture]) -> Floats:
    motion = trajectory[:, SPEED] + _TURNING * np.abs(derivative(trajectory[:, YAW], STEP))
    return standing_times(times, sample(motion, steps), gestures)


def _pose(
    take: Take,
    agent: int,
    casting: AgentCasting,
    start: int,
    trajectory: Floats,
    positions: Floats,
    headings: Floats,
    metres_per_unit: float,
    shapes: PropShapes,
) -> Performance:
    """`positions` and `headings` are for each frame from the trajectory's start, `start` frames into the shot."""
    asset, style, scale = casting.variant.asset, casting.style, casting.style.scale
    ground, origin = take.world.ground, take.world.origin
    frames, fps = len(positions), take.shot.frame_rate
    plays, times = take.plays.get(agent), (start + np.arange(frames)) / fps
    eulers = np.outer(headings + np.pi / 2, (0, 0, 1)).astype(np.float32)
    gestures, handwork = take.gestures.get(agent, ()), None
    steps = (LEAD_IN + times - times[0]) / STEP
    path = sample(trajectory, steps)
    stirs = _stirs(trajectory, steps, times, gestures) if plays else times[:0]
    if not isinstance(asset, Humanoid):
        size = asset.size * scale
        heights, eulers[:, :2] = fit_to_ground(ground, size, positions - origin, eulers[:, 2], fps)
        positions[:, 2] = heights + origin[2]
        loops = [clip for clip in casting.clips if isinstance(clip, CreatureCycle)]
        channels = play(asset, loops, style, trajectory, frames, fps)
        if plays:
            own = casting.variant.creature_clips
            channels = layer_creature_clips(asset, channels, path, plays, own, times, fps, stirs)
        return Performance(positions / metres_per_unit, eulers, channels)

    context = PoseContext(take, agent, casting, asset, trajectory, path, times)
    if asset.hands and uses_hands(gestures):
        handwork = HandLayer(asset.rig.body, asset.hands, scale, gestures, shapes, path, times, fps)
    motion = locomote(context)
    poses = _layered(context, motion, stirs, roll_weights(positions, fps), handwork)
    # Blender rounds keys to float32, half a millimetre at 5 km. Bones are posed from the rounded values, to cancel it.
    locations = (positions / metres_per_unit).astype(np.float32)
    undo = from_axis_angle(Z, -eulers[:, 2].astype(np.float64))
    pelvis = rotate(undo, poses.pelvis + origin - locations.astype(np.float64) * metres_per_unit)
    channels = channels_for_poses(
        asset.rig, Poses(pelvis / scale, compose(undo[:, None], poses.rotations[:, : len(JOINTS)]))
    )
    channels.rotations[:, asset.extras] = continuous(poses.rotations[:, len(JOINTS) :])
    aim_eyes(context, poses, channels)
    shape_fingers(context, channels)
    if handwork:
        handwork.close_fingers(channels)
    return Performance(locations, eulers, channels, tuple(handwork.misses if handwork else ()), motion.from_library)


def _layered(
    context: PoseContext, motion: BaseMotion, stirs: Floats, rolling: Floats, handwork: HandLayer | None
) -> Poses:
    """A humanoid's locomotion with, in turn, its mood, idles, played clips, skills and attention."""
    take, casting, gestures, plays = context.take, context.casting, context.gestures, context.plays
    ground, times, fps, limits = context.ground, context.times, context.fps, casting.character.joints
    if take.moods is not None and (moods := take.moods[:, context.agent].astype(float)).any():
        rotations = with_mood(motion.poses.rotations, sample(moods, times / STEP), fps)
        motion = motion._replace(poses=Poses(motion.poses.pelvis, rotations))
    poses, seated = with_idles(context, motion), in_posture(gestures if plays else (), times)
    if plays:
        poses = layer_clips(context, poses, stirs, seated)
    standing = roll_feet_into_range(ground, context.asset.rig.body, casting.style.scale, poses, rolling, dict(limits))
    poses = lay_over(context, standing, handwork)
    if plays and seated.any():
        played = to_local((handwork.carry(standing) if handwork else standing).rotations)
        played = within_limits(played, limits_with(limits), fps)
        weight = seated * lay_out(plays, casting.variant.in_place_clips, times, stirs)[1]
        poses = with_played_arms(ground, context.body, poses, played, weight, gestures, times, fps)
    down = ground_clips(context, stirs)
    return with_attention(context, rest_on_skin(context, poses, down), motion.captured, down.left_lying)
