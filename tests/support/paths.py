"""Where the checkout and the third-party data are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"  # kept outside the repository
FIRST_VERSIONS = ROOT / "tests" / "formats" / "v1"
