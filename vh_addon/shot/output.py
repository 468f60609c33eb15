"""What a bake makes of a shot."""

from dataclasses import dataclass

ACTIONS, INSTANCES, AUTO = MODES = "actions", "instances", "auto"
TOLERANCES, DETAILS = (0, 0.1), (0, 1)


@dataclass(frozen=True)
class Output:
    mode: str = ACTIONS  # a group may have its own
    rigs: int = 50  # the most that `auto` gives
    promote: tuple[int, ...] = ()  # agents who get a rig in any mode
    poses: int = 400  # the most that instances have of each body
    tolerance: float = 0.005  # metres by which leaving out keys may move the skin
    detail: float = 0.08  # the share of the picture's height from which a body has moving fingers and a face
