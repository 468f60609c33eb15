"""A batch as an Open Job Description template, with a task for each job."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.files import check_outputs, replacing
from ..shotfile.writing import to_yaml
from .jobs import Job, shared_folder

_MOST_TASKS = 1024  # of a step, by the specification
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BRACES = {"{": "OpenBrace", "}": "CloseBrace"}


def write_template(path: Path, jobs: Sequence[Job], flags: Sequence[str]) -> None:
    """Each task runs `vh batch --only`. Its arguments are a list, so no shell reads them."""
    shots = list(dict.fromkeys(job.shot for job in jobs))
    if (root := shared_folder(shots)) is None:
        raise InputError(f"{path}: the shots are on several drives. Write a template for each drive.")
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(f"{path}: a template is YAML or JSON. End its name with .yaml or .json.")
    for folder in (root, jobs[0].folder):
        _as_text(str(folder))
    arguments = [
        "batch",
        *(f"{{{{Param.Shots}}}}/{_as_text(shot.relative_to(root).as_posix())}" for shot in shots),
        "--output={{Param.Output}}",
        *map(_as_text, flags),
        "--only={{Task.Param.Job}}",
    ]
    names = [_as_text(job.name) for job in jobs]
    parts = [names[first : first + _MOST_TASKS] for first in range(0, len(names), _MOST_TASKS)]
    steps = [_step(f"Bake {n}" if len(parts) > 1 else "Bake", part, arguments) for n, part in enumerate(parts, 1)]
    parameters = [
        _parameter("Command", "STRING", "vh", "The vh command on the workers"),
        _folder("Shots", root, path, "The folder that holds the shots", "IN"),
        _folder("Output", jobs[0].folder, path, "Where the bakes go", "INOUT"),
    ]
    for brace, name in _BRACES.items():
        if any(f"{{{{Param.{name}}}}}" in text for text in (*arguments, *names)):
            hidden = {"allowedValues": [brace], "userInterface": {"control": "HIDDEN"}}
            parameters.append(_parameter(name, "STRING", brace, "Keeps a brace in a name as text", **hidden))
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": "Virtual Humans batch",
        "parameterDefinitions": parameters,
        "steps": steps,
    }
    text = json.dumps(template, indent=2) + "\n" if path.suffix.lower() == ".json" else to_yaml(template)
    check_outputs([path], shots)
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _as_text(text: str) -> str:
    """The format has no escape for `{{`, but what a parameter puts in is never read again."""
    if _CONTROL.search(text):
        raise InputError(f"{text!r}: a template cannot hold a control character, or bytes that are no text. Rename it.")
    return re.sub("[{}]", lambda found: f"{{{{Param.{_BRACES[found[0]]}}}}}", text)


def _parameter(name: str, kind: str, default: str, description: str, **more: Any) -> dict[str, Any]:
    return {"name": name, "type": kind, "default": default, "description": description, **more}


def _folder(name: str, folder: Path, template: Path, description: str, flow: str) -> dict[str, Any]:
    """Only a PATH is mapped for each worker, but its default must lie in the template's own folder."""
    home = template.absolute().parent
    if not folder.is_relative_to(home) or ".." in folder.relative_to(home).parts:
        return _parameter(name, "STRING", str(folder), description)
    within = folder.relative_to(home).as_posix()
    return _parameter(name, "PATH", within, description, objectType="DIRECTORY", dataFlow=flow)


def _step(name: str, jobs: list[str], arguments: list[str]) -> dict[str, Any]:
    return {
        "name": name,
        "parameterSpace": {"taskParameterDefinitions": [{"name": "Job", "type": "STRING", "range": jobs}]},
        "script": {"actions": {"onRun": {"command": "{{Param.Command}}", "args": arguments}}},
    }
