"""Changing one agent or one group of the concourse, beside its full bake: python -m benchmarks retake

Times are CPU time, of all threads. Both ways first bake once unmeasured, which loads the kernels.
"""

import shutil
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .tables import markdown, timed

ROUNDS = 3
CHANGES = ("one agent is removed", "one agent is delayed", "one agent is simulated again", "a group of 35 is too")


def _seconds(work: Callable[[], object]) -> float:
    return timed(work)[1]


def _in_the_sidebar(shot: Path) -> list[list[float]]:
    """For each round: the full bake, and then each of the changes."""
    import bpy

    import vh_addon

    vh_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(shot.with_suffix(".blend")))
    vh, settings = bpy.ops.vh, bpy.context.scene.vh
    vh.import_shot(filepath=str(shot))
    vh.bake()
    settings.active_group, rounds = settings.groups.find("westbound"), []
    for agent in range(ROUNDS):
        vh.clear()
        if vh.clear_locks.poll():
            vh.clear_locks()
        while settings.notes:
            vh.delete_note(index=0)
        times = [_seconds(partial(vh.bake, everyone=True))]
        vh.note_remove(agent=250 + agent)
        times.append(_seconds(vh.bake))
        vh.note_retime(agent=10 + agent, delay=24)
        times.append(_seconds(vh.bake))
        rounds.append(
            [*times, _seconds(partial(vh.retake, agent=80 + agent)), _seconds(partial(vh.retake, group=True))]
        )
    vh_addon.unregister()
    return rounds


def _by_the_command(shot: Path) -> list[list[float]]:
    from vh_addon import cli

    def bake(more: str, *flags: str) -> None:
        shot.write_text(plain + more, encoding="utf-8")
        if cli.main(["bake", str(shot), "-o", str(shot.with_name("crowd.blend")), *flags]):
            raise RuntimeError(f"the bake with '{more}' failed")

    plain, removed = shot.read_text(encoding="utf-8"), "notes:\n- {agent: waiting 5, remove: true}\n"
    noted = removed + "- {agent: departing 10, delay: 24}\n"
    steps = [
        ("",),
        (removed, "--update"),
        (noted, "--update"),
        (noted + "retake: [arriving 10]", "--update", "--seed", "9"),
        (noted + "retake: westbound", "--update", "--seed", "10"),
    ]
    return [[_seconds(partial(bake, *step)) for step in steps] for _ in range(ROUNDS)]


def table() -> str:
    from vh_addon.base.files import presets_folder

    with tempfile.TemporaryDirectory() as folder:
        for name in ("concourse.blend", "concourse.yaml"):
            shot = Path(shutil.copy(presets_folder() / "demos" / name, folder))
        ways = [[*map(statistics.median, zip(*way(shot)))] for way in (_in_the_sidebar, _by_the_command)]
    rows = [
        (name, *(cell for times in ways for cell in (f"{times[row]:.2f}", f"{times[row] / times[0]:.3f}")))
        for row, name in enumerate(("the full bake", *CHANGES))
    ]
    return markdown(("300 rigs × 300 frames", "in Blender, s", "÷ full", "`vh bake --update`, s", "÷ full"), rows)
