"""Where a shot's takes are kept: in the open .blend, and in a folder beside the shot."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import InputError, suggest
from ...base.files import find_file
from ...base.names import fold
from .archive import Archive

SUFFIX = ".vhtake"
_PLAIN_NAME = re.compile(r'[^\x00-\x1f<>:"/\\|?*. ][^\x00-\x1f<>:"/\\|?*]{0,59}')


@dataclass(frozen=True)
class TakeStore:
    shot: Path
    inside: Mapping[str, bytes] = field(default_factory=dict)  # of a .blend

    @property
    def folder(self) -> Path:
        return self.shot.with_suffix(".takes")

    def files(self) -> dict[str, Path]:
        """Return the takes in the shot's folder of takes, by name."""
        found = self.folder.iterdir() if self.folder.is_dir() else ()
        return {path.stem: path for path in sorted(found) if _is_file_name(path.name) and path.name[0] != "."}

    def names(self) -> list[str]:
        """List the names of all takes, those in the .blend first."""
        return list(dict.fromkeys([*self.inside, *self.files()]))

    def place_of(self, name: str, origin: str) -> Path | bytes:
        """Find a take's file, or its bytes in the .blend. `origin` is where it was named, for the message."""
        if _is_file_name(name):
            if found := find_file(self.shot.parent, name):
                return found
            raise InputError(
                f"{origin}: the take '{name}' was not found. Correct the path; it is relative to the shot."
            )
        kept: dict[str, Path | bytes] = {**self.files(), **self.inside}
        if matches := [name] if name in kept else [each for each in kept if fold(each) == fold(name)]:
            return kept[matches[0]]
        remedy = suggest(name, kept) if kept else "Keep one first: `--save-take NAME`, or Keep Take in the sidebar."
        raise InputError(f"{origin}: there is no take named '{name[:60]}'. {remedy}")

    def open(self, name: str, origin: str) -> Archive:
        """Open a take by its name or path."""
        place = self.place_of(name, origin)
        return Archive(str(place) if isinstance(place, Path) else f"take '{name}'", place)

    def new_file(self, name: str) -> Path:
        """Return the path for a new take. A name is never used twice, as it may be approved work; a path may be."""
        if _is_file_name(name):
            return Path(name)
        if not _PLAIN_NAME.fullmatch(name):
            remedy = f"Use up to 60 letters, or a path that ends in {SUFFIX}."
            raise InputError(f"'{name[:60]}' cannot name a take. {remedy}")
        if fold(name) in map(fold, self.names()):
            raise InputError(f"{self.shot}: there is a take named '{name}' already. Choose another name, or delete it.")
        return self.folder / f"{name}{SUFFIX}"


def _is_file_name(name: str) -> bool:
    return name.lower().endswith(SUFFIX)
