"""X3D 4, with a skinned H-Anim humanoid for each agent, and one clock that drives their interpolators."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Flags, Floats
from ..base.progress import Progress, Steps
from ..base.version import __version__
from ..maths.matrices import Transforms, changes, local_parts, split, switch_times, varies, y_up, y_up_points
from ..maths.rotations import normalise
from .naming import Names
from .scene_data import Material, RigidMesh, SampledScene, Skeleton, SkinnedFigure, SkinPart

Lines = Iterator[str]

_CLOCK = "Shot"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CREASE = 1.05  # radians; readers make the normals, so that they follow the skin
_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 4.0//EN" "https://www.web3d.org/specifications/x3d-4.0.dtd">
<X3D profile="Immersive" version="4.0">
<head>
<component name="HAnim" level="2"/>
<meta name="generator" content="Virtual Humans {__version__}"/>
</head>
<Scene>
"""


def write_x3d(scene: SampledScene, path: Path, joints: Mapping[Skeleton, Mapping[str, str]]) -> Steps[None]:
    """Write an .x3d: metres, Y up. `joints` gives the H-Anim names of bones that have one."""
    writer = _Writer(scene)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_HEAD)
        file.writelines(writer.start())
        for done, figure in enumerate(scene.figures, 1):
            file.writelines(writer.figure(figure, joints[figure.skeleton]))
            yield Progress("Writing X3D", done / len(scene.figures))
        for rigid in scene.rigid_meshes:
            file.writelines(writer.rigid_mesh(rigid))
        file.write("</Scene>\n</X3D>\n")


def _value(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return _NOT_XML.sub("\ufffd", str(value))
    if value.dtype.kind != "f":
        return " ".join(map(str, value.ravel().tolist()))
    return " ".join(["%.9g"] * value.size) % tuple((value.astype(np.float64).ravel().round(6) + 0.0).tolist())


def _tag(kind: str, inside: Iterable[str] | None = None, /, **fields: Any) -> Lines:
    opening = "".join(f" {name}={quoteattr(_value(value))}" for name, value in fields.items())
    yield f"<{kind}{opening}{'/' if inside is None else ''}>\n"
    if inside is not None:
        yield from inside
        yield f"</{kind}>\n"


def _quoted(*texts: str) -> str:
    return " ".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)


def _axis_angles(rotations: Floats) -> Floats:
    rotations = rotations * np.where(rotations[..., :1] < 0, -1, 1)
    sines = np.linalg.norm(rotations[..., 1:], axis=-1, keepdims=True)
    axes = np.where(sines > 1e-9, normalise(rotations[..., 1:]), (0, 0, 1))
    return np.concatenate([axes, 2 * np.arctan2(sines, rotations[..., :1])], axis=-1)


def _face_list(corners: NDArray[Any], sizes: NDArray[Any]) -> NDArray[Any]:
    return np.insert(corners, np.cumsum(sizes), -1)


