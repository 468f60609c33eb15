"""Real characters at 1.8 m, on stairs and on hills, in three ways: python -m benchmarks.characters

Each cell is measure_bake.py's slide (cm/s), sink (cm), airborne (%) and jolt (m/s²) for two walkers; ! marks a miss.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.real_scenes import MOST_FOR_CHARACTERS, measure
from tests.support.scrambling import scramble
from tests.support.sets import floor, stairs, write_obj

OWN_CLIPS = {
    "AnimationLibrary_Godot_Standard.gltf": {"walk": "Walk_Loop", "idle": "Idle_Loop"},
    "Mannequiny.glb": {"run": "run", "idle": "idle"},
    "Mannequiny_posed_rest.glb": {"run": "run", "idle": "idle"},
    "CesiumMan.glb": {"walk": "Anim_0"},
    "RiggedFigure.glb": {},
    "KayKit_Rogue.glb": {"walk": "Walking_A", "idle": "Idle"},
    "RobotExpressive.glb": {"walk": "Walking", "idle": "Idle"},
    "cryptovoxels.vrm": {},
}
STAIRS = ([-4, 0, 0], [7, 0, 2.04], 14)
HILLS = ([5044, -5050, -3.99], [5044, -5088, 4], 25)


def walk(data: Path, character: dict[str, object], scene: Path, way: tuple[object, object, int], folder: Path) -> str:
    start, end, seconds = way
    shot = {
        "version": 1,
        "scene": str(scene),
        "frames": [1, 24 * seconds],
        "characters": {"extra": character},
        "places": {"start": {"at": start, "radius": 1.5}, "end": {"at": end, "radius": 1.2}},
        "groups": [{"name": "walkers", "count": 2, "character": "extra", "spawn": "start", "goal": "end"}],
    }
    (folder / "shot.yaml").write_text(yaml.safe_dump(shot))
    command = [sys.executable, "-m", "vh_addon", "bake", str(folder / "shot.yaml"), "-o", str(folder / "baked.blend")]
    subprocess.run(command, check=True, capture_output=True)
    figures = measure(data, folder / "baked.blend")
    return ", ".join(
        f"{figures[name]:.1f}{' !' * (figures[name] > most)}" for name, most in MOST_FOR_CHARACTERS.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/ and tools/")
    parser.add_argument("--characters", nargs="+", choices=OWN_CLIPS, default=list(OWN_CLIPS))
    parser.add_argument("--scrambled", action="store_true", help="rename and roll every bone at random first")
    parser.add_argument("--motion", type=Path, help="a folder of captures to move with, in place of the three ways")
    options = parser.parse_args()
    data = (options.shared / "data").resolve()
    print("| character | clips | stairs | hills |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        scenes = (
            (write_obj(folder / "stairs.obj", floor(), stairs()), STAIRS),
            (data / "scenes/undulating.obj", HILLS),
        )
        for name in options.characters:
            file = data / "characters" / name
            file = scramble(file, folder / "scrambled.gltf") if options.scrambled else file
            ways = {"own": OWN_CLIPS[name], "CMU walk": {"walk": str(data / "motions/walk_02_01.bvh")}, "none": {}}
            sources: dict[str, dict[str, object]]
            sources = {label: {"clips": clips} for label, clips in ways.items() if clips or label == "none"}
            if options.motion:
                sources = {options.motion.name: {"clips": {}, "motion": str(options.motion.resolve())}}
            for label, source in sources.items():
                character = {"file": str(file), "height": 1.8, **source}
                cells = [walk(data, character, scene, way, folder) for scene, way in scenes]
                print(f"| {Path(name).stem} | {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
