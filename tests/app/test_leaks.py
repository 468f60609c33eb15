"""What leaves the studio holds none of its folders, and what people say stays text."""

import re

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bakes import bake
from tests.support.blender.staging import new_scene
from tests.support.shots import vh, write_shot
from vh_addon.speech.subtitles import Cue, from_srt, to_srt

SECRET = "secret client"


@pytest.fixture(scope="module")
def textured(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("leaks") / SECRET).mkdir()
    new_scene()
    image, material = bpy.data.images.new("Tiles", 4, 4), bpy.data.materials.new("Tiles")
    image.save(filepath=str(folder / "tiles.png"))
    material.use_nodes = True
    tree = material.node_tree
    picture = tree.nodes.new("ShaderNodeTexImage")
    picture.image = bpy.data.images.load(str(folder / "tiles.png"))
    tree.links.new(picture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    bpy.data.meshes["Floor"].materials.append(material)
    bpy.data.meshes["Floor"].uv_layers.new()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    return bake(write_shot(folder, (0, 0, 0, 1), None, scene="set.blend", frames=[1, 2]))


@pytest.mark.parametrize("kind", ["fbx", "abc", "gltf", "usda", "x3d", "bvh"])
def test_an_export_names_no_folder(textured, kind):
    out = textured.with_name(kind)
    assert vh("export", textured, "-o", out / f"crowd.{kind}") == 0
    files = [path for path in out.rglob("*") if path.is_file()]
    assert files and [path.name for path in files if SECRET.encode() in path.read_bytes()] == []
    if kind in ("fbx", "abc"):
        bpy.ops.wm.read_homefile(use_empty=True)
        (bpy.ops.import_scene.fbx if kind == "fbx" else bpy.ops.wm.alembic_import)(filepath=str(files[0]))
        assert "Floor" in bpy.data.objects
        assert [tuple(image.size) for image in bpy.data.images] == [(4, 4)] * (kind == "fbx")


def test_tags_in_a_line_are_not_tags_in_the_subtitles(tmp_path):
    line = r"<b>Fish & chips</b> {\an8} &lt;"
    bake(write_shot(tmp_path, (0, 0, 0, 1), None, group={"do": {"say": line}}, frames=[1, 120]))
    text = bpy.data.texts["Subtitles.srt"].as_string()
    assert text.splitlines()[2] == "＜b＞Fish & chips＜/b＞ ｛＼an8｝ ＆lt;"
    assert [cue.text for cue in from_srt(text)] == [line]


@given(st.lists(st.sampled_from([*"<>{}\\&;#i/ \n\r", "amp", "00:00:09,000 --> 00:00:10,000"])).map("".join))
def test_any_text_stays_one_cue_of_plain_words(text):
    written = to_srt([Cue(1, 2, f"a{text}")])
    assert from_srt(written) == [Cue(1, 2, " ".join(f"a{text}".split()))]
    assert not re.search(r"[<>{}\\]|&#?\w+;", written.replace("-->", "", 1))
