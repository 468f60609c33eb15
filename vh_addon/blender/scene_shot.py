"""A scene that was set up in the sidebar becomes the Shot that the same shot file would give."""

import unicodedata
from pathlib import Path

import bpy

from ..errors import InputError
from ..shot.fields import fold
from ..shot.model import LIMITS, FloorLimits, Group, Shot, size_mistakes
from ..shot.places import Place
from ..world.soup import Soup
from .importing import open_blend
from .places import is_place, read_place, typed, typed_span
from .properties import VH_PG_group, readable
from .property_kinds import FORMAT_VERSION
from .scene_characters import read_cast
from .set_reader import frame_rate, metres_per_unit, read_set


def read_blend_shot(path: Path) -> Shot:
    """Open a .blend, and read the shot of its active scene."""
    open_blend(path)
    with readable():
        return read_scene_shot(bpy.context.scene, str(path))


def read_chosen_set(shot: Shot) -> Soup:
    """The set of the active scene, on its first frame."""
    scene = bpy.context.scene
    with readable():
        collection = scene.vh.set_collection
    if collection and collection not in scene.collection.children_recursive:
        raise InputError(
            f"{scene_origin(scene)}: the set '{collection.name}' is not in this scene. Choose another set."
        )
    soup = read_set(scene, collection, scene.frame_start, shot, shot.watched)
    if len(soup.corners):
        return soup
    if collection:
        raise InputError(
            f"{scene_origin(scene)}: the set '{collection.name}' holds no mesh, or is excluded from the view layer. "
            "Put a floor in it and include it, or choose another set."
        )
    raise InputError(f"{scene_origin(scene)}: there is no mesh that renders. Add a floor.")


def refuse_newer(scene: bpy.types.Scene, origin: str = "") -> None:
    if scene.vh.version > FORMAT_VERSION:
        raise InputError(
            f"{origin or scene_origin(scene)}: this crowd was set up in format {scene.vh.version}, "
            f"and this release reads up to {FORMAT_VERSION}. Upgrade Virtual Humans."
        )


def read_scene_shot(scene: bpy.types.Scene, origin: str = "") -> Shot:
    """Raises one error that lists every mistake."""
    settings, origin = scene.vh, origin or scene_origin(scene)
    refuse_newer(scene, origin)
    if not settings.groups:
        raise InputError(
            f"{origin}: no crowd is set up here. Add a group in the Crowd tab of the 3D View's sidebar, "
            "or name this file as the `scene` of a shot file."
        )
    mistakes: list[str] = []
    groups = [_group(group, origin, mistakes) for group in settings.groups]
    names = [fold(group.name) for group in settings.groups]
    for number, name in enumerate(names):
        if name and name in names[:number]:
            mistakes.append(f"{origin}: two groups are named '{settings.groups[number].name}'. Rename one.")
    fps, (slowest, fastest) = frame_rate(scene), LIMITS["fps"]
    if not slowest <= fps <= fastest:
        mistakes.append(f"{origin}: the frame rate is {fps:g}. Choose one from {slowest} to {fastest}.")
    cell = typed(settings.cell) if settings.use_cell else None
    shot = Shot(
        groups=tuple(group for group in groups if group),
        scene=Path(bpy.data.filepath).resolve() if bpy.data.filepath else None,
        frames=(scene.frame_start, scene.frame_end),
        fps=fps,
        seed=settings.seed,
        floors=FloorLimits(typed(settings.step), typed(settings.slope), typed(settings.headroom), cell),
        origin=origin,
    )
    if mistakes := mistakes or size_mistakes(shot):
        raise InputError(*dict.fromkeys(mistakes))
    return shot


def scene_origin(scene: bpy.types.Scene) -> str:
    return Path(bpy.data.filepath).name or scene.name


def _group(settings: VH_PG_group, origin: str, mistakes: list[str]) -> Group | None:
    name = unicodedata.normalize("NFC", settings.name.strip())
    if not name:
        mistakes.append(f"{origin}: a group has no name. Give it one.")
    if not settings.spawn:
        mistakes.append(f"{origin}: group '{name}' has no spawn. Choose the place where it starts.")
    spawn, goal = (_place(settings, role, origin, mistakes) for role in ("spawn", "goal"))
    cast = read_cast(settings, origin, mistakes)
    if not spawn:
        return None
    return Group(
        name=name,
        count=settings.count,
        spawn=spawn,
        goal=goal,
        speed=typed_span(settings.speed_min, settings.speed_max),
        radius=typed(settings.radius),
        height=typed_span(settings.height_min, settings.height_max) if settings.use_height else None,
        cast=cast,
        origin=origin,
    )


def _place(group: VH_PG_group, role: str, origin: str, mistakes: list[str]) -> Place | None:
    empty, scene = getattr(group, role), group.id_data
    if empty is None:
        return None
    # Deleting an object in the viewport only unlinks it while a group still points at it.
    if not is_place(empty) or empty.name not in scene.objects:
        mistakes.append(
            f"{origin}: the {role} of group '{group.name}', '{empty.name}', was deleted or is not a place. "
            "Choose another."
        )
        return None
    try:
        return read_place(empty, metres_per_unit(scene), origin)
    except InputError as error:
        mistakes += error.mistakes
        return None
