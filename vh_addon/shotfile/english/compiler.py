"""Controlled English becomes the steps of a script."""

from .grammar import Clause, Phrase, TimePhrase, parse
from .references import EACH_OTHER, Mentions
from .steps import MOST_STEPS, Document, Misread, ScriptNames, Step
from .tokens import Token, Tokeniser, split_sentences
from .verbs import Action, ClausePhrases, actions_of, condition_of, measure

MOST_CHARACTERS = 20_000
_MOST_WORDS = 120  # in a sentence
_MOVING = {"walk", "stroll", "jog", "run", "sprint", "approach", "enter", "arrive", "carry", "follow", "wander"}


def compile_english(text: str, names: ScriptNames, owner: str | None = None) -> tuple[list[Step], list[Misread]]:
    """Return the steps, and a mistake for each sentence that has one. `owner` acts where nobody is named."""
    if len(text) > MOST_CHARACTERS:
        return [], [Misread(0, f"the script is past the limit of {MOST_CHARACTERS:,} characters. Split it.")]
    story, tokeniser, mistakes = _Story(names, owner), Tokeniser(names), list[Misread]()
    for sentence in split_sentences(text):
        try:
            if len(sentence) > _MOST_WORDS:
                raise Misread(sentence[0].at, f"the sentence is past the limit of {_MOST_WORDS} words. Split it.")
            if tokens := tokeniser.tokens(sentence):
                story.tell(parse(tokens))
        except Misread as mistake:
            # A pronoun may only have lost its name to the earlier mistake.
            if not (mistakes and " yet." in str(mistake)):
                mistakes.append(mistake)
        if len(story.steps) > MOST_STEPS:
            return [], [Misread(sentence[0].at, f"the script is past the limit of {MOST_STEPS} steps. Split it.")]
    if not story.steps and not mistakes:
        mistakes.append(Misread(0, "the script says nothing. Write a sentence, or remove it."))
    return story.steps, mistakes


