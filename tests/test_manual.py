"""The README and the pages in docs/ hold together: links, anchors, pictures and the gallery."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.paths import ROOT
from tests.support.shots import vh

README, GALLERY = ROOT / "README.md", ROOT / "docs" / "gallery.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)", prose(page), re.MULTILINE):
        name = re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def links(page):
    """The file and the anchor of each relative link and picture."""
    for target in re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        parts = urlsplit(target)
        if not parts.scheme:
            yield (page.parent / unquote(parts.path)).resolve() if parts.path else page, parts.fragment


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# It's `here`\n```\n# code\n```\n[`a`](#its-here) [b](page.md#code) ![c](gone.png) `[d](x)`")
    assert broken_links(page) == ["page.md#code", "gone.png#"]


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links(README)} == set()


def test_every_picture_is_shown():
    pictures = {path for path in (ROOT / "docs" / "images").rglob("*") if path.is_file()}
    assert pictures - {file for page in PAGES for file, _ in links(page)} == set()


def test_the_gallery_has_the_shot_and_a_small_picture_of_every_demo(capfd):
    assert vh("demo", "--list") == 0
    demos, linked = capfd.readouterr().out.split(), {file for file, _ in links(GALLERY)}
    for suffix in (".yaml", ".jpg"):
        assert {file.stem for file in linked if file.suffix == suffix} == set(demos)
    assert sum(file.stat().st_size for file in linked if file.suffix == ".jpg") < 1e6
