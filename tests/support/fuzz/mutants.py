"""For each parser, a way to make the files of a shot with one input spoilt."""

import tempfile
from functools import cache
from pathlib import Path

from tests.support.fuzz import samples
from tests.support.fuzz.mutations import NUMBERS, as_yaml, spoil_take, spoil_text, spoil_tree, spoil_yaml
from tests.support.fuzz.samples import behaviours, demos, yard, yard_with
from tests.support.shots import vh
from vh_addon.behaviour import parameters
from vh_addon.behaviour.registry import entries
from vh_addon.shotfile.english.lexicon import VERB_FORMS, WORDS

SHOT = "shot.yaml"
_ENGLISH = sorted({*VERB_FORMS, *WORDS, "Bob", "Nancy", "ball", "door", "hall", "trail", ".", ",", '"'})


def _extras(**keys):
    return {"name": "extras", "count": 3, "spawn": "hall", "data": {"hunger": [0, 1]}, **keys}


def shot(random):
    sound = yard() if random.random() < 0.5 else random.choice(demos())
    return {SHOT: spoil_yaml(random, sound, [yard(), *demos()])}


def behaviour(random):
    sound = random.choice(behaviours())
    group = _extras(behaviour="own.yaml", **{"with": samples.arguments_for(sound)})
    return {SHOT: as_yaml(yard_with(group)), "own.yaml": spoil_yaml(random, sound, behaviours())}


def _argument(random, parameter):
    """One that is allowed, but at the edge of that."""
    if isinstance(parameter, parameters.Number):
        allowed = [number for number in NUMBERS if parameter.least <= number <= parameter.most]
        return random.choice((parameter.least, parameter.most, random.choice(allowed or [parameter.most])))
    if isinstance(parameter, parameters.Place) and parameter.shape:
        return {"path": "trail", "marks": "bench"}[parameter.shape]
    if isinstance(parameter, parameters.When):
        return _call(random, "condition")
    places, bodies = ("gate", "hall", "trail", "bench", "spot"), ("van", "ball", "door", "Bob", "extras", "user")
    choices = {
        parameters.Switch: (True, False),
        parameters.Word: getattr(parameter, "choices", ()) or ("Hello there.",),
        parameters.Variable: ("hunger",),
        parameters.Event: ("met",),
        parameters.Label: ("green",),
        parameters.Target: (*bodies, *places * getattr(parameter, "or_place", 0)),
        parameters.Place | parameters.Places: places,
    }
    return random.choice(next((each for kind, each in choices.items() if isinstance(parameter, kind)), ("bow", 1)))


def _call(random, role):
    entry = random.choice([entry for entry in entries(role).values() if entry.is_built_in])
    call = {entry.name: None}
    for number, (name, parameter) in enumerate(entry.parameters.items()):
        if parameter.default is parameters.REQUIRED or random.random() < 0.5:
            call[name if number else entry.name] = _argument(random, parameter)
    return call


def vocabulary(random):
    """Any entries, with extreme arguments."""
    do = {random.choice(("do", "together", "race")): [_call(random, "operation") for _ in range(random.randint(1, 2))]}
    do |= {"until": _call(random, "condition")} if random.random() < 0.4 else {}
    keys = {key: [_call(random, role)] for key, role in (("controllers", "controller"), ("strategy", "strategy"))}
    return {SHOT: as_yaml(yard_with(_extras(do=do, **{key: keys[key] for key in keys if random.random() < 0.2})))}


def skills(random):
    sound = {"version": 1, "skills": yard()["skills"]}
    uses = yard_with(_extras(do={"perform": "bow", "times": 2}), skills="moves.yaml")
    return {SHOT: as_yaml(uses), "moves.yaml": spoil_yaml(random, sound, [yard()])}


def script(random):
    text = spoil_text(random, " ".join(random.sample(samples.SENTENCES, random.randint(1, 2))), _ENGLISH)
    return {SHOT: as_yaml(yard_with(script=text.decode(errors="replace")))}


def trajectories(random):
    replay, text = {"file": "tracks.csv"}, random.choice(samples.tracks())
    if random.random() < 0.25:
        replay |= spoil_tree(random, {"fps": 10, "first": 1, "offset": [1, 0, 0], "turn": 9, "gap": 2, "smooth": 0.3})
    uses = yard_with({"name": "tracked", "replay": replay})
    if random.random() < 0.3:
        uses["objects"]["cars"] = {"replay": uses["groups"].pop()["replay"]}
    return {SHOT: as_yaml(uses), "tracks.csv": text.encode() if len(replay) > 1 else spoil_text(random, text)}


@cache
def sound_take():
    with tempfile.TemporaryDirectory() as folder:
        assert vh("simulate", samples.YARD, "--save-take", Path(folder, "kept.vhtake")) == 0
        return Path(folder, "kept.vhtake").read_bytes()


def take(random):
    lock = random.choice(({}, {"lock": "all"}, {"retake": "Bob"}, {"lock": {"before": 12}}))
    return {SHOT: as_yaml(yard(take="kept.vhtake", **lock)), "kept.vhtake": spoil_take(random, sound_take())}


def bvh(random):
    role = random.choice(("walk", "walk", "idle", "dance"))
    group = _extras(count=1, **({"do": {"play": role}} if role == "dance" else {"goal": "gate"}))
    uses = yard(groups=[group], notes=None, contacts=None, characters={"mannequin": {"clips": {role: "clip.bvh"}}})
    return {SHOT: as_yaml(uses), "clip.bvh": spoil_text(random, samples.walk_bvh())}


# Each kind's share of the mutants, and the share of those that pass `vh check` which go on to be simulated.
KINDS = {
    shot: (6, 0.25),
    behaviour: (3, 0.1),
    vocabulary: (1, 0.4),
    skills: (1, 0.2),
    script: (4, 0.2),
    trajectories: (2, 0.1),
    take: (2, 1),
    bvh: (1, 0.2),
}
