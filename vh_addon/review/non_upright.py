"""Bodies that a clip or a skill takes out of the upright: into the scene, or down onto no seat or floor.

Posing everyone again would double a bake, and instances and kept rigs are not posed at all. So each motion is posed
once for each body, and put wherever it is played. Only those who then seem to be in trouble are posed too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting
from ..animation.performance import pose_agent
from ..animation.skills.sitting import seated_hips
from ..base.arrays import Flags, Floats
from ..character.skeleton import ANKLE, BALL, CHEST, HEAD, HIP, JOINTS, KNEE, NECK, PELVIS
from ..shot.clock import STEP
from ..take.holds import HAND_SKILLS
from ..take.model import Take
from .body_sizes import feet_of, yawed
from .colliders import UP, Colliders
from .markers import markers_of
from .play_times import UPRIGHT, HeldClip, Likeness, PlayTime, play_times_of, speeds_of
from .postures import PoseChecks, checks_of, overhanging, through, unseated
from .scene_faults import NOTHING, Cause, SceneFaults, faults_of

_MOST_POSED = 200  # to make sure; a crowd with more in trouble is judged by the likeness
_MOST_CHECKS = 100_000  # at one motion
_SITTING_STILL = 1.0  # seconds
_RECLINED = 0.7  # of `_uprightness`
_WALKING = 0.25  # m/s, above which the legs are the gait's
# The points of a pose.
_SPINE, _HIPS, _KNEES, _ANKLES, _BALLS = [0, 1, 2, 3], [4, 5], [6, 7], [8, 9], [10, 11]
# The rest are fractions of the height.
_CROWN, _LOW, _LIFT = 0.03, 0.3, 0.05
_BROW = 0.07  # of a large skull, what its marker takes up and what may graze
_HUMAN_HIPS = 0.52
_SEAT_BEHIND, _SHIN, _SEATED_HIPS = 0.14, 0.2, (0.2, 0.42)
_STANCE = 0.15  # from the middle line, within which legs are judged with the path
_KERB = 0.15  # what is lower is stepped over, or is a ball to kick
_BEARING, _HOVERING = 0.16, 0.3  # a joint that is lower than the first needs a floor within the second


def played_poses(
    take: Take, colliders: Colliders, judged: Flags, heights: Floats, castings: Sequence[AgentCasting]
) -> Iterator[SceneFaults]:
    spare = _MOST_POSED
    for likeness, plays in play_times_of(take, judged, castings).items():
        model = max(plays, key=lambda play: play.end - play.start)
        found = list(_judge(take, colliders, heights, castings, likeness, model, plays))
        suspects = {agent for faults in found for agent in faults.agents[faults.causes != Cause.POSED].tolist()}
        own = [play for play in plays if play.agent in suspects]
        if len(plays) == 1 or len(own) > spare:
            yield from found
            continue
        spare -= len(own)
        yield from (faults for faults in found if Cause.POSED in faults.causes)
        for play in own:
            yield from _judge(take, colliders, heights, castings, likeness, play, [play])


def _judge(
    take: Take, colliders: Colliders, heights: Floats, castings: Sequence[AgentCasting], likeness: Likeness,
    model: PlayTime, plays: Sequence[PlayTime],
) -> Iterator[SceneFaults]:  # fmt: skip
    """As if all moved like the model."""
    if (joints := _joints(take, castings[model.agent], model)) is None:
        return
    asset, joints = castings[model.agent].variant.asset, joints / heights[model.agent]
    assert isinstance(asset, Humanoid)
    body = asset.rig.body
    legginess = min(body.hip_height / body.height / _HUMAN_HIPS, 1)  # a cartoon stands as low as a human sits
    sits = _sits(joints / legginess) & (not likeness.posture)
    if isinstance(likeness.motion, HeldClip) and likeness.motion.lies:
        sits &= ~np.logical_and.accumulate(sits[::-1])[::-1]  # propped up on stairs, it ends as if it sat
    seated = bool(sits.any() or likeness.posture == "sit_down")
    trunk, legs = _trunk(joints, 1 - body.joints[HEAD, 2] / body.height), _legs(joints, seated)
    leaves = (_spread(trunk) > UPRIGHT) | (trunk[:, -1, 2] > 1) | sits
    speeds = speeds_of(take, model.agent)
    stands = speeds[(round(model.start / STEP) + np.arange(len(joints))).clip(0, len(speeds) - 1)] < _WALKING
    stands |= any(play.use and play.start <= model.start < play.end for play in take.plays.get(model.agent, ()))
    strays = (_spread(legs) > _STANCE) & stands & (not likeness.posture)
    if not (leaves | strays).any():
        return
    agents, starts, ends = np.array(plays).T
    checks = checks_of(take, agents.astype(int), starts, ends, int((ends - starts).sum() / STEP / _MOST_CHECKS) + 1)
    moments = np.rint(checks.steps - starts[checks.rows] / STEP).astype(int).clip(0, len(joints) - 1)

    def placed(points: Floats, when: Flags) -> tuple[PoseChecks, Floats]:
        some = PoseChecks(*(column[when[moments]] for column in checks))
        sized = points[moments[when[moments]]] * heights[some.agents, None, None]
        facing = yawed(sized, take.headings[some.steps, some.agents])
        return some, feet_of(take, some.steps, some.agents)[:, None] + facing

    yield through(colliders, *placed(trunk, leaves), Cause.ACTING, heights, seated)
    yield through(colliders, *placed(legs, strays), Cause.LEG, heights, seated)
    rests = (leaves | strays) & stands & ~sits & (not likeness.posture)
    yield _unborne(colliders, *placed(joints, rests), _on_the_floor(joints)[moments[rests[moments]]], heights)
    if sits.any():
        hips, flesh = joints[:, _SPINE[0]], seated_hips(body, np.nan)[2] / body.height
        under, behind = hips * (1, 1, 0), hips * (1, 1, 0) - (1, 0, 0)
        some, points = placed(np.stack([under, behind, hips - 1.5 * flesh * UP], axis=1), sits)
        backwards = (points[:, 1] - points[:, 0]) / heights[some.agents, None]
        none = Cause.IDLE_SEAT if likeness.is_idle else Cause.NO_SEAT
        yield unseated(colliders, some, points[:, 0], backwards, (points[:, 2] - points[:, 0])[:, 2], none)
        firsts, lasts = np.diff(some.rows, prepend=-1) != 0, np.diff(some.rows, append=-1) != 0
        yield faults_of(Cause.POSED, some.agents[firsts], some.steps[firsts], some.lasts[lasts], NOTHING)


def _unborne(colliders: Colliders, checks: PoseChecks, joints: Floats, low: Flags, heights: Floats) -> SceneFaults:
    """`low` marks the joints that the pose lays on the floor. A head or the legs may hang over an edge."""
    rows, borne = np.nonzero(low)[0], np.zeros_like(low)
    borne[low] = colliders.bear(joints[low], _HOVERING * heights[checks.agents[rows]], checks.steps[rows])
    pelvis, chest, _, head = (low & ~borne)[:, _SPINE].T
    afloat = (chest & head) | (pelvis & ~borne[:, _SPINE[1]]) | (low.any(axis=1) & ~borne.any(axis=1))
    return overhanging(checks, afloat)


def _joints(take: Take, casting: AgentCasting, play: PlayTime) -> Floats | None:
    """(steps, 12, 3) through a play, forwards, left and up from the path. The spine is pelvis, chest, neck and brow."""
    agent = play.agent
    if not take.presence(agent).any():
        return None
    # Hands need their things' meshes, and are of no account here.
    gestures = [each for each in take.gestures.get(agent, ()) if each.skill not in HAND_SKILLS]
    performance = pose_agent(replace(take, gestures={agent: gestures}), agent, casting)
    markers = markers_of(casting.variant.asset, casting.character.joints)
    keys = performance.eulers, casting.style.scale, performance.channels, markers.pins, markers.hinges
    path, headings = take.path(agent)
    points = markers.chain.play(performance.locations - path, *keys).points[-len(markers.parts) :]
    by_name = dict(zip(markers.parts, points))

    def joint(*choices: int) -> Floats:
        return next(by_name[JOINTS[each]] for each in choices if JOINTS[each] in by_name)

    spine = joint(PELVIS), joint(CHEST, NECK, HEAD, PELVIS), joint(NECK, CHEST, HEAD, PELVIS), joint(HEAD, NECK, PELVIS)
    legs = *map(joint, (*HIP, *KNEE, *ANKLE)), *map(joint, BALL, ANKLE)
    joints = yawed(np.stack([*spine, *legs], axis=1), -headings)
    frames = np.arange(play.start, play.end + STEP / 2, STEP) * take.shot.frame_rate
    return joints[np.rint(frames).astype(int).clip(0, len(joints) - 1)]


def _spread(line: Floats) -> Floats:
    return np.asarray(np.hypot(line[..., 0], line[..., 1]).max(axis=1))


def _trunk(joints: Floats, skull: float) -> Floats:
    """From the knees to the crown. What lies low is lifted, as a body may press into the ground or a seat."""
    line = np.concatenate([joints[:, _KNEES].mean(axis=1, keepdims=True), joints[:, _SPINE]], axis=1)
    spine = line[:, 4] - line[:, 1]
    line[:, 4] += max(skull - _BROW, _CROWN) * spine / np.linalg.norm(spine, axis=1, keepdims=True).clip(1e-6)
    line[..., 2] += _LIFT * (line[..., 2] < _LOW)
    return line


def _legs(joints: Floats, seated: bool) -> Floats:
    """From one foot to the other, by the hips. Toes may go under things, and a sitter's shins against its seat."""
    hips, knees, ankles, balls = (joints[:, pair] for pair in (_HIPS, _KNEES, _ANKLES, _BALLS))
    feet = [] if seated else [ankles, np.where(balls[..., 2:] > _KERB, balls, ankles)]
    left, right = np.stack([hips, knees, *feet], axis=2).swapaxes(0, 1)
    line = np.concatenate([left[:, ::-1], right], axis=1)
    line[..., 2] = np.maximum(line[..., 2] + _LIFT * (line[..., 2] < _LOW), _KERB)
    return line


