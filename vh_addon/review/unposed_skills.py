"""Skills that a plug-in asks for, and that nothing poses."""

from collections.abc import Iterator

from ..animation.skills.context import LAYERS
from ..behaviour.registry import entries, uses_plug_ins
from ..shot.clock import STEP
from ..take.holds import HAND_SKILLS
from ..take.model import Incident, Take
from .findings import who


def unposed_skills(take: Take) -> Iterator[Incident]:
    """Yield the first use of each."""
    if not uses_plug_ins(take.shot):
        return
    # The gait poses those of the built-in entries that have no pose of their own.
    known = {"halt", *LAYERS, *HAND_SKILLS, *(name for name, each in entries("operation").items() if each.is_built_in)}
    for agent, gestures in take.gestures.items():
        for gesture in (each for each in gestures if each.skill not in known):
            known.add(gesture.skill)
            remedy = f"Give `gestures.perform` one of {', '.join(sorted(LAYERS))}."
            message = f"{who(take, agent)} performs '{gesture.skill}', which has no pose, so nothing shows. {remedy}"
            yield Incident("unposed", agent, max(round(gesture.start / STEP), 0), message)
