"""The schema of takes, locks and notes."""

from ..readers.notes import LOCK_KEYS, NOTE_KEYS
from .fragments import FLAG, POINT, TEXT, Described, Schema, either, list_of, number, one_or_more, record, ref

_AGENT = either(TEXT, number("count", whole=True))
_LOCK: Described = {
    "groups": (one_or_more(TEXT), "Groups that replay the take."),
    "agents": (one_or_more(_AGENT), "Single agents that replay the take."),
    "before": (number("frame", whole=True), "Everyone replays the take until this frame."),
}
TAKES: Described = {
    "take": (TEXT, "A kept take's name, or a .vhtake file. With no `lock` or `retake`, it is baked as it is."),
    "lock": (either(one_or_more(_AGENT), record(LOCK_KEYS, _LOCK)), "Who replays the take: groups, agents, or `all`."),
    "retake": (one_or_more(_AGENT), "The groups and agents to simulate again. All others are locked."),
    "notes": (list_of(ref("note")), "Changes to single agents, which leave everyone else as they are."),
}


def note_schema(clips: Schema) -> Schema:
    described: Described = {
        "agent": (_AGENT, "Its id, or its group's name and its number there, as in `visitors 3`."),
        "remove": (FLAG, "Leave it out."),
        "move": (either(list_of(number("coordinate"), 2), POINT), "Metres by which to shift its whole path."),
        "delay": (number("key frame"), "Frames by which it is later; earlier if below 0."),
        "pace": (number("pace"), "How many times as fast it goes."),
        "path": (either(TEXT, list_of(POINT)), "A line that it walks instead: a place, or points."),
        "character": (TEXT, "Who plays it."),
        "clips": (clips, "Clips in place of its character's, for the roles that are named."),
        "look_at": (either(_AGENT, POINT), "A place, object, group, agent or point, or `camera`."),
        "frames": (list_of(number("frame", whole=True), 2), "When it looks; throughout, if left out."),
        "hero": (FLAG, "Hand its rig over to the animator. No later bake changes it."),
    }
    return record(NOTE_KEYS, described, ["agent"])
