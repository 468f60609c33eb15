"""Made-up rigs with the habits of each well-known family, a rough skin, and the mapping that they should get."""

from itertools import product

import numpy as np

from vh_addon.character.rig import Bones, Skin
from vh_addon.character.skeleton import JOINTS
from vh_addon.maths.rotations import X, Y, compose, from_axis_angle, normalise, rotate, shortest_arc

HIP, KNEE, ANKLE, BALL = np.array([(0.09, 0, 0.93), (0.09, -0.01, 0.51), (0.09, 0.02, 0.09), (0.09, -0.11, 0.02)])
COLLAR, SHOULDER, ELBOW, WRIST = np.array([(0.03, 0, 1.45), (0.18, 0.02, 1.44), (0.46, 0.03, 1.44), (0.72, 0.02, 1.44)])


class Sketch:
    """A bone with * in its name is made on both sides, from the left one's places."""

    def __init__(self, sides=("L", "R")):
        self.sides, self.parents, self.heads, self.tails, self.skin, self.expected = sides, {}, {}, {}, {}, {}

    def add(self, name, parent, head, tail=None, radius=0.0, joint=None, skin=()):
        head = np.array(head, float)
        tail = head + np.array([0, 0, 0.03]) if tail is None else np.array(tail, float)
        points = np.array(skin, float).reshape(-1, 3)
        if radius:
            ring = rotate(from_axis_angle(Y, np.arange(8) * np.pi / 4), np.array([radius, 0, 0]))
            ring = rotate(shortest_arc(np.array([0.0, 1, 0]), tail - head), ring)
            points = np.vstack([ring + head + share * (tail - head) for share in (0.1, 0.5, 0.95)])
        for side in range(1 + ("*" in name)):
            own, mirror = name.replace("*", self.sides[side]), (1 - 2 * side, 1, 1)
            self.parents[own] = parent and parent.replace("*", self.sides[side])
            self.heads[own], self.tails[own], self.skin[own] = head * mirror, tail * mirror, points * mirror
            if joint:
                self.expected[f"{'lr'[side]}_{joint}" if "*" in name else joint] = own
        return name

    def chain(self, name, parent, start, end, count, radius, joint=None):
        places = np.linspace(start, end, count + 1)
        for n in range(count):
            parent = self.add(f"{name}{n or ''}", parent, places[n], places[n + 1], radius, None if n else joint)
        return parent

    def spine(self, parent, heights, joints, name="spine"):
        for n, (low, high) in enumerate(zip(heights, [*heights[1:], 1.48])):
            parent = self.add(f"{name}{n}", parent, (0, 0, low), (0, 0, high), 0.13, joints.get(n))
        return parent

    def head(self, parent, necks=1):
        parent = self.chain("neck", parent, (0, 0.01, 1.5), (0, 0, 1.6), necks, 0.05, "vc4")
        return self.add("head", parent, (0, 0, 1.6), (0, 0, 1.81), 0.09, "skullbase")

    def legs(self, parent, split=1, toes=True, knee=KNEE, loose=None):
        parent = self.chain("thigh.*", parent, HIP, knee, split, 0.07, "hip")
        parent = self.chain("shin.*", parent, knee, ANKLE, split, 0.05, "knee")
        shoe = np.array(list(product((0.05, 0.13), (0.08, 0, -0.1, -0.12, -0.19), (0, 0.05))))
        on_toes = (shoe[:, 1] < -0.11) & toes
        self.add("foot.*", loose or parent, ANKLE, BALL, joint="talocrural", skin=shoe[~on_toes])
        if toes:
            self.add("toe.*", "foot.*", BALL, (0.09, -0.19, 0.02), joint="metatarsophalangeal", skin=shoe[on_toes])

    def arms(self, parent, split=1, collars=True, hands=True, fingers=True, palms=False):
        if collars:
            parent = self.add("collar.*", parent, COLLAR, SHOULDER, 0.04, "sternoclavicular")
        parent = self.chain("arm.*", parent, SHOULDER, ELBOW, split, 0.045, "shoulder")
        parent = self.chain("forearm.*", parent, ELBOW, WRIST if hands else (0.88, 0.02, 1.44), split, 0.035, "elbow")
        if hands:
            palm = list(product((0.73, 0.8 if fingers else 0.89), (-0.02, 0.06), (1.43, 1.45)))
            self.add("hand.*", parent, WRIST, (0.81, 0.02, 1.44), joint="radiocarpal", skin=palm)
        if hands and fingers:
            self.chain("thumb.*", "hand.*", (0.745, -0.01, 1.43), (0.82, -0.08, 1.41), 3, 0.009)
            for name, y in zip(("index", "middle", "ring", "little"), (-0.01, 0.01, 0.03, 0.05)):
                root = self.add(f"{name}_palm.*", "hand.*", (0.745, y, 1.44)) if palms else "hand.*"
                self.chain(f"{name}.*", root, (0.81, y, 1.44), (0.9, y, 1.44), 3, 0.008)

    def below(self, top):
        found = [top]
        for name in found:
            found += [child for child, parent in self.parents.items() if parent == name]
        return found

    def bend(self, top, turn):
        for side in range(1 + ("*" in top)):
            name, own = top.replace("*", self.sides[side]), turn * (1, 1, 1 - 2 * side, 1 - 2 * side)
            pivot = self.heads[name]
            for bone, places in product(self.below(name), (self.heads, self.tails, self.skin)):
                places[bone] = pivot + rotate(own, places[bone] - pivot)
        return self

    def cut(self, top):
        for name in self.below(top):
            del self.parents[name]
        return self

    def build(self):
        names = tuple(self.parents)
        parents = np.array([names.index(parent) if parent else -1 for parent in self.parents.values()])
        heads, tails = (np.array([places[name] for name in names]) for places in (self.heads, self.tails))
        turns, lengths = shortest_arc(np.array([0.0, 1, 0]), tails - heads), np.linalg.norm(tails - heads, axis=1)
        owners = np.concatenate([np.full(len(self.skin[name]), bone) for bone, name in enumerate(names)])
        return Bones(names, parents, heads, turns, lengths), Skin(np.vstack([self.skin[n] for n in names]), owners)

    def mapping(self):
        return {joint: self.expected.get(joint) for joint in JOINTS}


