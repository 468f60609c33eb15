"""Clips made from formulas, written as BVH with any joint axes, or keyed on a skinned armature."""

import numpy as np

from vh_addon.maths.rotations import (
    IDENTITY,
    X,
    Y,
    Z,
    compose,
    from_axis_angle,
    inverse,
    normalise,
    rotate,
    shortest_arc,
    to_matrices,
)

RATE = 30
# Parents and heads, in metres: standing with hanging arms, facing -Y.
SKELETON = {
    "pelvis": (None, (0, 0, 0.95)),
    "belly": ("pelvis", (0, 0, 1.08)),
    "chest": ("belly", (0, 0, 1.27)),
    "neck": ("chest", (0, 0, 1.5)),
    "head": ("neck", (0, 0, 1.6)),
}
for side, x in (("l", 1), ("r", -1)):
    SKELETON |= {
        f"arm_{side}": ("chest", (0.19 * x, 0, 1.44)),
        f"forearm_{side}": (f"arm_{side}", (0.2 * x, 0, 1.15)),
        f"hand_{side}": (f"forearm_{side}", (0.21 * x, 0, 0.9)),
        f"thigh_{side}": ("pelvis", (0.09 * x, 0, 0.92)),
        f"shin_{side}": (f"thigh_{side}", (0.09 * x, 0, 0.5)),
        f"foot_{side}": (f"shin_{side}", (0.09 * x, 0, 0.08)),
        f"toes_{side}": (f"foot_{side}", (0.09 * x, -0.13, 0.02)),
    }
NAMES = list(SKELETON)
PARENTS = [NAMES.index(parent) if parent else -1 for parent, _ in SKELETON.values()]
HEADS = np.array([head for _, head in SKELETON.values()], float)
_ENDS = {"head": (0, 0, 0.2), "hand": (0, 0, -0.16), "toes": (0, -0.07, 0)}
REACHES = np.array(
    [_ENDS.get(name.split("_")[0]) or HEADS[PARENTS.index(bone)] - HEADS[bone] for bone, name in enumerate(NAMES)]
)


def motion(pelvis, **degrees):
    """The pelvis's path, and each bone's turn from rest. A keyword pitches that bone, or both of a pair, forwards."""
    turns = np.empty((len(pelvis), len(NAMES), 4))
    for bone, (name, parent) in enumerate(zip(NAMES, PARENTS)):
        own = degrees.get("whole" if parent < 0 else name, degrees.get(name.split("_")[0], 0))
        own = own if np.ndim(own) == 2 else from_axis_angle(X, np.radians(own + np.zeros(len(pelvis))))
        turns[:, bone] = compose(turns[:, parent], own) if parent >= 0 else own
    return np.array(pelvis, float), turns


def _path(count, y=0, z=0):
    return np.column_stack([np.zeros(count), y + np.zeros(count), z + np.zeros(count)])


def walk(elbow_slant=0, elbows=20):
    """`elbow_slant` turns the elbows' axes about the upper arms, as many captures have them."""
    phase, bends = np.arange(100) * 2 * np.pi / 33, {}
    for side, sign, own in (("l", 1, phase), ("r", -1, phase + np.pi)):
        slant, bend = (
            from_axis_angle(Z, np.radians(sign * elbow_slant)),
            from_axis_angle(X, np.radians(-elbows + 10 * np.sin(own))),
        )
        bends |= {
            f"thigh_{side}": -9 - 23 * np.sin(own),
            f"shin_{side}": 5 + 50 * np.maximum(np.cos(own + 0.5), 0) ** 2,
        }
        bends |= {f"arm_{side}": 17 * np.sin(own), f"forearm_{side}": compose(slant, bend, inverse(slant))}
    return motion(_path(100, -1.2 * np.arange(100) / RATE, 0.94), **bends)


def fall(backwards=True):
    """It stands for 0.3 s, topples over its heels or toes, and lies still from 1.5 s to 2 s."""
    share = np.clip((np.arange(61) / RATE - 0.3) / 1.2, 0, 1)
    tip = np.radians(88) * share**2 * (3 - 2 * share)
    way = 1 if backwards else -1
    return motion(
        _path(61, way * 0.87 * np.sin(tip), 0.08 + 0.87 * np.cos(tip)),
        whole=-way * np.degrees(tip),
        forearm=-12,
        shin=6,
    )


def get_up():
    return tuple(part[::-1] for part in fall())


def _beat(size):
    return size * np.sin(np.linspace(0, 2 * np.pi, 46))


def lie():
    return motion(_path(46, z=0.11), whole=-90, forearm=-20 + _beat(8), thigh=-8, shin=14)


def crawl():
    legs = {"thigh_l": -85 + _beat(12), "thigh_r": -85 - _beat(12), "shin_l": 88 - _beat(12), "shin_r": 88 + _beat(12)}
    return motion(
        _path(46, z=0.48), whole=85, arm_l=-80 - _beat(12), arm_r=-80 + _beat(12), forearm=-14, foot=55, **legs
    )


def swim():
    """Round the origin, as a game's clip is."""
    return motion(_path(46), whole=88, arm=-60 + _beat(25), forearm=-25, thigh_l=_beat(9), thigh_r=-_beat(9), shin=12)


