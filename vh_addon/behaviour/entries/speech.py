"""Speaking, and showing emotion."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ..parameters import Number, Target, Word
from ..registry import action
from ..speech_parameters import Prose, SoundFile, Voice
from ..statuses import done_where, every

_VOICE = Voice("The voice; else one that suits the speaker", default=None)


def _speak(crowd: Crowd, agents: Ints, lines: Ints, memo: Memo) -> Ints:
    elapsed = memo.elapsed(agents)
    over = elapsed >= crowd.speech.seconds[lines]
    crowd.speech.say(agents[~over], lines[~over], np.round(crowd.time - elapsed[~over], 6))
    return done_where(over)


@action(text=Prose("The words"), voice=_VOICE, file=SoundFile("A recording of them", default=None))
def say(crowd: Crowd, agents: Ints, text: str, voice: str | None, file: str | None, memo: Memo) -> Ints:
    """Speak, with subtitles and lip sync. It lasts as long as the words or the recording, whatever the voice."""
    return _speak(crowd, agents, np.full(len(agents), crowd.speech.number(text, voice, file)), memo)


@action(target=Target("An object, or a kind for the nearest of it", or_place=False), voice=_VOICE)
def describe(crowd: Crowd, agents: Ints, target: Who, voice: str | None, memo: Memo) -> Ints:
    """Say an object's `title` and `description`. Fails with `nothing to describe`."""
    chosen = memo["line"]
    if len(new := agents[np.isnan(chosen[agents])]):
        if named := crowd.objects.named(target.name):
            chosen[new] = crowd.speech.number(named.spoken, voice)
        else:
            bodies = crowd.locate(new, target).body
            for body in np.unique(bodies[bodies >= crowd.count]).tolist():
                if (thing := crowd.objects.things[body - crowd.count]).description:
                    chosen[new[bodies == body]] = crowd.speech.number(thing.spoken, voice)
    statuses, lost = every(agents, RUNNING), np.isnan(chosen[agents])
    if lost.any():
        statuses[lost] = crowd.fail(agents[lost], "nothing to describe")
    statuses[~lost] = _speak(crowd, agents[~lost], chosen[agents[~lost]].astype(int), memo)
    return statuses


@action(
    emotion=Word("What the face shows", choices=Crowd.EMOTIONS),
    amount=Number("How strongly", least=0, most=1, default=1),
    seconds=Number("For how long", unit="s", least=0, default=2),
)
def express(crowd: Crowd, agents: Ints, emotion: str, amount: Floats, seconds: Floats, memo: Memo) -> Ints:
    """Show an emotion on the face, which then relaxes. Use `together` or `race` to walk or speak meanwhile."""
    over = memo.elapsed(agents) + STEP / 2 >= seconds
    crowd.speech.express(agents[~over], emotion, amount[~over])
    return done_where(over)
