"""Batches on real schedulers, workers and child processes."""

import signal
import socket

import bpy
import psutil
import pytest

from tests.support.bakes import agents, keys_of
from tests.support.farm import ROOT, batch, cluster, ending, has_ended, hung_process, snapshot, until
from tests.support.sets import floor, wall, write_obj
from tests.support.shots import vh, write_shot

WEST, EAST = (-4, 0, 0, 2), (4, 0, 0, 2)


def named_shot(folder, name, **group):
    goal = None if "do" in group else EAST
    return write_shot(folder, WEST, goal, 3, group, frames=[1, 24]).rename(folder / f"{name}.yaml")


def baked(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    return [(obj.name, keys_of(obj), obj["vh_print"], obj.get("vh_measures")) for obj in agents()]


@pytest.mark.long
def test_twelve_jobs_outlive_a_killed_worker_and_equal_single_bakes(tmp_path):
    write_obj(tmp_path / "set.obj", floor(), wall((0, -1), (0, 1)))
    walled = write_shot(tmp_path, WEST, EAST, scene="set.obj", frames=[1, 96]).rename(tmp_path / "walled.yaml")
    shots, out = [walled, named_shot(tmp_path, "open")], tmp_path / "out"
    with cluster(tmp_path) as (address, workers):
        arguments = [*shots, "-o", out, "--seeds", "1-3", "--vary", "groups.people.count=4,9", "--scheduler", address]
        with batch(tmp_path, *arguments) as running:
            until(lambda: len(list(out.glob("*.csv"))) >= 4)
            (child,) = until(workers[0].children)
            workers[0].kill()
            assert len(list(out.glob("*.csv"))) < 12
            status, messages = ending(running)
        assert status == 0 and "0 failed" in messages and has_ended(child)
        before = snapshot(out)
        with batch(tmp_path, *arguments) as running:
            status, messages = ending(running)
        assert status == 0 and "0 baked, 12 up to date, 0 failed" in messages and snapshot(out) == before

    single, table, tables = tmp_path / "single.blend", tmp_path / "single.csv", set()
    for shot, seed, count in [(shot, seed, count) for shot in shots for seed in (1, 2, 3) for count in (4, 9)]:
        (edited := tmp_path / "edited.yaml").write_text(
            shot.read_text().replace("count: 1", f"count: {count}").replace("count: 3", f"count: {count}")
        )
        assert vh("bake", edited, "-o", single, "--seed", seed, "--trajectories", table) == 0
        name = f"{shot.stem}-seed{seed}-count={count}"
        assert (out / f"{name}.csv").read_bytes() == table.read_bytes()
        assert baked(out / f"{name}.blend") == baked(single)
        tables.add(table.read_bytes())
    assert len(tables) == 12


@pytest.mark.long
def test_a_job_ends_with_its_killed_worker_and_the_other_worker_does_it(tmp_path):
    shot, out = named_shot(tmp_path, "slow", do="hang"), tmp_path / "out"
    with cluster(tmp_path) as (address, workers), batch(tmp_path, shot, "-o", out, "--scheduler", address) as running:
        child = hung_process(tmp_path)
        workers[workers.index(child.parent())].kill()
        until(lambda: has_ended(child), 30)
        status, messages = ending(running)
    assert status == 0 and "1 baked, 0 up to date, 0 failed" in messages
    assert len(baked(out / "slow.blend")) == 3


@pytest.mark.long
def test_bad_shots_fail_alone_on_this_machine(tmp_path):
    kinds = {"slow": {"do": "hang"}, "crashing": {"do": "crash"}, "wrong": {"speed": "fast"}, "good": {}}
    shots, out = [named_shot(tmp_path, name, **group) for name, group in kinds.items()], tmp_path / "out"
    with batch(tmp_path, *shots, "-o", out, "--workers", 2) as running:
        child = hung_process(tmp_path)
        child.kill()
        status, messages = ending(running)
    assert status == 1 and "2 baked, 0 up to date, 2 failed" in messages and "Traceback" not in messages
    assert "slow: its process was killed (SIGKILL)" in messages and "speed is 'fast'" in messages
    assert f"crashed (SIGSEGV). See {out / 'logs' / 'crashing.log'}" in messages
    assert sorted(path.name for path in out.glob("*.blend")) == ["good.blend", "slow.blend"]

    with batch(tmp_path, shots[0], *shots[2:], "-o", out) as running:
        status, messages = ending(running)
    assert status == 2 and "0 baked, 2 up to date, 1 failed" in messages


def test_a_local_batch_has_no_socket_that_another_account_could_send_code_to(tmp_path):
    with batch(tmp_path, named_shot(tmp_path, "slow", do="hang"), "-o", "out") as running:
        child = hung_process(tmp_path)
        assert [*psutil.Process(running.pid).net_connections("all"), *child.net_connections("all")] == []


@pytest.mark.long
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_local_batch_stops_its_jobs(tmp_path, stop):
    with batch(tmp_path, named_shot(tmp_path, "slow", do="hang"), "-o", tmp_path / "out") as running:
        child = hung_process(tmp_path)
        running.send_signal(stop)
        status, messages = ending(running)
        until(lambda: has_ended(child), 30)
    assert stop == signal.SIGKILL or (status == 1 and "1 unfinished" in messages and "Traceback" not in messages)


@pytest.mark.long
def test_killing_a_batch_frees_its_clusters_workers(tmp_path):
    shot = named_shot(tmp_path, "slow", do="hang")
    with cluster(tmp_path) as (address, workers), batch(tmp_path, shot, "-o", "out", "--scheduler", address) as running:
        child = hung_process(tmp_path)
        running.kill()
        until(lambda: has_ended(child), 60)
        assert not any(map(has_ended, workers))


@pytest.mark.long
def test_a_batch_ends_when_its_scheduler_is_lost(tmp_path):
    shot = named_shot(tmp_path, "slow", do="hang")
    with cluster(tmp_path) as (address, _), batch(tmp_path, shot, "-o", "out", "--scheduler", address) as running:
        hung_process(tmp_path)
        (scheduler,) = [
            each for each in psutil.Process().children() if str(tmp_path / "scheduler.json") in each.cmdline()
        ]
        scheduler.kill()
        status, messages = ending(running)
    assert status == 1 and "the scheduler was lost" in messages and "Traceback" not in messages


@pytest.mark.long
def test_a_job_that_hangs_is_stopped_by_the_timeout(tmp_path):
    with batch(tmp_path, named_shot(tmp_path, "slow", do="hang"), "-o", "out", "--timeout", 2) as running:
        status, messages = ending(running)
    assert status == 1 and "stopped after 2 s" in messages


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, capfd):
    import dask
    import distributed  # noqa: F401  # first, or leaving the block below would remove its defaults

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert vh("batch", named_shot(tmp_path, "good"), "-o", tmp_path / "out", "--scheduler", address) == 2
    assert f"{address}: no scheduler answers there" in capfd.readouterr().err


@pytest.mark.long
@pytest.mark.parametrize(
    ("shot", "values"),
    [
        ("presets/demos/plaza.yaml", ["frames=[1,60]"]),
        ("presets/demos/nancy.yaml", []),
        ("sample_blends/door.blend", ["frames=[1,60]"]),
    ],
)
def test_split_posing_gives_the_keys_of_a_single_bake(tmp_path, shot, values):
    shot, out, single = ROOT / shot, tmp_path / "out", tmp_path / "single.blend"
    assert vh("bake", shot, "-o", single, *(f"--set={value}" for value in values)) == 0
    with batch(tmp_path, shot, "-o", out, "--split", 2, *(f"--vary={value}" for value in values)) as running:
        assert ending(running)[0] == 0
    (blend,), wanted = out.glob("*.blend"), baked(single)
    assert baked(blend) == wanted
    posed = sum(measures is not None for *_, measures in wanted)
    assert f"Other processes posed {posed} agents." in (out / "logs" / f"{blend.stem}.log").read_text()
    assert [path.name for path in (out / "records").iterdir()] == [f"{blend.stem}.json"]
