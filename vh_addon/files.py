"""Finding input files, and writing outputs that are complete or left as they were."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def presets_folder() -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "presets" if (package / "presets").is_dir() else package.parent / "presets"


def find_file(folder: Path, written: str) -> Path | None:
    """The file that `written` means, forgiving the backslashes and letter case of a path typed on Windows."""
    try:
        if (folder / written).is_file():
            return folder / written
        found = folder
        for part in Path(written.replace("\\", "/")).expanduser().parts:
            if (found / part).exists():
                found = found / part
                continue
            matches = [entry for entry in found.iterdir() if entry.name.casefold() == part.casefold()]
            if len(matches) != 1:
                return None
            found = matches[0]
        return found if found.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Refuse, before any long work, outputs that cannot be written or that would destroy something."""
    for number, output in enumerate(outputs):
        try:
            if not _is_stream(output):
                _check_output(output, outputs[:number], inputs)
        except OSError as error:
            raise InputError(f"{output}: cannot write here ({error.strerror}). Choose another folder.") from error


def _check_output(output: Path, others: list[Path], inputs: list[Path]) -> None:
    target = _target(output)
    if target.is_dir():
        raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
    if target.exists() and any(target.samefile(source) for source in inputs if source.exists()):
        raise InputError(f"{output}: this file is an input, and would be lost. Choose another name to write to.")
    if target in map(_target, others):
        raise InputError(f"{output}: two outputs have this name. Give each its own.")
    target.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=target.parent).close()


def _target(output: Path) -> Path:
    """Where links and `..` lead, even through folders that are yet to be made."""
    return Path(os.path.realpath(output))


def _is_stream(output: Path) -> bool:
    """Pipes and devices, such as /dev/null, are written to but never replaced."""
    return output.is_fifo() or output.is_char_device()


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a path beside `output` to write to, which takes its place only if the block ends well."""
    if _is_stream(output):
        yield output
        return
    target = _target(output)
    scratch = target.with_name(f".vh-{secrets.token_hex(4)}{output.suffix.lower()}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
