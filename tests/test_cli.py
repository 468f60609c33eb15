import json
import os

import numpy as np
import pytest

from tests.support.sets import floor, wall, write_obj
from tests.support.shots import python, read_paths, read_rows, vh, write_shot

WEST, EAST = (-4, 0, 0, 2), (4, 0, 0, 2)


def refusal(capfd, *arguments):
    assert vh(*arguments) == 2
    out, err = capfd.readouterr()
    assert out == "" and "Traceback" not in err
    return err


def test_simulate_writes_trajectories_and_a_report(tmp_path, capfd):
    group = {"speed": 1.2, "name": 'a, "b"'}
    shot = write_shot(tmp_path, (0, -3, 0, 0), (0, 3, 0, 0), group=group, frames=[101, 300], fps=25)
    table, report = tmp_path / "new" / "paths.csv", tmp_path / "report.json"
    assert vh("simulate", shot, "--trajectories", table, "--report", report, "--strict") == 0
    out, err = capfd.readouterr()
    assert out == "" and "Simulating" in err and "1 agent, 1 arrived, 0 problems." in err

    rows = read_rows(table)
    assert list(rows[0]) == ["id", "frame", "x", "y", "z", "heading", "speed", "group", "state", "vh_version"]
    assert [(row["id"], int(row["frame"]), row["group"]) for row in rows] == [
        ("0", n, 'a, "b"') for n in range(101, 301)
    ]
    assert max(len(row[column]) for row in rows for column in ("x", "y", "z", "heading", "speed")) <= 7
    assert list(dict.fromkeys(row["state"] for row in rows)) == ["walking", "arriving", "arrived"]
    assert (float(rows[70]["heading"]), float(rows[70]["speed"])) == pytest.approx((90, 1.2), rel=0.02)
    assert read_paths(table)[[0, -1], 0] == pytest.approx(np.array([(0, -3, 0), (0, 3, 0)]), abs=0.1)
    written = json.loads(report.read_text())
    assert set(written.pop("seconds")) == {"world", "simulate"}
    assert written == {"version": 1, "agents": 1, "arrived": 1, "counts": {}, "problems": []}


def test_a_bakes_report_times_each_stage(tmp_path):
    shot, report = write_shot(tmp_path, WEST, EAST, frames=[1, 1]), tmp_path / "report.json"
    assert vh("bake", shot, "-o", tmp_path / "out.blend", "--report", report) == 0
    assert set(json.loads(report.read_text())["seconds"]) == {"world", "simulate", "pose", "write", "save"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.blend", "report.json", "shot.yaml"]


def test_a_name_that_looks_like_a_formula_is_written_as_text(tmp_path):
    shot = write_shot(tmp_path, WEST, None, group={"name": "=1+1"}, frames=[1, 1])
    assert vh("simulate", shot, "--trajectories", tmp_path / "paths.csv") == 0
    assert [(row["group"], row["state"]) for row in read_rows(tmp_path / "paths.csv")] == [("'=1+1", "idle")]


def test_the_same_seed_gives_the_same_file_in_another_process_and_with_other_threads(tmp_path):
    shot = write_shot(tmp_path, (-20, 0, 0, 18), (20, 0, 0, 18), count=900, frames=[1, 6], fps=2, seed=3)
    here, there, reseeded = (tmp_path / f"{name}.csv" for name in "abc")
    assert vh("simulate", shot, "--threads", 1, "--trajectories", here) == 0
    code = "import sys; from vh_addon.cli import main; assert main(sys.argv[1:]) == 0"
    python(code, "simulate", shot, "--threads", 2, "--trajectories", there)
    assert here.read_bytes() == there.read_bytes()
    assert vh("simulate", shot, "--seed", 4, "--trajectories", reseeded) == 0
    assert np.linalg.norm(read_paths(here) - read_paths(reseeded), axis=2).mean() > 5


def test_strict_exits_with_3_on_a_problem_and_still_writes(tmp_path, capfd):
    write_obj(tmp_path / "plank.obj", floor(-8, -0.3, 4.3, 0.3))  # too narrow to pass, and its end is taken
    shot, report = tmp_path / "shot.yaml", tmp_path / "report.json"
    shot.write_text("""
        version: 1
        scene: plank.obj
        frames: [1, 600]
        places: {west: {at: [-4, 0, 0], radius: 0}, east: {at: [4, 0, 0], radius: 0}}
        groups: [{name: out, count: 1, spawn: west, goal: east}, {name: idle, count: 1, spawn: east}]
    """)
    assert vh("simulate", shot) == 0
    assert vh("simulate", shot, "--strict", "--report", report) == 3
    problems = json.loads(report.read_text())["problems"]
    assert [(problem["kind"], problem["agent"]) for problem in problems] == [("stuck", 0)]
    assert 4 * 24 < problems[0]["frame"] < 12 * 24
    assert "Widen the way" in capfd.readouterr().err


@pytest.mark.parametrize("command", [["simulate"], ["check", "--floors"]])
def test_an_unreachable_goal(tmp_path, capfd, command):
    write_obj(tmp_path / "set.obj", floor(), wall((0, -15), (0, 15)))
    message = refusal(capfd, *command, write_shot(tmp_path, WEST, EAST, scene="set.obj"))
    assert "shot.yaml:17: group 'people' cannot reach its goal" in message and "The wall 'set' at (" in message


def test_a_spawn_too_small_for_its_count(tmp_path, capfd):
    message = refusal(capfd, "simulate", write_shot(tmp_path, (0, 0, 0, 1), EAST, count=100))
    assert "shot.yaml:16: spawn place 'spawn' is too small" in message and "Enlarge the place" in message


def test_a_misspelt_key(tmp_path, capfd):
    message = refusal(capfd, "check", write_shot(tmp_path, WEST, EAST, sede=1))
    assert message == f"{tmp_path / 'shot.yaml'}:2: the shot has no key 'sede'. Did you mean 'seed'?\n"


def test_missing_files(tmp_path, capfd):
    for name in ("gone.yaml", "gone.blend"):
        message = refusal(capfd, "simulate", tmp_path / name)
        assert name in message and "Check the path" in message
    message = refusal(capfd, "check", write_shot(tmp_path, WEST, EAST, scene="gone.glb"))
    assert "shot.yaml:2: the scene 'gone.glb' was not found. Correct the path" in message


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".gltf", ".fbx", ".blend"])
@pytest.mark.parametrize("content", [b"", b"\x89 not a scene \0" * 20], ids=["empty", "damaged"])
def test_a_scene_that_cannot_be_read(tmp_path, capfd, suffix, content):
    (tmp_path / f"set{suffix}").write_bytes(content)
    assert f"set{suffix}: " in refusal(capfd, "simulate", write_shot(tmp_path, WEST, EAST, scene=f"set{suffix}"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["bake", "shot.yaml"], "-o/--output"),
        (["simulate", "shot.yaml", "--threads", "0"], "from 1 to 1024"),
        (["bake", "shot.yaml", "-o", "out.fbx"], "End its name with .blend"),
    ],
)
def test_wrong_arguments(capfd, arguments, cause):
    assert cause in refusal(capfd, *arguments)


