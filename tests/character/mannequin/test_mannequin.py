"""The mannequin's skeleton, surface and skinning."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from vh_addon.character.mannequin import BUILDS, PALETTES, PARTS, make_mannequin


@pytest.fixture(scope="module", params=BUILDS)
def figure(request):
    return make_mannequin(request.param)


def other_side(figure):
    swap = {"l_": "r_", "r_": "l_"}
    return [figure.joints.index(swap.get(name[:2], name[:2]) + name[2:]) for name in figure.joints]


def vertices_of(figure, *parts):
    faces = [face for face, part in zip(figure.faces, figure.face_parts, strict=True) if PARTS[part] in parts]
    return np.unique(np.concatenate(faces))


def triangles(figure):
    return np.array([(f[0], f[i], f[i + 1]) for f in figure.faces for i in range(1, len(f) - 1)])


def shells(figure):
    """A label for each vertex, shared by those that faces connect."""
    corners = triangles(figure)
    labels = np.arange(len(figure.vertices))
    while (labels[corners] != labels[corners[:, :1]]).any():
        np.minimum.at(labels, corners, labels[corners].min(axis=1, keepdims=True))
    return labels


def test_skeleton_has_the_h_anim_joints(figure):
    expected = []
    chains = [(None, ["humanoid_root", "vl5", "vt10", "vt4", "vc4", "skullbase"])]
    for parent, limb in (
        ("vt4", ("sternoclavicular", "shoulder", "elbow", "radiocarpal")),
        ("humanoid_root", ("hip", "knee", "talocrural", "metatarsophalangeal")),
    ):
        chains += [(parent, [side + name for name in limb]) for side in ("l_", "r_")]
    chains += [("skullbase", [f"{side}_{part}_joint"]) for part in ("eyeball", "eyelid") for side in "lr"]
    for parent, names in chains:
        expected += zip(names, [parent, *names[:-1]], strict=True)
    parents = [figure.joints[i] if i >= 0 else None for i in figure.parents]
    assert list(zip(figure.joints, parents, strict=True)) == expected
    assert np.linalg.norm(figure.tails - figure.heads, axis=1).min() > 0.05


def test_rest_pose(figure):
    at = dict(zip(figure.joints, figure.heads, strict=True))
    leg = [at["l_" + name] for name in ("hip", "knee", "talocrural", "metatarsophalangeal")]
    assert np.allclose(leg, [(0.09, 0, 0.92), (0.09, 0, 0.5), (0.09, 0, 0.08), (0.09, -0.13, 0.034)], atol=0.01)
    x, _, z = at["l_radiocarpal"] - at["l_shoulder"]
    assert np.degrees(np.arctan2(x, -z)) == pytest.approx(20, abs=1)


def test_size(figure):
    assert 1300 <= len(figure.vertices) <= 1700
    assert figure.vertices[:, 2].min() == 0
    assert figure.vertices[:, 2].max() == pytest.approx(1.75)


def test_weights(figure):
    assert figure.weights.shape == (len(figure.vertices), 26)
    assert figure.weights.min() >= 0
    assert np.allclose(figure.weights.sum(axis=1), 1)
    assert (figure.weights > 0).sum(axis=1).max() <= 4
    assert figure.weights.max(axis=0).min() > 0.4


def test_symmetry(figure):
    flip, swap = (-1, 1, 1), other_side(figure)
    assert np.allclose(figure.heads[swap], figure.heads * flip)
    assert np.allclose(figure.tails[swap], figure.tails * flip)
    # Hair may be parted on one side.
    body = vertices_of(figure, *set(PARTS) - {"hair"})
    points, weights = figure.vertices[body], figure.weights[body]
    twins = np.linalg.norm(points[:, None] - points * flip, axis=2).argmin(axis=1)
    assert np.allclose(points[twins], points * flip)
    assert np.allclose(weights[twins], weights[:, swap])


def test_soles_are_flat_and_split_at_the_ball(figure):
    ankle, ball = figure.joints.index("l_talocrural"), figure.joints.index("l_metatarsophalangeal")
    x, y, z = figure.vertices.T
    ball_y = figure.heads[ball, 1]
    sole = (z == 0) & (x > 0)
    assert y[sole].max() == pytest.approx(0.06, abs=0.005)
    assert y[sole].min() < -0.17
    assert (y[sole] == ball_y).sum() >= 2
    assert np.ptp(y[vertices_of(figure, "shoes")]) == pytest.approx(0.26, abs=0.01)
    low = (z < figure.heads[ankle, 2]) & (x > 0)
    assert (figure.weights[low & (y > ball_y), ankle] == 1).all()
    assert (figure.weights[low & (y <= ball_y) & (z <= 0.02), ball] == 1).all()
    assert np.allclose(figure.weights[low][:, [ankle, ball]].sum(axis=1), 1)


def test_surfaces_are_closed_and_face_outwards(figure):
    edges = Counter(edge for f in figure.faces for edge in zip(f, f[1:] + f[:1], strict=True))
    assert all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())
    assert {a for a, _ in edges} == set(range(len(figure.vertices)))
    corners = triangles(figure)
    a, b, c = figure.vertices[corners].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).min() > 1e-7
    labels = shells(figure)[corners[:, 0]]
    volumes = np.bincount(labels, (np.cross(a, b) * c).sum(axis=1))
    assert (volumes[np.unique(labels)] > 0).all()


def test_trunk_and_limbs_are_one_surface(figure):
    labels = shells(figure)
    hands = np.flatnonzero(figure.weights[:, figure.joints.index("l_radiocarpal")])
    assert len({*labels[vertices_of(figure, "top", "trousers")], *labels[hands]}) == 1


def test_hands_clear_the_hips_when_the_arms_hang(figure):
    shoulder = figure.heads[figure.joints.index("l_shoulder")]
    hand = figure.vertices[figure.weights[:, figure.joints.index("l_radiocarpal")] > 0.5] - shoulder
    turn = np.radians(20 - 7)
    x = shoulder[0] + hand[:, 0] * np.cos(turn) + hand[:, 2] * np.sin(turn)
    assert x.min() > figure.vertices[vertices_of(figure, "trousers"), 0].max()


def test_face_looks_along_minus_y(figure):
    assert figure.vertices[vertices_of(figure, "eyes"), 1].max() < -0.06
    hair = vertices_of(figure, "hair")
    head = np.flatnonzero(figure.vertices[:, 2] > 1.58)
    assert figure.vertices[:, 2].argmax() in hair
    assert head[figure.vertices[head, 1].argmax()] in hair


def test_every_part_is_used_and_has_colours(figure):
    assert len(figure.face_parts) == len(figure.faces)
    assert set(figure.face_parts) == set(range(len(PARTS)))
    assert tuple(PALETTES) == PARTS
    assert all(len(colour) == 3 and 0 <= min(colour) <= max(colour) <= 1 for p in PALETTES.values() for colour in p)


def test_builds_differ():
    assert BUILDS[0] == "average"
    for a, b in combinations(map(make_mannequin, BUILDS), 2):
        first, second = (f.vertices[vertices_of(f, "trousers")] for f in (a, b))
        assert np.linalg.norm(first[:, None] - second, axis=2).min(axis=1).max() > 0.008


def test_unknown_build_lists_the_choices():
    with pytest.raises(ValueError, match=r"'giant'.*average"):
        make_mannequin("giant")
