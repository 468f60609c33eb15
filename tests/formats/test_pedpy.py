import numpy as np
import pytest

from tests.support.exchange.playback import GROUP
from tests.support.shots import vh, write_shot


def test_pedpy_finds_our_speeds_in_the_paths_of_people_who_come_late(tmp_path):
    pedpy, pandas = pytest.importorskip("pedpy"), pytest.importorskip("pandas")
    shot = write_shot(tmp_path, (0, 0, 0, 3), (20, 0, 0, 3), 4, {"name": GROUP, "rate": 2}, frames=[101, 250], fps=30)
    assert vh("simulate", shot, "--trajectories", tmp_path / "paths.csv") == 0
    rows = pandas.read_csv(tmp_path / "paths.csv")
    paths = pedpy.TrajectoryData(data=rows[["id", "frame", "x", "y"]], frame_rate=30)
    speeds = pedpy.compute_individual_speed(traj_data=paths, frame_step=1).merge(rows, on=["id", "frame"])
    assert (speeds.id.nunique(), len(speeds)) == (4, len(rows) - 8)
    assert speeds.speed_y.mean() > 1 and np.abs(speeds.speed_x - speeds.speed_y).mean() < 0.02
