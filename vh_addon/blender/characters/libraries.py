"""Characters' motion libraries. Blender is imported only for an FBX or glTF file that is not in the cache."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...base.errors import InputError, suggest
from ...base.names import fold
from ...base.plurals import first_few
from ...base.progress import Steps, finish
from ...formats.captures.cache import takes_of
from ...formats.captures.indexing import FileAction, FileTake, Importer
from ...formats.captures.library import LibraryTake, MotionLibrary, gather
from ...pipeline.file_dependencies import with_dependencies
from ...shot.capture_files import require_captures
from ...shot.model import Character, Shot
from ...shot.needs import BUILT_IN_ROLES


def read_library(paths: Sequence[Path]) -> MotionLibrary:
    """Read the motion capture in these folders, at any depth, and files. See its `captures` and its `notices`."""
    return finish(library_steps(paths))


def library_steps(paths: Sequence[Path]) -> Steps[MotionLibrary]:
    """Do as `read_library`, a file at a time."""
    library = yield from gather(require_captures(paths), _takes)
    if not library.takes:
        cause = "no take here can be used. Add motion capture of a person, or mend these files."
        raise InputError(f"{first_few(list(map(str, paths)))}: {cause}", *library.notices)
    return library


def index_libraries(shot: Shot) -> Steps[None]:
    """Fill the cache, which can take minutes, in steps: loading characters is one long step, with no progress."""
    for paths in dict.fromkeys(character.motion for character in shot.characters if character.motion):
        yield from gather(require_captures(paths), _takes)


def find_take(character: Character, name: str, origin: str) -> LibraryTake:
    """Find the take that `play` names. If a file has that name, no other is read."""
    files, wanted = require_captures(character.motion), fold(name)
    named = [file for file in files if wanted in file.aliases or wanted.rpartition("/")[0] == fold(file.name)]
    for some in (named, files):
        library = finish(gather(some, _takes))
        fitting = [take for take in library.takes if wanted in take.aliases]
        fitting = [take for take in fitting if fold(take.capture.name) == wanted] or fitting
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            choices = first_few([take.capture.name for take in fitting])
            raise InputError(f"{origin}: '{name}' could be any of {choices}. Name one of them.")
        if broken := [each for each in library.skipped if wanted in each.aliases]:
            raise InputError(f"{origin}: '{name}' cannot be played, as {broken[0]}")
    known = [*(capture.name for capture in library.captures), *(clip.role for clip in character.clips), *BUILT_IN_ROLES]
    raise InputError(
        f"{origin}: character '{character.name}' has no clip or take named '{name[:60]}'. {suggest(name, known)} "
        "`vh inspect FOLDER` lists a library's takes."
    )


def _takes(path: Path) -> tuple[FileTake, ...]:
    return takes_of(path, with_dependencies([path]), Importer(_import, Path(__file__).with_name("recordings.py")))


def _import(path: Path) -> Iterator[FileAction]:
    from .recordings import read_actions

    return read_actions(path)
