"""The `take`, `lock`, `retake` and `notes` of a shot file."""

from collections.abc import Mapping
from dataclasses import replace

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ...base.errors import suggest
from ...base.names import fold
from ...behaviour.scope import Scope
from ...shot.limits import MOST_AGENTS
from ...shot.model import Character, Shot
from ...shot.notes import CAMERA, Lock, Member, Note
from ...shot.operations import Who
from ...shot.places import Line, Place, Point
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields
from .characters import read_clips
from .settings import Readers, read_settings

TAKE_KEYS = ("take", "lock", "retake", "notes")
LOCK_KEYS = keys_of(Lock, "groups", "agents")
NOTE_KEYS = keys_of(Note, "agent", "remove", "move", "delay", "pace", "path", "character", "clips", "look_at")
_ALL = "all"


def read_notes(
    fields: Fields, given: Mapping[str, Node], shot: Shot, scope: Scope, characters: Mapping[str, Character]
) -> Shot:
    reader = _Reader(fields, shot, scope, characters)
    notes = [reader.note(item) for item in fields.items(given["notes"], "notes")] if "notes" in given else []
    take = fields.text(given["take"], "the take") if "take" in given else None
    return replace(shot, take=take, lock=reader.lock(given), notes=tuple(filter(None, notes)))


class _Reader:
    def __init__(self, fields: Fields, shot: Shot, scope: Scope, characters: Mapping[str, Character]) -> None:
        self._fields, self._shot, self._scope, self._characters = fields, shot, scope, characters
        self._groups = {fold(group.name): group for group in shot.groups}
        self._is_whole = not fields.complaints  # else a group may be missing, and ids mean nothing

    def lock(self, given: Mapping[str, Node]) -> Lock | None:
        fields, lock, retake = self._fields, given.get("lock"), given.get("retake")
        if not (node := lock or retake):
            return None
        found = Lock(origin=fields.where(node))
        if isinstance(lock, ScalarNode) and fold(lock.value) == _ALL and _ALL not in self._groups:
            found = replace(found, others=True)
        elif isinstance(lock, MappingNode):
            parts = fields.record(lock, "the lock", LOCK_KEYS)
            named = [*fields.one_or_more(parts.get("groups")), *fields.one_or_more(parts.get("agents"))]
            found = replace(self._naming(found, named), **read_settings(fields, Lock, parts))
        elif lock:
            found = self._naming(found, fields.one_or_more(lock))
        if not retake:
            return found
        if found.groups or found.agents:
            fields.complain(retake, "`retake` locks everyone whom it does not name. Remove the names in `lock`.")
        return self._naming(replace(found, others=True), fields.one_or_more(retake))

    def _naming(self, lock: Lock, nodes: list[Node]) -> Lock:
        groups = {node: self._groups.get(fold(node.value)) if isinstance(node, ScalarNode) else None for node in nodes}
        agents = tuple(filter(None, (self._member(node) for node, group in groups.items() if not group)))
        return replace(lock, groups=tuple(each.name for each in groups.values() if each), agents=agents)

    def _member(self, node: Node) -> Member | None:
        """An id, a group's name and a number within it, or the name of a group of one."""
        written = self._fields.text(node, "an agent")
        name, _, digits = written.rpartition(" ")
        number = int(digits[:9]) if digits.isascii() and digits.isdigit() else -1
        whole = self._groups.get(fold(written))
        group = self._groups.get(fold(name))
        if whole and whole.count == 1:
            return Member(whole.name, 0)
        if group and 0 <= number < group.count:
            return Member(group.name, number)
        if not name and number >= 0:
            if member := self._shot.member_with_id(number):
                return member
            cause = f"there is no agent {written[:20]}. Ids run from 0 to {self._shot.agent_count - 1}."
        elif group := whole or group:
            cause = f"'{written[:60]}' is no single agent. Write '{group.name} 0' to '{group.name} {group.count - 1}'."
        else:
            remedy = suggest(name if number >= 0 else written, [each.name for each in self._shot.groups])
            cause = f"there is no group or agent '{written[:60]}'. {remedy}"
        if written and self._is_whole:
            self._fields.complain(node, cause)
        return None

    def note(self, node: Node) -> Note | None:
        fields, before = self._fields, self._fields.complaints
        given = fields.record(node, "a note", NOTE_KEYS, needs=("agent",))
        own: Readers = {
            "agent": self._member,
            "move": self._offset,
            "path": self._path,
            "character": lambda name: fields.lookup(name, "character", self._characters),
            "look_at": self._target,
        }
        values = read_settings(fields, Note, given, own=own)
        if "frames" in given and "look_at" not in given:
            fields.complain(given["frames"], "`frames` says when to look. Add `look_at`, or remove it.")
        if given.keys() == {"agent"} and fields.complaints == before:
            fields.complain(node, f"the note asks for nothing. Add one of {', '.join(NOTE_KEYS[1:])}.")
        if "clips" in given:
            values["clips"] = read_clips(fields, given["clips"], has_actions=True)[0]
        return Note(origin=fields.where(node), **values) if values.get("agent") else None

    def _offset(self, node: Node) -> Point:
        if isinstance(node, SequenceNode) and len(node.value) == 3:
            return self._fields.point(node, "move")
        x, y = self._fields.numbers(node, "move", "coordinate", "[x, y]")
        return x, y, 0.0

    def _path(self, node: Node) -> Line | None:
        fields = self._fields
        if isinstance(node, SequenceNode):
            points = tuple(fields.point(item, "a point") for item in fields.items(node, "path")[:MOST_AGENTS])
            if len({point[:2] for point in points}) < 2:
                fields.complain(node, "a path needs two or more different points. Write [[x, y, z], [x, y, z]].")
            return Line("the note's path", points, origin=fields.where(node))
        place = fields.lookup(node, "place", self._scope.places)
        if place and not isinstance(place, Line):
            fields.complain(node, f"place '{place.name}' is not a line. Name a `path` or a `curve`, or list points.")
        return place if isinstance(place, Line) else None

    def _target(self, node: Node) -> Who | Place | Member | Point | None:
        if isinstance(node, SequenceNode):
            return self._fields.point(node, "look_at")
        known: dict[str, Who | Place] = {name: Who(fold(name)) for name in (CAMERA, *self._scope.bodies)}
        known |= self._scope.places
        is_known = isinstance(node, ScalarNode) and fold(node.value) in map(fold, known)
        if not is_known and isinstance(node, ScalarNode) and node.value.strip().rpartition(" ")[2].isdigit():
            return self._member(node)
        return self._fields.lookup(node, "place, object or group", known)
