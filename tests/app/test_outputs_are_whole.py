"""Kills, full disks and damaged caches, with real processes and real failing writes."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import bpy
import pytest

from tests.support.bakes import agents, keys_of
from tests.support.paths import ROOT
from tests.support.shots import python, vh, write_shot
from tests.support.snapshots import files_in
from vh_addon.base.files import replacing, writing_together
from vh_addon.retakes.files.archive import Archive

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

OUTPUTS = {
    "-o": "crowd.blend",
    "--trajectories": "paths.csv",
    "--save-take": "take.vhtake",
    "--report": "report.json",
}


def bake_command(folder, seed, count=3, frames=12):
    shot = write_shot(folder.parent, (-5, 0, 0, 4), (5, 0, 0, 4), count + seed, frames=[1, frames])
    flags = [word for flag, name in OUTPUTS.items() for word in (flag, folder / name)]
    return ["bake", shot, "--seed", seed, *flags, "--report", folder / "report.html"]


def meanings(folder):
    """Each output, read whole, less its timings."""
    bpy.ops.wm.open_mainfile(filepath=str(folder / "crowd.blend"))
    page = (folder / "report.html").read_text()
    return {
        "blend": [keys_of(rig) for rig in agents()],
        "paths": (folder / "paths.csv").read_bytes(),
        "take": Archive("take", folder / "take.vhtake").array("positions", float, None, None, 3).tobytes(),
        "report": json.loads((folder / "report.json").read_text()) | {"seconds": None},
        "page": page.rstrip().endswith("</html>"),
    }


def start(*arguments):
    command = [sys.executable, "-m", "vh_addon", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)


def wait_for(child, stage):
    assert any(line.startswith(stage) for line in child.stderr), f"the bake ended before '{stage}'"


def kill(child):
    """Whether it was still at work."""
    child.send_signal(signal.SIGKILL)
    child.communicate()
    return child.returncode == -signal.SIGKILL


def test_a_kill_while_writing_changes_nothing_and_the_next_run_tidies_up(tmp_path):
    out = tmp_path / "out"
    assert vh(*bake_command(out, 0)) == 0
    before = files_in(out)
    child = start(*bake_command(out, 1, frames=200))
    wait_for(child, "Writing trajectories")
    assert kill(child)
    left = files_in(out)
    assert left.items() > before.items()
    assert all(name.startswith(".vh-") and name.endswith((".part", ".lock")) for name in left.keys() - before.keys())
    assert vh(*bake_command(out, 1)) == 0
    assert files_in(out).keys() == before.keys()


@pytest.mark.long
@pytest.mark.parametrize("during", ["the whole run", "writing"])
def test_twenty_kills_at_random_moments(tmp_path, during):
    out, kept, size, chance = tmp_path / "out", tmp_path / "kept", {"count": 8, "frames": 120}, random.Random(10)
    assert vh(*bake_command(kept, 0, **size)) == 0
    old, new, span, kills = meanings(kept), None, 0, 0
    while kills < 20:
        shutil.copytree(kept, out, dirs_exist_ok=True)
        child = start(*bake_command(out, 1, **size))
        if during == "writing":
            wait_for(child, "Saving")
        if new is None:
            began = time.monotonic()
            child.communicate()
            span, new = time.monotonic() - began, meanings(out)
            assert child.returncode == 0 and all(new[name] != old[name] for name in old if name != "page")
            continue
        time.sleep(chance.uniform(0, span))
        kills += kill(child)
        for name, found in meanings(out).items():
            assert found in (old[name], new[name]), name
    assert vh(*bake_command(out, 1, **size)) == 0
    assert meanings(out) == new and files_in(out).keys() == files_in(kept).keys()


@contextmanager
def files_limited_to(size):
    """Writes past it fail, as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_write_that_fails_keeps_every_output(tmp_path, capsys):
    out = tmp_path / "out"
    assert vh(*bake_command(out, 0)) == 0
    before, size = files_in(out), (out / "crowd.blend").stat().st_size
    # Blender does not notice a failure of its last writes.
    for limit, name in ((100, "take.vhtake"), (size // 2, "crowd.blend"), (size - 2000, "crowd.blend")):
        command = bake_command(out, 0)
        capsys.readouterr()
        with files_limited_to(limit):
            status = vh(*command)
        message = capsys.readouterr().err
        assert status == 1 and name in message and "free space" in message and ".vh-" not in message
        assert "Traceback" not in message and "Wrote" not in message and files_in(out) == before


@pytest.mark.long
@pytest.mark.parametrize("kind", ["png", "mp4", "glb", "fbx", "usdc", "usda", "bvh", "x3d"])
def test_a_render_or_an_export_that_is_cut_short_keeps_the_last(tmp_path, capsys, kind):
    out = tmp_path / "out"
    assert vh(*bake_command(out, 0, frames=3)) == 0
    name = f"look.{kind}"
    verb = ["render", "--width", 128, "--engine", "cycles"] if kind in ("png", "mp4") else ["export", "--agent", 0]
    command = *verb, out / "crowd.blend", "-o", out / name
    assert vh(*command) == 0
    before, size = files_in(out), (out / name).stat().st_size
    for limit in (size // 2, size - 100):
        capsys.readouterr()
        with files_limited_to(limit):
            status = vh(*command)
        message = capsys.readouterr().err
        assert status == 1 and files_in(out) == before and name in message and "Traceback" not in message


@pytest.mark.long
def test_alembic_is_not_begun_without_room_for_it(tmp_path, capsys, monkeypatch):
    out = tmp_path / "out"
    assert vh(*bake_command(out, 0, frames=48)) == 0
    command = "export", out / "crowd.blend", "-o", out / "crowd.abc"
    assert vh(*command) == 0
    before, size, usage = files_in(out), (out / "crowd.abc").stat().st_size, shutil.disk_usage(out)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=size - 1))
    assert vh(*command) == 1 and "crowd.abc: this needs up to" in capsys.readouterr().err
    assert files_in(out) == before
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=2 * size))
    assert vh(*command) == 0


