"""Finger joints for the mannequin. Only those who use their hands get them, as bones cost time in playback."""

from dataclasses import replace

import numpy as np

from .arm import THUMB_BASE, THUMB_TIP, finger_rings, hand_axes, thumb_rings
from .builds import BY_NAME
from .figure import Mannequin
from .skeleton import MIRROR, arm_points

_DIGITS = ("index", "middle", "ring", "pinky", "thumb")


def with_fingers(figure: Mannequin, build: str) -> Mannequin:
    """Return the mannequin with finger bones: H-Anim's `l_index1` to `r_thumb3`, after the other joints."""
    wrist, axes = arm_points(BY_NAME[build])[2], hand_axes(BY_NAME[build])
    digits = [*finger_rings(), (THUMB_BASE, thumb_rings())]
    names, parents = list(figure.joints), figure.parents.tolist()
    heads, tails = list(figure.heads), list(figure.tails)
    weights = np.pad(figure.weights, ((0, 0), (0, 6 * len(digits))))
    for side, flip in (("l", np.ones(3)), ("r", MIRROR)):
        for digit, (base, rings) in zip(_DIGITS, digits):
            parent, head = names.index(f"{side}_radiocarpal"), (wrist + base @ axes) * flip
            for link, ring in enumerate(rings):
                bone, is_last = len(names), link == len(rings) - 1
                tail = (wrist + ring.mean(axis=0) @ axes) * flip
                local = np.vstack([ring, THUMB_TIP]) if digit == "thumb" and is_last else ring
                points = (wrist + local @ axes) * flip
                own = np.linalg.norm(figure.vertices - points[:, None], axis=2).argmin(axis=1)
                weights[own] = 0
                # A ring at a joint turns half as far as the link beyond it.
                weights[own, bone] = 1 if is_last else 0.51
                weights[own, bone + (not is_last)] += 0 if is_last else 0.49
                names.append(f"{side}_{digit}{link + 1}")
                parents.append(parent)
                heads.append(head)
                tails.append(tail)
                parent, head = bone, tail
    return replace(
        figure, joints=tuple(names), parents=np.array(parents), heads=np.array(heads), tails=np.array(tails),
        weights=weights,
    )  # fmt: skip
