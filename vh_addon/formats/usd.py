"""USD: a SkelRoot for each rig, and a PointInstancer for each instancer. Metres, Z up, and frames as time codes.

Import this only once Blender's `pxr` has been exposed.
"""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, UsdSkel, Vt

from ..base.arrays import Flags, Floats
from ..base.progress import Progress, Steps
from ..maths.matrices import changes, local_parts, split, varies
from .naming import Names
from .scene_data import Geometry, Instancer, RigidMesh, SampledScene, SkinnedFigure, SkinPart
from .usd_materials import UsdMaterials

_TYPES = Sdf.ValueTypeNames
_TOP = "/Shot"


def write_usd(scene: SampledScene, path: Path) -> Steps[None]:
    """Write a .usdc or a .usda, with any pictures in a folder beside it: metres, Z up."""
    writer = _Writer(scene, path)
    for done, figure in enumerate(scene.figures, 1):
        writer.add_figure(figure)
        yield Progress("Writing USD", done / len(scene.figures))
    for instancer in scene.instancers:
        writer.add_instancer(instancer)
    for rigid in scene.rigid_meshes:
        writer.add_rigid_mesh(rigid)
    try:
        if not writer.stage.GetRootLayer().Export(str(path)):
            raise OSError(f"cannot write {path.name}")
    except Tf.ErrorException as error:
        raise OSError(f"cannot write {path.name} ({str(error).strip()})") from error


def _vectors(values: Floats) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(values, np.float32))


def _rotations(values: Floats) -> Any:
    return Vt.QuatfArray.FromNumpy(np.roll(values, -1, axis=-1).astype(np.float32))


def _matrices(values: Floats) -> Any:
    return Vt.Matrix4dArray.FromNumpy(np.ascontiguousarray(values.swapaxes(-1, -2), np.float64))


def _integers(values: Any) -> Any:
    return Vt.IntArray.FromNumpy(np.ascontiguousarray(values, np.int32).ravel())


def _reals(values: Floats) -> Any:
    return Vt.FloatArray.FromNumpy(np.ascontiguousarray(values, np.float32).ravel())


def _bounds(points: Floats, margin: float = 0) -> Floats:
    return np.stack([points.min(axis=-2) - margin, points.max(axis=-2) + margin], axis=-2)


