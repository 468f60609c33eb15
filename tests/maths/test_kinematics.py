"""Properties of forward kinematics and of the two-bone solver, on seeded random skeletons and targets."""

import numpy as np
import pytest

from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.animation.locomotion.legs import bend_leg
from vh_addon.character.kinematics import BonePoints, Chain, Hinges
from vh_addon.character.rig import Bones, Channels
from vh_addon.character.skeleton import ANKLE, HIP, JOINTS, KNEE, to_local, to_world
from vh_addon.maths.forward_kinematics import local_to_model, matrices_to_model, positions_to_model
from vh_addon.maths.matrices import join
from vh_addon.maths.rotations import normalise, rotate
from vh_addon.maths.two_bone_ik import ELBOW_BEND, KNEE_BEND, bone_angles, solve_two_bone

FRAMES, BONES = 7, 30
LEFT, DOWN, ONES = np.array([1.0, 0, 0]), np.array([0.0, 0, -1]), np.ones(3)


@pytest.fixture(params=range(4))
def random(request):
    return np.random.default_rng(request.param)


def forest(random):
    """Parents, some of which are -1, and local rotations and translations."""
    parents = np.array([random.integers(max(bone - 6, -1), bone) for bone in range(BONES)])
    return parents, normalise(random.normal(size=(FRAMES, BONES, 4))), random.normal(size=(FRAMES, BONES, 3))


def matrix_product(parents, local):
    def up_to_root(bone):
        return np.eye(4) if bone < 0 else up_to_root(parents[bone]) @ local[:, bone]

    return np.stack([up_to_root(bone) for bone in range(len(parents))], axis=1)


def test_forward_kinematics_is_the_product_of_matrices(random):
    parents, local, translations = forest(random)
    given = local.copy(), translations.copy()
    rotations, positions = local_to_model(parents, local, translations)
    assert np.allclose(join(positions, rotations, ONES), matrix_product(parents, join(translations, local, ONES)))
    assert np.array_equal(local, given[0]) and np.array_equal(translations, given[1])
    positions_to_model(parents, rotations, translations)
    assert np.array_equal(translations, positions)


def test_matrices_keep_their_scale_and_shear(random):
    parents, local, translations = forest(random)
    matrices = join(translations, local, random.uniform(0.5, 2, (BONES, 3)))
    wanted = matrix_product(parents, matrices)
    matrices_to_model(parents.tolist(), matrices)
    assert np.allclose(matrices, wanted)


def test_keys_are_played_from_the_rest_pose(random):
    parents, rotations, translations = forest(random)
    heads, rest = random.normal(size=(BONES, 3)), normalise(random.normal(size=(BONES, 4)))
    chain = Chain(Bones(tuple(map(str, range(BONES))), parents, heads, rest, np.ones(BONES)), list(range(BONES)))
    pins, still = BonePoints(chain.rows[:BONES], random.normal(size=(BONES, 3))), np.zeros((FRAMES, 3))
    no_hinges = Hinges(np.empty((0, 2), np.int64), np.empty((0, 2, 4)))
    points = chain.play(still, still, 1, Channels(rotations, translations), pins, no_hinges).points
    at_rest = np.append(join(heads, rest, ONES), [np.eye(4)], axis=0)
    local = np.linalg.inv(at_rest[parents]) @ at_rest[:-1] @ join(translations, rotations, ONES)
    wanted = np.einsum("fbij,bj->bfi", matrix_product(parents, local), np.insert(pins.offsets, 3, 1, axis=1))
    assert np.allclose(points, wanted[..., :3])


def test_to_world_undoes_to_local_and_leaves_extra_bones(random):
    rotations = normalise(random.normal(size=(FRAMES, len(JOINTS) + 3, 4)))
    local = to_local(rotations)
    assert np.array_equal(local[:, len(JOINTS) :], rotations[:, len(JOINTS) :])
    assert np.allclose(to_world(local), rotations)


@pytest.mark.parametrize("bend", [KNEE_BEND, ELBOW_BEND])
def test_a_limb_reaches_or_points_at_its_target_and_bends_towards_its_pole(random, bend):
    lengths = random.uniform(0.25, 0.5, 2)
    ways, poles = normalise(random.normal(size=(2, 200, 3)))
    distances = random.uniform(0.01, 1.3, 200) * lengths.sum()
    rotations = solve_two_bone(lengths, ways * distances[:, None], bend * np.cross(poles, ways), bend, 0.1, 0.99)
    upper, lower = (rotate(rotations, DOWN) * lengths[:, None]).swapaxes(0, 1)
    assert np.allclose(np.linalg.norm([upper, lower], axis=2).T, lengths)
    reached = distances.clip(np.ptp(lengths) + 0.1 * lengths.sum(), 0.99 * lengths.sum())
    assert np.allclose(upper + lower, ways * reached[:, None])
    assert np.allclose(normalise(np.cross(upper, ways)), normalise(np.cross(poles, ways)))
    assert np.allclose(*rotate(rotations, LEFT).swapaxes(0, 1))  # one hinge, with no twist
    straightness = (upper * lower).sum(axis=1) / lengths.prod()
    assert np.allclose(np.cos(bone_angles(*lengths, reached).sum(axis=0)), straightness)


def test_the_gaits_kernel_agrees_with_the_solver(random):
    body = mannequin_rig("average")[1].body
    lengths = -np.diff(body.joints[[HIP[0], KNEE[0], ANKLE[0]], 2])
    ankles, yaws = random.uniform((-0.4, -0.4, -1), (0.4, 0.4, -0.1), (200, 3)), random.uniform(-3, 3, 200)
    legs = np.stack(bend_leg(body, 0, np.zeros(3), ankles, yaws), axis=1)
    solved = solve_two_bone(
        lengths, ankles, np.column_stack([np.cos(yaws), np.sin(yaws), 0 * yaws]), KNEE_BEND, 0.15, 0.9995
    )
    assert np.allclose(np.abs((legs * solved).sum(axis=2)), 1)
