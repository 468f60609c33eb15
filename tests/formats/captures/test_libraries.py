"""Folders of motion capture, as people have them."""

import gzip
import lzma
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import bpy
import numpy as np
import pytest

from tests.support.made_clips import add_armature, fall, key_clip, walk, write_bvh
from tests.support.shots import python, vh
from vh_addon.base.errors import InputError
from vh_addon.base.hashing import exact_hash
from vh_addon.blender.characters.libraries import read_library
from vh_addon.formats.captures import cache, library
from vh_addon.shot import capture_files

STICK = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0\n1\n"


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    """An empty cache of takes, beside the kernels that are compiled already."""
    monkeypatch.setattr(cache, "cache_folder", lambda module: tmp_path / "cache" / module.stem)
    return lambda: sorted((tmp_path / "cache").rglob("*.npz"))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "captures").mkdir()
    write_bvh(folder / "stroll.bvh", walk())
    return folder


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def names(*paths):
    return [capture.name for capture in read_library(paths).captures]


def test_takes_are_found_at_any_depth_and_other_files_are_passed_over(folder):
    text = (folder / "stroll.bvh").read_bytes()
    put(folder / "a/b/LOUD.BVH.GZ", gzip.compress(text))
    put(folder / "a/packed.max.bvh.xz", lzma.compress(text))
    put(folder / "stroll.bvh.xz", lzma.compress(text))
    for name in (
        "README",
        "index.tsv",
        "._stroll.bvh",
        ".git/x.bvh",
        "__MACOSX/a/._packed.bvh",
        "a/09.asf",
        "x.txt.gz",
    ):
        put(folder / name, b"\0\5\26\7")
    (folder / "a/round").symlink_to(folder)
    before = sorted(folder.rglob("*"))
    found = read_library([folder, folder / "stroll.bvh"])
    assert ([each.name for each in found.captures], found.notices) == (["stroll", "packed", "LOUD"], [])
    assert len({exact_hash(each.rotations, each.hips) for each in found.captures}) == 1
    assert sorted(folder.rglob("*")) == before


def test_takes_of_one_name_are_told_apart_by_their_folders(folder, tmp_path):
    for name in ("ann/turn.bvh", "bob/Turn.bvh", "../other/captures/stroll.bvh"):
        put(folder / name, (folder / "stroll.bvh").read_bytes())
    assert names(folder) == ["stroll", "ann/turn", "bob/Turn"]
    assert len(set(names(folder, tmp_path / "other/captures"))) == 4


def test_what_cannot_be_used_is_named_on_every_reading(folder):
    put(folder / "cut.bvh", (folder / "stroll.bvh").read_bytes()[:-300])
    put(folder / "damaged.bvh.xz", lzma.compress(STICK.encode())[:-20])
    put(folder / "lonely.amc", b"1\nroot 0 0 0 0 0 0\n")
    put(folder / "stick.bvh", STICK.encode())
    causes = {"cut.bvh": "cut off", "damaged.bvh.xz": "unpack", "lonely.amc": ".asf", "stick.bvh": "not a humanoid"}
    for _ in range(2):
        found = read_library([folder])
        assert len(found.captures) == 1
        for notice, (name, cause) in zip(found.notices, causes.items(), strict=True):
            assert notice.startswith(f"{folder / name} is skipped") and cause in notice


def test_a_folder_with_nothing_usable_is_refused(tmp_path):
    put(tmp_path / "none/README", b"")
    put(tmp_path / "bad/stick.bvh", STICK.encode())
    with pytest.raises(InputError, match=r"none: this folder holds no motion capture.*\.bvh"):
        names(tmp_path / "none")
    with pytest.raises(InputError, match=r"(?s)bad: no take here can be used.*stick\.bvh is skipped"):
        names(tmp_path / "bad")


@pytest.mark.parametrize("limit", ["FILES", "BYTES", "ENTRIES"])
def test_too_large_a_library_is_refused_unread(folder, entries, monkeypatch, limit):
    shutil.copy(folder / "stroll.bvh", folder / "again.bvh")
    monkeypatch.setattr(capture_files, f"MOST_LIBRARY_{limit}", 1)
    with pytest.raises(InputError, match="Name only the folders"):
        names(folder)
    assert entries() == []


def test_reading_stops_at_the_limit_of_minutes(folder, entries, monkeypatch):
    write_bvh(folder / "topple.bvh", fall())
    monkeypatch.setattr(library, "MOST_LIBRARY_MINUTES", 0.05)
    with pytest.raises(InputError, match=r"past the limit of 0\.05 minutes"):
        names(folder)
    assert len(entries()) == 1


