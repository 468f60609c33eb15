"""An eye: the white, an iris that turns with its bone, and a lid that closes over both with another."""

import numpy as np

from .mesh import LoftMesh, circle
from .palettes import EYES, SKIN, WHITES
from .skeleton import EYE, ON_HEAD, Floats

_RADIUS = 0.021
_LID_EDGE, _LASH = 25.0, 6.0  # degrees above level, and wide


def _cap(mesh: LoftMesh, radius: float, splay: float, spans: Floats, sides: int, joint: str, part: int) -> None:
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


def add_eye(mesh: LoftMesh, fine: bool) -> None:
    (head,) = ON_HEAD
    _cap(mesh, _RADIUS, 20, np.linspace(62, 0, 6 if fine else 3)[:-1], 20 if fine else 10, head, WHITES)
    # The white shows more on its outer side, so an iris that looked straight ahead would seem to squint.
    iris = np.array([28.0, 14.0] if fine else [28.0])
    _cap(mesh, _RADIUS + (0.0002 if fine else 0.0007), 15, iris, 20 if fine else 10, "l_eyeball_joint", EYES)
    _lid(mesh, _RADIUS + (0.0008 if fine else 0.0018), 8 if fine else 4)
