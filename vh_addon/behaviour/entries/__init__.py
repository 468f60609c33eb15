"""The built-in vocabulary. Entries need numpy alone, so that checking a shot stays quick."""

from . import (
    actions,
    clips,
    conditions,
    controllers,
    cues,
    dodging,
    flocking,
    paths,
    patterns,
    predicates,
    reactions,
    scene,
    speech,
    steering,
    strategies,
)

__all__ = [
    "actions",
    "clips",
    "conditions",
    "controllers",
    "cues",
    "dodging",
    "flocking",
    "paths",
    "patterns",
    "predicates",
    "reactions",
    "scene",
    "speech",
    "steering",
    "strategies",
]
