"""Sound inputs of each kind, for mutants to be made from."""

import copy
import math
from functools import cache
from pathlib import Path

import yaml

from vh_addon.base.files import presets_folder

YARD = Path(__file__).with_name("yard.yaml")
SENTENCES = (
    "Nancy walks to the door. She looks around after 1 step, sees Bob, and waves her hand for 3 times while walking.",
    'Bob runs to her. They shake hands, and he says "Good morning!"',
    "Nancy picks up the ball, carries it to the hall, and puts it on the van.",
    "Bob turns 45 degrees to the right. Meanwhile Nancy jumps twice and kicks her left leg.",
    "The visitors follow Nancy for 2 seconds until she sees Bob. Then they leave by the gate.",
    "Bob walks 3 metres, sits on the bench, and stands up on frame 20.",
    "Nancy walks to the hall via the gate by frame 30 while Bob performs the bow 2 times.",
    "When Bob reaches the hall, Nancy opens the door, smiles, and describes the van.",
    "Bob takes 5 steps. After 0.5 seconds he turns his head to the left by 30 degrees and nods 2 times.",
)
# A value of each type that a behaviour's parameter or an entry can need, in the yard.
VALUES = {"place": "trail", "places": "hall", "target": "van"}


def load(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


@cache
def _yard():
    return load(YARD)


def yard(**keys):
    return copy.deepcopy(_yard()) | keys


def yard_with(*groups, **keys):
    """With people who are free, and these groups."""
    people = [("Nancy", 1, "spot"), ("Bob", 1, "ranks"), ("visitors", 2, "gate")]
    free = [{"name": name, "count": count, "spawn": spawn} for name, count, spawn in people]
    return yard(groups=[*free, *groups], notes=None, **keys)


@cache
def demos():
    """Each cut to a few people and frames."""
    found = []
    for path in sorted((presets_folder() / "demos").glob("*.yaml")):
        shot = load(path) | {"frames": [1, 12]}
        if "scene" in shot:
            shot["scene"] = str(path.with_name(shot["scene"]))
        for group in shot["groups"]:
            group["count"] = min(group["count"], 3)
        found.append(shot)
    return found


@cache
def behaviours():
    return [load(path) for path in sorted((presets_folder() / "behaviours").glob("*.yaml"))]


def arguments_for(behaviour):
    needed = {name: each for name, each in behaviour["parameters"].items() if "default" not in each}
    return {name: "bench" if name == "displays" else VALUES[each["type"]] for name, each in needed.items()}


def tracks():
    """As a tracker writes them, as a spreadsheet does, and as `vh` does."""
    rows = [(who, frame, -2 + frame / 8, who - 2.5) for who in (1, 2) for frame in range(12)]
    return (
        "# framerate: 10 fps\n# id frame x/cm y/cm z/cm\n"
        + "".join(f"{who} {frame} {100 * x} {100 * y} 176\n" for who, frame, x, y in rows),
        "Track ID;time (s);x (m);y (m)\n" + "".join(f"{who};{frame / 10};{x};{y}\n" for who, frame, x, y in rows),
        "id,frame,x,y,z,heading,speed,group,state\n"
        + "".join(f"{who},{2 * frame + 1},{x},{y},0,0,1.5,out,walking\n" for who, frame, x, y in rows),
    )


@cache
def walk_bvh():
    """A person in centimetres, who takes three strides."""

    def chain(*joints):
        (name, offset), rest = joints[0], joints[1:]
        inside = chain(*rest) if len(rest) > 1 else f"End Site\n{{\nOFFSET {rest[0][1]}\n}}\n"
        return f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{inside}}}\n"

    legs = arms = ""
    for side, x in (("Left", 1), ("Right", -1)):
        leg = ("UpLeg", f"{9 * x} -4 0"), ("Leg", "0 -43 0"), ("Foot", "0 -42 0"), ("Toe", "0 -6 13"), ("", "0 0 6")
        arm = ("Arm", f"{18 * x} 22 0"), ("ForeArm", f"{28 * x} 0 0"), ("Hand", f"{25 * x} 0 0"), ("", f"{16 * x} 0 0")
        legs += chain(*((side + name, offset) for name, offset in leg))
        arms += chain(*((side + name, offset) for name, offset in arm))
    head = chain(("Neck", "0 26 0"), ("Head", "0 10 0"), ("", "0 18 0"))
    trunk = f"JOINT Spine\n{{\nOFFSET 0 24 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n{head}{arms}}}\n"
    text = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation "
    text += f"Yrotation\n{legs}{trunk}}}\nMOTION\nFrames: 60\nFrame Time: 0.05\n"
    for frame in range(60):
        row = [0, 93, 6 * frame, 0, 0, 0]
        for phase in (math.tau * frame / 20, math.tau * (frame / 20 + 0.5)):
            row += [0, -22 * math.sin(phase) - 5, 0, 0, 45 * max(math.cos(phase), 0), 0, *[0] * 6]
        row += [*[0] * 9, -75, *[0] * 8, 75, *[0] * 8]
        text += " ".join(f"{value:.4g}" for value in row) + "\n"
    return text