def _trunk(root=None, heights=(1.05, 1.18, 1.32), joints=("vl5", "vt10", "vt4")):
    rig = Sketch()
    rig.add("hips", root and rig.add(root, None, (0, 0, 0)), (0, 0, 0.97), (0, 0, 1.05), 0.14, "humanoid_root")
    return rig, rig.spine("hips", heights, dict(enumerate(joints)))


def plain(**legs):
    rig, chest = _trunk("root")
    rig.head(chest), rig.legs("hips", **legs), rig.arms(chest)
    return rig


def mixamo():
    rig, chest = _trunk()
    rig.head(chest), rig.legs("hips"), rig.arms(chest)
    rig.add("head_end", "head", (0, 0, 1.8))
    rig.add("eye.*", "head", (0.03, -0.08, 1.68), (0.03, -0.1, 1.68), 0.01)
    rig.add("toe_end.*", "toe.*", (0.09, -0.19, 0.02))
    return rig


def rigify():
    rig, chest = _trunk("root")
    rig.head(chest, necks=2), rig.legs("hips", split=2), rig.arms(chest, split=2, palms=True)
    rig.add("pelvis.*", "hips", (0, 0, 0.97), (0.11, -0.05, 1.1), 0.04)
    rig.add("breast.*", chest, (0.1, 0.03, 1.33), (0.1, -0.12, 1.33), 0.04)
    rig.chain("nose", "head", (0, -0.09, 1.71), (0, -0.11, 1.65), 4, 0.01)
    for name, z in (("jaw", 1.62), ("lip", 1.64), ("cheek", 1.67), ("lid", 1.7), ("brow", 1.73)):
        rig.chain(f"{name}.*", "head", (0.07, -0.02, z), (0.01, -0.09, z), 4, 0.01)
    return rig.bend("arm.*", from_axis_angle(Y, 0.5)).bend("forearm.*", from_axis_angle(2, -0.2))


