"""Who plays each agent: the body, its size and colours, and its manner."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..draws import between, draw
from ..shot.model import Shot
from .cycles import Gaits
from .gait import Manner
from .mannequin import BUILDS, PALETTES, PARTS, Figure, make_figure
from .neutral import fit_rig
from .procedural import procedural_cycles, procedural_stance
from .rig import Bones, Rig, Skin
from .rotations import arc
from .skeleton import JOINTS

_MANNEQUIN_HEIGHTS = {False: (1.68, 1.88), True: (1.58, 1.77)}  # by whether the build is feminine


@dataclass(frozen=True, eq=False)
class Actor:
    name: str
    figure: Figure
    rig: Rig
    gaits: Gaits


@dataclass(frozen=True)
class Role:
    actor: Actor
    manner: Manner
    colours: dict[str, int]  # part → index into its palette


@cache
def mannequin(build: str) -> Actor:
    figure = make_figure(build)
    along = figure.tails - figure.heads
    turns = arc(np.array([0.0, 1, 0]), along)
    bones = Bones(figure.joints, figure.parents, figure.heads, turns, np.linalg.norm(along, axis=1))
    mapped = np.array([figure.joints.index(joint) for joint in JOINTS])
    rig = fit_rig(bones, mapped, Skin(figure.vertices, figure.weights.argmax(axis=1)))
    return Actor(build, figure, rig, Gaits(procedural_cycles(rig.body), procedural_stance(rig.body)))


def cast(shot: Shot) -> list[Role]:
    """One role for each agent, in the order of their ids."""
    roles = []
    for group in shot.groups:
        purposes = ("build", "height", "tempo", "stoop", "gait", *PARTS)
        luck = {purpose: draw(shot.seed, group.name, purpose, np.arange(group.count)) for purpose in purposes}
        for number in range(group.count):
            own = {purpose: shares[number] for purpose, shares in luck.items()}
            actor = mannequin(BUILDS[int(own["build"] * len(BUILDS))])
            height = between(group.height or _MANNEQUIN_HEIGHTS["feminine" in actor.name], own["height"])
            tempo, stoop = between((0.97, 1.06), own["tempo"]), between((-0.02, 0.04), own["stoop"])
            manner = Manner(float(height / actor.rig.body.height), float(tempo), float(stoop), float(own["gait"]))
            roles.append(Role(actor, manner, {part: int(own[part] * len(PALETTES[part])) for part in PARTS}))
    return roles
