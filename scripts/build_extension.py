"""Build the Blender extension: a zip for each platform, with its wheels, checked by Blender's own validator."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
MANIFEST = "blender_manifest.toml"
# Never numpy: Blender has its own, and all extensions share one folder of wheels.
_EVERYWHERE = ("PyYAML==6.0.5", "lark==1.3.1")
PINNED = ("numba==0.68.1", "llvmlite==0.50.0", *_EVERYWHERE)
PINNED_FOR_INTEL_MACS = ("numba==0.62.1", "llvmlite==0.45.1", *_EVERYWHERE)  # the last numba built for them
# Blender's own builds have this, for requests, but a Linux distribution's may not. It stays out under Python 3.11,
# where it would take the place of the 2.0 that Blender 4.5's requests asks for.
_FOR_LINUX_DISTRIBUTIONS = "charset-normalizer==3.5.3"


class Target(NamedTuple):
    tags: tuple[str, ...]  # pip's names for the platform
    pythons: tuple[str, ...]  # Blender 4.5 and 5.0 have 3.11, later ones 3.13, and Linux distributions' builds 3.14
    requirements: tuple[str, ...] = PINNED


TARGETS = {
    "linux-x64": Target(("manylinux_2_28_x86_64", "manylinux2014_x86_64"), ("3.11", "3.13", "3.14")),
    "windows-x64": Target(("win_amd64",), ("3.11", "3.13")),
    "macos-arm64": Target(("macosx_12_0_arm64",), ("3.11", "3.13")),
    "macos-x64": Target(("macosx_11_0_x86_64",), ("3.11",), PINNED_FOR_INTEL_MACS),
}


def blender_tool() -> list[str]:
    """The command behind `blender -c extension`, which comes with the bpy module and runs without Blender."""
    spec = importlib.util.find_spec("bpy")
    found = [*Path(spec.origin).parent.glob("*/scripts/*/bl_pkg/cli/blender_ext.py")] if spec and spec.origin else []
    if not found:
        raise SystemExit("This Python has no bpy module. Run scripts/build-extension, which sets one up.")
    return [sys.executable, str(found[0])]


def stage(folder: Path, platform: str) -> None:
    """A zip has the package's contents at its top. Only the staged manifest lists wheels."""
    litter = shutil.ignore_patterns("__pycache__", "*.blend1", ".*")
    shutil.copytree(ROOT / "vh_addon", folder, ignore=litter)
    shutil.copytree(ROOT / "presets", folder / "presets", ignore=litter)
    shutil.copy(ROOT / "LICENSE", folder)
    target = TARGETS[platform]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
    download += ["--only-binary=:all:", f"--dest={folder / 'wheels'}", *(f"--platform={tag}" for tag in target.tags)]
    for python in target.pythons:
        added = [_FOR_LINUX_DISTRIBUTIONS] if platform == "linux-x64" and python != "3.11" else []
        subprocess.run([*download, f"--python-version={python}", *target.requirements, *added], check=True)
    wheels = sorted(f"./wheels/{wheel.name}" for wheel in (folder / "wheels").iterdir())
    head = f'platforms = ["{platform}"]\nwheels = {json.dumps(wheels, indent=2)}\n'
    (folder / MANIFEST).write_text(head + (ROOT / MANIFEST).read_text(encoding="utf-8"), encoding="utf-8")


def build(platform: str, output: Path) -> Path:
    tool, manifest = blender_tool(), tomllib.loads((ROOT / MANIFEST).read_text(encoding="utf-8"))
    name = f"{manifest['id']}-{manifest['version']}-{platform}.zip"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        source, built = Path(scratch) / "source", Path(scratch) / name
        stage(source, platform)
        for arguments in (["build", f"--source-dir={source}", f"--output-filepath={built}"], ["validate", str(built)]):
            subprocess.run([*tool, *arguments], check=True, stdout=sys.stderr)
        return built.replace(output / name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="build-extension", description=__doc__)
    parser.add_argument("--platform", action="append", choices=TARGETS, help="may be repeated; default: all")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    options = parser.parse_args()
    for platform in options.platform or TARGETS:
        try:
            print(build(platform, options.output), flush=True)
        except subprocess.CalledProcessError:
            raise SystemExit(f"The zip for {platform} was not built; the cause is above.") from None


if __name__ == "__main__":
    main()
