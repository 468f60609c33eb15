"""All that the instances of one body need: its poses, and each agent's path and choice of pose on each frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..animation.cast.assets import Humanoid
from ..animation.cast.casting import AgentCasting, indices_by_key
from ..animation.skills.context import LAYERS, LayerOrder
from ..base.arrays import Flags, Floats, Ints
from ..base.progress import Progress, Steps
from ..character.rig import Channels
from ..take.model import Take
from .block_table import BlockTable, pack
from .gaits import PoseBudget, is_stepping, kind_of, stand_and_walk
from .gesture_samples import demands_of, frames_between, sort_gestures
from .overlays import Overlays
from .pose_library import PoseLibrary
from .standing import Demands
from .travel import travel

ABSENT = -1
_POSES_A_PERSON = 100  # with so many for each, none need share a stance
_SKILLS_WEIGHT = 2.0  # they are many, and each is laid over several poses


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
    stepping, playing = is_stepping(speeds), _playing(take, agents, len(shown))
    demands, poses = demands_of(batches, playing, fps), np.empty(shown.shape, np.int32)
    are_few = len(agents) * _POSES_A_PERSON <= take.shot.output.poses
    keys = agents.tolist() if are_few else [kind_of(take, *each) for each in zip(agents.tolist(), castings)]
    kinds = indices_by_key(keys).values()
    # Of the poses, each kind's standing and its walking get a part, as does all that is laid over them.
    free = [~(stepping | demands.body) & shown, stepping & shown]
    claims = np.sqrt([[np.count_nonzero(each[:, columns]) for each in free] for columns in kinds])
    laid_over = _SKILLS_WEIGHT * np.sqrt(np.count_nonzero((demands.body | demands.head) & shown))
    budgets = take.shot.output.poses * claims / (claims.sum() + laid_over)
    for columns, budget in zip(kinds, budgets.astype(int).tolist()):
        own = Demands(*((each | stepping)[:, columns] for each in demands))
        alike = [castings[column] for column in columns.tolist()]
        poses[:, columns] = stand_and_walk(
            take, agents[columns], alike, library, speeds[:, columns], own, PoseBudget(*budget)
        )
        yield progress
    overlays = Overlays(take, agents, castings[0], library, poses)
    overlays.play_clips(speeds)
    if isinstance(asset, Humanoid):
        overlays.lay_moods()
    layers = [(layer, kind) for kind in batches for layer in LAYERS[kind.skill]]
    layers = [(layer, kind) for layer, kind in layers if kind.at_ease or layer.order != LayerOrder.IDLE]
    for layer, kind in sorted(layers, key=lambda pair: pair[0].order):
        overlays.perform(kind, layer, batches[kind])
        yield progress

    uses = np.bincount(poses[shown], minlength=library.count)
    used, numbers = np.flatnonzero(uses), np.zeros(library.count, np.int32)
    kept, numbers[used] = library.thin(library[used], uses[used], take.shot.output.poses)
    chosen = np.where(shown, numbers[poses], ABSENT).astype(np.int32)
    return InstanceAnimation(library.channels(used[kept]), scales, path, pack(chosen[..., None], len(chosen)))


def _playing(take: Take, agents: Ints, frames: int) -> Flags:
    """Whether each has a clip, on each frame."""
    plays = [(column, *play[1:3]) for column, agent in enumerate(agents.tolist()) for play in take.plays.get(agent, ())]
    columns, starts, ends = np.reshape(plays, (-1, 3)).T
    spans, rows = frames_between(starts, ends, frames, take.shot.frame_rate)
    playing = np.zeros((frames, len(agents)), bool)
    playing[rows, columns[spans].astype(int)] = True
    return playing
