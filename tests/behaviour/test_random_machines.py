"""Random nested machines give the same traces on arrays as in a plain interpreter for one agent."""

import random

import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.one_agent import Agent
from tests.support.plays import Play
from vh_addon.base.errors import InputError

STEPS, PING, PONG = 100, 7, 11


def condition(variation, depth=0):
    match variation.randrange(7 if depth < 2 else 4):
        case 0:
            return {"after": variation.randrange(1, 12) / 20}
        case 1:
            return {"frame": (first := variation.randrange(STEPS)), "last": first + variation.randrange(30)}
        case 2:
            return {"event": variation.choice(["ping", "pong"])}
        case 3:
            return {"variable": variation.choice("xy"), "above": variation.randrange(5)}
        case 4:
            return {"not": condition(variation, depth + 1)}
    return {variation.choice(["and", "or"]): [condition(variation, depth + 1) for _ in range(2)]}


def actions(variation):
    choices = [
        {"wait": variation.randrange(1, 6) / 20},
        {"increase": variation.choice("xy")},
        {"set": "y", "to": 0},
        "fail",
    ]
    return variation.choices(choices, (12, 8, 4, 1), k=variation.randrange(1, 3))


def sometimes(variation, **keys):
    return {key: value for key, (share, value) in keys.items() if variation.random() < share}


def transition(variation, to):
    made = {"to": to} | sometimes(
        variation, when=(0.7, condition(variation)), do=(0.3, actions(variation)), priority=(0.2, 1)
    )
    if "when" in made and variation.random() < 0.35:
        return made | {"interrupt": True}
    return made | sometimes(variation, once=(0.3, variation.choice(["done", "failed"])))


def machine(variation, depth=0):
    names, states = list("abcd")[: variation.randrange(2, 5)], {}
    for name, following in zip(names, [*names[1:], None if depth else "a"]):
        nested = depth < 2 and variation.random() < 0.35
        state = machine(variation, depth + 1) if nested else sometimes(variation, do=(0.85, actions(variation)))
        state |= sometimes(variation, enter=(0.3, actions(variation)), exit=(0.3, actions(variation)))
        if following:
            targets = [following, *variation.choices(names, k=variation.randrange(3))]
            state["transitions"] = [transition(variation, to) for to in targets]
        else:
            state["end"] = True
        states[name] = state
    from_any = [transition(variation, to) for to in variation.choices(names, k=variation.randrange(1, 3))]
    return {"states": states} | sometimes(variation, history=(0.5, True), from_any=(0.4, from_any))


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
