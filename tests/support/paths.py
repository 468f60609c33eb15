"""Where the checkout and the third-party data are."""

import shutil
from pathlib import Path

import vh_addon

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"  # kept outside the repository
FIRST_VERSIONS = ROOT / "tests" / "formats" / "v1"


def copy_package(folder):
    """A copy of the package under test, to edit."""
    ignored = shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(Path(vh_addon.__file__).parent, folder / "vh_addon", ignore=ignored))
