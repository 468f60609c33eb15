"""References to the named definitions, by which the schema stays small and may be recursive."""

from typing import Any

Schema = dict[str, Any]

ANYTHING: Schema = {}


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


TEXT, FLAG, POINT, AMOUNT = ref("text"), ref("flag"), ref("point"), ref("amount")
OPERATION, CONDITION = ref("operation"), ref("condition")
OPEN = ref("open")  # left empty, or `$name`
