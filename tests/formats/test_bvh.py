import bpy
import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tests.support.paths import DATA
from vh_addon.base.errors import InputError
from vh_addon.formats import bvh_reader
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.maths.rotations import compose, inverse, rotate, to_matrices

MOTIONS = DATA / "motions"
SAMPLE = """HIERARCHY
ROOT Hips
{
  OFFSET 1 10 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Leg
  {
    OFFSET 2 -1 0
    CHANNELS 6 Yrotation Xposition Xrotation Zposition Zrotation Yposition
    JOINT Foot
    {
      OFFSET 0 -8 1
      CHANNELS 3 Xrotation Yrotation Zrotation
      End Site
      {
        OFFSET 0 0 2
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.0333333
1 10 0 0 0 0 0 2 0 0 0 -1 0 0 0
0 9 4 10 20 170 30 2.5 -40 0.5 15 -1 5 6 7
0 9 8 15 25 -170 35 3 -50 1 25 -2 50 60 70
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("bvh") / "clip.bvh"


def read(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_bvh(path)


def test_bones_are_z_up_and_point_to_their_child(path):
    motion = read(path, SAMPLE)
    bones = motion.bones
    assert (bones.names, bones.parents.tolist(), motion.rate) == (("Hips", "Leg", "Foot"), [-1, 0, 1], 30)
    tails = bones.heads + rotate(bones.rotations, np.array([0.0, 1, 0])) * bones.lengths[:, None]
    assert tails == pytest.approx(np.array([[3, 0, 9], [3, -1, 1], [3, -3, 1]]))
    assert motion.heads[0] == pytest.approx(bones.heads)
    assert to_matrices(motion.rotations[0]) == pytest.approx(to_matrices(bones.rotations))


@pytest.mark.parametrize("name", [None, "jog_02_03.bvh", "kick_ball_10_03.bvh"])
def test_motion_agrees_with_blenders_importer(path, name):
    if name and not MOTIONS.is_dir():
        pytest.skip("the motion capture files are not beside this repository")
    motion = read(path, (MOTIONS / name).read_bytes() if name else SAMPLE)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_anim.bvh(filepath=str(path))
    for sample in (1, len(motion.heads) - 1):
        bpy.context.scene.frame_set(sample + 1)
        theirs = [bpy.context.object.pose.bones[bone] for bone in motion.bones.names]
        assert motion.heads[sample] == pytest.approx(np.array([bone.head for bone in theirs]), abs=2e-3)
        changes = np.array([(bone.matrix @ bone.bone.matrix_local.inverted()).to_3x3() for bone in theirs])
        ours = compose(motion.rotations[sample], inverse(motion.bones.rotations))
        assert to_matrices(ours) == pytest.approx(changes, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n", "\n\n"),
        SAMPLE.replace(" ", "\t"),
        SAMPLE.lower(),
        SAMPLE.replace("\n  {", " {").replace(": ", ":").replace("Foot", "Left foot"),
    ],
    ids=range(8),
)
def test_other_spellings_read_the_same(path, text):
    assert np.array_equal(read(path, text).heads, read(path, SAMPLE).heads)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: the file is empty"),
        (SAMPLE[: SAMPLE.index("-8")], "12: the file is cut off: the OFFSET's y is missing"),
        (SAMPLE[: SAMPLE.index("MOTION")], "20: the file is cut off: 'MOTION'"),
        (SAMPLE[: SAMPLE.index("0 9 8")], "25: the file is cut off: 1 of its 3 frames are missing"),
        (SAMPLE[:-7], "26: this frame is cut off: 2 of its 15 numbers are missing"),
        (SAMPLE.replace("2.5", "nan"), "25: 'nan' is not a usable number"),
        (SAMPLE.replace("0.0333333", "0"), "23: a Frame Time of 0 s"),
        (SAMPLE.replace("Frames: 3", "Frames: 2"), "26: 3 lines of motion follow"),
        (SAMPLE.replace("Frames: 3", "Frames: 99999999"), "22: .* past the limit"),
    ],
    ids=range(9),
)
def test_mistakes_name_the_file_the_line_and_what_is_missing(path, text, message):
    with pytest.raises(InputError, match=f"clip.bvh:{message}"):
        read(path, text)


def test_a_file_past_the_size_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(bvh_reader, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="past the limit"):
        read(path, SAMPLE)


WORDS = st.sampled_from(["", "{", "}", "\n", "0", "-1", "1e999", "nan", "JOINT", "End", "MOTION", ":"]) | st.text()


@seed(3)
@settings(max_examples=400, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12), WORDS), max_size=3))
def test_a_damaged_file_gives_a_sound_recording_or_an_input_error(path, edits):
    text = SAMPLE
    for start, length, word in edits:
        text = text[:start] + word + text[start + length :]
    try:
        motion = read(path, text)
    except InputError as error:
        assert str(error).startswith(f"{path}:")
    else:
        assert np.isfinite(motion.heads).all() and (motion.bones.lengths > 0).all()
        assert np.linalg.norm(motion.rotations, axis=-1) == pytest.approx(1)
