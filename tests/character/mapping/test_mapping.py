"""Finding the canonical skeleton in other people's rigs, and standing them in the neutral pose."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import rig_families as families
from tests.support.paths import DATA
from vh_addon.animation.cast.assets import mannequin
from vh_addon.base.errors import InputError
from vh_addon.character.mannequin import make_mannequin
from vh_addon.character.mapping import NotHumanoid, fit_character
from vh_addon.character.rig import Skin, channels_for_poses
from vh_addon.character.skeleton import ANKLE, BALL, ELBOW, HIP, JOINTS, KNEE, SHOULDER, WRIST, Poses, joint_positions
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.maths.rotations import IDENTITY, X, Z, compose, from_axis_angle, inverse, normalise, rotate

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the third-party characters and clips are not here")
each_family = pytest.mark.parametrize("family", families.FAMILIES)


def fit(bones, skin, height=1.8, **corrections):
    return fit_character(bones, skin, corrections, height, "hero.glb")


@cache
def fitted_family(family):
    bones, skin = family().build()
    return bones, skin, fit(bones, skin)


def named(fitted):
    return {joint: fitted.rig.bones.names[bone] if bone >= 0 else None for joint, bone in zip(JOINTS, fitted.mapped)}


def play(rig, turns):
    """Each bone's change of turn and its head, worked out from the keyed channels as Blender would."""
    poses = Poses(rig.body.joints[None, 0], turns[None])
    own, moves = (channel[0] for channel in channels_for_poses(rig, poses))
    bones, changes, heads = rig.bones, [], []
    for bone, parent in enumerate(bones.parents):
        change, head = IDENTITY, bones.heads[bone]
        if parent >= 0:
            change, head = changes[parent], heads[parent] + rotate(changes[parent], head - bones.heads[parent])
        heads.append(head + rotate(compose(change, bones.rotations[bone]), moves[bone]))
        changes.append(compose(change, bones.rotations[bone], own[bone], inverse(bones.rotations[bone])))
    return np.array(changes), np.array(heads), joint_positions(rig.body.joints, poses)[0]


def neutral_skin(fitted, skin):
    changes, heads, _ = play(fitted.rig, np.tile(IDENTITY, (len(JOINTS), 1)))
    levers = fitted.placement.points(skin.points) - fitted.rig.bones.heads[skin.bones]
    return heads[skin.bones] + rotate(changes[skin.bones], levers)


def check_stands(fitted, skin):
    rig, joints = fitted.rig, fitted.rig.body.joints
    assert rig.body.height == 1.8
    assert joints[HIP[0], 2] == pytest.approx(joints[HIP[1], 2])
    assert joints[HIP[0], 0] > 0 and joints[SHOULDER[0], 0] > 0
    assert joints[SHOULDER[0]] == pytest.approx(joints[SHOULDER[1]] * (-1, 1, 1), abs=0.04)
    for upper, lower in ((HIP, KNEE), (KNEE, ANKLE), (SHOULDER, ELBOW), (ELBOW, WRIST)):
        assert normalise(joints[lower] - joints[upper])[:, 2] == pytest.approx(-1)
    _, heads, wanted = play(rig, normalise(np.random.default_rng(1).normal(size=(len(JOINTS), 4))))
    assert heads[fitted.mapped[ANKLE]] == pytest.approx(wanted[ANKLE], abs=1e-5)
    for side in range(2 if skin else 0):
        foot = neutral_skin(fitted, skin)[np.isin(rig.joints[skin.bones], [ANKLE[side], BALL[side]])]
        assert foot[:, 2].min() == pytest.approx(0, abs=1e-5)
        assert np.ptp(foot[foot[:, 2] < 0.012, 1]) > 0.6 * np.ptp(foot[:, 1])


def check_disguised(bones, skin, fitted, seed, yaw=2.0, tip=0, scale=1.0):
    turn = compose(from_axis_angle(X, tip * np.pi / 2), from_axis_angle(Z, yaw))
    *rig, number = families.disguise(bones, skin, np.random.default_rng(seed), turn, scale)
    again = fit(*rig)
    assert again.mapped.tolist() == number[fitted.mapped].tolist()
    assert again.rig.body.joints == pytest.approx(fitted.rig.body.joints, abs=2e-3)
    if skin:
        assert np.abs(neutral_skin(again, rig[1]) - neutral_skin(fitted, skin)).max() < 5e-3


@each_family
def test_each_family_maps_and_stands(family):
    bones, skin, fitted = fitted_family(family)
    assert named(fitted) == family().mapping()
    assert np.array_equal(fitted.rig.bones.heads, fitted.placement.bones(bones).heads)
    check_stands(fitted, skin)
    for sole in fitted.rig.body.soles:
        assert sole.ankle == pytest.approx(0.09, abs=0.005)
        assert sole.outline[[0, -1], 0, 1] == pytest.approx([0.06, -0.21], abs=0.01)


