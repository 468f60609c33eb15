import numpy as np
import pytest

from tests.support.running import COURSES, course, land, run, slides_and_lows, soles
from vh_addon.animation.cast.assets import borrow, mannequin
from vh_addon.animation.locomotion.gait import GaitStyle
from vh_addon.character.skeleton import PELVIS
from vh_addon.formats.bvh_reader import read_bvh
from vh_addon.shot.model import Clip


def assert_sure_footed(person, speed, fps):
    for hilly in (False, True):
        for number, name in enumerate(COURSES):
            ground, manner = land(hilly), GaitStyle(scale=0.94 + 0.06 * number, variation=number / 3)
            poses = run(person, ground, course(ground, name, speed), manner, fps)
            slides, lows = slides_and_lows(ground, soles(poses, manner.scale), fps)
            where = f"{name}, {'on hills' if hilly else 'level'}"
            assert slides.mean() <= 0.01 and np.percentile(slides, 99) <= 0.1, where
            assert lows.min() >= -0.02, where
            assert len(slides) > 0.3 * len(lows), f"{where}: it floats"


def with_clip(data, name):
    path = data / "motions" / f"{name}.bvh"
    return mannequin("average", (borrow(Clip("run", path), read_bvh(path)),))


@pytest.mark.parametrize("fps", [24, 30, 60])
@pytest.mark.parametrize("speed", [0.3, 1.3, 2.2, 3, 6])
def test_feet_do_not_slide_at_any_speed(speed, fps):
    assert_sure_footed(mannequin("average"), speed, fps)


@pytest.mark.parametrize("name", ["jog_02_03", "run_09_01"])
def test_a_captured_run_does_not_slide(data, name):
    assert_sure_footed(with_clip(data, name), 3.5, 30)


def test_a_jog_played_at_a_sprint_does_not_crouch(data):
    person, ground = with_clip(data, "jog_02_03"), land(False)
    poses = run(person, ground, course(ground, "straight", 6), GaitStyle(), 30)
    assert poses.pelvis[:, 2].min() > person.rig.body.joints[PELVIS, 2] - 0.2
