"""All that the instances of one body need: its poses, and each agent's path and choice of pose on each frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, indices_by_key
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
    take: Take, agents: Ints, castings: Sequence[AgentCasting], progress: Progress
) -> Steps[InstanceAnimation]:
    """Pose agents of one variant, who have these `castings`. At least one of them must be present on some frame."""
    asset, fps = castings[0].variant.asset, take.shot.frame_rate
    library, scales = PoseLibrary(asset), np.array([casting.style.scale for casting in castings])
    path, speeds, shown = travel(take, agents, asset, scales)
    yield progress
    batches = sort_gestures(take, agents, scales) if isinstance(asset, Humanoid) else {}
    calm, poses = calm_for(batches, len(shown), len(agents), fps), np.empty(shown.shape, np.int32)
    for columns in indices_by_key(casting.clips for casting in castings).values():
        alike, ground = [castings[column] for column in columns.tolist()], level_ground(take.world.ground)
        poses[:, columns] = stand_and_walk(library, ground, alike, speeds[:, columns], calm[:, columns], fps)
        yield progress
    overlays = Overlays(take, agents, castings[0], library, poses)
    overlays.play_clips(speeds)
    if isinstance(asset, Humanoid):
        overlays.lay_moods()
    layers = [(layer, kind) for kind in batches for layer in LAYERS[kind.skill]]
    for layer, kind in sorted(layers, key=lambda pair: pair[0].order):
        overlays.perform(kind, layer, batches[kind])
        yield progress

    uses = np.bincount(poses[shown], minlength=library.count)
    used, numbers = np.flatnonzero(uses), np.zeros(library.count, np.int32)
    kept, numbers[used] = library.thin(library[used], uses[used], take.shot.output.poses)
    chosen = np.where(shown, numbers[poses], ABSENT).astype(np.int32)
    return InstanceAnimation(library.channels(used[kept]), scales, path, pack(chosen[..., None], len(chosen)))
