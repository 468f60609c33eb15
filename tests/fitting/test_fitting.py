"""One command fits the model again, and the model holds for people whom it never saw."""

import shutil

import numpy as np
import pytest

from benchmarks.held_out import BENDS, MOST, held_out
from vh_addon.animation.model.parameters import FOLDER
from vh_addon.blender.characters.libraries import read_library
from vh_addon.fitting.__main__ import PARTS, main


def test_a_folder_fits_the_parts_that_it_can_and_names_what_the_others_need(data, tmp_path, capsys):
    assert main([str(data / "capture" / "cmu_bvh"), "-o", str(tmp_path)]) == 0
    assert "idles: not fitted. It needs several takes of waiting" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["gait.npz"]
    own, built_in = np.load(tmp_path / "gait.npz"), np.load(FOLDER / "gait.npz")
    assert set(own) == set(built_in) and 1.2 < own["walk_speeds"][1] < 1.6 < 2.8 < own["run_speeds"][1] < 3.6


def test_too_few_takes_change_nothing(data, tmp_path, capsys):
    shutil.copy(data / "motions" / "walk_02_01.bvh", tmp_path)
    assert main([str(tmp_path), "-o", str(tmp_path / "model")]) == 2
    assert "no part of the model can be fitted" in capsys.readouterr().err and not (tmp_path / "model").exists()


@pytest.mark.long
def test_the_built_in_model_is_what_the_command_makes(data, tmp_path):
    assert main([str(data / "capture"), "-o", str(tmp_path)]) == 0
    assert {path.stem for path in FOLDER.iterdir()} == set(PARTS)
    for part in PARTS:
        own, built_in = np.load(tmp_path / f"{part}.npz"), np.load(FOLDER / f"{part}.npz")
        assert [name for name in built_in if not np.allclose(own[name], built_in[name], atol=1e-3)] == []


@pytest.mark.long
def test_people_who_were_left_out_are_matched_within_five_degrees(data):
    results = held_out(read_library([data / "capture"]).captures)
    walks, runs = ([errors for key, errors in results.items() if key[1] == kind] for kind in ("walk", "run"))
    assert min(len(walks), len(runs)) >= 8
    assert max(np.mean(walks, axis=1).max(), np.mean(runs), np.mean(walks, axis=0)[: 2 * len(BENDS)].mean()) < MOST**2