class _Writer:
    def __init__(self, scene: SampledScene) -> None:
        self._scene, self._name = scene, Names(_CLOCK)
        self._seconds = max(len(scene.frames) - 1, 1) / scene.fps
        self._keys = _value(scene.times / self._seconds)
        self._defined: dict[object, str] = {}
        self._wiring: list[str] = []

    def start(self) -> Lines:
        """The clock, and a view of the crowd."""
        yield from _tag("TimeSensor", DEF=_CLOCK, cycleInterval=f"{self._seconds:.9g}", loop="true")
        if spots := [figure.transforms[figure.shown, :3, 3] for figure in self._scene.figures]:
            low, high = (y_up_points(bound(np.vstack(spots), axis=0)) for bound in (np.min, np.max))
            middle, distance = (low + high) / 2 + (0, 1, 0), 1.2 * np.linalg.norm(high - low) + 4
            eye = middle + distance * np.array([0, np.sin(0.4), np.cos(0.4)])
            view = {"position": eye, "orientation": "1 0 0 -0.4", "centerOfRotation": middle}
            yield from _tag("Viewpoint", description="Crowd", **view)

    def figure(self, figure: SkinnedFigure, joints: Mapping[str, str]) -> Lines:
        name = self._name(figure.name)
        info = _quoted(f"name={figure.name}", *(f"{key}={value}" for key, value in figure.labels.items()))
        place = self._moving(name, split(y_up(figure.transforms)))
        body = self._body(name, figure, joints)
        humanoid = _tag("HAnimHumanoid", body, DEF=name, name=name, version="2.0", info=info, **place)
        yield from self._switched(name, figure.shown, humanoid)

    def rigid_mesh(self, rigid: RigidMesh) -> Lines:
        part, name = rigid.part, self._name(rigid.part.name)
        shapes = self._shapes(part, 0, "children", part.geometry, y_up_points(part.geometry.points))
        moved = _tag("Transform", shapes, DEF=name, **self._moving(name, split(y_up(rigid.transforms))))
        yield from self._switched(name, part.shown, moved)

    def _body(self, owner: str, figure: SkinnedFigure, joints: Mapping[str, str]) -> Lines:
        skeleton, plain = figure.skeleton, Names(*joints.values())
        names = [joints.get(bone) or plain(bone) for bone in skeleton.names]
        nodes = [self._name(f"{owner}_{name}") for name in names]
        centres = y_up_points(skeleton.rest[:, :3, 3])
        # An H-Anim joint has no axes of its own: it turns the skin about its centre.
        local = local_parts(y_up(figure.poses @ np.linalg.inv(skeleton.rest)), skeleton.parents, centres)
        geometries = [part.geometry for part in figure.parts]
        starts = np.cumsum([0, *(len(geometry.points) for geometry in geometries)])
        skins = [geometry.weights for geometry in geometries if geometry.weights]

        def joint(bone: int, **fields: Any) -> Lines:
            weights = np.concatenate([(each.amounts * (each.bones == bone)).sum(axis=1) for each in skins])
            if (moved := np.flatnonzero(weights)).size:
                fields |= {"skinCoordIndex": moved, "skinCoordWeight": np.minimum(weights[moved], 1)}
            translations, rotations, scales = (each[:, bone] for each in local)
            fields |= self._moving(nodes[bone], Transforms(translations - centres[bone], rotations, scales))
            inside = [line for child in np.flatnonzero(skeleton.parents == bone) for line in joint(child)]
            for part, start in zip(figure.parts, starts):
                inside += self._displacers(owner, part, start, bone)
            yield from _tag("HAnimJoint", inside, DEF=nodes[bone], name=names[bone], center=centres[bone], **fields)

        for root in np.flatnonzero(skeleton.parents < 0):
            yield from joint(root, containerField="skeleton")
        points = y_up_points(np.vstack([geometry.points for geometry in geometries]))
        yield from self._once(figure, f"{owner}_skin", "Coordinate", containerField="skinCoord", point=points)
        for part, start in zip(figure.parts, starts):
            yield from self._shapes(part, start, "skin", figure, points)
        for node in nodes:
            yield from _tag("HAnimJoint", USE=node, containerField="joints")

    def _displacers(self, owner: str, part: SkinPart, start: int, bone: int) -> Lines:
        """A displacer acts in its joint's space, so a shape goes on the bone that carries the most of it."""
        assert part.geometry.weights
        for (shape, offsets), values in zip(part.geometry.shapes.items(), part.shape_weights.T):
            moved = np.flatnonzero(np.abs(offsets).max(axis=1) > 1e-6)
            if moved.size and np.bincount(part.geometry.weights.bones[moved, 0]).argmax() == bone:
                node = self._name(f"{owner}_{shape}")
                displacements = y_up_points(offsets[moved])
                fields = {"coordIndex": moved + start, "displacements": displacements, "weight": values[:1]}
                yield from _tag("HAnimDisplacer", DEF=node, name=Names()(shape), containerField="displacers", **fields)
                if varies(values):
                    self._drive("ScalarInterpolator", node, "weight", self._keys, values)

    def _shapes(self, part: SkinPart, start: int, holder: str, owner: object, points: Floats) -> Lines:
        """Yield a Shape for each material. They share the points of their `owner`, a figure or a geometry."""
        geometry = part.geometry
        for slot in np.unique(geometry.slots).tolist():
            material, corners = part.materials[slot], np.flatnonzero(geometry.corner_slots == slot)
            sizes = geometry.sizes[geometry.slots == slot]
            fields = {"coordIndex": _face_list(geometry.corners[corners] + start, sizes), "creaseAngle": _CREASE}
            inside = list(self._once(owner, f"{part.name}_points", "Coordinate", point=points))
            if material.texture and geometry.uvs is not None:
                uvs, indices = np.unique(geometry.uvs[corners], axis=0, return_inverse=True)
                fields["texCoordIndex"] = _face_list(indices.ravel(), sizes)
                inside += _tag("TextureCoordinate", point=uvs)
            faces = _tag("IndexedFaceSet", inside, solid="false", convex=str(sizes.max() <= 3).lower(), **fields)
            appearance = self._once(material, material.name, "Appearance", self._appearance(material))
            yield from _tag("Shape", [*appearance, *faces], containerField=holder)

    def _appearance(self, material: Material) -> Lines:
        colour = np.ones(3) if material.texture else _srgb(np.array(material.colour))
        yield from _tag("Material", diffuseColor=colour, transparency=np.array([1.0 - material.alpha]))
        if texture := material.texture:
            url = _quoted(f"data:image/{texture.kind};base64,{base64.b64encode(texture.data).decode()}")
            yield from self._once(texture, texture.name, "ImageTexture", url=url)

    def _once(self, key: object, name: str, kind: str, inside: Lines | None = None, /, **fields: Any) -> Lines:
        if key in self._defined:
            return _tag(kind, USE=self._defined[key])
        self._defined[key] = self._name(name)
        return _tag(kind, inside, DEF=self._defined[key], **fields)

    def _moving(self, node: str, parts: Transforms) -> dict[str, Floats]:
        """Animate a node, and return its fields on the first frame."""
        curves = {"translation": parts.translations, "rotation": _axis_angles(parts.rotations), "scale": parts.scales}
        for (field, values), source in zip(curves.items(), parts):
            if varies(source):
                kind = "OrientationInterpolator" if field == "rotation" else "PositionInterpolator"
                self._drive(kind, node, field, self._keys, values)
        return {field: values[0] for field, values in curves.items()}

    def _switched(self, name: str, shown: Flags, inside: Lines) -> Lines:
        """Yield what is inside, switched off while it is absent, and then its interpolators and routes."""
        if not shown.all():
            switch, choices = self._name(f"{name}_present"), shown[changes(shown)].astype(int) - 1
            keys = np.append(switch_times(shown, self._scene.fps) / self._seconds, 1)
            self._drive("IntegerSequencer", switch, "whichChoice", _value(keys), np.append(choices, choices[-1]))
            inside = _tag("Switch", inside, DEF=switch, whichChoice=choices[0])
        yield from inside
        yield from self._wiring
        self._wiring.clear()

    def _drive(self, kind: str, node: str, field: str, keys: str, values: NDArray[Any]) -> None:
        name = self._name(f"{node}_{field}")
        self._wiring += _tag(kind, DEF=name, key=keys, keyValue=values)
        for source, sent, target, taken in ((_CLOCK, "fraction", name, "fraction"), (name, "value", node, field)):
            ends = {"fromNode": source, "fromField": f"{sent}_changed", "toNode": target, "toField": f"set_{taken}"}
            self._wiring += _tag("ROUTE", **ends)


def _srgb(colour: Floats) -> Floats:
    """Convert a linear colour to sRGB, as X3D's are."""
    return np.where(colour < 0.0031308, 12.92 * colour, 1.055 * colour ** (1 / 2.4) - 0.055)
