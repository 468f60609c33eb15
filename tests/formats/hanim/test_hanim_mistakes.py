"""Damaged and swollen H-Anim files are read or refused, and never do worse."""

import gzip
import random
import re
import sys
import tracemalloc

import bpy
import numpy as np
import pytest

from tests.support.exchange.hanim_files import FILES, node, vrml, x3d
from tests.support.shots import vh
from vh_addon.base.errors import InputError
from vh_addon.blender.files.hanim_import import import_humanoids
from vh_addon.formats.hanim.humanoids import read_humanoids

HEAD = "#VRML V2.0 utf8\n"
_POINTS = node("Coordinate", "points", point=np.eye(4)[:, :3])
_SHAPES = [
    node("Box", size=(1, 2, 3)),
    node("Sphere", radius=2),
    node("Cone", height=1),
    node("Extrusion", spine=[0, 0, 0, 0, 1, 0, 1, 2, 0] * np.ones(9), scale=np.ones(6)),
    node("IndexedTriangleStripSet", index=np.array([0, 1, 2, 3, -1]), coord=_POINTS),
    node("TriangleFanSet", fanCount=4, coord=node("Coordinate", USE="points")),
    node("IndexedFaceSet", coordIndex=np.array([0, 1, 2, -1, 1, 2, 3]), coord=node("Coordinate", USE="points"),
         texCoord=node("TextureCoordinate", point=np.eye(4)[:, :2]), color=node("Color", color=(1, 0, 0))),
]  # fmt: skip
_LOOK = node(
    "Appearance", texture=node("ImageTexture", url="data:image/png;base64,AAAA"),
    textureTransform=node("TextureTransform", rotation=1),
)  # fmt: skip
_SEGMENT = node(
    "HAnimSegment",
    children=[node("Switch", whichChoice=0, children=[node("Transform", scale=(1, -2, 1), children=[
        node("Shape", geometry=shape, appearance=_LOOK) for shape in _SHAPES
    ])])],
    coord=node("Coordinate", USE="points"),
    displacers=[node("HAnimDisplacer", coordIndex=(0, 1), displacements=np.ones(6))],
)  # fmt: skip
_ODDMENTS = node("HAnimHumanoid", scale=(2, 2, 2), skeleton=[node("HAnimJoint", children=[_SEGMENT])])
SEEDS = FILES | {"oddments.x3d": x3d(_ODDMENTS), "oddments.wrl": vrml(_ODDMENTS)}
_NUMBERS = ("0", "-1", "-7", "1e9", "-1e9", "1e-30", "1e999", "nan", "0x7fffffff", "3", "0.5", "", "9" * 400)
_MARKS = ('"', "'", "[", "]", "{", "}", "<", ">", "/>", "&", "#", "\\", "\0", "é", " NULL ", " USE ", " IS ", " DEF ")


def mutated(text, draw):
    """Most changes keep the syntax, so as to reach what lies behind it."""
    for _ in range(draw.choice((1, 1, 2, 5))):
        kind, start = draw.random(), draw.randrange(len(text) + 1)
        found = list(re.finditer(r"-?\b\d[\d.]*" if kind < 0.45 else r"[A-Za-z_]\w*", text))
        if kind < 0.8 and found:
            old = draw.choice(found)
            new = draw.choice(_NUMBERS) if kind < 0.45 else draw.choice(sorted({each[0] for each in found}))
            text = text[: old.start()] + new + text[old.end() :]
        else:
            end = start + draw.choice((0, 1, 20, 500, len(text)))
            text = text[:start] + draw.choice(("", draw.choice(_MARKS), text[start:end] * 3)) + text[end:]
    data = text.encode()
    return gzip.compress(data)[: draw.choice((None, None, -9, 12))] if draw.random() < 0.03 else data


def fuzz(folder, seeds, read):
    outcomes = []
    for seed in seeds:
        draw = random.Random(seed)
        path = folder / draw.choice(list(SEEDS))
        path.write_bytes(mutated(SEEDS[path.name], draw))
        try:
            outcomes.append(bool(read(path)))
        except InputError as error:
            assert path.name in str(error) and len(str(error)) < 600, seed
            outcomes.append(False)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    print(f"{sum(outcomes)} of {len(outcomes)} were read")
    assert 0.2 < np.mean(outcomes) < 0.8


@pytest.mark.parametrize("count", [150, pytest.param(10_000, marks=pytest.mark.long)])
def test_mutated_files_are_read_or_refused(tmp_path, count):
    fuzz(tmp_path, range(count), lambda path: read_humanoids(path, 24))


@pytest.mark.parametrize("count", [20, pytest.param(600, marks=pytest.mark.long)])
def test_what_is_read_can_be_built_in_blender(tmp_path, count):
    def build(path):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions, *bpy.data.meshes, *bpy.data.materials])
        return import_humanoids(path)

    bpy.ops.wm.read_homefile(use_empty=True)
    fuzz(tmp_path, range(10_000, 10_000 + count), build)


def doubled(first, times):
    levels = (f"DEF a{n + 1} Group {{ children [ USE a{n} USE a{n} ] }}" for n in range(times))
    return f"{HEAD}Joint {{ children [ DEF a0 {first} {' '.join(levels)} ] }}"