@pytest.mark.long
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_the_last_output_failing_keeps_the_first(tmp_path):
    out = tmp_path / "out"
    assert vh(*bake_command(out, 0)) == 0
    before = files_in(out)
    assert vh(*bake_command(out, 1), "--report", "/dev/full") == 1
    assert files_in(out) == before


def test_a_file_that_cannot_be_replaced_brings_back_those_before_it(tmp_path):
    (tmp_path / "old").write_text("yesterday's")
    before = files_in(tmp_path)
    with pytest.raises(OSError, match="blocked"), writing_together():
        for name in ("old", "new", "blocked"):
            with replacing(tmp_path / name) as scratch:
                scratch.write_text("today's")
        (tmp_path / "blocked").mkdir()
    assert files_in(tmp_path) == before


@pytest.mark.long
def test_a_run_leaves_alone_what_another_is_writing(tmp_path):
    with replacing(tmp_path / "slow.txt") as scratch:
        scratch.write_text("half")
        assert start("schema", "-o", tmp_path / "schema.json").wait() == 0
    assert sorted(files_in(tmp_path)) == ["schema.json", "slow.txt"]


@pytest.mark.long
def test_a_damaged_or_unwritable_kernel_cache_costs_only_a_compile(tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "VH_CACHE_DIR", str(cache := tmp_path / "cache"))
    (tmp_path / "sums.py").write_text("from vh_addon.jit.kernel import kernel\n@kernel\ndef twice(x): return 2 * x")
    code = """
import importlib, pathlib, resource, sys
sys.path.append(sys.argv[1])
import sums
def run():
    twice = importlib.reload(sums).twice
    print(twice(21), "loaded" if twice.stats.cache_hits else "compiled")
resource.setrlimit(resource.RLIMIT_FSIZE, (10, -1))
run()
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
run(), run()
for pattern in ("*.nbc", "*.nbi"):
    for file in pathlib.Path(sys.argv[2]).rglob(pattern):
        file.write_bytes(file.read_bytes()[:40])
    run(), run()
"""
    assert python(code, tmp_path, cache).splitlines() == ["42 compiled", *["42 compiled", "42 loaded"] * 3]
