import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vh_addon.base.errors import InputError
from vh_addon.formats.amc_reader import read_amc
from vh_addon.formats.asf_reader import find_asf
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.maths.rotations import compose, inverse, to_matrices

ASF = """# a comment
:version 1.10
:units
  length 0.254
  angle deg
:documentation
  name and length mean nothing here
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    id 1
    name thigh
    direction 0 -1 0
    length 4
    axis 0 90 0 XYZ
    dof rx rz
    limits (-160.0 20.0)
           (-inf inf)
  end
  begin
    id 2
    name shin
    direction 0 -1 0
    length 5
    axis 0 0 0 XYZ
    dof rx
  end
:hierarchy
  begin
    root thigh
    thigh shin
  end
"""
AMC = """#!OML:ASF C:\\lab\\ann.ASF
:FULLY-SPECIFIED
:DEGREES
1
root 0 9 0 0 0 0
thigh 0 0
shin 0
2
root 1 9 2 0 0 0
thigh 90 0
shin 10
"""
TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("amc")


def read(folder, asf=ASF, amc=AMC):
    for name, text in (("ann.asf", asf), ("ann_01.amc", amc)):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_amc(folder / "ann_01.amc")


def assert_same(one, other):
    assert (one.bones.names, one.rate) == (other.bones.names, other.rate)
    np.testing.assert_allclose(one.heads, other.heads, atol=1e-9)
    np.testing.assert_allclose(to_matrices(one.rotations), to_matrices(other.rotations), atol=1e-9)


def test_a_bone_turns_in_its_own_axes_with_z_up_and_in_metres(folder):
    motion = read(folder)
    assert (motion.name, motion.bones.names, motion.rate) == ("ann_01", ("root", "thigh", "shin"), 120)
    # The thigh's x is the file's -z, so a quarter turn about it swings the knee to -x.
    assert motion.heads[:, 2] == pytest.approx(np.array([[0, 0, 0.5], [-0.3, -0.2, 0.9]]))


def turn(axes, radians):
    """The first turn is made first."""
    matrix = np.eye(3)
    for axis, angle in zip(axes, radians):
        a, b, one = ("xyz".index(axis) + 1) % 3, ("xyz".index(axis) + 2) % 3, np.eye(3)
        one[[a, a, b, b], [a, b, a, b]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
        matrix = one @ matrix
    return matrix


def written(values):
    return " ".join(map(repr, np.asarray(values).tolist()))


@given(st.integers(0, 2**32), st.booleans(), st.booleans())
@settings(max_examples=40)
def test_any_skeleton_moves_as_the_formats_matrices_say(folder, seed, axes_in_radians, motion_in_radians):
    random, count, frames = np.random.default_rng(seed), 6, 3
    of_axes, of_motion = (1 if is_so else 180 / np.pi for is_so in (axes_in_radians, motion_in_radians))
    names, parents = ["root", *(f"b{n}" for n in range(1, count))], [-1, *map(random.integers, range(1, count))]
    orders = ["".join(random.permutation(list("xyz"))) for _ in names]
    dofs = ["".join(random.permutation(list("xyz")))[: random.integers(4) if n else 3] for n in range(count)]
    axes, reaches = random.uniform(-3, 3, (2, count, 3))
    angles, roots, unit = (
        random.uniform(-3, 3, (frames, count, 3)),
        random.normal(size=(frames, 3)),
        random.random() + 0.1,
    )
    asf = f":units\nlength {unit!r}\nangle {'rad' if axes_in_radians else 'deg'}\n:root\naxis {orders[0]}\n"
    asf += f"order {' '.join(f'R{axis}' for axis in dofs[0])} TZ TX TY\norientation {written(axes[0] * of_axes)}\n"
    asf += ":bonedata\n"
    for n in random.permutation(range(1, count)):
        length = float(np.linalg.norm(reaches[n]))
        asf += f"begin\nname {names[n]}\ndirection {written(reaches[n] / length)}\nlength {length!r}\n"
        asf += f"axis {written(axes[n] * of_axes)} {orders[n]}\ndof {' '.join(f'r{axis}' for axis in dofs[n])}\nend\n"
    asf += ":hierarchy\nbegin\n" + "".join(f"{names[parents[n]]} b{n}\n" for n in range(count - 1, 0, -1)) + "end\n"
    amc = ":RADIANS\n" if motion_in_radians else ":DEGREES\n"
    for frame in range(frames):
        amc += f"{frame + 7}\n"
        for n in random.permutation(count):
            amc += f"{names[n]} {written(angles[frame, n, : len(dofs[n])] * of_motion)}"
            amc += "\n" if n else f" {written(roots[frame, [2, 0, 1]])}\n"

    motion = read(folder, asf, amc)
    rows = list(map(motion.bones.names.index, names))
    turned = to_matrices(compose(motion.rotations, inverse(motion.bones.rotations)))
    for frame in range(frames):
        matrices, heads, ends = [], [], []
        for n, parent in enumerate(parents):
            own = turn(orders[n], axes[n][["xyz".index(axis) for axis in orders[n]]])
            matrices.append((matrices[parent] if n else np.eye(3)) @ own @ turn(dofs[n], angles[frame, n]) @ own.T)
            heads.append(ends[parent] if n else roots[frame])
            ends.append(heads[n] + (matrices[n] @ reaches[n] if n else 0))
        assert motion.heads[frame, rows] == pytest.approx(np.array(heads) @ TO_Z_UP.T * 0.0254 / unit)
        assert turned[frame, rows] == pytest.approx(TO_Z_UP @ np.array(matrices) @ TO_Z_UP.T, abs=1e-9)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  # said\n\n").replace(" ", "\t"),
        lambda text: text.upper().rstrip() + "\x1a",
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# Müller\n{text}".encode("cp1252"),
        lambda text: text.replace(":FULLY-SPECIFIED\n:DEGREES\n", ""),
    ],
)
def test_files_read_alike_however_they_were_saved(folder, save):
    assert_same(read(folder, save(ASF), save(AMC)), read(folder))


