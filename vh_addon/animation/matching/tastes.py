"""Which of a library's performers and takes one agent prefers."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw
from ...character.mannequin.builds import BY_NAME
from ...character.skeleton import HEAD
from ...maths.rotations import rotate
from ..clips.root_motion import spans_of
from ..context import PoseContext
from ..limbs import BACK
from .database import Database
from .ordinary import RUNNING, STANDING, WALKING
from .tables import BLOCK
from .takes import RATE

# Costs for a second, as in the search.
_STRANGER, _ANOTHER_STRANGER, _OTHER_HAND, _LIFELESS = 30.0, 12.0, 1.0, 4.0
_IN_PASSING, _IN_COMPANY = 14.0, 10.0  # of standing in a take that is about something else
_DOWNCAST = 12.0
_MIRRORED = 0.3  # the share of agents who prefer the mirror images
_BY_TAKE, _BY_BLOCK = 5.0, 1.0
_ANY_OPENING = 60.0
_SPREAD = np.array([0.7548777, 0.5698403])  # whose multiples fill a square evenly
_ENOUGH = (5.0, 3.0, 1.0)  # seconds of standing, walking and running
_A_STRIDE, _A_WAIT = 2.0, 1.6  # metres, with the mirror image; seconds
_WORTH = (1.0, 3.0, 0.6)
_REACTING = re.compile(r"listen|talk|gest|convers|angry|laugh|shrug|cry|sad|scared", re.I)
_FEMININE = re.compile(r"(?i:female|woman|girl)|(?:^|[/_ -])[fF][_ -]")
_MASCULINE = re.compile(r"(?i:(?<!fe)male|(?<![a-z])man(?![a-z])|boy)|(?:^|[/_ -])[mM][_ -]")


class Taste(NamedTuple):
    dislikes: Floats  # by block
    openings: Floats  # (blocks, BLOCK)
    tempo: float


class _Survey(NamedTuple):
    # By block.
    performers: Ints
    captures: Ints
    mirrored: Ints
    drawbacks: Floats
    # By performer.
    worth: Floats
    feminine: Floats  # 1 or -1 if the takes' names say so


@lru_cache(maxsize=8)
def _survey(database: Database) -> _Survey:
    tables, stretches = database.tables, database.stretches
    owners = np.searchsorted([stretch.rows.stop for stretch in stretches], tables.firsts, "right")
    captures, performers, mirrored = np.array([stretch[:3] for stretch in stretches], np.int64)[owners].T
    seconds, hints, as_idles = np.zeros((performers.max() + 1, 3)), np.zeros(performers.max() + 1), []
    for stretch in stretches:
        name = database.names[stretch.capture].rpartition("/")[2]
        seconds[stretch.performer] += np.bincount(database.gaits[stretch.rows], minlength=3) * (1 + 4 * stretch.loops)
        hints[stretch.performer] += bool(_FEMININE.search(name)) - bool(_MASCULINE.search(name))
        stands = tables.stands[tables.blocks[stretch.rows]].sum() / RATE
        as_idles.append(
            _LIFELESS * np.exp(-tables.features[stretch.rows].var(axis=0).sum())
            + _IN_PASSING * np.clip(1.5 - stands / 3, 0, 1)
            + _DOWNCAST * np.mean(rotate(database.rotations[stretch.rows, HEAD], BACK)[:, 2] > 0.55)
            + _IN_COMPANY * bool(_REACTING.search(name))
        )
    has = np.minimum(seconds[:, [STANDING, WALKING, RUNNING]] / (2 * RATE) / _ENOUGH, 1)
    return _Survey(
        performers,
        captures,
        mirrored,
        np.array(as_idles)[owners] * np.minimum(3 * tables.stands, 1),
        has @ _WORTH,
        np.sign(hints),
    )


def taste_of(context: PoseContext, database: Database) -> Taste:
    """Return the agent's own. It keeps to one of the most complete performers, and borrows only what that one lacks."""
    survey, blocks = _survey(database), len(database.tables.firsts)
    seed = int(context.variation("captures") * 2**53)

    def draws(purpose: str, count: int) -> Floats:
        return draw(seed, "", purpose, np.arange(count))

    build = BY_NAME.get(context.casting.variant.build)
    suits = survey.feminine * (2 * build.feminine - 1 if build else 0) >= 0
    merits = 4 * (survey.worth >= 0.8 * survey.worth.max()) + 2 * suits + draws("performer", len(suits))
    places = np.argsort(np.argsort(-merits))
    strangeness = _STRANGER * (places > 0) + _ANOTHER_STRANGER * (places > 1) * (1 + places / len(places))
    hand = context.variation("captures' hand")
    dislikes = strangeness[survey.performers] + _OTHER_HAND * (survey.mirrored != (hand < _MIRRORED))
    dislikes += _BY_TAKE * draws("take", len(database.names))[survey.captures] + _BY_BLOCK * draws("block", blocks)
    # A group's members are spread evenly over the idles and the tempos, so that none wait in unison.
    moment, tempo = (int(context.take.numbers[context.agent]) * _SPREAD + _group_draws(context)) % 1
    costs = strangeness[survey.performers] + survey.drawbacks + 1e3 * (database.tables.stands < 0.9)
    idles, openings = np.flatnonzero(costs < costs.min() + _IN_PASSING / 3), np.full((blocks, BLOCK), _ANY_OPENING)
    apart = np.abs(np.arange(len(idles) * BLOCK) - moment * len(idles) * BLOCK).reshape(-1, BLOCK)
    openings[idles] = _ANY_OPENING * np.minimum(apart / (2 * BLOCK), 1)
    return Taste(dislikes + survey.drawbacks, openings, 0.88 + 0.24 * float(tempo))


def _group_draws(context: PoseContext) -> Floats:
    take = context.take
    return draw(
        take.seed_of(context.agent), take.shot.groups[take.groups[context.agent]].seed_name, "idles", np.arange(2)
    )


@lru_cache(maxsize=8)
def abilities(database: Database) -> tuple[float, bool]:
    """Return the most m/s at which a library gets about, and whether any take stands for long enough to wait with."""
    tables, moving = database.tables, database.gaits != STANDING
    speeds = RATE * np.hypot(*tables.moves[moving, :2].T)
    rests = [np.diff(spans_of(~moving[stretch.rows])).max(initial=0) for stretch in database.stretches]
    return float(speeds.max()) if speeds.sum() > _A_STRIDE * RATE else 0.0, max(rests) >= _A_WAIT * RATE
