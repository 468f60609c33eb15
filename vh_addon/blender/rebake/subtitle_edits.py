"""Carrying the animator's changes to the subtitles over to the next bake."""

from difflib import SequenceMatcher

import bpy

from ...speech.subtitles import Cue, from_srt, to_srt
from ..stored.ownership import CONTENT, SUBTITLES
from .kept_work import KeptWork


def keep_subtitle_edits(old: bpy.types.Collection | None, new: bpy.types.Collection | None, kept: KeptWork) -> None:
    """Carry the edits of one crowd's subtitles over to another's, and keep aside those that do not fit."""
    edited, fresh = (crowd.get(SUBTITLES) if crowd else None for crowd in (old, new))
    if not edited:
        return
    now = fresh.as_string() if fresh else ""
    mine, baked = edited.as_string(), edited.get(CONTENT, now)
    if mine == baked or not (fresh or CONTENT in edited):
        return
    if CONTENT not in edited and _times(mine) != _times(now):  # an earlier release made it, and more has changed
        kept.data(edited)
    elif fresh and baked == now:
        fresh.from_string(mine)
    else:
        cues, is_whole = _merged(from_srt(baked), from_srt(mine), from_srt(now))
        if fresh:
            fresh.from_string(to_srt(cues))
        if not is_whole:
            kept.data(edited)


def _times(text: str) -> list[tuple[float, float]]:
    return [(cue.start, cue.end) for cue in from_srt(text)]


def _merged(baked: list[Cue], mine: list[Cue], now: list[Cue]) -> tuple[list[Cue], bool]:
    """Move each change with its line, to wherever that is now said. Also return whether all found their lines."""
    words = SequenceMatcher(None, [cue.text for cue in baked], [cue.text for cue in now], autojunk=False)
    moved = {old + step: new + step for old, new, count in words.get_matching_blocks() for step in range(count)}
    cues, added, is_whole = dict(enumerate(now)), list[Cue](), True
    for kind, first, last, since, until in SequenceMatcher(None, baked, mine, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        is_cue_for_cue = last - first == until - since
        changes = [([first + step], [mine[since + step]]) for step in range(last - first)] if is_cue_for_cue else []
        for rows, written in changes or [([*range(first, last)], mine[since:until])]:
            if not now or not all(row in moved for row in rows):
                is_whole = False
                continue
            shift = now[moved[rows[0]]].start - baked[rows[0]].start if rows else 0
            added += [cue._replace(start=max(cue.start + shift, 0), end=cue.end + shift) for cue in written]
            for row in rows:
                del cues[moved[row]]
    return [*cues.values(), *added], is_whole
