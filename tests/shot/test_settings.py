"""The plain keys that the model declares."""

import re
from dataclasses import is_dataclass

import pytest

from tests.support.paths import ROOT
from vh_addon.shot import direction, model, notes, output, places, replays, things
from vh_addon.shot.settings import settings_of

MODULES = direction, model, notes, output, places, replays, things
MODELS = {kind for module in MODULES for kind in vars(module).values() if isinstance(kind, type) and is_dataclass(kind)}
PAGES = {  # that describe each, if not shot-file.md
    "Character": ["characters"],
    "Clip": ["characters", "clips"],
    "Density": ["direction"],
    "Direction": ["direction"],
    "FloorLimits": ["floors"],
    "Lock": ["notes"],
    "Note": ["notes"],
    "Output": ["shot-file", "instances"],
    "Prop": ["characters"],
    "Replay": ["replay"],
    "Senses": ["operations"],
    "Sightline": ["direction"],
}


@pytest.mark.parametrize("name", sorted(kind.__name__ for kind in MODELS if settings_of(kind)))
def test_every_key_has_a_row_in_the_manual(name):
    pages = [(ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8") for page in PAGES.get(name, ["shot-file"])]
    rows = [line for page in pages for line in page.splitlines() if line.startswith("|")]
    leading_cells = " ".join(cell for row in rows for cell in row.split("|")[1:3])
    (kind,) = (kind for kind in MODELS if kind.__name__ == name)
    spellings = r"`{0}`|[`{{ ]{0}: |`\w+\.{0}`"  # alone, in an example, or after its parent
    assert [key for key in settings_of(kind) if not re.search(spellings.format(key), leading_cells)] == []
