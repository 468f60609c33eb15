"""Text becomes sentences of tokens. The shot's own names are found here, as they may be any words."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from ...base.names import without_number
from .lexicon import BEING, COUNTS, NEGATIONS, PHRASES, SMALL_NUMBERS, TENS, VERB_FORMS, WORDS, plain
from .steps import Misread, ScriptNames

_PIECE = re.compile(
    r"""(?P<quote>"[^"]*"|[“„][^“”"]*[”“"]|«[^»]*»|(?<!\w)['‘].+?['’](?!\w))
    |(?P<number>(?<!\w)\d+(?:[.,]\d+)?(?![^\W\d_]{2})|(?<![\w.])\.\d+)
    |(?P<word>[^\W_]+(?:['’][^\W_]+|\.\d{3}\b)?|°)
    |(?P<end>[.!;]+)|(?P<comma>[,:])|(?P<gap>[\s_\-–—\ufeff\u200b]+)|(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_BEFORE_NOUN = ("DET", "PREP")
_CONNECTIVES = ("AND", "COMMA", "THEN", "MEANWHILE", "CONJ")
_Reading = tuple[list[tuple[str, str]], int]  # the kinds and meanings of what starts here, and the pieces it takes


class Piece(NamedTuple):
    kind: str
    text: str
    at: int


class Token(NamedTuple):
    kind: str
    meaning: str
    text: str  # as written
    at: int


def split_sentences(text: str) -> Iterator[list[Piece]]:
    pieces = [Piece(found.lastgroup or "", found[0], found.start()) for found in _PIECE.finditer(text)]
    pieces, sentence = [piece for piece in pieces if piece.kind != "gap"], list[Piece]()
    for piece, following in zip(pieces, [*pieces[1:], None]):
        sentence += [piece] * (piece.kind != "end")
        # A quotation with its own full stop ends the sentence, unless that plainly goes on.
        closes = piece.kind == "quote" and piece.text[-2:-1] in ".!?…" and not _goes_on(following)
        if (piece.kind == "end" or closes or not following) and sentence:
            yield sentence
            sentence = []


def _goes_on(piece: Piece | None) -> bool:
    kind = WORDS.get(plain(piece.text), ("",))[0] if piece else ""
    return bool(piece and (piece.kind == "comma" or kind in ("AND", "PREP") or plain(piece.text) in ("while", "as")))


def _key(name: str) -> tuple[str, ...]:
    return tuple(plain(found[0]) for found in _PIECE.finditer(name) if found.lastgroup in ("word", "number"))


class Tokeniser:
    def __init__(self, names: ScriptNames) -> None:
        self._names = names
        every = [*names.clips, *names.skills, *names.places, *names.kinds, *names.objects, *names.groups]
        # Blender numbers the names in a copy of a scene, as in Gate.001, and the script stays as it was.
        bare = [(_key(without_number(name)), name) for name in every]
        shared = Counter(key for key, _ in bare)
        self._by_words = {key: name for key, name in bare if key and shared[key] == 1}
        self._by_words |= {_key(name): name for name in every if _key(name)}
        self._longest = max(map(len, self._by_words), default=0)

    def tokens(self, pieces: list[Piece]) -> list[Token]:
        words, tokens = [plain(piece.text) for piece in pieces], list[Token]()
        number = 0
        while number < len(pieces):
            meanings, length = self._read(pieces, words, number, tokens)
            text = " ".join(piece.text for piece in pieces[number : number + length])
            tokens += [Token(kind, meaning, text, pieces[number].at) for kind, meaning in meanings]
            number += length
        return _tidy(tokens)

    def _read(self, pieces: list[Piece], words: list[str], number: int, before: list[Token]) -> _Reading:
        piece, word, rest = pieces[number], words[number], tuple(words[number:])
        last = before[-1].kind if before else ""
        if piece.kind == "quote":
            return [("QUOTE", " ".join(piece.text[1:-1].replace("’", "'").split()))], 1
        if piece.kind == "comma":
            return [("COMMA", ",")], 1
        if piece.kind == "other":
            closing = "Close the quotation." if piece.text in "\"“”'‘’«»„" else "Remove it, or put it in a quotation."
            raise Misread(piece.at, f"cannot read '{piece.text}'. {closing}")
        wants_verb = _wants_verb(before)
        name, length = self._name_at(rest)
        is_word = word in WORDS or word in VERB_FORMS or piece.kind == "number"
        is_plain = length > 1 or not is_word or last in _BEFORE_NOUN
        if name and (is_plain or self._is_subject(name, rest, last, wants_verb)):
            return [("NAME", name)], length
        for phrase, meaning in PHRASES.items():
            if rest[: len(phrase)] == phrase:
                return [meaning], len(phrase)
        if counted := _number(pieces[number], rest):
            return [("NUMBER", f"{counted[0]:g}")], counted[1]
        if word in COUNTS and not (word == "once" and (not before or last in _CONNECTIVES)):
            return [("NUMBER", str(COUNTS[word])), ("UNIT", "times")], 1
        if meant := self._ambiguous(word, rest[1:], last, wants_verb):
            return [meant], 1
        return self._unknown(pieces, words, number, last)

    def _name_at(self, words: tuple[str, ...]) -> tuple[str | None, int]:
        for length in range(min(self._longest, len(words)), 0, -1):
            if words[:length] in self._by_words:
                return self._by_words[words[:length]], length
        return None, 0

    def _is_subject(self, name: str, rest: tuple[str, ...], last: str, wants_verb: bool) -> bool:
        """Whether a name that is also a word, such as Will or Pat, is the name here."""
        following = rest[1] if len(rest) > 1 else ""
        if name not in self._names.groups:
            return last == "VERB" and rest[0] not in WORDS
        starts = not last or last in _CONNECTIVES
        return (starts and (following in VERB_FORMS or following in ("will", "and", *BEING))) or not wants_verb

    def _ambiguous(self, word: str, rest: tuple[str, ...], last: str, wants_verb: bool) -> tuple[str, str] | None:
        following = rest[0] if rest else ""
        kind_next = WORDS.get(following, ("",))[0]
        if word == "once":
            return "CONJ", "when"
        if word in ("a", "an") and kind_next == "UNIT":
            return "NUMBER", "1"
        if word == "her":
            noun = self._name_at(rest)[0] or kind_next in ("PART", "SIDE") or following in ("walk", "run")
            unknown = following.isalpha() and not (kind_next or following in VERB_FORMS or following in COUNTS)
            return ("DET", "the") if noun or (unknown and not _number(Piece("", "", 0), rest)) else ("PRONOUN", "her")
        if word.endswith("'s") and self._name_at((word[:-2],))[0]:
            return "DET", "the"
        if word in BEING:
            helps = following in VERB_FORMS or following in BEING or kind_next in ("THEN", "ADVERB")
            return ("AUX", "will") if helps and not (following == "close" and rest[1:2] == ("to",)) else ("VERB", "be")
        if word == "going" and following == "to" and len(rest) > 1 and rest[1] in VERB_FORMS and last == "AUX":
            return "GOING", ""
        if word in ("does", "do", "did") and following not in VERB_FORMS and following not in NEGATIONS:
            return "VERB", "perform"
        if word in VERB_FORMS and (word not in WORDS or (wants_verb and last not in ("NUMBER", "DET", "SIDE"))):
            return "VERB", VERB_FORMS[word]
        return WORDS.get(word)

    def _unknown(self, pieces: list[Piece], words: list[str], number: int, last: str) -> _Reading:
        piece, word, names = pieces[number], words[number], self._names
        if word in NEGATIONS:
            raise Misread(piece.at, f"cannot read '{piece.text}'. Say only what happens; to do nothing, write 'waits'.")
        length = 1
        while number + length < len(words) and pieces[number + length].kind == "word":
            if (following := words[number + length]) in WORDS or following in VERB_FORMS or following in COUNTS:
                break
            length += 1
        phrase = " ".join(each.text for each in pieces[number : number + length])
        spelt = {" ".join(key): name for key, name in self._by_words.items()}
        if last in _BEFORE_NOUN and names.has_scene and not get_close_matches(phrase.casefold(), spelt, 1, 0.8):
            self._by_words[tuple(words[number : number + length])] = phrase
            self._longest = max(self._longest, length)
            names.from_scene[phrase] = piece.at
            return [("NAME", phrase)], length
        if last in _BEFORE_NOUN:
            close = get_close_matches(phrase.casefold(), [*spelt, *(w for w in WORDS if WORDS[w][0] == "PART")], 1)
            cause = f"nothing in the shot is named '{phrase[:60]}'"
            known = [*names.places, *names.objects, *names.groups]
            remedy = f"Add it to `places` or `objects`, or use one of: {', '.join(known[:12])}."
        else:
            close = get_close_matches(word[:60], [*spelt, *VERB_FORMS, *WORDS, *SMALL_NUMBERS, *COUNTS], 1, 0.72)
            cause = f"cannot read '{piece.text[:60]}'"
            remedy = "Remove it, or see `vh script --words`."
        remedy = f"Did you mean '{spelt.get(close[0], close[0])}'?" if close else remedy
        raise Misread(piece.at, f"{cause}. {remedy}")


def _wants_verb(before: list[Token]) -> bool:
    """Whether the clause so far has no verb."""
    for token in reversed(before):
        if token.kind == "VERB" or token.kind in _CONNECTIVES:
            return token.kind != "VERB"
    return True


def _number(piece: Piece, words: tuple[str, ...]) -> tuple[float, int] | None:
    if piece.kind == "number":
        if "," in piece.text:
            raise Misread(piece.at, f"'{piece.text}' has a comma. Write decimals with a point, as in 1.5.")
        return float(piece.text[:30]), 1
    if words[:2] in (("half", "a"), ("half", "an")):
        return 0.5, 2
    if words[:2] == ("a", "few"):
        return 3, 2
    value, used = 0.0, 0
    if words[1:2] == ("hundred",) and (words[0] == "a" or words[0] in SMALL_NUMBERS):
        value, used = 100 * SMALL_NUMBERS.get(words[0], 1), 2
        used += words[2:3] == ("and",) and len(words) > 3 and (words[3] in TENS or words[3] in SMALL_NUMBERS)
    for table in (TENS, SMALL_NUMBERS):
        if used < len(words) and words[used] in table:
            value, used = value + table[words[used]], used + 1
    if used and words[used : used + 3] == ("and", "a", "half"):
        value, used = value + 0.5, used + 3
    return (value, used) if used else None


def _tidy(tokens: list[Token]) -> list[Token]:
    """Drop what only punctuates: a comma before a quotation or a last clause of timing, and "going to"."""
    kinds, kept = [token.kind for token in tokens], []
    for number, token in enumerate(tokens):
        after = kinds[number + 1 :]
        trailing = after[:1] == ["CONJ"] and "COMMA" not in after and "VERB" in kinds[:number]
        if token.kind == "COMMA" and (after[:1] in (["QUOTE"], []) or trailing):
            continue
        if "GOING" not in kinds[max(number - 1, 0) : number + 1]:
            kept.append(token)
    return kept
