"""The outlook of the entries that can last for ever: because they are told to, or because they wait in vain."""

from typing import Any

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.names import fold
from ..behaviour.binding import BoundCondition
from ..behaviour.entries.cues import lacking_cue
from ..behaviour.entries.patterns import lease_of
from ..behaviour.parameters import Event, Variable
from ..behaviour.registry import entries, uses_plug_ins
from ..behaviour.wait_analysis import ENDS, GOES_ON, RESTS, Outlook, forecast
from ..crowd.avoidance.contact_table import rules_of
from ..crowd.crowd import Crowd
from ..crowd.memo import Memo
from ..shot import places
from ..shot.clock import STEP
from ..shot.operations import Call, Target, Who

_LONG = 10.0  # seconds
_PARTING = ("fall", "sit_down", "start_seated", "play", "leave")  # after which a partner may be free again


def _gives(call: Call, kind: type[Event | Variable], name: str) -> bool:
    entry = entries("operation").get(call.entry)
    given = [(entry.parameters.get(key), value) for key, value in call.arguments] if entry else []
    return any(isinstance(each, kind) and each.gives and value == name for each, value in given)


def _people(crowd: Crowd, target: Who) -> Flags:
    return crowd.is_one_of(target.name)[: crowd.count]


def _may_come(crowd: Crowd, outlook: Outlook, target: Who) -> bool:
    coming = outlook.state.pending | outlook.replayed | outlook.who_may(lambda call: call.entry == "appear")
    has_objects = bool(crowd.is_one_of(target.name)[crowd.count :].any())
    return has_objects or bool((coming & outlook.state.active & _people(crowd, target)).any())


# Endless, as told.


@forecast("action", "wait")
def _waiting(crowd: Crowd, agents: Ints, outlook: Outlook, seconds: Floats | None, **_: Any) -> int:
    return RESTS if seconds is None else ENDS


@forecast("action", "stay_in", "huddle")
def _staying(crowd: Crowd, agents: Ints, outlook: Outlook, **_: Any) -> int:
    return RESTS


@forecast("action", "play", "go_on_performing")
def _playing(crowd: Crowd, agents: Ints, outlook: Outlook, seconds: Floats | None, loop: bool = True, **_: Any) -> int:
    return GOES_ON if loop and seconds is None else ENDS


@forecast("steering", "follow_path", "formation")
def _going_along(crowd: Crowd, agents: Ints, outlook: Outlook, path: places.Line, **_: Any) -> int:
    return GOES_ON if crowd.places.course(path).loop else ENDS


@forecast("steering", "follow_flow")
def _flowing(crowd: Crowd, agents: Ints, outlook: Outlook, field: tuple[tuple[Any, float], ...], **_: Any) -> int:
    return GOES_ON if all(isinstance(place, places.Line) for place, _ in field) else ENDS


# Operations that wait for others.


def _missing(crowd: Crowd, agents: Ints, outlook: Outlook, target: Target) -> Flags:
    if not isinstance(target, Who) or _may_come(crowd, outlook, target):
        return np.zeros(len(agents), np.bool_)
    return ~crowd.locate(agents, target).known


def _nobody(outlook: Outlook, target: Any) -> int:
    return outlook.blame(
        f"it makes for '{target.name}', of whom nobody is there or still to come. "
        "Name someone who is there and `active`, or end it with `for`."
    )


@forecast("steering", "arrive")
def _arriving(crowd: Crowd, agents: Ints, outlook: Outlook, target: Target, **_: Any) -> Ints:
    return np.where(_missing(crowd, agents, outlook, target), _nobody(outlook, target), ENDS)


@forecast("steering", "seek", "pursue", "offset_pursuit", "follow")
def _chasing(crowd: Crowd, agents: Ints, outlook: Outlook, **given: Any) -> Ints:
    """It was not told to get anywhere, so it is no fault if those whom it was after have left."""
    target = given.get("target") or given["leader"]
    missing = _missing(crowd, agents, outlook, target)
    if missing.any():
        came = _people(crowd, target) & outlook.state.active & (outlook.state.first_steps >= 0)
        missing &= np.count_nonzero(came) == came[agents]
    return np.where(missing, _nobody(outlook, target), GOES_ON)


