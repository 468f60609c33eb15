"""glTF 2.0, with one animation that plays everything. Agents share their geometry and their skins' matrices."""

import json
import struct
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Flags, Floats
from ..base.errors import InputError
from ..base.progress import Progress, Steps
from ..base.version import __version__
from ..maths.matrices import Y_UP, Transforms, changes, local_parts, split, switch_times, varies, y_up, y_up_points
from ..maths.rotations import normalise
from .scene_data import Geometry, Material, RigidMesh, SampledScene, Skeleton, SkinnedFigure, SkinPart, Texture

Json = dict[str, Any]

_COMPONENTS = {"float32": 5126, "uint32": 5125, "uint16": 5123}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963
_LARGEST_GLB = 2**32 - 1


def write_gltf(scene: SampledScene, path: Path) -> Steps[None]:
    """Write a .glb, or a .gltf with a .bin beside it: metres, Y up."""
    document = _Document(scene)
    for done, figure in enumerate(scene.figures, 1):
        document.add_figure(figure)
        yield Progress("Writing glTF", done / len(scene.figures))
    for rigid in scene.rigid_meshes:
        document.add_rigid_mesh(rigid)
    if path.suffix.lower() == ".gltf":
        beside = path.with_suffix(".bin")
        beside.write_bytes(document.data)
        path.write_bytes(document.text(uri=quote(beside.name)))
        return
    text = document.text()
    text += b" " * (-len(text) % 4)
    if (size := 28 + len(text) + len(document.data)) > _LARGEST_GLB:
        raise InputError(f"{path.name}: this would be past the 4 GB that a .glb can hold. Export to .gltf or .usdc.")
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", len(document.data), b"BIN\0"))
        file.write(document.data)


