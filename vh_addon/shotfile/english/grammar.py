"""The grammar of a sentence. Which parts a verb takes is for `verbs.py` to say."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import lark
from lark.lexer import Lexer

from .steps import Misread
from .tokens import Token

# Where a part could belong to either of two verbs, LALR shifts, and so it goes to the nearer.
_GRAMMAR = """
sentence: clause (joint clause)*
joint: COMMA | AND | COMMA AND | THEN
clause: opener* subject? predicate
opener: (THEN | MEANWHILE | timing) COMMA?
subject: noun ((COMMA | AND | COMMA AND) noun)*
predicate: (AUX | ADVERB | helper)* VERB (part | timing | MEANWHILE)*
helper: LATER
part: PREP? (noun | amount | frame | body) | PARTICLE | ADVERB | EMOTION | QUOTE
noun: DET? NAME | PRONOUN
body: DET? (SIDE PART? | PART)
amount: NUMBER UNIT
frame: FRAME NUMBER
timing: CONJ (amount | frame | aside)
aside: subject? predicate | DET VERB
%declare NAME PRONOUN DET PART SIDE NUMBER UNIT FRAME VERB AUX PREP PARTICLE ADVERB EMOTION QUOTE
%declare CONJ THEN LATER MEANWHILE AND COMMA
"""
_WANTED = {
    "UNIT": "a unit such as 'times', 'steps' or 'seconds'",
    "NUMBER": "a number",
    "VERB": "a verb such as 'walks'",
    "NAME": "a name",
}


@dataclass
class Phrase:
    """A noun, an amount, a frame, a part or side of the body, a particle, an adverb, an emotion or a quotation."""

    kind: str
    tokens: list[Token]  # without any preposition or determiner
    preposition: str
    first: Token
    text: str


@dataclass
class TimePhrase:
    word: Token
    what: "Phrase | Clause"


@dataclass
class Clause:
    verb: Token
    subjects: list[Token] = field(default_factory=list)
    parts: list[Phrase] = field(default_factory=list)
    timings: list[TimePhrase] = field(default_factory=list)
    meanwhile: Token | None = None
    then: bool = False
    at_once: Token | None = None  # "at the same time" at its end, which ties it to the clause before


class _GivenTokens(Lexer):
    def __init__(self, _configuration: Any) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        yield from (lark.Token(token.kind, token) for token in tokens)


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sentence", parser="lalr", lexer=_GivenTokens, maybe_placeholders=False)


def parse(tokens: list[Token]) -> list[Clause]:
    try:
        tree: Any = _parser().parse(list(_with_later(tokens)))
    except lark.UnexpectedToken as error:
        wanted = next((words for kind, words in _WANTED.items() if kind in error.expected), "")
        if error.token.type == "$END":
            ending = tokens[-1]
            hint = " Put a comma after the opening clause." if tokens[0].kind == "CONJ" else ""
            raise Misread(ending.at, f"the sentence stops short after '{ending.text}'. Add {wanted}.{hint}") from error
        token: Token = error.token.value
        if token.kind in ("VERB", "AUX"):
            remedy = "Put 'and', a comma or a full stop before the second thing that happens."
        else:
            remedy = f"Write {wanted} there." if wanted else "Remove it, or start a new sentence."
        raise Misread(token.at, f"'{token.text}' does not fit here. {remedy}") from error
    clauses, then = [], False
    for child in tree.children:
        if child.data == "clause":
            clauses.append(_clause(child))
            clauses[-1].then |= then
        else:
            then = _leaves(child)[0].kind == "THEN"
    return clauses


def _with_later(tokens: list[Token]) -> Iterator[Token]:
    """Between a subject and its verb, "then" is another kind of word than between clauses."""
    has_verb = False
    for before, token in zip([None, *tokens], tokens):
        inside = before and before.kind in ("NAME", "PRONOUN", "AUX") and not has_verb
        yield token._replace(kind="LATER") if token.kind == "THEN" and inside else token
        has_verb = token.kind == "VERB" or (has_verb and token.kind not in ("AND", "COMMA", "THEN"))


def _leaves(tree: Any) -> list[Token]:
    return [tree.value] if isinstance(tree, lark.Token) else [leaf.value for leaf in tree.scan_values(bool)]


def _clause(tree: Any) -> Clause:
    predicate = next((child for child in tree.children if getattr(child, "data", "") == "predicate"), tree)
    clause = Clause(next(child.value for child in predicate.children if getattr(child, "type", "") == "VERB"))
    openers = [part for child in tree.children if getattr(child, "data", "") == "opener" for part in child.children]
    subjects = [child for child in tree.children if getattr(child, "data", "") == "subject"]
    for child in (*openers, *subjects, *predicate.children):
        kind, first = child.type if isinstance(child, lark.Token) else child.data, _leaves(child)[0]
        if kind == "subject":
            clause.subjects = [token for token in _leaves(child) if token.kind in ("NAME", "PRONOUN")]
        elif kind == "timing":
            what = child.children[1]
            clause.timings.append(TimePhrase(first, _clause(what) if what.data == "aside" else _part(what)))
        elif kind in ("part", "ADVERB"):
            clause.parts.append(_part(child))
        elif kind == "MEANWHILE" and first.at < clause.verb.at:
            clause.meanwhile = first
        elif kind == "MEANWHILE":
            clause.at_once = first
        elif kind in ("THEN", "helper"):
            clause.then = True
    return clause


def _part(tree: Any) -> Phrase:
    leaves = _leaves(tree)
    core = [token for token in leaves if token.kind not in ("PREP", "DET")]
    kinds = {"NAME": "noun", "PRONOUN": "noun", "NUMBER": "amount", "SIDE": "body", "PART": "body"}
    text = " ".join({token.at: token.text for token in leaves}.values())
    preposition = leaves[0].meaning if leaves[0].kind == "PREP" else ""
    return Phrase(kinds.get(core[0].kind, core[0].kind.lower()), core, preposition, leaves[0], text)
