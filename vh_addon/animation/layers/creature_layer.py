"""Played clips over a creature's gait. While it walks, one that needs no legs leaves them, and what they hang from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.rig import Bones, Channels, Recording, to_channels
from ...maths.filters import sample
from ...maths.rotations import continuous, nlerp
from ...shot.model import Clip
from ...shot.playable import RootMotion
from ...take.records import Play
from ..clips.loops import without_lead_in
from ..clips.travel import as_complex, facings, from_root, root_motion, root_through, turns
from ..locomotion.creature import Creature
from ..locomotion.footsteps import SPEED
from .clip_timing import is_closed, lay_out, stillness, with_legs

_LOW = 0.2  # of the skeleton's height: a bone that rests this near the ground is a foot
_DOWN = 0.6  # of its bones' mean height at rest
_ROAMING, _FALLING = 0.3, 1.0  # of its length: a clip that strays further travels, and the same for one that ends down
_STEPPING, _CROUCH = 0.15, 0.25  # of the skeleton's height: a foot or a body that moves further is the clip's own
_FLESH, _STEADY = 0.1, 0.15  # of that height


@dataclass(frozen=True, eq=False)
class CreatureClip:
    HASH_TAG = "CreatureAct"
    seconds: float
    loops: bool
    channels: Channels
    ends_down: bool = field(compare=False)  # it follows from the channels
    whole_body: bool = field(compare=False)
    travel: RootMotion | None = field(compare=False)


def make_creature_clip(creature: Creature, recording: Recording) -> CreatureClip:
    """Make a clip that plays on the spot from a recording in the space that the creature was read in."""
    motion = creature.placement.recording(without_lead_in(recording))
    heads, rotations, rest, travel = motion.heads, motion.rotations, creature.bones.heads, None
    seconds, height, level = (len(heads) - 1) / motion.rate, rest[:, 2].max(), heads[..., 2].mean(axis=1)
    sunk = bool(level[-1] < _DOWN * rest[:, 2].mean())
    # The turn that best lays the resting skeleton on each pose, seen from above.
    points, shape = as_complex(heads), as_complex(rest - rest.mean(axis=0))
    middle, fits = points.mean(axis=1), points @ shape.conj() / (abs(shape) ** 2).sum()
    facing = facings(fits, abs(fits) > 0.5)
    strays = abs(middle - middle[0]).max() > (_FALLING if sunk else _ROAMING) * creature.size[1]
    if len(heads) > 2 and (strays or (turns(facing, seconds) and not sunk)):
        root = root_through(middle - as_complex(rest.mean(axis=0)) * np.exp(1j * facing), facing, motion.rate, True)
        heads, rotations = from_root(root, heads, rotations)
        steady = abs(level - level[-1]) < _STEADY * height
        travel = root_motion(root, heads, np.full(len(rest), _FLESH * height), steady)
    steps = np.ptp(heads[:, rest[:, 2] < _LOW * height], axis=0).max(initial=0) > _STEPPING * height
    whole_body = bool(travel or sunk or steps or abs(level - rest[:, 2].mean()).max() > _CROUCH * height)
    channels = to_channels(creature.bones, rotations, heads)
    return CreatureClip(seconds, is_closed(heads, motion.rate), channels, sunk, whole_body, travel)


def layer_creature_clips(
    creature: Creature, gait: Channels, path: Floats, plays: Sequence[Play], clips: Mapping[Clip, CreatureClip],
    times: Floats, fps: float, stirs: Floats,
) -> Channels:  # fmt: skip
    """Return `gait` with clips laid over it. `path` is the root trajectory at `times`; they and `stirs` are seconds."""
    layers, weight = lay_out(plays, clips, times, stirs)
    rotations, translations = gait.rotations.copy(), gait.translations.copy()
    for play, rows, progress, fading in layers:
        own = clips[play.clip].channels
        at = progress * (len(own.rotations) - 1)
        rotations[rows] = nlerp(rotations[rows], sample(own.rotations, at), fading[:, None])
        translations[rows] += fading[:, None, None] * (sample(own.translations, at) - translations[rows])
    legs = np.maximum(stillness(path[:, SPEED], fps), with_legs(layers, len(times)))
    weights = weight[:, None] * np.where(bearing_bones(creature.bones), legs[:, None], 1)
    translations = gait.translations + weights[..., None] * (translations - gait.translations)
    return Channels(continuous(nlerp(gait.rotations, rotations, weights)), translations)


def bearing_bones(bones: Bones) -> Flags:
    """Return a flag for each bone: whether it is a foot, or carries one. The skeleton stands on z = 0."""
    feet = np.flatnonzero(bones.heads[:, 2] < _LOW * bones.heads[:, 2].max())
    return np.isin(np.arange(len(bones.names)), [bone for foot in feet.tolist() for bone in bones.lineage(foot)])