class _Document:
    def __init__(self, scene: SampledScene) -> None:
        self.data, self._scene = bytearray(), scene
        self._lists: dict[str, list[Json]] = {}
        self._roots: list[int] = []
        self._channels: list[Json] = []
        self._samplers: list[Json] = []
        self._every_frame = cache(lambda: self._accessor(scene.times, bounded=True))
        self._mesh, self._primitives = cache(self._new_mesh), cache(self._new_faces)
        self._binding = cache(self._new_binding)
        self._material, self._texture = cache(self._new_material), cache(self._new_texture)

    def text(self, **buffer: str) -> bytes:
        document: Json = {"asset": {"version": "2.0", "generator": f"Virtual Humans {__version__}"}, **self._lists}
        document |= {"scene": 0, "scenes": [{"nodes": self._roots}]}
        document["buffers"] = [{"byteLength": len(self.data), **buffer}]
        if self._channels:
            document["animations"] = [{"name": "Shot", "channels": self._channels, "samplers": self._samplers}]
        return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()

    def add_figure(self, figure: SkinnedFigure) -> None:
        skeleton, nodes = figure.skeleton, self._lists.setdefault("nodes", [])
        top = self._node({"name": figure.name, "extras": figure.labels}, split(y_up(figure.transforms)), figure.shown)
        self._roots.append(top)
        local, joints = local_parts(Y_UP @ figure.poses, skeleton.parents), list[int]()
        for bone, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents)):
            joints.append(self._node({"name": name}, Transforms(*(each[:, bone] for each in local))))
            nodes[joints[parent] if parent >= 0 else top].setdefault("children", []).append(joints[-1])
        skin = self._add("skins", name=figure.name, joints=joints, inverseBindMatrices=self._binding(skeleton))
        for part in figure.parts:
            # A skinned mesh takes its place from its joints alone, so the format wants it at the top.
            node = self._add("nodes", name=part.name, mesh=self._mesh(part.geometry, part.materials), skin=skin)
            self._roots.append(node)
            self._blend(node, part)

    def add_rigid_mesh(self, rigid: RigidMesh) -> None:
        part = rigid.part
        node = {"name": part.name, "mesh": self._mesh(part.geometry, part.materials)}
        self._roots.append(self._node(node, split(y_up(rigid.transforms)), part.shown))

    def _node(self, node: Json, parts: Transforms, shown: Flags | None = None) -> int:
        xyzw = np.roll(parts.rotations, -1, axis=1)
        curves = {"translation": parts.translations, "rotation": xyzw, "scale": parts.scales}
        index = self._add("nodes", **node, **{path: values[0].tolist() for path, values in curves.items()})
        if shown is not None and not shown.all():  # glTF has no visibility, so what is absent has no size
            sizes, times = curves.pop("scale") * shown[:, None], self._scene.times - 0.02 / self._scene.fps
            if not varies(parts.scales):
                sizes, times = sizes[changes(shown)], switch_times(shown, self._scene.fps)
            self._animate(index, "scale", sizes, self._accessor(np.maximum(times, 0), bounded=True), "STEP")
        for path, values in curves.items():
            if varies(values):
                self._animate(index, path, values, self._every_frame())
        return index

    def _blend(self, node: int, part: SkinPart) -> None:
        if part.geometry.shapes:
            self._lists["nodes"][node]["weights"] = part.shape_weights[0].tolist()
            if varies(part.shape_weights):
                self._animate(node, "weights", part.shape_weights.ravel(), self._every_frame())

    def _animate(self, node: int, path: str, values: Floats, times: int, interpolation: str = "LINEAR") -> None:
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append({"input": times, "output": self._accessor(values), "interpolation": interpolation})

    def _new_binding(self, skeleton: Skeleton) -> int:
        inverses = np.linalg.inv(Y_UP @ skeleton.rest)
        inverses[:, 3] = 0, 0, 0, 1
        return self._accessor(inverses.swapaxes(1, 2).reshape(-1, 16))

    def _new_mesh(self, geometry: Geometry, materials: tuple[Material, ...]) -> int:
        primitives = [
            faces | {"material": self._material(materials[slot], geometry.uvs is not None)}
            for slot, faces in self._primitives(geometry).items()
        ]
        extras = {"extras": {"targetNames": list(geometry.shapes)}} if geometry.shapes else {}
        return self._add("meshes", primitives=primitives, **extras)

    def _new_faces(self, geometry: Geometry) -> dict[int, Json]:
        triangles = geometry.triangles
        slots = geometry.corner_slots[triangles[:, 0]]
        return {slot: self._primitive(geometry, triangles[slots == slot]) for slot in np.unique(slots).tolist()}

    def _primitive(self, geometry: Geometry, triangles: NDArray[Any]) -> Json:
        assert geometry.normals is not None
        corners = triangles.ravel()
        traits = [geometry.corners, geometry.normals.round(4), *([] if geometry.uvs is None else [geometry.uvs])]
        rows = np.column_stack([each[corners] for each in traits])
        _, firsts, indices = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        corners = corners[firsts]
        points, normals = geometry.corners[corners], y_up_points(geometry.normals[corners])
        normals[np.linalg.norm(normals, axis=1) < 0.5] = 0, 1, 0  # a face with no area
        columns: Json = {"POSITION": y_up_points(geometry.points[points]), "NORMAL": normalise(normals)}
        if geometry.uvs is not None:
            columns["TEXCOORD_0"] = geometry.uvs[corners] * (1, -1) + (0, 1)
        if geometry.weights:
            bones, weights = (np.pad(each[points], ((0, 0), (0, -each.shape[1] % 4))) for each in geometry.weights)
            for number in range(bones.shape[1] // 4):
                columns[f"JOINTS_{number}"] = bones[:, 4 * number : 4 * number + 4].astype(np.uint16)
                columns[f"WEIGHTS_{number}"] = weights[:, 4 * number : 4 * number + 4]
        primitive: Json = {
            "attributes": {name: self._accessor(own, _VERTICES, name == "POSITION") for name, own in columns.items()},
            "indices": self._accessor(indices.ravel().astype(np.uint32), _INDICES),
        }
        if geometry.shapes:
            offsets = (y_up_points(each[points]) for each in geometry.shapes.values())
            primitive["targets"] = [{"POSITION": self._accessor(each, _VERTICES, True)} for each in offsets]
        return primitive

    def _new_material(self, material: Material, has_uvs: bool) -> int:
        texture = material.texture if has_uvs else None
        shading: Json = {"baseColorFactor": [*((1, 1, 1) if texture else material.colour), material.alpha]}
        shading |= {"metallicFactor": material.metallic, "roughnessFactor": material.roughness}
        entry: Json = {"name": material.name, "pbrMetallicRoughness": shading, "doubleSided": True}
        if texture:
            shading["baseColorTexture"] = {"index": self._texture(texture)}
        if material.normal_map and has_uvs:
            entry["normalTexture"] = {"index": self._texture(material.normal_map)}
        if material.alpha < 1 or (texture and material.is_cut_out):
            entry["alphaMode"] = "BLEND"
        return self._add("materials", **entry)

    def _new_texture(self, texture: Texture) -> int:
        view = self._view(texture.data)
        image = self._add("images", name=texture.name, mimeType=f"image/{texture.kind}", bufferView=view)
        return self._add("textures", source=image)

    def _accessor(self, values: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        rows = (values.astype(np.float32) if values.dtype.kind == "f" else values).reshape(len(values), -1)
        view = self._view(rows.tobytes(), **({"target": target} if target else {}))
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounded else {}
        kind = {"componentType": _COMPONENTS[rows.dtype.name], "type": _TYPES[rows.shape[1]]}
        return self._add("accessors", bufferView=view, count=len(rows), **kind, **bounds)

    def _view(self, data: bytes, **more: int) -> int:
        index = self._add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **more)
        self.data += data + bytes(-len(data) % 4)
        return index

    def _add(self, kind: str, /, **entry: Any) -> int:
        entries = self._lists.setdefault(kind, [])
        entries.append(entry)
        return len(entries) - 1
