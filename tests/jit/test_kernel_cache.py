"""Cached machine code is used while its sources are the same, and never after."""

import os
import subprocess
import sys

import pytest

from tests.support.paths import copy_package
from vh_addon.jit import kernel

DECORATORS = f"from {kernel.__name__.replace('vh_addon', '.')} import inner, kernel\n"
RUN = "from vh_addon.near.caller import answer; print(answer(1), sum(answer.stats.cache_hits.values()))"


@pytest.mark.long(but=2)
@pytest.mark.parametrize(
    ("line", "callee", "edited"),
    [
        ("from ..far import callee", "callee.scaled", "far/callee.py"),
        ("from ..far import (\n    scaled,\n)", "scaled", "farther/constants.py"),
        ("from ..far.callee import scaled", "scaled", "far/callee.py"),
    ],
)
def test_editing_a_callee_in_another_folder_compiles_the_kernel_afresh(tmp_path, line, callee, edited):
    package = copy_package(tmp_path)
    sources = {
        "near/caller.py": f"{DECORATORS}{line}\n@kernel\ndef answer(x):\n    return {callee}(x)\n",
        "far/__init__.py": "from .callee import scaled\n",
        "far/callee.py": f"{DECORATORS}from ..farther.constants import BY\n@inner\ndef scaled(x):\n    return 2*BY*x\n",
        "farther/constants.py": "BY = 2\n",
        "farther/unused.py": "BY = 2\n",
    }
    for name, text in sources.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(text)

    def answer_and_hits(edit=None):
        if edit:
            (package / edit).write_text(sources[edit].replace("2", "5"))
        environment = os.environ | {"VH_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        printed = subprocess.check_output([sys.executable, "-B", "-c", RUN], cwd=tmp_path, env=environment, timeout=120)
        return tuple(map(int, printed.split()))

    assert answer_and_hits() == (4, 0)
    assert answer_and_hits("farther/unused.py") == (4, 1)
    assert answer_and_hits(edited) == (10, 0)
