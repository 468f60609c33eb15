"""What the two special cases of kinematics save over the general routines: python -m benchmarks.kinematics"""

import time
import timeit
from collections.abc import Callable, Iterator

import numpy as np

from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.animation.locomotion.legs import bend_leg
from vh_addon.character.skeleton import ANKLE, HIP, JOINTS, KNEE, PARENTS, PELVIS, Poses, joint_positions, to_local
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import normalise
from vh_addon.maths.two_bone_ik import KNEE_BEND, solve_two_bone

from .tables import markdown


def microseconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=20, repeat=15)) / 20 * 1e6


def rows(frames: int) -> Iterator[list[object]]:
    random, body, parents = np.random.default_rng(0), mannequin_rig("average")[1].body, np.array(PARENTS)
    poses = Poses(np.tile(body.joints[PELVIS], (frames, 1)), normalise(random.normal(size=(frames, len(JOINTS), 4))))
    offsets = body.joints - np.where(parents[:, None] < 0, 0, body.joints[parents])
    lengths = -np.diff(body.joints[[HIP[0], KNEE[0], ANKLE[0]], 2])
    hips, ankles, yaws = np.zeros((frames, 3)), random.uniform(-0.5, 0.5, (frames, 3)), random.uniform(-3, 3, frames)
    hinges = np.column_stack([np.cos(yaws), np.sin(yaws), 0 * yaws])
    pairs = {
        "`joint_positions`, against `local_to_model`": (
            lambda: joint_positions(body.joints, poses),
            lambda: local_to_model(parents, to_local(poses.rotations), offsets),
        ),
        "`bend_leg`, against `solve_two_bone`": (
            lambda: bend_leg(body, 0, hips, ankles, yaws),
            lambda: solve_two_bone(lengths, ankles - hips, hinges, KNEE_BEND, 0.15, 0.9995),
        ),
    }
    for name, pair in pairs.items():
        special, general = map(microseconds, pair)
        yield [name, frames, f"{special:.0f}", f"{general:.0f}", f"{general / special:.1f}"]


def table() -> str:
    header = "routine", "frames", "special, µs of CPU", "general, µs of CPU", "ratio"
    return markdown(header, [*rows(250), *rows(2500)])


if __name__ == "__main__":
    print(table())
