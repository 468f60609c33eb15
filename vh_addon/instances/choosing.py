"""Who gets a rig. Everyone else is an instance."""

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.clock import STEP
from ..shot.output import ACTIONS, AUTO
from ..take.holds import PICK_UP
from ..take.model import Take

_GLANCE = 5  # steps between looks through the camera


def who_gets_a_rig(take: Take) -> Flags:
    """Flag each agent that gets a rig. Carriers and speakers always do: a prop follows a hand, and a voice a mouth."""
    shot, output = take.shot, take.shot.output
    modes = np.array([group.output or output.mode for group in shot.groups])[take.groups]
    rigged = modes == ACTIONS
    carriers = [agent for agent, own in take.gestures.items() if any(gesture.skill == PICK_UP for gesture in own)]
    named = [agent for agent in (*output.promote, *map(shot.id_of, shot.heroes)) if agent is not None]
    rigged[[*(agent for agent in named if agent < len(rigged)), *carriers, *take.utterances]] = True
    rivals = np.flatnonzero((modes == AUTO) & take.shows & ~rigged)
    if take.world.scenery.view is None:
        rigged[rivals] = len(rivals) <= output.rigs
    elif len(rivals):
        sizes = _largest_sizes(take, rivals)
        best = np.argsort(-sizes, kind="stable")[: output.rigs]
        rigged[rivals[best[sizes[best] > 0]]] = True
    return np.asarray(rigged)


def _largest_sizes(take: Take, agents: Ints) -> Floats:
    view, last = take.world.scenery.view, take.step_of(take.shot.frame_range[-1])
    assert view
    heights = take.usual_heights[agents]
    largest = np.zeros(len(agents))
    for step in {*range(0, last, _GLANCE), last}:
        rows = np.flatnonzero(take.present[step, agents])
        sizes = view.sizes(step * STEP, take.positions[step, agents[rows]] + take.world.origin, heights[rows])
        largest[rows] = np.maximum(largest[rows], sizes)
    return largest
