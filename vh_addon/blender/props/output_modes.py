"""The sidebar's choice between rigs and instances, to and from a shot's `output`."""

import re
from typing import Any

from ...shot.output import Output
from ...shotfile.writing import Document, given_only

MODE_ITEMS = [
    ("ACTIONS", "Actions", "Each person is an armature with an action"),
    ("INSTANCES", "Instances", "Geometry Nodes plays posed meshes, for large crowds"),
    ("AUTO", "Automatic", "Armatures for those who are largest on camera, and instances for the rest"),
]
GROUP_MODE_ITEMS = [("SHOT", "As the Shot", "What the Shot panel says"), *MODE_ITEMS]


def modes_document(settings: Any) -> Document:
    ids = re.findall(r"[^\s,;]+", settings.output_promote)
    return given_only(
        {
            "mode": settings.output_mode.lower(),
            "rigs": None if settings.output_rigs == Output.rigs else settings.output_rigs,
            "promote": [int(each) if each.isdecimal() and len(each) < 20 else each for each in ids],
            "poses": None if settings.output_poses == Output.poses else settings.output_poses,
        }
    )


def import_modes(settings: Any, output: Output) -> None:
    settings.output_mode, settings.output_rigs, settings.output_poses = output.mode.upper(), output.rigs, output.poses
    settings.output_promote = ", ".join(map(str, output.promote))
