"""From the limbs' joints to a bone for every other canonical joint."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import normalise
from ..skeleton import ANKLE, BALL, CHEST, COLLAR, HEAD, HIP, JOINTS, KNEE, NECK, PELVIS, RIBS, SHOULDER, WAIST
from .facing import body_axes
from .tree import Tree, across, span


def other_joints(tree: Tree, limbs: Ints) -> Ints:
    """Add the trunk, collars and toes to a mapping that has its limbs."""
    mapped = limbs.copy()
    hips, shoulders = (tree.heads[mapped[joint]].mean(axis=0) for joint in (HIP, SHOULDER))
    trunk, up = span(shoulders - hips), normalise(shoulders - hips)
    chest, base = tree.fork(*mapped[SHOULDER]), tree.fork(*mapped[HIP], *mapped[SHOULDER])
    line = tree.bones.lineage(chest)[::-1]
    spine = line[line.index(base) + 1 :] if base >= 0 else line[1:]
    mapped[PELVIS] = _pelvis(tree, base, hips) if base >= 0 else line[0] if line else -1
    for side in range(2):
        arm = tree.bones.lineage(int(mapped[SHOULDER[side]]))
        mapped[COLLAR[side]] = next((bone for bone in arm[:0:-1] if bone not in line), -1)
        mapped[BALL[side]] = _ball(tree, mapped, side)

    neck = _neck(tree, mapped, chest, shoulders, shoulders - hips) if chest >= 0 else []
    high = (tree.heads[chest] - shoulders) @ up > -0.02 * trunk
    if named := _standard_neck(tree, chest):
        neck = named
    elif not neck and len(line) > 1:  # the neck may branch off below the bone that holds the arms
        neck = _neck(tree, mapped, line[-2], shoulders, shoulders - hips)
    elif len(spine) > 1 and high and (len(neck) == 1 or mapped[COLLAR].min() >= 0):
        neck.insert(0, spine.pop())  # Biped hangs the collars from the neck
    if neck:
        mapped[HEAD], mapped[NECK] = neck[-1], neck[0] if len(neck) > 1 else -1
    if spine:
        mapped[CHEST] = spine.pop()
    if spine:
        mapped[WAIST] = spine.pop(0)
    if spine:
        between = tree.heads[mapped[[WAIST, CHEST]]].mean(axis=0) + 0.01 * trunk * up
        mapped[RIBS] = min(spine, key=lambda bone: span(tree.heads[bone] - between))
    return mapped


def _pelvis(tree: Tree, base: int, hips: Floats) -> int:
    """Biped hangs the thighs from the first bone of the spine, and the true pelvis is its parent."""
    parent = int(tree.bones.parents[base])
    return parent if parent >= 0 and span(tree.heads[parent] - hips) < 0.5 * span(tree.heads[base] - hips) else base


def _standard_neck(tree: Tree, chest: int) -> list[int]:
    """Among H-Anim's seven neck bones, shape hardly tells which is the head, but the standard's names do."""
    named = [tree.bones.names.index(JOINTS[joint]) for joint in (NECK, HEAD) if JOINTS[joint] in tree.bones.names]
    is_in_line = len(named) == 2 and named[0] in tree.bones.lineage(named[1])
    return named if is_in_line and chest in tree.bones.lineage(named[0])[1:] else []


def _neck(tree: Tree, mapped: Ints, chest: int, shoulders: Floats, trunk: Floats) -> list[int]:
    """The bones from the chest up to the head, short of any hair, face or end marker."""
    up, left = normalise(trunk), normalise(tree.heads[mapped[SHOULDER[0]]] - shoulders)
    taken = {bone for joint in (*SHOULDER, *HIP) for bone in tree.bones.lineage(int(mapped[joint]))}

    def top(bone: int) -> float:
        points = tree.skin_below(bone) if tree.skin else tree.heads[tree.below(bone)]
        return float(((points - shoulders) @ up).max())

    def aside(bone: int) -> float:
        return float(abs((tree.heads[bone] - shoulders) @ left) / span(trunk))

    def promise(bone: int) -> float:
        return float(top(bone) * tree.weight[bone] / (1 + (aside(bone) / 0.02) ** 2))

    starts = [bone for bone in tree.live_children(chest) if bone not in taken and aside(bone) < 0.2 and top(bone) > 0]
    if not starts:
        return []
    neck = [max(starts, key=promise)]
    crown = top(neck[0]) if tree.skin else 0.3 * span(shoulders - tree.heads[mapped[ANKLE]].mean(axis=0))
    while not (len(own := tree.own[neck[-1]]) and ((own - shoulders) @ up).max() > 0.8 * crown):
        onward = []
        for child in tree.live_children(neck[-1]):
            step = normalise(tree.heads[child] - tree.heads[neck[-1]])
            rises = tree.together(child, neck[-1]) or step @ up > (0.8 if len(neck) > 1 else 0.55)
            low = (tree.heads[child] - shoulders) @ up < (0.6 if len(neck) > 1 else 0.75) * crown
            if rises and low and not _paired(tree, child, left):
                onward.append(child)
        if not onward:
            break
        neck.append(max(onward, key=promise))
    steps = np.linalg.norm(np.diff(tree.heads[neck], axis=0), axis=1)
    if not tree.skin and len(neck) > 2 and not tree.children[neck[-1]] and steps[-1] > 1.3 * steps[:-1].sum() > 0:
        neck.pop()  # longer than the whole neck, so it marks the crown
    while len(neck) > 1 and tree.together(*neck[-2:]):
        neck.pop()
    return neck


def _paired(tree: Tree, bone: int, left: Floats) -> bool:
    """Whether it has a mirror image, as an eye does."""
    parent = int(tree.bones.parents[bone])
    steps = tree.heads[tree.children[parent]] - tree.heads[parent]
    own = tree.heads[bone] - tree.heads[parent]
    mirrored = own - 2 * (own @ left) * left
    return bool(np.linalg.norm(steps - mirrored, axis=1).min() < 0.5 * abs(own @ left))


def _ball(tree: Tree, mapped: Ints, side: int) -> int:
    """The bone nearest to where toes bend, if it carries them all."""
    foot = int(mapped[ANKLE[side]])
    ankle, below = tree.heads[foot], [bone for bone in tree.below(foot)[1:] if tree.weight[bone]]
    if not below:
        return -1
    shin = normalise(tree.heads[mapped[KNEE[side]]] - ankle)
    ahead = normalise(across(np.cross(body_axes(tree, mapped)[1], shin), shin))
    points = tree.skin_below(foot) if tree.skin else np.vstack([tree.heads[below], tree.tips[below]])
    length = float(((points - ankle) @ ahead).max())
    forward = {bone: float((tree.heads[bone] - ankle) @ ahead) for bone in below}

    def is_one_of_a_row(bone: int) -> bool:
        siblings = tree.live_children(int(tree.bones.parents[bone]))
        return any(other != bone and abs(forward[other] - forward[bone]) < 0.15 * length for other in siblings)

    toes = [bone for bone in below if forward[bone] > 0.1 * length and not is_one_of_a_row(bone)]
    return min(toes, key=lambda bone: round(abs(forward[bone] / length - 0.62), 4), default=-1)