def unreal():
    rig, chest = _trunk("root", (1.0, 1.07, 1.16, 1.25, 1.36), ("vl5", None, "vt10", None, "vt4"))
    rig.head(chest, necks=2), rig.legs("hips"), rig.arms(chest, palms=True)
    for name, start, end in (
        ("thigh", HIP, KNEE),
        ("shin", KNEE, ANKLE),
        ("arm", SHOULDER, ELBOW),
        ("forearm", ELBOW, WRIST),
    ):
        for n, (head, tail) in enumerate(zip(np.linspace(start, end, 4)[1:3], np.linspace(start, end, 4)[2:])):
            rig.add(f"{name}_twist{n}.*", f"{name}.*", head, tail, 0.05)
        rig.add(f"{name}_corrective.*", f"{name}.*", start)
        for n, way in enumerate(0.05 * np.array([(0, 1, 0), (0, -1, 0)])):
            rig.add(f"{name}_bulge{n}.*", f"{name}_corrective.*", start + way, start + 1.2 * way, 0.01)
        rig.skin[f"{name}.L"] = rig.skin[f"{name}.R"] = np.zeros((0, 3))
    rig.add("ik_foot.*", rig.add("ik_foot_root", "root", (0, 0, 0)), ANKLE)
    rig.add("ik_hand.*", rig.add("ik_gun", rig.add("ik_hand_root", "root", (0, 0, 0)), WRIST * (-1, 1, 1)), WRIST)
    return rig.bend("forearm.*", from_axis_angle(2, -0.6)).bend("arm.*", from_axis_angle(Y, 0.85))


def biped():
    rig = Sketch()
    rig.add("footsteps", rig.add("bip", None, (0, 0, 0.93)), (0, 0, 0))
    rig.add("pelvis", "bip", (0, 0, 0.93), (0, 0, 1.03), 0.14, "humanoid_root")
    rig.head(rig.spine("pelvis", (1.03, 1.14, 1.25, 1.36), {1: "vl5", 2: "vt10", 3: "vt4"}))
    rig.legs("spine0"), rig.arms("neck")
    rig.add("head_nub", "head", (0, 0, 1.8))
    rig.chain("fore_twist.*", "arm.*", ELBOW, WRIST, 2, 0.036)
    return rig.bend("arm.*", from_axis_angle(Y, 0.7))


def vrm():
    rig = plain()
    rig.chain("hair_tail.*", rig.add("hair", "head", (0, 0.02, 1.74)), (0.1, 0.06, 1.74), (0.3, 0.2, 0.6), 7, 0.04)
    rig.chain("hair_back", "hair", (0, 0.1, 1.72), (0, 0.18, 1.1), 5, 0.05)
    for n, angle in enumerate((0.4, 1.2, 2.0, 2.8)):
        out = np.array([np.sin(angle), np.cos(angle), 0])
        rig.chain(f"skirt{n}_.*", "hips", 0.14 * out + (0, 0, 0.98), 0.3 * out + (0, 0, 0.12), 4, 0.05)
    rig.chain("coat.*", "thigh.*", (0.16, 0.05, 0.88), (0.25, 0.15, 0.15), 4, 0.03)
    rig.chain("sleeve.*", "forearm.*", (0.6, 0.02, 1.4), (0.62, 0.02, 1.1), 3, 0.04)
    rig.chain("bust.*", "spine2", (0.06, -0.05, 1.34), (0.08, -0.14, 1.33), 2, 0.04)
    return rig


