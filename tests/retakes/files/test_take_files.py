import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.retakes import story, take_of
from vh_addon.base.errors import InputError
from vh_addon.retakes.files.archive import Archive
from vh_addon.retakes.files.loading import load_take
from vh_addon.retakes.files.saving import take_bytes

BUSY = """
pre_roll: 1
places: {a: {at: [-6, 0, 0], radius: 1.5}, b: {at: [-6, 5, 0], radius: 1.5}}
objects: {cup: {size: [0.1, 0.1, 0.1], at: [-5, 2, 0.9]}}
skills: {bob: {0: {vl5: {bend: 0}}, 1: {vl5: {bend: 20}}}}
groups:
  - {name: porter, count: 1, spawn: a, do: [{pick_up: cup}, {go_to: b}]}
  - name: talkers
    count: 2
    spawn: b
    behaviour:
      states:
        greet: {do: {together: [{say: Héllo there.}, {express: joy, seconds: 1}, {look_at: porter}]}, transitions: bow}
        bow: {do: {perform: bob}}
notes: [{agent: 2, delay: 10}]
"""


@pytest.fixture(scope="module")
def take():
    return take_of(BUSY, 6)


def reopened(take, content):
    return load_take(Archive("x.vhtake", content), take.shot, take.world)


def edited(content, name, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return file.getvalue()


def test_a_take_comes_back_whole(take):
    assert take.moved and take.utterances and take.expressions and take.unnoted
    back = reopened(take, take_bytes(take))
    assert [story(back, agent) for agent in range(3)] == [story(take, agent) for agent in range(3)]
    assert (back.utterances, back.expressions, back.noted) == (take.utterances, take.expressions, take.noted)
    assert (back.moved[0].centres == take.moved[0].centres).all()
    assert (back.gestures[1][0].target == take.gestures[1][0].target).all()
    assert (back.unnoted.positions == take.unnoted.positions).all()


def test_a_newer_take_and_other_timing_are_refused(take):
    newer = edited(take_bytes(take), "take.json", lambda text: json.dumps(json.loads(text) | {"version": 2}))
    with pytest.raises(InputError, match=r"x\.vhtake: this take is of version 2.*Upgrade"):
        reopened(take, newer)
    with pytest.raises(InputError, match="starts on frame 0 at 20"):
        reopened(replace(take, shot=replace(take.shot, fps=24)), take_bytes(take))


def spoil(document, data):
    while isinstance(document, dict | list) and document:
        key = data.draw(st.sampled_from(list(document) if isinstance(document, dict) else range(len(document))))
        if not isinstance(document[key], dict | list) or data.draw(st.integers(0, 4)) == 0:
            document[key] = data.draw(st.sampled_from([None, -1, 10**30, 1e400, "x", [], {}, [[0]]]))
            return
        document = document[key]


@settings(max_examples=150, derandomize=True, deadline=None, phases=[Phase.generate])
@given(data=st.data(), name=st.sampled_from(["take.json", "agents.json", "unnoted/agents.json", "numbers", ""]))
def test_a_damaged_take_opens_or_is_refused(take, data, name):
    def change(content):
        if not name.endswith(".json"):
            at = data.draw(st.integers(0, len(content) - 1))
            return content[:at] + data.draw(st.binary(max_size=2)) + content[at + 1 :]
        spoil(document := json.loads(content), data)
        return json.dumps(document)

    try:
        back = reopened(take, edited(take_bytes(take), name, change) if name else change(take_bytes(take)))
    except InputError as error:
        assert str(error).startswith("x.vhtake: ")
    else:
        assert len(back.groups) <= 3 and back.positions.shape[1] == len(back.groups)
