"""How briskly each body can speed up, brake and turn."""

import numpy as np

from ..base.arrays import Floats
from ..shot.model import Shot
from .agent_arrays import SPEEDING_UP, SWERVING, TURNING
from .spawn.character_choice import choose_characters
from .spawn.gaits import draw_gaits

# Authored, as shares of a fit body's. Braking falls least, as anyone can stop short when they must.
_FIT = 1.0, 1.0, 1.0
_BY_STYLE = {"old": (0.6, 0.75, 0.65), "tired": (0.65, 0.85, 0.75), "limping": (0.5, 0.7, 0.6)}
_YEARS, _BY_AGE = (60, 80, 100), np.array([_FIT, _BY_STYLE["old"], (0.4, 0.6, 0.5)])


def limits_differ(shot: Shot) -> bool:
    """Whether somebody's limits depend on which character plays them."""
    gaits = ({character.gait for character, _ in group.cast} for group in shot.groups if not group.gait)
    styles = (style for each in gaits if len(each) > 1 for gait in each if gait for style, _ in gait.styles)
    return any(style in _BY_STYLE for style in styles)


def body_limits(shot: Shot, starts: Floats) -> Floats:
    """Return (agents, 3): the m/s² of speeding up and of braking, and the rad/s of turning. `starts` is in metres."""
    characters = choose_characters(shot, starts) if limits_differ(shot) else None
    shares, first = np.ones((len(starts), 3)), 0
    for group in shot.groups:
        members = np.arange(group.count)
        for character, _ in group.cast if characters else group.cast[:1]:
            if group.count and (group.age or group.gait or character.gait):
                played = members[[characters[first + n] == character for n in members]] if characters else members
                styles, ages, _ = draw_gaits(group, character, shot.seed, played)
                # An age takes the place of the style that stands for one, or it would count twice.
                styled = [_FIT if group.age and style == "old" else _BY_STYLE.get(style, _FIT) for style in styles]
                aged = np.column_stack([np.interp(np.nan_to_num(ages), _YEARS, column) for column in _BY_AGE.T])
                shares[first + played] = np.minimum(np.reshape(styled, (-1, 3)), aged)
        first += group.count
    return shares * (SPEEDING_UP, SWERVING, TURNING)
