"""Guessing roles from the names of a character's own actions."""

import re

from ...shot.model import Clip

_ROLE_OF = {
    **dict.fromkeys(("idle", "idling", "survey"), "idle"),
    **dict.fromkeys(("walk", "walking"), "walk"),
    **dict.fromkeys(("jog", "jogging"), "jog"),
    **dict.fromkeys(("run", "running"), "run"),
    **dict.fromkeys(("sprint", "sprinting"), "sprint"),
}
# Any other word, as in "Sitting_Idle" or "Walk_Backwards", means a clip that plain walking about should not play.
_HARMLESS = {
    "loop",
    "cycle",
    "fwd",
    "forward",
    "forwards",
    "normal",
    "action",
    "anim",
    "root",
    "rm",
    "in",
    "place",
    "inplace",
    "armature",
}


def guess_role(name: str) -> str | None:
    last = name.rsplit("|", 1)[-1]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", last)]
    telling = [word for word in words if len(word) > 1 and word not in _HARMLESS]
    return _ROLE_OF.get(telling[0]) if len(telling) == 1 else None


def clips_by_name(names: list[str], origin: str) -> list[Clip]:
    return [Clip(role, action=name, origin=origin) for name in names if (role := guess_role(name))]