def test_both_files_may_be_compressed(folder, tmp_path):
    (tmp_path / "ANN.ASF.gz").write_bytes(gzip.compress(ASF.encode()))
    (tmp_path / "ann_01.AMC.XZ").write_bytes(lzma.compress(AMC.encode()))
    assert_same(read_amc(tmp_path / "ann_01.AMC.XZ"), read(folder))


def test_a_bone_that_is_left_out_rests_or_stays_as_it_was(folder):
    resting = read(folder, amc=AMC.replace("shin 10", "shin 0"))
    assert_same(read(folder, amc=AMC.replace("shin 0\n", "").replace("shin 10\n", "")), resting)
    sparse = AMC.replace(":FULLY-SPECIFIED\n", "") + "3\nroot 2 9 2 0 0 0\n"
    assert_same(read(folder, amc=sparse), read(folder, amc=sparse + "thigh 90 0\nshin 10\n"))


def test_the_rate_follows_the_header_and_the_frames_numbers(folder):
    assert read(folder, amc=":SAMPLES-PER-SECOND 60\n" + AMC).rate == 60
    assert read(folder, amc=AMC.replace("\n2\n", "\n5\n")).rate == 30


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("shin 10\n", "", r"amc:10: the file is cut off: its last frame lacks 'shin'"),
        ("thigh 90 0", "thigh 90", r"amc:10: 'thigh' has 1 numbers, but ann.asf gives it 2"),
        ("shin 10", "calf 10", r"amc:11: 'calf' .* ann.asf has no such bone"),
        ("shin 10", "shin nan", r"amc:11: 'nan' is not a usable number"),
        ("shin 10", "shin 10,5", r"amc:11: 'shin' has 2 numbers"),
        ("\n2\n", "\n", r"amc:8: 'root' comes twice"),
        ("\n2\n", "\n1\n", r"amc:8: frame 1 follows frame 1"),
        (AMC, "", r"amc:1: the file is empty"),
        (":hierarchy", ":skin", r"asf: its ':hierarchy' is missing"),
        ("thigh shin", "", r"asf:\d+: .* shin cannot be reached"),
        ("thigh shin", "thigh shin thigh", r"asf:\d+: bone 'thigh' is given a second parent"),
        ("thigh shin", "thigh calf", r"asf:\d+: the hierarchy names 'calf'"),
        ("length 5", "", r"asf:\d+: this bone's length is missing"),
        ("dof rx rz", "dof rx rw", r"asf:20: 'rx rw' is no list of channels"),
        ("angle deg", "angle grad", r"asf:5: the unit of angle"),
        ("length 0.254", "length 0", r"asf:4: a unit of length of 0"),
    ],
)
def test_a_mistake_names_its_line_and_cause(folder, old, new, message):
    with pytest.raises(InputError, match=message):
        read(folder, ASF.replace(old, new), AMC.replace(old, new))


