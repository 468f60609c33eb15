import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vh_addon.base.errors import InputError
from vh_addon.shot.model import FloorLimits, Group, Shot
from vh_addon.shot.places import Box, Disc
from vh_addon.shotfile.readers.shot import read_shot

SHOT = """\
version: 1
frames: [1, 480]
fps: 25
seed: 7
floors: {step: 0.2}
places:
  café: {at: [0, -1.5, 0], radius: 3}
  hall: {box: [[18, -4, 0], [10, 4, 2]], turn: 30}
groups:
  - name: visitors
    count: 50
    spawn: café
    goal: hall
    speed: [1.0, 1.4]
    radius: 0.25
    height: 1.7
output: {mode: actions}
"""
CAFE, HALL = Disc("café", (0, -1.5, 0), 3), Box("hall", (10, -4, 0), (18, 4, 2), 30)
VISITORS = Group("visitors", 50, CAFE, HALL, speed=(1.0, 1.4), radius=0.25, height=(1.7, 1.7))
MEANT = Shot((VISITORS,), frames=(1, 480), fps=25, seed=7, floors=FloorLimits(step=0.2))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("shots") / "shot.yaml"


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_shot(path)


def mistakes(path, content):
    with pytest.raises(InputError) as raised:
        read(path, content)
    return [mistake.removeprefix(str(path)) for mistake in raised.value.mistakes]


SPELLINGS = {
    "plain": SHOT,
    "BOM": codecs.BOM_UTF8 + SHOT.encode(),
    "UTF-16": SHOT.encode("utf-16"),
    "Windows-1252": SHOT.encode("cp1252"),
    "CRLF": SHOT.replace("\n", "\r\n"),
    "CR": SHOT.replace("\n", "\r"),
    "trailing tabs": SHOT.replace("\n", "\t\n\t\n"),
    "no-break spaces": SHOT.replace(" ", "\xa0"),
    "capital keys": SHOT.replace("groups", "Groups").replace("count", "COUNT").replace("box", "Box"),
    "capital references": SHOT.replace("goal: hall", "goal: HALL"),
    "a decomposed accent": SHOT.replace("spawn: café", "spawn: cafe\u0301"),
    "full-width letters": SHOT.replace("goal: hall", "goal: ｈａｌｌ"),
    "other forms of numbers": SHOT.replace("50", "'50'").replace("480", "4.8e2").replace("-1.5", "−1.5"),
    "a range backwards": SHOT.replace("[1.0, 1.4]", "[1.4, 1.0]"),
    "merged keys": SHOT.replace("    radius: 0.25", "    <<: {radius: 0.25, count: 3}"),
    "no scene": SHOT + "scene: none\n",
    "a blank value": SHOT + "scene:\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_means_the_same(path, spelling):
    assert read(path, SPELLINGS[spelling]) == MEANT


def test_defaults(path):
    shot = read(path, "version: 1\nplaces: {a: {at: [1, 2, 3]}}\ngroups: [{name: g, count: 2, spawn: a}]")
    assert (shot.frame_range, shot.frame_rate, shot.seed, shot.scene) == (range(1, 251), 24, 0, None)
    assert shot.floors == FloorLimits(step=0.35, slope=45, headroom=1.9, cell=None)
    assert shot.groups == (Group("g", 2, Disc("a", (1, 2, 3), 1), None, (1.1, 1.5), 0.22, None),)


@pytest.mark.parametrize("name", ["no", "on", "1e3", "007", "1:30", "2024-01-02", "大厅", "大\u3000厅", "می\u200cرود"])
def test_a_name_stays_as_written(path, name):
    (group,) = read(path, SHOT.replace("visitors", name).replace("hall", name)).groups
    assert group.name == group.goal.name == name


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("speed:", "sped:", ":14: a group has no key 'sped'. Did you mean 'speed'?"),
        ("count:", "cuont:", ":11: a group has no key 'cuont'. Did you mean 'count'?"),
        ("goal: hall", "goal: hal", ":13: there is no place named 'hal'. Did you mean 'hall'?"),
        ("    count: 50\n", "", ":10: a group lacks 'count'. Add it."),
        ("count: 50", "count: 2.5", ":11: count is '2.5'. Write a whole number from 0 to 200000."),
        ("count: 50", "count: -1", ":11: count is '-1'. Write a whole number"),
        ("count: 50", "count: 1e999", ":11: count is '1e999'. Write a whole number"),
        ("fps: 25", "fps: .nan", ":3: fps is '.nan'. Write a number from 1 to 1000."),
        ("0.25", "0,25", ":15: radius is '0,25', with a comma. Write decimals with a point"),
        ("[0, -1.5, 0]", "[0, -1,5, 0]", ":7: at is a list of 4. Write [x, y, z]"),
        ("[1, 480]", "[480, 1]", ":2: frames run backwards"),
        ("seed: 7", "seed: 7\nSeed: 8", ":5: 'Seed' is already given on line 4."),
        ("groups:", "  Hall: {at: [0, 0, 0]}\ngroups:", ":9: 'Hall' is already given on line 8."),
        ("output:", "  - {name: Visitors, count: 1, spawn: hall}\noutput:", ":17: two groups are named 'Visitors'."),
        ("version: 1", "version: 2\nnovelty: 1", ":1: this release reads shots of version 1, not '2'."),
        ("    count", "\tcount", ":11: YAML does not allow a tab here. Indent with spaces."),
        ("version: 1", "```yaml\nversion: 1", ":1: this line is a Markdown fence"),
        ("visitors", '"two\\nlines"', ":10: the name must be one line of text"),
        ("[1, 480]", "[1, 480", ":3: this is not valid YAML"),
        ("seed: 7", "scene: gone.obj", ":4: the scene 'gone.obj' was not found."),
        ("seed: 7", "scene: set.max", ":4: the scene 'set.max' is not a kind that can be read."),
        ("seed: 7", "seed: !!python/object/apply:int [7]", ":4: seed is a list of 1."),
        ("count: 50", "count: 0", ": the shot has nobody in it."),
        ("[1, 480]", "[1, 1000000]", ": 40,000 s is past the limit of 14,400 s."),
    ],
)
def test_a_mistake_is_told_once_with_its_line_and_remedy(path, old, new, expected):
    (mistake,) = mistakes(path, SHOT.replace(old, new))
    assert mistake.startswith(expected)


