import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import vh_addon
from vh_addon.pipeline.warm_up import signatures
from vh_addon.pipeline.warm_up.compiling import kernel_modules

PACKAGE = Path(vh_addon.__file__).parent

# In a process of its own, where no other test has called a kernel.
AUDIT = """
import importlib, json, os, sys
from dataclasses import replace
from vh_addon.jit import kernel
from vh_addon.base.files import presets_folder
from vh_addon.pipeline.warm_up import signatures
from vh_addon.pipeline.warm_up.rehearsal import rehearse

def known():
    return {(f"{each.__module__}.{each.__name__}", str(kinds)) for each in kernel.KERNELS for kinds in each.signatures}

for module in sys.argv[1:]:
    importlib.import_module(module)
rehearse()
unused, rehearsed = [each.__name__ for each in kernel.KERNELS if not each.signatures], known()
listed = {(f"{each.__module__}.{each.__name__}", str(kinds)) for each, kinds in signatures.read_calls()}
assert listed == rehearsed, "run: python -m vh_addon.pipeline.warm_up.rehearsal"

import bpy
from vh_addon.blender.bake.baking import bake_take
from vh_addon.app.loading import load_for_simulating
from vh_addon.pipeline.stages import make_take
from vh_addon.preview.picture import DisplayOptions, Picture
from vh_addon.base.progress import finish
from vh_addon.shotfile.readers.shot import read_shot

for path in sorted((presets_folder() / "demos").glob("*.yaml")):
    shot = read_shot(path)
    groups = tuple(replace(group, count=min(group.count, 4)) for group in shot.groups)
    shot, soup = load_for_simulating(replace(shot, groups=groups), path, baking=True)
    take = finish(make_take(shot, soup, {}))
    picture, look = Picture(take), DisplayOptions(*[True] * 6, chosen=0)
    picture.still(look), picture.moving(10, look)
    if path.stem in ("plaza", "ghost"):
        finish(bake_take(bpy.context.scene, take, {}))
print(json.dumps({"unused": unused, "missed": sorted(known() - rehearsed)}), flush=True)
os._exit(0)
"""

CANCEL = """
import subprocess, sys
from vh_addon.pipeline.warm_up.compiling import kernels_compiled, done_files
steps = kernels_compiled(2)
assert next(progress for progress in steps if progress.waiting).stage.startswith("Compiling")
children = steps.gi_yieldfrom.gi_frame.f_locals["children"]
assert [child.poll() for child in children] == [None, None]
steps.close()
assert all(child.poll() for child in children) and not any(mark.exists() for mark in done_files())

sys.executable = "no such python"
assert "Blender will pause" in list(kernels_compiled())[-1].stage

for mark in done_files():
    mark.touch()
assert [progress.stage for progress in kernels_compiled()] == ["Starting"]
"""


@pytest.mark.long
def test_the_rehearsal_calls_every_kernel_in_every_way_that_the_demos_do():
    modules = [".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts) for source in kernel_modules()]
    output = subprocess.check_output([sys.executable, "-c", AUDIT, *modules], cwd=PACKAGE.parent, timeout=1200)
    assert json.loads(output.splitlines()[-1]) == {"unused": [], "missed": []}, "add to pipeline/warm_up/rehearsal.*"


def test_every_listed_call_can_be_read():
    calls = signatures.read_calls()
    assert len(calls) > 50 and all(len(kinds) == kernel.py_func.__code__.co_argcount for kernel, kinds in calls)


def test_the_children_are_ended_on_cancelling_and_are_not_needed_twice(tmp_path):
    environment = os.environ | {"VH_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", CANCEL], check=True, cwd=PACKAGE.parent, env=environment, timeout=300)
