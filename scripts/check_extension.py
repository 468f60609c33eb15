"""Install a zip into an empty profile through the bpy module, in a Python with none of its wheels, and use it."""

import argparse
import importlib
import importlib.util
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import traceback
import venv
from pathlib import Path

PACKAGE = "bl_ext.user_default.vh_addon"
_BUNDLED = ("numba", "llvmlite", "yaml", "lark")
_OURS = (*_BUNDLED, "_yaml", "pyyaml", "vh_addon", "virtual_humans")


def bare_python(folder: Path) -> Path:
    """Like Blender's own. Links to this Python's other packages spare a second install of bpy."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if entry.suffix != ".pth" and not entry.name.lower().startswith(_OURS):
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def use(archive: Path) -> None:
    assert not any(importlib.util.find_spec(name) for name in (*_BUNDLED, "vh_addon")), "this Python is not bare"
    import bpy

    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    assert PACKAGE in bpy.context.preferences.addons and "numba" not in sys.modules
    assert importlib.import_module(f"{PACKAGE}.cli").main(["demo", "--list"]) == 0
    importlib.import_module(f"{PACKAGE}.shotfile.english.grammar")  # a bake with no script need not import lark

    for _ in importlib.import_module(f"{PACKAGE}.pipeline.warm_up.compiling").kernels_compiled():
        time.sleep(0.2)
    cache = Path(os.environ["VH_CACHE_DIR"])
    compiled = set(cache.rglob("*.nbc"))
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=30)
    bpy.context.scene.frame_end = 24
    bpy.ops.vh.add_group()
    assert bpy.ops.vh.check() == bpy.ops.vh.bake() == {"FINISHED"}
    assert sum("vh_agent" in obj for obj in bpy.data.objects) == bpy.context.scene.vh.groups[0].count
    assert compiled and set(cache.rglob("*.nbc")) == compiled, "Blender compiled what the child process should have"
    for name in _BUNDLED:
        assert str(sys.modules[name].__file__).startswith(os.environ["BLENDER_USER_RESOURCES"]), name

    bpy.ops.preferences.addon_disable(module=PACKAGE)
    assert not dir(bpy.ops.vh)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, metavar="ZIP")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        status = 0
        try:
            use(options.archive)
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        os._exit(status)  # the bpy module can hang while Python shuts down
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(scratch) / name.lower() for name in ("BLENDER_USER_RESOURCES", "VH_CACHE_DIR")}
        for folder in folders.values():
            folder.mkdir()
        python = bare_python(Path(scratch) / "python")
        command = [python, "-I", Path(__file__).resolve(), options.archive.resolve(), "--inside"]
        environment = os.environ | {name: str(folder) for name, folder in folders.items()}
        if subprocess.run([*map(str, command)], env=environment, cwd=scratch, timeout=1200).returncode:
            raise SystemExit(f"{options.archive} does not work; the cause is above.")
    print(f"{options.archive} installs and bakes.")


if __name__ == "__main__":
    main()
