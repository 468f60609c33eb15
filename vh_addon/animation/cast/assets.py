"""A body with its clips, ready to play any number of agents."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.fingers import Hand, find_hands
from ...character.mannequin import Mannequin, make_mannequin
from ...character.mannequin.fingers import with_fingers
from ...character.mapping import Fitted
from ...character.neutral_pose import fit_rig
from ...character.rig import Bones, Recording, Rig, Skin, neutral_channels
from ...character.skeleton import JOINTS, TRUNK
from ...character.skin_extremes import SkinExtremes, find_extremes
from ...maths.rotations import normalise, shortest_arc
from ...shot.model import Clip
from ..clips.blend_space import PLAYED_ROLES, BlendSpace
from ..clips.rest_pose import fit_recording
from ..clips.retarget import Capture, retarget
from ..locomotion.creature import Creature


@dataclass(frozen=True, eq=False)
class Humanoid:
    """A character's rig and clips."""

    rig: Rig
    blend_space: BlendSpace
    reaches: Floats  # bone → how far its own skin lies from its head
    extras: Ints = field(default_factory=lambda: np.empty(0, int))  # bones that only its own clips move
    extremes: SkinExtremes | None = None
    hands: tuple[Hand, ...] = ()  # left and right
    captures: tuple[Capture, ...] = ()  # its library, which it moves with by matching
    gait_captures: Mapping[Clip, Capture] = field(default_factory=dict)  # for each `gait` that is fitted to a clip

    @property
    def bones(self) -> Bones:
        return self.rig.bones


CharacterAsset = Humanoid | Creature


def height_of(asset: CharacterAsset) -> float:
    """Return a humanoid's or a creature's height in metres, before an agent's scale."""
    return asset.rig.body.height if isinstance(asset, Humanoid) else float(asset.size[2])


@cache
def mannequin_rig(build: str, fingers: bool = False) -> tuple[Mannequin, Rig]:
    """Return the mannequin of one of BUILDS, and its rig."""
    figure = with_fingers(mannequin_rig(build)[0], build) if fingers else make_mannequin(build)
    along = figure.tails - figure.heads
    rotations = shortest_arc(np.array([0.0, 1, 0]), along)
    bones = Bones(figure.joints, figure.parents, figure.heads, rotations, np.linalg.norm(along, axis=1))
    mapped = np.array([figure.joints.index(joint) for joint in JOINTS])
    return figure, fit_rig(bones, mapped, _skin_of(figure))


def _skin_of(figure: Mannequin) -> Skin:
    return Skin(figure.vertices, figure.weights.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class BorrowedClip:
    """A clip that was made for another skeleton."""

    clip: Clip
    recording: Recording
    source: Fitted


def borrow(clip: Clip, recording: Recording) -> BorrowedClip:
    """Map and fit a clip's own skeleton, so that any humanoid can play it."""
    return BorrowedClip(clip, *fit_recording(recording, f"{clip.origin}: {recording.name}"))


def mannequin(build: str, borrowed: tuple[BorrowedClip, ...] = ()) -> Humanoid:
    """Return the mannequin of one of BUILDS, with these clips."""
    figure, rig = mannequin_rig(build)
    return _with_borrowed(Humanoid(rig, BlendSpace(rig.body), _skin_of(figure).reaches(rig.bones)), borrowed)


def with_jointed_hands(humanoid: Humanoid, build: str) -> Humanoid:
    """Return a mannequin of that build with finger bones."""
    figure, rig = mannequin_rig(build, fingers=True)
    skin = _skin_of(figure)
    hands = find_hands(rig, np.arange(len(JOINTS)), skin)
    return replace(humanoid, rig=replace(rig, body=humanoid.rig.body), reaches=skin.reaches(rig.bones), hands=hands)


def make_humanoid(
    fitted: Fitted, skin: Skin, own: list[tuple[Clip, Recording]], borrowed: tuple[BorrowedClip, ...]
) -> Humanoid:
    """Make a humanoid with its own and borrowed clips. `skin` and `own` are in the space that its rig was read in."""
    rig = fitted.rig
    extras = _extra_bones(fitted) if own else np.empty(0, int)
    placed = [fitted.placement.recording(recording) for clip, recording in own if clip.role in PLAYED_ROLES]
    skin = Skin(fitted.placement.points(skin.points), skin.bones)
    extremes = find_extremes(rig, skin, placed, extras)
    motions = [(clip, retarget(recording, fitted, rig.body, extras)) for clip, recording in own]
    # Between its clips it keeps their grip: from the rest pose, a held sword would spin each time that it set off.
    played = sorted((pair for pair in motions if pair[0].role in PLAYED_ROLES), key=lambda pair: pair[0].role != "idle")
    usual = normalise(played[0][1].extras.mean(axis=0)) if played else neutral_channels(rig)[extras]
    hands = find_hands(rig, fitted.mapped, skin)
    humanoid = Humanoid(rig, BlendSpace(rig.body, usual), skin.reaches(rig.bones), extras, extremes, hands)
    for clip, motion in motions:
        humanoid.blend_space.add(clip, motion)
    return _with_borrowed(humanoid, borrowed)


def _with_borrowed(humanoid: Humanoid, borrowed: tuple[BorrowedClip, ...]) -> Humanoid:
    for each in borrowed:
        humanoid.blend_space.add(each.clip, retarget(each.recording, each.source, humanoid.rig.body))
    return humanoid


def _extra_bones(fitted: Fitted) -> Ints:
    """Fingers, tails, hair: those above the legs with no canonical joint at or below them."""
    bones = fitted.rig.bones
    on_the_way = {above for bone in fitted.mapped[fitted.mapped >= 0] for above in bones.lineage(int(bone))}
    spare = [bone for bone, joint in enumerate(fitted.rig.joints) if 0 <= joint < TRUNK and bone not in on_the_way]
    return np.array(spare, int)
