"""From a file to a graph of plain nodes: unzipped and parsed, with its PROTOs expanded and its Inlines taken in."""

import base64
import gzip
import io
import zlib
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ...base.errors import InputError
from ...base.files import find_file
from ...base.texts import decode
from ..scene_data import Texture
from .classic import read_classic
from .nodes import LIMITS, Budget, Is, ProtoScope, Use, Value, X3dNode, check_depth
from .xml_encoding import read_markup

Port = tuple[X3dNode, str]

# These mean what the H-Anim standard or the Virtual Human Architecture says, whatever body their PROTO has.
_KNOWN = ("Humanoid", "Joint", "Segment", "Site", "Displacer", "VHA", "Interpolators")
_REPEATED = ("joints", "segments", "sites", "viewpoints")  # a humanoid's lists of what its skeleton holds
_SCENES = (".x3d", ".x3dv", ".wrl", ".wrz", ".x3dz", ".x3dvz", ".gz")
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")


def port(node: X3dNode, name: str) -> Port:
    """`set_x`, `x` and `x_changed` are one."""
    return node, name.removeprefix("set_").removesuffix("_changed")


@dataclass
class _Copying:
    """Of one scope: a file, or one instance of a PROTO."""

    scope: ProtoScope
    folder: Path
    given: dict[str, Value] = field(default_factory=dict)
    instance: X3dNode | None = None
    copies: dict[X3dNode, X3dNode | None] = field(default_factory=dict)
    instances: dict[X3dNode, X3dNode] = field(default_factory=dict)  # what a route to a PROTO's instance reaches


