"""A skill is declared once: its spec and its entry in one file, and its pose in another."""

import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT, copy_package
from vh_addon.animation.skills.context import LAYERS, LayerOrder
from vh_addon.behaviour.registry import entries
from vh_addon.behaviour.skill_specs import skill_specs

ENTRY = '''
SHRUG = register_skill(
    SkillSpec("shrug", ARMS["both"], arm={"elbow": (110, 0, 0)}, lead_in=0.4, head="steady", verbs="shrug")
)

@action(times=_times(1), cycle=cycle_of(SHRUG, 0.5))
def shrug(crowd, agents, times, cycle, memo):
    """Shrug."""
    return _rounds(crowd, agents, SHRUG, times, cycle, memo)
'''
POSE = """
from ...behaviour.entries.skills import SHRUG
from ...character.skeleton import ELBOW
from .pose_editor import PoseEditor

@pose_of(SHRUG)
def shrug(context):
    editor = PoseEditor(context)
    for arm in arms_of(context):
        editor.set(ELBOW[arm], SHRUG.arm["elbow"][0] * np.sin(np.pi * context.rounds()) ** 2)
    return editor.poses
"""
USE = """
import numpy as np
from tests.animation.skills.test_skills import FPS, PERSON, Posed
from tests.support.plays import Play
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.base.progress import Progress, finish
from vh_addon.character.skeleton import ELBOW
from vh_addon.instances.instance_animation import make_instance_animation

def play(group, more=""):
    places = "places: {here: {at: [0, 0, 0]}}"
    return Play(f"{more}\\n{places}\\ngroups: [{{name: Bob, count: 1, spawn: here, {group}}}]", 4).take

def done(take):
    return [(each.skill, each.numbers["times"]) for each in take.gestures.get(0, ())]

assert done(play("do: [{shrug: 2}, nod]")) == [("shrug", 2), ("nod", 2)]
assert done(play("", "script: Bob shrugged twice and then nods.")) == [("shrug", 2), ("nod", 2)]

limited = "controllers: [{joint_limits: stop}], do: [{try: shrug}, nod]"
assert done(play(limited)) == [("shrug", 1), ("nod", 2)]
assert done(play(limited, "characters: {mannequin: {joints: {elbow: {bend: [0, 70]}}}}")) == [("nod", 2)]

bends = Posed("shrug", 2).angles("l_elbow")[:, 0]
assert abs(bends.max() - 110) < 1 and abs(bends.argmax() / FPS - 0.9) < 0.1

take = play("do: shrug")
castings = cast(take, {take.shot.characters[0]: [CharacterVariant(PERSON, None)]})
instanced = finish(make_instance_animation(take, np.arange(1), castings, Progress("", 0)))
forearm = instanced.channels.rotations[:, PERSON.rig.joints == ELBOW[0]]
assert abs(np.degrees(2 * np.arccos(np.abs(forearm[..., 0]).min())) - 110) < 10
"""


@pytest.mark.parametrize("name", skill_specs())
def test_a_spec_has_an_entry_and_a_pose(name):
    assert entries("operation")[name].category == "action"
    assert any(layer.order != LayerOrder.ATTENTION for layer in LAYERS[name])  # that one comes from the spec's `head`


@pytest.mark.long  # the copy compiles its own kernels
def test_a_new_skill_takes_two_files_and_then_works_everywhere(tmp_path):
    package = copy_package(tmp_path)
    for name, added in (("behaviour/entries/skills.py", ENTRY), ("animation/skills/arms.py", POSE)):
        with (package / name).open("a", encoding="utf-8") as file:
            file.write(added)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    command = [sys.executable, "-c", USE]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
