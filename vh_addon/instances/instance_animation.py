"""All that the instances of one body need: its poses, and each agent's path and choice of pose on each frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, gathered
from ..animation.skills.context import LAYERS
from ..base.arrays import Floats, Ints
from ..base.progress import Progress, Steps
from ..character.rig import Channels
from ..take.model import Take
from .block_table import BlockTable, pack
from .gaits import level_ground, stand_and_walk
from .gesture_samples import calm_for, sort_gestures
from .overlays import Overlays
from .pose_library import PoseLibrary
from .travel import travel

ABSENT = -1


class InstanceAnimation(NamedTuple):
    channels: Channels  # a row for each pose
    scales: Floats
    path: BlockTable
    poses: BlockTable  # rows of `channels`, or ABSENT


def make_instance_animation(
    take: Take, agents: Ints, roles: Sequence[AgentCasting], progress: Progress
) -> Steps[InstanceAnimation]:
    """`roles` are those of the agents, who have one player. At least one of them must be present on some frame."""
    actor, fps = roles[0].variant.asset, take.shot.frame_rate
    album, scales = PoseLibrary(actor), np.array([role.style.scale for role in roles])
    path, speeds, shown = travel(take, agents, actor, scales)
    yield progress
    bouts = sort_gestures(take, agents, scales) if isinstance(actor, Humanoid) else {}
    calm, poses = calm_for(bouts, len(shown), len(agents), fps), np.empty(shown.shape, np.int32)
    for columns in gathered(role.clips for role in roles).values():
        alike, ground = [roles[column] for column in columns.tolist()], level_ground(take.world.ground)
        poses[:, columns] = stand_and_walk(album, ground, alike, speeds[:, columns], calm[:, columns], fps)
        yield progress
    overlays = Overlays(take, agents, roles[0], album, poses)
    overlays.play_clips(speeds)
    if isinstance(actor, Humanoid):
        overlays.carry_moods()
    layers = [(layer, kind) for kind in bouts for layer in LAYERS[kind.skill]]
    for layer, kind in sorted(layers, key=lambda pair: pair[0].order):
        overlays.perform(kind, layer, bouts[kind])
        yield progress

    uses = np.bincount(poses[shown], minlength=album.count)
    used, numbers = np.flatnonzero(uses), np.zeros(album.count, np.int32)
    kept, numbers[used] = album.thin(album[used], uses[used], take.shot.output.poses)
    chosen = np.where(shown, numbers[poses], ABSENT).astype(np.int32)
    return InstanceAnimation(album.channels(used[kept]), scales, path, pack(chosen[..., None], len(chosen)))
