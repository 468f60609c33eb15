"""`say`, `describe` and `express` in the simulation."""

from itertools import pairwise

import pytest

from tests.support.stories import alone, refusal, simulate, write
from vh_addon.base.progress import finish
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.soup import flat_ground

OBJECTS = """objects:
  vase: {at: [3, 0, 0], kind: exhibit, title: The vase, description: "It is\\n  blue."}
  urn: {at: [9, 4, 0], kind: exhibit, description: It is old.}
  box: {at: [0, 9, 0]}"""


def take_of(folder, text):
    shot = read_shot(write(folder, text))
    return finish(make_take(shot, flat_ground(shot.places), {}))


def test_a_line_lasts_about_as_long_as_a_person_needs(tmp_path):
    line = "Welcome to the museum. Please follow me, and mind the steps as we go up to the second floor."
    seconds = len(simulate(tmp_path, alone(f'[{{say: "{line}"}}, leave]'))[0]) / 20
    assert 140 < 60 * len(line.split()) / seconds < 200


def test_the_take_records_lines_and_emotions(tmp_path):
    do = "[{together: [{describe: exhibit}, {express: fear, amount: 0.5}]}, {describe: urn}, {say: Hi}, {say: Hi}]"
    take = take_of(tmp_path, alone(do, more=OBJECTS))
    said = take.utterances[0]
    assert [each.line.text for each in said] == ["The vase. It is blue.", "It is old.", "Hi", "Hi"]
    assert all(one.start < one.end <= other.start + 1e-6 for one, other in pairwise(said))
    assert take.expressions == {0: [("fear", 0.5, 0, pytest.approx(2))]}


@pytest.mark.parametrize(
    ("do", "message"),
    [
        ("{describe: box}", "'box' has no description"),
        ("{express: glee}", "named 'glee'"),
        ("{say: ' '}", "Write 1 to 5000 characters"),
        ("{say: Hi, voice: ../x}", "Write female, male"),
        ("{say: Hi, file: gone.wav}", "was not found"),
        ("{say: Hi, file: broken.wav}", "Export it as a 16-bit WAV"),
    ],
)
def test_mistakes_are_named(tmp_path, capsys, do, message):
    (tmp_path / "broken.wav").write_bytes(b"RIFF\0\0\0\0WAVEfmt \4\0\0\0oops")
    assert message in refusal(tmp_path, capsys, alone(do, more=OBJECTS))


def test_a_veto_takes_a_line_and_an_emotion_back(tmp_path):
    do = "[{wait: 1}, {together: [{say: Hi}, {express: joy}]}], controllers: {refuse: {frame: 15, last: 39}}"
    take = take_of(tmp_path, alone(do))
    assert [each.start for each in (*take.utterances[0], *take.expressions[0])] == pytest.approx([2, 2])
