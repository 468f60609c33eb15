"""Setting up a shot file's take, lock and notes in a scene."""

from pathlib import Path

from ...base.errors import InputError
from ...base.names import fold
from ...retakes.files.store import SUFFIX, TakeStore
from ...shot.model import Character
from ...shot.notes import CAMERA, Member, Note
from ...shot.operations import Who
from ...shot.places import Place
from ..props.notes import WHOLE_GROUP, VH_PG_note
from ..props.settings import fill_settings
from ..scene.place_objects import add_drawn_place
from ..shot.take_library import kept_copy
from ..utils.blend_paths import blend_path
from .import_source import ShotSource


def import_notes(source: ShotSource, keys: dict[Character, int]) -> None:
    shot, settings = source.shot, source.scene.vh
    settings.take, settings.note_row = None, 0
    settings.lock.release()
    settings.notes.clear()
    if shot.take:
        _import_take(source, shot.take)
    if lock := shot.lock:
        settings.lock.relist([*(Member(name, WHOLE_GROUP) for name in lock.groups), *lock.agents])
        settings.lock.others, settings.lock.before = lock.others, 0
        fill_settings(settings.lock, lock)
    for note in shot.notes:
        _fill(source, note, settings.notes.add(), keys)


def _import_take(source: ShotSource, name: str) -> None:
    try:
        archive = TakeStore(source.path).open(name, source.path.name)
        stem = Path(name).stem if name.lower().endswith(SUFFIX) else name
        source.scene.vh.take = kept_copy(source.scene, stem, archive)
    except InputError as error:
        source.warnings += error.mistakes


def _fill(source: ShotSource, note: Note, settings: VH_PG_note, keys: dict[Character, int]) -> None:
    given: dict[str, object]
    given = {"REMOVE": note.remove, "MOVE": note.move, "RETIME": note.delay or note.pace != 1, "PATH": note.path}
    given |= {"CHARACTER": note.character, "CLIPS": note.clips, "LOOK": note.look_at, "HERO": note.hero}
    settings.asks = {ask for ask, value in given.items() if value}
    settings.group, settings.number = note.agent
    settings.move = note.move or (0, 0, 0)
    fill_settings(settings, note)
    settings.key = keys[note.character] if note.character else 0
    if note.path:
        named = source.place_objects.get(fold(note.path.name))
        settings.path = named or add_drawn_place(source.scene, f"{note.agent} path", "PATH", note.path.points)
    for clip in note.clips:
        added = settings.clips.add()
        added.role, added.file, added.action = clip.role, blend_path(clip.file), clip.action or ""
        fill_settings(added, clip)
    match target := note.look_at:
        case Member():
            settings.look_at, (settings.target_group, settings.target_number) = "AGENT", target
        case Who() if target.name in source.thing_objects:
            settings.look_at, settings.target = "OBJECT", source.thing_objects[target.name]
        case Who() if target.name != CAMERA:
            settings.look_at, settings.target_group = "GROUP", target.name
        case tuple():
            settings.look_at, settings.point = "POINT", target
        case _ if isinstance(target, Place):
            settings.look_at, settings.target = "OBJECT", source.place_objects[fold(target.name)]
