"""Reading meshes and materials as plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import bpy
import numpy as np

from ...base.arrays import Floats
from ...formats.scene_data import Geometry, Material, Texture, Weights, gather_weights
from ...maths.rotations import normalise
from ..utils.evaluation import transform
from ..utils.mesh_arrays import column, points_of
from ..utils.temp_scene import temporary

MOST_WEIGHTS = 8  # on a point
_COLOUR_INPUTS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color", "EMISSION": "Color"}
_READ_BY_ALL = (b"\x89PNG", b"\xff\xd8")


def read_surface(mesh: bpy.types.Mesh, slots: int) -> Geometry:
    """Read a mesh in its own space. Points that are not numbers go to the origin, as no format can hold them."""
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
    return Geometry(
        _finite(points_of(mesh)),
        column(mesh.loops, "vertex_index"),
        column(mesh.polygons, "loop_total"),
        column(mesh.polygons, "material_index").clip(0, max(slots - 1, 0)),
        _finite(column(mesh.corner_normals, "vector", np.float32, 3)),
        _finite(column(layer.uv, "vector", np.float32, 2)) if layer else None,
        column(mesh.loop_triangles, "loops", width=3),
    )


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, posinf=0, neginf=0)


def read_weights(obj: bpy.types.Object, mesh: bpy.types.Mesh, armature: bpy.types.Armature) -> Weights:
    known = {bone.name: number for number, bone in enumerate(armature.bones) if bone.use_deform}
    bones = {group.index: known[group.name] for group in obj.vertex_groups if group.name in known}
    rows = [(v.index, bones[g.group], g.weight) for v in mesh.vertices for g in v.groups if g.group in bones]
    points, chosen, amounts = np.array(rows).reshape(-1, 3).T
    return gather_weights(len(mesh.vertices), points.astype(int), chosen.astype(int), amounts, MOST_WEIGHTS)


def live_keys(mesh: bpy.types.Mesh) -> list[int]:
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    return [number for number, block in enumerate(blocks) if number and not block.mute]


def read_shape_keys(mesh: bpy.types.Mesh) -> dict[str, Floats]:
    blocks = [mesh.shape_keys.key_blocks[number] for number in live_keys(mesh)]
    points = partial(column, name="co", kind=np.float32, width=3)
    return {block.name: points(block.data) - points(block.relative_key.data) for block in blocks}


def moved(surface: Geometry, matrix: Floats) -> Geometry:
    linear = matrix[:3, :3]
    return replace(
        surface,
        points=transform(matrix, surface.points),
        normals=None if surface.normals is None else normalise(surface.normals @ np.linalg.pinv(linear)),
        shapes={name: offsets @ linear.T for name, offsets in surface.shapes.items()},
    )


class SurfaceReader:
    def __init__(self, notices: list[str], scratch: Path | None) -> None:
        """Pictures are read only if there is a `scratch` folder to convert them in."""
        self.materials: dict[Material, bpy.types.Material] = {}
        self._notices, self._scratch = notices, scratch
        self._material, self._texture = cache(self._read_material), cache(self._read_texture)

    def read_materials(self, materials: Iterable[bpy.types.Material | None]) -> tuple[Material, ...]:
        return tuple(self._material(each and each.original) for each in list(materials) or [None])

    def _read_material(self, material: bpy.types.Material | None) -> Material:
        if material is None:
            return Material()
        values = _unit_range((*material.diffuse_color, material.roughness, material.metallic))
        plain = Material(material.name, values[:3], alpha=values[3], roughness=values[4], metallic=values[5])
        nodes = material.node_tree.nodes if material.node_tree and getattr(material, "use_nodes", True) else ()
        outputs = [node.inputs[0] for node in nodes if node.type == "OUTPUT_MATERIAL" and node.is_active_output]
        if shaders := [node for output in outputs for node in _upstream(output) if node.type in _COLOUR_INPUTS]:
            plain = self._shaded(plain, shaders[0])
        self.materials[plain] = material
        return plain

    def _shaded(self, plain: Material, shader: bpy.types.Node) -> Material:
        colour = shader.inputs[_COLOUR_INPUTS[shader.type]]
        tints = (node for node in _upstream(colour) if node.type == "ATTRIBUTE" and node.attribute_type == "INSTANCER")
        plain = replace(plain, colour=_unit_range(colour.default_value[:3]), texture=self._picture(colour))
        plain = replace(plain, tint=next((node.attribute_name for node in tints), ""))
        if shader.type != "BSDF_PRINCIPLED":
            return plain
        inputs = shader.inputs
        alpha, roughness, metallic = _unit_range(inputs[k].default_value for k in ("Alpha", "Roughness", "Metallic"))
        maps = [node.inputs["Color"] for node in _upstream(inputs["Normal"]) if node.type == "NORMAL_MAP"]
        return replace(
            plain, alpha=1.0 if inputs["Alpha"].is_linked else alpha, is_cut_out=inputs["Alpha"].is_linked,
            roughness=roughness, metallic=metallic, normal_map=self._picture(maps[0]) if maps else None,
        )  # fmt: skip

    def _picture(self, socket: bpy.types.NodeSocket) -> Texture | None:
        image = next((node.image for node in _upstream(socket) if node.type == "TEX_IMAGE" and node.image), None)
        return self._texture(image) if image and self._scratch else None

    def _read_texture(self, image: bpy.types.Image) -> Texture | None:
        assert self._scratch
        file = Path(bpy.path.abspath(image.filepath, library=image.library))
        data = image.packed_file.data if image.packed_file else file.read_bytes() if file.is_file() else b""
        if data.startswith(_READ_BY_ALL) and not image.is_dirty:
            return Texture(image.name, data)
        if not all(image.size):
            self._notices.append(f"The picture '{image.name}' is missing ({file}), so a plain colour stands for it.")
            return None
        converted = self._scratch / "picture.png"
        with temporary(bpy.data.images.new("Export", *image.size, alpha=True)) as copy:
            pixels = np.empty(len(image.pixels), np.float32)
            image.pixels.foreach_get(pixels)
            if image.is_float and not image.colorspace_settings.is_data:
                pixels.reshape(-1, 4)[:, :3] = pixels.reshape(-1, 4)[:, :3].clip(0, 1) ** (1 / 2.2)
            copy.pixels.foreach_set(pixels)
            copy.save(filepath=str(converted))
        return Texture(image.name, converted.read_bytes())


def _unit_range(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(min(max(value, 0.0), 1.0) for value in values)


def _upstream(socket: bpy.types.NodeSocket) -> Iterator[bpy.types.Node]:
    """Yield the nodes that feed it, nearest first."""
    nodes = [link.from_node for link in socket.links]
    for node in nodes:
        yield node
        nodes += [link.from_node for each in node.inputs for link in each.links if link.from_node not in nodes]
