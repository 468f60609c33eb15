"""Played clips over a creature's gait. While it walks, its legs and what they hang from keep to the gait."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.rig import Bones, Channels, Recording, to_channels
from ...maths.filters import sample, smooth
from ...maths.rotations import continuous, nlerp
from ...shot.model import Clip
from ...take.records import Play
from ..clips.loops import without_lead_in
from ..locomotion.creature import Creature
from ..locomotion.footsteps import SPEED
from .clip_timing import is_closed, lay_out, stillness

_LOW = 0.2  # of the skeleton's height: a bone that rests this near the ground is a foot
_DOWN = 0.6  # of its bones' mean height at rest
_ROAMING = 0.3  # of its length; a clip that strays further has its travel taken out


@dataclass(frozen=True, eq=False)
class CreatureClip:
    HASH_TAG = "CreatureAct"
    seconds: float
    loops: bool
    channels: Channels
    ends_down: bool = field(compare=False)  # it follows from the channels


def make_creature_clip(creature: Creature, recording: Recording) -> CreatureClip:
    """Make a clip that plays on the spot from a recording in the space that the creature was read in."""
    motion = creature.placement.recording(without_lead_in(recording))
    heads, middle = motion.heads, motion.heads.mean(axis=1, keepdims=True) * (1, 1, 0)
    if np.ptp(middle, axis=0).max() > _ROAMING * creature.size[1]:
        heads = heads - smooth(middle, 0.3 * motion.rate) + creature.bones.heads.mean(axis=0) * (1, 1, 0)
    channels = to_channels(creature.bones, motion.rotations, heads)
    sunk = heads[-1, :, 2].mean() < _DOWN * creature.bones.heads[:, 2].mean()
    return CreatureClip((len(heads) - 1) / motion.rate, is_closed(heads, motion.rate), channels, bool(sunk))


def layer_creature_clips(
    creature: Creature, gait: Channels, path: Floats, plays: Sequence[Play], clips: Mapping[Clip, CreatureClip],
    times: Floats, fps: float, stirs: Floats,
) -> Channels:  # fmt: skip
    """Return `gait` with clips laid over it. `path` is the root trajectory at `times`; they and `stirs` are seconds."""
    layers, weight = lay_out(plays, clips, times, stirs)
    rotations, translations = gait.rotations.copy(), gait.translations.copy()
    for clip, rows, progress, fading in layers:
        own = clips[clip].channels
        at = progress * (len(own.rotations) - 1)
        rotations[rows] = nlerp(rotations[rows], sample(own.rotations, at), fading[:, None])
        translations[rows] += fading[:, None, None] * (sample(own.translations, at) - translations[rows])
    weights = weight[:, None] * np.where(bearing_bones(creature.bones), stillness(path[:, SPEED], fps)[:, None], 1)
    translations = gait.translations + weights[..., None] * (translations - gait.translations)
    return Channels(continuous(nlerp(gait.rotations, rotations, weights)), translations)


def bearing_bones(bones: Bones) -> Flags:
    """Return a flag for each bone: whether it is a foot, or carries one. The skeleton stands on z = 0."""
    feet = np.flatnonzero(bones.heads[:, 2] < _LOW * bones.heads[:, 2].max())
    return np.isin(np.arange(len(bones.names)), [bone for foot in feet.tolist() for bone in bones.lineage(foot)])
