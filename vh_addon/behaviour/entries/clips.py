"""Playing a character's clips."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot.clock import STEP
from ...shot.needs import GAITS
from ...take.records import CLIP_PARTS
from ..parameters import Number, Switch, Word
from ..partition import rows_by_value
from ..registry import action
from ..statuses import done_where
from ..word_parameters import ClipRole

_LEAST_SPEEDS = {"walk": 0.0, "jog": 2.5, "run": 3.2, "sprint": 5.0}
_STRIDE = 1.0  # seconds that one round of a gait lasts


@action(
    clip=ClipRole("The role. Of several clips with it, each agent draws one by weight"),
    times=Number("How often", least=0, most=1e6, default=1),
    loop=Switch("Go round until something else ends it", default=False),
    seconds=Number("Go round for this long, in place of `times`", unit="s", least=0, default=None),
    part=Word("Play it as a skill of this part alone", choices=tuple(CLIP_PARTS), default=None),
)
def play(
    crowd: Crowd,
    agents: Ints,
    clip: str,
    times: Floats,
    loop: bool,
    seconds: Floats | None,
    part: str | None,
    memo: Memo,
) -> Ints:
    """Play a clip where one stands or, beside an operation that walks, with the upper body. `idle` works for any
    character. So do `walk`, `jog`, `run` and `sprint`, which set the pace, and lead straight on if nothing steers."""
    elapsed, chosen = memo.elapsed(agents), memo["clip"]
    if clip not in GAITS and len(new := agents[np.isnan(chosen[agents])]):
        chosen[new] = crowd.clips.choose(new, clip, memo.draw(new))
    once = _STRIDE if clip in GAITS else crowd.clips.seconds[chosen[agents].astype(int)]
    lasts = seconds if seconds is not None else np.round(times) * once + (np.inf if loop else 0)
    if part and clip not in GAITS:
        for number, rows in rows_by_value(chosen[agents].astype(int)):
            elapsed[rows] = crowd.gestures.perform(
                agents[rows], "play", CLIP_PARTS[part], memo, lasts=lasts[rows], detail=crowd.clips.clip(number)
            )
        return done_where(elapsed >= lasts)
    over = elapsed + STEP / 2 >= lasts
    going = agents[~over]
    if clip in GAITS:
        crowd.orders.speed[going] = np.maximum(crowd.orders.speed[going], _LEAST_SPEEDS[clip])
        crowd.cruising.keep(going)
        crowd.cruising.set_speed(going, crowd.speed(going))
    else:
        crowd.clips.play(going, chosen[going].astype(int), np.round(crowd.time - elapsed[~over], 6))
    return done_where(over)
