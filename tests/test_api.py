"""The Python API, and the examples of docs/api.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import vh_addon
from tests.support.paths import ROOT
from tests.support.shots import python, read_paths, vh, write_shot

PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
WEST, EAST = (-4, 0, 0, 2), (4, 0, 0, 2)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("walk.yaml").write_text(blocks("yaml")[0])
    code = "\n".join(blocks("python"))
    assert all(f"vh.{name}(" in code for name in vh_addon.__all__ if name.islower())
    exec(compile(code, "api.md", "exec"), {})


def test_the_names_load_late(tmp_path):
    code = """
import sys, vh_addon
print({"numpy", "yaml"} & set(sys.modules))
from vh_addon import *
print(load(sys.argv[1]).groups, callable(export), {"numba", "bpy"} & set(sys.modules))
"""
    assert python(code, write_shot(tmp_path, WEST, EAST)).splitlines() == ["set()", "{'people': 1} True set()"]
    assert Path(vh_addon.__file__).with_name("py.typed").is_file()


def test_it_gives_what_the_command_gives(tmp_path):
    path, ours, theirs = write_shot(tmp_path, WEST, EAST, frames=[5, 20]), tmp_path / "a.csv", tmp_path / "b.csv"
    shot = vh_addon.load(path, seed=np.int64(9), values={"groups.people.count": np.int32(4)})
    result = vh_addon.simulate(shot, trajectories=ours)
    assert vh("simulate", path, "--seed", 9, "--set", "groups.people.count=4", "--trajectories", theirs) == 0
    assert ours.read_bytes() == theirs.read_bytes()
    assert (result.frames, result.fps, result.seed, result.files) == (range(5, 21), 24, 9, (ours,))
    assert np.array([result.positions(frame) for frame in result.frames]) == pytest.approx(read_paths(theirs), abs=1e-4)


def test_progress_may_print_and_may_stop_a_bake(tmp_path, capfd):
    def progress(stage, done):
        print(stage)
        if stage == "Posing and keying":
            raise TimeoutError

    (output := tmp_path / "out.blend").write_bytes(b"earlier")
    with pytest.raises(TimeoutError):
        vh_addon.bake(write_shot(tmp_path, WEST, EAST, frames=[1, 5]), output, progress=progress)
    assert output.read_bytes() == b"earlier" and "Simulating" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda shot: vh_addon.load(shot.with_name("other.yaml")), "cannot read this file"),
        (lambda shot: vh_addon.load(shot, seed=-1), "seed is -1"),
        (lambda shot: vh_addon.load(shot, seed=1.5), "seed is 1.5"),
        (lambda shot: vh_addon.load(shot, values={"fps": object()}), "fps: a shot cannot hold"),
        (lambda shot: vh_addon.simulate(shot, threads=0), "threads is 0"),
        (lambda shot: vh_addon.simulate(shot, trajectories=shot), "is an input"),
        (lambda shot: vh_addon.simulate(shot).positions(6), "from 1 to 5"),
        (lambda shot: vh_addon.bake(shot, shot.with_suffix(".glb")), "End its name with .blend"),
        (lambda shot: vh_addon.export(shot, shot.with_suffix(".glb"), agents=[]), "`agents` is empty"),
    ],
)
def test_wrong_input_is_an_input_error(tmp_path, call, message):
    with pytest.raises(vh_addon.InputError, match=message):
        call(write_shot(tmp_path, WEST, EAST, frames=[1, 5]))
