"""Which of a library's performers and takes one agent prefers."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw
from ...character.mannequin.builds import BY_NAME
from ..context import PoseContext
from .database import Database
from .ordinary import RUNNING, STANDING, WALKING
from .tables import BLOCK
from .takes import RATE

# Costs for a second, as in the search.
_STRANGER, _ANOTHER_STRANGER, _OTHER_HAND, _LIFELESS = 30.0, 12.0, 1.0, 4.0
_BY_TAKE, _BY_BLOCK = 5.0, 1.0
_ANY_OPENING = 25.0
_ENOUGH = (5.0, 3.0, 1.0)  # seconds of standing, walking and running
_WORTH = (1.0, 3.0, 0.6)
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
    dullness: Floats
    # By performer.
    worth: Floats
    feminine: Floats  # 1 or -1 if the takes' names say so


@lru_cache(maxsize=8)
def _survey(database: Database) -> _Survey:
    tables, stretches = database.tables, database.stretches
    owners = np.searchsorted([stretch.rows.stop for stretch in stretches], tables.firsts, "right")
    captures, performers, mirrored = np.array([stretch[:3] for stretch in stretches], np.int64)[owners].T
    seconds, hints, dullness = np.zeros((performers.max() + 1, 3)), np.zeros(performers.max() + 1), []
    for stretch in stretches:
        name = database.names[stretch.capture]
        seconds[stretch.performer] += np.bincount(database.gaits[stretch.rows], minlength=3) * (1 + 4 * stretch.loops)
        hints[stretch.performer] += bool(_FEMININE.search(name)) - bool(_MASCULINE.search(name))
        dullness.append(np.exp(-tables.features[stretch.rows].var(axis=0).sum()))
    has = np.minimum(seconds[:, [STANDING, WALKING, RUNNING]] / (2 * RATE) / _ENOUGH, 1)
    return _Survey(performers, captures, mirrored, np.array(dullness)[owners], has @ _WORTH, np.sign(hints))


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
    hand, tempo = draws("habits", 2).tolist()
    dislikes = strangeness[survey.performers] + _OTHER_HAND * (survey.mirrored != (hand > 0.5))
    dislikes += _BY_TAKE * draws("take", len(database.names))[survey.captures] + _BY_BLOCK * draws("block", blocks)
    # So that those who stand from the start are not at the same moment of one take.
    openings = _ANY_OPENING * (draws("opening", blocks)[:, None] + 0.2 * draws("moment", BLOCK))
    return Taste(dislikes + _LIFELESS * survey.dullness, openings, 0.94 + 0.12 * tempo)
