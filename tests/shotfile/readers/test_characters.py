import subprocess
import sys
from pathlib import Path

import pytest

import vh_addon
from vh_addon.base.errors import InputError
from vh_addon.shot.model import MANNEQUIN, Character, Clip, Prop
from vh_addon.shotfile.readers.shot import read_shot


@pytest.fixture
def folder(tmp_path):
    for name in ("man.glb", "run.bvh", "moves.glb", "bag.glb", "set.blend", "take #2.bvh"):
        (tmp_path / name).touch()
    return tmp_path.resolve()


def write(folder, characters, cast="man", more=""):
    path = folder / "shot.yaml"
    path.write_text(
        f"version: 1\ncharacters:\n  {characters}\nplaces: {{gate: {{at: [0, 0, 0]}}}}\n"
        f"groups:\n  - {{name: a, count: 9, spawn: gate, character: {cast}}}\n{more}"
    )
    return path


def man(folder, text, more=""):
    (character,) = read_shot(write(folder, f"man: {text}", more=more)).characters
    return character


def mistakes(*arguments):
    with pytest.raises(InputError) as raised:
        read_shot(write(*arguments))
    return raised.value.mistakes


def test_every_key(folder):
    text = """
    file: man.glb
    armature: Rig
    height: [1.9, 1.7]
    clips:
      Idle: Idle_Loop
      run: run.bvh
      walk: [Walk_Loop, {file: moves.glb, action: Stroll, weight: 2}, {action: Limp, weight: 0}]
    bones: {vl5: none, L_Hip: Thigh_L, r_hip: "none", l_knee: }
    meshes: [[Cap, Helmet, none], [Beard, null]]
    materials: [Shirt, Red shirt]
    props: [{file: bag.glb, object: Bag, bone: r_radiocarpal, chance: 0.3}, {object: Hat, bone: Head}]"""
    assert man(folder, text) == Character(
        "man",
        folder / "man.glb",
        "Rig",
        (1.7, 1.9),
        clips=(
            Clip("idle", action="Idle_Loop"),
            Clip("run", folder / "run.bvh"),
            Clip("walk", action="Walk_Loop"),
            Clip("walk", folder / "moves.glb", "Stroll", 2),
        ),
        bones=(("l_hip", "Thigh_L"), ("r_hip", "none"), ("vl5", "")),
        meshes=(("Cap", "Helmet", ""), ("Beard", "")),
        materials=(("Shirt", "Red shirt"),),
        props=(Prop("r_radiocarpal", folder / "bag.glb", "Bag", 0.3), Prop("Head", object="Hat")),
    )


@pytest.mark.parametrize(
    ("written", "file", "action"),
    [
        ("moves.glb#Stroll", "moves.glb", "Stroll"),
        ("Moves.GLB:rig:Stroll", "moves.glb", "rig:Stroll"),
        ("{moves.glb: Stroll}", "moves.glb", "Stroll"),
        ("'take #2.bvh'", "take #2.bvh", None),
        ("Walk.001", None, "Walk.001"),
        ("Armature|mixamo.com|Layer0", None, "Armature|mixamo.com|Layer0"),
    ],
)
def test_ways_to_write_a_clip(folder, written, file, action):
    clips = man(folder, f"{{file: man.glb, clips: {{walk: {written}}}}}").clips
    assert clips == (Clip("walk", file and folder / file, action),)


def test_auto_clips_alone_and_with_others(folder):
    assert not man(folder, "man.glb").auto_clips
    assert man(folder, "{file: man.glb, clips: Auto}").auto_clips
    both = man(folder, "{file: man.glb, clips: [auto, run: run.bvh]}")
    assert both.auto_clips and both.clips == (Clip("run", folder / "run.bvh"),)


def test_sources(folder):
    assert man(folder, "man.glb") == Character("man", folder / "man.glb")
    assert man(folder, "{armature: Rig}", "scene: set.blend") == Character("man", armature="Rig")
    assert man(folder, "{height: 1.2, clips: {run: run.bvh}}").is_mannequin


@pytest.mark.parametrize(
    ("cast", "expected"),
    [
        ("MAN", [("man", 1)]),
        ("", [("mannequin", 1)]),
        ("[man, mannequin, man]", [("man", 2), ("mannequin", 1)]),
        ("{man: 3, mannequin: 0.5}", [("man", 3), ("mannequin", 0.5)]),
        ("{man: 0, mannequin: }", [("mannequin", 1)]),
    ],
)
def test_casts(folder, cast, expected):
    (group,) = read_shot(write(folder, "man: man.glb", cast)).groups
    assert [(character.name, weight) for character, weight in group.cast] == expected


def test_the_mannequin_can_be_redefined(folder):
    assert read_shot(write(folder, "man: man.glb", "")).characters == [MANNEQUIN]
    assert read_shot(write(folder, "Mannequin: {height: 1.2}", "")).characters[0].height == (1.2, 1.2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{flie: man.glb, clips: {walk: Walk}}", "Did you mean 'file'?"),
        ("{file: woman.glb}", "'woman.glb' was not found"),
        ("{file: man.obj}", "Use .blend, .glb"),
        ("{armature: Rig}", "nothing holds it"),
        ("{file: man.glb, height: 180}", "from 0.2 to 5"),
        ("{clips: {walk: Walk}}", "the mannequin has no actions"),
        ("{meshes: [Cap, none]}", "is the mannequin"),
        ("{file: man.glb, clips: run.bvh}", "needs a role"),
        ("{file: man.glb, clips: {walk: gone.bvh}}", "'gone.bvh' was not found"),
        ("{file: man.glb, clips: {walk: {weight: 2}}}", "nothing to play"),
        ("{file: man.glb, clips: {walk: {file: }}}", "nothing to play"),
        ("{file: man.glb, clips: {walk: {acton: Walk}}}", "Did you mean 'action'?"),
        ("{file: man.glb, clips: {walk: {action: Walk, weight: -1}}}", "weight is '-1'"),
        ("{file: man.glb, clips: {walk: [[Walk]]}}", "one line of text"),
        ("{file: man.glb, bones: [Hip]}", "must be keys and values"),
        ("{file: man.glb, meshes: Cap}", "two or more"),
        ("{file: man.glb, materials: [Shirt, none]}", "cannot offer none"),
        ("{file: man.glb, props: {file: bag.glb}}", "lacks 'bone'"),
        ("{file: man.glb, props: {bone: Head, object: }}", "nothing to carry"),
        ("{file: man.glb, props: {file: bag.glb, bone: Head, chance: 30}}", "from 0 to 1"),
    ],
)
def test_a_mistake_is_told_once_with_its_line(folder, text, message):
    (mistake,) = mistakes(folder, f"man: {text}")
    assert "shot.yaml:3: " in mistake and message in mistake


@pytest.mark.parametrize(
    ("cast", "message"), [("men", "Did you mean 'man'?"), ("[]", "nobody plays"), ("{man: 0}", "nobody plays")]
)
def test_mistakes_in_a_cast(folder, cast, message):
    (mistake,) = mistakes(folder, "man: man.glb", cast)
    assert "shot.yaml:6: " in mistake and message in mistake


def test_reading_imports_nothing_heavy(folder):
    script = f"""
import pathlib, sys
from vh_addon.shotfile.readers.shot import read_shot
read_shot(pathlib.Path({str(write(folder, "man: man.glb"))!r}))
assert not {{"numpy", "numba", "bpy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(vh_addon.__file__).parents[1], timeout=60)
