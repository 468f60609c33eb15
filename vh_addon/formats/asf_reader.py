"""Reading an Acclaim skeleton (.asf), and finding the one that a motion (.amc) was recorded on."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..base.compression import kind_of, unpacked
from ..base.errors import InputError
from ..base.names import fold
from ..base.plurals import first_few
from ..base.texts import read_text
from .joint_trees import AGAIN, MOST_BYTES, MOST_JOINTS, is_number

DOFS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
_INCH = 0.0254
_SUBJECT = re.compile(r"\d+(?=$|[\W_])")


class WordLine(NamedTuple):
    path: Path
    number: int
    words: list[str]  # in lower case

    def mistake(self, cause: str, remedy: str = AGAIN) -> InputError:
        return InputError(f"{self.path}:{self.number}: {cause}. {remedy}")

    def numbers(self, count: int) -> list[float]:
        """The numbers after its keyword."""
        cells = self.words[1 : count + 1]
        if len(cells) < count or not all(map(is_number, cells)):
            wanted = "a number" if count == 1 else f"{count} numbers"
            raise self.mistake(f"'{self.words[0][:40]}' needs {wanted}, but has '{' '.join(self.words[1:])[:60]}'")
        return list(map(float, cells))


@dataclass
class AsfBone:
    """A bone, in the file's axes and units."""

    name: str
    direction: list[float] = field(default_factory=lambda: [0.0, 0, 0])
    length: float = 0.0
    axis: list[float] = field(default_factory=lambda: [0.0, 0, 0])  # angles about x, y and z, of the axes it moves in
    axis_order: str = "xyz"
    dofs: list[int] = field(default_factory=list)  # indices into DOFS
    parent: int = -1


class AsfSkeleton(NamedTuple):
    segments: list[AsfBone]  # the root, and then parents before their children
    position: list[float]  # of the root
    metres: float  # to a unit of length
    radians: float  # to a unit of angle


def read_lines(path: Path) -> Iterator[WordLine]:
    """Yield the lines of either file that say anything. Commas and brackets count as spaces."""
    text = read_text(path, MOST_BYTES, "Trim the clip.").rstrip("\x00\x1a \t\n").lower()
    for number, line in enumerate(text.translate(str.maketrans(",()", "   ")).split("\n"), 1):
        if words := line.partition("#")[0].split():
            yield WordLine(path, number, words)


def read_asf(path: Path) -> AsfSkeleton:
    """Read a skeleton."""
    sections: dict[str, list[WordLine]] = {}
    section: list[WordLine] = []
    for line in read_lines(path):
        if line.words[0].startswith(":"):
            section = sections.setdefault(line.words[0], [])
        else:
            section.append(line)
    for name in (":root", ":bonedata", ":hierarchy"):
        if not sections.get(name):
            raise InputError(f"{path}: its '{name}' is missing, so it is cut off or is no skeleton. {AGAIN}")
    root, position = AsfBone("root", dofs=list(range(6))), [0.0, 0, 0]
    for line in sections[":root"]:
        match line.words[0]:
            case "order":
                root.dofs = _dofs(line)
            case "axis":
                root.axis_order = _order(line, line.words[1:])
            case "position":
                position = line.numbers(3)
            case "orientation":
                root.axis = line.numbers(3)
    segments = _linked(root, _segments(sections[":bonedata"]), sections[":hierarchy"])
    return AsfSkeleton(segments, position, *_units(sections.get(":units", [])))


def _units(lines: list[WordLine]) -> tuple[float, float]:
    """`length` is what inches were multiplied by."""
    metres, radians = _INCH, math.pi / 180
    for line in lines:
        if line.words[0] == "length":
            if (factor := line.numbers(1)[0]) < 1e-6:
                raise line.mistake(f"a unit of length of {factor:g} cannot be right", "CMU's files have 0.45.")
            metres = _INCH / factor
        elif line.words[0] == "angle":
            if (unit := "".join(line.words[1:])[:3]) not in ("deg", "rad"):
                raise line.mistake("the unit of angle is unknown", "Write `angle deg` or `angle rad`.")
            radians = 1.0 if unit == "rad" else math.pi / 180
    return metres, radians


def _dofs(line: WordLine) -> list[int]:
    names = line.words[1:]
    if not set(names) <= set(DOFS) or len(set(names)) < len(names):
        raise line.mistake(f"'{' '.join(names)[:60]}' is no list of channels", f"Use each of {', '.join(DOFS)} once.")
    return list(map(DOFS.index, names))


