"""What each finished job was made from and what it made, by content. It tells whether the job must run again."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..app.loading import load_shot
from ..app.running import files_of
from ..base.errors import InputError
from ..base.files import check_outputs, file_hash, is_blend, replacing
from ..base.hashing import content_hash
from ..base.version import __version__
from ..behaviour.registry import plug_in_files, uses_plug_ins
from ..retakes.files.store import TakeStore
from ..review.report_format import Report, headline
from ..shot.capture_files import capture_files
from ..shot.model import Shot
from .jobs import Job, Outcome

FORMAT, FORMAT_VERSION = "virtual-humans-batch-record", 1


def input_hash(path: Path) -> str | None:
    """Hash a file. A folder counts by which captures it holds, so that one more in a library is a change."""
    with suppress(InputError, OSError):
        if path.is_dir() and (files := capture_files([path])):
            return content_hash([str(each.path.resolve()) for each in files])
    return file_hash(path)


def hashes(paths: Iterable[Path]) -> dict[str, str | None]:
    return {str(path): input_hash(path) for path in paths}


def claim(job: Job) -> None:
    """Mark the job's outputs as a batch's own. Any other file with such a name may be another shot's set."""
    if job.record.exists():
        return
    if taken := [path for path in job.outputs if os.path.lexists(path)]:
        remedy = "Move it, or choose another folder."
        raise InputError(f"{taken[0]}: no batch made this file, and it would be lost. {remedy}")
    _write(job)


def outputs_as_left(job: Job) -> dict[Path, str | None]:
    """Return the hashes of the job's outputs, as far as its record has them."""
    recorded = read_record(job.record).get("outputs")
    return {path: recorded.get(path.name) if isinstance(recorded, dict) else None for path in job.outputs}


def write_record(job: Job, inputs: dict[str, str | None], report: Report, notices: Iterable[str]) -> Outcome:
    outcome = Outcome("baked", headline(report), len(report["problems"]), "\n".join(notices))
    outputs = {path.name: file_hash(path) for path in job.outputs}
    _write(job, job=_identity(job), inputs=inputs, outputs=outputs, summary=outcome.message, problems=outcome.problems)
    return outcome


def up_to_date(job: Job, hashed: Callable[[Path], str | None] = input_hash) -> Outcome | None:
    """Return the recorded outcome, or None if the job must run. A record from a newer release is refused."""
    record = read_record(job.record)
    try:
        inputs = record["inputs"]
        if (
            record["job"] == _identity(job)
            and all(hashed(Path(path)) == then for path, then in inputs.items())
            and all(str(path) in inputs for path in _named_now(job))
            and all(record["outputs"][path.name] == (hashed(path) or "") for path in job.outputs)
        ):
            return Outcome("up to date", str(record["summary"]), int(record["problems"]))
    except (InputError, LookupError, TypeError, ValueError, AttributeError):
        pass
    return None


def read_record(path: Path) -> dict[str, Any]:
    """Read a job's record, which is empty if it is missing or damaged."""
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["format"] == FORMAT and record["version"] > FORMAT_VERSION
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
    if is_newer:
        raise InputError(
            f"{path}: this record is of version {record['version']}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Virtual Humans, or choose another folder."
        )
    return record


def _named_now(job: Job) -> list[Path]:
    """A name may lead to another file than it did, as when a link is moved to a set's next version.

    The inputs of a .blend are recorded by the names that it gives them, so it need not be opened.
    """
    return [] if is_blend(job.shot) else named_files(load_shot(job.shot, job.seed, job.overrides), TakeStore(job.shot))


def _identity(job: Job) -> dict[str, Any]:
    return {"release": __version__, "shot": str(job.shot), "seed": job.seed, "values": list(map(list, job.overrides))}


def _write(job: Job, /, **contents: Any) -> None:
    check_outputs([job.record], [job.shot])
    with replacing(job.record) as scratch:
        scratch.write_text(json.dumps({"format": FORMAT, "version": FORMAT_VERSION, **contents}, indent=2) + "\n")


def named_files(shot: Shot, store: TakeStore) -> list[Path]:
    """List the files that a shot reads, as far as they are known without Blender."""
    return [*files_of(shot, store), *(plug_in_files() if uses_plug_ins(shot) else ())]
