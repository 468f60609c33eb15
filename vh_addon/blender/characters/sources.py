"""Where characters, clips and props come from: the open scene, or a file that is loaded for a while."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...base.names import without_number
from ...shot.limits import HANIM_SUFFIXES
from ..files.importing import all_blocks, append_blend, blocks_besides, import_file
from ..files.missing_files import missing_libraries
from ..stored.ownership import LIBRARY, NewBlocks, is_baked
from ..utils.evaluation import switched, working_in
from ..utils.units import frame_rate, metres_per_unit
from .vrm_faces import name_expressions

GLTF_SUFFIXES = (".glb", ".gltf", ".vrm")
SUFFIXES = (".blend", ".fbx", *GLTF_SUFFIXES, *HANIM_SUFFIXES)
_GLTF_FPS = 60  # glTF counts in seconds, so any rate is true


@dataclass
class Source:
    label: str  # for messages
    objects: list[bpy.types.Object]
    actions: list[bpy.types.Action]
    materials: list[bpy.types.Material]
    scenes: list[bpy.types.Scene]
    is_gltf: bool = False
    loaded: dict[bpy.types.ID, str] = field(default_factory=dict)  # with the name that each has in its file
    doomed: set[int] = field(default_factory=set)  # the session_uid of all that goes when the source is closed

    @property
    def armatures(self) -> list[bpy.types.Object]:
        return [obj for obj in self.objects if obj.type == "ARMATURE"]

    def name(self, block: bpy.types.ID) -> str:
        return self.loaded.get(block, block.name)

    def scene_of(self, obj: bpy.types.Object) -> bpy.types.Scene:
        return next((scene for scene in self.scenes if obj in scene.objects.values()), self.scenes[0])

    def units(self, obj: bpy.types.Object) -> tuple[float, float]:
        """Return the metres a unit, and the frames a second, of the object's scene."""
        scene = self.scene_of(obj)
        return metres_per_unit(scene), frame_rate(scene)

    def keep(self, blocks: Iterable[bpy.types.ID], made: NewBlocks) -> None:
        """Hand these and all that they use to the bake, if they came from the file."""
        users = bpy.data.user_map(subset=list(self.loaded)) if self.loaded else {}
        found = set(blocks)
        while found:
            # Two bakes know their shared data by its order.
            for block in sorted(found.intersection(self.loaded), key=lambda each: (each.id_type, self.name(each))):
                self.doomed.discard(block.session_uid)
                if block.library:
                    self.doomed.discard(block.library.session_uid)
                else:
                    block.use_fake_user = False
                    made.add(block, self.name(block))
                    if isinstance(block, bpy.types.Object):
                        block[LIBRARY] = True
            # Objects are kept only as stock that is instanced.
            instancers = {block for block in found if block.id_type in ("COLLECTION", "PARTICLE")}
            found = {
                block
                for block, its_users in users.items()
                if block.session_uid in self.doomed
                and not its_users.isdisjoint(instancers if block.id_type == "OBJECT" else found)
                and block.id_type not in ("SCENE", "LIBRARY")
            }


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """Find the name that is meant, forgiving letter case and the number that Blender adds to a name that is taken."""
    names = sorted(names)
    for plain in (str, str.casefold, lambda name: without_number(name).casefold()):
        if matches := [name for name in names if plain(name) == plain(wanted)]:
            return matches[0]
    return None


@contextmanager
def open_source(path: Path | None, origin: str) -> Iterator[Source]:
    """Load a file or, with no path, use the open one. What is loaded goes on exit, unless it was kept."""
    if path is not None and not path.is_file():
        raise InputError(f"{origin}: there is no file {path}. Check the path.")
    # Blender refuses to load from the file that is open.
    if path is None or (bpy.data.filepath and Path(bpy.data.filepath).resolve() == path.resolve()):
        yield _open_data(path.name if path else "the scene")
        return
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, ".obj"):
        raise InputError(f"{origin}: cannot read {path.name}. Use a file that ends in {', '.join(SUFFIXES)}.")
    if path.stat().st_size == 0:
        raise InputError(f"{origin}: {path} is empty: all its contents are missing. Export or download it again.")
    source = Source(path.name, [], [], [], [], is_gltf=suffix in GLTF_SUFFIXES)
    try:
        _load(source, path, origin)
        yield source
    except InputError as error:
        raise InputError(*error.mistakes, *missing_libraries()) from error
    finally:
        bpy.data.batch_remove([block for block in all_blocks() if block.session_uid in source.doomed])


def _open_data(label: str) -> Source:
    data, scene = bpy.data, bpy.context.scene
    here = set(scene.objects)
    # An override has the name of the linked object that it stands for, and must be found first.
    objects = sorted(data.objects, key=lambda obj: (obj not in here, obj.library is not None))
    return Source(label, _unbaked(objects), _unbaked(data.actions), _unbaked(data.materials), [scene, *data.scenes])


def _unbaked(blocks: Iterable[bpy.types.ID]) -> list[bpy.types.ID]:
    return [block for block in blocks if not is_baked(block)]


def _load(source: Source, path: Path, origin: str) -> None:
    before = all_blocks()
    known, taken = {block.session_uid for block in before}, {(block.id_type, block.name) for block in before}
    true_names = {}
    try:
        scene = bpy.data.scenes.new("Import workshop")
        if path.suffix.lower() == ".blend":
            true_names = append_blend(path)
        else:
            scene.render.fps = _GLTF_FPS
            # Importers reuse a picture that has the same path, but a packed one may be older than its file.
            packed = [image for image in bpy.data.images if image.packed_file and image.is_editable]
            unplayed = _unplayed(scene) if source.is_gltf else nullcontext()
            with working_in(scene), unplayed, switched(packed, "filepath_raw", ""):
                import_file(path)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from error
    finally:
        new = blocks_besides(known)
        source.doomed.update(block.session_uid for block in new)
    for block in new:
        plain = without_number(block.name)
        source.loaded[block] = true_names.get(block, plain if (block.id_type, plain) in taken else block.name)
        taken.discard((block.id_type, source.loaded[block]))  # only one of the file's blocks can have had that name
    source.objects, source.actions, source.materials = (
        _unbaked(block for block in new if block.id_type == kind) for kind in ("OBJECT", "ACTION", "MATERIAL")
    )
    source.objects.sort(key=lambda obj: obj.library is not None)
    if source.is_gltf:
        name_expressions(path, source.objects, source.name)
    source.scenes = [block for block in true_names if block.id_type == "SCENE"] or [scene]
    if true_names and source.scenes == [scene]:
        scene.render.fps = 24  # a library with no scene: Blender's default


@contextmanager
def _unplayed(scene: bpy.types.Scene) -> Iterator[None]:
    """The glTF importer starts the first clip, which would overwrite the pose that the other clips rely on."""

    def stop(*_: object) -> None:
        for obj in scene.objects:
            for owner in (obj, getattr(obj.data, "shape_keys", None)):
                if owner and owner.animation_data and owner.animation_data.action:
                    owner.animation_data.action = None

    bpy.app.handlers.depsgraph_update_pre.append(stop)
    try:
        yield
    finally:
        bpy.app.handlers.depsgraph_update_pre.remove(stop)
