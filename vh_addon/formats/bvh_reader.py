"""Reading a BVH motion file. Y up becomes Z up; the file's units and all its frames are kept."""

from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.texts import read_text
from ..character.rig import Recording
from ..maths.forward_kinematics import positions_to_model
from ..maths.rotations import IDENTITY, compose, from_axis_angle
from .joint_trees import AGAIN, LARGEST, MOST_BYTES, MOST_JOINT_FRAMES, MOST_JOINTS, FileJoint, is_number, recording_of

_CHANNELS = tuple(axis + kind for kind in ("position", "rotation") for axis in "xyz")


class _Words:
    """The file's header, a word at a time."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self.path, self.lines = path, lines
        self.line = 0  # counted from 1: the one that the last word came from
        self._left: list[str] = []  # the rest of that line, last word first

    def mistake(self, cause: str, remedy: str = AGAIN) -> InputError:
        return InputError(f"{self.path}:{max(self.line, 1)}: {cause}. {remedy}")

    def take(self, wanted: str) -> str:
        while not self._left:
            if self.line == len(self.lines):
                raise self.mistake(f"the file is cut off: {wanted} is missing")
            text = self.lines[self.line]
            self._left = text.replace("{", " { ").replace("}", " } ").split()[::-1]
            self.line += 1
        return self._left.pop()

    def expect(self, *choices: str) -> str:
        """The choice that comes next. A colon after it is optional, and so is the space after the colon."""
        wanted = " or ".join(f"'{choice}'" for choice in choices)
        word = self.take(wanted)
        keyword, _, rest = word.partition(":")
        if rest:
            self._left.append(rest)
        elif self._left[-1:] == [":"]:
            self._left.pop()
        for choice in choices:
            if keyword.casefold() == choice.casefold():
                return choice
        raise self.mistake(f"{wanted} is missing; found '{word[:40]}' in its place")

    def number(self, wanted: str) -> float:
        word = self.take(wanted)
        if not is_number(word):
            raise self.mistake(f"{wanted} is missing; found '{word[:40]}' in its place")
        return float(word)

    def count(self, wanted: str) -> int:
        value = self.number(wanted)
        if value < 0 or not value.is_integer():
            raise self.mistake(f"{wanted} must be a whole number, not {value:g}")
        return int(value)

    def name(self) -> str:
        """The words up to the brace that opens a joint."""
        words = []
        while self._left and self._left[-1] != "{":
            words.append(self._left.pop())
        self.expect("{")
        return " ".join(words)

    def offset(self) -> list[float]:
        self.expect("OFFSET")
        return [self.number(f"the OFFSET's {axis}") for axis in "xyz"]


def read_bvh(path: Path) -> Recording:
    """Read a file's skeleton and motion, with Z up, in the file's units."""
    words = _Words(path, _read_lines(path))
    joints = _read_hierarchy(words)
    rate, values = _read_motion(words, joints)
    return recording_of(path, joints, rate, *_play(joints, values))


def _read_lines(path: Path) -> list[str]:
    text = read_text(path, MOST_BYTES, "Trim the clip.").rstrip("\x00\x1a \t\n")
    if not text:
        raise InputError(f"{path}:1: the file is empty: its HIERARCHY and MOTION are missing. {AGAIN}")
    return text.split("\n")


def _read_hierarchy(words: _Words) -> list[FileJoint]:
    joints: list[FileJoint] = []
    words.expect("HIERARCHY")
    inside, keyword = -1, words.expect("ROOT")
    while keyword != "MOTION":
        if keyword == "}":
            inside = joints[inside].parent
        elif keyword == "CHANNELS":
            for _ in range(words.count("the number of CHANNELS")):
                channel = words.expect(*(name.capitalize() for name in _CHANNELS))
                joints[inside].channels.append(_CHANNELS.index(channel.lower()))
            if len(joints[inside].channels) > 9:
                raise words.mistake(f"joint '{joints[inside].name}' has more channels than a joint can use")
        elif keyword == "End":
            words.name()
            joints[inside].reaches.append(words.offset())
            words.expect("}")
        else:
            if len(joints) == MOST_JOINTS:
                raise words.mistake(f"the skeleton is past the limit of {MOST_JOINTS:,} joints", "Export fewer.")
            name = _unique(words.name() or "Joint", {joint.name for joint in joints})
            joints.append(FileJoint(name, inside, words.offset()))
            if inside >= 0:
                joints[inside].reaches.append(joints[-1].offset)
            inside = len(joints) - 1
        keyword = words.expect("MOTION", "ROOT") if inside < 0 else _next_in_joint(words, joints[inside])
    return joints


def _next_in_joint(words: _Words, joint: FileJoint) -> str:
    return words.expect(*(() if joint.channels or joint.reaches else ("CHANNELS",)), "JOINT", "End", "}")


def _unique(name: str, taken: set[str]) -> str:
    numbered = (f"{name}.{number:03}" if number else name for number in range(len(taken) + 1))
    return next(choice for choice in numbered if choice not in taken)


def _read_motion(words: _Words, joints: list[FileJoint]) -> tuple[float, Floats]:
    width = sum(len(joint.channels) for joint in joints)
    if width == 0:
        raise words.mistake("no joint has CHANNELS, so the motion is missing")
    words.expect("Frames")
    frames = words.count("the number of frames")
    if frames == 0:
        raise words.mistake("the clip has 0 frames: its motion is missing")
    if frames * len(joints) > MOST_JOINT_FRAMES:
        cause = f"{frames:,} frames × {len(joints)} joints is past the limit of {MOST_JOINT_FRAMES:,}"
        raise words.mistake(cause, "Trim the clip.")
    words.expect("Frame")
    words.expect("Time")
    step = words.number("the Frame Time")
    if not 1e-4 <= step <= 10:
        raise words.mistake(f"a Frame Time of {step:g} s cannot be right", "For 30 fps, write 0.033333.")
    numbers = [number for number, line in enumerate(words.lines[words.line :], words.line + 1) if line.strip()]
    values = np.empty((min(len(numbers), frames), width))
    for row, words.line in zip(values, numbers):
        _read_row(words, row)
    if len(numbers) < frames:
        raise words.mistake(f"the file is cut off: {frames - len(numbers):,} of its {frames:,} frames are missing")
    if len(numbers) > frames:
        words.line = numbers[frames]
        cause = f"{len(numbers):,} lines of motion follow 'Frames: {frames}'"
        raise words.mistake(cause, "Correct that number, or remove the extra lines.")
    rate = 1 / step
    return (float(round(rate)) if abs(rate - round(rate)) < 5e-4 * rate else rate), values  # steps are written rounded


def _read_row(words: _Words, row: Floats) -> None:
    cells = words.lines[words.line - 1].split()
    if len(cells) < len(row):
        raise words.mistake(f"this frame is cut off: {len(row) - len(cells)} of its {len(row)} numbers are missing")
    if len(cells) > len(row):
        raise words.mistake(f"this frame has {len(cells)} numbers, but the skeleton has {len(row)} channels")
    try:
        row[:] = cells
    except ValueError:
        row[:] = np.nan
    if not np.abs(row).max() < LARGEST:
        wrong = next((cell for cell in cells if not is_number(cell)), cells[0])
        raise words.mistake(f"'{wrong[:40]}' is not a usable number")


def _play(joints: list[FileJoint], values: Floats) -> tuple[Floats, Floats]:
    """Each joint's rotation from rest and its position, in the file's axes."""
    rotations = np.empty((len(values), len(joints), 4))
    heads = np.tile([joint.offset for joint in joints], (len(values), 1, 1))
    columns = iter(values.T)
    for n, joint in enumerate(joints):
        # Each channel goes straight onto the parent's rotation. Any other order rounds differently, and bakes keep a
        # hash of their clips' every bit.
        rotation = rotations[:, joint.parent] if joint.parent >= 0 else IDENTITY
        for channel in joint.channels:
            if channel < 3:
                heads[:, n, channel] = next(columns)  # a position takes the offset's place, as in Blender's importer
            else:
                rotation = compose(rotation, from_axis_angle(channel - 3, np.radians(next(columns))))
        rotations[:, n] = rotation
    positions_to_model(np.array([joint.parent for joint in joints]), rotations, heads)
    return rotations, heads
