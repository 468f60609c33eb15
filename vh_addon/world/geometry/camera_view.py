"""What the scene's camera has in its picture. Nothing here knows what hides what."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints

_NEAREST = 1e-3  # in the projection's depth
_GIRTH = 0.25  # of a body's height, to each side, with its arms and its stride


@dataclass(frozen=True)
class View:
    """Arrays have a row for each of `times`, which holds until the next, so that a cut stays a cut."""

    times: Floats  # seconds from the first frame
    eyes: Floats  # (n, 3), in Blender's axes
    projections: Floats  # (n, 4, 4): from metres in Blender's axes to a picture that runs from -1 to 1

    def rows(self, times: Floats | float) -> Ints:
        """Return the row that holds at each time, in seconds from the first frame."""
        return np.asarray(np.searchsorted(self.times, np.add(times, 1e-6), "right") - 1).clip(0, len(self.times) - 1)

    def eyes_for(self, rows: Ints, points: Floats) -> Floats:
        """Return where rays to (…, 3) points in Blender's axes start: at the eye, or beside it if orthographic."""
        eyes, matrices = self.eyes[rows], self.projections[rows]
        forward = matrices[..., 2, :3] / np.linalg.norm(matrices[..., 2, :3], axis=-1, keepdims=True)
        beside = points - forward * ((points - eyes) * forward).sum(axis=-1, keepdims=True)
        return np.where(matrices[..., 3, :3].any(axis=-1, keepdims=True), eyes, beside)

    def sizes(self, times: Floats | float, feet: Floats, heights: Floats | float = 1.8) -> Floats:
        """Return the fraction of the picture's height that upright bodies at (…, 3) in Blender's axes fill, or 0."""
        matrices, heights = self.projections[self.rows(times)], np.asarray(heights, np.float64)
        middles = feet + np.multiply.outer(heights / 2, (0, 0, 1))
        projected = np.einsum("...ij,...j->...i", matrices[..., :3], middles) + matrices[..., 3]
        x, y, z, depth = np.moveaxis(projected, -1, 0)
        inside = np.abs(depth) >= 0
        for plane, side in ((axis, side) for axis in range(3) for side in (-1, 1)):
            normal = matrices[..., 3, :3] + side * matrices[..., plane, :3]
            reach = heights * (np.abs(normal[..., 2]) / 2 + _GIRTH * np.hypot(normal[..., 0], normal[..., 1]))
            inside &= depth + side * (x, y, z)[plane] + reach > 0
        zoom = np.linalg.norm(matrices[..., 1, :3], axis=-1)
        return np.where(inside, np.minimum(heights * zoom / (2 * np.maximum(depth, _NEAREST)), 1), 0)
