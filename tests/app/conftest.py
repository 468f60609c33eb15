from tests.blender.conftest import scene

__all__ = ["scene"]