@given(st.booleans(), st.integers(0, len(ASF)), st.integers(0, 40), st.text("0123456789-.e:xyzlr#(² \n", max_size=6))
@settings(max_examples=150)
def test_a_spoilt_file_is_read_or_refused_and_never_a_fault(folder, spoils_skeleton, at, cut, added):
    text = ASF if spoils_skeleton else AMC
    spoilt = text[: at % len(text)] + added + text[at % len(text) + cut :]
    try:
        motion = read(folder, *((spoilt, AMC) if spoils_skeleton else (ASF, spoilt)))
    except InputError as error:
        assert str(error).startswith(str(folder))
    else:
        assert np.isfinite(motion.heads).all() and np.isfinite(motion.rotations).all()


@pytest.mark.parametrize(
    ("motion", "skeletons", "found"),
    [
        ("a/127_03.amc", "a/12.asf a/127.asf a/1.asf", "a/127.asf"),
        ("a/09_01.amc", "a/9.ASF a/90.asf", "a/9.ASF"),
        ("a/HDM_bd_01-01.amc", "a/HDM_bk.asf a/HDM_bd.asf", "a/HDM_bd.asf"),
        ("a/walk.amc", "a/09.asf a/._09.asf", "a/09.asf"),
        ("a/09_01.amc", "a/skeleton.asf", "a/skeleton.asf"),
        ("a/walk.amc", "ann.asf", "ann.asf"),
        ("a/09_01.amc", "b/09.asf b/16.asf a/16.asf", "b/09.asf"),
        ("a/16_01.amc", "a/09.asf", None),
        ("a/walk.amc", "a/ann.asf a/bob.asf", None),
        ("a/walk.amc", "b/ann.asf", None),
    ],
)
def test_the_skeleton_is_found_by_its_name_or_as_the_only_one(tmp_path, motion, skeletons, found):
    for name in (motion, *skeletons.split()):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    if found:
        assert find_asf(tmp_path / motion) == tmp_path / found
    else:
        with pytest.raises(InputError, match=r"its skeleton is missing.*\.asf beside it"):
            find_asf(tmp_path / motion)


def test_a_take_of_cmus_moves_as_its_conversion_to_bvh_does(data):
    ours, theirs = read_amc(data / "capture/cmu_amc/09_01.amc.xz"), read_bvh(data / "motions/run_09_01.bvh")
    # The conversion leaves out the length of the thorax, so what hangs from that is measured from the shoulder.
    limbs = [("root", "ltoes", "Hips", "LeftToeBase"), ("root", "thorax", "Hips", "Spine1")]
    limbs += [("lhumerus", "lwrist", "LeftArm", "LeftHand"), ("rhumerus", "rradius", "RightArm", "RightForeArm")]
    assert ours.heads[:, 0] == pytest.approx(theirs.heads[1:, 0] * 0.0254 / 0.45, abs=1e-4)
    for *own, top, end in limbs:
        wanted = np.diff(theirs.heads[1:, list(map(theirs.bones.names.index, (top, end)))], axis=1) * 0.0254 / 0.45
        assert np.diff(ours.heads[:, list(map(ours.bones.names.index, own))], axis=1) == pytest.approx(wanted, abs=1e-4)
