"""H-Anim's names for the bones of any humanoid."""

from collections.abc import Iterable

import numpy as np

from ...character.mapping import NotHumanoid, fit_character
from ...character.rig import Skin
from ...character.skeleton import JOINTS
from ...formats.scene_data import Skeleton, SkinnedFigure
from ..files.hanim_objects import bones_of

_THUMB = ("carpometacarpal", "metacarpophalangeal", "carpal_interphalangeal")
_FINGER = ("metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal")
_DIGITS = {  # the mannequin's fingers have the names of H-Anim 1
    f"{side}_{digit}{link}": f"{side}_{joint}_{number}"
    for side in "lr"
    for number, digit in enumerate(("thumb", "index", "middle", "ring", "pinky"), 1)
    for link, joint in enumerate(_THUMB if digit == "thumb" else _FINGER, 1)
}


def joint_names(figures: Iterable[SkinnedFigure]) -> dict[Skeleton, dict[str, str]]:
    by_skeleton = {figure.skeleton: figure for figure in figures}
    return {skeleton: _DIGITS | _mapped(figure) for skeleton, figure in by_skeleton.items()}


def _mapped(figure: SkinnedFigure) -> dict[str, str]:
    names, surfaces = figure.skeleton.names, [part.geometry for part in figure.parts]
    if set(JOINTS) <= set(names):
        return dict(zip(JOINTS, JOINTS))
    strongest = np.concatenate([surface.weights.bones[:, 0] for surface in surfaces if surface.weights])
    skin = Skin(np.vstack([surface.points for surface in surfaces]), strongest)
    try:
        mapped = fit_character(bones_of(figure.skeleton), skin, {}, None, figure.name).mapped
    except NotHumanoid:
        return {}
    # Where one bone serves two joints, it is named after the first.
    return {names[bone]: joint for joint, bone in reversed(list(zip(JOINTS, mapped))) if bone >= 0}
