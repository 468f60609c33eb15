"""The fit, on motion whose numbers are known because the skills made it."""

import numpy as np
import pytest

from tests.support.performers import Performers
from vh_addon.animation.clips.retarget import Capture
from vh_addon.animation.model.parameters import parameters
from vh_addon.character.skeleton import HIP
from vh_addon.fitting.skills import fit_skills


def captures_of(do, count, seconds):
    people = Performers(do, count, seconds, fps=30)
    rows = zip(people.bodies, people.joints[:, :, HIP].mean(axis=2), people.rotations)
    return [Capture("take", 30, *row) for row in rows]


@pytest.fixture(scope="module")
def captures():
    waves, claps = "{wave: , times: 6, cycle: 0.4}", "{clap: 8, cycle: 0.3}"
    arms = [captures_of(f"[wait: 0.3, {do}]", 6, 5) for do in (waves, claps, "{cheer: 7, cycle: 0.4}")]
    return [each for kind in arms for each in kind] + captures_of("[sit_down, wait: 2, stand_up]", 4, 7)


def test_it_finds_each_skill_by_its_motion_and_recovers_its_numbers(captures):
    fitted, shipped = fit_skills(captures), parameters("skills")
    assert {name: each.shape for name, each in fitted.items()} == {name: each.shape for name, each in shipped.items()}
    assert np.mean(fitted["wave_seconds"]) == pytest.approx(0.4, abs=0.03)
    assert fitted["clap_seconds"][0] == pytest.approx(0.3, abs=0.02)
    assert np.abs(fitted["sit_hips"] - shipped["sit_hips"])[:, 1].max() < 0.1
    assert fitted["rise_trunk"][:, 0].max() == pytest.approx(shipped["rise_trunk"][:, 0].max(), rel=0.3)


def test_captures_that_lack_a_skill_give_nothing(captures):
    short = Capture("short", 30, captures[0].performer, captures[0].hips[:1], captures[0].rotations[:1])
    assert fit_skills([]) is fit_skills([short]) is fit_skills(captures[:-4]) is fit_skills(captures[-4:]) is None