@each_family
def test_each_family_maps_without_skin(family):
    fitted = fit(family().build()[0], None)
    assert named(fitted) == family().mapping()
    check_stands(fitted, None)
    assert fitted.placement.scale == pytest.approx(1, abs=0.05)


@pytest.mark.long(but=1)
@each_family
@settings(max_examples=3, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.integers(0, 2**32), st.floats(-3.2, 3.2), st.integers(0, 3), st.sampled_from([0.01, 1, 100]))
def test_names_rolls_order_facing_and_units_change_nothing(family, seed, yaw, tip, scale):
    check_disguised(*fitted_family(family), seed, yaw, tip, scale)


@pytest.mark.parametrize("family", [families.mixamo, families.rigify, families.unreal, families.vrm, families.winged])
@pytest.mark.parametrize(("legs", "head", "width"), [(0.6, 2.2, 1.0), (1.3, 0.9, 0.85), (0.8, 1.0, 1.4)])
def test_children_giants_and_dwarves_map_too(family, legs, head, width):
    def reshape(points):
        heights = np.interp(points[:, 2], [0, 0.93, 1.6, 2.6], np.cumsum([0, 0.93 * legs, 0.67, head]))
        return np.column_stack([points[:, :2] * width, heights])

    bones, skin, fitted = fitted_family(family)
    nameless = replace(bones, names=tuple(map(str, range(len(bones.names)))), heads=reshape(bones.heads))
    assert fit(nameless, Skin(reshape(skin.points), skin.bones)).mapped.tolist() == fitted.mapped.tolist()


def test_the_mannequin_maps_to_its_own_joints():
    rig, figure = mannequin("average").rig, make_mannequin("average")
    fitted = fit(rig.bones, Skin(figure.vertices, figure.weights.argmax(axis=1)), None)
    assert named(fitted) == {joint: joint for joint in JOINTS}
    assert fitted.placement.scale == 1
    assert fitted.rig.body.joints == pytest.approx(rig.body.joints, abs=1e-6)


@pytest.mark.parametrize("family", [families.mixamo, families.unreal, families.palms_forward, families.on_tiptoe])
def test_hands_hang_with_thumbs_ahead_and_fingers_curled_in(family):
    bones, _, fitted = fitted_family(family)
    heads = dict(zip(bones.names, play(fitted.rig, np.tile(IDENTITY, (len(JOINTS), 1)))[1]))
    for side, inwards in (("L", -1), ("R", 1)):
        assert normalise(heads[f"index.{side}"] - heads[f"little.{side}"])[1] < -0.95
        assert normalise(heads[f"middle.{side}"] - heads[f"hand.{side}"])[2] < -0.97
        assert (heads[f"middle.{side}2"] - heads[f"middle.{side}"])[0] * inwards > 0.015


def test_a_twist_bone_beside_its_limb_moves_with_it():
    bones, _, fitted = fitted_family(families.biped)
    assert fitted.rig.joints[bones.names.index("fore_twist.L")] == ELBOW[0]


def test_arms_clear_a_wide_body():
    rig = families.plain()
    rig.skin["hips"] = rig.skin["hips"] * (2.5, 1, 1)
    assert 0.45 < fit(*rig.build()).rig.body.arm_spread < 0.7


def test_boots_weighted_to_the_shins_still_have_soles():
    rig = families.plain(toes=False)
    for side in "LR":
        rig.skin[f"shin.{side}"] = np.vstack([rig.skin[f"shin.{side}"], rig.skin[f"foot.{side}"][:-2]])
        rig.skin[f"foot.{side}"] = rig.skin[f"foot.{side}"][-2:]
    sole = fit(*rig.build()).rig.body.soles[0]
    assert sole.outline[[0, -1], 0, 1] == pytest.approx([0.06, -0.21], abs=0.01)


def test_feet_without_skin_get_a_guessed_sole():
    rig = families.plain()
    for name in ("foot.L", "foot.R", "toe.L", "toe.R"):
        rig.skin[name] = np.zeros((0, 3))
    fitted = fit(*rig.build())
    assert named(fitted)["l_talocrural"] == "foot.L"
    assert "sole is a guess" in fitted.warnings[-1]


def test_corrections_win():
    fitted = fit(*families.plain().build(), VT4="SPINE1", l_metatarsophalangeal="none", vc4="")
    changed = {"vt4": "spine1", "vt10": None, "l_metatarsophalangeal": None, "vc4": None}
    assert named(fitted) == families.plain().mapping() | changed


