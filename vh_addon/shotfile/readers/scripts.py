"""The `script` keys of a shot file, and the names that they may use."""

from contextlib import suppress

from yaml import Node, SequenceNode

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.scope import Scope
from ...shot.capture_files import capture_files
from ...shot.model import Character
from ...shot.places import Line, Marks
from ...shot.things import NOBODY, Thing
from ...yaml_io.fields import Fields
from ..english.steps import ScriptNames, Scripts


def assign_scripts(
    fields: Fields, given: dict[str, Node], records: list[dict[str, Node]], scope: Scope, things: tuple[Thing, ...],
    characters: dict[str, Character], has_scene: bool,
) -> Scripts:  # fmt: skip
    """Read the scripts, and replace each group's `script` with its part in all that name it."""
    simulated = [each for each in records if "name" in each and "replay" not in each]
    acting = {fields.text(each["name"], "the name"): each for each in simulated}
    written = [(name, record.get("script")) for name, record in ((None, given), *acting.items())]
    if not any(node for _, node in written):
        return Scripts()
    from ..english.reading import read_scripts  # late, as it brings in the vocabulary and numpy

    given_counts = {name: each.get("count") for name, each in acting.items()}
    counts = {name: int(fields.number(node, "count", whole=True)) if node else 1 for name, node in given_counts.items()}
    shapes = {name: {Line: "path", Marks: "marks"}.get(type(place), "area") for name, place in scope.places.items()}
    objects = [thing.name for thing in things]
    others = [name for name in scope.bodies if name not in counts and name not in objects and name != NOBODY]
    clips = [clip.role for character in characters.values() for clip in character.clips]
    with suppress(InputError):  # it has been reported
        clips += [fold(file.name) for character in characters.values() for file in capture_files(character.motion)]
    names = ScriptNames(counts, objects, shapes, others, list(scope.skills), clips, has_scene)
    scripts = read_scripts(fields, [(name, node) for name, node in written if node], names)
    for name, record in acting.items():
        record.pop("script", None)
        if operations := scripts.operations.get(name):
            record["script"] = SequenceNode("tag:yaml.org,2002:seq", operations, operations[0].start_mark)
    return scripts
