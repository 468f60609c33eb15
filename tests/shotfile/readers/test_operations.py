"""Reading operations, objects, contacts, ground and the newer kinds of place."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plays import shot_of
from vh_addon.base.errors import InputError
from vh_addon.behaviour.registry import FORMS, MODIFIERS, OPERATORS, entries

BASE = "places: {a: {at: [0, 0, 0]}, lane: {path: [[0, 0, 0], [5, 0, 0]]}}\n"


def group(keys):
    return f"{BASE}groups: [{{name: wolves, count: 1, spawn: a, {keys}}}]"


def top(keys):
    return f"{group('')}\n{keys}"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (group("do: {persue: wolves}"), 2, "Did you mean 'pursue'?"),
        (group("do: {pursue: wolfs}"), 2, "Did you mean 'wolves'?"),
        (group("do: {flee: wolves, whithin: 3}"), 2, "Did you mean 'within'?"),
        (group("do: {flee: wolves, within: -1}"), 2, "Write a number from 0"),
        (group("do: {flee: wolves, within: 1,5}"), 2, "decimal comma"),
        (group("do: flee"), 2, "'flee' lacks 'target'"),
        (group("do: {go_to: a, wait: 2}"), 2, "its own dash"),
        (group("do: {queue: a}"), 2, "`path` or `curve`"),
        (group("do: {wait: $pause}"), 2, "nothing in the shot gives the variable 'pause'"),
        (group("do: [{send: alarm}, {wait: , until: {event: alram}}]"), 2, "Did you mean 'alarm'?"),
        (group("do: {wait: , until: {see: wolves}}"), 2, "Did you mean 'sees'?"),
        (group("do: {if: {inside: a}}"), 2, "lacks 'then'"),
        (group("do: {repeat: }"), 2, "'repeat' is empty"),
        (group("do: {for: 3}"), 2, "names no action"),
        (group("do: {leave: now}"), 2, "takes no value"),
        (group("do: \"__import__('os').getcwd()\""), 2, "there is no action"),
        (group("controllers: [modd]"), 2, "Did you mean 'mood'?"),
        (group("goal: {a: 0}"), 2, "weight above 0"),
        (group("active: perhaps"), 2, "true or false"),
        (group("costs: {road: 2}"), 2, "no label named 'road'"),
        (group("party: 20"), 2, "from 1 to 8"),
        (top("objects: {car: Car}"), 3, "Add `scene`"),
        (top("objects: {wolves: {at: [0, 0, 0]}}"), 2, "a group and an object"),
        (top("objects: {car: {size: [1, 1, 1]}}"), 3, "needs either `at"),
        (top("objects: {gate: {at: [0, 0, 0], door: {slide: [1, 0, 0]}}}"), 3, "lacks `opens_for`"),
        (top("contacts: [{between: [wolves, cars]}]"), 3, "no group, object or kind named 'cars'"),
        (top("contacts: [{between: [wolves, wolves], call: os.system}]"), 3, "no callback named 'os.system'"),
        (top("ground: {road: {cost: 2}}"), 3, "covers nothing"),
        (top("ground: {road: {place: a, cost: 0}}"), 3, "from 0.1 to 1000"),
        (group("").replace("[5, 0, 0]", "[0, 0, 0]"), 1, "2 or more different points"),
        (group("").replace("at: [0, 0, 0]", "grid: [1000, 1000], at: [0, 0, 0]"), 1, "past the limit"),
    ],
)
def test_a_mistake_is_named_once_with_its_line_and_remedy(text, line, words):
    with pytest.raises(InputError) as caught:
        shot_of(text)
    (mistake,) = caught.value.mistakes
    assert f"shot.yaml:{line}: " in mistake and words in mistake


def test_one_operation_can_be_spelt_in_several_ways():
    spellings = [
        "{offset_pursuit: wolves, left: 2, for: 3}",
        "{For: 3, Left: 2, Offset Pursuit: WOLVES}",
        "[{offset-pursuit: {target: wolves, left: 2}, for: [3, 3]}]",
    ]
    assert len({shot_of(group(f"do: {spelling}")) for spelling in spellings}) == 1


def test_a_place_may_be_named_like_the_parameter_that_takes_it():
    text = group("do: {go_to: {place: 2, a: 1}}").replace("lane", "place")
    choices = dict(shot_of(text).groups[0].do.arguments)["place"]
    assert [(place.name, weight) for place, weight in choices] == [("place", 2), ("a", 1)]


def words():
    known = [entry for role in ("operation", "condition", "controller") for entry in entries(role).values()]
    names = [word for entry in known if entry.is_built_in for word in (entry.name, *entry.parameters)]
    return st.sampled_from(sorted({*names, *FORMS, *MODIFIERS, *OPERATORS, "then", "else", "a", "lane", "wolves"}))


@settings(max_examples=300)
@given(
    st.sampled_from(["do", "goal", "exit", "controllers", "strategy", "senses", "data", "costs"]),
    st.recursive(
        words() | st.none() | st.floats() | st.text(max_size=4),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words(), inner, max_size=3),
        max_leaves=10,
    ),
)
def test_any_tree_is_read_or_refused_with_a_line(key, tree):
    text = BASE + yaml.safe_dump({"groups": [{"name": "wolves", "count": 1, "spawn": "a", key: tree}]})
    try:
        assert hash(shot_of(text)) is not None
    except InputError as error:
        assert all("shot.yaml:" in mistake for mistake in error.mistakes)
