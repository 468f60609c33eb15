"""The shape of the tree. `lint-imports` checks its layers."""

from collections import Counter
from pathlib import Path

import vh_addon
from tests.support.paths import ROOT

PACKAGE, TESTS = Path(vh_addon.__file__).parent, ROOT / "tests"


def test_no_folder_holds_more_than_thirty_python_files():
    counts = Counter(path.parent for root in (PACKAGE, TESTS) for path in root.rglob("*.py"))
    assert len(counts) > 2 and [folder for folder, count in counts.items() if count > 30] == []


def test_each_folder_of_tests_is_named_after_a_package():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    assert len(folders) > 2 and [folder for folder in folders if not (PACKAGE / folder / "__init__.py").exists()] == []
