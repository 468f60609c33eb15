"""Playing a character's clips."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Ints
from ...crowd.state import STEP
from ...shot.needs import GAITS
from ..parameters import Number, Switch
from ..registry import action
from ..statuses import done_where
from ..terms import Role

if TYPE_CHECKING:
    from ...crowd.crowd import Crowd
    from ..binding import Memo

_LEAST_SPEEDS = {"walk": 0.0, "jog": 2.5, "run": 3.2, "sprint": 5.0}
_STRIDE = 1.0  # seconds that one round of a gait lasts


@action(
    clip=Role("The role. Of several clips with it, each agent draws one by weight"),
    times=Number("How often", least=0, most=1e6, default=1),
    loop=Switch("Go round until something else ends it", default=False),
    seconds=Number("Go round for this long, in place of `times`", unit="s", least=0, default=None),
)
def play(crowd: Crowd, agents: Ints, clip: str, times: Floats, loop: bool, seconds: Floats | None, memo: Memo) -> Ints:
    """Play a clip where one stands or, beside an operation that walks, with the upper body. `idle` works for any
    character. So do `walk`, `jog`, `run` and `sprint`, which set the pace, and lead straight on if nothing steers."""
    elapsed, chosen, playing = memo.elapsed(agents), memo["clip"], crowd.playing
    if clip not in GAITS and len(new := agents[np.isnan(chosen[agents])]):
        chosen[new] = playing.choose(new, clip, memo.draw(new))
    once = _STRIDE if clip in GAITS else playing.seconds[chosen[agents].astype(int)]
    over = elapsed + STEP / 2 >= (seconds if seconds is not None else np.inf if loop else np.round(times) * once)
    going = agents[~over]
    if clip in GAITS:
        crowd.orders.speed[going] = np.maximum(crowd.orders.speed[going], _LEAST_SPEEDS[clip])
        crowd.cruising.keep(going)
        crowd.cruising.set_speed(going, crowd.speed(going))
    else:
        playing.order(going, chosen[going].astype(int), np.round(crowd.time - elapsed[~over], 6))
    return done_where(over)