def _seeking_a_slot(crowd: Crowd, agents: Ints, outlook: Outlook, among: Any, memo: Memo, once_there: int) -> Ints:
    holders = crowd.lease(lease_of(among))[1] >= 0
    full = outlook.blame(
        f"it waits for a free spot of '{among.name}', and nobody will give one up. Add more, or send fewer people."
    )
    if not holders.any():
        full = outlook.blame(f"every spot of '{among.name}' is under an object or on forbidden ground. Move them.")
    object_goes = any(outlook.shot.seconds < rest.end < np.inf for rest in outlook.rests)
    may_clear = (outlook.movers() & holders).any() or object_goes
    return np.where(np.isnan(memo["slot"][agents]), ENDS if may_clear else full, once_there)


@forecast("action", "occupy")
def _occupying(
    crowd: Crowd, agents: Ints, outlook: Outlook, marks: places.Marks, seconds: Floats | None, memo: Memo, **_: Any
) -> Ints:
    return _seeking_a_slot(crowd, agents, outlook, marks, memo, RESTS if seconds is None else ENDS)


@forecast("action", "sit_down")
def _sitting(crowd: Crowd, agents: Ints, outlook: Outlook, on: Any, memo: Memo, **_: Any) -> Ints | int:
    return _seeking_a_slot(crowd, agents, outlook, on, memo, ENDS) if on else ENDS


def _others_may(crowd: Crowd, agents: Ints, outlook: Outlook, target: Who, now: Flags, *names: str) -> Flags:
    """Whether anyone else of the target is at one of these actions `now`, or may come to."""
    willing = (now | outlook.who_may(lambda call: call.entry in names)) & _people(crowd, target)
    return np.asarray(np.count_nonzero(willing) > willing[agents])


@forecast("action", "meet")
def _meeting(crowd: Crowd, agents: Ints, outlook: Outlook, target: Who, mutual: bool, **_: Any) -> Ints | int:
    if not mutual:
        return ENDS
    may = _others_may(crowd, agents, outlook, target, crowd.lease("seeking")[1] >= 0, "meet", "shake_hands")
    never = f"it waits for '{target.name}' to meet it, which nobody of them will. Tell them to, or remove `mutual`."
    return np.where(may, ENDS, outlook.blame(never))


@forecast("action", "pair_off")
def _pairing(crowd: Crowd, agents: Ints, outlook: Outlook, target: Who, **_: Any) -> Ints | int:
    """A winner with nobody left to fight is no fault, nor is an odd one out that has nothing more to do."""
    column = crowd.column
    ever_paired = ~np.isnan(column("pair x", np.nan))
    if (_people(crowd, target) & ever_paired).any():
        standing = _people(crowd, target) & ~crowd.postures.is_down(np.arange(crowd.count))
        if not outlook.is_followed or not standing.any():
            return ENDS
        willing = (column("pairing", -np.inf) >= crowd.step - 1) | outlook.who_may(lambda c: c.entry == "pair_off")
        partners, parting = column("partner", -1, np.int64), outlook.who_may(lambda call: call.entry in _PARTING)
        free = willing & _people(crowd, target) & ((partners < 0) | parting | parting[partners])
        odd = (
            f"it is left over when '{target.name}' pair off, so it never gets to what follows. "
            "Make the numbers even, or end `pair_off` with `for`."
        )
        return np.where(ever_paired[agents] | (np.count_nonzero(free) > free[agents]), ENDS, outlook.blame(odd))
    may = _others_may(crowd, agents, outlook, target, column("pairing", -np.inf) >= crowd.step - 1, "pair_off")
    never = f"it waits for a partner, but nobody of '{target.name}' pairs off. Tell them to `pair_off` too."
    return np.where(may, ENDS, outlook.blame(never))


@forecast("action", "appear")
def _appearing(crowd: Crowd, agents: Ints, outlook: Outlook, memo: Memo, **_: Any) -> Ints | int:
    if outlook.shot.direction.needs_camera:  # the director tells of those that it keeps out
        return ENDS
    in_turn = crowd.present & (crowd.step - outlook.still_since < _LONG / STEP)
    kept_out = (memo.elapsed(agents) > _LONG) & ~np.isin(crowd.groups[agents], crowd.groups[in_turn])
    return np.where(kept_out, outlook.blame("it finds no room to `appear`. Clear the place, or enlarge it."), ENDS)