class SceneGraph:
    def __init__(self, path: Path) -> None:
        self.path, self.budget = path, Budget(path)
        self.wires: dict[Port, list[Port]] = defaultdict(list)
        self.made: list[X3dNode] = []
        self._folders: dict[X3dNode, Path] = {}
        self._sizes: dict[X3dNode, tuple[int, int, int]] = {}  # the count, depth and text of all that each unfolds to
        self._files: dict[Path, X3dNode | None] = {path.resolve(): None}
        self._pictures: dict[Path, Texture] = {}
        scope = self._parse(path)
        self.budget.left["nodes"] = LIMITS["nodes"]
        self.top = self._file(scope, path, 0)
        if not any(node.kind == "Joint" for node in self.made):  # an avatar's file may hold only its PROTO
            unused = [X3dNode(name, str(path), proto=proto) for name, proto in scope.protos.items()]
            self.top = self._file(ProtoScope([*unused], units=scope.units), path, 0)

    def files(self) -> list[Path]:
        """Return the file itself, those that are inlined, and the pictures that any of them names."""
        return [*self._files, *(path for node in self._folders for path in self._local_files(node, _PICTURES))]

    def _read(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                data = file.read(self.budget.left["bytes"] + 1)
            if data.startswith(b"\x1f\x8b") and len(data) <= self.budget.left["bytes"]:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(self.budget.left["bytes"] + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: this cannot be read ({error}). Copy or download it again.") from error
        self.budget.spend("bytes", len(data))
        return data

    def _parse(self, path: Path) -> ProtoScope:
        data = self._read(path)
        if data.removeprefix(BOM_UTF8).lstrip().startswith(b"<"):  # XML names its own encoding
            return read_markup(data.removeprefix(BOM_UTF8), path, self.budget)
        text = decode(data)
        start = text.lstrip()[:12]
        if start.startswith("<"):
            markup = text.partition("?>")[2] if start.startswith("<?xml") else text
            return read_markup(markup.encode(), path, self.budget)
        if not start.upper().startswith(("#VRML V2", "#X3D")):
            raise InputError(f"{path}: this does not start as X3D or VRML 2.0 does. Export it as one of those.")
        return read_classic(text, path, self.budget)

    def _file(self, scope: ProtoScope, path: Path, depth: int) -> X3dNode:
        top = X3dNode("Transform", str(path), fields={**scope.units}, budget=self.budget)
        if abs(top.number("angle", 1) - 1) > 1e-6:
            raise InputError(f"{path}: its unit of angle is not the radian. Export it with X3D's own units.")
        top.fields = {"scale": f"{top.number('length', 1)} " * 3}
        top.fields["children"] = self._scope(_Copying(scope, path.parent), depth)
        return self._measured(top)

    def _scope(self, copying: _Copying, depth: int) -> list[X3dNode | Use]:
        roots = self._nodes(copying.scope.roots, copying, depth)
        self.budget.spend("events", len(copying.scope.routes))
        for start, start_field, end, end_field in copying.scope.routes:
            named = (each if isinstance(each, X3dNode) else copying.scope.names.get(each.name) for each in (start, end))
            source, target = (each and (copying.instances.get(each) or copying.copies.get(each)) for each in named)
            if source and target:
                self.wires[port(source, start_field)].append(port(target, end_field))
        return roots

    def _nodes(self, written: list[X3dNode | Use], copying: _Copying, depth: int) -> list[X3dNode | Use]:
        found: list[X3dNode | Use] = []
        self.budget.spend("words", len(written))
        for each in written:
            if isinstance(each, Use) and each.name not in copying.scope.names:
                raise InputError(f"{each.where}: USE '{each.name[:40]}' has no DEF. Define it, or correct the name.")
            node = copying.scope.names[each.name] if isinstance(each, Use) else each
            if node not in copying.copies:
                copying.copies[node] = None  # so one that holds itself, as a Script may, is left out there
                copying.copies[node] = self._copy(node, copying, depth + 1)
            if copy := copying.copies[node]:
                found.append(copy)
        return found

    def _copy(self, node: X3dNode, copying: _Copying, depth: int) -> X3dNode | None:
        check_depth(depth, node.where)
        self.budget.spend("nodes")
        copy, proto = X3dNode(node.kind, node.where, node.name, budget=self.budget), node.proto
        self.budget.spend("words", len(node.fields) + (len(proto.interface) if proto else 0))
        if copy.kind == "TimeSensor" and copying.instance:
            copy.name = copying.instance.name or copying.instance.kind
        for name, value in node.fields.items():
            if isinstance(value, Is):
                copy.fields[name] = copying.given.get(value.field, "")
                if copying.instance:
                    inner, outer = port(copy, name), port(copying.instance, value.field)
                    self.wires[inner].append(outer)
                    self.wires[outer].append(inner)
            elif not (copy.kind == "Humanoid" and name in _REPEATED):
                copy.fields[name] = self._nodes(value, copying, depth) if isinstance(value, list) else value
        if copy.kind == "Humanoid":  # only their order matters, so a name with no DEF does no harm
            copy.fields["joints"] = [joint for each in node.nodes("joints") if (joint := copying.copies.get(each))]
        if proto:
            inside = _Copying(proto.body, copying.folder, copy.fields, copy)
            for name, value in proto.interface.items():
                if name not in copy.fields:
                    copy.fields[name] = self._nodes(value, inside, depth) if isinstance(value, list) else value
            if proto.body.roots and copy.kind not in _KNOWN and "interpolators" not in copy.fields:
                copying.instances[node] = copy
                return next((each for each in self._scope(inside, depth) if isinstance(each, X3dNode)), None)
        self._folders[copy] = copying.folder
        if copy.kind == "Inline":
            copy.fields["children"] = self._inlined(copy, depth)
        self.made.append(copy)
        return self._measured(copy)

    def _measured(self, node: X3dNode) -> X3dNode:
        """A few USEs can stand for billions of nodes, so they are counted before anything walks them."""
        below = [self._sizes[each] for each in node.nodes(*(node.fields.keys() - {"joints"}))]
        self.budget.spend("words", len(below))
        count, depth = 1 + sum(size[0] for size in below), 1 + max((size[1] for size in below), default=0)
        check_depth(depth, node.where)
        if count > LIMITS["nodes"]:
            raise self.budget.refusal("nodes")
        self.budget.spend("repeated bytes", own := node.text_size)
        if (text := own + sum(size[2] for size in below)) > LIMITS["repeated bytes"]:
            raise self.budget.refusal("repeated bytes")
        self._sizes[node] = count, depth, text
        return node

    def _inlined(self, node: X3dNode, depth: int) -> list[X3dNode | Use]:
        for path in self._local_files(node, _SCENES):
            if path not in self._files:
                self._files[path] = None
                self._files[path] = self._file(self._parse(path), path, depth + 2)
            if top := self._files[path]:
                return [top]
        return []

    def _local_files(self, node: X3dNode, suffixes: tuple[str, ...]) -> Iterator[Path]:
        """Only paths that are relative to the file are followed."""
        for url in node.strings("url"):
            name = unquote(url.partition("#")[0][:1000]).strip()
            is_relative = ":" not in name and not name.startswith(("/", "\\", "~"))
            if is_relative and name.lower().endswith(suffixes) and (path := find_file(self._folders[node], name)):
                yield path.resolve()

    def texture(self, node: X3dNode) -> Texture | None:
        for url in node.strings("url"):
            if url.startswith("data:image/"):
                self.budget.spend("bytes", len(url) // 4)
                try:
                    return Texture(node.name or "Texture", base64.b64decode(url.partition(",")[2]))
                except ValueError as error:
                    raise node.mistake("the picture in `url` is damaged. Export the file again.") from error
        for path in self._local_files(node, _PICTURES):
            if path not in self._pictures:
                self._pictures[path] = Texture(path.name, self._read(path))
            return self._pictures[path]
        return None
