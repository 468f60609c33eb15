"""Guessing roles from the names of a character's own actions."""

import re

from ...shot.model import Clip

_ROLE_OF = {"idling": "idle", "walking": "walk", "jogging": "jog", "running": "run", "sprinting": "sprint"}
_ROLE_OF |= {role: role for role in _ROLE_OF.values()} | {"survey": "idle"}
# Any other word, as in "Sitting_Idle" or "Walk_Backwards", means a clip that plain walking about should not play.
_HARMLESS = re.compile("loop|cycle|fwd|forwards?|normal|action|anim|root|rm|in|place|inplace|armature")


def guess_role(name: str) -> str | None:
    """Return the role that an action's name plainly means, if any."""
    last = name.rsplit("|", 1)[-1]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", last)]
    telling = [word for word in words if len(word) > 1 and not _HARMLESS.fullmatch(word)]
    return _ROLE_OF.get(telling[0]) if len(telling) == 1 else None


def clips_by_name(names: list[str], origin: str) -> list[Clip]:
    """Return a clip for each action whose name gives its role."""
    return [Clip(role, action=name, origin=origin) for name in names if (role := guess_role(name))]
