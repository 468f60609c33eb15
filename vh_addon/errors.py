"""The one error that means "the input is wrong", as opposed to a fault of ours."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 12


class InputError(Exception):
    """One or more mistakes, each a line that names the file or object, the cause and the remedy."""

    def __init__(self, *mistakes: str) -> None:
        super().__init__("\n".join(mistakes))
        self.mistakes = mistakes


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold()[:200], by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "None is defined yet; add one."
    return f"Choose from: {', '.join(names[:_MOST_LISTED])}{', …' if len(names) > _MOST_LISTED else '.'}"
