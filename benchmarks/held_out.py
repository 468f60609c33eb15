"""The gait model on people who were left out of its fit: python -m benchmarks.held_out [FOLDER]

For each performer in turn, the model is fitted to all the others. Then, for each of their takes, a person's numbers are
chosen, that person walks or runs at the take's speed with planted feet, and the joints' angles are compared with those
of each recorded stride. Exits with 1 if the whole is past 5 degrees RMS.
"""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from tests.support.walkers import walk
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.clips.bend_distribution import local_rotation
from vh_addon.animation.clips.contacts import flattening
from vh_addon.animation.clips.loops import around
from vh_addon.animation.clips.retarget import AnimationClip, Capture
from vh_addon.animation.clips.strides import every_stride
from vh_addon.animation.model import gait_space
from vh_addon.animation.model.own_gait import fit_to_examples
from vh_addon.animation.model.personal_gait import Walker
from vh_addon.base.arrays import Floats
from vh_addon.blender.characters.libraries import read_library
from vh_addon.character.joint_limits import angles_of
from vh_addon.character.skeleton import ANKLE, COLLAR, ELBOW, HEAD, HIP, KNEE, SHOULDER, Body, Poses, joint_positions
from vh_addon.fitting.gait import Sample, gait_arrays, ordinary, samples_in
from vh_addon.maths.rotations import compose

MOST = 5.0
BENDS = {"hip": HIP, "knee": KNEE, "ankle": ANKLE, "shoulder": SHOULDER, "elbow": ELBOW}
_RATE, _SETTLED = 60, 3  # samples a second, and seconds to get into one's stride
_PHASES = np.arange(96) / 96


def joint_angles(body: Body, poses: Poses) -> Floats:
    """(samples, 31) degrees: both sides of each of BENDS; the hips' and shoulders' spread; the spine and collars."""
    rotations, heights = poses.rotations.copy(), joint_positions(body.joints, poses)[:, ANKLE, 2]
    for side, joint in enumerate(ANKLE):  # a skeleton has no sole, so its foot counts as flat where it bears weight
        rotations[:, joint] = compose(rotations[:, joint], flattening(heights[:, side], rotations[:, joint]))

    def of(joints: Sequence[int]) -> Floats:
        return np.stack([angles_of(joint, local_rotation(rotations, joint)) for joint in joints], axis=1)

    bends, spreads = of(np.ravel([*BENDS.values()]).tolist())[..., 0], of([*HIP, *SHOULDER, *COLLAR])[..., 1]
    return np.column_stack([bends, spreads, of(range(1, HEAD + 1)).reshape(len(bends), -1)])


def errors_of(samples: Sequence[Sample]) -> Iterator[Floats]:
    """The mean square error of each angle, for each stride of one take."""
    person, fitted = mannequin("average"), fit_to_examples([sample.example for sample in samples])
    body = person.rig.body
    for example, _, _ in samples:
        walked = walk(Walker(fitted=fitted), example.speed, _SETTLED + 3.5, _RATE, person=person)
        steady = Poses(*(part[_SETTLED * _RATE :] for part in walked))
        stride = every_stride(body, AnimationClip("", _RATE, body, steady, steady.rotations[:, :0], True))[0]
        ours, theirs = (joint_angles(body, each.poses) for each in (stride, example.stride))
        # A clip of a single cycle may begin anywhere in it.
        errors = np.square(around(ours, _PHASES + _PHASES[:, None]) - around(theirs, _PHASES)).mean(axis=1)
        yield errors[errors.sum(axis=1).argmin()]


def held_out(captures: Sequence[Capture]) -> dict[tuple[str, str], Floats]:
    """The mean square error of each angle, by performer and kind of gait."""
    samples, results = samples_in(captures), {}
    tried = [sample for runs in (False, True) for sample in ordinary([s for s in samples if s.example.runs == runs])]
    for performer in sorted({sample.performer for sample in tried}):
        takes, others = defaultdict(list), gait_arrays([each for each in samples if each.performer != performer])
        for sample in tried:
            if sample.performer == performer:
                takes[sample.example.runs, sample.take].append(sample)
        with patch.object(gait_space, "parameters", lambda _, arrays=others: arrays):
            gait_space.gait_spaces.cache_clear()
            for runs, kind in enumerate(gait_space.KINDS):
                if own := [each for key, each in takes.items() if key[0] == runs]:
                    errors = [error for each in own for error in errors_of(each)]
                    results[captures[own[0][0].take].name, kind] = np.mean(errors, axis=0)
        gait_space.gait_spaces.cache_clear()
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data/capture"))
    results = held_out(read_library([parser.parse_args().folder]).captures)
    for kind in gait_space.KINDS:
        results["**everyone**", kind] = np.mean([each for key, each in results.items() if key[1] == kind], axis=0)
    print(f"| the performer of | gait | {' | '.join(BENDS)} | those five | all angles |\n|{'---|' * 9}")
    for (name, kind), errors in sorted(results.items(), key=lambda item: item[0][1], reverse=True):
        bends = errors[: 2 * len(BENDS)].reshape(-1, 2)
        cells = np.sqrt([*bends.mean(axis=1), bends.mean(), errors.mean()])
        print(f"| {name} | {kind} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")
    return int(any(results["**everyone**", kind].mean() > MOST**2 for kind in gait_space.KINDS))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)
