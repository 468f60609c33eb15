"""What a bake makes of a shot."""

from dataclasses import dataclass

from .settings import Control, Setting, declare

ACTIONS, INSTANCES, AUTO = "actions", "instances", "auto"
MODES = (
    (ACTIONS, "Actions", "Each person is an armature with an action"),
    (INSTANCES, "Instances", "Geometry Nodes plays posed meshes, for large crowds"),
    (AUTO, "Automatic", "Armatures for those who are largest on camera, and instances for the rest"),
)


@dataclass(frozen=True)
class Output:
    mode: str = declare(
        Setting("choice", ACTIONS, label="Output", prop="output_mode", choices=MODES, noun="output mode", always=True),
        "Rigs with actions, instances, or rigs for only those who are largest on camera.",
        Control("What a bake makes"),
    )
    rigs: int = declare(
        Setting("whole", 50, "count", prop="output_rigs"),
        "The most rigs that `auto` gives.",
        Control("The most rigs that Automatic gives"),
    )
    promote: tuple[int, ...] = ()  # agents who get a rig in any mode
    poses: int = declare(
        Setting("whole", 400, (8, 2000), prop="output_poses"), "The most posed meshes that instances have of each body."
    )
    tolerance: float = declare(
        Setting("number", 0.005, (0, 0.1), "m"),
        "Metres by which leaving out keys may move the skin. 0 keys every frame.",
        Control(
            "How far leaving out keys may move the skin, in metres. Feet stay planted. 0 keys every frame",
            options={"precision": 3, "step": 0.1},
        ),
    )
    detail: float = declare(
        Setting("number", 0.08, (0, 1), label="Detail From"),
        "The share of the picture's height from which fingers and faces move. 0: always.",
        Control(
            "Fingers and faces move only on agents that at some time fill this share of the picture's height. "
            "0: on all",
            options={"step": 1},
        ),
    )
