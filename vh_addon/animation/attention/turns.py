"""An agent's part in conversations, as the other passes need it."""

from collections.abc import Collection
from dataclasses import replace

from ...behaviour.entries.skills import TALK
from ...take.attention import CHATS, SAYS, TALKS, TICK
from ...take.model import Take
from ...take.records import Gesture
from ..cast.casting import variation_of
from .keeping import with_attentions

_UNDER_WAY = 3.0  # the most seconds for which a chat has gone on when the shot opens
_CHATTING = 0.6  # of the vigour of one who is told to talk


def wordless_turns(take: Take, agent: int) -> list[tuple[float, float]]:
    """List the spans of seconds in which an agent speaks with no line."""
    return [(each.start, each.end) for each in _turns(take, agent, (CHATS, TALKS))] if agent in take.attentions else []


def with_turns(take: Take, agent: int) -> Take:
    """Return the take as the agent is posed from it: with its looks, and with `talk` gestures for just its turns."""
    if agent not in take.attentions:
        take = with_attentions(take, [agent])
    turns, own = _turns(take, agent, (CHATS, TALKS, SAYS)), take.gestures.get(agent, ())
    told, others = ([each for each in own if (each.skill == TALK.name) == is_talk] for is_talk in (True, False))
    if not take.shot.groups[take.groups[agent]].attention:  # it gestures with its lines only if it is told to
        turns = [turn for turn in turns if any(each.start < turn.end and turn.start < each.end for each in told)]
    if not (turns or told):
        return take
    gestures = {each: theirs for each, theirs in take.gestures.items() if each != agent}
    if others or turns:
        gestures[agent] = sorted([*others, *turns], key=lambda each: each.start)
    return replace(take, gestures=gestures)


def _turns(take: Take, agent: int, parts: Collection[int]) -> list[Gesture]:
    if not (spans := take.attentions[agent].spans(*parts)):
        return []
    gestures, turns = take.gestures.get(agent, ()), []
    told = [(each.start, each.end) for each in gestures if each.skill == TALK.name]
    told += [(each.start, each.end) for each in take.utterances.get(agent, ())] if SAYS in parts else []
    for start, end in spans:
        # Ticks are coarser than steps, and begin on the first frame.
        begun = [at for at, until in told if at <= start + 1e-6 < until]
        first = min((at for at in begun if at > start - TICK or not start), default=start)
        end = max((until for _, until in told if end - TICK < until <= end + 1e-6), default=end)
        if not (start or begun):
            first = -TALK.hand_over - _UNDER_WAY * variation_of(take, agent, "chat under way")
        turns.append(Gesture(TALK.name, TALK.parts, first, end, {"vigour": 1.0 if begun else _CHATTING}))
    return turns
