"""YAML as plain dicts, lists and scalars, with nothing lost that the Reader would see."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ...base.errors import InputError
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields, is_blank


def from_yaml(root: yaml.Node) -> Any:
    fields = Fields(Path(root.start_mark.name))

    def convert(node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return {key.value: convert(value) for key, value in fields.pairs(node, "it")}
        if isinstance(node, yaml.SequenceNode):
            return [convert(item) for item in node.value]
        return None if is_blank(node) else _scalar(node.value)

    found = convert(root)
    if fields.mistakes:
        raise InputError(*fields.mistakes)
    return found


def _scalar(text: str) -> Any:
    """Typed only if it would be written the same again, since `010` or `no` may be a name."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and math.isfinite(float(text)):
                return number
    return {"true": True, "false": False}.get(text, text)


def as_text(scalar: Any) -> str:
    return str(scalar).lower() if isinstance(scalar, bool) else str(scalar)


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("$")


def listed(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def parse(line: str) -> Any:
    """What is not YAML stays text, for the Reader to complain of."""
    try:
        return from_yaml(load_document(Path("value"), line))
    except InputError:
        return line.strip() or None


def one_line(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=1e9).strip()[
        1:-1
    ]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def as_file(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=120)
