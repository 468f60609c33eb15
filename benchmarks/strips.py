"""Strips of poses on the mannequin, drawn without Blender, so that ours and a recording differ only in motion."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.base.arrays import Floats, Ints
from vh_addon.character.mannequin import PALETTES, PARTS
from vh_addon.maths.rotations import from_euler, inverse, normalise, to_matrices

_FINER = 2  # drawn so much larger, and then reduced
_TALL = 2.25  # metres that a picture shows
_LIGHT = normalise(np.array([-0.4, -0.7, 0.6]))
_PAPER, _FLOOR, _INK = (244, 243, 240), (205, 203, 198), (40, 40, 40)
_COLOURS = np.array([PALETTES[part][{"skin": 1, "top": 6, "trousers": 1}.get(part, 0)] for part in PARTS])


@cache
def _quads(build: str) -> tuple[Ints, Floats]:
    figure = mannequin_rig(build)[0]
    return np.array([(*face, face[-1])[:4] for face in figure.faces]), _COLOURS[figure.face_parts]


def picture(skins: Sequence[Floats], yaw: float, size: tuple[int, int], floor: float, build: str) -> Image.Image:
    """Draw some people's (points, 3) skins. At a `yaw` of 0 degrees they are seen from -Y, and at 90 from +X."""
    (width, height), (quads, colours) = np.multiply(size, _FINER), _quads(build)
    middle = np.append(np.median(np.concatenate(skins)[:, :2], axis=0), floor)
    view = to_matrices(inverse(from_euler(-0.14, 0, np.radians(yaw))))
    corners = np.concatenate([((skin - middle) @ view.T)[quads] for skin in skins])
    normals = normalise(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
    lit = np.tile(colours, (len(skins), 1)) * (0.35 + 0.75 * np.maximum(normals @ _LIGHT, 0))[:, None]
    shades = (255 * np.minimum(lit, 1) ** (1 / 2.2)).astype(int).tolist()
    flat = (corners[..., [0, 2]] * (1, -1) * height / _TALL + (width / 2, 0.93 * height)).reshape(-1, 8).tolist()
    image = Image.new("RGB", (width, height), _PAPER)
    pen, facing = ImageDraw.Draw(image), np.flatnonzero(normals[:, 1] < 0.1)
    pen.rectangle((0, 0.895 * height, width, height), _FLOOR)
    for face in facing[np.argsort(-corners[facing, :, 1].mean(axis=1))].tolist():
        pen.polygon(flat[face], tuple(shades[face]))
    return image.reduce(_FINER)


def strip(
    label: str, *skins: Floats, yaw: float = 60, size: tuple[int, int] = (150, 280), floor: float | None = None,
    build: str = "average",
) -> Image.Image:  # fmt: skip
    """Draw a row of pictures of one or more people's (frames, points, 3) skins, each centred on them."""
    floor = float(np.median(skins[0][..., 2].min(axis=1))) if floor is None else floor
    row = Image.new("RGB", (size[0] * len(skins[0]), size[1]))
    for number, moment in enumerate(zip(*skins)):
        row.paste(picture(moment, yaw, size, floor, build), (number * size[0], 0))
    ImageDraw.Draw(row).text((4, 2), label, _INK, font_size=14)
    return row


def sheet(strips: Sequence[Image.Image]) -> Image.Image:
    """Stack strips, from the top."""
    page = Image.new("RGB", (max(each.width for each in strips), sum(each.height for each in strips)), _PAPER)
    for each, top in zip(strips, np.cumsum([0, *(each.height for each in strips)]).tolist()):
        page.paste(each, (0, top))
    return page