def test_all_mistakes_are_listed_in_order(path):
    found = mistakes(path, SHOT.replace("fps: 25", "fps: fast").replace("turn", "trun").replace("0.25", "9"))
    assert [mistake.split(":")[1] for mistake in found] == ["3", "8", "15"]


def test_a_path_typed_on_windows_is_found(tmp_path):
    (tmp_path / "Sets").mkdir()
    (tmp_path / "Sets" / "Hall.OBJ").touch()
    shot = read(tmp_path / "shot.yaml", SHOT + "scene: sets\\hall.obj")
    assert shot.scene.samefile(tmp_path / "Sets" / "Hall.OBJ")


UNREADABLE = {
    "the file is empty": "# nothing yet\n",
    "not a text file": bytes(range(256)),
    "must be keys and values": "- 1\n- 2\n",
    "past the limit of 10 MB": SHOT + "#" * 10_000_000,
    "past the limit of 32 levels": "groups: " + "[" * 100 + "]" * 100,
    "past 200,000 values": "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
    "with its aliases": "places: &loop {<<: *loop}",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_is_no_shot_is_refused(path, cause):
    (mistake,) = mistakes(path, UNREADABLE[cause])
    assert cause in mistake


def test_a_long_chain_of_merges_is_refused(path):
    chain = "".join(f"  p{n + 1}: &p{n + 1} {{<<: *p{n}}}\n" for n in range(2000))
    assert "past" in mistakes(path, f"version: 1\nplaces:\n  p0: &p0 {{}}\n{chain}")[0]


WORDS = re.findall(r"[\w.]+|\s+|.", SHOT)
ODD = [
    *"[]{}:,-?~\n\t\0'\"|",
    "",
    "<<",
    "&a ",
    "*a",
    "!!null ",
    "1e999",
    "1_",
    "[[], {}]",
    "{[]: 1}",
    '"\\ud800"',
    "---",
]


@settings(max_examples=300)
@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(WORDS + ODD) | st.text(max_size=4), max_size=4))
def test_a_damaged_shot_is_read_or_refused_by_name(path, damage):
    try:
        shot = read(path, "".join(damage.get(place, word) for place, word in enumerate(WORDS)))
    except InputError as error:
        assert error.mistakes and all(mistake.startswith(f"{path}:") for mistake in error.mistakes)
    else:
        assert len(shot.frame_range) > 0 and 1 <= shot.frame_rate <= 1000
        assert all(group.name and 0.1 <= group.speed[0] <= group.speed[1] <= 8 for group in shot.groups)