def test_the_cache_gives_the_same_bits_wherever_the_folder_is_moved(folder, entries, tmp_path):
    first = read_library([folder]).captures
    stamps = [entry.stat().st_ino for entry in entries()]
    assert exact_hash(read_library([folder.rename(tmp_path / "moved")]).captures) == exact_hash(first)
    assert [entry.stat().st_ino for entry in entries()] == stamps and len(stamps) == 1


def test_a_change_is_noticed_even_with_the_same_size_and_date(folder):
    file, before = folder / "stroll.bvh", read_library([folder]).captures[0]
    status, text = file.stat(), file.read_text()
    file.write_text(text.replace("Frame Time: 0.03", "Frame Time: 0.06"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert read_library([folder]).captures[0].rate < 0.6 * before.rate
    file.rename(folder / "amble.bvh")
    assert names(folder) == ["amble"]


def test_a_damaged_cache_is_made_again(folder, entries):
    wanted = exact_hash(read_library([folder]).captures)
    (entry,), random = entries(), np.random.default_rng(1)
    whole = entry.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in random.integers(len(whole), size=6)]
    for content in (b"", whole[: len(whole) // 2], *flipped):
        entry.write_bytes(content)
        assert exact_hash(read_library([folder]).captures) == wanted


def test_readers_at_the_same_time_agree_and_leave_no_scratch(folder, entries):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: exact_hash(read_library([folder]).captures), range(4)))) == 1
    assert list(entries()[0].parent.iterdir()) == entries()


def test_each_action_of_an_fbx_or_gltf_file_is_a_take(folder):
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = add_armature("Rig")
    key_clip(rig, "Topple", fall())
    bpy.ops.export_scene.fbx(
        filepath=str(folder / "one.fbx"), bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
    )
    key_clip(rig, "Stroll", walk())
    bpy.ops.export_scene.gltf(filepath=str(folder / "two.gltf"), export_format="GLTF_SEPARATE")
    for file in (folder / name for name in ("one.fbx", "two.gltf", "two.bin")):
        put(file.with_name(f"{file.name}.xz"), lzma.compress(file.read_bytes(), preset=0))
        file.unlink()
    blocks = len(bpy.data.objects), len(bpy.data.actions), len(bpy.data.scenes)
    found = {capture.name: capture for capture in read_library([folder]).captures}
    assert list(found) == ["one", "stroll", "two/Stroll", "Topple"]
    for one, other in (("stroll", "two/Stroll"), ("one", "Topple")):
        ends = [np.ptp(found[name].hips, axis=0) / found[name].performer.leg_length for name in (one, other)]
        assert ends[0] == pytest.approx(ends[1], abs=0.1)
    assert (len(bpy.data.objects), len(bpy.data.actions), len(bpy.data.scenes)) == blocks


def test_inspect_says_what_a_folder_covers_and_lacks(data, tmp_path, capfd):
    for name in ("B3_Walk", "B9_WalkToTurnLeft90", "B1_StandToWalk", "A9_LieDown"):
        put(tmp_path / f"takes/{name}.bvh.xz", (data / f"capture/accad/Male1_{name}.bvh.xz").read_bytes())
    put(tmp_path / "takes/stick.bvh", STICK.encode())
    assert vh("inspect", tmp_path / "takes") == 0
    heading, skeletons, covers, lacks, moves, plays, skipped = capfd.readouterr().out.split("\n\n")
    assert "4 takes" in heading and "1 skeleton" in heading and "22 bones" in skeletons
    assert all(words in covers for words in ("walking", "m/s", "starts", "90°: 1 left, 0 right"))
    assert "running" in lacks and "running" not in covers and "180°" in lacks
    assert ("B3_Walk" in moves, "A9_LieDown" in plays, "stick.bvh: its skeleton" in skipped) == (True,) * 3


def test_text_formats_need_no_blender(folder):
    code = "import sys, pathlib; from vh_addon.blender.characters.libraries import read_library\n"
    code += "print(len(read_library([pathlib.Path(sys.argv[1])]).takes), 'bpy' in sys.modules)"
    assert python(code, folder).split() == ["1", "False"]


def test_a_fox_is_skipped_beside_people_of_other_formats_and_units(data):
    files = "capture/cmu_amc/16_15.amc.xz", "capture/accad/Male1_B3_Walk.bvh.xz", "characters/Fox.glb"
    found = read_library([data / name for name in files])
    assert [each.name for each in found.captures] == ["16_15", "Male1_B3_Walk"]
    assert len(found.notices) == 1 and "Fox.glb is skipped" in found.notices[0]
    for each in found.captures:
        assert np.ptp(each.hips[:, 2]) < 0.1 * each.performer.leg_length < 0.05 * np.ptp(each.hips[:, :2], axis=0).max()