def _order(line: WordLine, words: list[str]) -> str:
    if sorted(order := "".join(words) or "xyz") != ["x", "y", "z"]:
        raise line.mistake(f"'{order[:40]}' is no order of axes", "Write one such as XYZ.")
    return order


def _segments(lines: list[WordLine]) -> dict[str, AsfBone]:
    segments: dict[str, AsfBone] = {}
    segment, said = AsfBone(""), set()
    for line in lines:
        said.add(line.words[0])
        match line.words[0]:
            case "begin":
                segment, said = AsfBone(""), set()
            case "name":
                segment.name = "".join(line.words[1:2])
            case "direction":
                segment.direction = line.numbers(3)
            case "length":
                segment.length = line.numbers(1)[0]
            case "axis":
                segment.axis, segment.axis_order = line.numbers(3), _order(line, line.words[4:])
            case "dof":
                segment.dofs = _dofs(line)
            case "end":
                if lacking := sorted({"name", "direction", "length"} - said):
                    raise line.mistake(f"this bone's {lacking[0]} is missing")
                if segment.name in segments or segment.name == "root":
                    raise line.mistake(f"two bones are named '{segment.name[:40]}'", "Rename one.")
                if len(segments) == MOST_JOINTS:
                    raise line.mistake(f"the skeleton is past the limit of {MOST_JOINTS:,} joints", "Export fewer.")
                segments[segment.name] = segment
    return segments


def _linked(root: AsfBone, segments: dict[str, AsfBone], lines: list[WordLine]) -> list[AsfBone]:
    children: dict[str, list[str]] = {}
    has_parent = {"root"}
    for line in lines:
        parent, *own = line.words
        for name in () if parent in ("begin", "end") else line.words:
            if name != "root" and name not in segments:
                raise line.mistake(f"the hierarchy names '{name[:40]}', which is missing from ':bonedata'")
        for name in own:
            if name in has_parent:
                raise line.mistake(f"bone '{name[:40]}' is given a second parent")
            has_parent.add(name)
        children.setdefault(parent, []).extend(own)
    ordered: list[AsfBone] = []
    pending = [root]
    while pending:
        ordered.append(pending.pop())
        for name in reversed(children.get(ordered[-1].name, [])):
            segments[name].parent = len(ordered) - 1
            pending.append(segments[name])
    if loose := [name for name, segment in segments.items() if segment.parent < 0]:
        raise lines[-1].mistake(f"the hierarchy is cut off: {first_few(loose)} cannot be reached from the root")
    return ordered


def find_asf(motion: Path) -> Path:
    """Find a motion's skeleton: in its folder, or else in the one above or in those beside its own.

    It is the one whose name begins the motion's, as 09.asf does 09_01.amc, or else the only one.
    """
    name, folder = fold(unpacked(motion).stem), motion.absolute().parent
    rings = [_skeletons_in(folder)]
    if found := _named_for(name, rings[0]):
        return found
    beside = [path for other in _entries(folder.parent) if other != folder for path in _skeletons_in(other)]
    rings += [_skeletons_in(folder.parent), beside]
    # CMU numbers its subjects, and one person's angles on another's bones would be wrong in silence.
    for ring, may_guess in zip(rings, (True, not rings[0], False)):
        usable = [path for path in ring if not (_SUBJECT.match(name) and _SUBJECT.match(unpacked(path).stem))]
        is_alone = may_guess and usable and len({unpacked(path) for path in ring}) == 1
        if found := _named_for(name, ring) or (usable[0] if is_alone else None):
            return found
    wanted = re.split(r"[\W_]", unpacked(motion).stem)[0] or unpacked(motion).stem
    others = f" It is not known to be {first_few([path.name for path in rings[0]])}." if rings[0] else ""
    raise InputError(f"{motion}: its skeleton is missing.{others} Put the performer's .asf beside it, as {wanted}.asf.")


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return []


def _skeletons_in(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if kind_of(path) == ".asf"]


def _named_for(motion: str, skeletons: list[Path]) -> Path | None:
    """The one with the longest name that begins the motion's. A number must match whole, but 9 is 09."""

    def begins(skeleton: Path) -> bool:
        start, whole = (re.sub(r"(?<!\d)0+(?=\d)", "", each) for each in (fold(unpacked(skeleton).stem), motion))
        return whole.startswith(start) and not (start[-1].isdigit() and whole[len(start) :][:1].isdigit())

    return max(filter(begins, skeletons), key=lambda path: len(unpacked(path).stem), default=None)
