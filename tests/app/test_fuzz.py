"""No input gives a traceback, a hang or a blow-up of memory."""

import tracemalloc

import pytest

from tests.support.fuzz import campaign
from tests.support.fuzz.bombs import BOMBS
from tests.support.fuzz.mutants import KINDS, SHOT
from tests.support.shots import vh


@pytest.mark.parametrize("count", [60, pytest.param(10_000, marks=pytest.mark.long)])
def test_mutants_work_or_are_refused(count, tmp_path):
    reached, faults = campaign.run(tmp_path, range(count))
    assert not faults, "\n".join(faults)
    assert reached.total() == count
    passed = [kind for (kind, stage), _ in reached.items() if stage != "refused"]
    assert len(set(passed)) >= (len(KINDS) if count > 1000 else 5)  # or the samples themselves are no longer sound
    assert any(stage == "simulated" for _, stage in reached)


_SLOW = ("many wrong names", "open quotes in a script")


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.long] * (name in _SLOW)) for name in BOMBS])
def test_a_bomb_is_refused(name, tmp_path, capsys):
    make, words = BOMBS[name]
    for file, content in make().items():
        (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert vh("bake", tmp_path / SHOT, "-o", tmp_path / "out.blend") == 2
    said = capsys.readouterr().err
    assert words in said and len(said) < 100_000


def test_a_file_past_its_limit_is_not_read(tmp_path, capsys):
    (tmp_path / SHOT).write_text("version: 1\ngroups: [{name: g, replay: t.csv}]")
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(300_000_000)
    tracemalloc.start()
    status, (_, peak) = vh("check", tmp_path / SHOT), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert status == 2 and "past the limit of 200 MB" in capsys.readouterr().err
    assert peak < 50_000_000
