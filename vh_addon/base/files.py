"""Finding input files, and writing outputs that are complete or left as they were."""

import hashlib
import os
import shutil
import stat
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from .errors import InputError
from .scratch import Claim


def presets_folder() -> Path:
    """Return the folder of presets: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "presets" if (package / "presets").is_dir() else package.parent / "presets"


def find_file(folder: Path, written: str, or_folder: bool = False) -> Path | None:
    """Find the file that `written` means, forgiving the backslashes and letter case of a path typed on Windows."""
    fits = Path.exists if or_folder else Path.is_file
    try:
        if fits(folder / written):
            return folder / written
        found = folder
        for part in Path(written.replace("\\", "/")).expanduser().parts:
            if (found / part).exists():
                found = found / part
                continue
            matches = [entry for entry in found.iterdir() if _plain(entry.name) == _plain(part)]
            if len(matches) != 1:
                return None
            found = matches[0]
        return found if fits(found) else None
    except (OSError, ValueError, RuntimeError):
        return None


def _plain(name: str) -> str:
    """macOS stores an accent apart from its letter, and a copy of its files keeps that."""
    return unicodedata.normalize("NFKC", name).casefold()


def file_hash(path: Path) -> str | None:
    """Return a file's SHA-256, or None for what is missing or is no plain file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse, before any long work, outputs that cannot be written or that would destroy something."""
    for number, output in enumerate(outputs):
        try:
            if not _is_stream(output):
                _check_output(output, outputs[:number], inputs)
        except OSError as error:
            raise InputError(f"{output}: cannot write here ({error.strerror}). Choose another folder.") from error
    if pending := _PENDING.get():
        pending.outputs += outputs
        for output in outputs:
            _refuse_input(output, pending.inputs)


def _check_output(output: Path, others: Sequence[Path], inputs: Sequence[Path]) -> None:
    target = _target(output)
    if target.is_dir():
        raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
    _refuse_input(output, inputs)
    if target in map(_target, others):
        raise InputError(f"{output}: two outputs have this name. Give each its own.")
    if target.exists() and not target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise InputError(f"{output}: this file is read-only. Make it writable, or choose another name to write to.")
    target.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=target.parent).close()


def _refuse_input(output: Path, inputs: Iterable[Path]) -> None:
    target = _target(output)
    if any(is_same_file(target, source) for source in inputs):
        raise InputError(f"{output}: this file is an input, and would be lost. Choose another name to write to.")


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, under any name and through links of both kinds."""
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def _target(output: Path) -> Path:
    """Where links and `..` lead, even through folders that are yet to be made."""
    return Path(os.path.realpath(output))


def _is_stream(output: Path) -> bool:
    """Pipes and devices, such as /dev/null, are written to but never replaced."""
    return output.is_fifo() or output.is_char_device()


class _PendingOutputs(ExitStack):
    """Finished files, each waiting beside the one that it will replace."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs: list[Path] = []  # that have been checked
        self.inputs: set[Path] = set()  # that have come to light since, or before
        self.guards: dict[Path, Callable[[Path], bool]] = {}  # by target: whether what is there may go
        self.notices: list[str] = []
        self._claims: dict[Path, Claim] = {}
        self._ready: dict[Path, Path] = {}  # by target

    def scratch_beside(self, target: Path) -> Path:
        if target.parent not in self._claims:
            self._claims[target.parent] = self.enter_context(closing(Claim(target.parent)))
        return self._claims[target.parent].new_path()

    def add(self, scratch: Path, target: Path) -> None:
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())  # a network drive may say only now that it is full
        with suppress(OSError):
            shutil.copymode(target, scratch)
        self._ready[target] = scratch

    def hand_over(self) -> None:
        """If one cannot be replaced, as on Windows while it is open, those before it are put back."""
        spares = {target: self.scratch_beside(target) for target in list(self._ready)[:-1] if target.exists()}
        for target, spare in spares.items():
            _add_name(target, spare)  # a second name, so that the file is never missing from its own
        with ExitStack() as undo:
            for target, scratch in self._ready.items():
                with blamed_on(target):
                    is_new = self._put(scratch, target, undo)
                if is_new:
                    undo.callback(target.unlink)
                elif target in spares:
                    undo.callback(spares[target].replace, target)
            undo.pop_all()

    def _put(self, scratch: Path, target: Path, undo: ExitStack) -> bool:
        """Returns whether the name was free. A guard is asked only now, as a file may be saved during a long run."""
        may_go, is_new = self.guards.get(target), not target.exists()
        if may_go and is_new and _add_name(scratch, target):
            scratch.unlink()
            return True
        if may_go and not may_go(target):
            names = (target.with_stem(f"{target.stem}.kept-{number}") for number in count(1))
            kept = next(name for name in names if _add_name(target, name))
            undo.callback(kept.unlink)
            self.notices.append(f"{target.name} may have held your work, so it is kept as {kept}")
        scratch.replace(target)
        return is_new and not may_go


def _add_name(file: Path, name: Path) -> bool:
    """Give a file a second name, unless that is taken. Of two processes that want it, one gets it."""
    try:
        try:
            name.hardlink_to(file)
        except OSError:  # some drives have no links
            name.touch(exist_ok=False)
            with ExitStack() as undo:
                undo.callback(name.unlink)
                shutil.copy2(file, name)
                undo.pop_all()
    except FileExistsError:
        return False
    return True


_PENDING = ContextVar[_PendingOutputs | None]("pending", default=None)


@contextmanager
def writing_together() -> Iterator[list[str]]:
    """Hold back all that `replacing` writes in this block until the block ends well. Do not yield from inside it.

    The list then holds a notice of each file that was kept under a new name.
    """
    with _PendingOutputs() as pending:
        token = _PENDING.set(pending)
        try:
            yield pending.notices
        finally:
            _PENDING.reset(token)
        pending.hand_over()


def protect(inputs: Iterable[Path]) -> None:
    """In `writing_together`, check its outputs against inputs that come to light late, such as a set's libraries."""
    if pending := _PENDING.get():
        pending.inputs.update(inputs)
        for output in pending.outputs:
            _refuse_input(output, pending.inputs)


def guard(output: Path, may_go: Callable[[Path], bool]) -> None:
    """In `writing_together`, keep a file that is at `output` by then under a new name, unless it `may_go`.

    That may also raise an error, which leaves all outputs as they were.
    """
    pending = _PENDING.get()
    assert pending
    pending.guards[_target(output)] = may_go


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a path beside `output` to write to, which takes its place only if the block ends well.

    Its name ends in `.part`, so that what a kill leaves behind is not taken for an output.
    """
    if _is_stream(output):
        yield output
        return
    target, shared = _target(output), _PENDING.get()
    with _PendingOutputs() as own:
        with blamed_on(output):
            scratch = (shared or own).scratch_beside(target)
            yield scratch
            (shared or own).add(scratch, target)
        own.hand_over()


@contextmanager
def blamed_on(output: Path) -> Iterator[None]:
    """Name `output` in the error of a failed write, which would name no file, or a scratch file."""
    try:
        yield
    except OSError as error:
        if error.errno is None or not (error.filename is None or ".vh-" in str(error.filename)):
            raise
        raise OSError(error.errno, error.strerror, str(output)) from error


def is_blend(path: Path) -> bool:
    """Whether a path has the suffix of a Blender file."""
    return path.suffix.lower() == ".blend"