# Conditions.


@forecast("condition", "event")
def _event(crowd: Crowd, agents: Ints, outlook: Outlook, name: str) -> int:
    if may_be_raised(outlook, name):
        return ENDS
    sends = [dict(call.arguments) for call in outlook.shot.calls_of("send") if _gives(call, Event, name)]
    return outlook.blame(
        f"it waits for the event '{name}', which nobody is left to send. Have it sent, or end the wait with `for`.",
        by_chance=any(each["nearest"] or each["within"] for each in sends),
    )


def may_be_raised(outlook: Outlook, event: str) -> bool:
    """Whether anything may yet raise the event."""
    if uses_plug_ins(outlook.shot) or any(rule.event == event for rule in rules_of(outlook.shot)):
        return True
    return bool(outlook.who_may(lambda call: _gives(call, Event, event)).any())


@forecast("condition", "variable")
def _variable(crowd: Crowd, agents: Ints, outlook: Outlook, name: str, **_: Any) -> Ints | int:
    shot = outlook.shot
    if uses_plug_ins(shot) or any(group.controllers or group.strategy for group in shot.groups):
        return ENDS
    setters = outlook.who_may(lambda call: _gives(call, Variable, name))
    never = f"it waits for the variable '{name}', which nobody is left to change. End the wait with `for`."
    return np.where(np.isin(crowd.groups[agents], crowd.groups[setters]), ENDS, outlook.blame(never, by_chance=True))


@forecast("condition", "cued")
def _cued(crowd: Crowd, agents: Ints, outlook: Outlook, name: str, by: Who) -> int:
    givers = outlook.who_may(lambda call: call.entry == "cue" and fold(dict(call.arguments)["name"]) == fold(name))
    if not (lacking_cue(crowd, name, by) & ~givers & ~outlook.may_end).any():
        return ENDS
    return outlook.blame(
        f"it waits for its cue from '{by.name}', who will never get that far. End what they do with `for` or `until`."
    )


@forecast("condition", "near")
def _near(crowd: Crowd, agents: Ints, outlook: Outlook, target: Target, **_: Any) -> Ints | int:
    never = f"it waits to be near '{target.name}', and nothing will bring them together. End the wait with `for`."
    movers = outlook.movers()
    if not isinstance(target, Who):
        return np.where(movers[agents], ENDS, outlook.blame(never, by_chance=True))
    there = _people(crowd, target) & outlook.state.bodies.sensed[: crowd.count]
    if _may_come(crowd, outlook, target) or (there & movers).any():
        return ENDS
    return np.where(movers[agents] & there.any(), ENDS, outlook.blame(never, by_chance=True))


@forecast("condition", "inside")
def _inside(crowd: Crowd, agents: Ints, outlook: Outlook, place: places.Place) -> Ints:
    never = f"it waits for someone to enter '{place.name}' who will not. Send them there, or end the wait with `for`."
    return np.where(outlook.movers()[agents], ENDS, outlook.blame(never, by_chance=True))


@forecast("condition", "steps", "on")
def _walking(crowd: Crowd, agents: Ints, outlook: Outlook, **_: Any) -> Ints:
    never = "it waits until it has walked somewhere, but nothing makes it walk. End the wait with `for`."
    return np.where(outlook.movers()[agents], ENDS, outlook.blame(never, by_chance=True))


@forecast("condition", "for_all")
def _for_all(crowd: Crowd, agents: Ints, outlook: Outlook, whom: Who, when: BoundCondition) -> int:
    if _may_come(crowd, outlook, whom):
        return ENDS
    if len(others := np.flatnonzero(_people(crowd, whom) & crowd.present)):
        return int(outlook.of_test(when, others).max())
    return outlook.blame(f"it waits for '{whom.name}', who have all left. End the wait with `for`.", by_chance=True)


@forecast("condition", "frame")
def _frame(crowd: Crowd, agents: Ints, outlook: Outlook, last: Floats | None, **_: Any) -> Ints | int:
    missed = outlook.blame("it waits for frames that were over before it began to. Remove `last`.", by_chance=True)
    return ENDS if last is None else np.where(last < crowd.frame - 1, missed, ENDS)
