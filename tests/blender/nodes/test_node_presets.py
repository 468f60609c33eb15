"""Every preset moves people in the same way from its file and from its nodes."""

import bpy
import numpy as np
import pytest

import vh_addon
from tests.support.plays import Play
from vh_addon.behaviour.library import presets
from vh_addon.blender.nodes.documents import as_file, tree_to_document

PLACES = {
    "home": {"at": [0, 0, 0], "radius": 1.5},
    "near": {"at": [2, 0, 0], "radius": 1.5},
    "far": {"at": [7, 0, 0], "radius": 1.5},
    "lane": {"path": [[0, 1, 0], [3, 1, 0]]},
    "spots": {"points": [[2, 2, 0], [2, -2, 0], [-2, 2, 0], [-2, -2, 0]]},
}
OBJECTS = {"vase": {"at": [4, 4, 0], "description": "A vase."}}
# Short times, so that later states are reached too.
ARGUMENTS = {
    "browse": {"displays": "spots", "look": [0.5, 1]},
    "chat": {"area": "near", "talk": 1, "roam": 1},
    "commute": {"to": "far", "via": "near", "share": 0.5, "stay": 1},
    "cross": {"kerb": "near", "crossing": "far", "to": "far", "gap": 1},
    "evacuate": {"exits": "far"},
    "patrol": {"route": "lane", "pause": 0.5},
    "present": {"exhibit": "vase", "spot": "near", "audience": "post"},
    "queue": {"line": "lane", "serve": 1},
    "stroll": {"area": "home", "walk": [1, 2], "pause": 1},
    "watch": {"spectacle": "post", "stand": "near"},
}


@pytest.fixture(scope="module", autouse=True)
def editor():
    vh_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield
    vh_addon.unregister()


def play(behaviour, arguments):
    group = {"name": "all", "count": 3, "spawn": "home", "behaviour": behaviour, "with": arguments}
    post = {"name": "post", "count": 1, "spawn": "near"}
    return Play(as_file({"places": PLACES, "objects": OBJECTS, "groups": [group, post]}), 10)


@pytest.mark.long(but=3)
@pytest.mark.parametrize("name", presets())
def test_a_preset_gives_the_same_trajectories_from_its_nodes(name):
    bpy.ops.vh.load_behaviour_preset(preset=name)
    from_file = play(name, ARGUMENTS[name])
    from_nodes = play(tree_to_document(bpy.data.node_groups[name.title()]), ARGUMENTS[name])
    assert np.ptp(from_file.xy[:, from_file.of("all")], axis=0).max() > 1, "those who stand still prove nothing"
    for array in ("xyz", "headings", "present"):
        np.testing.assert_array_equal(getattr(from_nodes, array), getattr(from_file, array))
