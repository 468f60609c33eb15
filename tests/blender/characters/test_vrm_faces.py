"""A VRM file's own table says which of its shape keys make each expression."""

import json
import struct

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bakes import agents, bake
from tests.support.dressed import boxes, curves, person, shape_key, shown_parts, write_shot
from vh_addon.blender.utils.mesh_arrays import points_of
from vh_addon.character.face.vrm import read_document, read_morphs

ACTING = "do: {express: joy, seconds: 2}"


def old_table(document, mesh, node):
    binds = [{"mesh": mesh, "index": 2, "weight": 100}, {"mesh": mesh, "index": 0, "weight": 50}, {"mesh": -1}]
    groups = [
        {"name": "喜", "presetName": "joy", "binds": binds},
        {"name": "Surprised", "presetName": "unknown", "binds": [{"mesh": mesh, "index": 1, "weight": 100}]},
    ]
    document["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}}


def new_table(document, mesh, node):
    binds = [{"node": node, "index": 2, "weight": 1.0}, {"node": node, "index": 0, "weight": 0.5}]
    document["extensions"] = {"VRMC_vrm": {"expressions": {"preset": {"happy": {"morphTargetBinds": binds}}}}}


def names_on_primitives(document, mesh, node):
    names = ["Face.M_F00_000_00_Fcl_BRW_Fun", "Face.M_F00_000_00_Fcl_ALL_Joy", "Face.M_F00_000_00_Fcl_HA_Hide"]
    document["meshes"][mesh]["primitives"][0]["extras"] = {"targetNames": names}
    document["extensions"] = {"VRM": {}}


def write_vrm(path, describe):
    """Its mesh `Face` has three nameless keys, which move a vertex by 0.1, 0.2 and 0.4."""
    person()
    face = boxes("Face", ["head"], 0.01, skinned=True)
    for number in range(3):
        shape_key(face, str(number)).data[0].co.y -= 0.1 * (2**number - 1)
    bpy.ops.export_scene.gltf(filepath=str(glb := path.with_suffix(".glb")))
    document, data = read_document(glb), glb.read_bytes()
    node = next(number for number, each in enumerate(document["nodes"]) if each["name"] == "Face")
    mesh = document["nodes"][node]["mesh"]
    del document["meshes"][mesh]["extras"]
    describe(document, mesh, node)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + struct.unpack_from("<I", data, 12)[0] :]
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def largest_move(obj):
    bpy.context.scene.frame_set(20)
    obj.modifiers.clear()
    return np.abs(points_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data) - points_of(obj.data)).max()


@pytest.mark.parametrize(("describe", "move"), [(old_table, 0.45), (new_table, 0.45), (names_on_primitives, 0.2)])
def test_joy_is_the_mix_that_the_file_gives(tmp_path, capfd, describe, move):
    write_vrm(tmp_path / "person.vrm", describe)
    bake(write_shot(tmp_path, "file: person.vrm", ACTING))
    assert "no shape keys" not in capfd.readouterr().err
    assert largest_move(shown_parts(agents()[0])["Face"]) == pytest.approx(move, abs=1e-3)


def test_a_face_that_grows_hair_still_acts(tmp_path):
    _, body = person()
    shape_key(body, "happy")
    curves("Hair", body)
    bake(write_shot(tmp_path, group=ACTING))
    for agent in agents():
        parts = shown_parts(agent)
        assert parts["Hair"].data.surface == parts["Body"] and parts["Body"].data.users == 1
        assert largest_move(parts["Body"]) == pytest.approx(0.1, abs=1e-3)


JUNK = st.recursive(
    st.none() | st.integers(-1, 2) | st.floats() | st.sampled_from(["joy", "blink_l", "unknown"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["mesh", "index", "weight"]), inner),
    max_leaves=4,
)


@given(JUNK, JUNK, JUNK, JUNK)
def test_any_table_gives_only_targets_that_exist_with_weights_up_to_one(preset, mesh, index, weight):
    binds = [{"mesh": mesh, "index": index, "weight": weight}, {"mesh": 0, "index": 1, "weight": 40}]
    groups = [{"presetName": preset, "binds": binds}, {"presetName": "a", "binds": binds}, preset]
    (morphs,) = read_morphs(
        {
            "meshes": [{"primitives": [{"targets": [{"NORMAL": 0}, {"POSITION": 1}]}]}],
            "extensions": {"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}},
        }
    )
    assert 0.4 <= morphs.expressions["aa"][0] <= 1
    assert all(list(mix) == [0] for mix in morphs.expressions.values())
