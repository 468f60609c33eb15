"""The muscle model, and the names of users' shape keys."""

import numpy as np
import pytest

from vh_addon.character.face.key_names import recipes
from vh_addon.character.face.muscles import SHAPES, warp_of
from vh_addon.character.face.tissue import INTEGRATORS, MOUTH_X, MOUTH_Z, STILL
from vh_addon.character.mannequin import make_mannequin


def move(shape, x, z):
    """Millimetres outwards and up."""
    return 1000 * warp_of(shape).at(np.array([x]), np.array([z]))[0, ::2]


def gap(shape):
    return move(shape, 0, MOUTH_Z + 1e-6)[1] - move(shape, 0, MOUTH_Z - 1e-6)[1]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_three_integrators_settle_on_the_same_face(shape):
    faces = np.array([warp_of(shape, integrator).translations for integrator in INTEGRATORS])
    assert len(faces) == 3 and 1e-3 < np.abs(faces).max() < 0.03
    assert np.ptp(faces, axis=0).max() < 1e-4


def test_muscles_move_the_landmarks_that_tell_emotions_apart():
    corner, inner_brow, outer_brow = (MOUTH_X, MOUTH_Z), (0.02, 1.65), (0.05, 1.65)
    assert move("joy", *corner)[1] > 3 and move("sadness", *corner)[1] < -3
    assert move("sadness", *inner_brow)[1] > 2 > move("sadness", *outer_brow)[1]
    assert move("anger", *inner_brow)[1] < -4 and move("surprise", *outer_brow)[1] > 4
    assert move("fear", *corner)[0] > 3 and move("disgust", 0, MOUTH_Z + 1e-6)[1] > 4
    assert gap("aa") > 10 and gap("pp") < 0.5 and move("ou", *corner)[0] < -5 < 0 < move("ee", *corner)[0]


def test_a_shape_moves_only_the_head():
    rest, moved = (make_mannequin("heavy_feminine", warp) for warp in (STILL, warp_of("surprise")))
    assert rest.faces == moved.faces and np.isfinite(moved.vertices).all()
    assert rest.vertices[(rest.vertices != moved.vertices).any(axis=1), 2].min() > 1.5


@pytest.mark.parametrize(
    ("names", "shape", "keys"),
    [
        (["Face.M_F00_000_00_Fcl_ALL_Joy", "Face.M_F00_000_00_Fcl_EYE_Joy"], "joy", [0]),
        (["Fcl_MTH_Angry", "Fcl_ALL_Angry", "Fcl_MTH_Angry_2"], "anger", [1]),
        (["Fcl_ALL_Joy", "Fcl_MTH_Joy"], "joy", [0]),
        (["Fcl_EYE_Close", "Fcl_EYE_Close_L", "Fcl_MTH_Close"], "blink", [0]),
        (["Fcl_MTH_A", "Fcl_MTH_I"], "aa", [0]),
        (["vrc.v_ou", "vrc.v_oh"], "ou", [0]),
        (["viseme_PP", "mouthPressLeft"], "pp", [0]),
        (["blendShape1.eyeBlink_L", "blendShape1.eyeBlink_R"], "blink", [0, 1]),
        (["mouthSmile", "mouthSmileLeft", "mouthSmileRight"], "joy", [1, 2]),
        (["surprised", "sad", "happy"], "fear", [0, 1]),
        (["Belly", "Key 1"], "joy", []),
    ],
)
def test_shape_keys_are_known_by_name(names, shape, keys):
    assert set(recipes(names).get(shape, ())) == {names[key] for key in keys}
