"""What a motion library covers and lacks, as lines of text."""

from collections import Counter
from pathlib import Path

from ..animation.matching.coverage import Coverage, coverage
from ..base.plurals import counted
from ..formats.captures.library import MotionLibrary, Skipped

_TURNS = {"standing": "turns on the spot", "walking": "turns, walking", "running": "turns, running"}
_ANGLES = (45, 90, 135, 180)


def describe_library(folder: Path, library: MotionLibrary) -> list[str]:
    """Return the lines that `vh inspect` prints for a folder."""
    covered, skeletons = coverage(library.captures), Counter(take.skeleton for take in library.takes)
    seconds = {capture.name: (len(capture.hips) - 1) / capture.rate for capture in library.captures}
    width = max(map(len, seconds))
    timed = {name: f"{name:<{width}}  {length:6.2f} s" for name, length in seconds.items()}
    sections = {
        "Skeletons": [f"{counted(count, 'take'):>11}  {each.words}" for each, count in skeletons.most_common()],
        "Covers": [f"{kind:<19}{what}" for kind, what in _covers(covered)],
        "Lacks, so the built-in model or warping fills in": _lacks(covered),
        "Takes that it moves with": [timed[name] for name in seconds if name not in covered.left_out],
        "Takes that are only for `play`": [f"{timed[name]}  {why}" for name, why in covered.left_out.items()],
        "Skipped": [_skipped(folder, each) for each in library.skipped],
    }
    totals = counted(len(seconds), "take"), f"{sum(seconds.values()) / 60:.1f} min", counted(len(skeletons), "skeleton")
    lines = [f"{folder}: motion library, {', '.join(totals)}"]
    for title, rows in sections.items():
        lines += ["", title, *(f"  {row}" for row in rows or ["none"])]
    return lines


def _covers(covered: Coverage) -> list[tuple[str, str]]:
    rows = []
    for kind, seconds in covered.seconds.items():
        speeds = " to ".join(dict.fromkeys(f"{speed:.2f}" for speed in covered.speeds.get(kind, ())))
        if kind not in covered.lacks:
            rows.append((kind, f"{seconds:.0f} s" + (f", {speeds} m/s" if speeds else "")))
    rows += [(kind, str(count)) for kind, count in (("starts", covered.starts), ("stops", covered.stops)) if count]
    for gait, title in _TURNS.items():
        counts = {angle: [covered.turns.get((side, angle, gait), 0) for side in ("left", "right")] for angle in _ANGLES}
        if turns := [
            f"{angle}°: {left} left, {right} right" for angle, (left, right) in counts.items() if left + right
        ]:
            rows.append((title, ";  ".join(turns)))
    return rows


def _lacks(covered: Coverage) -> list[str]:
    """A turn to one side is mirrored for the other, so only a missing angle is a gap."""
    rows = list(covered.lacks)
    for gait, title in _TURNS.items():
        has = {angle for _, angle, own in covered.turns if own == gait}
        is_said = gait in covered.lacks or (title if gait == "standing" else "turns while moving") in covered.lacks
        if not is_said and (missing := [f"{angle}°" for angle in _ANGLES if angle not in has]):
            rows.append(f"{title}: {', '.join(missing)}")
    return rows


def _skipped(folder: Path, skipped: Skipped) -> str:
    return (
        skipped.file.relative_to(folder).as_posix() + f"#{skipped.action}" * bool(skipped.action) + f": {skipped.cause}"
    )
