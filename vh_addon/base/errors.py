"""The one error that means "the input is wrong", as opposed to a fault of ours."""

import heapq
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import pairwise

FAULT, WRONG_INPUT, HAS_PROBLEMS = 1, 2, 3  # exit statuses
_MOST_LISTED = 12
_MOST_COMPARED = 200


class InputError(Exception):
    """One or more mistakes, each a line that names the file or object, the cause and the remedy."""

    def __init__(self, *mistakes: str) -> None:
        super().__init__("\n".join(mistakes))
        self.mistakes = mistakes


def require(holds: object, what: str) -> None:
    """Refuse a value of a stored file, with an error that the file's reader reports as damage."""
    if not holds:
        raise ValueError(f"{what} cannot be right")


def system_error_message(error: OSError | MemoryError) -> str:
    """Describe what is neither the input's fault nor ours, such as a full disk."""
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or use fewer agents or frames."
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    return f"{cause}. Check the disk's free space, and that the file may be written."


def status_and_message(error: BaseException) -> tuple[int, str]:
    """Return the command's exit status for an error, and what to tell the user."""
    if isinstance(error, InputError):
        return WRONG_INPUT, str(error)
    if isinstance(error, KeyboardInterrupt):
        return FAULT, "Stopped. Unfinished outputs were left as they were."
    if isinstance(error, OSError | MemoryError):
        return FAULT, f"vh: {system_error_message(error)} Unfinished outputs were left as they were."
    return FAULT, f"{''.join(traceback.format_exception(error))}This is a fault in Virtual Humans; please report it."


def _likely(word: str, names: list[str]) -> list[str]:
    """Of very many names, keep those that share most pairs of letters with the word, as a full comparison is slow."""
    if len(names) <= _MOST_COMPARED:
        return names
    pairs = set(pairwise(word))
    return heapq.nsmallest(_MOST_LISTED, names, key=lambda name: len(pairs.symmetric_difference(pairwise(name))))


def suggest(word: str, known: Iterable[str]) -> str:
    """Return the remedy for an unknown name: the nearest known one, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word := word.casefold()[:200], _likely(word, list(by_folded)), n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    names = [name[:60] for name in by_folded.values()]
    if not names:
        return "None is defined yet; add one."
    return f"Choose from: {', '.join(names[:_MOST_LISTED])}{', …' if len(names) > _MOST_LISTED else '.'}"
