"""Eyes, brows, ears, nose and mouth: small closed pieces set onto the head."""

import numpy as np

from ..face.tissue import MOUTH_X, MOUTH_Z, STILL, Warp
from .builds import Build
from .mesh import LoftMesh, around, circle
from .palettes import EYES, HAIR, LIPS, SKIN, WHITES
from .skeleton import EYE, ON_HEAD, Floats

_EYE_RADIUS = 0.021
_LID_EDGE, _LASH = 25.0, 6.0  # degrees above level, and wide


def _eye_cap(mesh: LoftMesh, radius: float, splay: float, spans: Floats, sides: int, joint: str, part: int) -> None:
    """Part of the ball, `splay` degrees out from straight ahead, with a ring at each of `spans`."""
    sin, cos, angles = np.sin(np.radians(splay)), np.cos(np.radians(splay)), circle(sides)
    axis = np.array([sin, -cos, 0])
    out = np.outer(np.sin(angles), (cos, sin, 0)) - np.outer(np.cos(angles), (0, 0, 1))
    rings = [EYE + radius * (np.cos(span) * axis + np.sin(span) * out) for span in np.radians(spans)]
    mesh.shell(EYE + 0.2 * radius * axis, rings, EYE + radius * axis, {joint: 1.0}, part)


def _lid(mesh: LoftMesh, radius: float, steps: int) -> None:
    def arc(azimuth: float, rises: Floats) -> Floats:
        sin, cos = np.sin(azimuth), np.cos(azimuth)
        return EYE + radius * np.column_stack([np.full(len(rises), sin), -cos * np.cos(rises), cos * np.sin(rises)])

    rises = np.radians(_LID_EDGE + np.append(np.linspace(92, _LASH, steps), 0))
    rings = [arc(azimuth, rises) for azimuth in np.radians(np.linspace(-32, 64, steps + 1))]
    first = len(mesh.faces) + len(rises)
    start, end = (arc(azimuth, rises[steps // 2 :])[0] for azimuth in np.radians([-60, 90]))
    mesh.shell(start, rings, end, {"l_eyelid_joint": 1.0}, SKIN)
    for face in range(first + steps - 1, len(mesh.faces), len(rises)):
        mesh.parts[face] = mesh.parts[face + 1] = EYES


def _eye(mesh: LoftMesh, fine: bool) -> None:
    """The white, an iris that turns with its bone, and a lid that closes over both with another."""
    _eye_cap(mesh, _EYE_RADIUS, 20, np.linspace(62, 0, 6 if fine else 3)[:-1], 20 if fine else 10, "skullbase", WHITES)
    # The white shows more on its outer side, so an iris that looked straight ahead would seem to squint.
    iris = np.array([28.0, 14.0] if fine else [28.0])
    _eye_cap(mesh, _EYE_RADIUS + (0.0002 if fine else 0.0007), 15, iris, 20 if fine else 10, "l_eyeball_joint", EYES)
    _lid(mesh, _EYE_RADIUS + (0.0008 if fine else 0.0018), 8 if fine else 4)


def _on_skin(skin: Floats, outline: Floats, proud: Floats | float) -> Floats:
    """Project (x, z) points onto the front of the head, so features sit on every build's face."""
    a, u, v = skin[:, 0], skin[:, 1] - skin[:, 0], skin[:, 2] - skin[:, 0]
    dx, dz = outline[:, :1] - a[:, 0], outline[:, 1:] - a[:, 2]
    area = u[:, 0] * v[:, 2] - u[:, 2] * v[:, 0]
    area = np.where(np.abs(area) < 1e-12, 1e-12, area)
    s, t = (dx * v[:, 2] - dz * v[:, 0]) / area, (dz * u[:, 0] - dx * u[:, 2]) / area
    hit = (s > -1e-9) & (t > -1e-9) & (s + t < 1 + 1e-9)
    y = np.where(hit, a[:, 1] + s * u[:, 1] + t * v[:, 1], np.inf).min(axis=1)
    return np.column_stack([outline[:, 0], y - proud, outline[:, 1]])


def _stroke(mesh: LoftMesh, skin: Floats, line: Floats, part: int) -> None:
    """A raised line across the face through (x, z, half thickness) points, in order of rising x."""
    x, z, thick = line.T
    edges = [
        _on_skin(skin, np.column_stack([x, z + rise * thick]), proud)
        for rise, proud in ((1, 0.0013), (-1, 0.0013), (0, -0.003))
    ]
    rings = list(np.stack(edges, axis=1))
    mesh.shell(rings[0][0], rings[1:-1], rings[-1][0], ON_HEAD, part)


def _ear(mesh: LoftMesh, build: Build) -> None:
    x, angles = build.vary(0.085, -0.002, 0.003), circle(8)
    back, up = np.cos(angles), np.sin(angles)
    # The rim stands further out at the back, so the ear shows from the front.
    out = x + 0.006 + 0.009 * back + 0.003 * up
    rim = np.column_stack([out, 0.005 + 0.013 * back + 0.002 * up, 1.609 + 0.021 * up])
    mesh.shell((x - 0.025, 0.012, 1.607), [rim], (x + 0.009, 0.002, 1.609), ON_HEAD, SKIN)


def _nose(mesh: LoftMesh, skin: Floats, build: Build, warp: Warp) -> None:
    size = build.vary(1.0, -0.16, 0.08)
    centre = np.array([(0, 1.594)])
    centre += 0.5 * warp.at(*centre.T)[:, ::2]  # cartilage yields less than skin
    x, z = around([0, 0.012, 0.017, 0.010, 0], -1), around([-0.012, -0.009, 0.001, 0.017, 0.031])
    outline = size * np.column_stack([x, z])
    root = _on_skin(skin, centre + outline, -0.002)
    ridge = _on_skin(skin, centre + outline * (0.68, 0.55), 0.0)
    ridge[:, 1] -= size * around([0.013, 0.012, 0.012, 0.010, 0.009])
    mesh.shell(_on_skin(skin, centre, -0.01), [root, ridge], _on_skin(skin, centre, 0.019 * size), ON_HEAD, SKIN)


def _mouth(mesh: LoftMesh, skin: Floats, build: Build, warp: Warp, fine: bool) -> None:
    """From top to bottom: the upper lip, the teeth, the dark between, and the lower lip."""
    along = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 17) if fine else np.linspace(-1.1, 1.1, 7))
    along /= along[-1]
    line = np.column_stack([MOUTH_X * along, MOUTH_Z + 0.0055 * along**2])
    upper, lower = (line + _smoothed(warp, line[:, 0], MOUTH_Z + side) for side in (1e-6, -1e-6))
    gap = np.maximum(upper[:, 1] - lower[:, 1], 0)
    lower[:, 1] = upper[:, 1] - gap
    # Lips keep their volume, so they thicken and stand out as the mouth narrows.
    plump = build.vary(1.0, 0.25) * np.sqrt(1 - along**2) * MOUTH_X / upper[-1, 0]
    parting, teeth = 0.0008 * np.sqrt(1 - along**2), np.minimum(0.45 * gap, 0.0045)
    rows: list[tuple[Floats, Floats, Floats | float, int]] = [
        (upper, parting + 0.0028 * plump, 0.0004, LIPS),
        (upper, parting, 0.0012 + 0.0016 * plump, WHITES),
        (upper, parting - teeth, 0.0012 + 0.001 * plump, EYES),
        (lower, -parting, 0.0012 + 0.0016 * plump, LIPS),
        (lower, -parting - 0.0038 * plump, 0.0004, SKIN),
        ((upper + lower) / 2, 0 * plump, -0.008, SKIN),
    ]
    edges = [_on_skin(skin, edge + np.outer(rise, (0, 1)), proud) for edge, rise, proud, _ in rows]
    rings, first = list(np.stack(edges, axis=1)), len(mesh.faces)
    mesh.shell(rings[0][1], rings[1:-1], rings[-1][1], ON_HEAD, LIPS)
    parts = [part for *_, part in rows]
    mesh.parts[first:] = [*parts[-2::-1], parts[-1], *parts * (len(rings) - 2)]


def _smoothed(warp: Warp, x: Floats, z: float) -> Floats:
    """Offsets in x and z along a lip, as one curve, so that the skin's grid does not show."""
    across = np.linspace(-MOUTH_X, MOUTH_X, 9)
    offsets = warp.at(across, np.full(len(across), z))[:, ::2]
    weights = np.where(np.abs(across) < MOUTH_X, 1, 1e3)  # both lips must reach the corners
    fit = np.polyfit(across / MOUTH_X, offsets, 4, w=weights)
    return np.vander(x / MOUTH_X, len(fit)) @ fit


def add_face(mesh: LoftMesh, build: Build, skin: Floats, warp: Warp | None) -> None:
    """`skin` is the front of the head as a (triangles, 3, 3) array. A face that can move is made finer."""
    fine, warp = warp is not None, warp or STILL
    brow = np.array([(0.018, 1.649, 0), (0.022, 1.651, 1), (0.035, 1.653, 1), (0.046, 1.651, 1), (0.055, 1.646, 0)])
    brow[:, :2] += warp.at(brow[:, 0], brow[:, 1])[:, ::2]
    with mesh.mirrored():
        _eye(mesh, fine)
        _stroke(mesh, skin, brow * (1, 1, build.vary(0.0034, -0.0011)), HAIR)
        _ear(mesh, build)
    _nose(mesh, skin, build, warp)
    _mouth(mesh, skin, build, warp, fine)
