"""One humanoid, written in each way that H-Anim files are."""

from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np

HEIGHT = 1.72
SWING = 0.5  # radians that a hip turns in the clip
_SIDE = {  # the parent, the centre of the left one, and where its segment ends
    "hip": ("sacroiliac", (0.1, 0.9, -0.03), (0.09, 0.5, -0.02)),
    "knee": ("hip", (0.09, 0.5, -0.02), (0.09, 0.08, -0.04)),
    "ankle": ("knee", (0.09, 0.08, -0.04), (0.09, 0.04, 0.12)),
    "shoulder": ("vl1", (0.19, 1.38, -0.04), (0.21, 1.1, -0.04)),
    "elbow": ("shoulder", (0.21, 1.1, -0.04), (0.22, 0.85, -0.03)),
    "wrist": ("elbow", (0.22, 0.85, -0.03), (0.22, 0.72, -0.03)),
}
JOINTS = {
    "HumanoidRoot": (None, (0, 0.86, 0), (0.05, 0.9, 0)),
    "sacroiliac": ("HumanoidRoot", (0, 1.0, -0.02), (0.08, 0.9, 0.02)),
    "vl1": ("HumanoidRoot", (0, 1.07, -0.03), (0.1, 1.38, 0.03)),
    "vc4": ("vl1", (0, 1.44, -0.04), (0, 1.54, -0.04)),
    "skullbase": ("vc4", (0, 1.54, -0.04), (0.03, 1.68, 0.04)),
} | {
    f"{side}_{name}": (f"{side}_{parent}" if parent in _SIDE else parent, *np.multiply(ends, (sign, 1, 1)))
    for side, sign in (("l", 1), ("r", -1))
    for name, (parent, *ends) in _SIDE.items()
}
_BOX = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_KEYS = np.linspace(0, 1, 9)
_PHASE = 2 * np.pi * _KEYS
_WALK = {  # turns about X
    f"{side}_{name}": angles
    for side, lag in (("l", 0), ("r", np.pi))
    for name, angles in (
        ("hip", -SWING * np.sin(_PHASE + lag)),
        ("knee", np.maximum(np.cos(_PHASE + lag), 0)),
        ("shoulder", 0.3 * np.sin(_PHASE + lag)),
    )
}
_PROTOS = """
PROTO Joint [ exposedField SFString name "" exposedField SFVec3f center 0 0 0
  exposedField SFRotation rotation 0 0 1 0 exposedField MFNode children [] ]
{ Transform { center IS center rotation IS rotation children IS children } }
PROTO Segment [ field SFString name "" exposedField MFNode children [ ] eventIn MFNode addChildren ]
{ Group { children IS children addChildren IS addChildren } }
EXTERNPROTO Humanoid [ exposedField MFNode humanoidBody exposedField MFNode joints ] "protos.wrl#Humanoid"
"""
_VHA = """
PROTO Interpolators [ exposedField MFFloat l_hip_K [] exposedField MFFloat l_hip_KV [] ] { }
PROTO Animation [ exposedField SFString name "" exposedField SFTime duration 0
  exposedField SFNode interpolators Interpolators {} ] { }
PROTO VHA [ eventIn SFString VeEvent exposedField MFNode animations [] exposedField SFNode humanoid NULL ]
{ Script { url "javascript: function initialize() { }" } }
"""


class Node(NamedTuple):
    kind: str
    fields: dict
    name: str = ""


def node(kind, DEF="", **fields):
    return Node(kind, fields, DEF)


def corners(joint):
    """Of the box that it carries."""
    _, *ends = JOINTS[joint]
    low, high = np.min(ends, axis=0) - 0.04, np.max(ends, axis=0) + 0.04
    if ends[0][0] == 0:
        low[0] = -high[0]
    return np.array([[x, y, z] for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])])


def _shape(faces, points):
    look = node("Appearance", material=node("Material", diffuseColor=(0.2, 0.4, 1)))
    faces = np.insert(faces, 4, -1, axis=1)
    return node("Shape", appearance=look, geometry=node("IndexedFaceSet", coordIndex=faces, coord=points))


