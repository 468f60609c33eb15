"""Groups and replays whose time does not fall within the shot, so that nobody of them is ever seen."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.errors import InputError
from ...shot.clock import STEP
from ...shot.model import Group, Shot
from ...shot.replays import Replay, Trail
from ...world.geometry.replay_paths import follow


def no_shows(shot: Shot) -> Iterator[str]:
    """Yield a sentence for each such group or fleet. They stop nothing, as a shot may be shortened for a test."""
    sooner = {note.agent.group for note in shot.notes if note.delay < 0 or note.pace > 1}
    groups = [group for group in shot.groups if group.count and group.name not in sooner]
    yield from filter(None, (_why_absent(shot, group) for group in groups))
    fleets: defaultdict[str, list[Replay]] = defaultdict(list)
    for thing in shot.things:
        if thing.replay:
            fleets[thing.name].append(thing.replay)
    for name, replays in fleets.items():
        whole = replace(replays[0], trails=tuple(each.trails[0] for each in replays))
        if cause := _missed_recording(shot, whole, 0):
            yield f"{whole.origin}: no vehicle of '{name}' appears, as {cause}"


def refuse_an_empty_replay(shot: Shot) -> None:
    """Raise an InputError if the shot has only replays, and nobody of them is ever seen."""
    causes = [_why_absent(shot, group) if group.replay else "" for group in shot.groups if group.count]
    if causes and all(causes):
        raise InputError(*causes)


def _why_absent(shot: Shot, group: Group) -> str:
    if group.start > shot.seconds + 1e-9:
        return (
            f"{group.origin}: nobody of '{group.name}' appears, as its `start` is {group.start:g} s and the shot lasts "
            f"{shot.seconds:.3g} s. Lower `start`, which counts seconds and not frames, or lengthen the shot."
        )
    if group.replay and (cause := _missed_recording(shot, group.replay, group.start)):
        return f"{group.replay.origin}: nobody of '{group.name}' appears, as {cause}"
    return ""


def _missed_recording(shot: Shot, replay: Replay, delay: float) -> str:
    first, rate = shot.frame_range.start if replay.first is None else replay.first, replay.fps or shot.frame_rate
    low, high = first - delay * rate, first + (shot.seconds - delay) * rate
    times = np.arange(max(round(shot.seconds / STEP), 1) + 1) * STEP - delay

    def is_seen(trail: Trail) -> bool:
        if trail.frames[0] > high or trail.frames[-1] < low:
            return False
        return bool(follow(replay, trail, times, shot.frame_range.start, shot.frame_rate).present.any())

    if any(map(is_seen, replay.trails)):
        return ""
    start, end = min(trail.frames[0] for trail in replay.trails), max(trail.frames[-1] for trail in replay.trails)
    how = "starts after the shot ends" if start > high else "ends before the shot starts" if end < low else "has a gap"
    return (
        f"the recording {how}. What is replayed of {replay.file.name} runs from {start:.15g} to {end:.15g}, "
        f"and the shot shows {low:.15g} to {round(high, 2):.15g}. Write `first: {start:.15g}` under `replay`."
    )
