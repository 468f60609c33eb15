"""A person's traits, laid on the cycles that all who have their body share.

On a clip only a part of what is by chance shows, so that people who share one differ and it is still that clip.
"""

from copy import copy

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import COLLAR, SIDES, TRUNK, Body
from ...maths.filters import clamp, sample
from ..model import gait_vector
from ..model.gait_cycles import LONGEST_CONTACT, foot_scales, model_speed, narrowest
from ..model.gait_space import gait_spaces, vigour
from ..model.gait_vector import HIP_HEIGHT, OFFSET, WAVES, waves_at
from ..model.personal_gait import GaitTraits
from .cycles import DUTY, FOOTPRINT_X, FOOTPRINT_YAW, LEAD, LIFT, PHASES, SECONDS, Gaits

_ON_CLIPS = 0.45
_WALKING_DUTY, _RUNNING_DUTY = 0.545, 0.45  # the least and the most
_LEAST_LIFT = 0.024 * np.sin(np.pi * np.clip(PHASES - 1, 0, 1)) ** 0.75  # metres; a lower heel seems to scuff
_DRIFTING_WAVES = 5  # any quicker are too small to see
_AT_REST = 0.4  # of how the arms are carried in a walk


def _vigours(gaits: Gaits, body: Body) -> Floats:
    walking = vigour(gaits.speeds * model_speed(body, 1), gait_spaces()[0].speeds[1])
    return np.where(gaits.runs, 1, walking)


def _weights(runs: Floats, modelled: Floats) -> Floats:
    """(rows, 4): of a person's own walk and run, and of those that were asked for."""
    own = _ON_CLIPS + (1 - _ON_CLIPS) * modelled
    return np.column_stack([own * (1 - runs), own * runs, 1 - runs, runs])


def personal_gaits(gaits: Gaits, traits: GaitTraits, body: Body) -> Gaits:
    """Return the gaits of a body, at its own size, with a person's feet and timing. Steep ground has plain ones."""
    own, weights = copy(gaits), _weights(gaits.runs, gaits.modelled)
    feet, timing = (np.concatenate([traits.own[part], traits.asked[part]]).reshape(4, -1) for part in (1, 2))
    feet = (weights * np.minimum(_vigours(gaits, body), 1)[:, None] @ feet).reshape(gaits.feet.shape)
    own.plain, own.feet = gaits.plain or gaits, gaits.feet + feet * foot_scales(body)
    skim = np.outer(gaits.modelled, _LEAST_LIFT)[..., None] * foot_scales(body)[LIFT]
    own.feet[..., LIFT] = np.maximum(own.feet[..., LIFT], np.maximum(0.3 * gaits.feet[..., LIFT], skim))

    change, usual = (weights @ timing).reshape(len(weights), 2, -1).T, gaits.timing.T
    change[: gait_vector.WIDTH, :, 0] = 0  # marking time has no manner
    own.timing = gaits.timing.copy()
    new, sides, longer = own.timing.T, SIDES[:, None], np.exp(change[gait_vector.LOG_SECONDS])
    new[SECONDS] *= longer
    duties = usual[DUTY] + change[gait_vector.DUTY]
    longest = LONGEST_CONTACT * body.hip_height / (new[SECONDS].sum(axis=0) * gaits.speeds + 1e-9)
    running = clamp(duties, 0.8 * usual[DUTY], np.maximum(np.minimum(longest, _RUNNING_DUTY), usual[DUTY]))
    new[DUTY] = np.where(gaits.runs, running, np.maximum(duties, np.minimum(usual[DUTY], _WALKING_DUTY)))
    new[LEAD] += change[gait_vector.LEAD]
    widths = sides * usual[FOOTPRINT_X]
    wider = change[gait_vector.WIDTH] * body.hip_height / HIP_HEIGHT
    new[FOOTPRINT_X] = sides * np.maximum(widths + wider, np.minimum(widths, narrowest(body, gaits.runs)))
    new[FOOTPRINT_YAW] += sides * change[gait_vector.TOE_OUT]
    return own


def personal_angles(
    gaits: Gaits, traits: GaitTraits, body: Body, cycles: Floats, phase: Floats, activity: Floats
) -> Floats:
    """Return (samples, TRUNK + 1, 3) angles to add to a trunk, and the offset of a pelvis of the model's size.

    `cycles` holds each sample's fractional number among the gaits, and `activity` is 0 while it stands.
    """
    by_cycle = np.column_stack([gaits.runs, gaits.modelled, gaits.free_arms, _vigours(gaits, body)])
    at_rest = np.array([0, gaits.stands_modelled, gaits.stands_modelled, 0])
    runs, modelled, free_arms, vigours = (at_rest + activity[:, None] * (sample(by_cycle, cycles) - at_rest)).T
    weights = np.column_stack([_weights(runs, modelled), _drift(traits.drift, phase) * vigours[:, None]])
    trunks = np.concatenate([traits.own.trunk, traits.asked.trunk, gait_spaces()[0].drift])
    trunks = trunks.reshape(len(trunks), WAVES, -1)

    angles = (weights @ trunks[:, 0]).reshape(len(phase), TRUNK + 1, 3)
    walking = np.minimum(vigours / 0.7, 1)
    angles[:, COLLAR[0] : OFFSET] *= (_AT_REST + (1 - _AT_REST) * walking)[:, None, None]
    angles[:, OFFSET] *= walking[:, None]
    weights[:, :4] *= vigours[:, None]
    used = np.repeat(weights.any(axis=0)[:, None], WAVES, axis=1)  # most never run
    used[:, 0] = used[4:, _DRIFTING_WAVES:] = False
    rows, waves = used.nonzero()
    swings = np.ascontiguousarray(weights.T)[rows] * waves_at(phase).T[waves]
    angles += (swings.T @ trunks[rows, waves]).reshape(angles.shape)
    if gaits.free_arms.min() < 1 or not gaits.stands_modelled:
        angles[:, COLLAR[0] : OFFSET] *= free_arms[:, None, None]
    return angles


def _drift(table: Floats, phase: Floats) -> Floats:
    """Eased from each stride's row to the next's."""
    strides, part = np.divmod(phase / 2, 1)
    one, other = (table.take(strides.astype(int) + later, axis=0, mode="wrap") for later in (0, 1))
    return np.asarray(one + (part * part * (3 - 2 * part))[:, None] * (other - one))