def test_naming_one_hip_turns_the_body_round():
    assert named(fit(*families.plain().build(), l_hip="thigh.R"))["l_elbow"] == "forearm.R"


def test_a_rig_with_no_hierarchy_can_be_mapped_by_hand():
    bones, skin = families.plain().build()
    flat = replace(bones, parents=np.full(len(bones.names), -1))
    check_stands(fit(flat, skin, **families.plain().mapping()), skin)


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ({"l_nee": "shin.L"}, "Did you mean 'l_knee'"),
        ({"l_knee": "shinn.L"}, "Did you mean 'shin.L'"),
        ({"l_knee": "none"}, "cannot do without a bone"),
        ({"vl5": "spine0", "vt4": "spine0"}, "named for two joints"),
        ({"l_knee": "thigh.L", "l_hip": "shin.L"}, "does not start beyond"),
    ],
)
def test_bad_corrections_are_explained(corrections, message):
    with pytest.raises(InputError, match=f"^hero.glb: .*{message}"):
        fit(*families.plain().build(), **corrections)


@pytest.mark.parametrize("family", [families.mixamo, families.rigify, families.unreal, families.vrm])
@pytest.mark.parametrize(
    ("bone", "part"),
    [("thigh.L", "left leg"), ("thigh.R", "right leg"), ("collar.R", "right arm"), ("foot.L", "left foot")],
)
def test_a_missing_part_is_named(family, bone, part):
    with pytest.raises(InputError, match=f"^hero.glb: the rig has no {part} that") as caught:
        fit(*family().cut(bone).build())
    assert not isinstance(caught.value, NotHumanoid)


def test_other_bodies_are_not_humanoids():
    snake, stone = families.Sketch(), families.Sketch()
    snake.chain("back", None, (0, 0, 0), (0, 2, 0), 12, 0.05)
    stone.chain("stone", None, (0, 0, 0), (0, 0, 1), 1, 0.5)
    for rig in (families.quadruped(), snake, stone):
        with pytest.raises(NotHumanoid, match=r"^hero\.glb: "):
            fit(*rig.build())


def read_character(file):
    models = pytest.importorskip("vh_addon.blender.characters.models")
    from vh_addon.shot.model import Character

    with models.open_model(Character("hero", file=DATA / "characters" / file)) as model:
        return model.bones, model.skin


CHARACTERS = {  # the pelvis, head, and left shoulder, wrist, hip and ankle
    "AnimationLibrary_Godot_Standard.gltf": "DEF-hips,DEF-head,DEF-upper_arm.L,DEF-hand.L,DEF-thigh.L,DEF-foot.L",
    "Mannequiny.glb": "pelvis,head,upperarm.l,hand.l,thigh.l,foot.l",
    "Mannequiny_posed_rest.glb": "pelvis,head,upperarm.l,hand.l,thigh.l,foot.l",
    "CesiumMan.glb": "Node_2,Node_20,Node_16,Node_18,Node_7,Node_9",
    "RiggedFigure.glb": "torso_joint_1,neck_joint_2,arm_joint_L_1,arm_joint_L_3,leg_joint_L_1,leg_joint_L_3",
    "KayKit_Rogue.glb": "hips,head,upperarm.l,wrist.l,upperleg.l,foot.l",
    "RobotExpressive.glb": "Body,Head,UpperArm.L,,UpperLeg.L,Foot.L",
    "cryptovoxels.vrm": "Hips,Head,Left arm,Left wrist,Left leg,Left ankle",
}
CAPTURES = {
    "walk_02_01.bvh": "Hips,Head,LeftArm,LeftHand,LeftUpLeg,LeftFoot",
    "start_walk_stop_131_01.bvh": "Hips,Head,LeftShoulder,LeftWrist,LeftHip,LeftAnkle",
    "kick_ball_10_03.bvh": "hip,head,lShldr,lHand,lThigh,lFoot",
}


@pytest.mark.long(but=1)
@needs_data
@pytest.mark.parametrize(("file", "bones"), (CHARACTERS | CAPTURES).items(), ids=list(CHARACTERS | CAPTURES))
def test_real_rigs_map_whatever_their_names_and_rolls(file, bones):
    rig = read_character(file) if file in CHARACTERS else (read_bvh(DATA / "motions" / file).bones, None)
    fitted = fit(*rig)
    joints = ("humanoid_root", "skullbase", "l_shoulder", "l_radiocarpal", "l_hip", "l_talocrural")
    assert ",".join(named(fitted)[joint] or "" for joint in joints) == bones
    check_stands(fitted, rig[1])
    check_disguised(*rig, fitted, seed=3)


@needs_data
def test_the_fox_is_not_a_humanoid():
    with pytest.raises(NotHumanoid):
        fit(*read_character("Fox.glb"))
