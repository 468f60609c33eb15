"""What a shot must learn from the open scene before it is simulated."""

from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.needs import plays_clips, scene_mistakes
from ...world.geometry.soup import Soup
from ..characters.heights import with_statures


def check_scene(shot: Shot, soup: Soup) -> None:
    """Raise an error if the scene lacks a marker or a camera that the shot needs."""
    if mistakes := scene_mistakes(shot, soup.scenery.markers, bool(soup.scenery.camera)):
        raise InputError(*mistakes)


def with_clips_timed(shot: Shot) -> Shot:
    """Return the shot with its characters' heights in metres, and the lengths in seconds of the clips that it plays."""
    shot = with_statures(shot)
    if plays_clips(shot):
        from ..characters.loader import time_clips

        shot = time_clips(shot)
    return shot