def _joint(name, prefix, skinned):
    fields = {"name": name, "center": JOINTS[name][1]}
    children = [_joint(child, prefix, skinned) for child, (parent, *_) in JOINTS.items() if parent == name]
    if skinned:
        fields |= {"skinCoordIndex": np.arange(8) + 8 * list(JOINTS).index(name), "skinCoordWeight": np.ones(8)}
    else:
        shape = _shape(_BOX, node("Coordinate", point=corners(name)))
        children.insert(0, node(f"{prefix}Segment", f"{name}_part", name=f"{name}_part", children=[shape]))
    return node(f"{prefix}Joint", f"hanim_{name}", **fields, children=children)


def _uses(kind, pattern="hanim_{}"):
    return [node(kind, USE=pattern.format(name)) for name in JOINTS]


def _turns(angles):
    return np.column_stack([np.tile([1, 0, 0], (len(angles), 1)), angles])


def _timed_walk():
    yield node("TimeSensor", "WalkTimer", cycleInterval=1.0)
    for joint, angles in _WALK.items():
        yield node("OrientationInterpolator", f"{joint}_walk", key=_KEYS, keyValue=_turns(angles))
        yield "WalkTimer", "fraction_changed", f"{joint}_walk", "set_fraction"
        yield f"{joint}_walk", "value_changed", f"hanim_{joint}", "set_rotation"


def _numbers(value):
    return " ".join(f"{number:g}" for number in np.ravel(value))


def _classic(item):
    if isinstance(item, str):
        return f'"{item}"'
    if isinstance(item, list):
        return "[\n" + ",\n".join(map(_classic, item)) + "\n]"
    if not isinstance(item, Node):
        return f"[ {_numbers(item)} ]" if np.size(item) > 4 else _numbers(item)
    if "USE" in item.fields:
        return f"USE {item.fields['USE']}"
    fields = " ".join(f"{name} {_classic(value)}" for name, value in item.fields.items())
    return f"DEF {item.name} " * bool(item.name) + f"{item.kind} {{ {fields} }}"


def _xml(item, holder="children"):
    if not isinstance(item, Node):
        return "<ROUTE fromNode='{}' fromField='{}' toNode='{}' toField='{}'/>".format(*item)
    given, inside = {"DEF": item.name} if item.name else {}, []
    for name, value in item.fields.items():
        if isinstance(value, Node | list):
            inside += [_xml(child, name) for child in ([value] if isinstance(value, Node) else value)]
        else:
            given[name] = value if isinstance(value, str) else _numbers(value)
    if holder in ("skeleton", "joints", "skin", "skinCoord"):
        given["containerField"] = holder
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in given.items())
    return f"<{item.kind}{attributes}>{''.join(inside)}</{item.kind}>\n"


def vrml(*items, head="#VRML V2.0 utf8\n" + _PROTOS):
    lines = (_classic(item) if isinstance(item, Node) else "ROUTE {}.{} TO {}.{}".format(*item) for item in items)
    return head + "\n".join(lines) + "\n"


def x3d(*items):
    return f"<?xml version='1.0'?>\n<X3D version='4.0'><Scene>\n{''.join(map(_xml, items))}</Scene></X3D>\n"


def _skinned():
    points = node("Coordinate", "skin", point=np.vstack([corners(name) for name in JOINTS]))
    faces = np.vstack([_BOX + 8 * number for number in range(len(JOINTS))])
    walk = node(
        "HAnimMotion", name="Walk", frameDuration=0.125, joints=" ".join(_WALK), channels="1 Xrotation " * len(_WALK),
        values=np.degrees(np.column_stack(list(_WALK.values()))),
    )  # fmt: skip
    return node(
        "HAnimHumanoid", name="Ada", skeleton=[_joint("HumanoidRoot", "HAnim", True)], skinCoord=points,
        skin=[_shape(faces, node("Coordinate", USE="skin"))], joints=_uses("HAnimJoint"), motions=[walk],
    )  # fmt: skip


def _in_vha(humanoid):
    tables = {f"{joint}_K": _KEYS for joint in _WALK} | {f"{joint}_KV": _turns(own) for joint, own in _WALK.items()}
    walk = node("Animation", name="Walk", duration=1, interpolators=node("Interpolators", **tables))
    return node("VHA", animations=[walk], humanoid=humanoid)


