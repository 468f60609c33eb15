"""The shape of the tree. `lint-imports` checks its layers."""

import ast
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


def modules():
    return {path: ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def test_each_function_that_another_package_imports_has_a_docstring():
    trees, imported = modules(), {}
    for path, tree in trees.items():
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level):
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split(".")).with_suffix(".py")
            if source in trees and source.parent != path.parent:
                functions = {each.name: each for each in trees[source].body if isinstance(each, ast.FunctionDef)}
                imported |= {(source, each.name): functions[each.name] for each in node.names if each.name in functions}
    assert len(imported) > 500 and [key for key, function in imported.items() if not ast.get_docstring(function)] == []


def test_no_two_classes_share_a_name():
    """But for `vh_addon.Shot`, which wraps the model."""
    names = Counter(node.name for tree in modules().values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == ["Shot"]


def test_the_architecture_page_is_short_and_names_every_layer():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    packages = [path.parent.name for root in (PACKAGE, PACKAGE / "blender") for path in root.glob("*/__init__.py")]
    assert len(page.split()) <= 1200 and [name for name in packages if f"`{name}`" not in page] == []
