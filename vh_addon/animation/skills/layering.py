"""Each gesture takes its joints from the gait, and hands them back. Joint limits have the last word."""

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import within_limits
from ...character.skeleton import COLLAR, JOINTS, WRIST, Poses, to_local, to_world
from ...maths.filters import running_max, smoothstep
from ...maths.rotations import continuous, nlerp, normalise
from ...shot.joints import limits_with
from ..context import PoseContext
from ..hands.hand_layer import HandLayer
from ..limbs import ARM_JOINTS
from .arm import Arm
from .context import LAYERS, SkillContext
from .pose_editor import PoseEditor


def lay_over(stay: PoseContext, gait: Poses, handwork: HandLayer | None) -> Poses:
    """Return the gait with the agent's skills laid over it, within its joint limits."""
    take, agent, casting, fps, posed = stay.take, stay.agent, stay.casting, stay.fps, gait
    if agent in take.gestures:
        posed = _performed(stay, handwork.carry(gait) if handwork else gait)
        posed = handwork.touch(posed) if handwork else posed
    always = any(call.entry == "joint_limits" for call in take.shot.groups[take.groups[agent]].controllers)
    if posed is gait and not always:
        return gait
    local = to_local(posed.rotations)
    held = within_limits(local, limits_with(casting.character.joints), fps)
    if not always:  # what no skill touches is left as the gait or the clip has it
        changed = np.abs(np.einsum("fjq,fjq->fj", local, to_local(gait.rotations))) < 1 - 1e-9
        changed[:, len(JOINTS) :] = False
        held = nlerp(local, held, running_max(changed.astype(float), 0.2 * fps))
    return Poses(posed.pelvis, to_world(held))


def _between(one: Floats, other: Floats, weight: Floats) -> Floats:
    """As `nlerp`, but the same way round on every frame, even where the other way is shorter."""
    one, other = continuous(one), continuous(other)
    way = np.where(np.einsum("fjq,fjq->j", one, other) < 0, -1, 1)
    return normalise(one * (1 - weight[..., None]) + other * (weight * way)[..., None])


def _faded(context: SkillContext, posed: Poses, weight: Floats) -> Poses:
    editor, full = PoseEditor(context), to_local(posed.rotations)
    editor.local = _between(editor.before, full, weight[:, None])
    editor.pelvis += weight[:, None] * (posed.pelvis - editor.pelvis)
    for side, joints in enumerate(ARM_JOINTS):
        if np.abs((full[:, joints] * editor.before[:, joints]).sum(axis=2)).min() < 1 - 1e-9:
            editor.local[:, COLLAR[side] : WRIST[side] + 1] = full[:, COLLAR[side] : WRIST[side] + 1]
            Arm(editor, side).take_over(weight, 0.5)
    return editor.poses


def _performed(stay: PoseContext, gait: Poses) -> Poses:
    pelvis, rotations, clips = gait.pelvis.copy(), gait.rotations.copy(), stay.casting.variant.in_place_clips
    layers = [(layer, gesture) for gesture in stay.gestures for layer in LAYERS.get(gesture.skill, ())]
    for (pose, _, hand_over, fades), gesture in sorted(layers, key=lambda pair: pair[0].order):
        rows = slice(*np.searchsorted(stay.times, (gesture.start, gesture.end + hand_over)))
        if not len(since := stay.times[rows] - gesture.start):
            continue
        before = Poses(pelvis[rows].copy(), rotations[rows].copy())
        context = SkillContext(
            gesture, stay.asset, stay.body, stay.ground, before, stay.path[rows], since, stay.fps, clips,
            stay.variation, stay=stay,
        )  # fmt: skip
        posed = pose(context)
        if fades:
            weight = smoothstep(since / hand_over) * smoothstep(1.0 + (context.lasts - since) / hand_over)
            posed = _faded(context, posed, weight)
        pelvis[rows], rotations[rows] = posed
    return Poses(pelvis, rotations)