def nested_protos(first, times):
    levels = (f"PROTO P{n + 1} [] {{ Group {{ children [ P{n} {{}} P{n} {{}} ] }} }}" for n in range(times))
    return f"{HEAD}PROTO P0 [] {{ {first} }} {' '.join(levels)} Joint {{ children P{times} {{}} }}"


def extrusion(count):
    return f"Shape {{ geometry Extrusion {{ spine [{'0 1 2 ' * count}] crossSection [{'1 2 ' * count}] }} }}"


_LAUGHS = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9))
_TURNING = """DEF j Joint {} DEF t TimeSensor { cycleInterval 1e9 }
DEF o OrientationInterpolator { key 0 keyValue 0 0 1 0 }
ROUTE t.fraction_changed TO o.set_fraction ROUTE o.value_changed TO j.set_rotation"""
SWOLLEN = {
    "entities": (f"<!DOCTYPE X3D [<!ENTITY e0 'ha'>{_LAUGHS}]><X3D a='&e9;'/>", "entities are not expanded"),
    "uses": (doubled("Group {}", 60), "limit of 100,000 nodes"),
    "uses of text": (doubled(f'Shape {{ visible "{" " * 1_000_000}" }}', 12), "repeated bytes"),
    "deep vrml": (HEAD + "Group { children " * 100_000, "nested past the limit"),
    "deep xml": ("<X3D><Scene>" + "<Group>" * 100_000, "nested past the limit"),
    "deep protos": (HEAD + "PROTO P [] { " * 100_000, "nested past the limit"),
    "extrusion": (doubled(extrusion(20_000), 0), "face corners"),
    "endless clip": (HEAD + _TURNING, "joint poses"),
    "open quotes": (HEAD + 'Joint { name "' + '\\"' * 500_000, "the file ends"),
    "humanoids": (HEAD + "Humanoid { skeleton Joint {} } " * 501, "limit of 500 humanoids"),
    "bad index": (FILES["1.1.wrl"].replace("[ 0 1 3 2", "[ 0 1 3 8", 1), r"wrl:\d+: .* names entry 8 of a list of 8"),
    "no humanoid": (HEAD + "Group {}", "no H-Anim humanoid"),
}
SLOW = {
    "protos": (nested_protos("Group {}", 40), "limit of 100,000 nodes"),
    "shapes": (doubled("Shape { geometry Box {} }", 13), "limit of 10,000 shapes"),
    "protos of numbers": (
        nested_protos(f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{'0 ' * 90_000}] }} }} }}", 10),
        "limit of 20,000,000 numbers",
    ),
}


@pytest.mark.parametrize("name", [*SWOLLEN, *(pytest.param(name, marks=pytest.mark.long) for name in SLOW)])
def test_a_small_file_that_unfolds_hugely_is_refused_in_little_memory(tmp_path, name):
    text, message = (SWOLLEN | SLOW)[name]
    (tmp_path / "a.wrl").write_text(text)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_humanoids(tmp_path / "a.wrl", 24)
        assert tracemalloc.get_traced_memory()[1] < 300e6
    finally:
        tracemalloc.stop()


def test_a_zip_is_not_unpacked_past_the_limit(tmp_path, capsys):
    (tmp_path / "a.wrz").write_bytes(gzip.compress(b" " * (1 << 20)) * 4096)
    assert vh("inspect", tmp_path / "a.wrz") == 2
    assert "limit of 134,217,728 bytes" in capsys.readouterr().err


def test_a_file_or_proto_that_holds_itself_ends(tmp_path):
    (tmp_path / "a.wrl").write_text(FILES["1.1.wrl"] + 'PROTO P [] { P {} } P {} Inline { url "a.wrl" }')
    assert len(read_humanoids(tmp_path / "a.wrl", 24)) == 1


def test_no_url_or_absolute_path_is_followed(tmp_path):
    """Python tells the hook of each file that it opens and of each use of a socket, and the hook stops the latter."""
    other, path, opened = tmp_path / "other.x3d", tmp_path / "a.x3d", []
    other.write_text(FILES["skin.x3d"])
    watching = True

    def hook(event, details):
        if watching:
            assert not event.startswith(("socket.", "urllib."))
            opened.extend(map(str, details[: event == "open"]))

    sys.addaudithook(hook)
    try:
        for url in (other.as_uri(), str(other), "http://humanoids.invalid/other.x3d"):
            path.write_text(f"<!DOCTYPE X3D SYSTEM '{url}'>" + FILES["skin.x3d"].partition("?>")[2])
            assert len(read_humanoids(path, 24)) == 1
            path.write_text(x3d(node("HAnimJoint", children=[node("Inline", url=url)])))
            with pytest.raises(InputError, match="No URL is fetched"):
                read_humanoids(path, 24)
            path.write_text(f"<!DOCTYPE X3D [<!ENTITY e SYSTEM '{url}'>]><X3D>&e;</X3D>")
            with pytest.raises(InputError, match="entities are not expanded"):
                read_humanoids(path, 24)
    finally:
        watching = False
    assert str(path) in opened and str(other) not in opened
