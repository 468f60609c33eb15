"""How each group responds to each other group and to each object."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Ints
from ...base.names import fold
from ...shot.model import Shot
from ...shot.things import OBJECTS, PEOPLE, USER, Contact
from ...world.geometry.movers import Mover

SLIDE, BLOCK, PUSHES, PUSHED, PASS = range(5)
_RESPONSES = {"slide": (SLIDE, SLIDE), "block": (BLOCK, BLOCK), "push": (PUSHES, PUSHED)}


class ContactTable(NamedTuple):
    """Arrays are (groups, parties). The parties are the groups, and then the world's movers."""

    responses: Ints
    avoids: Flags
    plain: bool  # whether all people avoid each other and slide


def colliders_named(shot: Shot, movers: tuple[Mover, ...], name: str) -> Flags:
    """Whether each group, and then each mover, goes by this name or is of this kind."""
    names = [(group.name, group.kind, PEOPLE) for group in shot.groups]
    names += [(thing.name, thing.kind, thing.kind if thing.trigger else OBJECTS) for thing in shot.things]
    names += [(mover.thing.kind,) * 3 for mover in movers[len(shot.things) :]]
    name = shot.user if shot.user and fold(name) == USER else name
    return np.array([fold(name) in map(fold, known) for known in names])


def rules_of(shot: Shot) -> list[Contact]:
    """Return the shot's contact rules, after those that its triggers imply."""
    triggers = [thing.name for thing in shot.things if thing.trigger]
    return [*(Contact(PEOPLE, name, "event", fold(name), avoid=False) for name in triggers), *shot.contacts]


def make_table(shot: Shot, movers: tuple[Mover, ...]) -> ContactTable:
    """Work out from the shot's contact rules how each group responds to each group and mover."""
    count = len(shot.groups)
    responses = np.full((count, count + len(movers)), SLIDE, np.int8)
    avoids = np.ones(responses.shape, np.bool_)
    responses[:, :count][:, [bool(group.replay) for group in shot.groups]] = PUSHED  # they give way to nobody
    for rule in rules_of(shot):
        first, second = (colliders_named(shot, movers, name) for name in (rule.first, rule.second))
        forward, backward = _RESPONSES.get(rule.response, (PASS, PASS))
        for own, other, response in ((second, first, backward), (first, second, forward)):
            responses[np.ix_(own[:count], other)] = response
            avoids[np.ix_(own[:count], other)] = rule.avoid and response != PUSHES
    among = responses[:, :count]
    mutual = (among == PUSHES) & (among.T == PUSHES)
    among[mutual], avoids[:, :count][mutual] = SLIDE, False
    untouched = [not (mover.track.solid and mover.thing.active) for mover in movers]
    responses[:, count:][:, untouched], avoids[:, count:][:, untouched] = PASS, False
    ghosts = [not group.active for group in shot.groups]
    responses[ghosts, count:], avoids[ghosts, count:] = PASS, False
    return ContactTable(responses, avoids, bool((among == SLIDE).all() and avoids[:, :count].all()))
