"""The outermost points of a character's skin, which stand for it when it is kept out of the ground."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..maths.rotations import compose, from_axes_angles, inverse, rotate
from ..world.geometry.ground import Ground, drop_to_surface
from .rig import Bones, Recording, Rig, Skin
from .skeleton import ANKLE, CHEST, ELBOW, HEAD, KNEE, PELVIS, WAIST, WRIST, Body

_DIRECTIONS = np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0
_FINE = np.array([way for way in np.ndindex(5, 5, 5) if {0, 4} & set(way)]) - 2.0  # a head may lie any way up
_DOWNWARD = _DIRECTIONS[:, 2] < 0
_POSES = 6  # taken from each clip
_BARE_HAND = 0.17  # of the height
NEAR_GROUND = 0.5  # metres; tips that hang higher than this never meet a stair or a slope


@dataclass(frozen=True, eq=False)
class SkinExtremes:
    """The outermost points of the hands, the hem, the shins, the trunk and the head, in the neutral pose."""

    hands: Floats  # (2, n, 3): what each hand is and carries, from its wrist
    wrists: bool  # whether the hands turn on joints of their own
    hem: Floats  # (n, 3): what hangs low from the spine, such as a cape, each from its joint
    hem_joints: Ints
    cuffs: Floats  # (2, n, 3): the bottom of each shin, from its ankle
    levers: Floats  # how far the skin that each extra bone moves reaches from it
    # These follow from the skin, so they are no part of a character's hash.
    bulk: Floats = field(compare=False)  # (n, 3): the trunk and the head, less any cape, each from its joint
    bulk_joints: Ints = field(compare=False)

    def scaled(self, scale: float) -> "SkinExtremes":
        """Return the extremes of a body `scale` times as large."""
        hands, hem, cuffs, levers = (each * scale for each in (self.hands, self.hem, self.cuffs, self.levers))
        return replace(self, hands=hands, hem=hem, cuffs=cuffs, levers=levers, bulk=self.bulk * scale)

    def armed_hands(self, body: Body) -> Flags:
        """Whether the left and the right reach further than a bare hand does, as with a sword."""
        return np.asarray(np.linalg.norm(self.hands, axis=2).max(axis=1) > _BARE_HAND * body.height)

    def has_low_cuffs(self, body: Body) -> bool:
        """Whether a shin is wide enough, low enough down, to meet a slope that its foot stands on."""
        heights = self.cuffs[..., 2] + body.joints[ANKLE, 2:]
        return bool((heights < np.linalg.norm(self.cuffs[..., :2], axis=2)).any())


def find_extremes(rig: Rig, skin: Skin, own: list[Recording], extras: Ints) -> SkinExtremes:
    """Find the skin's extremes, with the hands holding things as in its `own` clips. All is in character space."""
    bones, joints, carriers = rig.bones, rig.body.joints, rig.joints[skin.bones]
    neutral = [(rig.neutral_rotations, joints[rig.joints] + rig.offsets)]
    steps = np.arange(_POSES)
    played = [(clip.rotations[at], clip.heads[at]) for clip in own for at in steps * len(clip.rotations) // _POSES]

    def outermost(joint: int, origin: int, poses: list[tuple[Floats, Floats]]) -> Floats:
        held = carriers == joint
        if not held.any():
            return np.zeros(_DIRECTIONS.shape)
        owners, bone, clouds = skin.bones[held], int(np.argmax(rig.joints == joint)), []
        for rotations, heads in poses:
            change = compose(rotations, inverse(bones.rotations))[owners]
            points = heads[owners] + rotate(change, skin.points[held] - bones.heads[owners])
            clouds.append(rotate(compose(rig.neutral_rotations[bone], inverse(rotations[bone])), points - heads[bone]))
        points = np.concatenate(clouds) + joints[joint] + rig.offsets[bone] - joints[origin]
        return points[(points @ _DIRECTIONS.T).argmax(axis=0)]

    wrists = bool(np.isin(WRIST, carriers).all())
    holders = np.where(np.isin(WRIST, carriers), WRIST, ELBOW)
    hands = [outermost(holders[side], WRIST[side], played or neutral) for side in range(2)]
    cuffs = [outermost(KNEE[side], ANKLE[side], neutral)[_DOWNWARD] for side in range(2)]
    spine = np.arange(WAIST, CHEST + 1)
    hem = np.concatenate([outermost(joint, joint, neutral)[_DOWNWARD] for joint in spine])
    hem_joints = np.repeat(spine, _DOWNWARD.sum())
    low = (hem + joints[hem_joints])[:, 2] < min(NEAR_GROUND, 0.7 * rig.body.hip_height)
    levers = _levers(bones, skin)[extras]
    return SkinExtremes(np.array(hands), wrists, hem[low], hem_joints[low], np.array(cuffs), levers, *_bulk(rig, skin))


def _bulk(rig: Rig, skin: Skin) -> tuple[Floats, Ints]:
    """Cloth is what hangs far below its joint, or stands out further behind the trunk than the front of it does."""
    bones, body = rig.bones, rig.body
    held = np.isin(rig.joints[skin.bones], range(PELVIS, HEAD + 1))
    owners = skin.bones[held]
    carriers, change = rig.joints[owners], compose(rig.neutral_rotations, inverse(bones.rotations))[owners]
    points = rig.offsets[owners] + rotate(change, skin.points[held] - bones.heads[owners])
    _, behind, heights = (points + body.joints[carriers] - (0, body.joints[: CHEST + 1, 1].mean(), 0)).T
    trunk = carriers <= CHEST
    hangs = (carriers > WAIST) & (heights < (body.hip_height + body.joints[carriers, 2]) / 2)
    firm = np.flatnonzero(~(trunk & (hangs | (behind > -1.2 * behind[trunk].min(initial=0)))))
    parts = (firm[carriers[firm] == joint] for joint in np.unique(carriers[firm]))
    outer = np.unique(np.array([part[(points[part] @ _FINE.T).argmax(axis=0)] for part in parts], int))
    return points[outer], carriers[outer]


def _levers(bones: Bones, skin: Skin) -> Floats:
    levers = np.zeros(len(bones.names))
    for bone in np.unique(skin.bones):
        line = bones.lineage(int(bone))
        reach = np.linalg.norm(skin.points[skin.bones == bone, None] - bones.heads[line], axis=2).max(axis=0)
        levers[line] = np.maximum(levers[line], reach)
    return levers


def ground_heights(ground: Ground, points: Floats, reach: float) -> Floats:
    """Return the ground's z within `reach` metres of (…, 3) points from the world's origin, or else the point's."""
    dropped = points.reshape(-1, 3).copy()
    drop_to_surface(ground, float(reach), dropped)
    return dropped[:, 2].reshape(points.shape[:-1])


def gaps(ground: Ground, points: Floats) -> Floats:
    """Return the least metres above the ground of each sample's (samples, n, 3) points, from the world's origin."""
    return (points[..., 2] - ground_heights(ground, points - (0, 0, 0.4), 0.9)).min(axis=1)


def angle_needed(ground: Ground, pivots: Floats, axes: Floats, held: Floats, most: float, clearance: float) -> Floats:
    """Return the least (samples,) radians, up to `most`, that lift all points `clearance` metres clear, or the best.

    `pivots`, from the world's origin, and unit `axes` are (samples, 3). `held` is (samples, n, 3), from the pivots.
    """
    needed, best = np.zeros(len(pivots)), gaps(ground, pivots[:, None] + held)
    angles, step = np.linspace(0, most, 11, retstep=True)
    for angle in angles[1:]:
        low = np.flatnonzero(best < clearance)
        if not len(low):
            break
        rotations = from_axes_angles(axes[low], np.full(len(low), angle))
        now = gaps(ground, pivots[low, None] + rotate(rotations[:, None], held[low]))
        spare = np.maximum(now - clearance, 0) / np.maximum(now - best[low], 1e-9)
        needed[low] = np.where(now > best[low], angle - step * spare, needed[low])
        best[low] = np.maximum(now, best[low])
    return needed
