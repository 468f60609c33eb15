"""What each pass that poses a humanoid is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..base.arrays import Floats
from ..character.skeleton import Body
from ..take.model import Take
from ..take.records import Gesture, Play
from ..world.geometry.ground import Ground
from .cast.assets import Humanoid
from .cast.casting import AgentCasting, variation_of


@dataclass(frozen=True, eq=False)
class PoseContext:
    """One stay of one agent. Poses are for `body`, in the world's axes and from its origin."""

    take: Take
    agent: int
    casting: AgentCasting
    asset: Humanoid
    trajectory: Floats  # from `root_trajectory`: the first of `times` is LEAD_IN seconds into it
    path: Floats  # its row for each frame
    times: Floats  # each frame's seconds into the shot, which can be below 0

    @cached_property
    def body(self) -> Body:
        """The character's, at the agent's size."""
        return self.asset.rig.body.scaled(self.casting.style.scale)

    @property
    def ground(self) -> Ground:
        return self.take.world.ground

    @property
    def fps(self) -> float:
        return self.take.shot.frame_rate

    @property
    def gestures(self) -> Sequence[Gesture]:
        return self.take.gestures.get(self.agent, ())

    @property
    def plays(self) -> Sequence[Play]:
        return self.take.plays.get(self.agent, ())

    def variation(self, purpose: str) -> float:
        """Return the agent's own random number in [0, 1) for a purpose."""
        return variation_of(self.take, self.agent, purpose)
