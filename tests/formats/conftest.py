import shutil
from pathlib import Path

import pytest

from tests.blender.conftest import scene
from tests.support.paths import FIRST_VERSIONS
from vh_addon import vocabulary

__all__ = ["scene"]


@pytest.fixture
def story(tmp_path):
    """A short shot, and all that the first release made of it."""
    return Path(shutil.copytree(FIRST_VERSIONS / "story", tmp_path / "story"))


@pytest.fixture
def every_key(tmp_path):
    """A shot with every key, the same as a .blend's settings, and those as they were exported."""

    @vocabulary.callback
    def on_touch(crowd, agents, others):
        """Does nothing."""

    yield Path(shutil.copytree(FIRST_VERSIONS / "every_key", tmp_path / "every_key"))
    vocabulary.unregister(on_touch)
