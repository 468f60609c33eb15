from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
import pytest

from tests.support import bakes
from tests.support.exchange.playback import FIRST, FRAMES, GROUP, played
from tests.support.shots import write_shot


class Baked(NamedTuple):
    blend: Path
    agents: dict  # by id, what Blender plays, in metres


@pytest.fixture(scope="session")
def baked(tmp_path_factory):
    """Two agents, 3 km from the origin in a scene of centimetres. One comes late, and an animator has been at both."""
    folder = tmp_path_factory.mktemp("exports")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.mesh.primitive_plane_add(size=1000, location=(300_000, -100_000, 200))
    bpy.context.object.name = "Floor"
    bpy.context.object.data.materials.append(_chequered())
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    group, frames = {"name": GROUP, "rate": 4}, [FIRST, FIRST + FRAMES - 1]
    shot = write_shot(folder, (2998, -1000, 2, 1.5), (3003, -998, 2, 1), 2, group, scene="set.blend", frames=frames)
    blend = bakes.bake(shot)
    first, second = bakes.agents()
    _layer_a_bend(first)
    _key_a_shape(first.children[0])
    aim = second.pose.bones["r_shoulder"].constraints.new("DAMPED_TRACK")
    aim.target = bpy.data.objects["Floor"]
    bpy.ops.wm.save_mainfile()
    agents = played(FIRST, unit=0.01)
    assert not np.all([agent["shown"] for agent in agents.values()])
    return Baked(blend, agents)


def _chequered():
    material = bpy.data.materials.new("Tiles")
    material.use_nodes = True
    tree, image = material.node_tree, bpy.data.images.new("Tiles", 8, 8)
    image.generated_type = "COLOR_GRID"
    picture = tree.nodes.new("ShaderNodeTexImage")
    picture.image = image
    tree.links.new(picture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def _layer_a_bend(rig):
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Bake", FIRST, animation.action)
    animation.action, animation.action_blend_type = None, "COMBINE"
    rig.pose.bones["vl5"].rotation_quaternion = 0.96, 0.28, 0, 0
    rig.pose.bones["vl5"].keyframe_insert("rotation_quaternion", frame=FIRST)


def _key_a_shape(body):
    body.data = body.data.copy()
    body.shape_key_add(name="Basis")
    shape = body.shape_key_add(name="tall hair")
    max(shape.data, key=lambda point: point.co.z).co.z += 0.1
    for frame, shape.value in ((FIRST, 0), (FIRST + FRAMES - 1, 1)):
        shape.keyframe_insert("value", frame=frame)
