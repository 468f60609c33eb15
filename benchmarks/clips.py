"""How closely clips are followed: python -m benchmarks.clips

Each figure is the RMS angle between the upper and lower limbs as played, on flat ground at the clip's own speed, and
the clip's loop; ! marks a miss. A figure in brackets leaves out the lifting of hands that would dig into the floor.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from tests.support.likeness import MOST_DEGREES, limb_error
from vh_addon.animation.cast.assets import BorrowedClip, Humanoid, borrow, make_humanoid, mannequin
from vh_addon.animation.clips.retarget import AnimationClip, retarget
from vh_addon.blender.characters.models import open_model
from vh_addon.character.mapping import fit_character
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.shot.model import Character, Clip

OWN_CLIPS = {
    "AnimationLibrary_Godot_Standard.gltf": {"walk": "Walk_Loop", "jog": "Jog_Fwd_Loop", "sprint": "Sprint_Loop"},
    "Mannequiny.glb": {"run": "run"},
    "Mannequiny_posed_rest.glb": {"run": "run"},
    "CesiumMan.glb": {"walk": "Anim_0"},
    "RiggedFigure.glb": {},
    "KayKit_Rogue.glb": {"walk": "Walking_A", "run": "Running_A"},
    "RobotExpressive.glb": {"walk": "Walking", "run": "Running"},
    "cryptovoxels.vrm": {},
}
CAPTURED = ("walk_02_01", "walk_slow_07_04", "walk_brisk_07_12", "walk_veer_left_16_11", "jog_02_03", "run_09_01")


def cell(person: Humanoid, motion: AnimationClip) -> str:
    error, unlifted = limb_error(person, motion), limb_error(replace(person, extremes=None), motion)
    return f"{error:.1f}°{' !' * (error > MOST_DEGREES)}{f' ({unlifted:.1f}°)' * (error > unlifted + 1)}"


def captured(data: Path, name: str) -> BorrowedClip:
    path = data / "motions" / f"{name}.bvh"
    return borrow(Clip(name.split("_")[0], path), read_bvh(path))


def borrowed_cell(person: Humanoid, loan: BorrowedClip) -> str:
    return cell(person, retarget(loan.recording, loan.source, person.rig.body))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"), help="holds data/")
    data = (parser.parse_args().shared / "data").resolve()
    loans = {name: captured(data, name) for name in CAPTURED}
    walk = loans[CAPTURED[0]]
    print("| character | own clips | CMU walk |\n|---|---|---|")
    for name, clips in OWN_CLIPS.items():
        with open_model(Character(name, data / "characters" / name)) as model:
            recordings = {role: model.record(action) for role, action in clips.items()}
        fitted, own = fit_character(model.bones, model.skin, {}, 1.8, name), []
        for role, recording in recordings.items():
            person = make_humanoid(fitted, model.skin, [(Clip(role), recording)], ())
            own.append(f"{role} {cell(person, retarget(recording, fitted, person.rig.body, person.extras))}")
        on_loan = borrowed_cell(make_humanoid(fitted, model.skin, [], (walk,)), walk)
        print(f"| {Path(name).stem} | {', '.join(own)} | {on_loan} |", flush=True)
    print("\n| CMU clip | on the mannequin |\n|---|---|")
    for name, loan in loans.items():
        print(f"| {name} | {borrowed_cell(mannequin('average', (loan,)), loan)} |", flush=True)


if __name__ == "__main__":
    main()
