"""A library's takes, each with a name of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...animation.clips.retarget import Capture
from ...base.errors import InputError
from ...base.names import fold
from ...base.plurals import counted
from ...base.progress import Progress, Steps
from ...shot.capture_files import FEWER, CaptureFile, unique_names
from ...shot.limits import MOST_LIBRARY_MINUTES
from .indexing import FileTake, SkeletonKind

_MOST_NAMED = 20


class LibraryTake(NamedTuple):
    capture: Capture
    file: Path
    action: str | None  # None: the file's only one
    aliases: frozenset[str]  # folded: all that `play` may call it
    skeleton: SkeletonKind


class Skipped(NamedTuple):
    file: Path
    action: str | None
    aliases: frozenset[str]
    cause: str

    def __str__(self) -> str:
        which = f", action '{self.action}'," if self.action else ""
        return f"{self.file}{which} is skipped: {self.cause}"


@dataclass(frozen=True, eq=False)
class MotionLibrary:
    takes: tuple[LibraryTake, ...]
    skipped: tuple[Skipped, ...]

    @cached_property
    def captures(self) -> tuple[Capture, ...]:
        return tuple(take.capture for take in self.takes)

    @property
    def notices(self) -> list[str]:
        """A line for each take that is skipped or, if they are many, for the first and then one that names the rest."""
        rest = [each.file.name + (f" ({each.action})" if each.action else "") for each in self.skipped[_MOST_NAMED:]]
        more = f"{counted(len(rest), 'more take')} cannot be used, and `vh inspect` says why: {', '.join(rest)}."
        return [*map(str, self.skipped[:_MOST_NAMED]), *([more] if rest else [])]


def gather(files: Sequence[CaptureFile], read: Callable[[Path], Iterable[FileTake]]) -> Steps[MotionLibrary]:
    """Read these files' takes. A file's only take has the file's name, and one of several has its action's."""
    found: list[tuple[CaptureFile, FileTake, list[str]]] = []
    minutes = 0.0
    for number, file in enumerate(files):
        yield Progress("Reading captures", number / len(files))
        takes = list(read(file.path))
        for take in takes:
            own = [take.short_name, *(f"{file.name}/{name}" for name in dict.fromkeys((take.short_name, take.action)))]
            found.append((file, take, own if len(takes) > 1 else []))
            minutes += len(take.capture.hips) / take.capture.rate / 60 if take.capture else 0
        if minutes > MOST_LIBRARY_MINUTES:
            raise InputError(f"{file.path}: the library is past the limit of {MOST_LIBRARY_MINUTES} minutes. {FEWER}")
    yield Progress("Reading captures", 1)
    of_files = [alias for file, _, own in found if not own for alias in file.aliases]
    of_actions = iter(unique_names([own for *_, own in found if own], of_files))
    usable, skipped = [], []
    for file, take, own in found:
        name, action = (next(of_actions), take.action) if own else (file.name, None)
        aliases = file.aliases | {fold(each) for each in (name, *own, *filter(None, [action]))}
        if take.capture and take.skeleton:
            usable.append(LibraryTake(replace(take.capture, name=name), file.path, action, aliases, take.skeleton))
        else:
            skipped.append(Skipped(file.path, action, aliases, take.fault))
    return MotionLibrary(tuple(usable), tuple(skipped))