def _uprightness(joints: Floats) -> Floats:
    """1 for a trunk that stands, and 0 for one that is level."""
    spine = joints[:, _SPINE[-1]] - joints[:, _SPINE[0]]
    return np.asarray(spine[:, 2] / np.linalg.norm(spine, axis=1).clip(1e-6))


def _on_the_floor(joints: Floats) -> Flags:
    """A stout body's spine is well above the floor that it lies on."""
    low, spine = joints[..., 2] < _BEARING, joints[:, _SPINE, 2]
    low[:, _SPINE] |= ((_uprightness(joints) < _RECLINED) & (spine.max(axis=1) < _LOW))[:, None]
    return low


def _sits(joints: Floats) -> Flags:
    """When the hips rest low, and with the chest so far behind upright shins that only a seat could hold them there."""
    pelvis, chest = joints[:, _SPINE[:2]].swapaxes(0, 1)
    knees, ankles = (joints[:, pair].mean(axis=1) for pair in (_KNEES, _ANKLES))
    behind = np.hypot(*((pelvis + chest) / 2 - ankles)[:, :2].T) > _SEAT_BEHIND
    low = (pelvis[:, 2] > _SEATED_HIPS[0]) & (pelvis[:, 2] < _SEATED_HIPS[1])
    sits = behind & low & (knees[:, 2] > _SHIN) & (_uprightness(joints) > _RECLINED)
    if not sits.any():
        return sits
    sits &= np.abs(pelvis[:, 2] - np.median(pelvis[sits, 2])) < 0.015
    runs = np.cumsum(~sits)
    return np.asarray(sits & (np.bincount(runs, sits)[runs] * STEP >= _SITTING_STILL))
