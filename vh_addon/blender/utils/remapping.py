"""Making what named old data name its successor, so that a failure can take it back."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bpy

from .journal import Journal
from .references import Reference, links_of


def repoint(blocks: Iterable[bpy.types.ID], successors: Mapping[bpy.types.ID, bpy.types.ID], journal: Journal) -> None:
    """`user_remap` would search the whole file for each."""
    for block in blocks:
        links = _setting_links(block.vh) if block.id_type == "SCENE" and hasattr(block, "vh") else links_of(block)
        for link in links:
            if (successor := successors.get(link.target)) and link.owner.id_data.is_editable:
                journal.on_failure(link.point_at, link.target)
                link.point_at(successor)


def _setting_links(settings: Any) -> Iterator[Reference]:
    for each in settings.bl_rna.properties:
        if each.is_runtime and each.type in ("POINTER", "COLLECTION") and settings.is_property_set(each.identifier):
            held = getattr(settings, each.identifier)
            if isinstance(held, bpy.types.ID):
                yield Reference(settings, each.identifier)
            for inner in held if each.type == "COLLECTION" else [held]:
                if isinstance(inner, bpy.types.PropertyGroup):
                    yield from _setting_links(inner)
