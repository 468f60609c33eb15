"""Random nested machines give the same traces on arrays as in a plain interpreter for one agent."""

import random

import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.one_agent import Agent
from tests.support.plays import Play
from vh_addon.base.errors import InputError

STEPS, PING, PONG = 100, 7, 11


def condition(luck, depth=0):
    match luck.randrange(7 if depth < 2 else 4):
        case 0:
            return {"after": luck.randrange(1, 12) / 20}
        case 1:
            return {"frame": (first := luck.randrange(STEPS)), "last": first + luck.randrange(30)}
        case 2:
            return {"event": luck.choice(["ping", "pong"])}
        case 3:
            return {"variable": luck.choice("xy"), "above": luck.randrange(5)}
        case 4:
            return {"not": condition(luck, depth + 1)}
    return {luck.choice(["and", "or"]): [condition(luck, depth + 1) for _ in range(2)]}


def actions(luck):
    choices = [{"wait": luck.randrange(1, 6) / 20}, {"increase": luck.choice("xy")}, {"set": "y", "to": 0}, "fail"]
    return luck.choices(choices, (12, 8, 4, 1), k=luck.randrange(1, 3))


def sometimes(luck, **keys):
    return {key: value for key, (share, value) in keys.items() if luck.random() < share}


def transition(luck, to):
    made = {"to": to} | sometimes(luck, when=(0.7, condition(luck)), do=(0.3, actions(luck)), priority=(0.2, 1))
    if "when" in made and luck.random() < 0.35:
        return made | {"interrupt": True}
    return made | sometimes(luck, once=(0.3, luck.choice(["done", "failed"])))


def machine(luck, depth=0):
    names, states = list("abcd")[: luck.randrange(2, 5)], {}
    for name, following in zip(names, [*names[1:], None if depth else "a"]):
        nested = depth < 2 and luck.random() < 0.35
        state = machine(luck, depth + 1) if nested else sometimes(luck, do=(0.85, actions(luck)))
        state |= sometimes(luck, enter=(0.3, actions(luck)), exit=(0.3, actions(luck)))
        if following:
            targets = [following, *luck.choices(names, k=luck.randrange(3))]
            state["transitions"] = [transition(luck, to) for to in targets]
        else:
            state["end"] = True
        states[name] = state
    from_any = [transition(luck, to) for to in luck.choices(names, k=luck.randrange(1, 3))]
    return {"states": states} | sometimes(luck, history=(0.5, True), from_any=(0.4, from_any))


def events_at(step):
    return {name for name, every in (("ping", PING), ("pong", PONG)) if step > 1 and (step - 1) % every == 0}


@settings(max_examples=50)
@given(st.integers(0, 2**32))
def test_arrays_and_one_agent_agree(seed):
    written, data = machine(random.Random(seed)), [{"x": x, "y": y} for x, y in ((-20, 0), (0, 0), (2, 5), (5, 1))]
    # Groups that are written alike run as one array, in which these four part ways.
    groups = [{"name": f"g{n}", "behaviour": written, "data": own} for n, own in enumerate(data)]
    for name, every in (("ping", PING), ("pong", PONG)):
        groups.append({"name": name, "do": {"repeat": [{"wait": every / 20}, {"send": name}]}})
    shot = {
        "places": {"here": {"at": [0, 0, 0], "radius": 3}},
        "groups": [group | {"count": 1, "spawn": "here"} for group in groups],
    }
    try:
        take = Play(yaml.safe_dump(shot, sort_keys=False), STEPS / 20).take
    except InputError as error:
        assert all("takes no time" in mistake for mistake in error.mistakes)
        assume(False)
    states = [take.state_names(frame) for frame in range(STEPS)]
    for number, variables in enumerate(data):
        agent = Agent(written, variables)
        expected = agent.live(STEPS, events_at)
        firings = [each for each in take.trace.firings(number) if each.step < STEPS]
        assert [(step, link.source, link.target, link.number, why) for step, link, why in firings] == agent.log
        assert [names[number] for names in states] == expected
