"""The report as a file: JSON, or one HTML page that needs nothing else."""

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template

from ..base.files import replacing
from ..take.model import Take
from .page.contents import page_contents
from .report_format import Report

_ASSETS = Path(__file__).with_name("page")


def write_report(report: Report, take: Take, title: str, path: Path) -> None:
    """Write a report, whole or not at all: as a page if the path ends in .html or .htm, and else as JSON."""
    is_page = path.suffix.lower() in (".html", ".htm")
    text = _page(report, take, title) if is_page else json.dumps(report, indent=2) + "\n"
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))


def _page(report: Report, take: Take, title: str) -> str:
    """The data has no `<`, so no name can end its element; and the policy lets nothing run or load but the script."""
    frame, style, script = ((_ASSETS / f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js"))
    return Template(frame).substitute(
        title=html.escape(title),
        style=style,
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(page_contents(report, take), separators=(",", ":")).replace("<", "\\u003c"),
    )
