"""What waving, clapping, cheering and pointing share: the arms' coming up and going down, and the body's joining in."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, CHEST, HEAD, HIP, NECK
from ...maths.filters import smoothstep
from ...maths.rotations import rotate
from ..limbs import UP
from ..locomotion.footsteps import SPEED
from .arm import Arm
from .context import SkillContext
from .manner import Manner, fitted, fitted_curve
from .pose_editor import Amount, PoseEditor, vectors

_QUICKEST = 0.55  # seconds in which an arm comes right up or goes right down
_UP_ENOUGH = 0.8  # the fraction of the raising after which the beats begin
_TRAILING = 0.07  # seconds by which the other arm may follow the favoured one


def _eased(name: str, fractions: Floats) -> Floats:
    low, high = fitted_curve(name, np.arange(2.0))[:, 0]
    return np.asarray((fitted_curve(name, fractions.clip(0, 1))[:, 0] - low) / (high - low))


class Raising:
    """One performance. Pose the arms at full strength, and then `finish`."""

    def __init__(self, context: SkillContext) -> None:
        self.context, self.editor, self.manner = context, PoseEditor(context), Manner(context)
        self.arms = Arm(self.editor, 0), Arm(self.editor, 1)
        spec, haste = context.spec, Manner(context, "arms")
        # Instances play the second round for all later ones, so the arms are up by then.
        longest = min(fitted("raising_seconds")[1], spec.lead_in + context.gesture.numbers.get("cycle", 0.75))
        self._up = haste.between("ease", _QUICKEST, longest - _TRAILING)
        self.late = max(_UP_ENOUGH * self._up - spec.lead_in, 0) if spec.lead_in else 0
        longest = min(fitted("lowering_seconds")[1], spec.hand_over - self.late - _TRAILING)
        self._down = self.manner.between("lowering", 0.5 * (_QUICKEST + self._up), longest)
        self.weight = self._weight(0)
        self._upright = self.weight * smoothstep(rotate(context.poses.rotations[:, CHEST], UP)[:, 2] / 0.8)

    def _weight(self, behind: float) -> Floats:
        since: Floats = self.context.since - behind
        over: Floats = since - self.context.lasts - self.late
        return _eased("raising", since / self._up) * _eased("lowering", 1.0 - over / self._down)

    def lean(self, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        """Curve the spine of one who is not lying, by degrees."""
        self.editor.curve_spine(bend * self._upright, side * self._upright, twist * self._upright)

    def tilt_head(self, bend: Amount = 0, side: Amount = 0, twist: Amount = 0) -> None:
        share = (0.5 - 0.35 * self.context.body.stubbiness) * self._upright  # a cartoon's head would meet its arms
        for joint in (NECK, HEAD):
            self.editor.add(joint, share * bend, share * side, share * twist)

    def sway(self, size: float) -> None:
        """Nobody holds still for long: the trunk and the head drift as those of recorded clappers do."""
        degrees = size * fitted("clap_sway").mean(axis=0)
        drifts = [self.manner.wander(f"sway {n}", self.context.since / (1.1 + 0.2 * n)) for n in range(5)]
        self.lean(degrees[0] * drifts[0], degrees[1] * drifts[1], degrees[0] * drifts[4])
        self.tilt_head(0.6 * degrees[2] * drifts[2], 0.6 * degrees[3] * drifts[3], -degrees[0] * drifts[4])

    def give_at_the_knees(self, down: Amount, left: Amount = 0) -> None:
        """Move the hips of one who stands still, by leg lengths. The feet stay."""
        context, leg = self.context, self.context.body.leg_length
        tall = (context.joints[:, HIP, 2] - context.joints[:, ANKLE, 2]).max(axis=1) / leg
        stands = self.weight * smoothstep((tall - 0.8) / 0.12) * smoothstep(1 - np.abs(context.path[:, SPEED]) / 0.5)
        if stands.any():
            # A straight knee starts with a jerk unless the hips start very gently.
            shift = vectors(-0.3 * down, left, -(down + 0.2 * np.abs(left)))
            self.editor.pelvis += leg * stands[:, None] ** 2 * rotate(context.facing, shift)
            self.editor.plant()

    def finish(self, sides: list[int]) -> None:
        for side in {0, 1} - {*sides}:
            self.arms[side].stay_put()
        for side in sides:
            trails = len(sides) == 2 and side != self.manner.favoured
            weight = self._weight(self.manner.between("trailing", 0, _TRAILING)) if trails else self.weight
            self.arms[side].take_over(weight, Manner(self.context, "arms").between("bow", 0.6, 1.6))