class _Writer:
    def __init__(self, scene: SampledScene, path: Path) -> None:
        self.stage, self._frames = Usd.Stage.CreateInMemory(), scene.frames
        self.stage.SetStartTimeCode(scene.frames[0])
        self.stage.SetEndTimeCode(scene.frames[-1])
        self.stage.SetTimeCodesPerSecond(scene.fps)
        self.stage.SetFramesPerSecond(scene.fps)
        UsdGeom.SetStageUpAxis(self.stage, "Z")
        UsdGeom.SetStageMetersPerUnit(self.stage, 1.0)
        self.stage.SetDefaultPrim(UsdGeom.Xform.Define(self.stage, _TOP).GetPrim())
        self._name, self._materials = Names("Materials"), UsdMaterials(self.stage, f"{_TOP}/Materials", path)

    def add_figure(self, figure: SkinnedFigure) -> None:
        bones, name = figure.skeleton, Names("Motion")
        root = self._define(UsdSkel.Root, f"{_TOP}/{self._name(figure.name)}", figure.name)
        for key, value in figure.labels.items():
            kind = _TYPES.Int if isinstance(value, int) else _TYPES.String
            root.GetPrim().CreateAttribute(f"userProperties:{key}", kind).Set(value)
        self._place(root, figure.transforms)
        self._show(root, figure.shown)
        self._sample(root.CreateExtentAttr(), _bounds(figure.poses[..., :3, 3], _reach(figure)), _vectors)

        joint_name, joints = Names(), list[str]()
        for bone, parent in zip(bones.names, bones.parents):
            joints.append(joint_name(bone) if parent < 0 else f"{joints[parent]}/{joint_name(bone)}")
        skeleton = UsdSkel.Skeleton.Define(self.stage, root.GetPath().AppendChild(name(f"{figure.name} skeleton")))
        above = np.where(bones.parents[:, None, None] < 0, np.eye(4), bones.rest[bones.parents])
        skeleton.CreateJointsAttr(joints)
        skeleton.CreateJointNamesAttr(list(bones.names))
        skeleton.CreateBindTransformsAttr(_matrices(bones.rest))
        skeleton.CreateRestTransformsAttr(_matrices(np.linalg.inv(above) @ bones.rest))
        motion = UsdSkel.Animation.Define(self.stage, skeleton.GetPath().AppendChild("Motion"))
        UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().AddTarget(motion.GetPath())
        translations, rotations, scales = local_parts(figure.poses, bones.parents)
        motion.CreateJointsAttr(joints)
        self._sample(motion.CreateTranslationsAttr(), translations, _vectors)
        self._sample(motion.CreateRotationsAttr(), rotations, _rotations)
        self._sample(motion.CreateScalesAttr(), scales.astype(np.float16), Vt.Vec3hArray.FromNumpy)

        shapes = []
        for part in figure.parts:
            mesh = self._mesh(f"{root.GetPath()}/{name(part.name)}", part)
            if (part.shown != figure.shown).any():
                self._show(mesh, part.shown)
            shapes += self._bind(mesh, part.geometry, skeleton, name)
        if shapes:
            motion.CreateBlendShapesAttr(shapes)
            weights = np.hstack([part.shape_weights for part in figure.parts])
            self._sample(motion.CreateBlendShapeWeightsAttr(), weights, _reals)

    def add_rigid_mesh(self, rigid: RigidMesh) -> None:
        mesh = self._mesh(f"{_TOP}/{self._name(rigid.part.name)}", rigid.part)
        self._place(mesh, rigid.transforms)
        self._show(mesh, rigid.part.shown)

    def add_instancer(self, instancer: Instancer) -> None:
        """Add a PointInstancer. Those who are absent on a frame are not among its points."""
        points = self._define(UsdGeom.PointInstancer, f"{_TOP}/{self._name(instancer.name)}", instancer.name)
        self._place(points, instancer.transform[None])
        scope, name = UsdGeom.Scope.Define(self.stage, points.GetPath().AppendChild("Poses")).GetPath(), Names()
        models = [self._mesh(f"{scope}/{name(part.name)}", part, tinted=True) for part in instancer.models]
        points.CreatePrototypesRel().SetTargets([model.GetPath() for model in models])
        reach = max(float(np.linalg.norm(part.geometry.points, axis=1).max()) for part in instancer.models)
        primvars = UsdGeom.PrimvarsAPI(points)
        for frame, copies in zip(self._frames, instancer.frames):
            translations, rotations, scales = (each[0] for each in split(copies.transforms[None]))
            points.CreateIdsAttr().Set(Vt.Int64Array.FromNumpy(copies.ids.astype(np.int64)), frame)
            points.CreateProtoIndicesAttr().Set(_integers(copies.models), frame)
            points.CreatePositionsAttr().Set(_vectors(translations), frame)
            halves = Vt.QuathArray.FromNumpy(np.roll(rotations, -1, axis=-1).astype(np.float16))
            points.CreateOrientationsAttr().Set(halves, frame)
            points.CreateScalesAttr().Set(_vectors(scales), frame)
            if len(translations):
                points.CreateExtentAttr().Set(_vectors(_bounds(translations, reach * np.abs(scales).max())), frame)
            primvars.CreatePrimvar("vh_agent", _TYPES.IntArray, "vertex").Set(_integers(copies.agents), frame)
            for tint, colours in copies.tints.items():
                primvars.CreatePrimvar(tint, _TYPES.Color3fArray, "vertex").Set(_vectors(colours), frame)

    def _define(self, kind: Any, path: str, name: str) -> Any:
        defined = kind.Define(self.stage, path)
        defined.GetPrim().SetMetadata("displayName", name)
        return defined

    def _mesh(self, path: str, part: SkinPart, tinted: bool = False) -> Any:
        """A .usdc file keeps one copy of arrays that are alike, so agents' meshes cost little."""
        mesh, geometry = self._define(UsdGeom.Mesh, path, part.name), part.geometry
        mesh.CreatePointsAttr(_vectors(geometry.points))
        mesh.CreateExtentAttr(_vectors(_bounds(geometry.points)))
        mesh.CreateFaceVertexCountsAttr(_integers(geometry.sizes))
        mesh.CreateFaceVertexIndicesAttr(_integers(geometry.corners))
        mesh.CreateSubdivisionSchemeAttr("none")
        mesh.CreateDoubleSidedAttr(True)
        if geometry.normals is not None:
            mesh.CreateNormalsAttr(_vectors(geometry.normals))
            mesh.SetNormalsInterpolation("faceVarying")
        if geometry.uvs is not None:
            uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", _TYPES.TexCoord2fArray, "faceVarying")
            uvs.Set(Vt.Vec2fArray.FromNumpy(geometry.uvs.astype(np.float32)))
        binding, name = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()), Names()
        slots = np.unique(geometry.slots).tolist()
        binding.Bind(self._materials.of(part.materials[slots[0]], tinted))
        for slot in slots if len(slots) > 1 else ():
            faces = _integers(np.flatnonzero(geometry.slots == slot))
            subset = binding.CreateMaterialBindSubset(name(f"faces {part.materials[slot].name}"), faces)
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(self._materials.of(part.materials[slot], tinted))
        return mesh

    def _bind(self, mesh: Any, geometry: Geometry, skeleton: Any, name: Names) -> list[str]:
        """Bind a mesh to its skeleton. Return the names of its blend shapes."""
        assert geometry.weights
        binding, (bones, weights) = UsdSkel.BindingAPI.Apply(mesh.GetPrim()), geometry.weights
        binding.CreateSkeletonRel().AddTarget(skeleton.GetPath())
        binding.CreateGeomBindTransformAttr(Gf.Matrix4d(1))
        binding.CreateJointIndicesPrimvar(False, bones.shape[1]).Set(_integers(bones))
        binding.CreateJointWeightsPrimvar(False, bones.shape[1]).Set(_reals(weights))
        shapes = [name(shape) for shape in geometry.shapes]
        for title, offsets in zip(shapes, geometry.shapes.values()):
            shape = UsdSkel.BlendShape.Define(self.stage, mesh.GetPath().AppendChild(title))
            moved = np.flatnonzero(offsets.any(axis=1))
            shape.CreateOffsetsAttr(_vectors(offsets[moved]))
            shape.CreatePointIndicesAttr(_integers(moved))
            binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath())
            binding.CreateBlendShapesAttr(shapes)
        return shapes

    def _place(self, prim: Any, places: Floats) -> None:
        self._sample(prim.AddTransformOp().GetAttr(), places, lambda matrix: Gf.Matrix4d(matrix.T.tolist()))

    def _show(self, prim: Any, shown: Flags) -> None:
        for frame in () if shown.all() else changes(shown).tolist():
            prim.CreateVisibilityAttr().Set("inherited" if shown[frame] else "invisible", self._frames[frame])

    def _sample(self, attribute: Any, values: Floats, convert: Any) -> None:
        if not varies(values):
            attribute.Set(convert(values[0]))
            return
        for frame, value in zip(self._frames, values):
            attribute.Set(convert(value), frame)


def _reach(figure: SkinnedFigure) -> float:
    """The furthest that its skin is from a joint that carries it."""
    heads, geometries = figure.skeleton.rest[:, :3, 3], [part.geometry for part in figure.parts]
    gaps = [geometry.points - heads[geometry.weights.bones[:, 0]] for geometry in geometries if geometry.weights]
    return float(np.linalg.norm(np.vstack(gaps), axis=1).max())
