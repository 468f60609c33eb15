"""One schema for both kinds of file."""

import json

from .behaviours import behaviour_definitions
from .fragments import BASICS, either
from .references import ref
from .shots import shot_definitions


def schema_text() -> str:
    """Return the JSON Schema. `python -m vh_addon schema -o docs/schema.json` renews the committed one."""
    heading = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A Virtual Humans shot or behaviour",
        "required": ["version"],
        **either(ref("shot"), ref("behaviour")),
    }
    # A line for each alternative keeps the file small, and a change to one entry a change to one line.
    definitions = []
    for name, schema in (shot_definitions() | behaviour_definitions() | BASICS).items():
        choices = ",\n".join(f"   {json.dumps(choice)}" for choice in schema.get("anyOf", ()))
        definitions.append(f'  "{name}": ' + (f'{{"anyOf": [\n{choices}\n  ]}}' if choices else json.dumps(schema)))
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in heading.items()]
    return "\n".join(["{", *lines, ' "definitions": {', ",\n".join(definitions), " }", "}", ""])
