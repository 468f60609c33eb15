"""Chains of bones that could be arms or legs, and where their joints would be.

A cost is a sum of squared surprises: 1 is an ordinary departure from human proportions, and 10 is a strange one.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...maths.rotations import normalise
from .tree import Tree, across, span

_LONGEST_CHAIN = 14  # joints further out than this are fingers or strands
_LEAST_REACH = 0.1  # of the skeleton's size


class Proportions(NamedTuple):
    """A kind of limb's usual proportions."""

    lower: float  # over the upper part
    beyond: float  # the hand or foot, over the limb
    offset: float  # from the midline, over the limb
    stiffness: float  # how unlikely it is to be bent at rest
    endless: float  # the cost of having no bone for the hand or foot


ARM, LEG = Proportions(0.92, 0.36, 0.33, 1, 3), Proportions(1.0, 0.24, 0.13, 3, 8)


@dataclass(frozen=True, eq=False)
class LimbChain:
    bones: list[int]
    points: Floats  # the heads, then the tip

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum())


@dataclass(frozen=True, eq=False)
class Limb:
    chain: LimbChain
    joints: tuple[int, int, int]  # bones: shoulder, elbow and wrist, or hip, knee and ankle; the last may be -1
    points: Floats  # (3, 3)
    cost: float

    @property
    def length(self) -> float:
        return span(self.points[1] - self.points[0]) + span(self.points[2] - self.points[1])


def proportion_penalty(value: float, usual: float, spread: float) -> float:
    """Grows slowly when far out, since cartoons take one proportion or another to extremes."""
    return 4 * math.log1p((math.log(max(value, 1e-3) / usual) / spread) ** 2 / 4)


def follow(tree: Tree, bone: int) -> LimbChain:
    """From a bone to the furthest tip, stepping across to a foot or hand that hangs from the root."""
    bones = _descend(tree, bone)
    if (stray := _stray_end(tree, bones)) >= 0:
        bones += _descend(tree, stray)
    elif (bare := _bare_end(tree, bones[-1])) >= 0:
        bones.append(bare)
    heads, tip = tree.heads[bones], tree.tips[bones[-1]]
    longest = np.linalg.norm(np.diff(heads, axis=0), axis=1).max(initial=0)
    if len(bones) > 2 and span(tip - heads[-1]) > 2.4 * longest:  # a sword, not a hand
        tip = heads[-1] + 0.5 * longest * normalise(tip - heads[-1])
    return LimbChain(bones, np.vstack([heads, tip]))


def _descend(tree: Tree, bone: int) -> list[int]:
    def promise(onward: list[int]) -> float:
        # A coat tail or a sleeve may be as long as the limb that it hangs from.
        fraction = tree.weight[onward[0]] / tree.weight[bones[-1]]
        hint = 0.8 if tree.sounds_extra(onward[0]) else 1
        return float(tree.way(bones[-1], onward[0]) * (1 + fraction) * hint * (0.65 if _strand(tree, onward) else 1))

    bones = [bone]
    while len(children := tree.live_children(bones[-1])) == 1:
        bones += children
    return bones + max((_descend(tree, child) for child in children), key=promise, default=list[int]())


def _strand(tree: Tree, bones: list[int]) -> bool:
    """Hair, skirts and wings run smoothly, in even lengths."""
    if len(bones) < 4:
        return False
    steps = np.diff(tree.heads[bones], axis=0)
    lengths, straightness = np.linalg.norm(steps, axis=1), (normalise(steps[1:]) * normalise(steps[:-1])).sum(axis=1)
    return bool(lengths.min() > 0.6 * lengths.max() and straightness.min() > 0.85)


def _stray_end(tree: Tree, bones: list[int]) -> int:
    """A bone that starts where the chain's skin ends, or where a shin as long as its thigh would."""
    last, line = tree.heads[bones[-1]], tree.bones.lineage(bones[-1])
    ends = [(tree.tips[bones[-1]], 0.35)] if tree.skin and len(bones) > 1 else []
    if len(bones) == 2:
        ends.append((last + 1.2 * (last - tree.heads[bones[0]]), 0.6))
    for end, slack in ends:
        gaps = np.linalg.norm(tree.heads - end, axis=1)
        for bone in map(int, np.argsort(gaps, kind="stable")):
            if gaps[bone] > slack * span(end - last):
                break
            if bone in line or (tree.skin and not len(tree.own[bone])):
                continue
            above = tree.bones.lineage(bone)[1:]
            if bones[0] not in above and not (any(len(tree.own[up]) for up in above[:-1]) if tree.skin else above[2:]):
                near = [up for up in above if up not in line and gaps[up] < slack * span(end - last)]
                return near[-1] if near and not tree.skin else bone
    return -1


def _bare_end(tree: Tree, bone: int) -> int:
    """A foot or hand that is no vertex's main bone. Unlike an end marker, it has skin or bones beyond it."""
    extent = span(tree.tips[bone] - tree.heads[bone])
    ratios = {child: span(tree.heads[child] - tree.heads[bone]) / max(extent, 1e-12) for child in tree.children[bone]}
    ends = [child for child, ratio in ratios.items() if 0.5 < ratio < (1.5 if tree.children[child] else 0.92)]
    return max(ends, key=lambda child: ratios[child], default=-1)


def branches(tree: Tree) -> list[list[LimbChain]]:
    """For each fork, the chains that leave it and are long enough to be limbs."""
    forks = [tree.live_children(bone) for bone in tree.children]
    chains = [[follow(tree, child) for child in children] for children in forks if len(children) > 1]
    least = _LEAST_REACH * tree.size
    return [[chain for chain in fork if len(chain.bones) > 1 and chain.length > least] for fork in chains]


