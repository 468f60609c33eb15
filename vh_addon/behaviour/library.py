"""The behaviour files that one shot reads, and the limits on what they may expand to."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from ..base.errors import InputError, suggest
from ..base.files import find_file, presets_folder
from ..base.names import fold
from ..shot.limits import Span
from ..yaml_io.document import load_document
from ..yaml_io.fields import Fields

VERSION = 1
SUFFIXES = (".yaml", ".yml")
MOST_FILES = 100
MOST_IMPORT_DEPTH = 8
MOST_LEVELS = 96  # of YAML, summed over behaviours that import each other
MOST_GROUP_VALUES = 20_000
MOST_SHOT_VALUES = 400_000

_NEEDS = "A behaviour needs `version: 1`, and `states`, `situations` or `do`."


def presets() -> dict[str, Path]:
    """Return the files of the behaviours that ship, by name."""
    return {path.stem: path for path in sorted((presets_folder() / "behaviours").glob("*.yaml"))}


class Library:
    """`texts` holds behaviours by name that are not on disk, such as Blender's text blocks. They hide presets."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self._texts = {fold(name): text for name, text in (texts or {}).items()}
        self._roots: dict[Path, Node | None] = {}
        self._on_disk: list[Path] = []
        self._open: list[tuple[Node, int]] = []  # the behaviours being read, with their levels
        self._group_values = self._shot_values = 0
        self.variables: dict[str, Span] = {}  # those that the present group's behaviours declare
        self.parameters_at: dict[Node, Collection[str]] = {}  # what a `$name` that is no parameter may have meant

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self._on_disk)

    def begin_group(self) -> None:
        """Start counting values, and collecting variables, for another group."""
        self._group_values, self.variables = 0, {}

    def load(self, fields: Fields, node: Node) -> Node | None:
        """The behaviour that `node` names, or None after noting why not."""
        name = fields.text(node, "a behaviour")
        text = self._texts.get(fold(name))
        path = fields.path.parent / name if text is not None else _find(fields, node, name) if name else None
        if path is None:
            return None
        key = Path(os.path.realpath(path))
        if key not in self._roots:
            if len(self._roots) == MOST_FILES:
                raise _past(fields, node, f"the shot is past the limit of {MOST_FILES} behaviour files. Merge some.")
            self._roots[key] = _parse(fields, path, text)
            self._on_disk += [key] if text is None else []
        root, chain = self._roots[key], [opened for opened, _ in self._open]
        if root in chain:
            names = [fields.source(each).name for each in (*chain[chain.index(root) :], root)]
            fields.complain(node, f"the imports go round in a circle: {' → '.join(names)}. Remove one of them.")
            return None
        return root

    @contextmanager
    def reading(self, fields: Fields, use: Node, root: Node, values: int, levels: int) -> Iterator[None]:
        """Count a behaviour's expanded size before it is read. Past a limit, reading stops at once."""
        self._group_values += values
        self._shot_values += values
        if len(self._open) == MOST_IMPORT_DEPTH:
            raise _past(fields, use, f"imports are past the limit of {MOST_IMPORT_DEPTH} levels. Flatten them.")
        if levels + sum(levels for _, levels in self._open) > MOST_LEVELS:
            cause = f"with its imports, nesting is past the limit of {MOST_LEVELS} levels."
            raise _past(fields, use, f"{cause} Flatten it.")
        for whose, count, most in (
            ("group's", self._group_values, MOST_GROUP_VALUES),
            ("shot's", self._shot_values, MOST_SHOT_VALUES),
        ):
            if count > most:
                cause = f"with imports and arguments, the {whose} behaviours are past the limit of {most:,} values."
                raise _past(fields, use, f"{cause} Use fewer.")
        self._open.append((root, levels))
        try:
            yield
        finally:
            self._open.pop()


def _past(fields: Fields, node: Node, message: str) -> InputError:
    return InputError(*fields.mistakes, f"{fields.where(node)}: {message}")


def _find(fields: Fields, node: Node, name: str) -> Path | None:
    folder = fields.source(node).parent
    if name.casefold().endswith(SUFFIXES):
        if found := find_file(folder, name):
            return found
        nearest = suggest(name, sorted(path.name for path in folder.glob("*.y*ml")))
        remedy = nearest if nearest.startswith("Did") else "Correct the path; it is relative to this file."
        fields.complain(node, f"the behaviour '{name[:200]}' was not found. {remedy}")
        return None
    known = presets()
    if found := known.get("_".join(fold(name).replace("-", " ").split())) or known.get(fold(name)):
        return found
    if beside := next((name + suffix for suffix in SUFFIXES if find_file(folder, name + suffix)), None):
        remedy = f"For the file, write '{beside}'."
    else:
        remedy = f"{suggest(name, known) if known else ''} A file's name must end in .yaml.".strip()
    fields.complain(node, f"there is no preset named '{name[:60]}'. {remedy}")
    return None


def _parse(fields: Fields, path: Path, text: str | None) -> Node | None:
    try:
        root = load_document(path, text, _NEEDS)
    except InputError as error:
        fields.add_mistake(path, 0, str(error))
        return None
    if not isinstance(root, MappingNode):
        fields.complain(root, f"this is not a behaviour. {_NEEDS}")
        return None
    given = {fold(key.value): value for key, value in fields.pairs(root, "the behaviour")}
    if "groups" in given:
        fields.complain(root, f"this is a shot, but is used as a behaviour. {_NEEDS}")
        return None
    if "version" not in given:
        fields.complain(root, f"the behaviour lacks 'version'. Add `version: {VERSION}`.")
    return root if is_readable(fields, given.get("version")) else None


def is_readable(fields: Fields, version: Node | None) -> bool:
    """Another version's keys would give a page of misleading mistakes."""
    if version is None or str(version.value).strip() in (f"{VERSION}", f"{VERSION}.0"):
        return True
    written = version.value[:20] if isinstance(version, ScalarNode) else "…"
    fields.complain(
        version,
        f"this release reads behaviours of version {VERSION}, not '{written}'. "
        f"Upgrade Virtual Humans, or write `version: {VERSION}`.",
    )
    return False
