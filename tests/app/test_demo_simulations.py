"""The demos, judged on what they simulate."""

import json

import numpy as np
import pytest

from tests.support.shots import read_paths, vh
from vh_addon.base.files import presets_folder

DEMOS = presets_folder() / "demos"


@pytest.mark.parametrize(
    "name", ["obstacles", "moving-obstacles", "pursuit", "flock", "formation", "queue", "ghost", "spiral"]
)
def test_each_small_demo_is_short(name):
    assert len((DEMOS / f"{name}.yaml").read_text().splitlines()) <= 30


@pytest.mark.parametrize("name", ["obstacles", "moving-obstacles", "pursuit", "flock"])
def test_the_quickest_demos_run_without_problems(name):
    assert vh("simulate", DEMOS / f"{name}.yaml", "--strict") == 0


@pytest.mark.long
def test_the_guide_waits_for_stragglers_answers_and_resumes_the_tour_upstairs(tmp_path, capfd):
    museum = DEMOS / "museum.yaml"
    assert vh("simulate", museum, "--trajectories", tmp_path / "t.csv", "--strict") == 0
    paths = read_paths(tmp_path / "t.csv")
    assert paths.shape[1] == 13 and paths[0, :, 2].max() == 0 and paths[-1, :, 2].min() > 2.7
    capfd.readouterr()
    assert vh("explain", museum, "--agent", 0, "--frame", len(paths), "--json") == 0
    moves = [(move["target"], move["frame"]) for move in json.loads(capfd.readouterr().out)["transitions"]]
    targets, frames = [target for target, _ in moves], dict(moves)
    assert targets[targets.index("answering") - 1] == targets[targets.index("answering") + 3] == "tour/obelisk/leading"
    assert [target.split("/")[1] for target in targets if "presenting" in target] == ["globe", "obelisk", "painting"]
    gathered, began = frames["tour/painting/presenting"], frames["tour/painting/gathering"]
    assert gathered > began + 48 and np.linalg.norm(paths[gathered] - paths[gathered, 0], axis=1).max() < 6
    assert targets[-1] == "farewell"