def read_limb(tree: Tree, chain: LimbChain, usual: Proportions, twin: LimbChain | None = None) -> Limb | None:
    """The likeliest three joints. A twin on the other side of the body shows where the midline is."""
    count, points = min(len(chain.bones), _LONGEST_CHAIN), chain.points
    gaps = np.linalg.norm(points[:, None] - points, axis=-1).tolist()
    passing = {pair: _passing(points[pair[0] : pair[1] + 1]) for pair in combinations(range(count), 2)}
    best: Limb | None = None
    for top, middle in passing:
        upper = gaps[top][middle]
        if upper < 0.08 * gaps[0][-1]:
            continue
        offset = float(np.linalg.norm(twin.points - points[top], axis=1).min()) / 2 if twin else 0.0
        if twin and top < len(twin.bones) and abs(len(twin.bones) - len(chain.bones)) < 4:
            offset = max(offset, span(twin.points[top] - points[top]) / 2)
        for end in (*range(middle + 1, count), -1):
            if end >= 0:
                lower, beyond, at = gaps[middle][end], gaps[end][-1], points[end]
                cost = passing[middle, end]
            else:
                at = points[middle] + 0.65 * (points[-1] - points[middle])
                lower, beyond = 0.65 * gaps[middle][-1], 0.35 * gaps[middle][-1]
                cost = usual.endless + 2 * (len(chain.bones) - 1 - middle)
            if lower < 0.2 * upper:
                continue
            length = upper + lower
            cost += passing[top, middle] + proportion_penalty(lower / upper, usual.lower, 0.26)
            cost += proportion_penalty(max(beyond / length, usual.beyond), usual.beyond, 0.45)
            cost += proportion_penalty(offset / length, usual.offset, 0.55) if twin else 0
            straightness = (gaps[top][end] ** 2 - upper**2 - lower**2) / (2 * upper * lower) if end >= 0 else 1
            cost += 4 * math.log1p(usual.stiffness * (1 - straightness))
            cost += (gaps[0][top] / length / (0.1 + usual.offset)) ** 2 / 2
            if best is None or cost < best.cost - 1e-6:
                joints = chain.bones[top], chain.bones[middle], chain.bones[end] if end >= 0 else -1
                best = Limb(chain, joints, np.array([points[top], points[middle], at]), cost)
    kind = 4 * _strand(tree, chain.bones) - 5 * (usual is ARM and _fingered(tree, chain))
    return best and replace(best, cost=best.cost + kind)


def _fingered(tree: Tree, chain: LimbChain) -> bool:
    near_end = (bone for bone in chain.bones[1:] if tree.reach[bone] < 0.4 * chain.length)
    return any(sum(bool(tree.children[child]) for child in tree.children[bone]) > 2 for bone in near_end)


def _passing(points: Floats) -> float:
    """The cost of taking these heads for one rigid part: twist bones lie on its line, and true joints seldom do."""
    if len(points) == 2:
        return 0.0
    along = points[-1] - points[0]
    off_line = np.linalg.norm(across(points[1:-1] - points[0], normalise(along)), axis=1) / max(span(along), 1e-12)
    # They also divide it evenly, so a head close to either end is more likely the joint itself.
    near_end = np.abs((points[1:-1] - points[0]) @ along / max(float(along @ along), 1e-24) - 0.5) > 0.31
    return float((0.4 + near_end + np.minimum(40 * off_line, 10)).sum())


def pairs(tree: Tree, forks: list[list[LimbChain]], usual: Proportions) -> list[tuple[float, Limb, Limb]]:
    """Limbs that leave one fork and match each other, with the cost of each pair."""
    found = []
    for chains in forks:
        for one, other in _twins(chains):
            first, second = read_limb(tree, one, usual, other), read_limb(tree, other, usual, one)
            if first and second and (unlike := _unlikeness(tree, first, second)) < 12:
                extra = sum(tree.sounds_extra(limb.joints[0]) for limb in (first, second))
                found.append(((first.cost + second.cost) / 2 + unlike + extra, first, second))
    return found


def _twins(chains: list[LimbChain]) -> list[tuple[LimbChain, LimbChain]]:
    """Each chain with the few that are most like it, so that a skirt of many strands stays cheap."""
    steps = np.zeros((len(chains), 4))
    for row, chain in zip(steps, chains, strict=True):
        row[: len(chain.bones) - 1] = np.linalg.norm(np.diff(chain.points[:-1][:5], axis=0), axis=1)
    unlike = np.abs(steps[:, None] - steps).sum(axis=-1) + np.diag(np.full(len(chains), np.inf))
    nearest = {(min(a, b), max(a, b)) for a, row in enumerate(unlike) for b in np.argsort(row)[:3] if a != b}
    return [(chains[a], chains[b]) for a, b in sorted(nearest)]


def _unlikeness(tree: Tree, one: Limb, other: Limb) -> float:
    """From lengths alone, which no pose changes."""
    fork = tree.fork(one.joints[0], other.joints[0])
    origin = tree.heads[fork] if fork >= 0 else (one.points[0] + other.points[0]) / 2
    parts = [np.linalg.norm(np.diff(np.vstack([origin, limb.points]), axis=0), axis=1) for limb in (one, other)]
    unlike = np.abs(parts[0] - parts[1]) / (one.length + other.length) / 0.04
    return float(unlike[:2].sum() ** 2 + min(unlike[2] ** 2, 5))  # one of them may have lost its foot
