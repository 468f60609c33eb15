"""Playing a character's clips."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot.clock import STEP
from ...shot.needs import GAITS
from ...take.records import CLIP_PARTS, WHOLE_BODY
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
    part=Word(
        "Play it with this part alone, or with the whole body. If left out, its motion decides",
        choices=(*CLIP_PARTS, WHOLE_BODY),
        default=None,
    ),
    on_the_spot=Switch("Stay in place, even if the clip travels or turns", default=False),
)
def play(
    crowd: Crowd,
    agents: Ints,
    clip: str,
    times: Floats,
    loop: bool,
    seconds: Floats | None,
    part: str | None,
    on_the_spot: bool,
    memo: Memo,
) -> Ints:
    """Play a clip. One that travels carries the agent, any other of the whole body halts it, and one of the upper body
    plays over its walk. `idle` works for any character. So do `walk`, `jog`, `run` and `sprint`, which set the pace,
    and lead straight on if nothing steers."""
    elapsed, chosen = memo.elapsed(agents), memo["clip"]
    if clip not in GAITS and len(new := agents[np.isnan(chosen[agents])]):
        chosen[new] = crowd.clips.choose(new, clip, memo.draw(new))
    once = _STRIDE if clip in GAITS else crowd.clips.seconds[chosen[agents].astype(int)]
    lasts = seconds if seconds is not None else np.round(times) * once + (np.inf if loop else 0)
    if part in CLIP_PARTS and clip not in GAITS:
        for number, rows in rows_by_value(chosen[agents].astype(int)):
            elapsed[rows] = crowd.gestures.perform(
                agents[rows], "play", CLIP_PARTS[part], memo, lasts=lasts[rows], detail=crowd.clips.clip(number)
            )
        return done_where(elapsed >= lasts)
    if clip not in GAITS:
        manner = loop or seconds is not None, on_the_spot, part == WHOLE_BODY
        return done_where(crowd.clips.perform(agents, chosen[agents].astype(int), memo, lasts, *manner))
    over = elapsed + STEP / 2 >= lasts
    going = agents[~over]
    crowd.orders.speed[going] = np.maximum(crowd.orders.speed[going], _LEAST_SPEEDS[clip])
    crowd.cruising.keep(going)
    crowd.cruising.set_speed(going, crowd.speed(going))
    return done_where(over)
