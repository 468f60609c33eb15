"""The last bake's report, kept as JSON on its collection, so that it is saved, undone and cleared with the bake."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import bpy

from ...base.errors import InputError
from ...retakes.files.privacy import without_folders
from ...review.report_format import FORMAT_VERSION, Report
from .ownership import baked_crowds

if TYPE_CHECKING:
    from ...review.measuring import Measures
    from ...take.model import Take

_KEY = "vh_report"
_MEASURES = "vh_measures"  # on an armature: what its keys showed, for a bake that leaves them as they are


def store_measures(armature: bpy.types.Object, measures: "Measures") -> None:
    """Store the measures of an agent's poses on its armature, as JSON."""
    armature[_MEASURES] = json.dumps({"version": FORMAT_VERSION, "measures": measures}, separators=(",", ":"))


def stored_measures(armature: bpy.types.Object) -> "Measures | None":
    """Return what `store_measures` kept, if it is of this version."""
    return _parsed(str(armature.get(_MEASURES))).get("measures")


def _parsed(text: str) -> Any:
    """Parse stored JSON. The result is empty if it is of another version, or has been spoilt."""
    try:
        stored = json.loads(text)
        return stored if stored["version"] == FORMAT_VERSION else {}
    except (ValueError, TypeError, KeyError):
        return {}


def refuse_newer_report(scene: bpy.types.Scene, origin: str) -> None:
    """Raise an InputError if the bake's report is of a later version."""
    if (version := _version_of(stored_text(scene))) > FORMAT_VERSION:
        raise InputError(
            f"{origin}: the bake's report is of version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Virtual Humans."
        )


@lru_cache(maxsize=1)
def _version_of(text: str) -> int:
    try:
        return int(json.loads(text)["version"])
    except (ValueError, TypeError, KeyError, OverflowError):
        return 0


def store_report(crowd: bpy.types.Collection, report: Report) -> None:
    """Keep the report on the crowd's collection, with no folders in its messages."""
    problems = [{**problem, "message": without_folders(problem["message"])} for problem in report["problems"]]
    crowd[_KEY] = json.dumps({**report, "problems": problems}, separators=(",", ":"))


def stored_text(scene: bpy.types.Scene) -> str:
    """Return the JSON of the scene's last report, or an empty text."""
    return next((str(crowd[_KEY]) for crowd in baked_crowds(scene) if _KEY in crowd), "")


@lru_cache(maxsize=1)
def read_report(text: str) -> Report | None:
    """Parse a stored report, if it is whole and of this version."""
    report = _parsed(text)
    return report if report.keys() >= Report.__required_keys__ else None


def report_of_bake(take: "Take", seconds: dict[str, float]) -> Report:
    """Return the report of the open scene's new bake of this take, with the `seconds` that each stage took."""
    from ...review.report import make_report  # late, as it brings in numba

    report = (read_report(stored_text(bpy.context.scene)) or make_report(take, {})).copy()
    report["seconds"] = {stage: round(spent, 3) for stage, spent in seconds.items()}
    return report
