"""Whom and what the names and pronouns of a text stand for."""

from .lexicon import USUAL_PRONOUNS
from .steps import Misread, ScriptNames
from .tokens import Token

_SINGULAR = {"she": "she", "her": "she", "he": "he", "him": "he"}
EACH_OTHER = "each other"


def _usual(name: str) -> str:
    return next((USUAL_PRONOUNS[word] for word in name.casefold().split() if word in USUAL_PRONOUNS), "")


class Mentions:
    """A pronoun stands for the latest person whom it fits, and then stays theirs."""

    def __init__(self, names: ScriptNames, owner: str | None) -> None:
        self._names = names
        self.subject: tuple[str, ...] = (owner,) if owner else ()
        self._people: list[str] = list(self.subject)  # the likeliest last
        self._plural: tuple[str, ...] = self.subject if owner and names.groups[owner] > 1 else ()
        self._things: list[str] = []
        self._called: dict[str, str] = {}

    def subjects(self, tokens: list[Token], verb: Token) -> tuple[str, ...]:
        if not tokens:
            if not self.subject:
                raise Misread(verb.at, f"nobody is named who {verb.text}. Start with a name: {self._choices()}.")
            return self.subject
        found = tuple(dict.fromkeys(name for token in tokens for name in self._people_of(token, ())))
        for token in tokens:
            if token.kind == "NAME" and token.meaning not in self._names.groups:
                raise Misread(token.at, f"'{token.text}' is not a group, so it cannot act. Use {self._choices()}.")
        self._people += found
        if len(found) > 1 or self._names.groups[found[0]] > 1:
            self._plural = found
        return found

    def target(self, token: Token, subject: tuple[str, ...]) -> str:
        if token.meaning in ("it", "there") and token.kind == "PRONOUN":
            if not self._things:
                raise Misread(token.at, f"'{token.text}' refers to nothing yet. Name the place or the object.")
            return self._things[-1]
        if token.kind == "PRONOUN" and token.meaning == EACH_OTHER:
            return EACH_OTHER
        if token.kind == "PRONOUN" and token.meaning == "everyone":
            return "people"
        name, *others = self._people_of(token, subject)
        if others:
            raise Misread(token.at, f"'{token.text}' stands for several groups. Name one of them.")
        if name not in self._names.groups:
            self._things.append(name)
        elif self._names.groups[name] > 1:
            self._plural = (name,)
        else:
            self._people.insert(max(len(self._people) - len(subject), 0), name)
        return name

    def _people_of(self, token: Token, other_than: tuple[str, ...]) -> tuple[str, ...]:
        if token.kind == "NAME":
            return (token.meaning,)
        if token.meaning == "everyone":
            return tuple(self._names.groups)
        latest = [name for name in dict.fromkeys(reversed(self._people)) if name not in other_than]
        if pronoun := _SINGULAR.get(token.meaning):
            # A name's usual pronoun only breaks ties: anyone can be called by either.
            for name in sorted(latest, key=lambda name: self._called.get(name, _usual(name) or pronoun) != pronoun):
                if self._names.groups[name] == 1 and self._called.setdefault(name, pronoun) == pronoun:
                    return (name,)
        elif token.meaning in ("they", "them") and (self._plural or latest):
            plural = tuple(name for name in self._plural if name not in other_than)
            if found := plural or tuple(reversed(latest[:2])):
                return found
        raise Misread(token.at, f"'{token.text}' refers to nobody yet. Use a name: {self._choices()}.")

    def _choices(self) -> str:
        return ", ".join(list(self._names.groups)[:8])
