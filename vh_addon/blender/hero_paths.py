"""Whether each hero's rig still walks the path that the crowd goes round."""

import json
from collections.abc import Iterator, Mapping

import bpy
import numpy as np

from ..arrays import Floats
from ..crowd.take import Incident, Take
from ..shot.notes import Member
from .heroes import PATH

_EVERY, _STRAYED = 3, 0.25  # frames and metres


def _path_of(take: Take, agent: int) -> Floats:
    """Rows of (frame, x, y) for when it is present, some frames apart."""
    rows = np.column_stack([take.shot.frame_range, take.path(agent)[0][:, :2]])[take.presence(agent)]
    return np.concatenate([rows[:-1:_EVERY], rows[-1:]])


def written_path(take: Take, agent: int) -> str:
    return json.dumps(_path_of(take, agent).round(3).tolist(), separators=(",", ":"))


def _read_path(armature: bpy.types.Object) -> Floats:
    try:
        return np.array(json.loads(armature[PATH]), float).reshape(-1, 3)
    except (KeyError, ValueError, TypeError):  # the animator has removed or changed it
        return np.empty((0, 3))


def strayed_heroes(take: Take, heroes: Mapping[Member, bpy.types.Object]) -> Iterator[Incident]:
    """Before its first key and after its last, a rig stands."""
    for member, armature in heroes.items():
        then, agent = _read_path(armature), take.shot.id_of(member)
        if agent is None or not len(then) or not len(now := _path_of(take, agent)):
            continue
        apart = np.hypot(*(np.interp(now[:, 0], then[:, 0], then[:, axis]) - now[:, axis] for axis in (1, 2)))
        if apart.max() > _STRAYED:
            frame = int(now[(apart > _STRAYED).argmax(), 0])
            sentence = (
                f"The hero {member} keeps its keys, but its path in the crowd has changed, by up to "
                f"{apart.max():.1f} m from frame {frame}, so people may walk through it. Change its note to `remove` "
                "to have them avoid the rig, or delete the rig to have it baked anew."
            )
            yield Incident("note", agent, take.step_of(frame), sentence)
