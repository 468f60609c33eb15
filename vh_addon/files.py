"""Finding input files, and writing outputs that are complete or left as they were."""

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
        if output.is_dir():
            raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
        if output.exists() and any(output.samefile(source) for source in inputs if source.exists()):
            raise InputError(f"{output}: this file is an input, and would be lost. Choose another name to write to.")
        if output.resolve() in [other.resolve() for other in outputs[:number]]:
            raise InputError(f"{output}: two outputs have this name. Give each its own.")
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=output.parent).close()
        except OSError as error:
            raise InputError(f"{output}: cannot write here ({error.strerror}). Choose another folder.") from error


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a path beside `output` to write to, which takes its place only if the block ends well."""
    scratch = output.with_name(f".vh-{secrets.token_hex(4)}{output.suffix.lower()}")
    try:
        yield scratch
        scratch.replace(output)
    finally:
        scratch.unlink(missing_ok=True)
