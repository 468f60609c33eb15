import os
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.paths import DATA

# The same examples on every run, and no deadline, as a first example may compile kernels.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the slow and the full-size tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "long(but=0): a slow test, which runs only with --long, but for its first cases")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        cases, kept, left = Counter(), [], []
        for item in items:
            cases[item.function] += 1
            mark = item.get_closest_marker("long")
            (left if mark and cases[item.function] > mark.kwargs.get("but", 0) else kept).append(item)
        config.hook.pytest_deselected(items=left)
        items[:] = kept


@pytest.fixture(scope="session")
def data() -> Path:
    """Third-party scenes, maps, characters and motions, which are kept outside the repository."""
    folder = DATA
    if not folder.is_dir():
        pytest.skip("needs the third-party test data in ../shared/data")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    """The bpy module can hang while Python shuts down, so leave with pytest's own status before that."""
    status = yield
    if "bpy" in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(status))
    return status
