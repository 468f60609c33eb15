"""Which limbs are the legs and the arms, and which bones are their joints."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import normalise
from ..skeleton import ANKLE, ELBOW, HIP, JOINTS, KNEE, SHOULDER, WRIST
from .limbs import ARM, LEG, Limb, branches, pairs, proportion_penalty, read_limb
from .tree import Tree, across, span

_MOST_PAIRS = 24
_WORST_COST, _ONE_MISSING = 45.0, 8.0
_UPRIGHT = math.cos(math.radians(62))  # between the trunk and the legs; beyond it, the body goes on all fours


@dataclass(frozen=True, eq=False)
class Limbs:
    """Two of each in a whole body, in no order."""

    legs: tuple[Limb, ...]
    arms: tuple[Limb, ...]
    cost: float

    @property
    def up(self) -> Floats:
        return normalise(_middle(self.arms, 0) - _middle(self.legs, 0))

    @property
    def upright(self) -> bool:
        return float(normalise(_middle(self.legs, 0) - _middle(self.legs, 2)) @ self.up) > _UPRIGHT


def _middle(limbs: tuple[Limb, ...], joint: int) -> Floats:
    return np.asarray((limbs[0].points[joint] + limbs[-1].points[joint]) / 2)


def find_limbs(tree: Tree) -> Limbs | None:
    """The likeliest reading, which may lack one arm or one leg."""
    forks = branches(tree)
    legs, arms = (
        [(cost, tuple(limbs)) for cost, *limbs in sorted(pairs(tree, forks, usual), key=_merit)[:_MOST_PAIRS]]
        for usual in (LEG, ARM)
    )
    paired = {limb.chain for _, limbs in legs + arms for limb in limbs if _matched(limbs)}
    single = (chain for fork in forks for chain in fork if chain not in paired)
    chains = sorted(single, key=lambda chain: -chain.length)[:_MOST_PAIRS]
    lone_legs, lone_arms = (
        [(limb.cost + _ONE_MISSING, (limb,)) for chain in chains if (limb := read_limb(tree, chain, usual))]
        for usual in (LEG, ARM)
    )
    readings = [
        Limbs(below, above, leg_cost + arm_cost + _arrangement(tree, below, above))
        for leg_cost, below in legs + lone_legs
        for arm_cost, above in arms + (lone_arms if len(below) == 2 else [])
        if all(set(leg.chain.bones).isdisjoint(arm.chain.bones) for leg in below for arm in above)
    ]
    best = min(readings, key=lambda reading: reading.cost, default=None)
    return best if best and best.cost < _WORST_COST else None


def _matched(pair: tuple[Limb, ...]) -> bool:
    one, other = (span(limb.points[1] - limb.points[0]) for limb in pair)
    return abs(one / other - 1) < 0.01


def _merit(pair: tuple[float, Limb, Limb]) -> float:
    return pair[0] - 4 * math.log(pair[1].length)


def _arrangement(tree: Tree, legs: tuple[Limb, ...], arms: tuple[Limb, ...]) -> float:
    """The cost of these limbs' sitting on one trunk."""
    hips, shoulders = _middle(legs, 0), _middle(arms, 0)
    trunk, up = span(shoulders - hips), normalise(shoulders - hips)
    leg, arm = legs[0].length, arms[0].length
    cost = proportion_penalty(trunk / leg, 0.65, 0.4) + proportion_penalty(arm / max(trunk, 1e-12), 1.05, 0.35)
    cost += 3 * (1 - float(normalise(hips - _middle(legs, 2)) @ up)) + 0.75 * (1 - float(up[2]))
    cost += 4 * max(0.0, math.log(0.8 * tree.size / (leg + trunk + arm)))
    sideways = [normalise(limbs[0].points[0] - limbs[1].points[0]) for limbs in (legs, arms) if len(limbs) == 2]
    cost += sum(20 * float(side @ up) ** 2 for side in sideways) + 20 * (1 - float(sideways[0] @ sideways[-1]) ** 2)
    for limbs, others in ((legs, arms), (arms, legs)):
        if len(limbs) == 1:  # a tail or a neck is on the midline
            half = (others[0].points[0] - others[1].points[0]) / 2
            cost += 20 * (abs((limbs[0].points[0] - _middle(others, 0)) @ half) < 0.15 * half @ half)

    # Skeletons grow from the hips, and carry on past the shoulders to a head.
    tops = [[limb.chain.bones[0] for limb in limbs] for limbs in (legs, arms)]
    root, chest = tree.fork(*tops[0], *tops[1]), tree.fork(*tops[1])
    if root >= 0 and (tree.heads[root] - hips) @ up > 0.7 * trunk:
        cost += 6
    if len(arms) == 2 and chest >= 0:
        cost += 4 * (len(tree.live_children(chest)) < 3)
        cost += 6 * float((tree.heads[chest] - shoulders) @ up > 0.25 * trunk)  # pigtails hang from higher up
        if 0 <= root != chest:  # wings and coat tails start behind the spine
            spine = normalise(tree.heads[chest] - tree.heads[root])
            off_spine = np.linalg.norm(across(np.array([hips, shoulders]) - tree.heads[root], spine), axis=1)
            cost += float(3 * np.log1p((off_spine / max(trunk, 1e-12) / 0.2) ** 2).sum())
    cost += 8 * float(((tree.tips - shoulders) @ up).max() < 0.22 * trunk)
    return cost + sum(_footlessness(tree, limb, up) for limb in legs) / len(legs)


