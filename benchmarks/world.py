"""Building the world for a square kilometre of hills and buildings."""

import time

from vh_addon.base.progress import finish
from vh_addon.shot.model import Shot
from vh_addon.world.build import build_world

from .plans import RADIUS, town
from .tables import markdown, peak_megabytes


def table() -> str:
    finish(build_world(town(40), Shot(()))).regions(RADIUS)  # loads the kernels
    soup, began = town(1000), time.process_time()
    world = finish(build_world(soup, Shot(())))
    regions = world.regions(RADIUS)
    counts = (f"{len(items):,}" for items in (soup.corners, world.floors.heights, regions.bounds))
    row = *counts, f"{time.process_time() - began:.1f}", f"{peak_megabytes():,.0f}"
    return markdown(("triangles", "cells", "regions", "seconds", "peak, MB"), [row])