class _Story:
    def __init__(self, names: ScriptNames, owner: str | None) -> None:
        self._names, self._mentions = names, Mentions(names, owner)
        self.steps: list[Step] = []
        self._verbs: dict[str, str] = {}  # by step: the verb that made it
        self._clause: list[Step] = []  # the steps of the latest clause

    def tell(self, clauses: list[Clause]) -> None:
        start, during = len(self.steps), None
        for clause in clauses:
            who = self._mentions.subject = self._mentions.subjects(clause.subjects, clause.verb)
            if clause.then or clause.subjects:
                start, during = len(self.steps), None
            earlier = self.steps[start:]
            during = self._add_clause(clause, who, during)
            # "Nods, smiles and waves while walking" is all done on the way.
            host = next((step for step in self.steps[:start] if step.name == during), None)
            for step in earlier if host and not clause.at_once else ():
                step.during = step.during or during

    def _add_clause(self, clause: Clause, who: tuple[str, ...], during: str | None) -> str | None:
        """Add its steps. Return the step that it goes on during, for the clauses that follow it."""
        phrases, until, ending = ClausePhrases(clause, who, self._mentions, self._names), None, None
        after, later = list[Document](), list[Clause]()
        if frame := phrases.take("frame", "at on"):
            after.append({"frame": float(frame.tokens[1].meaning)})
        due = phrases.take("frame", "by")
        actions, inherited = actions_of(phrases), during
        if due:
            if next(iter(actions[-1])) not in ("go_to", "follow_path"):
                raise Misread(due.first.at, f"'{due.text}' times a walk to a place or along a path. Write 'at frame'.")
            actions[-1] = {**actions[-1], "arrive_on": float(due.tokens[1].meaning)}
        if word := clause.meanwhile or clause.at_once:
            during = self._alongside(word, clause.at_once is not None)
        for timing in clause.timings:
            word, what = timing.word, timing.what
            if isinstance(what, Phrase):
                test = self._measured(timing, what)
            else:
                test = self._test(what, who) if word.meaning in ("when", "until") else None
            if word.meaning == "before" and isinstance(what, Clause):
                later.append(what)
            elif test is not None and word.meaning == "until":
                ending = test
            elif test is not None:
                after.append(test)
                during = during or (self._latest(who, _MOVING) if "steps" in test else None)
            elif isinstance(what, Clause):
                other = self._step_for(what, who, during if word.meaning != "after" else None)
                if word.meaning in ("while", "until"):
                    during, until = other, other if word.meaning == "until" else None
                else:
                    after.append(other)
        if ending:
            actions[-1] = {**actions[-1], "until": ending}
        self._clause = self._add(who, actions, clause.verb, phrases.facing, during, after)
        self._clause[-1].until = until
        for aside in later:
            self._add_clause(aside, self._subjects(aside, who), during)
        return inherited if clause.at_once or until else during

    def _alongside(self, word: Token, of_the_clause: bool) -> str:
        if not self._clause:
            raise Misread(word.at, f"nothing happens before '{word.text}'. Remove it, or move the sentence down.")
        first = self._clause[0]
        return first.name if of_the_clause else first.during or first.name

    def _measured(self, timing: TimePhrase, part: Phrase) -> Document:
        word, unit = timing.word.meaning, part.tokens[-1].meaning
        if word in ("after", "until") and part.kind == "frame":
            return {"frame": float(unit)}
        if word == "after" and unit in ("seconds", "minutes", "steps"):
            return {"steps" if unit == "steps" else "after": measure(part)}
        remedy = "Write 'after 2 seconds', 'after 3 steps', 'for 2 seconds' or 'until frame 100'."
        raise Misread(timing.word.at, f"'{timing.word.text} {part.text}' is not a time. {remedy}")

    def _subjects(self, aside: Clause, who: tuple[str, ...]) -> tuple[str, ...]:
        return self._mentions.subjects(aside.subjects, aside.verb) if aside.subjects else who

    def _test(self, aside: Clause, who: tuple[str, ...]) -> Document:
        subjects = self._subjects(aside, who)
        test = condition_of(ClausePhrases(aside, subjects, self._mentions, self._names))
        if test is None:
            return None
        if aside.timings or aside.at_once:
            word = aside.at_once or aside.timings[0].word
            raise Misread(word.at, f"'{word.text}' cannot follow a condition. Start a new sentence.")
        others = [{"for_all": name, "when": test} for name in subjects]
        return test if subjects == who else others[0] if len(others) == 1 else {"and": others}

    def _latest(self, who: tuple[str, ...], verbs: set[str]) -> str | None:
        """Find a step of theirs, with one of these verbs, that may still be going on."""
        for step in reversed(self.steps):
            if set(who) <= set(step.who) and self._verbs[step.name] in verbs:
                return step.name
            if step.during is None and set(who) & set(step.who):
                break
        return None

    def _step_for(self, aside: Clause, who: tuple[str, ...], during: str | None) -> str:
        """The step that a clause of timing speaks of: one already told, if it adds nothing, and else a new one."""
        subjects, verb = self._subjects(aside, who), aside.verb.meaning
        if not aside.parts and not aside.timings:
            if known := self._latest(subjects, _MOVING if verb in _MOVING else {verb}):
                return known
            if verb in _MOVING:
                remedy = f"Say where to, as in '{aside.verb.text} to the door', or tell of the walk first."
                raise Misread(aside.verb.at, f"{' and '.join(subjects)} is not going anywhere. {remedy}")
        self._add_clause(aside, subjects, during)
        return self._clause[-1].name

    def _add(
        self, who: tuple[str, ...], actions: list[Action], verb: Token, facing: str | None, during: str | None,
        after: list[Document],
    ) -> list[Step]:  # fmt: skip
        added: list[Step] = []
        for action in actions:
            mutual = EACH_OTHER in (facing, *action.values())
            if mutual and len(who) != 2 and not (len(who) == 1 and self._names.groups[who[0]] > 1):
                raise Misread(verb.at, f"'{verb.text}' needs two people. Name both, or say with whom.")
            pairs = dict.fromkeys(zip(who, reversed(who))) if mutual else {("", ""): None}
            for number, (one, other) in enumerate(pairs):
                own = {key: other if value == EACH_OTHER else value for key, value in action.items()}
                name = f"step {len(self.steps) + 1}"
                step = Step((one,) if mutual else who, own, name, added[-1].name if number else during)
                step.facing, step.origin = other if facing == EACH_OTHER else facing, verb.at
                step.after = [] if added else after
                self._verbs[name] = verb.meaning
                self.steps.append(step)
                added.append(step)
        return added