def _footlessness(tree: Tree, leg: Limb, up: Floats) -> float:
    """A skirt's strands hang like legs, but stop short of the ground and do not turn forward at the end."""
    _, knee, ankle = leg.points
    chain = leg.chain
    turned = span(across(chain.points[-1] - ankle, normalise(ankle - knee))) / leg.length
    short = float((chain.points @ up).min() - (tree.heads[tree.weight > 0] @ up).min()) / leg.length
    return 6 * max(0.0, 1 - turned / 0.1) + min(6.0, 15 * max(0.0, short - 0.1))


def limb_joints(tree: Tree, limbs: Limbs) -> Ints:
    """Map the limbs' joints, with each arm on the side of its leg. Which side is the left is still open."""
    mapped = np.full(len(JOINTS), -1)
    legs, arms = limbs.legs, limbs.arms
    if (legs[0].points[0] - legs[-1].points[0]) @ (arms[0].points[0] - arms[-1].points[0]) < 0:
        arms = arms[::-1]
    for side, leg in enumerate(legs):
        mapped[[HIP[side], KNEE[side], ANKLE[side]]] = leg.joints
        if span(leg.points[2] - leg.points[1]) < 0.75 * span(legs[side - 1].points[2] - legs[side - 1].points[1]):
            mapped[ANKLE[side]] = -1  # only a twist bone, part of the way down a shin with no foot
    for side, arm in enumerate(arms):
        shoulder, elbow, wrist = arm.joints
        mapped[[SHOULDER[side], ELBOW[side], WRIST[side]]] = shoulder, elbow, _hand(tree, elbow, wrist)
    return mapped


def _hand(tree: Tree, elbow: int, wrist: int) -> int:
    """Where fingers grow straight from the forearm, none of them is the hand."""
    if wrist < 0 or (parent := int(tree.bones.parents[wrist])) not in tree.below(elbow):
        return wrist
    forearm = tree.heads[wrist] - tree.heads[elbow]
    chains = [bone for bone in tree.live_children(parent) if tree.children[bone]]
    near = [bone for bone in chains if span(tree.heads[bone] - tree.heads[wrist]) < 0.25 * span(forearm)]
    fingers = [bone for bone in near if tree.reach[bone] > 0.4 * tree.reach[wrist]]
    return -1 if len(fingers) > 2 else wrist