def test_outputs_never_replace_inputs_or_each_other(tmp_path, capfd):
    scene = write_obj(tmp_path / "set.obj", floor())
    shot, link = write_shot(tmp_path, WEST, EAST, scene="set.obj"), tmp_path / "link.blend"
    link.symlink_to(scene)
    before = shot.read_bytes(), scene.read_bytes()
    assert "is an input" in refusal(capfd, "simulate", shot, "--report", shot)
    assert "is an input" in refusal(capfd, "simulate", shot, "--trajectories", scene)
    assert "is an input" in refusal(capfd, "simulate", shot, "--trajectories", tmp_path / "new" / ".." / "set.obj")
    assert "is an input" in refusal(capfd, "bake", shot, "-o", link)
    assert "two outputs" in refusal(
        capfd, "simulate", shot, "--report", tmp_path / "a", "--trajectories", tmp_path / "a"
    )
    assert "is a folder" in refusal(capfd, "simulate", shot, "--report", tmp_path)
    assert "cannot write here" in refusal(capfd, "simulate", shot, "--report", scene / "report.json")
    assert (shot.read_bytes(), scene.read_bytes()) == before


def test_an_output_that_is_a_link_is_written_through(tmp_path):
    (tmp_path / "latest.json").symlink_to("report.json")
    assert vh("simulate", write_shot(tmp_path, WEST, EAST), "--report", tmp_path / "latest.json") == 0
    assert json.loads((tmp_path / "report.json").read_text())["agents"] == 1


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_output_may_be_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert vh("simulate", write_shot(tmp_path, WEST, EAST), "--report", pipe) == 0
        assert pipe.is_fifo() and json.load(reader)["arrived"] == 1


def test_a_failed_run_leaves_an_earlier_output_as_it_was(tmp_path, capfd):
    (tmp_path / "out.blend").write_text("yesterday's")
    refusal(capfd, "bake", write_shot(tmp_path, WEST, EAST, count=500), "-o", tmp_path / "out.blend")
    assert (tmp_path / "out.blend").read_text() == "yesterday's"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.blend", "shot.yaml"]


def test_help_and_check_import_neither_numba_nor_blender(tmp_path):
    write_obj(tmp_path / "set.obj", floor())
    code = """
import sys
from vh_addon.cli import main
print(main(["--help"]), main(["check", sys.argv[1]]), {"numba", "bpy"} & set(sys.modules))
"""
    printed = python(code, write_shot(tmp_path, WEST, EAST, scene="set.obj"))
    assert printed.startswith("usage: vh") and printed.endswith("0 0 set()\n")
