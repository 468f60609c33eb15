"""What the shot needs of the scene besides its triangles. All is in metres, in Blender's world axes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...base.arrays import Flags, Floats
from .camera_view import View


class Curve(NamedTuple):
    points: Floats  # (n, 3)
    loop: bool


class Patch(NamedTuple):
    corners: Floats  # (triangles, 3, 3)
    weights: Floats  # (triangles, 3), from 0 to 1


@dataclass(frozen=True)
class ObjectTrack:
    """An upright box or post over time. Arrays have a row for each of `times`, and hold their ends beyond them."""

    name: str  # the scene object's, or that of a thing that the shot makes
    times: Floats  # seconds from the first frame
    centres: Floats  # (n, 3): the middle of the underside
    yaws: Floats  # radians, never wrapped
    sizes: Floats  # (n, 3): whole length (along the yaw), width and height
    present: Flags
    round: bool = False
    solid: bool = True  # False for what has no mesh, or is in the set's triangles already
    pivot: tuple[float, float] = (0.0, 0.0)  # the object's origin, along and across from the centre
    foreseen: "ObjectTrack | None" = None  # the same, and on for as long as people look ahead from the last of `times`


class Drift(NamedTuple):
    """An object that stays in the set, as on the first frame, though it moves, appears or vanishes."""

    name: str  # as in the soup's `names`
    corners: Floats  # (triangles, 3, 3), in its own space
    times: Floats  # seconds from the first frame
    matrices: Floats  # (times or 1, 4, 4): to the world, in metres
    shown: Flags  # (times or 1,)


@dataclass(frozen=True)
class Scenery:
    """Shapes are by the name of the shot's place."""

    curves: Mapping[str, Curve] = field(default_factory=dict)
    vertices: Mapping[str, Floats] = field(default_factory=dict)
    patches: Mapping[str, Patch] = field(default_factory=dict)
    tracks: tuple[ObjectTrack, ...] = ()  # of the objects that the shot names, and of all others that move
    knobs: Mapping[str, Floats] = field(default_factory=dict)  # by the name of the shot's door
    markers: Mapping[str, int] = field(default_factory=dict)  # the frame of each of the timeline's
    camera: ObjectTrack | None = None
    view: View | None = None  # of that camera
    # By (owner, data path): seconds from the first frame, and the value at each.
    properties: Mapping[tuple[str, str], tuple[Floats, Floats]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()  # of what was missing, left out or doubtful when the set was read
    drifts: tuple[Drift, ...] = ()
    see_through: Flags | None = None  # for each of the soup's triangles, if any is: glass, netting and the like
    dressing: Floats | None = None  # (n, 2, 3): the bounds of furniture that is left out, and may still be sat on
