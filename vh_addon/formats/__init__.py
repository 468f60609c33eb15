"""File formats that need no Blender. Writers take a `SampledScene`: what Blender showed as it played the bake."""
