"""The search's mapping with the user's corrections, or the reason why there is none."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Ints
from ...base.errors import InputError, suggest
from ..skeleton import ANKLE, ELBOW, HEAD, HIP, JOINTS, KNEE, PARENTS, PELVIS, SHOULDER, WRIST
from .facing import leftness
from .joints import other_joints
from .search import Limbs, find_limbs, limb_joints
from .tree import Tree

_MIRRORED = np.array([JOINTS.index({"l_": "r_", "r_": "l_"}.get(joint[:2], joint[:2]) + joint[2:]) for joint in JOINTS])
_PARTS = {"thigh": HIP, "shin": KNEE, "foot": ANKLE, "upper arm": SHOULDER, "forearm": ELBOW}
_NEEDED = np.concatenate(list(_PARTS.values()))
_HUMAN_COST, _UNUSUAL_COST = 18.0, 25.0


class NotHumanoid(InputError):
    """The rig is a body of another kind, rather than a human one with a part missing."""


def assign(tree: Tree, corrections: Mapping[str, str], origin: str, stands: bool = True) -> tuple[Ints, list[str]]:
    """Return each joint's bone, or -1, and warnings. A body that need not stand must have plainly human proportions."""
    chosen = _read_corrections(tree, corrections, origin)
    joints, bones = list(chosen), list(chosen.values())
    mapped, warnings = np.full(len(JOINTS), -1), list[str]()
    limbs = find_limbs(tree) if tree.size > 0 else None
    if limbs and (limbs.upright or chosen.keys() & set(HIP) or (not stands and limbs.cost < _HUMAN_COST)):
        mapped = _sided(tree, limbs, chosen, warnings)
        if limbs.cost > _UNUSUAL_COST and not chosen.keys() >= set(_NEEDED):
            warnings.append("The proportions are far from a human's; check the bones found for the arms and legs.")
    elif not chosen.keys() & set(_NEEDED):
        cause = "its legs are not in line with its trunk" if limbs else "it has no pairs of arms and legs"
        raise NotHumanoid(
            f"{origin}: the rig is not a humanoid, since {cause}. "
            "Give it clips of its own or, if it is one, name the bones of its arms and legs in the mapping."
        )
    mapped[joints] = bones
    _require_limbs(mapped, origin)
    mapped = other_joints(tree, mapped)
    mapped[np.isin(mapped, bones)] = -1
    mapped[joints] = bones
    _require_limbs(mapped, origin)
    _require_sense(tree, mapped, origin)
    if mapped[HEAD] < 0 and HEAD not in chosen:
        warnings.append(f"No head bone was found, so the head moves with the chest; name one as '{JOINTS[HEAD]}'.")
    if any(mapped[wrist] < 0 and wrist not in chosen for wrist in WRIST):
        warnings.append("No hand bone was found on an arm, so that hand moves with its forearm.")
    return mapped, warnings


def _read_corrections(tree: Tree, corrections: Mapping[str, str], origin: str) -> dict[int, int]:
    names, chosen, mistakes = tree.bones.names, dict[int, int](), []
    folded = {name.casefold(): bone for bone, name in enumerate(names)}
    for word, name in corrections.items():
        if word.casefold() not in JOINTS:
            mistakes.append(f"{origin}: the mapping has no joint '{word}'. {suggest(word, JOINTS)}")
            continue
        joint = JOINTS.index(word.casefold())
        bone = names.index(name) if name in names else folded.get(name.casefold(), -1)
        if bone < 0 and name.casefold() not in ("", "none"):
            mistakes.append(f"{origin}: there is no bone '{name}' for '{word}'. {suggest(name, names)}")
        elif bone < 0 and joint in (PELVIS, *_NEEDED):
            mistakes.append(f"{origin}: '{word}' cannot do without a bone. Name one, or leave it to be found.")
        elif bone >= 0 and bone in chosen.values():
            mistakes.append(f"{origin}: the bone '{name}' is named for two joints. Give '{word}' another.")
        else:
            chosen[joint] = bone
    if mistakes:
        raise InputError(*mistakes)
    return chosen


def _sided(tree: Tree, limbs: Limbs, chosen: dict[int, int], warnings: list[str]) -> Ints:
    """The limbs' joints, with left and right settled by the user's word, or else by the way the body faces."""
    mapped = limb_joints(tree, limbs)
    if len(limbs.legs) + len(limbs.arms) < 4:
        whole, part = (SHOULDER, HIP) if len(limbs.arms) == 2 else (HIP, SHOULDER)
        first, second = tree.heads[mapped[whole]]
        if (tree.heads[mapped[part[0]]] - (first + second) / 2) @ (first - second) < 0:
            rows = np.array([SHOULDER, ELBOW, WRIST] if whole is SHOULDER else [HIP, KNEE, ANKLE])
            mapped[rows] = mapped[rows[:, ::-1]]
    named = [(joint, bone) for joint, bone in chosen.items() if bone >= 0]
    if votes := sum(int(mapped[joint] == bone) - int(mapped[_MIRRORED[joint]] == bone) for joint, bone in named):
        evidence = float(votes)
    elif mapped[_NEEDED].min() < 0:
        evidence = _leftness_of_partial(tree, limbs, mapped)
    elif abs(evidence := leftness(tree, mapped)) < 0.6:
        warnings.append(f"The feet hardly show which way it faces; if it walks backwards, set '{JOINTS[HIP[0]]}'.")
    return mapped if evidence >= 0 else mapped[_MIRRORED]


def _leftness_of_partial(tree: Tree, limbs: Limbs, mapped: Ints) -> float:
    """As `leftness`, for naming the side of a missing part."""
    pair = mapped[SHOULDER if len(limbs.arms) == 2 else HIP]
    leg = max(limbs.legs, key=lambda leg: leg.joints[2] >= 0 and leg.joints[2] in mapped)
    ahead = np.cross(tree.heads[pair[0]] - tree.heads[pair[1]], limbs.up)
    toes = float(ahead @ (leg.chain.points[-1] - leg.points[2]))
    return toes if leg.joints[2] >= 0 else tree.side_of(pair[0]) or float(-ahead[1])


def _require_limbs(mapped: Ints, origin: str) -> None:
    missing, joints = [], []
    for side, word in enumerate(("left", "right")):
        lacking = {part: JOINTS[joint[side]] for part, joint in _PARTS.items() if mapped[joint[side]] < 0}
        joints += list(lacking.values())
        for limb, parts in (("leg", {"thigh", "shin", "foot"}), ("arm", {"upper arm", "forearm"})):
            missing += [f"{word} {part}" for part in ([limb] if parts <= set(lacking) else sorted(parts & {*lacking}))]
    if missing:
        raise InputError(
            f"{origin}: the rig has no {' or '.join(missing)} that could be found. "
            f"Add the bones or, if they are there, name them in the mapping as {', '.join(joints)}."
        )


def _require_sense(tree: Tree, mapped: Ints, origin: str) -> None:
    if mapped[PELVIS] < 0:
        raise InputError(f"{origin}: no bone carries the trunk. Name one in the mapping as {JOINTS[PELVIS]}.")
    for joint in (*KNEE, *ANKLE, *ELBOW):
        bone, above = int(mapped[joint]), int(mapped[PARENTS[joint]])
        if tree.together(bone, above) or bone in tree.bones.lineage(above):
            raise InputError(
                f"{origin}: '{tree.bones.names[bone]}' cannot be {JOINTS[joint]}, since it does not start beyond "
                f"'{tree.bones.names[above]}', which is {JOINTS[PARENTS[joint]]}. Correct one of them in the mapping."
            )
