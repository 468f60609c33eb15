"""What has changed under a take since it was made."""

import hashlib
from dataclasses import fields, replace
from pathlib import Path

from ..base.errors import InputError, require
from ..base.hashing import content_hash
from ..shot.model import Character, Group, Shot
from ..shot.needs import library_roles, played_roles
from ..shot.places import Seeded
from ..shotfile.readers.shot import read_shot
from ..world.geometry.soup import Soup
from ..yaml_io.document import load_document
from .files.archive import Archive, read_int
from .files.privacy import Files, kept_text
from .shot_renaming import as_seeded, mapped, with_names

SET, OBJECTS, CAMERA, FILES = "the set", "the scene's places or moving objects", "the camera", "a file that it reads"
STATURES, BASE, TRAVEL = "a character's height", "the take that it builds on", "a clip's travel"
# These act after the simulation, or are compared in other ways.
_APART = ("groups", "scene", "frames", "fps", "clip_seconds", "notes", "output", "take", "lock")
_WORDS = {"things": "objects", "fixed_headroom": "floors"}


def input_hashes(shot: Shot, soup: Soup) -> dict[str, str]:
    """Hash each input of a simulation by its bare numbers, so that a later release comes to the same."""
    scenery, view = soup.scenery, soup.scenery.view
    tracks = [(each.name, each.centres, each.yaws, each.sizes, each.present) for each in scenery.tracks]
    noted = {place.name for place in shot.noted_places}
    kinds = scenery.curves, scenery.vertices, scenery.patches, scenery.knobs
    seeds = {place.name: place.seed_name for place in shot.places}
    shapes = [
        sorted((seeds.get(name, name), content_hash(shape)) for name, shape in each.items() if name not in noted)
        for each in kinds
    ]
    tracked = [*(group.replay for group in shot.groups), *(thing.replay for thing in shot.things)]
    replays = [replay.file for replay in tracked if replay]
    files = [*map(_content, (*shot.behaviour_files, *replays))]
    statures = [round(height, 3) for _, height in shot.statures or ()]
    ways = [[build.root.way.round(2) + 0.0 for build in each.travel] for each in shot.clip_seconds or ()]  # not -0.0
    optional = {} if shot.statures is None else {STATURES: content_hash(statures)}
    optional |= {TRAVEL: content_hash(ways)} if ways else {}
    return optional | {
        SET: soup.digest,
        OBJECTS: content_hash(tracks, shapes, scenery.markers, scenery.properties),
        CAMERA: content_hash(view.projections) if view and shot.heeds_camera else "",
        FILES: content_hash(files, [each[2] for each in shot.clip_seconds or ()]),
    }


def changed_inputs(archive: Archive, hashes: dict[str, str]) -> list[str]:
    """Name the inputs whose hashes differ from those in the take."""
    with archive.reading():
        return [name for name, digest in hashes.items() if archive.header["prints"].get(name, digest) != digest]


def groups_in(archive: Archive) -> list[Seeded]:
    with archive.reading():
        groups = archive.header["groups"]
        return [Seeded(str(each["name"]), seeded_as=str(each.get("seeded_as", each["name"]))) for each in groups]


def written_shot(archive: Archive, shot: Shot) -> Shot | None:
    """Read the take's text as if it were in the place of today's shot. None if it can no longer be read."""
    with archive.reading():
        header = archive.header
        if not (header["shot"] and shot.source):
            return None
        text, line_names = str(header["shot"]["text"]), tuple(map(str, header["shot"]["line_names"]))
        if text == shot.source.text or text == kept_text(shot.source):
            own = shot
        else:
            try:
                load_document(shot.source.path, text)  # it may be no YAML at all
                own = read_shot(shot.source.path, Files(shot).text(text), line_names)
            except InputError:
                return None
        return own if len(own.groups) == len(header["groups"]) else None


def own_shot(archive: Archive, shot: Shot) -> Shot | None:
    """Return the shot that the take was made from, on today's set, and with the take's names for its groups."""
    if not (own := written_shot(archive, shot)):
        return None
    with archive.reading():
        header, known = archive.header, groups_in(archive)
        first, last = map(read_int, header["frames"])
        require(0 <= first <= last and 1 <= header["fps"] <= 1000, "its frames")
        own = with_names(own, {group.name: each.name for group, each in zip(own.groups, known)})
        groups = tuple(replace(group, seeded_as=each.seeded_as) for group, each in zip(own.groups, known))
        fps, seed = float(header["fps"]), read_int(header["seed"])
        return replace(own, groups=groups, scene=shot.scene, frames=(first, last), fps=fps, seed=seed)


def shot_changes(then: Shot | None, now: Shot) -> list[str]:
    """Name what differs between two shots. A new name is no change, if the old one still seeds."""
    if then is None:
        return ["the shot"]
    called = {group.seed_name: group.name for group in (*then.groups, *now.groups)}
    then, now = (as_seeded(replace(shot, notes=(), lock=None, clip_seconds=None)) for shot in (then, now))
    then = posed_as(then, now)
    before, after = ({group.name: content_hash(group) for group in shot.groups} for shot in (then, now))
    changed = [called[name] for name in before | after if before.get(name) != after.get(name)]
    found = [f"group '{name}'" for name in dict.fromkeys(changed)]
    found += ["the order of the groups"] if not found and list(before) != list(after) else []
    settings = [each.name for each in fields(Shot) if each.compare and each.name not in _APART]
    keys = [_WORDS.get(name, name) for name in settings if differ_in(name, then, now)]
    keys += [name for name in ("frames", "fps") if getattr(now, name) not in (None, getattr(then, name))]
    return list(dict.fromkeys(found + [f"`{key}`" for key in keys]))


def posed_as(then: Shot, now: Shot) -> Shot:
    """Return a take's shot with today's values of the keys that only posing reads, which leave a take as it is."""
    groups = {group.seed_name: group for group in now.groups}
    characters = {character.name: character for group in now.groups for character, _ in group.cast}

    def change(part: object) -> object:
        if isinstance(part, Group) and (group := groups.get(part.seed_name)):
            return replace(part, attention=group.attention, idles=group.idles)
        if isinstance(part, Character) and (character := characters.get(part.name)):
            # A take that plays its library's takes by name cannot do without one.
            needs_own = not character.motion and library_roles(part, played.get(part, ()))
            return part if needs_own else replace(part, motion=character.motion)
        return part

    played = played_roles(then)
    return replace(then, groups=mapped(then.groups, change))


def differ_in(name: str, one: object, other: object) -> bool:
    """Whether a setting means something else in the two."""
    return content_hash(getattr(one, name)) != content_hash(getattr(other, name))


def _content(file: Path) -> bytes:
    try:
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest()
    except OSError:
        return b""
