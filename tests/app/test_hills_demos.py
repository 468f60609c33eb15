import numpy as np
import pytest

from tests.support.blender.staging import shot_of, tracks_of
from vh_addon.base.files import presets_folder
from vh_addon.blender.headless import open_shot_set
from vh_addon.shot.places import GroundLabel, Line


def staged(name):
    ground = GroundLabel("trail", ("Trail",)), GroundLabel("way", places=(Line("way", object="Trail Path"),))
    return open_shot_set(shot_of(scene=presets_folder() / "demos" / f"{name}.blend", frames=None, ground=ground))[1]


@pytest.mark.parametrize("name", ["hills", "hills-traffic"])
def test_the_ground_is_gentle_with_a_trail_and_clear_ends(name):
    soup = staged(name)
    is_terrain = np.array(soup.names)[soup.owners] == "Terrain"
    ground = soup.corners[is_terrain & (soup.corners[..., 2].min(axis=1) > -2)]
    normals = np.cross(ground[:, 1] - ground[:, 0], ground[:, 2] - ground[:, 0])
    assert np.degrees(np.arctan2(np.hypot(*normals[:, :2].T), normals[:, 2])).max() < 15
    assert np.abs(ground[..., 2]).max() < 1.2 and np.abs(soup.corners[~is_terrain][..., 0]).max() < 14
    trail, path = soup.corners[soup.labels == 0].mean(axis=1), soup.scenery.curves["way"].points
    assert np.linalg.norm(path[:, None] - trail, axis=2).min(axis=1).max() < 1 and path[0, 0] < -14 < 14 < path[-1, 0]


def test_the_traffic_crosses_the_middle_in_time():
    tracks = tracks_of(staged("hills-traffic"))
    assert set(tracks) == {"Red cart", "Blue cart", "Boulder"}
    for track in tracks.values():
        middle = np.abs(track.centres[:, 1]).argmin()
        assert 150 < middle < 330 and 2 < abs(track.centres[middle + 12, 1] - track.centres[middle - 12, 1]) < 5
        assert track.sizes.max() < 3 and np.ptp(track.yaws) < 0.1
