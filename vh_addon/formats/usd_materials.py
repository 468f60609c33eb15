"""Materials as UsdPreviewSurface shaders. Their pictures go in the folder OUT_textures."""

from functools import cache
from pathlib import Path
from typing import Any

from pxr import Gf, Sdf, UsdGeom, UsdShade

from .naming import Names
from .scene_data import Material, Texture

_TYPES = Sdf.ValueTypeNames


class UsdMaterials:
    def __init__(self, stage: Any, scope: str, file: Path) -> None:
        self._stage, self._scope = stage, UsdGeom.Scope.Define(stage, scope).GetPath()
        self._folder, self._name = file.with_name(f"{file.stem}_textures"), Names()
        self.of, self._file = cache(self._new_material), cache(self._new_file)

    def _new_material(self, material: Material, tinted: bool) -> Any:
        prim = UsdShade.Material.Define(self._stage, self._scope.AppendChild(self._name(material.name)))
        surface = self._shader(prim, "Surface", "UsdPreviewSurface")
        prim.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
        colour = surface.CreateInput("diffuseColor", _TYPES.Color3f)
        colour.Set(Gf.Vec3f(*material.colour))
        amounts = {"opacity": material.alpha, "roughness": material.roughness, "metallic": material.metallic}
        for name, value in amounts.items():
            surface.CreateInput(name, _TYPES.Float).Set(value)
        if tinted and material.tint:
            reader = self._reader(prim, material.tint, "float3")
            reader.CreateInput("fallback", _TYPES.Float3).Set(Gf.Vec3f(*material.colour))
            colour.ConnectToSource(reader.GetOutput("result"))
        elif material.texture:
            picture = self._picture(prim, "Colour", material.texture, "sRGB")
            colour.ConnectToSource(picture.CreateOutput("rgb", _TYPES.Float3))
            if material.is_cut_out:
                surface.GetInput("opacity").ConnectToSource(picture.CreateOutput("a", _TYPES.Float))
        if material.normal_map:
            picture = self._picture(prim, "Normals", material.normal_map, "raw")
            picture.CreateInput("scale", _TYPES.Float4).Set(Gf.Vec4f(2, 2, 2, 1))
            picture.CreateInput("bias", _TYPES.Float4).Set(Gf.Vec4f(-1, -1, -1, 0))
            surface.CreateInput("normal", _TYPES.Normal3f).ConnectToSource(picture.CreateOutput("rgb", _TYPES.Float3))
        return prim

    def _shader(self, prim: Any, name: str, kind: str) -> Any:
        shader = UsdShade.Shader.Define(self._stage, prim.GetPath().AppendChild(name))
        shader.CreateIdAttr(kind)
        return shader

    def _reader(self, prim: Any, primvar: str, kind: str) -> Any:
        reader = self._shader(prim, f"Read_{kind}", f"UsdPrimvarReader_{kind}")
        reader.CreateInput("varname", _TYPES.String).Set(primvar)
        reader.CreateOutput("result", _TYPES.Find(kind))
        return reader

    def _picture(self, prim: Any, name: str, texture: Texture, space: str) -> Any:
        picture = self._shader(prim, name, "UsdUVTexture")
        picture.CreateInput("file", _TYPES.Asset).Set(self._file(texture))
        for setting, value in (("sourceColorSpace", space), ("wrapS", "repeat"), ("wrapT", "repeat")):
            picture.CreateInput(setting, _TYPES.Token).Set(value)
        picture.CreateInput("st", _TYPES.Float2).ConnectToSource(self._reader(prim, "st", "float2").GetOutput("result"))
        return picture

    def _new_file(self, texture: Texture) -> str:
        name = f"{self._name(texture.name).lower()}_{self._file.cache_info().currsize}.{texture.kind}"
        self._folder.mkdir(exist_ok=True)
        (self._folder / name).write_bytes(texture.data)
        return f"./{self._folder.name}/{name}"
