"""A body with its clips, ready to play any number of agents."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.fingers import Hand, find_hands
from ...character.mannequin import Mannequin, make_mannequin
from ...character.mannequin.fingers import with_fingers
from ...character.mapping import Fitted
from ...character.neutral_pose import fit_rig
from ...character.rig import Bones, Recording, Rig, Skin, drive
from ...character.skeleton import JOINTS, PELVIS, TRUNK, Poses
from ...character.skin_extremes import SkinExtremes, find_tips
from ...maths.rotations import IDENTITY, normalise, shortest_arc
from ...shot.model import Clip
from ..clips.blend_space import PLAYED_ROLES, BlendSpace
from ..clips.rest_pose import fit_recording
from ..clips.retarget import retarget
from ..locomotion.creature import Creature
from ..locomotion.cycles import Gaits


@dataclass(frozen=True, eq=False)
class Humanoid:
    rig: Rig
    blend_space: BlendSpace
    reaches: Floats  # bone → how far its own skin lies from its head
    extras: Ints = field(default_factory=lambda: np.empty(0, int))  # bones that only its own clips move
    tips: SkinExtremes | None = None
    hands: tuple[Hand, ...] = ()  # left and right

    @property
    def bones(self) -> Bones:
        return self.rig.bones

    @property
    def gaits(self) -> Gaits:
        """The procedural ones."""
        return self.blend_space.gaits()


CharacterAsset = Humanoid | Creature


def height_of(actor: CharacterAsset) -> float:
    return actor.rig.body.height if isinstance(actor, Humanoid) else float(actor.size[2])


@cache
def mannequin_rig(build: str, fingers: bool = False) -> tuple[Mannequin, Rig]:
    figure = with_fingers(mannequin_rig(build)[0], build) if fingers else make_mannequin(build)
    along = figure.tails - figure.heads
    turns = shortest_arc(np.array([0.0, 1, 0]), along)
    bones = Bones(figure.joints, figure.parents, figure.heads, turns, np.linalg.norm(along, axis=1))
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
    return BorrowedClip(clip, *fit_recording(recording, f"{clip.origin}: {recording.name}"))


def mannequin(build: str, borrowed: tuple[BorrowedClip, ...] = ()) -> Humanoid:
    figure, rig = mannequin_rig(build)
    return _rehearse(Humanoid(rig, BlendSpace(rig.body), _skin_of(figure).reaches(rig.bones)), borrowed)


def with_jointed_hands(person: Humanoid, build: str) -> Humanoid:
    """A mannequin of that build, with finger bones."""
    figure, rig = mannequin_rig(build, fingers=True)
    skin = _skin_of(figure)
    hands = find_hands(rig, np.arange(len(JOINTS)), skin)
    return replace(person, rig=replace(rig, body=person.rig.body), reaches=skin.reaches(rig.bones), hands=hands)


def make_humanoid(
    fitted: Fitted, skin: Skin, own: list[tuple[Clip, Recording]], borrowed: tuple[BorrowedClip, ...]
) -> Humanoid:
    rig = fitted.rig
    extras = _extra_bones(fitted) if own else np.empty(0, int)
    placed = [fitted.placement.recording(recording) for clip, recording in own if clip.role in PLAYED_ROLES]
    skin = Skin(fitted.placement.points(skin.points), skin.bones)
    tips = find_tips(rig, skin, placed, extras)
    motions = [(clip, retarget(recording, fitted, rig.body, extras)) for clip, recording in own]
    # Between its clips it keeps their grip: from the rest pose, a held sword would spin each time that it set off.
    played = sorted((pair for pair in motions if pair[0].role in PLAYED_ROLES), key=lambda pair: pair[0].role != "idle")
    usual = normalise(played[0][1].extras.mean(axis=0)) if played else _resting_turns(rig)[extras]
    hands = find_hands(rig, fitted.mapped, skin)
    person = Humanoid(rig, BlendSpace(rig.body, usual), skin.reaches(rig.bones), extras, tips, hands)
    for clip, motion in motions:
        person.blend_space.add(clip, motion)
    return _rehearse(person, borrowed)


def _rehearse(person: Humanoid, borrowed: tuple[BorrowedClip, ...]) -> Humanoid:
    for loan in borrowed:
        person.blend_space.add(loan.clip, retarget(loan.recording, loan.source, person.rig.body))
    return person


def _extra_bones(fitted: Fitted) -> Ints:
    """Fingers, tails, hair: those above the legs with no canonical joint at or below them."""
    bones = fitted.rig.bones
    on_the_way = {above for bone in fitted.mapped[fitted.mapped >= 0] for above in bones.lineage(int(bone))}
    spare = [bone for bone, joint in enumerate(fitted.rig.joints) if 0 <= joint < TRUNK and bone not in on_the_way]
    return np.array(spare, int)


def _resting_turns(rig: Rig) -> Floats:
    return drive(rig, Poses(rig.body.joints[None, PELVIS], np.tile(IDENTITY, (1, len(JOINTS), 1)))).rotations[0]
