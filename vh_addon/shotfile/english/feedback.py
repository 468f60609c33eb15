"""Telling the user how a script was understood, and where in it a mistake is."""

from collections.abc import Iterable, Iterator, Mapping
from textwrap import wrap

from yaml import MappingNode, Node

from ..writing import as_text
from .steps import Document, Step

_CONTEXT = 24  # characters on each side


def excerpt(text: str, at: int) -> str:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    before, after = " ".join(f"{text[max(at - _CONTEXT, 0) : at]}▸".split()), " ".join(text[at : at + _CONTEXT].split())
    where = f"line {line}, column {column}" if "\n" in text.strip() else f"column {column}"
    return f'script {where}, "{"…" * (at > _CONTEXT)}{before}{after}{"…" * (len(text.rstrip()) > at + _CONTEXT)}"'


def in_words(document: Document) -> str:
    if isinstance(document, MappingNode):
        return in_words({key.value: value for key, value in document.value})
    if isinstance(document, Node):
        return in_words(document.value)
    if isinstance(document, dict):
        return ", ".join(f"{key} {in_words(value)}".strip() for key, value in document.items())
    if isinstance(document, list):
        return f"[{'; '.join(map(in_words, document))}]"
    return "" if document is None else f"{document:g}" if isinstance(document, float) else as_text(document)


def step_in_words(step: Step) -> str:
    timing = [f"facing {step.facing}"] * bool(step.facing) + [f"during {step.during}"] * bool(step.during)
    for test in step.after:
        seconds = isinstance(test, dict) and "after" in test
        timing.append(f"after {in_words(test['after'])} s" if seconds else f"after {in_words(test)}")
    timing += [f"until {step.until} ends"] * bool(step.until)
    return f"{' and '.join(step.who)}: {'; '.join([in_words(step.action), *timing])}"


def describe(steps: list[Step], added: Mapping[str, Iterable[str]]) -> Iterator[str]:
    for step in steps:
        unsaid = ", ".join(added.get(step.name, ()))
        yield f"  {step.name}. {step_in_words(step)}" + (f"  (added: {unsaid})" if unsaid else "")


def word_list() -> Iterator[str]:
    """Yield the lines of `vh script --words`."""
    from .lexicon import VERBS, WORDS  # it imports the vocabulary

    verbs = sorted(verb.split("/")[0] for verbs in VERBS.values() for verb in verbs.split())
    for title, words in (("Verbs, in any tense", verbs), ("Other words", sorted(WORDS))):
        yield from wrap(f"{title}: {', '.join(words)}.", 100)
