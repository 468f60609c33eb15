"""What a take, and so a baked file, keeps of its shot and of the machine that made it."""

import json
import shutil
import wave
import zipfile
from pathlib import Path

import bpy
import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.sets import floor, write_obj
from tests.support.shots import vh
from vh_addon.retakes.files.privacy import kept_path, kept_text, without_folders
from vh_addon.shot.notes import ShotText

SHOT = """\
# hush: for the client's eyes only
version: 1   # hush
scene: {folder}/sets/yard.obj
frames: [1, 30]
places: {{a: {{at: [-3, 0, 0], radius: 1}},  # hush, within brackets
         b: {{at: [3, 0, 0], radius: 1}}}}
groups:
  - {{name: "No. #1", count: 1, spawn: a, do: {{say: "Gate #4", file: '{folder}/hello.wav'}}}}
  - {{name: guards, count: 1, spawn: b, behaviour: {folder}/guard.yaml}}
  - {{name: walkers, count: 1, spawn: b, goal: a}}
notes:
  - {{agent: walkers 0, move: [0, 40]}}
  - {{agent: walkers 0, look_at: a, frames: [200, 300]}}
"""


@pytest.fixture
def shot(tmp_path):
    (folder := tmp_path / "ann smith").mkdir()
    (folder / "sets").mkdir()
    write_obj(folder / "sets" / "yard.obj", floor())
    (folder / "guard.yaml").write_text(
        "version: 1\nstates: {calm: {do: wave, transitions: [{to: calm, once: done}]}}  # hush"
    )
    with wave.open(str(folder / "hello.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    (path := folder / "shot.yaml").write_text(SHOT.format(folder=folder))
    return path


def unpacked(take):
    with zipfile.ZipFile(take) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_a_bake_and_its_take_hold_no_comment_and_no_folder(shot, capfd):
    blend, take = shot.with_name("crowd.blend"), shot.with_name("shot.takes") / "one.vhtake"
    assert vh("bake", shot, "-o", blend, "--save-take", "one", "--set", "seed=3") == 0
    assert "shot.yaml:12: walkers 0 has room" in "".join(capfd.readouterr())
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    blocks = [*bpy.data.texts, *bpy.data.collections, *bpy.data.objects, *bpy.data.scenes]
    ours = [str(value).encode() for block in blocks for value in block.values()]
    for content in (unpacked(take), b"".join(ours)):
        assert b"Gate #4" in content and b"No. #1" in content
        for private in ("hush", "ann smith", shot.parent.parent.name):
            assert private.encode() not in content


def test_such_a_take_is_up_to_date_and_plays_when_the_shot_has_changed_and_moved(shot, capfd):
    assert vh("simulate", shot, "--save-take", "one") == 0
    assert b"hush" not in unpacked(shot.with_name("shot.takes") / "one.vhtake")
    shot.write_text(shot.read_text().replace("hush", "a new comment"))
    capfd.readouterr()
    assert vh("takes", shot) == 0 and "up to date" in capfd.readouterr().out
    moved = Path(shutil.move(shot.parent, shot.parent.with_name("elsewhere"))) / shot.name
    moved.write_text(SHOT.format(folder=".").replace("guards, count: 1", "guards, count: 2"))
    written = moved.with_name("r.json")
    assert vh("bake", moved, "-o", moved.with_name("a.blend"), "--take", "one", "--report", written) == 0
    report = json.loads(written.read_text())
    (stale,) = (each["message"] for each in report["problems"] if each["kind"] == "stale")
    assert report["agents"] == 3 and "changed since are group 'guards'." in stale


def test_a_file_from_outside_the_project_is_kept_by_name_alone():
    shot = Path("/srv/film/shots/a.yaml")
    assert kept_path(Path("/srv/film/cast/man.glb"), shot) == "../cast/man.glb"
    assert kept_path(Path("/home/ann/man.glb"), shot) == kept_path(Path("/srv/ann/man.glb"), shot) == "man.glb"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("/home/o'brien/my shots/a.yaml:12: walkers 0 is at 1/2.", "a.yaml:12: walkers 0 is at 1/2."),
        (r"C:\Users\ann\a.blend: group 'a/b'", "a.blend: group 'a/b'"),
        ("../ann/a.takes/one.vhtake is out of date.", "one.vhtake is out of date."),
        ("Agent 3 of 'in/out' gives up on frame 4: no way.", "Agent 3 of 'in/out' gives up on frame 4: no way."),
    ],
)
def test_a_message_loses_only_its_folders(message, kept):
    assert without_folders(message) == kept


VALUES = st.sampled_from(
    [
        "a#b",
        "'é # in quotes'",
        '"two # lines\n  of it"',
        "[1, § \n  2]",
        "|§\n  # text\n  more # text",
        "&x§\n  3",
        "😀 b",
    ]
)


@settings(max_examples=60, derandomize=True, deadline=None, phases=[Phase.generate])
@given(values=st.lists(VALUES, min_size=1, max_size=4, unique=True), end=st.sampled_from(["\n", "\r\n"]))
def test_without_comments_a_shot_means_the_same_on_the_same_lines(values, end):
    lines = [f"§\nkey{number}: {value}{'' if value[0] == '|' else '§'}\n" for number, value in enumerate(values)]
    text = "".join(lines).replace("\n§", "\n# hush").replace("§", " # hush 'é\"").replace("\n", end)
    kept = kept_text(ShotText(Path("shot.yaml"), text))
    assert "hush" not in kept and yaml.safe_load(kept) == yaml.safe_load(text)
    assert [key.start_mark.line for key, _ in yaml.compose(kept).value] == [
        key.start_mark.line for key, _ in yaml.compose(text).value
    ]
