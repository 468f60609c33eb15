"""A BVH file for each agent: metres, Y up, and in the world's space."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.progress import Progress, Steps
from ..maths.matrices import changes, join, local_parts, split, y_up, y_up_points
from .naming import Names
from .scene_data import SampledScene, SkinnedFigure

_VERSION = 1
_RIGID = 1e-5  # metres; a joint that strays further from its offset gets position channels


def write_bvh(scene: SampledScene, path: Path, alone: bool) -> Steps[None]:
    """Write OUT_0007.bvh for agent 7 and the list OUT.bvh.json, or only OUT.bvh for one `alone`: metres, Y up."""
    listed, seen = [], Counter[int | None]()
    for done, figure in enumerate(scene.figures, 1):
        seen[figure.agent] += 1  # a rig that the animator has duplicated keeps its id
        copy = f"-{seen[figure.agent]}" if seen[figure.agent] > 1 else ""
        file = path.with_stem(path.stem + ("" if alone else f"_{figure.agent:04}") + copy)
        with file.open("w", encoding="ascii", newline="\n") as stream:
            stream.writelines(f"{line}\n" for line in _lines(figure, scene.fps))
        edges = [*changes(figure.shown).tolist(), len(scene.frames)]
        spans = [[scene.frames[a], scene.frames[b - 1]] for a, b in pairwise(edges) if figure.shown[a]]
        listed.append({"file": file.name, "id": figure.agent, "group": figure.group, "present": spans})
        yield Progress("Writing BVH", done / len(scene.figures))
    if not alone:
        index = {"version": _VERSION, "frames": [scene.frames[0], scene.frames[-1]], "fps": scene.fps, "agents": listed}
        path.with_name(f"{path.name}.json").write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")


def _lines(figure: SkinnedFigure, fps: float) -> Iterator[str]:
    skeleton, size = figure.skeleton, np.abs(split(figure.transforms).scales).mean(axis=1).max()
    names, parents = list(skeleton.names), skeleton.parents
    heads = y_up_points(skeleton.rest[:, :3, 3]) * size
    tips = y_up_points(skeleton.rest[:, :3, 1] * skeleton.lengths[:, None]) * size
    world = figure.transforms[:, None] @ figure.poses
    # A BVH joint has no scale, and no rotation at rest.
    world = y_up(join(world[..., :3, 3], split(world @ np.linalg.inv(skeleton.rest)).rotations, np.ones(3)))
    if (parents < 0).sum() > 1:  # readers take one root only
        names, parents = ["root", *names], np.append(-1, parents + 1)
        heads, tips = np.insert(heads, 0, 0, axis=0), np.insert(tips, 0, 0, axis=0)
        world = np.concatenate([y_up(join(*split(figure.transforms)[:2], np.ones(3)))[:, None], world], axis=1)
    translations, rotations, _ = local_parts(world, parents)
    angles = _zxy_degrees(join(translations, rotations, np.ones(3)))
    # Readers either add the root's position to its offset or take it in its place, so the offset is zero.
    offsets = np.where(parents[:, None] < 0, 0, heads - heads[parents])
    name, columns = Names(), []

    def joint(bone: int, indent: str) -> Iterator[str]:
        is_free = parents[bone] < 0 or np.abs(translations[:, bone] - offsets[bone]).max() > _RIGID
        columns.extend([translations[:, bone], angles[:, bone]] if is_free else [angles[:, bone]])
        channels = "6 Xposition Yposition Zposition" if is_free else "3"
        yield f"{indent}{'JOINT' if indent else 'ROOT'} {name(names[bone])}\n{indent}{{"
        yield f"{indent}\tOFFSET {_row(offsets[bone])}\n{indent}\tCHANNELS {channels} Zrotation Xrotation Yrotation"
        for child in np.flatnonzero(parents == bone):
            yield from joint(child, indent + "\t")
        if bone not in parents:
            yield f"{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET {_row(tips[bone])}\n{indent}\t}}"
        yield f"{indent}}}"

    yield "HIERARCHY"
    yield from joint(0, "")
    yield f"MOTION\nFrames: {len(world)}\nFrame Time: {1 / fps:.8f}"
    yield from map(_row, np.hstack(columns))


def _row(values: Floats) -> str:
    return " ".join(["%.5f"] * len(values)) % tuple((values.round(5) + 0.0).tolist())


def _zxy_degrees(matrices: Floats) -> Floats:
    """Return Euler angles with no jumps from frame to frame, so that readers can interpolate them."""
    z = np.arctan2(-matrices[..., 0, 1], matrices[..., 1, 1])
    # The other two are read from what remains after the angle about Z, which holds in gimbal lock too.
    cosine, sine = np.cos(z)[..., None], np.sin(z)[..., None]
    first = cosine * matrices[..., 0, :3] + sine * matrices[..., 1, :3]
    second = cosine * matrices[..., 1, :3] - sine * matrices[..., 0, :3]
    x, y = np.arctan2(matrices[..., 2, 1], second[..., 1]), np.arctan2(first[..., 2], first[..., 0])
    angles, twins = np.stack([z, x, y], axis=-1), np.stack([z + np.pi, np.pi - x, y + np.pi], axis=-1)
    for frame in range(1, len(angles)):
        own, twin = ((each[frame] - angles[frame - 1] + np.pi) % (2 * np.pi) - np.pi for each in (angles, twins))
        is_nearer = np.abs(twin).sum(axis=-1, keepdims=True) < np.abs(own).sum(axis=-1, keepdims=True)
        angles[frame] = angles[frame - 1] + np.where(is_nearer, twin, own)
    return np.degrees(angles)