def articulated(level):
    """At the standard's level of articulation 3 or 4: every vertebra, the eyes, the fingers and the foot's bones."""

    def joint(name, centre, *children):
        box = node("Shape", geometry=node("Box", size=(0.05, 0.05, 0.05)))
        segment = node("HAnimSegment", children=[node("Transform", translation=centre, children=[box])])
        return node("HAnimJoint", name=name, center=centre, children=[segment, *children])

    def chain(names, start, end, *last):
        for name, centre in reversed(list(zip(names, np.linspace(start, end, len(names))))):
            last = [joint(name, centre, *last)]
        return last[0]

    def leg(side, x):
        foot = [chain([f"{side}_{n}" for n in ("subtalar", "midtarsal", "metatarsal")], (x, 0, -0.04), (x, 0, 0.08))]
        if level == 4:
            links = ("tarsometatarsal", "metatarsophalangeal", "tarsal_interphalangeal")
            toes = [
                chain([f"{side}_{link}_{n}" for link in links], (across, 0.04, 0.01), (across, 0.01, 0.11))
                for n, across in enumerate(x * np.linspace(0.7, 1.3, 5), 1)
            ]
            foot = [
                joint(f"{side}_talocalcaneonavicular", (0.9 * x, 0.05, -0.03), *toes[:3]),
                joint(f"{side}_calcaneocuboid", (1.1 * x, 0.04, -0.07), *toes[3:]),
            ]
        ankle = joint(f"{side}_{'talocrural' if level == 4 else 'ankle'}", (x, 0.07, -0.07), *foot)
        return chain([f"{side}_hip", f"{side}_knee"], (x, 0.91, 0), (x, 0.49, 0.03), ankle)

    def arm(side, x):
        fingers = [
            chain([f"{side}_{name}{n}" for n in range(4)], (x, 0.8, z), (x, 0.69, z))
            for name, z in zip(("thumb", "index", "middle", "ring", "pinky"), np.linspace(0, -0.09, 5))
        ]
        names = [f"{side}_shoulder", f"{side}_elbow", f"{side}_{'radiocarpal' if level == 4 else 'wrist'}"]
        limb = chain(names, (x, 1.44, -0.04), (x, 0.87, -0.06), *fingers)
        collar = [f"{side}_sternoclavicular", f"{side}_acromioclavicular"]
        return chain(collar, (0.4 * x, 1.45, -0.04), (0.5 * x, 1.43, -0.04), limb)

    eyes = [joint(f"{side}_eyeball_joint", (x, 1.68, 0.08)) for side, x in (("l", 0.03), ("r", -0.03))]
    neck = chain([*(f"vc{n}" for n in range(7, 0, -1)), "skullbase"], (0, 1.51, -0.03), (0, 1.62, 0.02), *eyes)
    back = [*(f"vl{n}" for n in range(5, 0, -1)), *(f"vt{n}" for n in range(12, 0, -1))]
    spine = chain(back, (0, 1.06, -0.08), (0, 1.49, -0.04), neck, arm("l", 0.2), arm("r", -0.2))
    pelvis = joint("sacroiliac", (0, 0.91, 0), leg("l", 0.1), leg("r", -0.1))
    return x3d(node("HAnimHumanoid", skeleton=[joint("humanoid_root", (0, 0.82, 0.03), pelvis, spine)]))


_ROOT = _joint("HumanoidRoot", "", False)
_OF_1_1 = node("Humanoid", name="Ada", humanoidBody=[_ROOT], joints=_uses("Joint"))
_SEGMENTED = node(
    "HAnimHumanoid", name="Ada", skeleton=[_joint("HumanoidRoot", "HAnim", False)], joints=_uses("HAnimJoint"),
    segments=_uses("HAnimSegment", "{}_part"),
)  # fmt: skip
FILES = {
    "1.0.wrl": vrml(node("Group", children=[_ROOT]), node("Humanoid", joints=_uses("Joint")), *_timed_walk()),
    "1.1.wrl": vrml(_OF_1_1, *_timed_walk()),
    "vha.wrl": vrml(_in_vha(_OF_1_1), head="#VRML V2.0 utf8\n" + _PROTOS + _VHA),
    "segments.x3d": x3d(_SEGMENTED, *_timed_walk()),
    "skin.x3d": x3d(_skinned()),
    "skin.x3dv": vrml(_skinned(), head='#X3D V4.0 utf8\nPROFILE Immersive\nCOMPONENT HAnim:3\nMETA "a" "b"\n'),
}
