"""Reading an Acclaim motion (.amc), as CMU publishes them. Y up becomes Z up, and lengths become metres."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..character.rig import Recording
from ..maths.forward_kinematics import positions_to_model
from ..maths.rotations import IDENTITY, compose, from_axis_angle, inverse, rotate
from .asf_reader import AsfBone, AsfSkeleton, WordLine, find_asf, read_asf, read_lines
from .joint_trees import AGAIN, LARGEST, MOST_JOINT_FRAMES, FileJoint, is_number, recording_of

_USUAL_RATE = 120.0  # the format seldom says
_STRETCH = 6  # the last of DOFS


def read_amc(path: Path) -> Recording:
    """Read a motion, on the skeleton that `find_asf` finds for it."""
    lines = read_lines(path)
    header: dict[str, WordLine] = {}
    for line in lines:
        if not line.words[0].startswith(":"):
            break
        header[line.words[0]] = line
    else:
        raise InputError(f"{path}:1: the file is empty: its frames are missing. {AGAIN}")
    skeleton = read_asf(skeleton_file := find_asf(path))
    step, channels = _read_frames(chain([line], lines), skeleton, skeleton_file, ":fully-specified" in header)
    rate = _USUAL_RATE
    if (given := header.get(":samples-per-second")) and not 0.1 <= (rate := given.numbers(1)[0]) <= 10_000:
        raise given.mistake(f"{rate:g} samples a second cannot be right", "For CMU's files, write 120.")
    radians = 1.0 if ":radians" in header else math.pi / 180 if ":degrees" in header else skeleton.radians
    joints = _joints(skeleton)
    return recording_of(path, joints, rate / step, *_play(skeleton, joints, channels, radians))


def _read_frames(
    lines: Iterator[WordLine], skeleton: AsfSkeleton, skeleton_file: Path, is_full: bool
) -> tuple[int, dict[str, Floats]]:
    """The step between frames' numbers, and (frames, dofs) values for each bone that is ever given."""
    widths = {segment.name: len(segment.dofs) for segment in skeleton.segments}
    starts: list[WordLine] = []
    given: dict[str, dict[int, WordLine]] = {}
    for line in lines:
        name = line.words[0]
        if len(line.words) == 1 and name.isdecimal() and len(name) < 10:
            starts.append(line)
            if len(starts) * len(widths) > MOST_JOINT_FRAMES:
                raise line.mistake(f"frames × joints is past the limit of {MOST_JOINT_FRAMES:,}", "Trim the clip.")
        elif not starts:
            raise line.mistake(f"the first frame's number is missing; found '{name[:40]}' in its place")
        elif widths.get(name) == len(line.words) - 1:
            if given.setdefault(name, {}).setdefault(len(starts) - 1, line) is not line:
                raise line.mistake(f"'{name}' comes twice in one frame, so a frame's number is missing")
        else:
            has = f"gives it {widths[name]} channels" if name in widths else "has no such bone"
            cause = f"'{name[:40]}' has {len(line.words) - 1} numbers, but {skeleton_file.name} {has}"
            raise line.mistake(cause, "The file is cut off, or that is not its skeleton; download both again.")
    lacking = [name for name, rows in given.items() if len(starts) - 1 not in rows and len(rows) == len(starts) - 1]
    if not given or (lacking and (is_full or len(lacking) == len(given))):
        raise line.mistake(f"the file is cut off: its last frame lacks '{(lacking or ['root'])[0]}'")
    return _step(starts), {name: _values(rows, len(starts)) for name, rows in given.items() if widths[name]}


def _step(starts: list[WordLine]) -> int:
    steps = np.diff([int(line.words[0]) for line in starts])
    if len(wrong := np.flatnonzero((steps != steps[:1]) | (steps < 1))):
        before, line = starts[wrong[0] : wrong[0] + 2]
        cause = f"frame {line.words[0]} follows frame {before.words[0]}"
        raise line.mistake(cause, "Number the frames evenly, or split the file there.")
    return int(steps[0]) if len(steps) else 1


def _values(rows: dict[int, WordLine], frames: int) -> Floats:
    """A bone that a frame leaves out stays as it was."""
    try:
        values = np.array([line.words[1:] for line in rows.values()], float)
    except ValueError:
        values = np.array(np.nan)
    if not np.abs(values).max() < LARGEST:
        line, word = next((line, word) for line in rows.values() for word in line.words[1:] if not is_number(word))
        raise line.mistake(f"'{word[:40]}' is not a usable number")
    return values[(np.searchsorted(list(rows), np.arange(frames), "right") - 1).clip(0)]


def _along(segment: AsfBone) -> Floats:
    return np.array(segment.direction) / (math.hypot(*segment.direction) or 1)


def _joints(skeleton: AsfSkeleton) -> list[FileJoint]:
    """A bone begins where its parent ends."""
    reaches = [(_along(segment) * segment.length * skeleton.metres).tolist() for segment in skeleton.segments]
    position = [value * skeleton.metres for value in skeleton.position]
    return [
        FileJoint(
            segment.name, segment.parent, reaches[segment.parent] if segment.parent >= 0 else position, [], [reach]
        )
        for segment, reach in zip(skeleton.segments, reaches)
    ]


def _turned(angles: Iterable[tuple[int, Floats | float]]) -> Floats:
    """Turns about fixed axes, the first of them first."""
    rotation = IDENTITY
    for axis, radians in angles:
        rotation = compose(from_axis_angle(axis, radians), rotation)
    return rotation


def _play(
    skeleton: AsfSkeleton, joints: list[FileJoint], channels: dict[str, Floats], radians: float
) -> tuple[Floats, Floats]:
    """Each bone's rotation from rest and its position, in the file's axes."""
    frames = max(map(len, channels.values()), default=1)
    parents = np.array([joint.parent for joint in joints])
    rotations, heads = np.empty((frames, len(joints), 4)), np.tile([joint.offset for joint in joints], (frames, 1, 1))
    for n, segment in enumerate(skeleton.segments):
        order = map("xyz".index, segment.axis_order)
        axes = _turned((axis, segment.axis[axis] * skeleton.radians) for axis in order)
        columns = dict(zip(segment.dofs, channels[segment.name].T)) if segment.name in channels else {}
        turn = _turned((dof - 3, column * radians) for dof, column in columns.items() if 3 <= dof < _STRETCH)
        rotations[:, n] = compose(rotations[:, segment.parent] if n else IDENTITY, axes, turn, inverse(axes))
        for dof, column in columns.items():
            if dof == _STRETCH:
                heads[:, parents == n] += (column[:, None] * skeleton.metres * _along(segment))[:, None]
            elif dof < 3 and n:
                heads[:, n] += column[:, None] * skeleton.metres * rotate(axes, np.eye(3)[dof])
            elif dof < 3:
                heads[:, n, dof] = column * skeleton.metres
    positions_to_model(parents, rotations, heads)
    return rotations, heads
