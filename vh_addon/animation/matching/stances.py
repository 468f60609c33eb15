"""When each foot of a played motion is down, and on which spot. Rates are samples to a person's second."""

import numpy as np

from ...base.arrays import Flags, Floats
from ..clips.root_motion import spans_of

STEP_SECONDS, STEP_HEIGHT = 0.4, 0.05  # of a step that no take has; the height is in legs
_BRIEFEST_SWING, _BRIEFEST_STANCE, _BOTH_DOWN = 0.15, 0.05, 0.035  # seconds
_LONGEST_GAP = 0.14  # seconds on neither foot, in a walk
_CENTRED_OVER = 0.75  # seconds
_OUT_OF_PLACE, _TWIST = 0.13, 0.16  # legs; the second counts as much as a radian


def steadied(contacts: Flags, walks: Flags, rate: float) -> Flags:
    """Return (samples, 2) contacts without the flickers that cuts leave, and with one foot down while it `walks`."""
    down = contacts.copy()
    for own in down.T:
        for is_down, briefest in ((False, _BRIEFEST_SWING), (True, _BRIEFEST_STANCE)):
            for start, stop in spans_of(own == is_down).tolist():
                if stop - start < briefest * rate:
                    own[start:stop] = not is_down
    overlap = max(round(_BOTH_DOWN * rate), 1)
    for side in range(2):
        own, other = down[:, side], down[:, 1 - side]
        for lifts, lands in spans_of(~own).tolist():
            if lifts and walks[lifts] and not other[max(lifts - 2 * overlap, 0) : lifts + 1].all():
                since = max(lifts - 2 * overlap, 0)
                if (
                    landing := since + int(other[since:lands].argmax())
                ) > since and landing < lifts + _LONGEST_GAP * rate:
                    middle = (lifts + landing) // 2
                    own[lifts : middle + overlap], other[max(middle - overlap, 0) : landing] = True, True
    return down


def stances_of(down: Flags, side: int, spots: Floats, leg: float, rate: float) -> tuple[Floats, Flags]:
    """Return rows of a foot's start, stop and (x, y, yaw), and where it takes an added step to keep up with `spots`.

    Those steps are taken out of `down`.
    """
    stances, shuffling = [], np.zeros(len(down), np.bool_)
    step, window = round(STEP_SECONDS * rate), round(_CENTRED_OVER * rate)
    for start, stop in spans_of(down[:, side]).tolist():
        while True:
            spot, early, late = spots[start : min(stop, start + window)].mean(axis=0), start + step, stop - 2 * step
            if late <= early:
                break
            off = spots[early + step // 2 : late + step // 2] - spot
            is_left = np.hypot(off[:, 0], off[:, 1]) / leg + _TWIST * np.abs(off[:, 2]) > _OUT_OF_PLACE
            lifted = np.cumsum(~down[early - 2 : late + step + 2, 1 - side])
            due = is_left & (lifted[step + 4 :] == lifted[: -step - 4])
            if not due.any():
                break
            lifts = early + int(due.argmax())
            stances.append((start, lifts, *spot))
            start, down[lifts : lifts + step, side], shuffling[lifts : lifts + step] = lifts + step, False, True
        stances.append((start, stop, *spot))
    return np.array(stances or [(0, 1, *spots[0])]), shuffling