def winged():
    rig = plain()
    rig.chain("wing.*", "spine2", (0.06, 0.12, 1.4), (1.1, 0.5, 1.9), 4, 0.06)
    rig.chain("tail", "hips", (0, 0.12, 0.95), (0, 0.6, 0.2), 6, 0.04)
    rig.chain("cape.*", "spine2", (0.12, 0.14, 1.45), (0.25, 0.3, 0.4), 4, 0.05)
    return rig


def many_vertebrae():
    rig, chest = _trunk(None, np.linspace(1.02, 1.38, 13), ("vl5", *[None] * 5, "vt10", *[None] * 5, "vt4"))
    rig.head(chest, necks=5), rig.legs("hips"), rig.arms(chest)
    return rig.bend("arm.*", from_axis_angle(Y, 1.5))


def bare():
    rig, chest = _trunk(None, (1.15,), ("vt4",))
    rig.head(chest, necks=0), rig.legs("hips", toes=False, knee=(HIP + ANKLE) / 2)
    rig.arms(chest, collars=False, hands=False)
    return rig


def handless():
    rig, chest = _trunk()
    rig.head(chest), rig.legs("hips"), rig.arms(chest, hands=False)
    return rig


def loose_feet():
    rig = plain(loose="root")
    rig.add("pole.*", "root", (0.09, -0.5, 0.5))
    return rig


def legs_beside_hips():
    rig = Sketch()
    rig.add("root", None, (0, 0, 0), joint="humanoid_root")
    chest = rig.spine("root", (0.97, 1.12, 1.3), {0: "vl5", 1: "vt10", 2: "vt4"})
    rig.head(chest), rig.legs("root"), rig.arms(chest, fingers=False)
    return rig


def on_tiptoe():
    return (
        plain()
        .bend("foot.*", from_axis_angle(X, 0.6))
        .bend("thigh.*", from_axis_angle(Y, -0.2))
        .bend("hand.*", from_axis_angle(Y, 0.5))
    )


def palms_forward():
    return plain().bend("forearm.*", from_axis_angle(X, -1.5))


def leaping():
    rig = (
        plain()
        .bend("shin.L", from_axis_angle(X, 1.1))
        .bend("thigh.L", from_axis_angle(X, -0.9))
        .bend("foot.R", from_axis_angle(X, 0.4))
    )
    rig.bend("forearm.R", from_axis_angle(2, 1.2)).bend("arm.L", from_axis_angle(Y, -0.6))
    return rig.bend("spine1", compose(from_axis_angle(2, 0.3), from_axis_angle(Y, 0.2))).bend(
        "hips", from_axis_angle(X, 0.3)
    )


def quadruped():
    rig = plain().bend("arm.*", from_axis_angle(2, -np.pi / 2)).bend("thigh.*", from_axis_angle(X, -np.pi / 2))
    return rig.bend("hips", from_axis_angle(X, np.pi / 2))


FAMILIES = (
    *(mixamo, rigify, unreal, biped, vrm, winged, many_vertebrae, bare, handless),
    *(loose_feet, legs_beside_hips, on_tiptoe, palms_forward, leaping),
)


def disguise(bones, skin, random, turn, scale):
    """The same rig with other names, rolls, order, place and size, and each old bone's new number."""
    count = len(bones.names)
    order = sorted(random.permutation(count), key=lambda bone: len(bones.lineage(bone)))
    number, shift = np.append(np.argsort(order), -1), random.uniform(-20, 20, 3) * scale
    turns = compose(turn, bones.rotations, from_axis_angle(Y, random.uniform(-np.pi, np.pi, count)))
    if skin:
        turns = normalise(random.normal(size=(count, 4)))  # a skinned rig's tails are only an importer's guess
        skin = Skin(rotate(turn, skin.points) * scale + shift, number[skin.bones])
    names = tuple(f"n{n}" for n in random.permutation(count))
    heads = rotate(turn, bones.heads) * scale + shift
    return (
        Bones(names, number[bones.parents[order]], heads[order], turns[order], bones.lengths[order] * scale),
        skin,
        number,
    )
