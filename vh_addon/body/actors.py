"""A body with its clips, ready to play any number of agents."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ..arrays import Floats, Ints
from ..shot.model import Clip
from .arms import find_tips
from .clips.repertoire import Repertoire
from .clips.retarget import retarget
from .creature import Creature
from .cycles import Gaits
from .mannequin import Figure, make_figure
from .mapping import Fitted, fit_character
from .neutral import fit_rig
from .rig import Bones, Recording, Rig, Skin, drive
from .rotations import IDENTITY, arc
from .skeleton import JOINTS, PELVIS, TRUNK, Poses


@dataclass(frozen=True, eq=False)
class Person:
    rig: Rig
    repertoire: Repertoire
    extras: Ints = field(default_factory=lambda: np.empty(0, int))  # bones that only its own clips move
    tips: Floats | None = None  # of its hands and what they carry

    @property
    def bones(self) -> Bones:
        return self.rig.bones

    @property
    def gaits(self) -> Gaits:
        """The procedural ones."""
        return self.repertoire.gaits()


Actor = Person | Creature


def height_of(actor: Actor) -> float:
    return actor.rig.body.height if isinstance(actor, Person) else float(actor.size[2])


@cache
def mannequin_rig(build: str) -> tuple[Figure, Rig]:
    figure = make_figure(build)
    along = figure.tails - figure.heads
    turns = arc(np.array([0.0, 1, 0]), along)
    bones = Bones(figure.joints, figure.parents, figure.heads, turns, np.linalg.norm(along, axis=1))
    mapped = np.array([figure.joints.index(joint) for joint in JOINTS])
    return figure, fit_rig(bones, mapped, Skin(figure.vertices, figure.weights.argmax(axis=1)))


@dataclass(frozen=True, eq=False)
class Borrowed:
    """A clip that was made for another skeleton."""

    clip: Clip
    recording: Recording
    source: Fitted


def borrow(clip: Clip, recording: Recording) -> Borrowed:
    return Borrowed(clip, recording, fit_character(recording.bones, None, {}, None, f"{clip.origin}: {recording.name}"))


def mannequin(build: str, borrowed: tuple[Borrowed, ...] = ()) -> Person:
    rig = mannequin_rig(build)[1]
    return _rehearse(Person(rig, Repertoire(rig.body)), borrowed)


def make_person(
    fitted: Fitted, skin: Skin, own: list[tuple[Clip, Recording]], borrowed: tuple[Borrowed, ...]
) -> Person:
    rig = fitted.rig
    extras = _extra_bones(fitted) if own else np.empty(0, int)
    placed = [fitted.placement.recording(recording) for _, recording in own]
    tips = find_tips(rig, Skin(fitted.placement.points(skin.points), skin.bones), placed)
    person = Person(rig, Repertoire(rig.body, _resting_turns(rig)[extras]), extras, tips)
    for clip, recording in own:
        person.repertoire.add(clip, retarget(recording, fitted, rig.body, extras))
    return _rehearse(person, borrowed)


def _rehearse(person: Person, borrowed: tuple[Borrowed, ...]) -> Person:
    for loan in borrowed:
        person.repertoire.add(loan.clip, retarget(loan.recording, loan.source, person.rig.body))
    return person


def _extra_bones(fitted: Fitted) -> Ints:
    """Fingers, tails, hair: those above the legs with no canonical joint at or below them."""
    bones = fitted.rig.bones
    on_the_way = {above for bone in fitted.mapped[fitted.mapped >= 0] for above in bones.lineage(int(bone))}
    spare = [bone for bone, joint in enumerate(fitted.rig.joints) if 0 <= joint < TRUNK and bone not in on_the_way]
    return np.array(spare, int)


def _resting_turns(rig: Rig) -> Floats:
    return drive(rig, Poses(rig.body.joints[None, PELVIS], np.tile(IDENTITY, (1, len(JOINTS), 1)))).turns[0]
