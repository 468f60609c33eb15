import pytest

import vh_addon
from tests.support.blender.staging import new_scene


@pytest.fixture
def scene():
    """A floor, with the add-on enabled."""
    vh_addon.register()
    yield new_scene()
    vh_addon.unregister()
