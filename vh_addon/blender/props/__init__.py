"""The settings that are stored under `scene.vh` and `object.vh`."""
