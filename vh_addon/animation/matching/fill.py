"""The built-in model in the gaps between captures. It sets off anew for each, so as to arrive in step."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, Poses, joint_positions
from ...maths.filters import sample, smooth
from ...maths.rotations import Z, from_axis_angle, rotate
from ...shot.clock import LOOK_AHEAD, STEP
from ..context import PoseContext
from ..locomotion.foot_placement import YAW
from ..locomotion.gait import LEAD_IN
from .bearing import in_style
from .database import Database, rhythm_of
from .leeway import spoken_for

Model = Callable[[Floats, Floats, float], Poses]  # for a root trajectory, the shoulders' yaws on each frame, and a rate

_STANDS = 0.2  # legs within which the feet stay
_STRIDE = 1.1  # seconds for a person


class Fill:
    """Rows are of `times`, in seconds into the trajectory. Those before the first frame hold its pose."""

    def __init__(
        self, context: PoseContext, database: Database, model: Model, times: Floats, shoulders: Floats, rate: float
    ) -> None:
        self._context, self._database, self._model = context, database, model
        self._times, self._shoulders, self._rate = times, shoulders, rate
        self.first_row = int(np.searchsorted(times, LEAD_IN - 1e-6))
        # How far it takes on the bearing of a stylised library.
        self.styled = np.zeros(len(times))
        if database.is_stylised:
            self.styled = smooth(1.0 - spoken_for(context, times - LEAD_IN + context.times[0]), 0.5 * rate)

    def _plain(self, origin: int, stop: int) -> Poses:
        """From the row `origin`, for one who set off LEAD_IN seconds before it."""
        trajectory, since = self._context.trajectory, (origin - self.first_row) / self._rate
        steps = np.arange(since / STEP, min((self._times[stop - 1] + LOOK_AHEAD) / STEP, len(trajectory)))
        return self._model(sample(trajectory, steps), self._shoulders[origin:stop], self._rate)

    def poses(self, origin: int, rows: slice) -> Poses:
        """Return these rows of the motion that begins at the row `origin`."""
        poses = self._plain(origin, rows.stop)
        if self._database.is_stylised:
            poses = in_style(self._database, poses, self.styled[origin : rows.stop], self._rate)
        chosen = np.maximum(np.arange(rows.start, rows.stop) - origin, 0)
        return Poses(poses.pelvis[chosen], poses.rotations[chosen])

    def origin_for(self, rows: slice, ankles: Floats, haste: float) -> int:
        """Return the origin from which the model's feet come nearest to these rows' (rows, 2, 3) `ankles`."""

        @cache
        def apart(origin: int) -> float:
            own = joint_positions(self._context.body.joints, self._plain(origin, rows.stop))[-len(ankles) :, ANKLE]
            return float(np.square(own - ankles)[..., :2].sum())

        if np.ptp(ankles, axis=0).max() < _STANDS * self._context.body.leg_length:
            return max(rows.start, self.first_row)
        stride = _STRIDE / haste * self._rate
        best = rows.start - round(stride / 2)
        for step in (round(stride / 3), round(stride / 9)):
            best = min((max(min(best + way * step, rows.start), self.first_row) for way in (0, -1, 1)), key=apart)
        return best

    def rhythms(self, poses: Poses, rows: slice, haste: float) -> Floats:
        """Return where in their stride these rows' poses are, as the database measures it."""
        yaws = sample(self._context.trajectory[:, YAW], self._times[rows] / STEP)
        ankles = joint_positions(self._context.body.joints, poses)[:, ANKLE] * haste**2
        return rhythm_of(rotate(from_axis_angle(Z, -yaws)[:, None], ankles), self._rate / haste)