def sit_on_the_floor():
    return motion(_path(46, z=0.13), thigh=-100, shin=25, belly=8 + _beat(3), forearm=-50)


def axes_along(axis):
    """Joint axes that lay every bone along one axis at rest."""
    return shortest_arc(np.array(axis, float), REACHES)


def random_axes(random):
    return normalise(random.normal(size=(len(NAMES), 4)))


Y_UP = from_axis_angle(X, -np.pi / 2)


def write_bvh(path, clip, axes=IDENTITY, world=Y_UP, channels=3, ends=True):
    """`axes` holds each joint's own axes in the standing pose, and `world` turns Blender's axes into the file's."""
    (pelvis, turns), plain = clip, axes is IDENTITY
    axes = np.tile(inverse(world), (len(NAMES), 1)) if plain else axes
    offsets = 100 * rotate(inverse(axes[PARENTS]), HEADS - HEADS[PARENTS])
    offsets[0], placed = 0, compose(world, turns, axes)
    local = np.concatenate([placed[:, :1], compose(inverse(placed[:, PARENTS[1:]]), placed[:, 1:])], axis=1)
    m = to_matrices(local)
    about_y = np.arctan2(-m[..., 2, 0], np.hypot(m[..., 0, 0], m[..., 1, 0]))
    about_z = np.arctan2(m[..., 1, 0], m[..., 0, 0])
    rest = to_matrices(compose(from_axis_angle(Y, -about_y), from_axis_angle(Z, -about_z), local))
    eulers = np.degrees(np.stack([about_z, about_y, np.arctan2(rest[..., 2, 1], rest[..., 1, 1])], axis=-1))
    lines, columns = ["HIERARCHY"], []

    def words(numbers):
        return " ".join(f"{number:.5f}" for number in numbers)

    def add(bone):
        moves = not bone or int(channels) == 6
        lines.extend([f"{'JOINT' if bone else 'ROOT'} {NAMES[bone]}", "{", f"OFFSET {words(offsets[bone])}"])
        lines.append(
            f"CHANNELS {3 + 3 * moves} {'Xposition Yposition Zposition ' * moves}Zrotation Yrotation Xrotation"
        )
        if moves:
            columns.append(np.tile(offsets[bone], (len(pelvis), 1)) if bone else 100 * rotate(world, pelvis))
        columns.append(eulers[:, bone])
        for child in np.flatnonzero(np.equal(PARENTS, bone)):
            add(child)
        if bone not in PARENTS:
            lines.extend(
                ["End Site", "{", f"OFFSET {words(100 * ends * rotate(inverse(axes[bone]), REACHES[bone]))}", "}"]
            )
        lines.append("}")

    add(0)
    lines += ["MOTION", f"Frames: {len(pelvis)}", f"Frame Time: {1 / RATE:.7f}", *map(words, np.hstack(columns))]
    path.write_text("\n".join(lines) + "\n")
    return path


def add_armature(name, rolls=0.0):
    """With a box of skin on each bone. Its bones are rolled by so many radians."""
    import bpy

    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for (bone_name, (parent, head)), reach in zip(SKELETON.items(), REACHES):
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.roll, bone.parent = head, head + reach, rolls, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    points, quads = [], []
    for bone_name, head, reach in zip(NAMES, HEADS, REACHES):
        low, high = np.sort([head, head + reach], axis=0)
        if bone_name.startswith(("foot", "toes")):
            low, high = (low[0] - 0.04, low[1], 0), (high[0] + 0.04, high[1] + 0.06 * (bone_name[0] == "f"), 0.06)
        else:
            flesh = np.array([1, 1, 0]) * (0.035 if "_" in bone_name else 0.09)
            low, high = low - flesh, high + flesh
        faces = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
        quads += (np.array(faces) + len(points)).tolist()
        points += [np.where(corner, high, low).tolist() for corner in np.ndindex(2, 2, 2)]
    body = bpy.data.objects.new(f"{name} body", bpy.data.meshes.new(name))
    body.data.from_pydata(points, [], quads)
    bpy.context.scene.collection.objects.link(body)
    body.parent, body.modifiers.new("Armature", "ARMATURE").object = rig, rig
    for bone, bone_name in enumerate(NAMES):
        body.vertex_groups.new(name=bone_name).add(range(8 * bone, 8 * bone + 8), 1, "REPLACE")
    return rig


def key_clip(rig, name, clip):
    """As an action, which is left playing, at the scene's rate."""
    import bpy

    pelvis, turns = clip
    rests = np.array([rig.data.bones[bone].matrix_local.to_quaternion() for bone in NAMES])
    local = np.concatenate([turns[:, :1], compose(inverse(turns[:, PARENTS[1:]]), turns[:, 1:])], axis=1)
    local, moves = compose(inverse(rests), local, rests), rotate(inverse(rests[0]), pelvis - HEADS[0])
    rig.animation_data_create().action = None
    for sample in range(len(pelvis)):
        frame = 1 + sample * bpy.context.scene.render.fps / RATE
        rig.pose.bones[0].location = moves[sample]
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
        for bone, turn in zip(NAMES, local[sample]):
            rig.pose.bones[bone].rotation_quaternion = turn
            rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    return action
